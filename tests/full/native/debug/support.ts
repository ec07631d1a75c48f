/** Builds the programs of tests/fixtures/debug, and asks about them. */
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createHost } from "../../../../lib/host/host.ts";
import { ReachReport, type SinkResult } from "../../../../lib/reach/documents.ts";
import { reach } from "../../../../lib/reach/reach.ts";
import type { ReachRequest } from "../../../../lib/reach/request.ts";
import { suppresses } from "../../../../lib/trace/vocabulary.ts";
import { ROOT } from "../../../support/assay.ts";
import { type TempFolder, tempFolder } from "../../../support/temp.ts";
import { outputOf } from "../binutils.ts";

const SOURCES = join(ROOT, "tests/fixtures/debug");

export function workspace(files: Record<string, string> = {}): TempFolder {
  const folder = tempFolder(files);
  cpSync(SOURCES, folder.path, { recursive: true });
  return folder;
}

/** Runs commands in turn, and gives what the last one printed. Their words hold no spaces. */
export async function run(folder: TempFolder, ...commands: string[]): Promise<string> {
  let printed = "";
  for (const command of commands) printed = await outputOf(command.split(/ +/), { cwd: folder.path });
  return printed;
}

export function ask(target: string, sinks: string[], request: Partial<ReachRequest> = {}): SinkResult[] {
  const defaults = { all: false, root: null, libraryPath: [], entries: [], assume: ["system-boundary" as const] };
  return ReachReport.parse(reach({ ...defaults, target, sinks, ...request }, createHost({ read: ["/"] }).files))
    .results;
}

/** By sink: `reachable`, `cleared` or `undecided`. */
export function verdicts(target: string, sinks: string[], request?: Partial<ReachRequest>): Record<string, string> {
  return Object.fromEntries(
    ask(target, sinks, request).map(({ sink, outcome }) => [
      sink,
      suppresses(outcome) ? "cleared" : outcome === "reachable" ? outcome : "undecided",
    ]),
  );
}

/** What the comments in copies.c and its companions say of functions and lines. */
export const EXPECTED: Record<string, string> = Object.fromEntries(
  ["copies.c", "other.c", "shared.h"].flatMap((file) =>
    readFileSync(join(SOURCES, file), "utf8")
      .split("\n")
      .flatMap((text, index) => {
        const [, kind, verdict] = /\/\/ (expect|line): (\w+)$/.exec(text) ?? [];
        const sink = kind === "line" ? `${file}:${index + 1}` : /(\w+)\([^()]*\) \{/.exec(text)?.[1];
        return kind ? [[sink, verdict]] : [];
      }),
  ),
);
