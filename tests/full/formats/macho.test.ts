/** The same programs as Mach-O, held to the expectations that their runs under wine confirm. These are not run. */
import { describe, expect, test } from "bun:test";
import { PROGRAMS, single } from "./programs.ts";
import { disagreements } from "./referee.ts";
import { darwin } from "./toolchains.ts";

const BOTH = ["x86_64", "arm64"];
const TOOLCHAINS = [
  darwin(["x86_64"], "-O2", "ld64.lld-14"),
  darwin(["arm64"], "-O2", "ld64.lld-14"),
  darwin(BOTH, "-O0", "ld64.lld-14"),
  darwin(BOTH, "-O2", "ld64.lld-16", "-fixup_chains"),
  darwin(["x86_64"], "-O2", "ld64.lld-16", "-no_pie"),
];

/** For arm64, clang keeps the address of a dead function's label in data, which nothing bounds. */
const IN_DATA = /(arm64| ): orphan_(op|relative) is reachable/;

for (const program of [...PROGRAMS, single("formats/darwin/methods.m")]) {
  describe(program.name, () => {
    for (const toolchain of TOOLCHAINS) {
      // A chain cannot hold that program's unaligned pointers.
      if (program.name === "interior-pointers" && toolchain.name.includes("-fixup_chains")) continue;
      test.concurrent(toolchain.name, async () => {
        const found = await disagreements(program, toolchain);
        const unprovable = program.name === "computed-goto" && toolchain.name.includes("arm64");
        expect(found.filter((sentence) => !(unprovable && IN_DATA.test(sentence)))).toEqual([]);
      });
    }
  });
}
