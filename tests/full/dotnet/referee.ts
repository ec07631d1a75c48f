/**
 * Runs a .NET program, and compares the methods that ran with what Assay says of them.
 * Usage: bun tests/full/dotnet/referee.ts PROGRAM.dll [ARGUMENT]...
 */
import { reach } from "../../support/bytecode.ts";
import { keyOf, methodsRun } from "./sdk.ts";

const [program = "", ...args] = process.argv.slice(2);
const run = await methodsRun(program, ...args);
for (const mode of ["semantic", "imports"]) {
  const { functions } = await reach(program, "--mode", mode);
  // The runtime's list cannot tell overloads of as many parameters apart.
  const groups = [...Map.groupBy(functions, keyOf)];
  const ran = groups.filter(([key]) => run.has(key));
  const idle = groups.flatMap(([key, all]) => (run.has(key) ? [] : all));
  const wrong = ran.flatMap(([key, all]) => (all.every(({ outcome }) => outcome === "present_unreached") ? key : []));
  console.log({
    mode,
    ran: ran.length,
    reachable: ran.filter(([, all]) => all.some(({ outcome }) => outcome === "reachable")).length,
    calledUnreached: wrong,
    neverRan: idle.length,
    proven: idle.filter(({ outcome }) => outcome === "present_unreached").length,
  });
  if (wrong.length > 0) process.exitCode = 1;
}
