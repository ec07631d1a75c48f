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
import { type Package, type Purl, packageKey, packageOf, parsePurl, purlCovers } from "./purl.ts";
import { type Product, type Statement, VexStatus } from "./vex.ts";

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
  /** `PACKAGE ID`, for each advisory that could not be judged. */
  undecided: string[];
  /** How many components have a purl. */
  identified: number;
}

interface Located {
  component: Component;
  purl: Purl;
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

/** Distributions write advisories about source packages. */
function advisedAs({ component, purl }: Located, named: Package): Package {
  const [name = named.name, version] =
    (named.ecosystem.purl.includes("/") ? (purl.qualifiers?.upstream ?? component.source) : undefined)?.split("@") ??
    [];
  return { ...named, name, version: version ?? named.version ?? component.version };
}

export function matchSbom(sbom: Sbom, feed: Feed, statements: readonly Statement[]): Matches {
  const systems = sbom.components.filter(({ isOperatingSystem }) => isOperatingSystem);
  const affectedPackages = new Map<string, Map<Entry, Located[]>>();
  const undecided = new Set<string>();
  let identified = 0;
  for (const component of sbom.components) {
    const purl = component.purl === undefined ? undefined : parsePurl(component.purl);
    if (!purl) continue;
    identified++;
    const named = packageOf(purl);
    if (!named) continue;
    const { ecosystem, name, version } = advisedAs({ component, purl }, named);
    for (const entry of feed.about(ecosystem, name)) {
      const releases = entry.release === undefined ? [] : releasesOf(purl, systems);
      if (releases.length > 0 && !releases.some((release) => `${release}.`.startsWith(`${entry.release}.`))) continue;
      const verdict = version ? affects(entry.affected, version) : undefined;
      if (verdict === undefined) undecided.add(`${packageKey(purl)} ${entry.record.id}`);
      if (verdict)
        affectedPackages
          .getOrInsertComputed(packageKey(purl), () => new Map())
          .getOrInsert(entry, [])
          .push({ component, purl });
    }
  }
  const byVulnerability = Map.groupBy(
    statements.flatMap((statement) => statement.vulnerabilities.map((id) => ({ id, statement }))),
    ({ id }) => id.toUpperCase(),
  );
  const matches = [...affectedPackages].flatMap(([key, entries]) => {
    const groups = aliasGroups(entries.keys().map(({ record }) => idsOf(record)));
    return [...Map.groupBy(entries, ([{ record }]) => groups.get(record.id) as Set<string>)].map(
      ([ids, members]): Match => {
        const located = members.flatMap(([, each]) => each);
        const said = [...ids]
          .flatMap((id) => byVulnerability.get(id.toUpperCase()) ?? [])
          .map(({ statement }) => statement);
        return {
          package: key,
          vulnerability: preferredId(ids),
          score: preferredCvss(members.flatMap(([{ record, affected }]) => cvssOf(record, [affected])))?.score,
          status: leastHiding(located.map((each) => statusOf(each, said, sbom))),
          components: [...new Set(located.map(({ component }) => component))],
        };
      },
    );
  });
  return { matches, undecided: [...undecided].sort(), identified };
}

function leastHiding(statuses: readonly VexStatus[]): VexStatus {
  return VexStatus.options.find((status) => statuses.includes(status)) ?? "affected";
}

/** The newest statement stands. Between equally new ones, nothing is hidden that either leaves open. */
function statusOf(located: Located, statements: readonly Statement[], sbom: Sbom): VexStatus {
  const relevant = statements.filter(({ products }) =>
    products.some((product) => isAbout(product, located.component, sbom)),
  );
  const newest = relevant.reduce((latest, { time }) => Math.max(latest, time), Number.NEGATIVE_INFINITY);
  return leastHiding(relevant.filter(({ time }) => time === newest).map(({ status }) => status));
}

function names(id: string, { ref, purl }: Component, { serial }: Sbom): boolean {
  const [, linkedSerial, fragment = ""] = /^urn:cdx:([^/]+)\/\d+#(.*)$/.exec(id) ?? [];
  if (linkedSerial !== undefined)
    return (
      linkedSerial.toLowerCase() === serial &&
      ref !== undefined &&
      [fragment, URL.parse(`x:?=${fragment}`)?.searchParams.get("")].includes(ref)
    );
  const [pattern, own] = [parsePurl(id), parsePurl(purl ?? "")];
  return id === ref || (pattern !== undefined && own !== undefined && purlCovers(pattern, own));
}

/** A product is the component itself, or what the SBOM describes, in which case its subcomponents narrow it. */
function isAbout({ id, subcomponents, versions }: Product, component: Component, sbom: Sbom): boolean {
  const isProduct = (candidate: Component): boolean =>
    names(id, candidate, sbom) && (versions?.includes(candidate.version ?? "") ?? true);
  if (subcomponents.length === 0) return [component, ...sbom.roots].some(isProduct);
  return sbom.roots.some(isProduct) && subcomponents.some((part) => names(part, component, sbom));
}
