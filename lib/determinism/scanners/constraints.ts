/** An OSV entry as the version constraints that grype's and trivy's databases hold. */
import type { Entry } from "../../inventory/feed.ts";
import { holds, intervalsOf } from "../../inventory/osv.ts";

export interface Constraint {
  /** Such as `>=1.0, <1.2`. */
  text: string;
  fixed: string | undefined;
}

/** Every version. Pre-releases of zero, such as Go's pseudo-versions, come before `0`. */
const EVERY_VERSION: Record<string, string> = { PyPI: ">=0.dev0", Debian: ">=0~~" };
const EVERY_SEMVER = ">=0.0.0-0";

/** One for each interval, and one for each listed version that lies in none. */
export function constraintsOf({ affected, ecosystem }: Entry): Constraint[] {
  const { intervals } = intervalsOf(affected);
  const ranges = intervals.map(({ introduced, fixed, lastAffected }) => {
    const bounds = [introduced && `>=${introduced}`, fixed && `<${fixed}`, lastAffected && `<=${lastAffected}`].filter(
      Boolean,
    );
    return { text: bounds.join(", ") || (EVERY_VERSION[ecosystem.name] ?? EVERY_SEMVER), fixed };
  });
  const listed = affected.versions.filter(
    (version) =>
      ecosystem.ordering?.(version, version) === 0 && !intervals.some((interval) => holds(interval, version)),
  );
  return [...ranges, ...listed.map((version) => ({ text: `=${version}`, fixed: undefined }))];
}

/** Databases need dates, and equal feeds must give equal databases. */
export const DATABASE_TIME = "2000-01-01T00:00:00Z";
