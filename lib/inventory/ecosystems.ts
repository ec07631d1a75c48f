/** The package ecosystems that a purl can be matched in: each one's name in OSV, its spelling rules and its order. */
import { byMaven, byNuGet } from "./managed-versions.ts";
import { byApk, byDpkg, byPep440, bySemver, type Ordering } from "./versions.ts";

export interface Ecosystem {
  /** As OSV names it, without a release. */
  name: string;
  /** The purl's type, and its namespace where that names a distribution. */
  purl: string;
  /** What joins a purl's namespace to its name. */
  separator?: string;
  /** Without it, only `SEMVER` ranges and listed versions can be judged. */
  ordering?: Ordering;
}

export const ECOSYSTEMS: readonly Ecosystem[] = [
  { name: "npm", purl: "npm", ordering: bySemver },
  { name: "PyPI", purl: "pypi", ordering: byPep440 },
  { name: "Go", purl: "golang", ordering: bySemver },
  { name: "Debian", purl: "deb/debian", ordering: byDpkg },
  { name: "Ubuntu", purl: "deb/ubuntu", ordering: byDpkg },
  { name: "crates.io", purl: "cargo", ordering: bySemver },
  { name: "Hex", purl: "hex", ordering: bySemver },
  { name: "Alpine", purl: "apk/alpine", ordering: byApk },
  { name: "Wolfi", purl: "apk/wolfi", ordering: byApk },
  { name: "Chainguard", purl: "apk/chainguard", ordering: byApk },
  { name: "ConanCenter", purl: "conan" },
  { name: "CRAN", purl: "cran" },
  { name: "Hackage", purl: "hackage" },
  { name: "Maven", purl: "maven", separator: ":", ordering: byMaven },
  { name: "NuGet", purl: "nuget", ordering: byNuGet },
  { name: "Packagist", purl: "composer" },
  { name: "Pub", purl: "pub" },
  { name: "RubyGems", purl: "gem" },
  { name: "SwiftURL", purl: "swift" },
];

/** Takes `Debian:12` for `Debian`. */
export function ecosystemNamed(name: string): Ecosystem | undefined {
  const [bare] = name.split(":");
  return ECOSYSTEMS.find((ecosystem) => ecosystem.name === bare);
}

const lettersOf = (text: string): string => text.normalize("NFKC").replace(/\W/g, "").toLowerCase();

/** Such as `pypi`, or a purl's `golang`. No scanner would match it, and so all would seem to agree. */
export function misspelledEcosystem(name: string): Ecosystem | undefined {
  if (ecosystemNamed(name)) return undefined;
  const letters = lettersOf(name.split(":")[0] ?? "");
  return ECOSYSTEMS.find((ecosystem) => [ecosystem.name, ecosystem.purl].map(lettersOf).includes(letters));
}

/** Equal for names of one package. Purls often lose a name's case, and PyPI ignores its punctuation (PEP 503). */
export function normalName(ecosystem: Ecosystem, name: string): string {
  return (ecosystem.name === "PyPI" ? name.replace(/[-_.]+/g, "-") : name).toLowerCase();
}

export const DEBIAN_CODENAMES: Record<string, string> = {
  9: "stretch",
  10: "buster",
  11: "bullseye",
  12: "bookworm",
  13: "trixie",
  14: "forky",
};
