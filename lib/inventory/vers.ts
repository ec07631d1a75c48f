/** Version ranges in the purl project's `vers` notation, such as `vers:npm/>=1.0.0|<2.0.0`. */
import { unescape as percentDecode } from "node:querystring";
import { ECOSYSTEMS } from "./ecosystems.ts";
import { bySemver } from "./versions.ts";

/** Undefined when the version cannot be placed. The scheme `generic` is taken for SemVer. */
export function versHolds(range: string, version: string): boolean | undefined {
  const [, scheme, list] = /^vers:([^/]+)\/(.+)$/.exec(range.replace(/\s/g, "")) ?? [];
  if (list === "*") return true;
  const ordering = /^(semver|generic)$/.test(scheme ?? "")
    ? bySemver
    : ECOSYSTEMS.find(({ purl }) => purl.split("/")[0] === scheme)?.ordering;
  if (!list || !ordering) return undefined;
  const constraints = list.split("|").map((text) => {
    const [, comparator = "=", encoded = ""] = /^([<>!]=|[<>=])?(.*)$/.exec(text) ?? [];
    const bound = percentDecode(encoded);
    return { comparator, bound, order: ordering(version, bound) };
  });
  if (constraints.some(({ order }) => order === undefined)) return undefined;
  const equal = constraints.find(({ order }) => order === 0);
  if (equal) return ["=", "<=", ">="].includes(equal.comparator);
  const bounds = constraints
    .filter(({ comparator }) => /^[<>]/.test(comparator))
    .sort((a, b) => ordering(a.bound, b.bound) ?? 0);
  const below = bounds.findLast(({ order = 0 }) => order > 0);
  if (below) return below.comparator.startsWith(">");
  return bounds[0]?.comparator.startsWith("<") ?? constraints.every(({ comparator }) => comparator === "!=");
}
