/**
 * Is a witness a real path? One of exact hops must end with a whole expected path; what precedes that is start-up code.
 * An indirect hop says who took an address, not who called it, so only the final run of exact hops is held to the
 * tail of an expected path. When the sink itself is the indirect hop, that checks little.
 */
import { posix } from "node:path";
import type { WitnessHop } from "./answer.ts";
import type { Label } from "./labels.ts";
import { functionName } from "./signature.ts";

/** The functions that a manifest places. */
export interface Landmarks {
  places: { name: string; object: string; address: string }[];
  /** Whether that is every function of the expected paths. */
  complete: boolean;
  /** In source: the declared names on the expected paths. An analyzer may qualify them with dots. */
  names?: string[];
}

/** A witness in the manifest's terms. The numbers are positions in `pathFound`. */
export interface NamedPath {
  pathFound?: string[] | null;
  indirectHops?: number[];
  /** Stripped functions that the manifest gives no means to name. Each stands for any one function. */
  unnamedHops?: number[];
}

const STRIPPED_NAME = /^sub_[0-9a-f]+$/;

function landmarkAt(hop: WitnessHop, { places, names }: Landmarks): string | undefined {
  if (names) {
    const spelled = `.${functionName(hop.function)}`;
    return names.filter((name) => spelled.endsWith(`.${name}`)).sort((a, b) => b.length - a.length)[0];
  }
  const { address: at, object: file } = hop;
  if (at === undefined || file === undefined) return undefined;
  return places.find(({ object, address }) => address === at && object === posix.basename(file))?.name;
}

/** Names each hop by its address where it can, and leaves out the hops that are data. */
export function namePath(hops: readonly WitnessHop[], landmarks: Landmarks): Required<NamedPath> {
  const pathFound: string[] = [];
  const indirectHops: number[] = [];
  const unnamedHops: number[] = [];
  for (const [at, hop] of hops.entries()) {
    if (hop.data) continue;
    const name = landmarkAt(hop, landmarks) ?? functionName(hop.function);
    if (hop.target !== "complete" || hops[at - 1]?.data) indirectHops.push(pathFound.length);
    if (!landmarks.complete && STRIPPED_NAME.test(name)) unnamedHops.push(pathFound.length);
    pathFound.push(name);
  }
  return { pathFound: pathFound.length > 0 ? pathFound : null, indirectHops, unnamedHops };
}

/** `unchecked`: the label does not say enough to confirm the path, and nothing in it contradicts the path. */
export type WitnessCheck = "real" | "unchecked" | "wrong";

export function checkWitness(witness: NamedPath & Label): WitnessCheck {
  const { pathFound, indirectHops = [], unnamedHops = [], expectedPaths } = witness;
  if (!pathFound?.length) return "wrong";
  if (!expectedPaths?.length) return "unchecked";

  const lastIndirect = indirectHops.at(-1);
  const matches = (wildcards: readonly number[]): boolean =>
    expectedPaths.some((expected) => {
      const length = Math.min(expected.length, lastIndirect === undefined ? Infinity : pathFound.length - lastIndirect);
      return expected.slice(expected.length - length).every((name, step) => {
        const at = pathFound.length - length + step;
        return pathFound[at] === name || wildcards.includes(at);
      });
    });
  if (matches([])) return "real";
  return matches(unnamedHops) ? "unchecked" : "wrong";
}
