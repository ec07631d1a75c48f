/** `assay bench baseline update` for the lifecycle: may this run become the checkpoint? It needs no signature. */
import { AssayError } from "../../error.ts";
import { formatDocument } from "../../evidence/document.ts";
import type { Files } from "../../host/files.ts";
import { someOf } from "../../some-of.ts";
import { cellId, cellName } from "./cells.ts";
import { Checkpoint, checkpointOf } from "./checkpoint.ts";
import type { Report } from "./documents.ts";
import { derive } from "./report.ts";
import type { Evidence } from "./samples.ts";
import { readCheckpoint } from "./source.ts";

/** The run is judged afresh against the checkpoint that it would replace. Its safeguards must hold; progress is not needed. */
export function updateCheckpoint(
  files: Files,
  evidence: Evidence,
  path: string,
  reason: string | undefined,
): { report: Report; written: boolean } {
  const { report } = derive({ ...evidence, baseline: readCheckpoint(files, path) });
  if (report.safeguards.some(({ violations }) => violations.length > 0)) return { report, written: false };

  const { changed = [], removed = [], moved = [] } = report.baseline ?? {};
  const lost = [...changed, ...removed];
  const why = reason?.trim() ?? "";
  if (lost.length > 0 && why === "") {
    throw new AssayError("reason-required", {
      message: `cells of the current baseline were changed or removed: ${someOf(lost.map(cellName))}`,
      hint: "Say why with --reason TEXT, which the new baseline records.",
    });
  }
  const excused = moved.flatMap((cell) =>
    cell.excused === undefined ? [] : { ...cellId(cell), reason: cell.excused },
  );
  const reasons = [...lost.map((cell) => ({ ...cell, reason: why })), ...excused];
  files.write(path, formatDocument(Checkpoint, checkpointOf({ plan: evidence.plan, report }, reasons)));
  return { report, written: true };
}
