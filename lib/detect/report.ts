/** The report as a pure function of the retained records, so that `assay verify` can derive it again. */
import { z } from "zod";
import { digestBytes, digestJson } from "../evidence/digest.ts";
import { checkDocument } from "../evidence/document.ts";
import { TRACE_SCHEMA } from "../trace/trace.ts";
import type { Judgment } from "../trace/vocabulary.ts";
import {
  type Demonstration,
  type Observations,
  type Operation,
  type PackStamp,
  REPORT_SCHEMA,
  type TraceReport,
  type Verdict,
} from "./documents.ts";
import type { DetectionCoverage, Finding } from "./findings.ts";
import { digestsOf, type Provenance } from "./provenance.ts";

const VERDICTS: Record<Judgment, Verdict> = { unguarded: "advisory", indeterminate: "undecided", discharged: "clear" };

const OMISSIONS: Record<string, string | undefined> = {
  link: "is a symbolic link, which is not followed",
  submodule: "is a submodule, whose files are in another repository",
  oversize: "is larger than the limit on one file",
  "duplicate-name": "is the name of two files in the tree",
};

const PackHeading = z.object({ family: z.string(), cwe: z.string(), title: z.string() });

/** The lines that explain a finding, in the order of its path. */
export function placesOf({ entry, hops, file, line, change, judgment }: Finding): { file: string; line: number }[] {
  if (judgment === "discharged") return [];
  const places = [entry, ...hops, { file, line }, change].flatMap((place) =>
    place && "file" in place ? [{ file: place.file, line: place.line }] : [],
  );
  return [...new Map(places.map((place) => [placeKey(place), place])).values()];
}

export const placeKey = ({ file, line }: { file: string; line: number }): string => `${file}:${line}`;

const isDifferential = ({ head, base }: Demonstration): boolean =>
  head.outcome === "shown" && base?.outcome === "not-shown";

function stampsOf({ facts }: Provenance, { builtIn, reviews }: Observations): PackStamp[] {
  return facts.packs.map((pack) => {
    const digest = digestJson(pack);
    const keys = reviews.filter((review) => review.pack === digest).map(({ publicKey }) => publicKey);
    return {
      ...checkDocument(PackHeading, pack, { name: "a retained pack", fault: "instrument" }),
      origin: builtIn.includes(digest) ? "built-in" : "user",
      digest,
      reviewed: keys.length > 0,
      reviewedBy: [...new Set(keys)].map((key) => digestBytes(Uint8Array.fromHex(key))).sort(),
    };
  });
}

/** What the analysis was never given. With a base, only what differs from it is in scope. */
function omitted({ head, base }: Provenance["input"]): DetectionCoverage["unread"] {
  const before = new Set(base?.filter(([, , state]) => OMISSIONS[state]).map((entry) => entry.join("\0")));
  return head.flatMap((entry) => {
    const [file, , code] = entry;
    const message = OMISSIONS[code];
    return message && !before.has(entry.join("\0")) ? [{ file, reason: { code, message } }] : [];
  });
}

function attached<Item extends { finding: number }>(items: readonly Item[], at: number) {
  const own = items.filter(({ finding }) => finding === at).map(({ finding: _, ...item }) => item);
  return own.length > 0 ? own : undefined;
}

export function reportOf(provenance: Provenance, observations: Observations): TraceReport {
  const { revisions, findings, coverage, scope } = observations;
  const digests = digestsOf(provenance);
  const packs = stampsOf(provenance, observations);
  const lines = new Map(observations.source.map((line) => [placeKey(line), line]));

  const operations = findings.map((finding, at): Operation => {
    const { family, file, line, judgment, reasons, change, entry, hops, witnesses, guards, assumptions } = finding;
    const demonstrations = attached(observations.demonstrations, at);
    return {
      family,
      file,
      line,
      function: finding.function,
      judgment,
      verdict: demonstrations?.some(isDifferential) ? "blocking" : VERDICTS[judgment],
      reasons,
      change,
      trace: {
        schema: TRACE_SCHEMA,
        job: "trace",
        operation: { kind: family, resource: finding.resource, authority: finding.authority },
        ...{ judgment, entry, hops, witnesses, guards, reasons, assumptions, digests },
        packs: packs.filter((pack) => pack.family === family).map(({ digest, reviewed }) => ({ digest, reviewed })),
      },
      source: placesOf(finding).flatMap((place) => lines.get(placeKey(place)) ?? []),
      demonstrations,
      opinions: attached(observations.opinions, at),
    };
  });
  const unread = [...coverage.unread, ...omitted(provenance.input)].sort((a, b) =>
    a.file < b.file ? -1 : Number(a.file > b.file),
  );
  const complexity = {
    changedFiles: scope.changed.length,
    changedRegions: scope.changed.reduce((sum, { regions }) => sum + regions.length, 0),
    changedLines: scope.changedLines,
    filesInScope: scope.files.length,
    calls: coverage.calls.total,
  };
  return {
    schema: REPORT_SCHEMA,
    revisions,
    operations,
    coverage: { ...coverage, unread },
    scope,
    complexity,
    packs,
    digests,
  };
}
