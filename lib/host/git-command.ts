/**
 * Runs git so that it only reads, and so that what it says depends on the repository's objects and files alone.
 * Its environment is built from nothing. The repository's own configuration must be read, since it states the object
 * format; each setting there that starts a program, hides a change or rewrites history is overridden.
 * Naming the git folder skips discovery, and with it git's check of who owns the checkout. Needs git 2.32.
 */

import { devNull } from "node:os";
import { AssayError } from "../error.ts";
import { bufferOf } from "../reader.ts";
import type { GitLayout } from "./git-layout.ts";
import type { Host } from "./host.ts";
import { describeEnding, type Ending } from "./supervisor.ts";

const TIMEOUT_MS = 600_000;
const MAX_OUTPUT_BYTES = 2 ** 30;
const MAX_MESSAGE_BYTES = 2 ** 20;

const ENVIRONMENT = {
  LC_ALL: "C",
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_CONFIG_GLOBAL: devNull,
  GIT_ATTR_NOSYSTEM: "1",
  GIT_NO_REPLACE_OBJECTS: "1",
  GIT_GRAFT_FILE: devNull,
  GIT_LITERAL_PATHSPECS: "1",
  GIT_OPTIONAL_LOCKS: "0",
  // A partial clone would fetch what it lacks.
  GIT_NO_LAZY_FETCH: "1",
  GIT_ALLOW_PROTOCOL: "none",
};

export type Setting = readonly [key: string, value: string];

const SETTINGS: readonly Setting[] = Object.entries({
  "advice.graftFileDeprecated": "false",
  "core.attributesFile": devNull,
  "core.checkStat": "default",
  "core.commitGraph": "false",
  "core.excludesFile": devNull,
  "core.fileMode": `${process.platform !== "win32"}`,
  "core.fsmonitor": "",
  "core.hooksPath": devNull,
  "core.trustctime": "true",
  "core.untrackedCache": "false",
  // Before git 2.42 this outranks the variable.
  "core.useReplaceRefs": "false",
});

export interface GitOptions {
  stdin?: string;
  settings?: readonly Setting[];
  /** The command says "no" by exiting 1, which is then not a failure. */
  mayDecline?: boolean;
}

export type Git = (args: readonly string[], options?: GitOptions) => Promise<{ yes: boolean; output: Buffer }>;

function describeFailure(ending: Ending, stderr: Uint8Array): string {
  const said = Buffer.from(stderr).toString().trim().split("\n").slice(-3).join("; ");
  return (ending.kind === "exited" && said) || `it ${describeEnding(ending)}`;
}

export function gitIn(host: Host, { workTree, gitFolder }: GitLayout): Git {
  const place = { GIT_DIR: gitFolder, ...(workTree && { GIT_WORK_TREE: workTree }) };
  const cwd = workTree ?? gitFolder;
  return async (args, { stdin, settings = [], mayDecline = false } = {}) => {
    const overrides = [...SETTINGS, ...settings];
    const env: Record<string, string> = { ...ENVIRONMENT, ...place, GIT_CONFIG_COUNT: `${overrides.length}` };
    for (const [index, [key, value]] of overrides.entries()) {
      env[`GIT_CONFIG_KEY_${index}`] = key;
      env[`GIT_CONFIG_VALUE_${index}`] = value;
    }
    const bounds = { timeoutMs: TIMEOUT_MS, maxStdoutBytes: MAX_OUTPUT_BYTES, maxStderrBytes: MAX_MESSAGE_BYTES };
    const { ending, stdout, stderr } = await host.run({ command: ["git", ...args], env, cwd, stdin, ...bounds });
    if (ending.kind === "exited" && (ending.code === 0 || (mayDecline && ending.code === 1))) {
      return { yes: ending.code === 0, output: bufferOf(stdout) };
    }
    throw new AssayError("git-failed", {
      message: `git ${args[0]} failed in ${cwd}: ${describeFailure(ending, stderr)}`,
      hint: "Check that git is installed and that `git fsck` passes. A file that git may not read needs --allow-read.",
      fault: "instrument",
    });
  };
}

/** The fields of `-z` output. A name that is not UTF-8 is refused, since no string would lead back to it. */
export function nulFields(output: Buffer): string[] {
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(output).split("\0").slice(0, -1);
  } catch (cause) {
    const fields = output.toString().split("\0");
    throw new AssayError("name-not-utf8", {
      message: `git holds a name that is not UTF-8: ${fields.find((field) => field.includes("\ufffd"))}`,
      hint: "Rename it.",
      cause,
    });
  }
}
