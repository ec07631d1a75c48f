/**
 * The reference scanner: which of a feed's advisories affect an SBOM's components, and what VEX says of each.
 * Components are identified by purl alone. No answer depends on the order of anything in the inputs.
 * A version that cannot be placed in a range is reported as undecided, never as unaffected.
 */
import type { Component, Sbom } from "./component.ts";
import { preferredCvss } from "./cvss.ts";
import { DEBIAN_CODENAMES } from "./ecosystems.ts";
import { aliasGroups, type Entry, type Feed, preferredId } from "./feed.ts";
import { affects, cvssOf, idsOf } from "./osv.ts";
import { type Package, type Purl, packageKey, packageOf, parsePurl } from "./purl.ts";
import type { Statement, VexStatus } from "./vex.ts";
import { vexJudge } from "./vex-status.ts";

/** One vulnerability in one version of one package, however many records and components say so. */
export interface Match {
  /** The package's key. */
  package: string;
  vulnerability: string;
  score: number | undefined;
  status: VexStatus;
  components: Component[];
}

export interface Matches {
  matches: Match[];
  /** `PACKAGE ID` for each advisory that could not be judged, and each purl that could not be read. */
  undecided: string[];
  /** How many components have a purl. */
  identified: number;
}

/** The releases that a distribution's package may be from. None means that the SBOM does not say. */
function releasesOf({ qualifiers }: Purl, systems: readonly Component[]): string[] {
  const stated = qualifiers?.distro ? [qualifiers.distro] : systems.map(({ version = "" }) => version);
  return stated.flatMap(
    (text) =>
      /\d[\d.]*/.exec(text)?.[0] ??
      Object.keys(DEBIAN_CODENAMES).find((release) => text.endsWith(`${DEBIAN_CODENAMES[release]}`)) ??
      [],
  );
}

/** Distributions write advisories about source packages. Older syft puts the end of a Go module's path in the subpath. */
export function advisedAs(component: Component, purl: Purl, named: Package): Package {
  const isSplit =
    purl.type === "golang" && component.name.toLowerCase() === `${named.name}/${purl.subpath}`.toLowerCase();
  const [name = isSplit ? component.name : named.name, version] =
    (named.ecosystem.purl.includes("/") ? (purl.qualifiers?.upstream ?? component.source) : undefined)?.split("@") ??
    [];
  return { ...named, name, version: version ?? named.version ?? component.version };
}

export function matchSbom(sbom: Sbom, feed: Feed, statements: readonly Statement[]): Matches {
  const systems = sbom.components.filter(({ isOperatingSystem }) => isOperatingSystem);
  const affectedPackages = new Map<string, Map<Entry, Component[]>>();
  const undecided = new Set<string>();
  let identified = 0;
  for (const component of sbom.components) {
    if (component.purl === undefined) continue;
    const purl = parsePurl(component.purl);
    if (!purl) {
      undecided.add(`${component.purl.toWellFormed()} (not a purl)`);
      continue;
    }
    identified++;
    const named = packageOf(purl);
    if (!named) continue;
    const { ecosystem, name, version } = advisedAs(component, purl, named);
    for (const entry of feed.about(ecosystem, name)) {
      const releases = entry.release === undefined ? [] : releasesOf(purl, systems);
      if (releases.length > 0 && !releases.some((release) => `${release}.`.startsWith(`${entry.release}.`))) continue;
      const verdict = version ? affects(entry.affected, version) : undefined;
      if (verdict === undefined) undecided.add(`${packageKey(purl)} ${entry.record.id}`);
      if (verdict)
        affectedPackages
          .getOrInsertComputed(packageKey(purl), () => new Map())
          .getOrInsert(entry, [])
          .push(component);
    }
  }
  const statusOf = vexJudge(sbom, statements);
  const matches = [...affectedPackages].flatMap(([key, entries]) => {
    const groups = aliasGroups(entries.keys().map(({ record }) => idsOf(record)));
    return [...Map.groupBy(entries, ([{ record }]) => groups.get(record.id) as Set<string>)].map(
      ([ids, members]): Match => {
        const components = [...new Set(members.flatMap(([, each]) => each))];
        return {
          package: key,
          vulnerability: preferredId(ids),
          score: preferredCvss(members.flatMap(([{ record, affected }]) => cvssOf(record, [affected])))?.score,
          status: statusOf(ids, components),
          components,
        };
      },
    );
  });
  return { matches, undecided: [...undecided].sort(), identified };
}
