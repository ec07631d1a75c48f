/**
 * Execution as the referee of JavaScript reachability. Exits 1 if anything that ran is called unreached, or is not listed.
 * Usage: bun scripts/dev/referee/javascript.ts APPLICATION COVERAGE [ENTRY]... [--local-imports]
 * COVERAGE is the folder that `NODE_V8_COVERAGE` named, for any number of runs.
 */
import { parseArgs } from "node:util";
import { reachAll } from "./reach-all.ts";
import { tally } from "./tally.ts";
import { observe } from "./v8-coverage.ts";

const { positionals, values } = parseArgs({
  allowPositionals: true,
  options: { "local-imports": { type: "boolean" } },
});
const [target, coverage, ...entries] = positionals;
if (!target || !coverage) throw new Error("Give the application's folder and its coverage folder.");
const { functions } = await reachAll(target, { entries, assume: values["local-imports"] ? ["local-imports"] : [] });
const { observed, unlisted } = observe(target, functions, coverage);
tally(observed, { "modules that were loaded": ({ isLoaded }) => isLoaded });
for (const name of unlisted) console.log(`not listed: ${name}`);
if (unlisted.length > 0) process.exitCode = 1;
