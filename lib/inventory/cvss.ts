/** CVSS base scores, versions 3.0, 3.1 and 4.0. Temporal, threat and environmental metrics are left out. */
import { Cvss3P0, Cvss3P1, Cvss4P0 } from "ae-cvss-calculator";

export interface Cvss {
  vector: string;
  version: string;
  score: number;
}

const V3 = { AV: "NALP", AC: "LH", PR: "NLH", UI: "NR", S: "UC", C: "HLN", I: "HLN", A: "HLN" };
const V4 = {
  AV: "NALP",
  AC: "LH",
  AT: "NP",
  PR: "NLH",
  UI: "NPA",
  VC: "HLN",
  VI: "HLN",
  VA: "HLN",
  SC: "HLN",
  SI: "HLN",
  SA: "HLN",
};

const VERSIONS: Record<string, { metrics: Record<string, string>; score(base: string): number | undefined }> = {
  "3.0": { metrics: V3, score: (base) => new Cvss3P0(base).calculateScores().base },
  "3.1": { metrics: V3, score: (base) => new Cvss3P1(base).calculateScores().base },
  "4.0": { metrics: V4, score: (base) => new Cvss4P0(base).calculateScores().overall },
};

const scores = new Map<string, number | undefined>();

/** Undefined for another version, and for a vector that lacks a base metric. */
export function parseCvss(vector: string): Cvss | undefined {
  const [prefix = "", ...parts] = vector.trim().split("/");
  const version = prefix.replace("CVSS:", "");
  const known = /^\d\.\d$/.test(version) ? VERSIONS[version] : undefined;
  if (!known) return undefined;
  const metrics = Object.entries(known.metrics).map(([name, values]) =>
    parts.find((part) => [...values].some((value) => part === `${name}:${value}`)),
  );
  if (metrics.includes(undefined)) return undefined;
  const base = [prefix, ...metrics].join("/");
  if (!scores.has(base)) scores.set(base, known.score(base));
  const score = scores.get(base);
  return score === undefined ? undefined : { vector, version, score };
}

/** The highest of version 3, or else the highest of version 4: the two scales are not mixed. */
export function preferredCvss<Scored extends Pick<Cvss, "version" | "score">>(
  all: readonly Scored[],
): Scored | undefined {
  const usable = all.filter(({ version }) => /^[34]/.test(version));
  return usable.toSorted(
    (a, b) => Number.parseInt(a.version, 10) - Number.parseInt(b.version, 10) || b.score - a.score,
  )[0];
}

/** The specification's qualitative rating. */
export function severityOf(score: number): "none" | "low" | "medium" | "high" | "critical" {
  if (score === 0) return "none";
  return score < 4 ? "low" : score < 7 ? "medium" : score < 9 ? "high" : "critical";
}
