/**
 * Holds the analyzer to a small program's own run and to the expectations in its source.
 * The stripped twin is the same build after `strip`, so the addresses learnt from its symbols still hold.
 */
import { readFileSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import type { ReachRequest } from "../../../lib/reach/request.ts";
import { suppresses } from "../../../lib/trace/vocabulary.ts";
import { tempFolder } from "../../support/temp.ts";
import { type CodeSymbol, outputOf, toHex } from "./binutils.ts";
import {
  type Build,
  type BuiltObject,
  build,
  type Expectation,
  type Toolchain,
  type Visit,
  visitsOf,
} from "./build.ts";
import type { Program } from "./programs.ts";
import { tool } from "./targets.ts";
import { reachAll, Verdicts } from "./verdicts.ts";

export interface Variant extends Toolchain {
  /** Takes more from each object once it is stripped. */
  afterStrip?: (path: string) => void;
  /** Set when the stripped file says nowhere where functions start, so that a dead one may share a live one's range. */
  unbounded?: true;
  /** Dead functions that this build leaves no sound way to prove. */
  unprovable?: string[];
  unprovableStripped?: string[];
}

/** Leaves only what the loader reads, as `sstrip` does. */
export function removeSectionHeaders(path: string): void {
  const bytes = readFileSync(path);
  const [E_SHOFF, WORD, E_SHENTSIZE] = bytes[4] === 1 ? [0x20, 4, 0x2e] : [0x28, 8, 0x3a];
  const tableStart = bytes.readUInt32LE(E_SHOFF);
  bytes.fill(0, E_SHOFF, E_SHOFF + WORD).fill(0, E_SHENTSIZE, E_SHENTSIZE + 6);
  writeFileSync(path, bytes.subarray(0, tableStart));
}

function symbolAt({ symbols }: BuiltObject, address: number): CodeSymbol | undefined {
  return symbols.findLast((symbol) => symbol.address <= address);
}

/** The code that an expectation speaks of. A dead function's cold part is dead too; a live one's may be. */
function addressesOf(object: BuiltObject, { name, outcome }: Expectation): number[] {
  const names = suppresses(outcome) ? [name, `${name}.cold`] : [name];
  const symbols = object.symbols.filter((symbol) => names.includes(symbol.name));
  if (symbols.length === 0) throw new Error(`the compiler left no ${name} in ${object.path}`);
  return symbols.map(({ address }) => address);
}

/** Execution checks the expectations themselves: exactly those functions run that are not expected to be dead. */
function checkExpectations({ objects }: Build, visits: readonly Visit[]): void {
  for (const object of objects) {
    const own = visits.filter((visit) => visit.object === object);
    const ran = new Set(own.map(({ address }) => symbolAt(object, address)?.address));
    for (const expectation of object.expectations) {
      const didRun = addressesOf(object, expectation).some((address) => ran.has(address));
      if (didRun === suppresses(expectation.outcome)) {
        throw new Error(`the program's own run refutes that ${expectation.name} is ${expectation.outcome}`);
      }
    }
  }
}

async function compare(
  built: Build,
  visits: readonly Visit[],
  applies: (expectation: Expectation) => boolean,
  request: Partial<ReachRequest> = {},
): Promise<string[]> {
  const verdicts = new Verdicts(
    await reachAll(built.executable, { libraryPath: built.libraryPath, root: built.target?.root ?? "/", ...request }),
  );
  const found: string[] = [];
  const note = (object: BuiltObject, address: number, problem: string): void => {
    found.push(`${basename(object.path)}:${symbolAt(object, address)?.name} at ${toHex(address)} ${problem}`);
  };
  for (const { object, address } of visits) {
    const outcome = verdicts.at(object.path, address)?.outcome;
    if (outcome === undefined || suppresses(outcome)) note(object, address, `ran, but is ${outcome ?? "not listed"}`);
  }
  for (const object of built.objects) {
    for (const expectation of object.expectations.filter(applies)) {
      for (const address of addressesOf(object, expectation)) {
        const outcome = verdicts.at(object.path, address)?.outcome ?? "not listed";
        if (outcome !== expectation.outcome) note(object, address, `is ${outcome}, not ${expectation.outcome}`);
      }
    }
  }
  return found;
}

/** Every disagreement, as a sentence. */
export async function disagreements(program: Program, variant: Variant): Promise<string[]> {
  using folder = tempFolder();
  const built = await build(program, variant, folder.path);
  const visits = await visitsOf(built);
  checkExpectations(built, visits);
  const withSymbols = await compare(built, visits, ({ name }) => !variant.unprovable?.includes(name));

  const paths = built.objects.map(({ path }) => path);
  await outputOf([tool("strip", variant.target), ...paths]);
  for (const path of paths) variant.afterStrip?.(path);
  const stripped = await compare(
    built,
    visits,
    ({ name, outcome, needsSymbols }) =>
      !needsSymbols && !variant.unprovableStripped?.includes(name) && !(variant.unbounded && suppresses(outcome)),
  );
  // What escapes to libraries that are left out is rightly kept alive, so here the run is the only judge.
  const alone = await compare(built, visits, () => false, { root: null, assume: ["system-boundary"] });
  return [
    ...withSymbols,
    ...stripped.map((sentence) => `stripped: ${sentence}`),
    ...alone.map((sentence) => `stripped, without system libraries: ${sentence}`),
  ];
}
