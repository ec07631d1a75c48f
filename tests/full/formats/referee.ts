/**
 * Holds the analyzer to the expectations in a small program's source, before and after `strip`, and where the program
 * can be run, holds both to that run. Neither format sizes its data, so what ELF proves only unless stripped is not
 * asked.
 */
import { mkdirSync } from "node:fs";
import { basename, dirname } from "node:path";
import { suppresses } from "../../../lib/trace/vocabulary.ts";
import { type TempFolder, tempFolder } from "../../support/temp.ts";
import { type CodeSymbol, fromHex, outputOf, toHex } from "../native/binutils.ts";
import { type Expectation, expectationsIn } from "../native/build.ts";
import { SOURCES } from "../native/programs.ts";
import { reachAll } from "../native/verdicts.ts";
import type { Program } from "./programs.ts";
import type { Toolchain } from "./toolchains.ts";

interface Built {
  path: string;
  /** By slice, or under the empty name in a file that has one. */
  symbols: Map<string, CodeSymbol[]>;
  expectations: Expectation[];
}

/** A place where the program said that it ran. */
interface Visit {
  object: Built;
  address: number;
}

/** Gives the paths of the files, the program last. */
export async function build({ parts }: Program, toolchain: Toolchain, folder: TempFolder): Promise<string[]> {
  for (const [name, text] of Object.entries(toolchain.files ?? {})) folder.write(name, text);
  const paths = parts.map((part) => folder.join(toolchain.fileOf(part)));
  for (const path of paths) mkdirSync(dirname(path), { recursive: true });
  for (const [number, part] of parts.entries()) {
    for (const command of toolchain.commands(part, [`-I${SOURCES}`, "-Iinclude", `-DOBJECT=${number}`]))
      await outputOf(command, { cwd: folder.path });
  }
  return paths;
}

async function symbolsIn(path: string): Promise<Built["symbols"]> {
  const listing = await outputOf(["llvm-nm-16", "--arch=all", "--defined-only", "--demangle", "--numeric-sort", path]);
  const [thin = "", ...rest] = listing.split(/^.*\(for architecture (\w+)\):$/m);
  const texts: [string, string][] = rest.length === 0 ? [["", thin]] : [];
  for (let at = 0; at < rest.length; at += 2) texts.push([rest[at] as string, rest[at + 1] as string]);
  // Microsoft's mangling is left as it is, and Mach-O adds an underscore.
  const decoration = /\.(exe|dll)$/.test(path) ? /^\?|@@YA.*$/g : /^_/;
  const read = (text: string): CodeSymbol[] =>
    [...text.matchAll(/^(\w+) [tT] ([^.].*?)(?: \((\.\S+)\))?$/gm)].map(([, address, signature = "", clone = ""]) => ({
      name: signature.replace(decoration, "").replace(/\([^()]*\)( const)?$/, "") + clone,
      address: fromHex(address),
    }));
  return new Map(texts.map(([slice, text]) => [slice, read(text)]));
}

function visitsIn(printed: string, objects: Built[]): Visit[] {
  return [...new Set(printed.trimEnd().split("\n"))].map((line) => {
    const [number, distance] = line.split(" ");
    const object = objects[Number(number)];
    const anchor = object?.symbols.get("")?.find(({ name }) => name === "ran");
    if (!object || !anchor) throw new Error(`the program printed an unknown place: ${line}`);
    // The byte before a return address belongs to the call.
    return { object, address: anchor.address + Number(BigInt.asIntN(64, BigInt(`0x${distance}`))) - 1 };
  });
}

/** Exactly those functions run that are not expected to be dead. */
function checkExpectations(object: Built, visits: Visit[]): void {
  const symbols = object.symbols.get("") ?? [];
  const own = visits.filter((visit) => visit.object === object);
  const ran = new Set(own.map((visit) => symbols.findLast(({ address }) => address <= visit.address)?.address));
  for (const { name, outcome } of object.expectations) {
    if (symbols.some((symbol) => symbol.name === name && ran.has(symbol.address)) === suppresses(outcome))
      throw new Error(`the program's own run refutes that ${name} is ${outcome}`);
  }
}

async function compare(objects: Built[], visits: Visit[]): Promise<string[]> {
  const { functions = [], blindSpots } = await reachAll((objects.at(-1) as Built).path, { root: null });
  const outcomeAt = ({ path }: Built, slice: string, address: number) =>
    functions.find(
      (each) =>
        each.object === path &&
        (each.slice ?? "") === slice &&
        address >= Number(each.start) &&
        address < Number(each.end),
    )?.outcome;
  const found = blindSpots.map(({ message }) => message);
  for (const { object, address } of visits) {
    const outcome = outcomeAt(object, "", address);
    if (outcome === undefined || suppresses(outcome))
      found.push(`${basename(object.path)}:${toHex(address)} ran, but is ${outcome ?? "not listed"}`);
  }
  for (const object of objects) {
    for (const [slice, symbols] of object.symbols) {
      for (const { name, outcome } of object.expectations.filter(({ needsSymbols }) => !needsSymbols)) {
        const named = symbols.filter((symbol) => symbol.name === name);
        if (named.length === 0) throw new Error(`the compiler left no ${name} in ${object.path}`);
        for (const { address } of named) {
          const given = outcomeAt(object, slice, address) ?? "not listed";
          if (given !== outcome) found.push(`${basename(object.path)} ${slice}: ${name} is ${given}, not ${outcome}`);
        }
      }
    }
  }
  return found;
}

/** Every disagreement and blind spot, as a sentence. `run` gives what the program prints. */
export async function disagreements(
  program: Program,
  toolchain: Toolchain,
  run?: (path: string) => Promise<string>,
): Promise<string[]> {
  using folder = tempFolder();
  const paths = await build(program, toolchain, folder);
  const objects: Built[] = [];
  for (const [index, { sources }] of program.parts.entries()) {
    const path = paths[index] as string;
    objects.push({ path, symbols: await symbolsIn(path), expectations: expectationsIn(sources[0]) });
  }
  const visits = run ? visitsIn(await run(paths.at(-1) as string), objects) : [];
  for (const object of run ? objects : []) checkExpectations(object, visits);
  const withSymbols = await compare(objects, visits);
  // llvm-strip refuses a Mach-O library that re-exports another.
  const strippable = paths.filter((path, index) => !(program.parts[index]?.forwards && path.endsWith(".dylib")));
  await outputOf(["llvm-strip-16", ...strippable]);
  return [...withSymbols, ...(await compare(objects, visits)).map((sentence) => `stripped: ${sentence}`)];
}
