/**
 * The publication of a protected baseline, replayed. Replay shows that it is consistent, not that it came from the
 * trusted runner: the maintainer vouches for that by signing the disposition.
 */
import { join, posix } from "node:path";
import { openRun } from "../bench/lifecycle/bundle.ts";
import { Checkpoint, checkpointOf } from "../bench/lifecycle/checkpoint.ts";
import { statusOf } from "../bench/lifecycle/report.ts";
import type { Digest } from "../evidence/digest.ts";
import type { FileView } from "../file-view.ts";
import type { Revision } from "../host/git.ts";
import { Exit } from "../host/status.ts";
import { corpusDigest } from "./checkout.ts";
import { encode } from "./documents.ts";
import { REVIEW, readOrdinary, screen } from "./inventory.ts";
import { refusal } from "./refusal.ts";

export interface PublishedBaseline {
  analyzer: Revision;
  harness: Revision;
  corpus: Digest;
  /** Of the review that it ran under. */
  review: Digest;
  /** Its manifest. */
  publication: Uint8Array;
  checkpoint: Uint8Array;
}

export function openBaseline(files: FileView, folder: string): PublishedBaseline {
  const { plan, report } = openRun(files, folder);
  const { name, analyzer, harness, dirty, reviewed } = plan.route;
  const review = reviewed[posix.basename(REVIEW)];
  if (name !== "baseline" || dirty || !analyzer || !harness || !review) {
    throw refusal("baseline-unfit", `${folder} is a ${name} run, not a reviewed baseline`);
  }
  if (statusOf(report) !== Exit.clean) {
    const why = report.decision === "rejected" ? "was rejected" : "had an instrument failure";
    throw refusal("baseline-unfit", `the baseline in ${folder} ${why}`);
  }
  const publication = readOrdinary(files, join(folder, "manifest.json"));
  const checkpoint = screen("the checkpoint", encode(Checkpoint, checkpointOf({ plan, report })));
  return { analyzer, harness, corpus: corpusDigest(plan), review, publication, checkpoint };
}
