/** What runs without being called: entry points, and all that the loader does for each object. */
import { ELF_FACTS } from "../../facts/elf.ts";
import { NONE, type Step } from "../../graph/solver.ts";
import type { Routines } from "../elf/initialisers.ts";
import { Fill } from "../elf/relocations.ts";
import { STT } from "../elf/symbols.ts";
import { Flow } from "../instruction.ts";
import { ElfProcess, isElf } from "../loader/elf-process.ts";
import { MUSL_STAGES } from "../loader/musl.ts";
import type { Process } from "../loader/process.ts";
import { machineOf } from "../machine.ts";
import { addressIn, argumentsAt } from "./arguments.ts";
import { keepEverything } from "./bounds.ts";
import { toAllExports, toContents, toDefinition } from "./data.ts";
import type { ReferenceGraph } from "./graph.ts";
import type { Image } from "./image.ts";
import { Steps } from "./steps.ts";
import { REFERENCE_WORDS, Use } from "./sweep.ts";
import { toControl } from "./targets.ts";

export function root(graph: ReferenceGraph, image: Image, address: number, step: Step): void {
  toControl(graph, image, { node: NONE, step, site: NONE }, address);
}

/** The C start-up code passes `main` to its one call, and halts or aborts if that ever returns. */
export function findMain(image: Image): { address: number; site: number } | undefined {
  const range = image.code.rangeAt(image.file.entry);
  if (range < 0 || !isElf(image.loaded) || !image.loaded.elf.isProgram) return undefined;
  const { references } = image.sweeper.sweep(range);
  const site = references.find((site, at) => {
    const use = at % REFERENCE_WORDS === 1 ? references[at - 1] : undefined;
    return (use === Use.call || use === Use.callThrough || use === Use.tableCall) && isLastResort(image, range, site);
  });
  if (site === undefined) return undefined;
  const [argument] = argumentsAt(image, site);
  const slot = argument?.kind === "load" ? image.data.slotAt(argument.value) : -1;
  const address = slot >= 0 && image.data.symbols[slot] === 0 ? image.data.values[slot] : addressIn(image, argument);
  return address !== undefined && image.code.rangeAt(address) >= 0 ? { address, site } : undefined;
}

/** Whether all that follows the call at `site` is a halt or, on arm64, one more call. */
function isLastResort({ file, sweeper }: Image, range: number, site: number): boolean {
  const { decoder } = machineOf(file);
  const at = site - sweeper.biasOf(range);
  const next = at + decoder.decode(file.bytes, at, file.bytes.length);
  if (decoder.decode(file.bytes, next, file.bytes.length) === 0) return false;
  return decoder.flow === Flow.halt || (decoder.flow === Flow.call && file.architecture === "arm64");
}

export function expandLoad(graph: ReferenceGraph, image: Image, node: number): void {
  const { loaded, file } = image;
  for (const dependency of loaded.dependencies) {
    graph.solver.edge(node, graph.special({ kind: "load", image: graph.imageOf(dependency) }), Steps.link);
  }
  toRoutines(graph, image, node, loaded.layout.initialisers, Steps.initialiser);
  toRoutines(graph, image, node, loaded.layout.finalisers, Steps.finaliser);
  toResolvers(graph, image, node);
  graph.solver.edge(node, graph.special({ kind: "loose-data", image }), Steps.looseData);

  const process: Process = graph.process;
  if (process instanceof ElfProcess && isElf(loaded) && process.isLoader(loaded)) {
    toControl(graph, image, { node, step: Steps.loader, site: NONE }, file.entry);
    const lookups = process.search.musl === undefined ? ELF_FACTS.loaderLookups : MUSL_STAGES;
    for (const name of lookups) {
      for (const object of process.objects) {
        for (const definition of process.definitionsIn(object, name))
          toDefinition(graph, { node, step: Steps.lookup, site: NONE }, definition);
      }
    }
  }
  // Another version of glibc may build the name in a way that leaves no string to watch for.
  for (const module of image.glibcModules()) {
    if (loaded.linkable.soname === module.loadedBy[0] && ![...image.triggers.values()].includes(module)) {
      graph.solver.edge(node, graph.special({ kind: "glibc-module", image, module }, module.kind), Steps.link);
    }
  }
  for (const definition of graph.process.calledBySystem(loaded))
    toDefinition(graph, { node, step: Steps.boundary, site: NONE }, definition);

  for (const reason of loaded.unavailable) graph.blindSpot(node, reason, (spot) => toAllExports(graph, spot));
  for (const reason of loaded.layout.unread ?? [])
    graph.blindSpot(node, reason, (spot) => keepEverything(graph, image, spot));
  const hidden = hiddenCode(graph, image);
  if (hidden) graph.blindSpot(node, hidden, (spot) => keepEverything(graph, image, spot));
}

function toRoutines(
  graph: ReferenceGraph,
  image: Image,
  node: number,
  { functions, arrays }: Routines,
  step: Step,
): void {
  const source = { node, step, site: NONE };
  for (const address of functions) toControl(graph, image, source, address);
  for (const { start, end } of arrays) {
    for (let slot = image.data.slotFrom(start); image.data.addresses[slot]! < end; slot++) {
      if ((image.data.addresses[slot]! - start) % image.file.wordSize === 0) toContents(graph, image, source, slot);
    }
  }
}

/** The loader runs a resolver to fill a slot, whether or not anything then uses it. */
function toResolvers(graph: ReferenceGraph, image: Image, node: number): void {
  const { data } = image;
  const source = { node, step: Steps.resolver, site: NONE };
  for (let slot = 0; slot < data.slotCount; slot++) {
    if (data.fills[slot] === Fill.resolved) toControl(graph, image, source, data.values[slot]!);
    if (data.symbols[slot] === 0) continue;
    for (const definition of image.definitions(slot)) {
      if (definition.object.linkable.symbols.table.type(definition.symbol) === STT.GNU_IFUNC)
        toDefinition(graph, source, definition);
    }
  }
}

/** Why the object's instructions and relocations may not show all that it can run. */
function hiddenCode({ process }: ReferenceGraph, { file, name }: Image): { code: string; message: string } | undefined {
  const runtime = process.conventions.managedRuntimes.find(
    ({ sections, marker }) =>
      sections.some((section) => file.section(section)) ||
      ((file.sections.length === 0 || file.format !== "elf") && marker && file.bytes.includes(marker, 0, "hex")),
  );
  return (
    runtime && {
      code: "runtime-tables",
      message: `${name} holds ${runtime.name} code, whose runtime finds functions through tables that are not read`,
    }
  );
}
