/** Names the finding and the field in which two results differ, and measures how far their scores lie apart. */
import { hides } from "../inventory/vex.ts";
import { ecosystemOf } from "./baseline.ts";
import type { Baseline, Cell, Deltas, Difference, ScannerIdentity, Trait } from "./documents.ts";
import { type Finding, POLICY } from "./findings.ts";

/** What two results each report of one vulnerability in one package. */
interface Pair {
  package: string;
  vulnerability: string;
  sides: [Finding[], Finding[]];
}

export function pairUp(expected: readonly Finding[], actual: readonly Finding[]): Pair[] {
  const pairs = new Map<string, Pair>();
  for (const [side, findings] of [expected, actual].entries()) {
    for (const finding of findings) {
      const { package: name, advisory: vulnerability } = finding;
      pairs
        .getOrInsertComputed(`${name} ${vulnerability}`, () => ({ package: name, vulnerability, sides: [[], []] }))
        .sides[side]?.push(finding);
    }
  }
  return [...pairs.keys()].sort().map((key) => pairs.get(key) as Pair);
}

type Reading = (findings: Finding[]) => string;

function differences({ sides: [expected, actual], ...about }: Pair, readings: Record<string, Reading>): Difference[] {
  const presence: Reading = ({ length }) => (length > 0 ? "reported" : "missing");
  return Object.entries(presence(expected) === presence(actual) ? readings : { presence }).flatMap(([field, read]) =>
    read(expected) === read(actual) ? [] : { ...about, field, expected: read(expected), actual: read(actual) },
  );
}

/** Between two runs of one scanner, every field counts. */
export function betweenRuns(usual: readonly Finding[], other: readonly Finding[]): Difference[] {
  const fields = POLICY.fields.map((field): [string, Reading] => [
    field,
    (findings) => [...new Set(findings.map((finding) => `${finding[field] ?? "none"}`))].sort().join(", "),
  ]);
  const readings = { count: ({ length }: Finding[]) => `${length}`, ...Object.fromEntries(fields) };
  // Values may also have traded places among the findings of one pair.
  const whole: Record<string, Reading> = {
    findings: (findings) =>
      findings.map((finding) => POLICY.fields.map((field) => finding[field]).join(" ")).join("; "),
  };
  return pairUp(usual, other).flatMap(
    (pair) => [differences(pair, readings), differences(pair, whole)].find(({ length }) => length > 0) ?? [],
  );
}

function scoreOf(findings: readonly Finding[]): number | null {
  const scores = findings.flatMap(({ score }) => score ?? []);
  return scores.length > 0 ? Math.max(...scores) : null;
}

/** A scanner may also hide a finding by leaving it out. */
const isHidden = (findings: readonly Finding[]): boolean => findings.every(({ status }) => hides(status));

const CAUSES: Record<Trait, string> = {
  nested: "the component lies within another",
  renamed: "the component's name differs from its purl's",
  binary: "the advisory is about its source package",
  described: "the component is what the SBOM describes",
};

/** Between scanners, ids, qualifiers and labels are spelling. A cause is what is likely, not what was shown. */
export function againstReference(
  baseline: Baseline,
  findings: readonly Finding[],
  scanner: ScannerIdentity,
  unreadVex: readonly string[],
): Difference[] {
  const traits = new Map(baseline.traits);
  const readings: Record<string, Reading> = {
    count: ({ length }) => `${length}`,
    score: (each) => `${scoreOf(each) ?? "none"}`,
    status: (each) => (isHidden(each) ? "hidden" : "shown"),
  };
  function causeOf({ field }: Difference, { package: name, sides: [[expected], actual] }: Pair): string | undefined {
    if (field === "count")
      return new Set(actual.map(({ vulnerability }) => vulnerability)).size > 1
        ? "it reports aliases apart"
        : "it reports each repeated component";
    if (field === "status")
      return unreadVex.length > 0 ? "it does not read all of the VEX" : "it applies the VEX otherwise";
    if (scanner.vendorDatabase) return "its database is not the feed";
    if (scanner.adapter === "trivy" && field === "score")
      return "its database holds one score for each CVE, and none of zero";
    if (scanner.adapter === "trivy" && !expected && name.startsWith("pkg:deb/debian/"))
      return "it takes another release, or its database cannot hold the range";
    if (field !== "presence" || !expected) return undefined;
    if (scanner.ecosystems?.includes(ecosystemOf(expected)) === false)
      return "Assay builds it no database for this ecosystem";
    return traits
      .get(name)
      ?.map((trait) => CAUSES[trait])
      .join("; ");
  }
  return pairUp(baseline.findings, findings)
    .filter(({ sides: [expected, actual] }) => actual.length > 0 || !isHidden(expected))
    .flatMap((pair) =>
      differences(pair, readings).map((difference) => ({ ...difference, cause: causeOf(difference, pair) })),
    );
}

/** Rounded, so that a constant offset has a spread of exactly zero. */
export function summarize(deltas: readonly number[]): Deltas {
  const { length: n } = deltas;
  if (n === 0) return { n, mean: null, sigma: null };
  const mean = deltas.reduce((sum, delta) => sum + delta, 0) / n;
  const sigma = Math.sqrt(deltas.reduce((sum, delta) => sum + (delta - mean) ** 2, 0) / n);
  return { n, mean: Math.round(mean * 1e6) / 1e6 + 0, sigma: Math.round(sigma * 1e6) / 1e6 };
}

/** Over the findings that both score. After VEX, a hidden finding scores zero, and one that both hide is left out. */
export function scoreDeltas(pairs: readonly Pair[], afterVex = false): number[] {
  return pairs.flatMap(({ sides: [expected, actual] }) => {
    const [reference, own] = [scoreOf(expected), scoreOf(actual)];
    if (reference === null || own === null) return [];
    if (!afterVex) return own - reference;
    return isHidden(expected) && isHidden(actual)
      ? []
      : (isHidden(actual) ? 0 : own) - (isHidden(expected) ? 0 : reference);
  });
}

/** Stable: VEX does not widen the spread, and hides what it hides in the reference, scored or not. */
export function vexStability(pairs: readonly Pair[]): Omit<NonNullable<Cell["vex"]>, "files" | "unread"> {
  const [sigmaBefore, sigmaAfter] = [summarize(scoreDeltas(pairs)).sigma, summarize(scoreDeltas(pairs, true)).sigma];
  const disagreements = pairs.filter(
    ({ sides }) => sides.every(({ length }) => length > 0) && isHidden(sides[0]) !== isHidden(sides[1]),
  ).length;
  return {
    sigmaBefore,
    sigmaAfter,
    disagreements,
    stable: disagreements === 0 && (sigmaAfter ?? 0) <= (sigmaBefore ?? 0),
  };
}
