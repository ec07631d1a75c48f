/** Runs Windows programs. Setting up a prefix takes seconds, so one is kept in the temporary folder for all runs. */
import { mkdirSync } from "node:fs";
import { tmpdir, userInfo } from "node:os";
import { join } from "node:path";
import { type CommandOptions, type CommandResult, execute } from "../../support/assay.ts";

const WINEPREFIX = join(tmpdir(), `assay-wine-${userInfo().uid}`);
const SETTINGS = { WINEPREFIX, WINEDEBUG: "-all", WINEDLLOVERRIDES: "mscoree,mshtml,winemenubuilder.exe=" };

let prepared: Promise<unknown> | undefined;

export async function underWine(argv: readonly string[], options: CommandOptions = {}): Promise<CommandResult> {
  mkdirSync(WINEPREFIX, { recursive: true });
  prepared ??= execute(["wine", "wineboot"], { env: SETTINGS });
  await prepared;
  return execute(["wine", ...argv], { ...options, env: { ...SETTINGS, ...options.env } });
}
