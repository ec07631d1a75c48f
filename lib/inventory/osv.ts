/** OSV records, and their evaluation as the OSV schema defines it. `GIT` ranges are passed over: a purl has no commit. */
import { z } from "zod";
import { type Cvss, parseCvss } from "./cvss.ts";
import { ecosystemNamed, misspelledEcosystem } from "./ecosystems.ts";
import { listOf } from "./export.ts";
import { bySemver, type Ordering } from "./versions.ts";

const Severities = listOf(z.object({ type: z.string(), score: z.string() }));
const Version = z.string().optional();

const Range = z.object({
  type: z.string(),
  events: z.array(z.object({ introduced: Version, fixed: Version, last_affected: Version, limit: Version })),
});

const EcosystemName = z.string().refine((name) => !misspelledEcosystem(name), {
  error: ({ input }) => `OSV spells it ${misspelledEcosystem(`${input}`)?.name}`,
});

const Affected = z.object({
  package: z.object({ ecosystem: EcosystemName, name: z.string().trim() }).optional(),
  severity: Severities,
  ranges: listOf(Range),
  versions: listOf(z.string()),
  /** Each database has its own shapes for these. */
  ecosystem_specific: z.unknown().optional(),
  database_specific: z.unknown().optional(),
});
export type Affected = z.infer<typeof Affected>;

export const OsvRecord = z.object({
  id: z.string().min(1),
  modified: z.string().optional(),
  published: z.string().optional(),
  withdrawn: z.string().nullish(),
  aliases: listOf(z.string()),
  upstream: listOf(z.string()),
  summary: z.string().nullish(),
  severity: Severities,
  affected: listOf(Affected),
});
export type OsvRecord = z.infer<typeof OsvRecord>;

/** Its id and aliases. A distribution's record with one upstream vulnerability is about that one. */
export function idsOf({ id, aliases, upstream }: OsvRecord): string[] {
  return [...new Set([id, ...aliases, ...(upstream.length === 1 ? upstream : [])])];
}

export function cvssOf(record: OsvRecord, affected: readonly Affected[] = record.affected): Cvss[] {
  return [...record.severity, ...affected.flatMap(({ severity }) => severity)].flatMap(
    ({ score }) => parseCvss(score) ?? [],
  );
}

/** Versions from `introduced`, or from the first, to before `fixed`, through `lastAffected`, or without end. */
export interface Interval {
  introduced?: string;
  fixed?: string;
  lastAffected?: string;
  ordering: Ordering;
}

const versionOf = ({ introduced, fixed, last_affected }: z.infer<typeof Range>["events"][number]): string =>
  introduced ?? fixed ?? last_affected ?? "";

/** Leaves out everything from `limit` on. */
function limited(intervals: readonly Interval[], limit: string): Interval[] {
  return intervals.flatMap((interval) => {
    const { introduced, ordering } = interval;
    if (introduced !== undefined && (ordering(introduced, limit) ?? 0) >= 0) return [];
    return holds(interval, limit) ? { introduced, fixed: limit, ordering } : interval;
  });
}

/** Undefined when its events cannot be put in order, or lack the `introduced` that the schema requires. */
function intervalsOfRange({ events }: z.infer<typeof Range>, ordering: Ordering | undefined): Interval[] | undefined {
  if (events.every(({ introduced }) => introduced === undefined)) return undefined;
  const bounds = events.filter(({ introduced, limit }) => introduced !== "0" && limit === undefined);
  const stated = events.flatMap(({ limit }) => limit ?? []);
  const limits = stated.some((limit) => limit.includes("*")) ? [] : stated;
  if (!ordering || [...bounds.map(versionOf), ...limits].some((each) => ordering(each, each) === undefined))
    return undefined;
  // At one version, a fix closes before the next interval opens, and a last affected version after it.
  const rank = ({ introduced, fixed }: (typeof events)[number]): number =>
    fixed !== undefined ? 0 : introduced !== undefined ? 1 : 2;
  bounds.sort((a, b) => ordering(versionOf(a), versionOf(b)) || rank(a) - rank(b));
  const intervals: Interval[] = [];
  let open: Interval | undefined = events.some(({ introduced }) => introduced === "0") ? { ordering } : undefined;
  for (const { introduced, fixed, last_affected: lastAffected } of bounds) {
    if (introduced !== undefined) open ??= { introduced, ordering };
    else if (open) {
      intervals.push({ ...open, fixed, lastAffected });
      open = undefined;
    }
  }
  if (open) intervals.push(open);
  const limit = limits.sort((a, b) => ordering(a, b) ?? 0).at(-1);
  return limit === undefined ? intervals : limited(intervals, limit);
}

/** `complete` is false when some range could not be read. */
export function intervalsOf(affected: Affected): { intervals: Interval[]; complete: boolean } {
  const { ordering } = ecosystemNamed(affected.package?.ecosystem ?? "") ?? {};
  const ranges = affected.ranges
    .filter(({ type }) => type !== "GIT")
    .map((range) => intervalsOfRange(range, range.type === "SEMVER" ? bySemver : ordering));
  return { intervals: ranges.flatMap((intervals) => intervals ?? []), complete: !ranges.includes(undefined) };
}

/** Undefined when the version cannot be placed. */
export function holds({ introduced, fixed, lastAffected, ordering }: Interval, version: string): boolean | undefined {
  const [from, to] = [ordering(version, introduced ?? version), ordering(version, fixed ?? lastAffected ?? version)];
  if (from === undefined || to === undefined) return undefined;
  return from >= 0 && (fixed === undefined ? to <= 0 : to < 0);
}

/** Undefined when it cannot be decided, which is never the same as unaffected. */
export function affects(affected: Affected, version: string): boolean | undefined {
  const { intervals, complete } = intervalsOf(affected);
  const answers = intervals.map((interval) => holds(interval, version));
  if (answers.includes(true)) return true;
  const { ordering } = ecosystemNamed(affected.package?.ecosystem ?? "") ?? {};
  if (affected.versions.some((listed) => listed === version || ordering?.(listed, version) === 0)) return true;
  const namesVersions = affected.versions.length > 0 || affected.ranges.some(({ type }) => type !== "GIT");
  return complete && namesVersions && !answers.includes(undefined) ? false : undefined;
}
