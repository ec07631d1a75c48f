/** Results and baselines on disk: a results file, which both share, or a bundle that the lifecycle published. */
import { formatDocument, parseDocument } from "../evidence/document.ts";
import type { Files } from "../host/files.ts";
import { realPath } from "../host/paths.ts";
import { Run, Scorecard } from "./documents.ts";
import { type OpenedRun, openRun } from "./lifecycle/bundle.ts";
import { asRun, subjectSamples } from "./lifecycle/report.ts";
import type { Entrant } from "./side-by-side.ts";

/** Undefined unless the path is a folder. */
export function readBundle(files: Files, path: string): OpenedRun | undefined {
  return files.kind(realPath(path)) === "directory" ? openRun(files, realPath(path)) : undefined;
}

/** Of a bundle, the subject's cells. Where it has several bindings, each sink's id says which. */
export function readRun(files: Files, path: string): Run {
  const bundle = readBundle(files, path);
  if (!bundle) return parseDocument(Run, files.read(realPath(path)), { name: path });
  const samples = subjectSamples(bundle.plan, bundle.report.samples);
  const bindings = [...new Set(samples.map(({ binding }) => binding))];
  const rows =
    bindings.length > 1 ? samples.map((row) => ({ ...row, sinkId: `${row.sinkId}@${row.binding}` })) : samples;
  return asRun(bundle.plan, rows, bindings.join(", "));
}

/** Each binding of a bundle, or the one run of a results file. */
export function readEntrants(files: Files, source: string): Entrant[] {
  const bundle = readBundle(files, source);
  if (!bundle) return [{ binding: "results", source, peer: false, replayed: false, run: readRun(files, source) }];
  return bundle.plan.bindings.map(({ name, peer, identity }) => {
    const rows = bundle.report.samples.filter(({ binding }) => binding === name);
    return {
      binding: name,
      source,
      peer,
      replayed: identity.replayed,
      run: asRun(bundle.plan, rows, identity.analyzer),
    };
  });
}

export function writeScorecard(files: Files, path: string, card: Scorecard): void {
  files.write(realPath(path), formatDocument(Scorecard, card));
}
