/** The flags that `assay trace` shares with its pre-push hook. */
import type { Command } from "commander";
import { type TraceOptions, tracePermissions } from "../lib/detect/request.ts";
import { combine, type Permissions } from "../lib/host/grants.ts";
import { collect, nonEmpty } from "../lib/host/script.ts";
import { PARSER_PERMISSIONS } from "./parser-permissions.ts";

export interface SharedFlags extends TraceOptions {
  verbose?: true;
}

export function sharedFlags(command: Command): Command {
  return command
    .option("--repo <folder>", "a checkout, a folder in one, or a bare repository", nonEmpty, ".")
    .option("--family <name>", "judge only this family (repeatable)", collect)
    .option("--pack <file>", "add a fact pack (repeatable)", collect)
    .option("--review <file>", "a signature over a pack's digest (repeatable)", collect)
    .option("--reviewer <file>", "trust reviews by this Ed25519 public key, in PEM (repeatable)", collect)
    .option("--witness <file>", "try to show each defect at head and not at base (repeatable)", collect)
    .option("--judge <file>", "ask for an opinion on each undecided operation (repeatable)", collect)
    .option("--record <folder>", "keep the reply's time and complexity there", nonEmpty)
    .option("--budget <file>", "hold the reply to what `assay trace budget` derived", nonEmpty)
    .option("--verbose", "in text, name every undecided operation and unread file");
}

export const sharedPermissions = (flags: SharedFlags): Permissions =>
  combine(tracePermissions(flags), PARSER_PERMISSIONS);

const PASSED_ON = ["family", "pack", "review", "reviewer", "witness", "judge", "record", "budget"] as const;

export function passedOn(flags: SharedFlags): string[] {
  return PASSED_ON.flatMap((name) => [flags[name] ?? []].flat().map((value) => `--${name}=${value}`));
}
