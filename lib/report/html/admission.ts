/** An admission's page: the decision, each gate with its evidence, the figures of each family, and the cases. */
import { claimedFamilies } from "../../detect/admission/claims.ts";
import { Report } from "../../detect/admission/documents.ts";
import { type Documents, documentIn } from "../../evidence/bundle.ts";
import { blocks, milliseconds } from "../../measure/gates.ts";
import { cases, familyTable } from "../admission.ts";
import { count } from "../text.ts";
import { code, facts, note, RATE_KEY } from "./parts.ts";
import { fromBlocks } from "./table.ts";
import { type Action, gateActions, gateTable, type View } from "./view.ts";

export function admissionView(documents: Documents): View {
  const report = documentIn(documents, "report.json", Report);
  const { decision, claims, gates, pairs, alarms, reviewer, attempt, measurement } = report;
  const { population, coverage, runtime, instrumentFailures } = measurement;
  const paired = pairs.filter(({ outcome }) => outcome === "paired").length;
  const failures = instrumentFailures.map(
    ({ subject, message }): Action => ({
      tone: "bad",
      label: "instrument failure",
      content: [code(subject), ` ${message}`],
      target: "cases",
    }),
  );
  return {
    title: "Admission",
    subject: [
      `Admission ${attempt} of its ledger, on ${count(population.size, "case")}. `,
      "The population is spent; these figures are a new baseline, not a trend.",
    ],
    tone: decision === "GO" ? "good" : "bad",
    verdict: decision,
    meaning: `For ${claimedFamilies(claims).join(", ")} in ${claims.languages.join(", ")}. Nothing is said of any other family or language.`,
    tallies: [
      { label: "gates failed", value: gates.filter(blocks).length, tone: "bad", section: "gates" },
      {
        label: "false alarms",
        value: alarms.filter(({ verdict }) => verdict !== "true").length,
        tone: "bad",
        section: "cases",
      },
      {
        label: "pairs missed",
        value: pairs.filter(({ outcome }) => outcome).length - paired,
        tone: "open",
        section: "cases",
      },
      { label: "pairs told apart", value: paired, tone: "good", section: "families" },
    ],
    actions: [...gateActions(gates), ...failures],
    sections: [
      { id: "gates", title: "Gates", content: gateTable(gates) },
      {
        id: "families",
        title: "Families",
        lead: RATE_KEY,
        content: fromBlocks("Families", [
          ...familyTable(report, "Family", claims.families),
          ...familyTable(report, "Family, by reverting the fix", claims.byRevert ?? []),
        ]),
      },
      { id: "cases", title: "Misses and alarms", content: fromBlocks("Cases", cases(report), { facet: 1 }) },
      {
        id: "footing",
        title: "Footing",
        content: facts([
          [
            "Coverage",
            `${coverage.complete} complete, ${coverage.partial} partial, ${coverage.unavailable} unavailable`,
          ],
          [
            "Ordinary commits, p95",
            runtime.p95Ms !== null && `${milliseconds(runtime.p95Ms)} on ${runtime.hardware ?? "unknown hardware"}`,
          ],
          [
            "Reviewed by",
            [code(reviewer), note("The bundle carries this key. Whether to trust it is for you to decide.")],
          ],
          ["Population", code(population.digest)],
        ]),
      },
    ],
  };
}
