/** Which functions a vulnerability lies in, by its advisories and the user's overlay. */
import { idsOf } from "../../inventory/osv.ts";
import { functionsOf, goFunction } from "../../inventory/vulnerable-functions.ts";
import type { NamedFunction } from "../subject.ts";
import type { Overlay } from "./documents.ts";
import type { Suspect } from "./suspects.ts";

export type OverlayEntry = Overlay["advisories"][number];

export function isAbout({ package: wanted }: OverlayEntry, { component: { name, copies } }: Suspect): boolean {
  return (
    wanted === undefined || [name, copies[0]?.source?.name].some((each) => each?.toLowerCase() === wanted.toLowerCase())
  );
}

/**
 * Empty unless they account for the whole vulnerability. One record may name them for its aliases, which is how Go's
 * database completes GitHub's; but an advisory that bundles several CVEs needs names for each.
 */
export function vulnerableFunctions(suspect: Suspect, overlay: readonly OverlayEntry[]): NamedFunction[] {
  const { advice, component, ids } = suspect;
  const fitting = advice.filter(({ applies }) => applies !== false);
  const byRecord = Map.groupBy(fitting.length > 0 ? fitting : advice, ({ entry }) => entry.record);
  const covered = new Set(overlay.map(({ id }) => id.toUpperCase()));
  const functions: NamedFunction[] = [];
  for (const [record, own] of byRecord) {
    const lists = own.map(({ entry, applies }) =>
      functionsOf(entry.affected).map(
        ({ isGuessed, ...each }): NamedFunction => ({ ...each, namedBy: applies && !isGuessed ? "advisory" : "user" }),
      ),
    );
    functions.push(...lists.flat());
    if (lists.every((list) => list.length > 0)) for (const id of idsOf(record)) covered.add(id.toUpperCase());
  }
  const isGo = component.copies[0]?.ecosystem === "Go";
  for (const name of overlay.flatMap((entry) => entry.functions))
    functions.push({ ...(isGo ? goFunction(component.name, name) : { name }), namedBy: "user" });

  const cves = ids.filter((id) => id.startsWith("CVE-"));
  const isWhole = cves.length > 1 ? cves.every((id) => covered.has(id)) : covered.size > 0;
  if (!isWhole) return [];
  const byName = Map.groupBy(functions, ({ name, importPath = "" }) => `${importPath}:${name}`);
  return Array.from(
    byName.values(),
    (same) => same.find(({ namedBy }) => namedBy === "advisory") ?? same[0] ?? [],
  ).flat();
}
