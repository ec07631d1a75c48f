/**
 * Scores `assay reach` on Jelly's micro-benchmark: `bun scripts/dev/referee/jelly.ts JELLY/tests/micro`.
 * A function is expected when a recorded call graph leads to it from a module. Exits 1 if one is suppressed.
 */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { reachAll } from "./reach-all.ts";
import { score, type Verdict } from "./score.ts";

interface Recorded {
  entries?: string[];
  files: string[];
  /** `FILE:LINE:COLUMN:END LINE:END COLUMN`. */
  functions: string[] | Record<string, string>;
  fun2fun: [number, number][];
}

const [folder = "."] = Bun.argv.slice(2);
const verdicts: Verdict[] = [];
for (const name of [...new Bun.Glob("*.json").scanSync(folder)].sort()) {
  const graph = Bun.JSONC.parse(readFileSync(join(folder, name), "utf8")) as Recorded;
  const { functions: places, fun2fun } = graph;
  if (!fun2fun) continue;
  // Some name a file after its package.
  const [files = [], entries] = [graph.files, graph.entries].map((list) =>
    list?.map((file) => file.replace(/^.*:/, "")),
  );
  const { functions } = await reachAll(folder, { entries: entries ?? files.slice(0, 1) });
  const recorded = Object.values(places).map((place) => {
    const [file = 0, line = 0, column = 0, endLine = 0] = place.split(":").map(Number);
    return { file: files[file], line, column, endLine };
  });
  // A module is the first record of its file. A class stands for its constructor, and a method starts at its modifiers.
  const isModule = (at: number): boolean => recorded.findIndex(({ file }) => file === recorded[at]?.file) === at;
  const reached = new Set([...recorded.keys()].filter(isModule));
  for (const caller of reached) for (const [from, to] of fun2fun) if (from === caller) reached.add(to);
  const expected = new Set(
    [...reached].flatMap((at) => {
      const { file, line, column, endLine } = recorded[at] as (typeof recorded)[number];
      if (isModule(at)) return [];
      const isClass = /^class\b/.test(
        readFileSync(join(folder, file as string), "utf8")
          .split("\n")
          [line - 1]?.slice(column - 1) ?? "",
      );
      const inside = functions.filter(
        (each) =>
          each.file === file &&
          (each.line > line || (each.line === line && each.column >= column)) &&
          each.endLine <= endLine,
      );
      const found = inside.find((each) => (isClass ? each.name.endsWith("constructor") : each.endLine === endLine));
      if (!found && !isClass)
        verdicts.push({ name: `${name} ${file}:${line}:${column}`, isExpected: true, outcome: "no_analysis" });
      return found ?? [];
    }),
  );
  for (const each of functions.filter(({ file }) => files.includes(file)))
    verdicts.push({
      name: `${name} ${each.file}:${each.line} ${each.name}`,
      isExpected: expected.has(each),
      outcome: each.outcome,
    });
}
score(verdicts);
