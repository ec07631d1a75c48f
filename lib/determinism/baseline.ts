/** What the reference finds in a subject, and whether another scanner's result is blind beside that. */
import { digestJson } from "../evidence/digest.ts";
import type { Component } from "../inventory/component.ts";
import { normalName } from "../inventory/ecosystems.ts";
import type { Feed } from "../inventory/feed.ts";
import { matchSbom } from "../inventory/match.ts";
import { packageOf, parsePurl } from "../inventory/purl.ts";
import { hides } from "../inventory/vex.ts";
import { type Baseline, Trait } from "./documents.ts";
import type { Finding } from "./findings.ts";
import { findingsOf } from "./scanners/scanner.ts";
import { type Subject, textsOf } from "./subject.ts";

function isRenamed({ name, purl = "" }: Component): boolean {
  const parsed = parsePurl(purl);
  const named = parsed && packageOf(parsed);
  return (
    named !== undefined &&
    normalName(named.ecosystem, name.replace("/", named.ecosystem.separator ?? "/")) !==
      normalName(named.ecosystem, named.name)
  );
}

export function baselineOf(subject: Subject, feed: Feed): Baseline {
  const { sbom, vex } = subject;
  const result = matchSbom(
    sbom,
    feed,
    vex.flatMap(({ statements }) => statements),
  );
  const has: Record<Trait, (component: Component) => boolean> = {
    nested: ({ nested }) => nested,
    renamed: isRenamed,
    described: (component) => sbom.roots.includes(component),
  };
  const traits = new Map(
    result.matches.map((match) => [match.package, Trait.options.filter((trait) => match.components.every(has[trait]))]),
  );
  const refs = sbom.format.startsWith("cyclonedx") ? sbom.components.flatMap(({ ref }) => ref ?? []) : [];
  return {
    sbom: sbom.name,
    digest: digestJson(textsOf(subject)),
    format: sbom.format,
    vex: vex.map(({ name }) => name),
    components: sbom.components.length,
    identified: result.identified,
    repeatedRefs: refs.length - new Set(refs).size,
    findings: findingsOf(result, feed),
    undecided: result.undecided,
    traits: [...traits].filter(([, { length }]) => length > 0),
  };
}

export function ecosystemOf({ package: key }: Finding): string {
  const purl = parsePurl(key);
  return (purl && packageOf(purl)?.ecosystem.name) ?? "other";
}

/** Why an empty result, or one that leaves out a whole ecosystem, cannot be taken for a clean one. */
export function blindness(
  { findings: expected, identified, undecided }: Baseline,
  findings: readonly Finding[],
): string[] {
  const seen = new Set(findings.map(ecosystemOf));
  const missed = Map.groupBy(
    expected.filter((finding) => !hides(finding.status) && !seen.has(ecosystemOf(finding))),
    ecosystemOf,
  );
  const reasons = [...missed].map(
    ([ecosystem, { length }]) => `it reports nothing in ${ecosystem}, where the reference finds ${length}`,
  );
  if (findings.length > 0 || reasons.length > 0) return reasons;
  if (identified === 0) return ["it reports nothing, and no component of the SBOM has a purl"];
  return undecided.length > 0
    ? [
        `it reports nothing, and the reference could not judge ${undecided[0]}${undecided.length > 1 ? ` or ${undecided.length - 1} more` : ""}`,
      ]
    : [];
}
