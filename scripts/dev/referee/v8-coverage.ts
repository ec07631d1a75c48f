/** Matches listed functions with those that Node recorded in a `NODE_V8_COVERAGE` folder. */
import { readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { SourceFunction } from "../../../lib/reach/documents.ts";
import type { Observed } from "./tally.ts";

interface Script {
  url: string;
  functions: { functionName: string; ranges: { startOffset: number; endOffset: number; count: number }[] }[];
}

/** `unlisted` ran in a file of the target, and match no listed function. */
export function observe(
  target: string,
  functions: readonly SourceFunction[],
  folder: string,
): { observed: (Observed & { isLoaded: boolean })[]; unlisted: string[] } {
  const byFile = Map.groupBy(functions, ({ file }) => resolve(target, file));
  const scripts = readdirSync(folder).flatMap(
    (name): Script[] => JSON.parse(readFileSync(join(folder, name), "utf8")).result,
  );
  const [ran, loaded, unlisted] = [new Set<SourceFunction>(), new Set<string>(), new Set<string>()];
  for (const script of scripts.filter(({ url }) => url.startsWith("file:"))) {
    const path = fileURLToPath(script.url);
    if (!path.startsWith(resolve(target))) continue;
    loaded.add(path);
    const text = readFileSync(path, "utf8");
    const lineStarts = [0, ...Array.from(text.matchAll(/\r\n?|\n/g), ({ index, 0: ending }) => index + ending.length)];
    const listed = (byFile.get(path) ?? []).map((each) => ({
      each,
      offset: (lineStarts[each.line - 1] ?? 0) + each.column - 1,
    }));
    for (const {
      functionName,
      ranges: [range],
    } of script.functions) {
      if (!range?.count) continue;
      const { startOffset: start, endOffset: end } = range;
      // V8 also records the module, a default constructor and the initialisers of fields.
      if (
        (start === 0 && end >= text.length - 1 && functionName === "") ||
        functionName.startsWith("<") ||
        /^class\b[^(]/.test(text.slice(start, start + 6))
      )
        continue;
      const found = listed.find(({ offset }) => start <= offset && offset < end);
      if (found) for (const { each } of listed.filter(({ offset }) => offset === found.offset)) ran.add(each);
      else unlisted.add(`${functionName} in ${path}`);
    }
  }
  const observed = functions.map((each) => ({
    ...each,
    ran: ran.has(each),
    isLoaded: loaded.has(resolve(target, each.file)),
  }));
  return { observed, unlisted: [...unlisted] };
}
