/** Builds the programs of the gate matrix, and runs them on both sides of their checks. Assay's analysis has no part. */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execute } from "../../support/assay.ts";
import { outputOf } from "../native/binutils.ts";

const SOURCES = join(import.meta.dir, "programs");
const WORLD = join(import.meta.dir, "world");

export interface Machine {
  name: string;
  triple: string;
  /** Where its C library lies. */
  root: string;
  emulator?: string;
}

export const MACHINES: Machine[] = [
  { name: "x86-64", triple: "x86_64-linux-gnu", root: "/" },
  { name: "arm64", triple: "aarch64-linux-gnu", root: "/usr/aarch64-linux-gnu", emulator: "qemu-aarch64" },
];

export interface Program {
  source: string;
  usesCfi: boolean;
  levels: string[];
  /** By sink: `dead`, `reachable`, or kinds of gate joined by "and". "or" parts answers that are equally true. */
  expectations: Map<string, string>;
  /** By function: the value of `--gate`, in which FUNCTION stands for it. */
  declarations: Map<string, string>;
}

export const PROGRAMS: Program[] = readdirSync(SOURCES)
  .filter((source) => /\.c(pp)?$/.test(source))
  .sort()
  .map((source) => {
    const text = readFileSync(join(SOURCES, source), "utf8");
    const pairs = (pattern: RegExp) => new Map([...text.matchAll(pattern)].map(([, name, value]) => [name, value]));
    return {
      source,
      usesCfi: source.startsWith("cfi"),
      levels: source.startsWith("outlined") ? ["-Oz"] : ["-O0", "-O2"],
      expectations: pairs(/SINK\((\w+).*\/\/ expect: (.+)$/gm),
      declarations: pairs(/(\w+)\(void\).*\/\/ gate: (.+)$/gm),
    };
  });

export interface Toolchain {
  machine: Machine;
  compiler: "gcc" | "clang";
  level: string;
  /** The folder that `buildWorld` filled for the machine. */
  world: string;
}

const SONAMES = { crypt: "libcrypt.so.1", pam: "libpam.so.0", cap: "libcap.so.2" };
const CFI = ["-flto", "-fvisibility=hidden", "-fuse-ld=lld", "-fsanitize=cfi-icall", "-fno-sanitize-ignorelist"];

export async function buildWorld({ triple, emulator }: Machine, folder: string): Promise<void> {
  const link = (...words: string[]) => outputOf([`${triple}-gcc`, "-shared", "-fPIC", ...words], { cwd: folder });
  await link("-o", "answers.so", join(WORLD, "answers.c"));
  if (!emulator) return;
  for (const [name, soname] of Object.entries(SONAMES)) {
    await link(`-D${name}_`, `-Wl,-soname,${soname}`, "-o", soname, join(WORLD, "foreign.c"));
  }
}

export async function compile(program: Program, toolchain: Toolchain, output: string, ...flags: string[]) {
  const { machine, compiler, level, world } = toolchain;
  const isCpp = program.source.endsWith(".cpp");
  const driver =
    compiler === "gcc"
      ? [`${machine.triple}-${isCpp ? "g++" : "gcc"}`]
      : [isCpp ? "clang++" : "clang", `--target=${machine.triple}`];
  await outputOf([
    ...[...driver, level, "-w", "-pipe", "-idirafter", "/usr/include", ...(program.usesCfi ? CFI : []), ...flags],
    ...["-o", output, join(SOURCES, program.source), `-L${world}`, "-Wl,--as-needed"],
    ...Object.values(SONAMES).map((soname) => `-l:${soname}`),
  ]);
}

/** Under CFI, `f` names a slot of a jump table and `f.cfi` the body. */
export async function addressesIn(path: string, { triple }: Machine): Promise<(name: string) => string> {
  const listing = await outputOf([`${triple}-nm`, "--defined-only", path]);
  const symbols = new Map([...listing.matchAll(/^0*(\w+) [Tt] (.+)$/gm)].map(([, address, name]) => [name, address]));
  return (name) => {
    const address = symbols.get(`${name}.cfi`) ?? symbols.get(name);
    if (!address) throw new Error(`the compiler left no ${name} in ${path}`);
    return `0x${address}`;
  };
}

/** The sinks that fire on some input: with every check failing, or with every check passing. */
export async function firedIn(path: string, { machine, world }: Toolchain, side: "closed" | "open") {
  const settings = {
    LD_PRELOAD: join(world, "answers.so"),
    LD_LIBRARY_PATH: world,
    ...(side === "open" && { OPEN: "1", FEATURE: "1" }),
  };
  const { emulator, root } = machine;
  const guest = Object.entries(settings).flatMap(([name, value]) => ["-E", `${name}=${value}`]);
  // A failed CFI check traps, and must leave no core file.
  const start = ["prlimit", "--core=0", ...(emulator ? [emulator, "-L", root, ...guest] : []), path];
  const fired = new Set<string>();
  for (const text of "abcd") {
    const argv = [...start, text, side === "open" ? "secret" : "wrong"];
    const { stdout } = await execute(argv, { env: emulator ? {} : settings });
    for (const [, name] of stdout.matchAll(/fired (\w+)/g)) fired.add(name);
  }
  return fired;
}
