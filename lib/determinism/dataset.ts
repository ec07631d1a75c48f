/**
 * Reachability graphs and runtime traces: each one's hash in canonical order, and the symbols that it names in vain.
 * Stability is agreement among files about one program, so it says something only where there are several.
 */
import { basename } from "node:path";
import { gunzipSync } from "node:zlib";
import { z } from "zod";
import { AssayError } from "../error.ts";
import { canonicalJson } from "../evidence/canonical.ts";
import { digestJson } from "../evidence/digest.ts";
import { decodeText, parseDocument, pastLimit } from "../evidence/document.ts";
import { Outcome, suppresses } from "../trace/vocabulary.ts";
import type { DatasetFile } from "./documents.ts";
import { stemOf } from "./subject.ts";

const MAX_TRACE_BYTES = 2 ** 29;
const MAX_TRACE_LINES = 2 ** 24;

const Hexadecimal = z
  .string()
  .regex(/^0x[0-9a-f]+$/i, "expected hexadecimal with its prefix")
  .transform(Number);

/** Another tool's graph needs only ids. Whatever else a node or an edge holds is hashed too. */
const Graph = z.object({
  target: z.object({ name: z.string(), digest: z.string() }).optional(),
  nodes: z.array(
    z.looseObject({
      id: z.string(),
      name: z.string().optional(),
      aliases: z.array(z.string()).optional(),
      object: z.string().optional(),
      start: Hexadecimal.optional(),
      end: Hexadecimal.optional(),
      outcome: Outcome.optional(),
    }),
  ),
  edges: z.array(z.looseObject({ from: z.string(), to: z.string() })),
});
type Graph = z.infer<typeof Graph>;
type Node = Graph["nodes"][number];

const Hit = z
  .object({
    symbol: z.string().optional(),
    object: z.string().optional(),
    address: Hexadecimal.optional(),
    count: z.number().nonnegative().default(1),
  })
  .refine(({ symbol, address }) => symbol !== undefined || address !== undefined, "expected a symbol or an address");
type Hit = z.infer<typeof Hit>;

function unpacked(name: string, bytes: Uint8Array): Uint8Array {
  try {
    return /\.gz$/i.test(name) ? gunzipSync(bytes, { maxOutputLength: MAX_TRACE_BYTES }) : bytes;
  } catch (cause) {
    throw new AssayError("bad-archive", {
      message: `${name} is not whole gzip data of at most ${MAX_TRACE_BYTES} bytes: ${(cause as Error).message}`,
      hint: "Record or compress it again.",
      cause,
    });
  }
}

/** The last hit of each name, and how many lines held one. Memory grows with the names, and not with the lines. */
function readHits(name: string, bytes: Uint8Array): { hits: Map<string, Hit>; records: number } {
  const text = decodeText(unpacked(name, bytes), { name });
  const hits = new Map<string, Hit>();
  let records = 0;
  for (let [start, number] = [0, 1]; start < text.length; number++) {
    if (number > MAX_TRACE_LINES) throw pastLimit({ name }, `has more than ${MAX_TRACE_LINES} lines`);
    const line = text.slice(start, text.indexOf("\n", start) + 1 || text.length);
    start += line.length;
    if (line.trim() === "") continue;
    const hit = parseDocument(Hit, Buffer.from(line), { name: `line ${number} of ${name}` });
    if (hit.count === 0) continue;
    hits.set(nameOf(hit), hit);
    records++;
  }
  return { hits, records };
}

/** The nodes that a hit may mean. An address without an object is in the target. */
function finder({ nodes, target }: Graph): (hit: Hit) => Node[] {
  const named = nodes.flatMap((node) =>
    [node.id, node.name ?? [], node.aliases ?? []].flat().map((name) => ({ name, node })),
  );
  const byName = Map.groupBy(named, ({ name }) => name);
  const byObject = new Map(
    [
      ...Map.groupBy(
        nodes.filter(({ start }) => start !== undefined),
        ({ object }) => object,
      ),
    ].map(([object, own]) => [object, own.sort((a, b) => (a.start ?? 0) - (b.start ?? 0))]),
  );
  return ({ symbol = "", object, address }) => {
    const file = object && basename(object);
    if (address === undefined)
      return (byName.get(symbol) ?? [])
        .map(({ node }) => node)
        .filter((node) => !file || !node.object || node.object === file);
    const own = byObject.get(file ?? target?.name) ?? [];
    let [low, high] = [0, own.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((own[middle]?.start ?? 0) <= address) low = middle + 1;
      else high = middle;
    }
    return own.slice(Math.max(0, low - 1), low).filter(({ end = 0 }) => address < end);
  };
}

const sorted = (items: Iterable<string>): string[] => [...new Set(items)].sort();
const nameOf = ({ symbol, object, address }: Hit): string =>
  `${object ? `${basename(object)}:` : ""}${symbol ?? `0x${address?.toString(16)}`}`;

type File = readonly [name: string, bytes: Uint8Array];

export function readDataset(graphFiles: readonly File[], traceFiles: readonly File[]): DatasetFile[] {
  const graphs = graphFiles.map(([file, bytes]) => {
    const graph = parseDocument(Graph, bytes, { name: file });
    // Without a target, `shop.1.json` and `shop.2.json` are both of `shop`.
    const subject = graph.target
      ? `${graph.target.name} ${graph.target.digest.slice(0, 19)}`
      : (stemOf(file).split(".")[0] ?? "");
    return { file, graph, subject, find: finder(graph) };
  });
  const graphRows = graphs.map(({ file, graph: { nodes, edges }, subject }): DatasetFile => {
    const ids = new Set(nodes.map(({ id }) => id));
    const missingSymbols =
      nodes.length === 0
        ? ["(the graph has no symbols)"]
        : sorted(edges.flatMap(({ from, to }) => [from, to]).filter((id) => !ids.has(id)));
    const hash = digestJson([nodes, edges].map((items) => sorted(items.map(canonicalJson))));
    return {
      file,
      kind: "graph",
      subject,
      hash,
      symbols: nodes.length,
      records: edges.length,
      missingSymbols,
      contradictions: [],
    };
  });
  const traceRows = traceFiles.map(([file, bytes]): DatasetFile => {
    const namesakes = graphs.filter((graph) => stemOf(graph.file).split(".")[0] === stemOf(file).split(".")[0]);
    const [subject, ...others] = new Set((namesakes.length > 0 ? namesakes : graphs).map((graph) => graph.subject));
    if (subject === undefined || others.length > 0) {
      throw new AssayError("no-graph", {
        message: `${file} is not a trace of exactly one of the graphs`,
        hint: "Name it after its graph, as in shop.json and shop.1.ndjson.gz, and give that with --graphs.",
      });
    }
    const { hits, records } = readHits(file, bytes);
    const own = graphs.filter((graph) => graph.subject === subject);
    const found = [...hits].map(([name, hit]) => ({
      name,
      meant: own.map(({ find }) => find(hit)),
    }));
    const where = (holds: (nodes: Node[]) => boolean): string[] =>
      sorted(found.filter(({ meant }) => meant.some(holds)).map(({ name }) => name));
    const functions = sorted(
      found.flatMap(({ name, meant: [nodes = []] }) => (nodes.length > 0 ? nodes.map(({ id }) => id) : name)),
    );
    return {
      file,
      kind: "runtime",
      subject,
      hash: digestJson(functions),
      symbols: functions.length,
      records,
      missingSymbols: records === 0 ? ["(the trace has no symbols)"] : where(({ length }) => length === 0),
      contradictions: where(
        (nodes) => nodes.length > 0 && nodes.every(({ outcome }) => outcome && suppresses(outcome)),
      ),
    };
  });
  return [...graphRows, ...traceRows];
}
