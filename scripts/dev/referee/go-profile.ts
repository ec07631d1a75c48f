/**
 * Compares a listing of Go functions with a coverage profile in Go's text format. A function ran if its first block
 * did. A package is linked if the profile has any of its files.
 */
import { existsSync, readFileSync } from "node:fs";
import { basename, dirname, join, posix, resolve } from "node:path";
import type { SourceFunction } from "../../../lib/reach/documents.ts";
import { directives } from "../../../lib/source/go/modules.ts";
import { isStandard } from "../../../lib/source/go/read/program.ts";
import type { Observed } from "./tally.ts";

interface Profiled extends Observed {
  isLinked: boolean;
  /** The profile has its file, so the build took it. */
  isCompiled: boolean;
}

interface Block {
  line: number;
  column: number;
  ran: boolean;
}

function blocksOf(profile: string): Map<string, Block[]> {
  const files = new Map<string, Block[]>();
  for (const { 1: file = "", 2: line, 3: column, 4: count } of profile.matchAll(/^(.+):(\d+)\.(\d+),\S+ \d+ (\d+)$/gm))
    files.getOrInsert(file, []).push({ line: Number(line), column: Number(column), ran: count !== "0" });
  for (const blocks of files.values()) blocks.sort((a, b) => a.line - b.line || a.column - b.column || +b.ran - +a.ran);
  return files;
}

/** A folder's import path, by the `vendor` folder or the `go.mod` above it. */
function importPathOf(folder: string): string {
  if (basename(folder) === "vendor" || dirname(folder) === folder) return "";
  const manifest = join(folder, "go.mod");
  const module = existsSync(manifest) ? directives(readFileSync(manifest, "utf8"), "module")[0]?.[0] : undefined;
  return module ?? posix.join(importPathOf(dirname(folder)), basename(folder));
}

/** `unlisted` are the files outside the standard library that ran, and of which the listing has nothing. */
export function observe(
  target: string,
  functions: readonly SourceFunction[],
  profile: string,
): { observed: Profiled[]; unlisted: string[] } {
  const blocks = blocksOf(profile);
  const linked = new Set(Array.from(blocks.keys(), (file) => posix.dirname(file)));
  const [paths, listed] = [new Map<string, string>(), new Set<string>()];
  const observed = functions.map((each) => {
    const path = paths.getOrInsertComputed(dirname(resolve(target, each.file)), importPathOf);
    const file = `${path}/${basename(each.file)}`;
    listed.add(file);
    const first = blocks
      .get(file)
      ?.find(({ line, column }) => line > each.line || (line === each.line && column > each.column));
    return {
      ...each,
      ran: first !== undefined && first.line <= each.endLine && first.ran,
      isLinked: linked.has(path),
      isCompiled: blocks.has(file),
    };
  });
  const isUnlisted = (file: string): boolean => !listed.has(file) && !isStandard(posix.dirname(file));
  return {
    observed,
    unlisted: [...blocks].flatMap(([file, all]) => (isUnlisted(file) && all.some(({ ran }) => ran) ? [file] : [])),
  };
}
