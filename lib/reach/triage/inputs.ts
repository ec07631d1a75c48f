/** Reads what triage is told about vulnerabilities: feeds, scanners' reports and overlays. */
import { join } from "node:path";
import { AssayError } from "../../error.ts";
import { type Digest, digestBytes, digestJson } from "../../evidence/digest.ts";
import { parseDocument } from "../../evidence/document.ts";
import type { FileView } from "../../file-view.ts";
import { realPath } from "../../host/paths.ts";
import { type Advisory, Feed, readAdvisories } from "../../inventory/feed.ts";
import { readScan, type Scan } from "../../inventory/scan.ts";
import { walk } from "../../walk.ts";
import { Overlay, type TriageRequest } from "./documents.ts";

export interface Knowledge {
  feed: Feed;
  /** With none, the feed is matched against the target. */
  scans: Scan[];
  overlay: Overlay["advisories"];
  digests: Record<string, Digest>;
}

type Named = [name: string, bytes: Uint8Array];

/** One file, or the JSON files and zip archives beneath a folder. */
function feedFiles(files: FileView, given: string): Named[] {
  const top = realPath(given);
  if (files.kind(top) !== "directory") return [[given, files.read(top)]];
  const names = walk(files, top).filter((name) => /\.(json|zip)$/i.test(name));
  return names.map((name) => [join(given, name), files.read(join(top, name))]);
}

function readFeed(given: string, named: Named[]): Advisory[] {
  const advisories = readAdvisories(named);
  if (advisories.length > 0) return advisories;
  throw new AssayError("no-feed", {
    message: `${given} holds no OSV record`,
    hint: "Give --advisories an OSV record as a .json file, a .zip archive of them, or a folder of either.",
  });
}

export function readKnowledge(
  { advisories, findings, overlays }: Pick<TriageRequest, "advisories" | "findings" | "overlays">,
  files: FileView,
): Knowledge {
  const read = (name: string): Named => [name, files.read(realPath(name))];
  const feeds = advisories.map((given) => ({ given, named: feedFiles(files, given) }));
  const [reports, own] = [findings.map(read), overlays.map(read)];
  const scans = reports.map(([name, bytes]) => readScan(bytes, name));
  const quoted = scans.flatMap(({ records }) => records.map((record) => ({ record, bytes: new Uint8Array() })));
  const records = feeds.flatMap(({ given, named }) => readFeed(given, named));
  const inFeed = new Set(records.map(({ record }) => record.id));
  const digestOf = (named: Named[]): Digest => digestJson(named.map(([, bytes]) => digestBytes(bytes)).sort());
  return {
    // The feed has the last word on a record that a scanner also quotes.
    feed: new Feed([...quoted.filter(({ record }) => !inFeed.has(record.id)), ...records]),
    scans,
    overlay: own.flatMap(([name, bytes]) => parseDocument(Overlay, bytes, { name }).advisories),
    digests: {
      advisories: digestOf(feeds.flatMap(({ named }) => named)),
      findings: digestOf(reports),
      overlays: digestOf(own),
    },
  };
}
