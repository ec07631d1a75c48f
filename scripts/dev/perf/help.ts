/** Every command's start-up pays for what `--help` loads, so a job that a script imports statically shows here. */
import { budgetGate } from "../../../lib/measure/gates.ts";
import { ASSAY, bestOf, outputOf } from "./commands.ts";
import type { Probe } from "./probe.ts";

const LIMIT_MS = 30;
const RUNS = 20;

export const help: Probe = {
  name: "help",
  description: `assay --help, the best of ${RUNS} runs`,
  async measure(host) {
    const ms = await bestOf(host, () => outputOf(host, [ASSAY, "--help"]), RUNS);
    return { notes: [], gates: [budgetGate("time", ms, LIMIT_MS)] };
  },
};
