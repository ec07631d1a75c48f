/**
 * Scores `assay reach` on PyCG's micro-benchmark: `bun scripts/dev/referee/python-pycg.ts PYCG/micro-benchmark/snippets`.
 * A function is expected when a snippet's `callgraph.json` leads to it from a module. Exits 1 if one is suppressed.
 */
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { ANONYMOUS } from "../../../lib/source/sinks.ts";
import { type Listed, reachAll } from "./python-reach.ts";

/** PyCG names a function after its module, and numbers the lambdas of each scope. */
function namesOf(functions: readonly Listed[]): string[] {
  const lambdas = new Map<string, number>();
  return functions.map(({ file, name }) => {
    const dotted = `${file.replace(/(?:\/?__init__)?\.py$/, "").replaceAll("/", ".")}.${name}`.replace(/^\./, "");
    if (!name.endsWith(ANONYMOUS)) return dotted;
    lambdas.set(dotted, (lambdas.get(dotted) ?? 0) + 1);
    return dotted.replace(ANONYMOUS, `<lambda${lambdas.get(dotted)}>`);
  });
}

const [snippets = "."] = Bun.argv.slice(2);
const totals = {
  snippets: 0,
  expected: 0,
  reachable: 0,
  suppressed: 0,
  others: 0,
  othersReachable: 0,
  othersProven: 0,
};
for (const path of [...new Bun.Glob("**/callgraph.json").scanSync(snippets)].sort()) {
  const graph: Record<string, string[]> = JSON.parse(readFileSync(join(snippets, path), "utf8"));
  const { functions } = await reachAll(join(snippets, dirname(path)), ["--entry", "main.py"]);
  const names = namesOf(functions);
  const expected = new Set(Object.keys(graph).filter((name) => !names.includes(name)));
  for (const caller of expected) for (const callee of graph[caller] ?? []) expected.add(callee);
  totals.snippets++;
  functions.forEach(({ outcome }, at) => {
    const isExpected = expected.has(names[at] as string);
    totals[isExpected ? "expected" : "others"]++;
    if (outcome === "reachable") totals[isExpected ? "reachable" : "othersReachable"]++;
    if (outcome === "present_unreached") totals[isExpected ? "suppressed" : "othersProven"]++;
    if (outcome !== (isExpected ? "reachable" : "present_unreached"))
      console.error(`${dirname(path)}: ${names[at]} is ${outcome}`);
  });
}
console.log(
  JSON.stringify({ ...totals, precision: totals.reachable / (totals.reachable + totals.othersReachable) }, null, 2),
);
process.exitCode = totals.suppressed > 0 ? 1 : 0;
