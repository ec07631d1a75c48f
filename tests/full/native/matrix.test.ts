/** Every small program, from both compilers, optimised and not, PIE and not, stripped and not. */
import { describe, expect, test } from "bun:test";
import { NO_PIE, PIE } from "./build.ts";
import { PROGRAMS } from "./programs.ts";
import { disagreements } from "./referee.ts";

for (const program of PROGRAMS) {
  describe(program.name, () => {
    for (const compiler of ["gcc", "clang"] as const) {
      for (const level of ["-O0", "-O2"]) {
        for (const executable of [PIE, NO_PIE]) {
          test.concurrent(`${compiler} ${level} ${executable[1]}`, async () => {
            expect(await disagreements(program, { compiler, flags: [level], executable })).toEqual([]);
          });
        }
      }
    }
  });
}
