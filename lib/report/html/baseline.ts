/** A benchmark against its baseline: the two vectors, and each cell whose answer changed. */
import { cellName } from "../../bench/lifecycle/cells.ts";
import type { Report } from "../../bench/lifecycle/documents.ts";
import type { Comparison } from "../../bench/lifecycle/ratchet.ts";
import { compareVectors } from "../../bench/lifecycle/vector.ts";
import { changes, progress } from "../lifecycle.ts";
import { count } from "../text.ts";
import type { Content } from "./markup.ts";
import { badge, code, note, paragraph, type Tone, words } from "./parts.ts";
import { fromBlocks, statusCell, table, worstFirst } from "./table.ts";
import type { Section } from "./view.ts";

type Moved = Comparison["moved"][number];

/** The ratchet gives a digest to each cell that got worse, unless nothing could excuse it. */
function directionOf({ before, after, digest, excused }: Moved): [Tone, string] {
  if (excused !== undefined) return ["open", "worse, excused"];
  if (digest !== undefined || after.verdict === "unsafe-suppression") return ["bad", "worse"];
  return after.verdict === "correct" && before.verdict !== "correct" ? ["good", "better"] : ["plain", "changed"];
}

function movedTable(moved: readonly Moved[]): Content {
  const state = ({ actual, coverage, verdict }: Moved["before"]): Content => [
    words(verdict),
    note(`${words(actual)}; coverage ${coverage}`),
  ];
  const rows = worstFirst(moved, (cell) => directionOf(cell)[0]).map((cell) => ({
    cells: [code(cellName(cell)), state(cell.before), state(cell.after), statusCell(...directionOf(cell))],
    details: cell.digest !== undefined && {
      summary: "Exception",
      content:
        cell.excused === undefined
          ? paragraph("An exception for it must name ", code(cell.digest))
          : paragraph(cell.excused),
    },
  }));
  return table("Changed cells", ["Cell", "Baseline", "This run", "Change"], rows, { facet: 3 });
}

export function baselineSection(report: Report): Section {
  const { baseline } = report;
  const vectors = fromBlocks("C2 vector", progress(report), { isMatrix: true });
  if (!baseline)
    return { id: "baseline", title: "Progress", lead: "There is no baseline to compare with.", content: vectors };
  const order = compareVectors(baseline.after, baseline.before);
  const standing = order > 0 ? badge("good", "ahead") : order < 0 ? badge("bad", "behind") : badge("plain", "level");
  const scope = `Of ${count(baseline.shared, "shared cell")}, ${baseline.moved.length || "none"} changed.`;
  return {
    id: "baseline",
    title: "Against the baseline",
    lead: [standing, ` The vector is compared from left to right. ${scope}`],
    content: [
      vectors,
      movedTable(baseline.moved),
      fromBlocks("Not compared", changes({ ...baseline, moved: [] }), { facet: 1 }),
    ],
  };
}
