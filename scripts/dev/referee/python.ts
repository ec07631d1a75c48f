/**
 * Execution as the referee of Python reachability. Exits 1 if anything that ran is called unreached.
 * Usage: bun scripts/dev/referee/python.ts APPLICATION PROFILE [flags for assay reach]
 * PROFILE is what `python-profile.py` writes for any number of runs.
 */
import { readFileSync } from "node:fs";
import { functionsThatRan, type Listed, reachAll } from "./python-reach.ts";

const [target, profile, ...flags] = Bun.argv.slice(2);
if (!target || !profile) throw new Error("Give the application's folder and its profile.");
const { functions, assumptions } = await reachAll(target, flags);
const { ran, loaded } = functionsThatRan(readFileSync(profile, "utf8"), target, functions);

const having = (all: Iterable<Listed>, wanted: Listed["outcome"]): Listed[] =>
  [...all].filter(({ outcome }) => outcome === wanted);
const idle = functions.filter((each) => !ran.has(each) && /^\.\.\/|(?:site|dist)-packages\//.test(each.file));
const idleAndLoaded = idle.filter((each) => loaded.has(each));
const wrong = having(ran, "present_unreached");
const figures = {
  ran: { all: ran.size, reachable: having(ran, "reachable").length, calledUnreached: wrong.length },
  idleDependencies: { all: idle.length, proven: having(idle, "present_unreached").length },
  idleInLoadedModules: { all: idleAndLoaded.length, proven: having(idleAndLoaded, "present_unreached").length },
  assumptions: assumptions.map(({ code }) => code),
  wrong: wrong.map(({ name, file, line }) => `${name} at ${file}:${line}`),
};
console.log(JSON.stringify(figures));
process.exitCode = wrong.length > 0 ? 1 : 0;
