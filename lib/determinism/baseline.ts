/** What the reference finds in a subject, and whether another scanner's result is blind beside that. */
import { digestJson } from "../evidence/digest.ts";
import type { Component } from "../inventory/component.ts";
import { normalName } from "../inventory/ecosystems.ts";
import type { Feed } from "../inventory/feed.ts";
import { advisedAs, matchSbom } from "../inventory/match.ts";
import { packageOf, parsePurl } from "../inventory/purl.ts";
import { hides } from "../inventory/vex.ts";
import { type Baseline, type ScannerIdentity, Trait } from "./documents.ts";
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

function isAdvisedOtherwise(component: Component): boolean {
  const parsed = parsePurl(component.purl ?? "");
  const named = parsed && packageOf(parsed);
  if (parsed?.type !== "deb" || !named) return false;
  const { name, version } = advisedAs(component, parsed, named);
  return name !== named.name || version !== named.version;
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
    binary: isAdvisedOtherwise,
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

export type Sight = Pick<ScannerIdentity, "ecosystems" | "vendorDatabase">;

/**
 * Why an empty result, or one that leaves out a whole ecosystem, cannot be taken for a clean one. Findings that share
 * neither a package nor an advisory with the reference's show nothing, unless they come from another database.
 * An ecosystem that the scanner was given no database for counts against it only if it reports nothing at all.
 */
export function blindness(
  { findings: expected, identified, undecided }: Baseline,
  findings: readonly Finding[],
  { ecosystems, vendorDatabase }: Sight,
): string[] {
  const known = new Set(expected.flatMap((finding) => [finding.package, finding.advisory]));
  const reported = Map.groupBy(findings, ecosystemOf);
  const shown = Map.groupBy(
    expected.filter(({ status }) => !hides(status)),
    ecosystemOf,
  );
  const reasons = [...shown].flatMap(([ecosystem, { length }]) => {
    const where = `in ${ecosystem}, where the reference finds ${length}`;
    if (ecosystems?.includes(ecosystem) === false)
      return findings.length > 0 ? [] : `Assay builds it no database to look ${where}`;
    const own = reported.get(ecosystem);
    if (!own) return `it reports nothing ${where}`;
    return vendorDatabase || own.some((finding) => known.has(finding.package) || known.has(finding.advisory))
      ? []
      : `it reports only other packages and advisories ${where}`;
  });
  if (findings.length > 0 || reasons.length > 0) return reasons;
  if (identified === 0) return ["it reports nothing, and no component of the SBOM has a purl"];
  return undecided.length > 0
    ? [
        `it reports nothing, and the reference could not judge ${undecided[0]}${undecided.length > 1 ? ` or ${undecided.length - 1} more` : ""}`,
      ]
    : [];
}
