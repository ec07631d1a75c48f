/**
 * Execution as the referee of Go reachability. Exits 1 if anything that ran is called unreached, or is not listed.
 * Usage: bun scripts/dev/referee/go.ts APPLICATION PROFILE [flags for assay reach]
 * PROFILE is what `go tool covdata textfmt` writes for a program that was built with `-cover -coverpkg=all`.
 */
import { readFileSync } from "node:fs";
import { type Observed, observe } from "./go-profile.ts";
import { reachAll } from "./python-reach.ts";

const [target, profile, ...flags] = process.argv.slice(2);
if (!target || !profile) throw new Error("Give the application's folder and its coverage profile.");
const { functions } = await reachAll(target, flags);
const { observed, unlisted } = observe(target, functions, readFileSync(profile, "utf8"));

const isUnreached = ({ outcome }: Observed): boolean => outcome === "present_unreached";
const share = (all: Observed[], holds: (each: Observed) => boolean): string => {
  const count = all.filter(holds).length;
  return `${count} of ${all.length} (${((100 * count) / Math.max(1, all.length)).toFixed(1)}%)`;
};
const ran = observed.filter((each) => each.ran);
const idle = observed.filter((each) => !each.ran && /^\.\.\/|(^|\/)vendor\//.test(each.file));
console.log(`ran, yet called unreached: ${share(ran, isUnreached)}`);
console.log(`ran, and called reachable: ${share(ran, ({ outcome }) => outcome === "reachable")}`);
console.log("dependency functions that never ran and are proven unreached:");
console.log(`  in all files: ${share(idle, isUnreached)}`);
console.log(
  `  in linked packages: ${share(
    idle.filter(({ isLinked }) => isLinked),
    isUnreached,
  )}`,
);
console.log(
  `  in compiled files: ${share(
    idle.filter(({ isCompiled }) => isCompiled),
    isUnreached,
  )}`,
);
const wrong = ran.filter(isUnreached);
for (const { name, file, line } of wrong) console.log(`wrong: ${name} at ${file}:${line}`);
for (const file of unlisted) console.log(`not listed: ${file}`);
process.exitCode = wrong.length + unlisted.length > 0 ? 1 : 0;
