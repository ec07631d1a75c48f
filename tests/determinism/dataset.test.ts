/** The combined reachability run, on graphs that `assay reach --graph` wrote. */
import { afterAll, beforeAll, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { sample } from "../bench/samples.ts";
import { assay } from "../support/assay.ts";
import { tempFolder } from "../support/temp.ts";

const folder = tempFolder();
const { program, manifest } = sample("gt-0013");
const run = (...args: string[]) => assay(args, { cwd: folder.path });
const read = (name: string): string => readFileSync(folder.join(name), "utf8");
let outputs = 0;

beforeAll(() =>
  Promise.all([1, 2].map((n) => run("reach", program, "--assume", "system-boundary", "--graph", `app.${n}.json`))),
);
afterAll(() => folder[Symbol.dispose]());

function trace(name: string, ...hits: object[]): string {
  folder.write(name, Bun.gzipSync(hits.map((hit) => `${JSON.stringify(hit)}\r\n`).join("")));
  return name;
}

async function measure(graphs: string[], ...traces: string[]) {
  const output = `out-${outputs++}`;
  const { status, stdout, stderr } = await run(
    "determinism",
    "--graphs",
    ...graphs,
    ...traces.flatMap((name) => ["--runtime", name]),
    "--output",
    output,
    "--format",
    "json",
  );
  return { status, stderr, output, row: stdout && JSON.parse(stdout).reachability[0] };
}

test("the graph has every function, the calls between live ones, and no path of this machine", () => {
  const { nodes, edges } = JSON.parse(read("app.1.json"));
  const id = (name: string) => nodes.find((node) => node.name === name).id;
  expect(edges).toContainEqual({ from: id("main"), to: id("echo_text"), via: "call" });
  expect(edges.filter(({ to }) => to === id("store_field"))).toEqual([]);
  expect(read("app.1.json")).not.toContain("/corpus/");
});

test("order, repeats and the way that a hit is named do not change a hash", async () => {
  const graph = JSON.parse(read("app.2.json"));
  folder.write(
    "reversed.json",
    JSON.stringify({ ...graph, nodes: graph.nodes.toReversed(), edges: graph.edges.toReversed() }),
  );
  const inMain = `0x${(Number(manifest.entrypoints[0].address) + 3).toString(16)}`;
  const traces = [
    trace(
      "app.1.ndjson.gz",
      { symbol: "main" },
      { symbol: "echo_text", count: 2 },
      { symbol: "store_field", count: 0 },
    ),
    trace("app.2.ndjson.gz", { symbol: "echo_text", object: "librecord.so" }, { address: inMain }, { symbol: "main" }),
  ];
  const { status, row, output } = await measure(["app.1.json", "app.2.json", "reversed.json"], ...traces);
  expect([status, row]).toMatchObject([0, { graphHash: { k: 3, n: 3 }, runtimeHits: { k: 2, n: 2 } }]);
  expect(read(`${output}/dataset.sha256`).trim().split("\n")).toHaveLength(5);
  expect((await run("verify", output, "--rerun")).status).toBe(0);
});

test("another graph or other hits fail the run", async () => {
  const graph = JSON.parse(read("app.2.json"));
  folder.write("less.json", JSON.stringify({ ...graph, edges: graph.edges.slice(1) }));
  const traces = [trace("a.ndjson.gz", { symbol: "main" }), trace("b.ndjson.gz", { symbol: "_start" })];
  expect(await measure(["app.1.json", "less.json"], ...traces)).toMatchObject({
    status: 1,
    row: { graphHash: { k: 1, n: 2 }, runtimeHits: { k: 1, n: 2 } },
  });
});

test("a missing symbol, and an unreached function that ran, are marked and fail the run", async () => {
  const missing = await measure(["app.1.json"], trace("c.ndjson.gz", { symbol: "ghost" }, { address: "0x999999" }));
  expect(missing).toMatchObject({ status: 1, row: { missingSymbols: ["0x999999", "ghost"] } });
  expect(read(`${missing.output}/results-reach.csv`)).toContain("missing-symbols,0x999999;ghost");
  expect(await measure(["app.1.json"], trace("d.ndjson.gz", { symbol: "store_field" }))).toMatchObject({
    status: 1,
    row: { contradictions: ["store_field"] },
  });
  folder.write("other.json", JSON.stringify({ nodes: [{ id: "f" }], edges: [{ from: "f", to: "g" }] }));
  expect(await measure(["other.json"])).toMatchObject({ status: 1, row: { missingSymbols: ["g"] } });
});

test("a damaged trace is named with its line", async () => {
  expect(await measure(["app.1.json"], trace("e.ndjson.gz", { symbol: "main" }, { count: 1 }))).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("line 2 of e.ndjson.gz"),
  });
  folder.write("cut.ndjson.gz", readFileSync(folder.join("e.ndjson.gz")).subarray(0, 20));
  expect(await measure(["app.1.json"], "cut.ndjson.gz")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("cut.ndjson.gz is not whole"),
  });
});
