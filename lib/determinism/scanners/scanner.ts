/** A scanner that is ready to run, and the built-in reference as one. */
import { severityOf } from "../../inventory/cvss.ts";
import type { Feed } from "../../inventory/feed.ts";
import { type Matches, matchSbom } from "../../inventory/match.ts";
import { readSbom } from "../../inventory/sbom.ts";
import { readVex } from "../../inventory/vex.ts";
import { VERSION } from "../../version.ts";
import type { Failure, ScannerIdentity } from "../documents.ts";
import { type Finding, normalise } from "../findings.ts";
import type { Subject, Texts } from "../subject.ts";

export type Scan = { findings: Finding[] } | { failure: Failure };

/** A subject in one order. `paths` writes its files when they are first needed, the SBOM first. */
export interface Staged {
  subject: Subject;
  texts: Texts;
  paths(): string[];
}

export interface Scanner {
  identity: Promise<ScannerIdentity>;
  /** Whether it can be given this document. */
  takes(subject: Subject, vex: Subject["vex"][number]): boolean;
  scan(staged: Staged): Promise<Scan>;
}

export function findingsOf({ matches }: Matches, feed: Feed): Finding[] {
  const reported = matches.map(({ package: purl, vulnerability, score, status }) => ({
    purl,
    vulnerability,
    score,
    status,
    severity: score === undefined ? null : severityOf(score),
  }));
  return normalise(reported, feed);
}

/** Each run reads its documents afresh, so a shuffle tests it as it tests any other. */
export function referenceScanner(name: string, feed: Feed): Scanner {
  return {
    identity: Promise.resolve({
      name,
      adapter: "reference",
      version: VERSION,
      program: null,
      database: null,
      vendorDatabase: false,
      ecosystems: null,
    }),
    takes: () => true,
    async scan({ subject, texts }) {
      const statements = texts.vex.flatMap((text) => readVex(Buffer.from(text), subject.sbom.name).statements);
      return {
        findings: findingsOf(matchSbom(readSbom(Buffer.from(texts.sbom), subject.sbom.name), feed, statements), feed),
      };
    },
  };
}
