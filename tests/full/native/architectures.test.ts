/**
 * The small programs on the other architectures, under qemu-user: the whole matrix, and each architecture's linkers and
 * code models. That is too many builds for one run, so a seed picks some. `ASSAY_TEST_SEED=all` takes them all.
 */
import { describe, expect, test } from "bun:test";
import fc from "fast-check";
import { NO_PIE, PIE } from "./build.ts";
import { folder, PROGRAMS, type Program, programsNamed } from "./programs.ts";
import { disagreements, removeSectionHeaders, type Variant } from "./referee.ts";
import { ARM64, RISCV64, TARGETS, type Target, X86 } from "./targets.ts";

const SEED = process.env.ASSAY_TEST_SEED ?? "1";
const CHOSEN = { matrix: 16, variants: 10 };

/** These are written in x86-64 assembly. */
const NOT_PORTABLE = ["assembly", "returning-namesake"];
const CODE = ["calls", "jump-tables", "computed-goto", "address-taken", "exceptions"];
const DATA = ["tables", "interior-pointers", "initialisers", "tls", "vtables"];
const BINDING = ["origin", "versions", "shared-data", "shared-ifunc", "constant-names"];
const STATIC = ["calls", "tables", "tls", "threads", "exceptions"];

type Case = [name: string, Variant, Program];

function gcc(flags: readonly string[], executable: readonly string[] = PIE): Variant {
  return { compiler: "gcc", flags: ["-O2", ...flags], executable };
}

function clang(flags: readonly string[], executable: readonly string[] = PIE): Variant {
  return { ...gcc(flags, executable), compiler: "clang" };
}

const COMMON: Record<string, [Variant, readonly string[]]> = {
  static: [gcc([], ["-fno-pie", "-static"]), STATIC],
  "no PLT": [gcc(["-fno-plt"]), ["origin", "versions", "shared-data", "shared-ifunc"]],
  "bound at start": [gcc(["-Wl,-z,now"]), BINDING],
  "System V hash tables": [gcc(["-Wl,--hash-style=sysv"]), ["origin", "versions"]],
  "optimised for size": [gcc(["-Os"]), CODE],
  "no section headers": [{ ...gcc([]), afterStrip: removeSectionHeaders }, ["calls", "jump-tables", "origin"]],
};

const UNBOUNDED: [Variant, readonly string[]] = [
  { ...gcc(["-fno-asynchronous-unwind-tables", "-fno-unwind-tables"]), unbounded: true },
  ["calls", "jump-tables", "cold-parts", "computed-goto", "address-taken"],
];

const OWN = new Map<Target, typeof COMMON>([
  [
    ARM64,
    {
      "static PIE": [gcc([], ["-fPIE", "-static-pie"]), [...STATIC, "ifunc"]],
      "no unwind tables": UNBOUNDED,
      "branch protection": [
        // The C runtime was built without it, so it runs only where those instructions do nothing.
        {
          ...gcc(["-mbranch-protection=standard", "-Wl,-z,force-bti,-z,pac-plt"]),
          target: { ...ARM64, processor: "cortex-a72" },
        },
        [...CODE, "origin"],
      ],
      "tiny model": [gcc(["-mcmodel=tiny"]), [...CODE, "tables"]],
      "small offset table": [gcc([], ["-fpie", "-pie"]), ["address-taken", "shared-data"]],
      "large model": [gcc(["-mcmodel=large"], NO_PIE), ["calls", "jump-tables", "exceptions", "tables"]],
      "large model from clang": [clang(["-mcmodel=large"], NO_PIE), [...CODE, "tables"]],
      outlined: [clang(["-Oz", "-moutline"]), [...CODE, ...DATA]],
      lld: [clang(["-fuse-ld=lld"]), ["calls", "tables"]],
      gold: [gcc(["-fuse-ld=gold"]), ["tables", "origin", "exceptions"]],
    },
  ],
  [
    RISCV64,
    {
      "unwind tables": [gcc(["-fasynchronous-unwind-tables"]), [...CODE, "no-return"]],
      "scheduled halves": [gcc(["-mexplicit-relocs", "-mcmodel=medany"], NO_PIE), [...CODE, ...DATA]],
      "not relaxed": [gcc(["-mno-relax"], NO_PIE), [...CODE, "tables"]],
      "not compressed": [gcc(["-march=rv64g"]), [...CODE, "tables"]],
      "shared prologues": [{ ...gcc(["-msave-restore"]), unbounded: true }, [...CODE, "tables"]],
      outlined: [{ ...clang(["-Oz", "-mllvm", "-enable-machine-outliner"], NO_PIE), unbounded: true }, CODE],
    },
  ],
  [
    X86,
    {
      "static PIE": [gcc([], ["-fPIE", "-static-pie"]), [...STATIC, "ifunc"]],
      "no unwind tables": UNBOUNDED,
      "branch tracking": [gcc(["-fcf-protection", "-Wl,-z,ibtplt"]), [...CODE, "origin"]],
      "packed relocations": [gcc(["-Wl,-z,pack-relative-relocs"]), DATA],
      "thread-local descriptors": [gcc(["-fPIC", "-mtls-dialect=gnu2"]), ["tls"]],
      lld: [clang(["-fuse-ld=lld"]), ["calls", "tables", "origin", "exceptions"]],
      gold: [gcc(["-fuse-ld=gold"]), ["tables", "origin", "exceptions"]],
    },
  ],
]);

/** The dead functions that a build leaves no sound way to prove. */
function unprovable(target: Target, { compiler, flags }: Variant): Pick<Variant, "unprovable" | "unprovableStripped"> {
  const isOptimised = !flags.includes("-O0");
  // One section anchor serves both tables.
  const sharesBase = target !== X86 && compiler === "gcc" && isOptimised;
  // No unwind entry says that the call just before never returns, or the compiler put an instruction after it.
  const runsOn = target === RISCV64 || (target === X86 && compiler === "gcc" && !isOptimised);
  const after = runsOn ? ["after_pointer"] : [];
  return { unprovable: [...(sharesBase ? ["listed_by_orphan"] : []), ...after], unprovableStripped: after };
}

function matrixOf(target: Target): Case[] {
  const builds = (["gcc", "clang"] as const).flatMap((compiler) =>
    ["-O0", "-O2"].flatMap((level) => [PIE, NO_PIE].map((executable) => ({ compiler, flags: [level], executable }))),
  );
  // The linkers refuse clang 14's references to an IFUNC in a PIE, and give its constant `.preinit_array` writable
  // code.
  const links = ({ name }: Program, { compiler, executable }: Variant): boolean =>
    compiler === "gcc" ||
    (executable === PIE ? name !== "ifunc" || target === RISCV64 : name !== "initialisers" || target !== ARM64);
  return PROGRAMS.filter(({ name }) => !NOT_PORTABLE.includes(name)).flatMap((program) =>
    builds
      .filter((variant) => links(program, variant))
      .map((variant): Case => [`${variant.compiler} ${variant.flags[0]} ${variant.executable[1]}`, variant, program]),
  );
}

function variantsOf(target: Target): Case[] {
  return Object.entries({ ...COMMON, ...OWN.get(target) }).flatMap(([name, [variant, programs]]) =>
    programsNamed(...programs).map((program): Case => [name, variant, program]),
  );
}

function some(cases: Case[], count: number): Case[] {
  if (SEED === "all") return cases;
  const subsets = fc.shuffledSubarray(cases, { minLength: count, maxLength: count });
  return fc.sample(subsets, { seed: Number(SEED), numRuns: 1, unbiased: true })[0];
}

for (const target of TARGETS) {
  const byHand = folder("by-hand", { main: ["main.c", `${target.architecture}.S`] });
  const kinds: Record<string, Case[]> = {
    "by hand": [PIE, NO_PIE].map((executable) => [executable[1], gcc([], executable), byHand]),
    matrix: some(matrixOf(target), CHOSEN.matrix),
    variants: some(variantsOf(target), CHOSEN.variants),
  };
  for (const [kind, cases] of Object.entries(kinds)) {
    describe(`${target.architecture} ${kind}`, () => {
      for (const [name, variant, program] of cases) {
        test.concurrent(`${program.name}, ${name}`, async () => {
          expect(await disagreements(program, { target, ...variant, ...unprovable(target, variant) })).toEqual([]);
        });
      }
    });
  }
}
