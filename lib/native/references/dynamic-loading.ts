/**
 * `dlopen`, `dlsym` and their kin. A constant name is an ordinary edge. A computed one is a blind spot over what
 * it is likely to be for; that it is for nothing else is an assumption, which lists the sites.
 */
import { posix } from "node:path";
import { ELF_FACTS, type LoadingFunction } from "../../facts/elf.ts";
import { NONE } from "../../graph/solver.ts";
import { hex } from "../../reader.ts";
import { isElf } from "../loader/elf-process.ts";
import type { Constant } from "../machine.ts";
import { addressIn, argumentsAt } from "./arguments.ts";
import { toAllExports, toDefinition, toExports } from "./data.ts";
import type { ReferenceGraph } from "./graph.ts";
import { type Image, loadingFunction } from "./image.ts";
import type { Modules } from "./modules.ts";
import { Steps } from "./steps.ts";
import { wordsIn } from "./strings.ts";

/** RTLD_DEFAULT and RTLD_NEXT, as 32 and 64 bits: they search every object. */
const GLOBAL_HANDLES = [0, 0xffffffff, -1];
const MAX_ORDINAL = 0xffff;

export class DynamicLoading {
  /** The places where live code passes a computed name. */
  readonly computed = { open: new Set<string>(), lookup: new Set<string>() };
  /** What the program's own code opens by a constant name, and the blind spots over its computed lookups. */
  private readonly handles = new Set<Image>();
  private readonly ownLookups: number[] = [];

  constructor(
    private readonly graph: ReferenceGraph,
    /** Only for ELF. Elsewhere the system's libraries are left out, and a computed name may mean any other export. */
    private readonly modules: Modules | undefined,
  ) {}

  expand(node: number, image: Image, fact: LoadingFunction, site: number | undefined): void {
    const { does, nameArgument, newScope } = fact;
    const known = site === undefined ? [] : argumentsAt(image, site);
    const name = nameIn(image, fact, known[nameArgument]);
    if (newScope) this.rebind(node);
    if (name === undefined) {
      this.computed[does].add(site === undefined ? `${image.name} (through a pointer)` : `${image.name}:${hex(site)}`);
      if (does === "open") this.openAny(node, image);
      else this.lookUpAny(node, image, known[0]);
    } else if (does === "open") this.open(node, image, name);
    else this.lookUp(node, image, name);
  }

  private open(node: number, image: Image, name: string): void {
    const { graph } = this;
    // No name loads nothing, and gives a handle for the whole process.
    if (name === "") {
      if (image.loaded.isPrivate) graph.eachImage((opened) => this.addHandle(opened));
      return;
    }
    const { objects, unavailable } = graph.process.open(name, image.loaded);
    graph.adoptObjects();
    if (image.loaded.isPrivate) for (const object of objects) this.addHandle(graph.imageOf(object));
    for (const object of objects)
      graph.solver.edge(node, graph.special({ kind: "load", image: graph.imageOf(object) }), Steps.open);
    for (const reason of unavailable) {
      graph.blindSpot(node, reason, (spot) => {
        toAllExports(graph, spot);
        // It may be found from another working directory.
        if (!isElf(image.loaded)) return;
        this.modules?.toFiles(
          graph.process.surroundings?.librariesCalled(posix.basename(name)) ?? [],
          image.loaded,
          spot,
        );
      });
    }
  }

  private addHandle(image: Image): void {
    if (this.handles.has(image)) return;
    this.handles.add(image);
    for (const node of this.ownLookups) toExports(this.graph, image, node);
  }

  /** In a new scope nothing need interpose, so a library's import may bind to any library's definition. */
  private rebind(node: number): void {
    const { graph } = this;
    graph.eachImage((image) => {
      if (!isElf(image.loaded) || image.loaded.elf.isProgram) return;
      const { symbols } = image.loaded.elf;
      for (let slot = 0; slot < image.data.slotCount; slot++) {
        const symbol = image.data.symbols[slot]!;
        if (symbol === 0) continue;
        for (const object of graph.process.objects.filter(isElf)) {
          const other = object.elf.symbols.lookup(symbols.nameOf(symbol), symbols.versions.name(symbol), true);
          if (other !== 0 && !image.definitions(slot).some((bound) => bound.object === object))
            toDefinition(graph, { node, step: Steps.open, site: NONE }, { object, symbol: other });
        }
      }
    });
  }

  private lookUp(node: number, image: Image, name: string): void {
    const { graph } = this;
    graph.eachImage(({ loaded }) => {
      for (const definition of graph.process.definitionsIn(loaded, name)) {
        toDefinition(graph, { node, step: Steps.lookup, site: NONE }, definition);
      }
    });
    if (!this.modules && !graph.process.objects.some((object) => graph.process.definitionsIn(object, name).length > 0))
      graph.solver.edge(node, graph.special({ kind: "import", name, library: undefined }, name), Steps.lookup);
    const fact = loadingFunction(graph.process, name);
    if (fact)
      graph.solver.edge(node, graph.special({ kind: "loading", image, fact, site: undefined }, name), Steps.link);
  }

  private openAny(from: number, image: Image): void {
    const message = `${image.name} opens libraries by computed name, and they may call back`;
    this.graph.blindSpot(from, { code: "computed-dlopen", message }, (node) => {
      if (!this.modules || !isElf(image.loaded)) return toAllExports(this.graph, node);
      this.toOwnExports(node);
      this.modules.toPlugIns(image.loaded, node);
    });
  }

  private lookUpAny(from: number, image: Image, handle: Constant | undefined): void {
    const { graph } = this;
    const searchesAll = handle?.kind === "number" && GLOBAL_HANDLES.includes(handle.value);
    if (searchesAll || !this.modules || makesForeignCalls(graph, image)) {
      const message = `${image.name} looks up functions by computed name, in any library`;
      graph.blindSpot(from, { code: "computed-dlsym", message }, (node) => toAllExports(graph, node));
      return;
    }
    graph.blindSpot(
      from,
      { code: "computed-dlsym", message: `${image.name} looks up functions by computed name` },
      (node) => {
        this.toOwnExports(node);
        if (!image.loaded.isPrivate) return;
        this.ownLookups.push(node);
        for (const opened of this.handles) toExports(graph, opened, node);
        // The name may come from a table, or through a wrapper.
        const isAmongWords = wordsIn(image.file);
        graph.eachImage((other) => toExports(graph, other, node, Steps.link, isAmongWords));
      },
    );
  }

  /** The exports of the program, of its private libraries and of what it opens. */
  private toOwnExports(node: number): void {
    this.graph.eachImage((image) => {
      if (image.loaded.isPrivate || image.loaded.isLate) toExports(this.graph, image, node);
    });
  }
}

/** Empty for a null pointer, and `#NUMBER` for an ordinal. Undefined if it is computed. */
function nameIn(image: Image, { does, isWide }: LoadingFunction, argument: Constant | undefined): string | undefined {
  const { file } = image;
  const number = argument?.kind === "number" ? argument.value : -1;
  if (does === "open" && number === 0) return "";
  if (does === "lookup" && file.format === "pe" && number >= 0 && number <= MAX_ORDINAL) return `#${number}`;
  const address = addressIn(image, argument);
  return address === undefined ? undefined : isWide ? file.constantWideString(address) : file.constantString(address);
}

function makesForeignCalls({ process }: ReferenceGraph, image: Image): boolean {
  const { symbols } = image.loaded.linkable;
  return (
    image.data.symbols.some((symbol) => symbol !== 0 && ELF_FACTS.foreignCalls.has(symbols.table.name(symbol))) ||
    [...ELF_FACTS.foreignCalls].some((name) => process.definitionsIn(image.loaded, name).length > 0)
  );
}
