/** Prints how the outcomes agree with what ran. The exit status is 1 if anything that ran is called unreached. */
import type { SourceFunction } from "../../../lib/reach/documents.ts";

export interface Observed extends SourceFunction {
  ran: boolean;
}

export function share<Item>(all: readonly Item[], holds: (each: Item) => boolean): string {
  const count = all.filter(holds).length;
  return `${count} of ${all.length} (${((100 * count) / Math.max(1, all.length)).toFixed(1)}%)`;
}

const DEPENDENCY = /^\.\.\/|(?:^|\/)(?:node_modules|vendor|site-packages|dist-packages)\//;

/** `scopes` name the parts of the dependencies to give a figure for, besides all of them. */
export function tally<Each extends Observed>(
  observed: readonly Each[],
  scopes: Record<string, (each: Each) => boolean>,
): void {
  const isUnreached = ({ outcome }: Observed): boolean => outcome === "present_unreached";
  const ran = observed.filter((each) => each.ran);
  const idle = observed.filter((each) => !each.ran && DEPENDENCY.test(each.file));
  console.log(`ran, yet called unreached: ${share(ran, isUnreached)}`);
  console.log(`ran, and called reachable: ${share(ran, ({ outcome }) => outcome === "reachable")}`);
  console.log("dependency functions that never ran and are proven unreached:");
  for (const [scope, holds] of Object.entries({ "all files": () => true, ...scopes }))
    console.log(`  in ${scope}: ${share(idle.filter(holds), isUnreached)}`);
  const wrong = ran.filter(isUnreached);
  for (const { name, file, line } of wrong) console.log(`wrong: ${name} at ${file}:${line}`);
  process.exitCode = wrong.length > 0 ? 1 : 0;
}
