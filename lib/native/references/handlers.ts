/**
 * The ways out of a range that its instructions do not show: through the unwinder, and through listed `switch` tables.
 */
import { NONE } from "../../graph/solver.ts";
import { hex } from "../../reader.ts";
import { keepEverything } from "./bounds.ts";
import { toWord } from "./data.ts";
import type { ReferenceGraph } from "./graph.ts";
import type { Image } from "./image.ts";
import { Steps } from "./steps.ts";
import { toAddress, toCode, toControl } from "./targets.ts";

export function toHandlers(graph: ReferenceGraph, image: Image, range: number): void {
  const node = image.firstRange + range;
  for (const frame of image.code.framesOf(range)) {
    if (frame.exceptionTable === 0 && frame.common.personality === 0) continue;
    const { landingPads, types, isUnknown } = image.loaded.linkable.exceptionTable(frame);
    for (const pad of landingPads) toControl(graph, image, { node, step: Steps.landingPad, site: frame.start }, pad);
    for (const address of frame.common.personality === 0 ? types : [frame.common.personality, ...types]) {
      const source = { node, step: Steps.unwinder, site: NONE };
      if (image.data.slotAt(address) < 0 || image.file.fixed) toAddress(graph, image, source, address);
      toWord(graph, image, node, NONE, address);
    }
    if (!isUnknown) continue;
    const message = `${image.name} has exception tables of an unknown kind, for its handler at ${hex(frame.common.personality)}`;
    graph.blindSpot(node, { code: "unknown-handler", message }, (spot) => keepEverything(graph, image, spot));
  }
  if (!image.code.hasSwitches) return;
  for (const { site, cases } of image.code.switchesIn(range)) {
    for (const target of cases) toCode(graph, image, { node, step: Steps.jumpTable, site }, target);
  }
}
