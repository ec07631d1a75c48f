/** What `assay reach --graph` writes. It holds no path of this machine, so equal inputs give equal bytes. */
import { z } from "zod";
import { Digest } from "../evidence/digest.ts";
import { FunctionResult, type ReachReport } from "./documents.ts";

const GRAPH_SCHEMA = "assay.graph/v1";

const Edge = z.object({ from: z.string(), to: z.string(), via: z.string() });

export const GraphFile = z.object({
  schema: z.literal(GRAPH_SCHEMA),
  target: z.object({ name: z.string(), digest: Digest }),
  nodes: z.array(FunctionResult.extend({ id: z.string() })),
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
    .map((node) => ({ id: `${node.object}:${node.start}`, ...node }));
  return { schema: GRAPH_SCHEMA, target: objects[0] as GraphFile["target"], nodes, edges };
}
