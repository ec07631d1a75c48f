/** Other linkers, code models and hardening options, each on the programs that it changes most. */
import { describe, expect, test } from "bun:test";
import { NO_PIE, PIE } from "./build.ts";
import { programsNamed } from "./programs.ts";
import { disagreements, removeSectionHeaders, type Variant } from "./referee.ts";

const CODE = ["calls", "jump-tables", "cold-parts", "no-return", "exceptions"];
const DATA = ["tables", "interior-pointers", "collected-sections", "initialisers", "tls", "ifunc", "vtables"];
const BINDING = ["origin", "interposition", "versions", "shared-data", "shared-ifunc", "constant-names"];
const STATIC = ["calls", "cold-parts", "tables", "initialisers", "tls", "threads", "ifunc", "exceptions"];

function gcc(flags: readonly string[], executable: readonly string[] = PIE): Variant {
  return { compiler: "gcc", flags: ["-O2", ...flags], executable };
}

function clang(flags: readonly string[], executable: readonly string[] = PIE): Variant {
  return { ...gcc(flags, executable), compiler: "clang" };
}

const CASES: Record<string, [Variant, programs: readonly string[]]> = {
  static: [gcc([], ["-fno-pie", "-static"]), STATIC],
  "static PIE": [gcc([], ["-fPIE", "-static-pie"]), STATIC],
  "no PLT": [gcc(["-fno-plt"]), [...BINDING, "no-return", "ifunc"]],
  "no PLT, not PIE": [gcc(["-fno-plt"], NO_PIE), ["shared-data", "constant-names", "no-return"]],
  "bound at start": [gcc(["-Wl,-z,now,-z,relro"]), ["origin", "versions", "shared-data", "ifunc"]],
  "branch tracking": [gcc(["-fcf-protection", "-Wl,-z,ibtplt"]), [...CODE, "origin", "constant-names", "ifunc"]],
  "branch tracking, not PIE": [gcc(["-fcf-protection", "-Wl,-z,ibtplt"], NO_PIE), ["shared-data", "ifunc"]],
  retpolines: [clang(["-mretpoline"]), ["address-taken", "vtables"]],
  "optimised for size": [gcc(["-Os"]), [...CODE, "address-taken"]],
  "no unwind tables": [
    // Nothing says that the call through a pointer just before after_pointer never returns.
    { ...gcc(["-fno-asynchronous-unwind-tables"]), unbounded: true, unprovable: ["after_pointer"] },
    ["calls", "jump-tables", "cold-parts", "computed-goto", "no-return", "address-taken", "origin"],
  ],
  "large model": [gcc(["-mcmodel=large"]), ["calls", "jump-tables", "address-taken", "tables", "origin"]],
  "large model, not PIE": [gcc(["-mcmodel=large"], NO_PIE), ["calls", "jump-tables", "tables", "exceptions"]],
  "large model from clang": [clang(["-mcmodel=large"]), ["calls", "jump-tables", "tables", "shared-data"]],
  "packed relocations": [gcc(["-Wl,-z,pack-relative-relocs"]), [...DATA, "shared-data"]],
  "System V hash tables": [gcc(["-Wl,--hash-style=sysv"]), BINDING],
  "code and constants in one segment": [gcc(["-Wl,-z,noseparate-code"]), ["jump-tables", "tables", "exceptions"]],
  "code and constants in one segment, not PIE": [
    gcc(["-Wl,-z,noseparate-code"], NO_PIE),
    ["jump-tables", "tables", "vtables"],
  ],
  lld: [clang(["-fuse-ld=lld"]), [...DATA, ...BINDING, "exceptions"]],
  "lld, not PIE": [clang(["-fuse-ld=lld"], NO_PIE), ["jump-tables", "tables", "ifunc", "shared-data"]],
  gold: [gcc(["-fuse-ld=gold"]), [...DATA, "origin", "versions", "shared-data", "exceptions"]],
  "link-time optimisation": [gcc(["-flto"]), [...CODE, "tables", "vtables"]],
  "no section headers": [{ ...gcc([]), afterStrip: removeSectionHeaders }, [...CODE, ...DATA, ...BINDING]],
  "no section headers, not PIE": [
    { ...gcc([], NO_PIE), afterStrip: removeSectionHeaders },
    ["jump-tables", "tables", "initialisers", "shared-data"],
  ],
};

for (const [name, [variant, programs]] of Object.entries(CASES)) {
  describe(name, () => {
    for (const program of programsNamed(...programs)) {
      test.concurrent(program.name, async () => {
        expect(await disagreements(program, variant)).toEqual([]);
      });
    }
  });
}
