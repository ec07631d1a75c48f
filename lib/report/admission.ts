/** What `assay admit` prints: the decision, each gate with its evidence, and the figures of each family claimed. */

import { claimedFamilies } from "../detect/admission/claims.ts";
import { DIGESTS_SCHEMA, Digests, Published, Readiness, type Report } from "../detect/admission/documents.ts";
import { Frozen } from "../detect/admission/manifest.ts";
import { formatDocument } from "../evidence/document.ts";
import { blocks, milliseconds } from "../measure/gates.ts";
import { rate } from "../measure/rate.ts";
import { type Paint, unpainted } from "../paint.ts";
import { type Block, type Phrase, quote, rateCell, renderBlocks, table } from "./blocks.ts";
import { count, printable } from "./text.ts";

type Format = "text" | "json";

const MISSES: Record<string, string | undefined> = {
  located: "claimed, but no fewer claims after the fix",
  discharged: "DISCHARGED",
  indeterminate: "undecided",
  unread: "its file was not read",
  unseen: "no operation was recognised there",
  failed: "instrument failure",
};

export function familyTable({ measurement }: Report, title: string, families: readonly string[]): Block[] {
  const cells = (family: string): Phrase[] =>
    ["located", "paired", "discharged", "false-alarms"].map((name) =>
      rateCell(measurement.rates[`family/${family}/${name}`] ?? rate(0, 0)),
    );
  return table(
    [title, "Located", "Paired", "Discharged", "False alarms"],
    families.map((family) => [quote(family), ...cells(family)]),
  );
}

export function cases({ pairs, alarms, measurement }: Report): Block[] {
  const row = ({ id, family, file, line }: Report["alarms" | "pairs"][number], ...more: string[]) =>
    [id, family, `${file}:${line}`, ...more].map(quote);
  const missed = pairs.flatMap((pair) => {
    const why = MISSES[pair.outcome ?? ""];
    return why ? [row(pair, why)] : [];
  });
  const raised = alarms.map((alarm) => row(alarm, alarm.verdict === "unlabelled" ? "none, so false" : alarm.verdict));
  return [
    ...table(["Missed pair", "Family", "Place", "Why"], missed),
    ...table(
      ["Pair not claimed, in no rate", "Family", "Place"],
      pairs.filter(({ outcome }) => !outcome).map((pair) => row(pair)),
    ),
    ...table(["Claim on an ordinary commit", "Family", "Place", "Label"], raised),
    ...table(
      ["Case", "Instrument failure"],
      measurement.instrumentFailures.map(({ subject, message }) => [subject, message].map(quote)),
    ),
  ];
}

function footing(
  { measurement: { population, coverage, runtime, rates }, reviewer, attempt }: Report,
  bundle: string,
): Block {
  const inScope = rates["commits-with-files-in-scope"] ?? rate(0, 0);
  return {
    line: [
      `Coverage of ${count(population.size, "case")}: `,
      `${coverage.complete} complete, ${coverage.partial} partial, ${coverage.unavailable} unavailable.\n`,
      `Ordinary commits: ${inScope.k} of ${inScope.n} had files in scope; p95 ${milliseconds(runtime.p95Ms ?? 0)} on `,
      quote(runtime.hardware ?? "unknown hardware"),
      ".\nReviewed by ",
      quote(reviewer),
      `.\nAdmission ${attempt} of this ledger. The population is spent; these figures are a new baseline, not a trend.\n`,
      "Bundle: ",
      quote(bundle),
    ],
  };
}

export function renderAdmission(report: Report, bundle: string, format: Format, paint: Paint = unpainted): string {
  if (format === "json") return formatDocument(Published, { ...report, bundle });
  const { decision, claims, gates } = report;
  const claimed = `${claimedFamilies(claims).join(", ")} in ${claims.languages.join(", ")}`;
  return renderBlocks(
    [
      { line: [decision, " for ", quote(claimed), ". Nothing is said of any other family or language."] },
      ...table(
        ["Gate", "Result", "Evidence"],
        gates.map((gate) => [quote(gate.name), blocks(gate) ? "NO-GO" : "GO", quote(gate.detail)]),
      ),
      ...familyTable(report, "Family", claims.families),
      ...familyTable(report, "Family, by reverting the fix", claims.byRevert ?? []),
      ...cases(report),
      footing(report, bundle),
    ],
    "text",
    paint,
  );
}

/** As text, it is the member to paste into a manifest. */
export function renderDigests(frozen: Frozen, format: Format): string {
  if (format === "json") return formatDocument(Digests, { schema: DIGESTS_SCHEMA, frozen });
  return `"frozen": ${formatDocument(Frozen, frozen)}`;
}

export function renderReadiness(readiness: Readiness, format: Format): string {
  if (format === "json") return formatDocument(Readiness, readiness);
  const { cases, reviewer, attempt } = readiness;
  return [
    `Ready: ${count(cases, "case")}, as frozen, unspent and enough for the criteria. Reviewed by ${printable(reviewer)}.`,
    `It would be admission ${attempt} of this ledger. Nothing was analysed or spent, and no label was read.\n`,
  ].join("\n");
}
