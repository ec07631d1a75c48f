/**
 * Execution as the referee of Python reachability. Exits 1 if anything that ran is called unreached.
 * Usage: bun scripts/dev/referee/python.ts APPLICATION PROFILE ENVIRONMENT [ENTRY]... [--local-imports]
 * PROFILE is what `python-profile.py` writes for any number of runs, and ENVIRONMENT holds the dependencies.
 */
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { observe } from "./python-profile.ts";
import { reachAll } from "./reach-all.ts";
import { tally } from "./tally.ts";

const { values, positionals } = parseArgs({
  options: { "local-imports": { type: "boolean" } },
  allowPositionals: true,
});
const [target, profile, environment, ...entries] = positionals;
if (!target || !profile || !environment)
  throw new Error("Give the application's folder, its profile and its environment.");
const { functions } = await reachAll(target, {
  entries,
  libraryPath: [resolve(environment)],
  assume: values["local-imports"] ? ["local-imports"] : [],
});
tally(observe(target, functions, readFileSync(profile, "utf8")), {
  "modules that were loaded": ({ isLoaded }) => isLoaded,
});
