/** A stand-in for one job on a GitHub runner: its variables, its temporary folder and its command files. */
import { readFileSync } from "node:fs";
import type { CommandFile } from "../../lib/authority/ci-runner.ts";
import { ROUTING_VARIABLES } from "../../lib/authority/ci-settings.ts";
import { ENVELOPE_VARIABLE } from "../../lib/authority/controller-paths.ts";
import { locationsIn } from "../../lib/bench/lifecycle/locations.ts";
import { tempFolder } from "./temp.ts";

const ASSIGNMENT = /^(\w+)(?:=(.*)|<<(.+)\n([\s\S]*?)\n\3)$/gm;

/** Declare it with `using`. Its `env` hides the variables of a real runner that the tests may be on. */
export function scratchRunner() {
  const folder = tempFolder();
  const hidden = [...ROUTING_VARIABLES, ENVELOPE_VARIABLE, "GITHUB_BASE_REF", "ASSAY_BIN"];
  const env = {
    ...Object.fromEntries(hidden.map((name) => [name, undefined])),
    RUNNER_TEMP: folder.path,
    GITHUB_RUN_ID: "41",
    GITHUB_RUN_ATTEMPT: "2",
    GITHUB_OUTPUT: folder.write("commands/output", ""),
    GITHUB_ENV: folder.write("commands/env", ""),
    GITHUB_STEP_SUMMARY: folder.write("commands/summary", ""),
  };
  const text = (file: CommandFile): string => readFileSync(env[file], "utf8");
  function assigned(file: CommandFile): Record<string, string> {
    const found = text(file).matchAll(ASSIGNMENT);
    return Object.fromEntries(found.map(([, name, line, , lines]) => [name, line ?? lines]));
  }
  return { ...folder, env, text, assigned, locations: locationsIn(folder.path) };
}

export type ScratchRunner = ReturnType<typeof scratchRunner>;
