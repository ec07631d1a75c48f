/** Builds a small program, and learns from its sources and from a run what must be said of its code. */
import { mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Outcome } from "../../../lib/trace/vocabulary.ts";
import { type CodeSymbol, codeSymbols, outputOf } from "./binutils.ts";
import { type Program, type Recipe, SOURCES } from "./programs.ts";
import { emulated, type Target, tool } from "./targets.ts";

export interface Toolchain {
  compiler: "gcc" | "clang";
  /** For every object. */
  flags: readonly string[];
  /** For the executable alone. */
  executable: readonly string[];
  /** This machine, unless given. */
  target?: Target;
}

export const PIE = ["-fPIE", "-pie"] as const;
export const NO_PIE = ["-fno-pie", "-no-pie"] as const;

/** An `// expect:` comment. */
export interface Expectation {
  name: string;
  outcome: Outcome;
  needsSymbols: boolean;
}

export interface BuiltObject {
  path: string;
  symbols: CodeSymbol[];
  expectations: Expectation[];
}

export interface Build {
  executable: string;
  /** In the order of the program's recipes. */
  objects: BuiltObject[];
  libraryPath: string[];
  target?: Target;
}

/** A place where the program said that it ran. */
export interface Visit {
  object: BuiltObject;
  address: number;
}

export function expectationsIn(source: string): Expectation[] {
  const lines = readFileSync(join(SOURCES, source), "utf8").split("\n");
  return lines
    .filter((line) => line.includes("// expect:"))
    .map((line) => {
      const declaration = line.replace(/__attribute__\(\(.*?\)\) /, "");
      const match = /([\w:]+)\(.*\/\/ expect: (\w+)( unless stripped)?$/.exec(declaration);
      if (!match?.[1]) throw new Error(`${source}: cannot read the expectation in: ${line}`);
      return { name: match[1], outcome: Outcome.parse(match[2]), needsSymbols: match[3] !== undefined };
    });
}

async function compile(recipe: Recipe, number: number, toolchain: Toolchain, folder: string): Promise<BuiltObject> {
  const path = join(folder, recipe.output);
  mkdirSync(dirname(path), { recursive: true });
  const isCpp = recipe.sources.some((source) => source.endsWith(".cpp"));
  const driver = isCpp ? { gcc: "g++", clang: "clang++" }[toolchain.compiler] : toolchain.compiler;
  const { target } = toolchain;
  const command = [
    ...(toolchain.compiler === "gcc"
      ? [tool(driver, target)]
      : [driver, ...(target ? [`--target=${target.triple}`] : [])]),
    ...toolchain.flags,
    ...(path.endsWith(".so") ? ["-fPIC", "-shared"] : toolchain.executable),
    ...["-pipe", `-I${SOURCES}`, `-DOBJECT=${number}`, `-DFOLDER="${folder}"`, "-o", path],
    ...recipe.sources.map((source) => join(SOURCES, source)),
    ...["-L.", "-Wl,--no-as-needed", ...(recipe.flags ?? []), "-Wl,--as-needed"],
  ];
  await outputOf(command, { cwd: folder });
  return {
    path,
    symbols: await codeSymbols(path, tool("nm", target)),
    expectations: recipe.sources.flatMap(expectationsIn),
  };
}

export async function build(program: Program, toolchain: Toolchain, folder: string): Promise<Build> {
  const objects: BuiltObject[] = [];
  for (const [number, recipe] of program.recipes.entries()) {
    objects.push(await compile(recipe, number, toolchain, folder));
  }
  const libraryPath = program.libraryPath === undefined ? [] : [join(folder, program.libraryPath)];
  return {
    executable: join(folder, program.recipes.at(-1)?.output ?? ""),
    objects,
    libraryPath,
    target: toolchain.target,
  };
}

/** Runs the program and reads what `RAN()` printed. */
export async function visitsOf({ executable, objects, libraryPath, target }: Build): Promise<Visit[]> {
  const printed = target
    ? await outputOf([...emulated(target, libraryPath), executable])
    : await outputOf([executable], { env: { LD_LIBRARY_PATH: libraryPath.join(":") } });
  const lines = new Set(printed.trimEnd().split("\n"));
  return [...lines].map((line) => {
    const [number, distance] = line.split(" ");
    const object = objects[Number(number)];
    const anchor = object?.symbols.find(({ name }) => name === "ran");
    if (!object || !anchor) throw new Error(`${executable} printed an unknown place: ${line}`);
    // The byte before a return address belongs to the call.
    return { object, address: anchor.address + Number(BigInt.asIntN(64, BigInt(`0x${distance}`))) - 1 };
  });
}
