/**
 * Runs Windows programs in a prefix of their own. Its server is started once and kept, since a program that starts
 * while the server is shutting down never ends.
 */
import { createHost } from "../../../lib/host/host.ts";
import { portable } from "../../../lib/host/platform.ts";
import { TOOLCHAIN } from "../../../scripts/dev/corpus-build.ts";
import { type CommandOptions, type CommandResult, execute } from "../../support/assay.ts";
import { type TempFolder, tempFolder } from "../../support/temp.ts";

/** For building beside wine. On Linux's own platform, the supervisor would take its server for an orphan, and kill it. */
export const builderOf = (folder: string) => createHost({ ...TOOLCHAIN, read: [folder] }, portable);

let started: Promise<TempFolder> | undefined;

function settings(prefix: TempFolder): Record<string, string> {
  return { WINEPREFIX: prefix.path, WINEDEBUG: "-all", WINEDLLOVERRIDES: "mscoree,mshtml,winemenubuilder.exe=" };
}

async function start(): Promise<TempFolder> {
  const prefix = tempFolder();
  const env = { ...process.env, ...settings(prefix) };
  // What these leave running would keep a pipe open.
  await Bun.spawn(["wineserver", "--persistent=300"], { env, stdio: ["ignore", "ignore", "ignore"] }).exited;
  await Bun.spawn(["wineboot", "--init"], { env, stdio: ["ignore", "ignore", "ignore"] }).exited;
  return prefix;
}

export async function underWine(argv: readonly string[], options: CommandOptions = {}): Promise<CommandResult> {
  started ??= start();
  return execute(["wine", ...argv], { ...options, env: { ...settings(await started), ...options.env } });
}

/** For `afterAll`. */
export async function stopWine(): Promise<void> {
  using prefix = await started;
  started = undefined;
  if (prefix) for (const flag of ["--kill", "--wait"]) await execute(["wineserver", flag], { env: settings(prefix) });
}
