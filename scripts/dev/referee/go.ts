/**
 * Execution as the referee of Go reachability. Exits 1 if anything that ran is called unreached, or is not listed.
 * Usage: bun scripts/dev/referee/go.ts APPLICATION PROFILE [ENTRY]...
 * PROFILE is what `go tool covdata textfmt` writes for a program that was built with `-cover -coverpkg=all`.
 */
import { readFileSync } from "node:fs";
import { observe } from "./go-profile.ts";
import { reachAll } from "./reach-all.ts";
import { tally } from "./tally.ts";

const [target, profile, ...entries] = Bun.argv.slice(2);
if (!target || !profile) throw new Error("Give the application's folder and its coverage profile.");
const { GOMODCACHE, GOPATH, HOME } = process.env;
const { functions } = await reachAll(target, { entries, environment: { GOMODCACHE, GOPATH, HOME } });
const { observed, unlisted } = observe(target, functions, readFileSync(profile, "utf8"));
tally(observed, { "linked packages": ({ isLinked }) => isLinked, "compiled files": ({ isCompiled }) => isCompiled });
for (const file of unlisted) console.log(`not listed: ${file}`);
if (unlisted.length > 0) process.exitCode = 1;
