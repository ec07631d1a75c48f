/** Time to the first reachable path on the embedded corpus, as the benchmark itself measures it. */
import { Scorecard } from "../../../lib/bench/documents.ts";
import { parseDocument } from "../../../lib/evidence/document.ts";
import { budgetGate, milliseconds } from "../../../lib/measure/gates.ts";
import { ANSWERED, ASSAY, outputOf } from "./commands.ts";
import type { Probe } from "./probe.ts";

const P95_LIMIT_MS = 100;

export const firstPath: Probe = {
  name: "first-path",
  description: "time to first path in assay bench run",
  async measure(host) {
    const printed = await outputOf(host, [ASSAY, "bench", "run", "--format", "json"], ANSWERED);
    const { runtime } = parseDocument(Scorecard, printed, { name: "scorecard", fault: "instrument" }).measurement;
    return {
      notes: runtime.p50Ms === null ? [] : [`${runtime.n} paths, median ${milliseconds(runtime.p50Ms)}`],
      gates: [budgetGate("p95", runtime.p95Ms, P95_LIMIT_MS)],
    };
  },
};
