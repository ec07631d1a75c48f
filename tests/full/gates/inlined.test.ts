/** With debug information, a gate may lie between a function's start and a copy of the sink that was inlined there. */
import { expect, test } from "bun:test";
import { assay } from "../../support/assay.ts";
import { tempFolder } from "../../support/temp.ts";
import { outputOf } from "../native/binutils.ts";

const SOURCE = `#include <stdio.h>
#include <unistd.h>
#define INLINED static inline __attribute__((always_inline))
INLINED void gated(const char *text) { printf("gated %s\\n", text); }
INLINED void twice(const char *text) { printf("twice %s %d\\n", text, getpid()); }
int main(int argc, char **argv) {
  if (geteuid() == 0) {
    gated(argv[0]);
    twice(argv[0]);
  }
  puts("between");
  if (argc > 1) twice(argv[1]);
}
`;

test.concurrent.each(["gcc", "clang"])("%s", async (compiler) => {
  using folder = tempFolder({ "main.c": SOURCE });
  await outputOf([compiler, "-O2", "-g", "-o", "main", "main.c"], { cwd: folder.path });
  const sinks = ["--sink", "gated", "--sink", "twice"];
  const { stdout } = await assay(["reach", folder.join("main"), ...sinks, "--format", "json"]);
  const [gated, twice] = JSON.parse(stdout).results;
  expect(gated.trace.guards).toMatchObject([{ kind: "privilege-gate", function: "main", line: 7 }]);
  expect(twice.outcome).toBe("reachable");
});
