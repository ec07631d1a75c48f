/** `assay verify --rerun` for a benchmark: measures again, and tells changed inputs from changed answers. */
import { canonicalJson } from "../../evidence/canonical.ts";
import type { Rerun } from "../../evidence/verification.ts";
import type { Host } from "../../host/host.ts";
import { inputsOf } from "./bundle.ts";
import { cellKey, cellName } from "./cells.ts";
import type { Observation } from "./documents.ts";
import { observe } from "./observe.ts";
import type { Evidence } from "./samples.ts";
import type { Source } from "./source.ts";

const summary = (observation: Observation): string =>
  "answer" in observation ? observation.answer.outcome : observation.failure.kind;
const said = (observation: Observation): string =>
  canonicalJson("answer" in observation ? observation.answer : observation.failure);

export async function rerun(host: Host, source: Source, recorded: Evidence): Promise<Rerun> {
  const { plan, passes } = await observe(host, source, { hidden: [], audited: false });
  const [before, after] = [inputsOf(recorded.plan), inputsOf(plan)];
  const changedInputs = Object.keys(before).filter((name) => before[name] !== after[name]);
  const differences = new Set<string>();
  for (const pass of [0, 1] as const) {
    const again = new Map(passes[pass].captures.map((capture) => [cellKey(capture), capture]));
    for (const then of recorded.passes[pass].captures) {
      const now = again.get(cellKey(then));
      if (now && said(now) === said(then)) continue;
      const change = !now
        ? "was not run"
        : summary(now) === summary(then)
          ? "has other evidence"
          : `was ${summary(then)}, and is ${summary(now)}`;
      differences.add(`${cellName(then)} ${change}`);
    }
  }
  return { changedInputs, differences: [...differences] };
}
