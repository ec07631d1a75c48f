/**
 * Which vulnerabilities to triage, and in which of the target's packages: those that scanners report, or with no
 * report those that the feed matches. A version that cannot be placed in a range counts as a match, and is marked.
 */
import { preferredCvss } from "../../inventory/cvss.ts";
import { ecosystemNamed, normalName } from "../../inventory/ecosystems.ts";
import { aliasGroups, type Entry, type Feed, releaseOf } from "../../inventory/feed.ts";
import { affects, cvssOf, idsOf } from "../../inventory/osv.ts";
import { packageKey, packageOf, parsePurl, spellingsOf } from "../../inventory/purl.ts";
import type { ScanFinding } from "../../inventory/scan.ts";
import type { InstalledPackage } from "../subject.ts";
import type { Knowledge } from "./inputs.ts";

/** One version of one package, as a VEX statement can name it. */
export interface Component {
  name: string;
  version: string;
  purls: string[];
  /** Several where it is installed for several architectures, and none if the target does not hold it. */
  copies: InstalledPackage[];
}

export interface Advice {
  entry: Entry;
  /** Whether the record is about this version and release. Undefined when that cannot be told. */
  applies: boolean | undefined;
}

export interface Suspect {
  component: Component;
  ids: string[];
  advice: Advice[];
  isReported: boolean;
  summary: string | undefined;
  score: number | undefined;
}

const MAX_SUMMARY = 200;

function keyOf(purl: string): string {
  const parsed = parsePurl(purl);
  return parsed ? packageKey(parsed) : purl;
}

function adviceOn({ ecosystem: full, name, version, source }: InstalledPackage, feed: Feed): Advice[] {
  const ecosystem = ecosystemNamed(full);
  if (!ecosystem) return [];
  const release = releaseOf(full);
  // Distributions write about source packages, but other feeds may name what is installed.
  const names = new Map([[name, version], ...(source ? [[source.name, source.version] as const] : [])]);
  return [...names].flatMap(([each, installed]) =>
    feed.about(ecosystem, each).map((entry) => {
      const isElsewhere = release && entry.release && !`${release}.`.startsWith(`${entry.release}.`);
      return { entry, applies: isElsewhere ? false : installed ? affects(entry.affected, installed) : undefined };
    }),
  );
}

/** Finds the components that a scanner means. One that the target lacks is made up, with no copies. */
class Components {
  readonly held: Component[];
  private readonly byKey = new Map<string, Component>();
  private readonly bySource: Map<string | undefined, Component[]>;
  /** By their own version, and by their source's. */
  private readonly byVersion = new Map<string | undefined, Component[]>();
  private readonly found = new Map<string, Component[]>();

  constructor(packages: readonly InstalledPackage[]) {
    for (const installed of packages) {
      const { name, version, purl } = installed;
      const make = (): Component => ({ name, version, purls: spellingsOf(purl), copies: [] });
      this.byKey.getOrInsertComputed(keyOf(purl), make).copies.push(installed);
    }
    this.held = [...this.byKey.values()];
    this.bySource = Map.groupBy(this.held, ({ copies: [first] }) => first?.source?.name);
    for (const component of this.held)
      for (const version of new Set([component.version, component.copies[0]?.source?.version]))
        this.byVersion.getOrInsert(version, []).push(component);
  }

  meantBy(finding: ScanFinding): Component[] {
    const { name, version, purl, mayBeSource } = finding;
    return this.found.getOrInsertComputed(JSON.stringify([name, version, purl, mayBeSource]), () => this.find(finding));
  }

  private find({ name, version, purl, mayBeSource }: ScanFinding): Component[] {
    const parsed = purl ? parsePurl(purl) : undefined;
    const named = parsed && packageOf(parsed);
    const exact = parsed && this.byKey.get(packageKey(parsed));
    if (purl && exact) exact.purls = [...new Set([...exact.purls, ...spellingsOf(purl)])];
    // osv-scanner may give a source's name or version in place of the installed package's.
    const isKin = ({ name: own, version: ownVersion, copies: [first] }: Component): boolean => {
      const ecosystem = first && ecosystemNamed(first.ecosystem);
      if (!ecosystem || (parsed && ecosystem !== named?.ecosystem)) return false;
      const isNamed = normalName(ecosystem, own) === normalName(ecosystem, name);
      const isBuiltFrom = mayBeSource && first.source?.name === name;
      const versions = [ownVersion, ...(mayBeSource === undefined ? [] : [first.source?.version])];
      return Boolean(isNamed || isBuiltFrom) && version !== "" && versions.includes(version);
    };
    const kin = ((exact ? mayBeSource && this.bySource.get(name) : this.byVersion.get(version)) || []).filter(isKin);
    const all = [...new Set([...(exact ? [exact] : []), ...kin])];
    if (all.length > 0) return all;
    const [id, at] = [name, version].map((part) => encodeURIComponent(part.toWellFormed()));
    const own = parsed && purl ? purl : `pkg:generic/${id || "unnamed"}${at && `@${at}`}`;
    return [this.byKey.getOrInsert(keyOf(own), { name, version, purls: spellingsOf(own), copies: [] })];
  }
}

function suspectsIn(component: Component, reported: readonly ScanFinding[] | undefined, feed: Feed): Suspect[] {
  const [installed] = component.copies;
  const all = installed ? adviceOn(installed, feed) : [];
  const advice = reported ? all : all.filter(({ applies }) => applies !== false);
  const groups = aliasGroups([
    ...advice.map(({ entry }) => idsOf(entry.record)),
    ...(reported ?? []).map(({ ids }) => ids),
  ]);
  const advised = Map.groupBy(advice, ({ entry }) => groups.get(entry.record.id));
  const found = Map.groupBy(reported ?? [], ({ ids }) => groups.get(ids[0] ?? ""));
  return [...(reported ? found : advised).keys()].map((ids) => {
    const [own = [], findings = []] = [advised.get(ids), found.get(ids)];
    const summaries = [...own.map(({ entry }) => entry.record.summary), ...findings.map(({ summary }) => summary)];
    const scores = findings.flatMap(({ score }) => score ?? []);
    const cvss = preferredCvss(own.flatMap(({ entry }) => cvssOf(entry.record, [entry.affected])));
    return {
      component,
      ids: [...(ids ?? [])].sort(),
      advice: own,
      isReported: reported !== undefined,
      summary: summaries.find(Boolean)?.trim().split(/\r?\n/)[0]?.slice(0, MAX_SUMMARY).toWellFormed(),
      score: scores.length > 0 ? Math.max(...scores) : cvss?.score,
    };
  });
}

export function findSuspects(packages: readonly InstalledPackage[], { feed, scans }: Knowledge): Suspect[] {
  if (scans.length === 0) {
    const { held } = new Components(packages.filter(({ isBeside }) => !isBeside));
    return held.flatMap((component) => suspectsIn(component, undefined, feed));
  }
  const components = new Components(packages);
  const reported = new Map<Component, ScanFinding[]>();
  for (const finding of scans.flatMap(({ findings }) => findings))
    for (const component of components.meantBy(finding)) reported.getOrInsert(component, []).push(finding);
  return [...reported].flatMap(([component, findings]) => suspectsIn(component, findings, feed));
}
