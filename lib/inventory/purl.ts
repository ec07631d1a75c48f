/** Package URLs, and the package that one names in OSV's terms. */
import { PackageURL } from "packageurl-js";
import { ECOSYSTEMS, type Ecosystem, normalName } from "./ecosystems.ts";

export type Purl = PackageURL;

export function parsePurl(text: string): Purl | undefined {
  try {
    // The library takes a plus sign in a qualifier for a space, and refuses a Go version such as `v1.2`.
    const [type = "", namespace, name = "", version, qualifiers, subpath] = PackageURL.parseString(
      text.toWellFormed().trim().replaceAll("+", "%2B"),
    );
    return type === "golang"
      ? Object.assign(new PackageURL(type, namespace, name, undefined, qualifiers, subpath), { version })
      : new PackageURL(type, namespace, name, version, qualifiers, subpath);
  } catch {
    return undefined;
  }
}

/** Without the constructor, which refuses parts of a valid purl, such as one of Swift's with no version. */
export const spell = (parts: Pick<Purl, "type" | "name"> & Partial<Purl>): string =>
  PackageURL.prototype.toString.call(parts);

export interface Package {
  ecosystem: Ecosystem;
  name: string;
  version: string | undefined;
}

/** Undefined for a type that no ecosystem is known for. */
export function packageOf({ type, namespace, name, version, qualifiers }: Purl): Package | undefined {
  const distribution = ECOSYSTEMS.find(({ purl }) => purl === `${type}/${namespace}`);
  const epoch = qualifiers?.epoch && version && !version.includes(":") ? `${qualifiers.epoch}:` : "";
  if (distribution) return { ecosystem: distribution, name, version: version && epoch + version };
  const ecosystem = ECOSYSTEMS.find(({ purl }) => purl === type);
  return (
    ecosystem && { ecosystem, name: namespace ? `${namespace}${ecosystem.separator ?? "/"}${name}` : name, version }
  );
}

export function purlOf({ ecosystem, name, version }: Package): string {
  const path = name
    .toWellFormed()
    .split(ecosystem.separator ?? "/")
    .map(encodeURIComponent)
    .join("/");
  return `pkg:${ecosystem.purl}/${path}${version ? `@${encodeURIComponent(version.toWellFormed())}` : ""}`;
}

/** A purl without its qualifiers, in one spelling: equal for one version of one package, whichever tool wrote it. */
export function packageKey(purl: Purl): string {
  const named = packageOf(purl);
  if (!named) return spell({ type: purl.type, namespace: purl.namespace, name: purl.name, version: purl.version });
  const { ecosystem, name, version } = named;
  return purlOf({
    ecosystem,
    name: normalName(ecosystem, name),
    version: ecosystem.name === "Go" ? version?.replace(/^(go|v)?(?=\d)/, "v") : version,
  });
}

/** Whether `pattern` means `purl`. What it leaves out, the version or a qualifier, matches anything. */
export function purlCovers(pattern: Purl, purl: Purl): boolean {
  const narrowed = pattern.version ? purl : ({ ...purl, version: undefined } as Purl);
  const qualifiers = Object.entries(pattern.qualifiers ?? {});
  return (
    packageKey(pattern) === packageKey(narrowed) && qualifiers.every(([key, value]) => purl.qualifiers?.[key] === value)
  );
}

/**
 * A purl as VEX must spell it for scanners to match: with no qualifier, since they differ in those, and in both of the
 * ways in which they write an epoch, a Go module's capitals and the version of Go's standard library.
 */
export function spellingsOf(text: string): string[] {
  const purl = parsePurl(text);
  if (!purl) return [text];
  const { type, namespace, name } = purl;
  const version = packageOf(purl)?.version ?? purl.version;
  const stem = spell({ type, namespace, name });
  if (!version) return [stem];
  const [, epoch, rest = ""] = /^(\d+):(.+)$/.exec(version) ?? [];
  const release = type === "golang" && name === "stdlib" ? version.replace(/^(go|v)/, "") : undefined;
  const at = (each: string): string => `${stem}@${encodeURIComponent(each)}`;
  if (release) return [at(`v${release}`), at(release)];
  const lowered =
    type === "golang" && stem !== stem.toLowerCase() ? [at(version).replace(stem, stem.toLowerCase())] : [];
  return [at(version), ...lowered, ...(epoch ? [`${at(rest)}?epoch=${epoch}`] : [])];
}
