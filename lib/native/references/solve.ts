/** Runs the solver over a native process, sending each reached node to the module that knows its references. */
import { ElfProcess, isElf } from "../loader/elf-process.ts";
import { expandEntry, expandRange } from "./code.ts";
import { expandLooseData, expandObject, expandSlot } from "./data.ts";
import { DynamicLoading } from "./dynamic-loading.ts";
import type { ReferenceGraph, Special } from "./graph.ts";
import { markHiddenCode } from "./hidden-code.ts";
import { Modules } from "./modules.ts";
import { Protection } from "./protection.ts";
import { expandLoad, findMain } from "./roots.ts";
import { Steps } from "./steps.ts";
import { toControl } from "./targets.ts";

export function solve(graph: ReferenceGraph): DynamicLoading {
  const modules = graph.process instanceof ElfProcess ? new Modules(graph, graph.process) : undefined;
  const loading = new DynamicLoading(graph, modules);
  const protection = new Protection(graph);
  const target = graph.imageOf(graph.process.target);
  const main = findMain(target);
  const startNode = target.firstRange + target.code.rangeAt(target.file.entry);

  const expandSpecial = (node: number, special: Special): void => {
    if (special.kind === "load") expandLoad(graph, special.image, node);
    else if (special.kind === "loose-data") expandLooseData(graph, special.image, node);
    else if (special.kind === "entry") expandEntry(graph, special.image, node, special.range, special.address);
    else if (special.kind === "loading") loading.expand(node, special.image, special.fact, special.site);
    else if (special.kind === "glibc-module" && isElf(special.image.loaded))
      modules?.toGlibcModule(special.image.loaded, special.module, node);
    else if (special.kind === "blind-spot") special.spread(node);
  };

  const expand = (node: number): void => {
    const image = graph.owner(node);
    if (!image) expandSpecial(node, graph.specials.get(node)!);
    else if (node >= image.firstObject) expandObject(graph, image, node - image.firstObject);
    else if (node >= image.firstSlot) expandSlot(graph, image, node - image.firstSlot);
    else {
      if (main && node === startNode)
        toControl(graph, image, { node, step: Steps.startup, site: main.site }, main.address);
      expandRange(graph, image, node - image.firstRange);
    }
  };
  graph.solver.solve(expand);
  markHiddenCode(graph, protection.requests());
  if (graph.hiddenCode) graph.solver.solve(expand);
  return loading;
}
