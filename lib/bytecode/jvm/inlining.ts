/**
 * Kotlin copies an inline function into its callers, and leaves its own method unused. The caller's source map
 * (JSR 45) names the class and the lines that were copied. Which of the caller's methods holds them is ignored.
 */
import { Steps } from "../graph.ts";
import type { Copy } from "./classes.ts";
import type { Unseen } from "./unseen.ts";
import type { World } from "./world.ts";

/** The lines that the first stratum takes from elsewhere. */
function copiedLines(map: string): { owner: string; first: number; count: number }[] {
  const [, stratum = ""] = map.split(/^\*S .*$/m);
  const owners = new Map(Array.from(stratum.matchAll(/^\+ (\d+) .*\r?\n(.*)$/gm), ([, id, path]) => [id, path]));
  let file: string | undefined;
  return [...stratum.matchAll(/^(\d+)(?:#(\d+))?(?:,(\d+))?:(\d+)/gm)].flatMap(([, first, id, count = 1, output]) => {
    file = id ?? file;
    const owner = owners.get(file);
    const isInPlace = file === "1" && first === output;
    return owner && !isInPlace ? { owner, first: Number(first), count: Number(count) } : [];
  });
}

export function followInlined(world: World, unseen: Unseen, copy: Copy): void {
  const map = copy.file?.sourceMap;
  for (const { owner, first, count } of map ? copiedLines(map) : []) {
    const type = world.classes.find(owner);
    if (!type) continue;
    unseen.spot(copy, "may-be-inlined", `${copy.name} holds copies of inline functions`, (spot) => {
      for (const method of type.methods)
        method.file.eachLine(method.member, (_, line) => {
          if (line >= first && line < first + count) world.graph.edge(spot, method, Steps.reference);
        });
    });
  }
}
