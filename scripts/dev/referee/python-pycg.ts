/**
 * Scores `assay reach` on PyCG's micro-benchmark: `bun scripts/dev/referee/python-pycg.ts
 * PYCG/micro-benchmark/snippets`. A function is expected when a snippet's `callgraph.json` leads to it from a module.
 * Exits 1 if one is suppressed.
 */
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { SourceFunction } from "../../../lib/reach/documents.ts";
import { ANONYMOUS } from "../../../lib/source/sinks.ts";
import { reachAll } from "./reach-all.ts";
import { score, type Verdict } from "./score.ts";

/** PyCG names a function after its module, and numbers the lambdas of each scope. */
function namesOf(functions: readonly SourceFunction[]): string[] {
  const lambdas = new Map<string, number>();
  return functions.map(({ file, name }) => {
    const dotted = `${file.replace(/(?:\/?__init__)?\.py$/, "").replaceAll("/", ".")}.${name}`.replace(/^\./, "");
    if (!name.endsWith(ANONYMOUS)) return dotted;
    lambdas.set(dotted, (lambdas.get(dotted) ?? 0) + 1);
    return dotted.replace(ANONYMOUS, `<lambda${lambdas.get(dotted)}>`);
  });
}

const [snippets = "."] = Bun.argv.slice(2);
const verdicts: Verdict[] = [];
for (const path of [...new Bun.Glob("**/callgraph.json").scanSync(snippets)].sort()) {
  const graph: Record<string, string[]> = JSON.parse(readFileSync(join(snippets, path), "utf8"));
  const { functions } = await reachAll(join(snippets, dirname(path)), { entries: ["main.py"] });
  const names = namesOf(functions);
  const expected = new Set(Object.keys(graph).filter((name) => !names.includes(name)));
  for (const caller of expected) for (const callee of graph[caller] ?? []) expected.add(callee);
  functions.forEach(({ outcome }, at) => {
    const name = names[at] as string;
    verdicts.push({ name: `${dirname(path)} ${name}`, isExpected: expected.has(name), outcome });
  });
}
score(verdicts);
