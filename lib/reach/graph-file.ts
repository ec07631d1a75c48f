/** What `assay reach --graph` writes. It holds no path of this machine, so equal inputs give equal bytes. */
import { z } from "zod";
import { Digest } from "../evidence/digest.ts";
import type { SourceAnalysis } from "../source/analysis.ts";
import type { Routine } from "../source/ir.ts";
import { BytecodeFunction, FunctionResult, type ReachReport, SourceFunction, type SourceReport } from "./documents.ts";

export const GRAPH_SCHEMA = "assay.graph/v1";

const Edge = z.object({ from: z.string(), to: z.string(), via: z.string() });

export const GraphFile = z.object({
  schema: z.literal(GRAPH_SCHEMA),
  target: z.object({ name: z.string(), digest: Digest }),
  nodes: z.array(
    z.union([
      FunctionResult.extend({ id: z.string() }),
      SourceFunction.extend({ id: z.string() }),
      BytecodeFunction.extend({ id: z.string() }),
    ]),
  ),
  edges: z.array(Edge),
});
export type GraphFile = z.infer<typeof GraphFile>;

export function graphFile(
  { objects }: ReachReport,
  functions: readonly FunctionResult[],
  edges: z.infer<typeof Edge>[],
): GraphFile {
  const names = new Map(objects.map(({ path, name }) => [path, name]));
  const nodes = functions
    .map((each) => ({ ...each, object: names.get(each.object) ?? each.object }))
    .map((node) => ({ id: `${node.object}${node.slice ? `@${node.slice}` : ""}:${node.start}`, ...node }));
  return { schema: GRAPH_SCHEMA, target: objects[0] as GraphFile["target"], nodes, edges };
}

/** A module's top level is a node too, since paths lead through it. */
export function sourceGraphFile({ objects }: SourceReport, analyses: readonly SourceAnalysis[]): GraphFile {
  const id = ({ module, line, column, name }: Routine): string => `${module.name}:${line}:${column}:${name}`;
  const nodes = analyses.flatMap((analysis) => {
    const listed = [...analysis.functions()];
    const known = new Set(listed.map(({ routine }) => routine));
    const others = analysis.graph.live().filter((routine) => !known.has(routine));
    return [...listed, ...others.map((routine) => ({ routine, outcome: analysis.outcomeOf(routine) }))];
  });
  const edges = analyses.flatMap(({ graph }) =>
    graph.live().flatMap((routine) => {
      const { site, step } = graph.lastStep(routine);
      return site ? [{ from: id(site.routine), to: id(routine), via: step.name }] : [];
    }),
  );
  return {
    schema: GRAPH_SCHEMA,
    target: objects[0] as GraphFile["target"],
    nodes: nodes.map(({ routine, outcome }) => {
      const { name, module, line, column, endLine } = routine;
      return { id: id(routine), name, outcome, file: module.name, line, column, endLine };
    }),
    edges,
  };
}
