/** The nodes of a native process: those of each loaded object, and the special ones made along the way. */
import type { GlibcModule, LoadingFunction } from "../../facts/elf.ts";
import type { Starter } from "../../facts/programs.ts";
import type { Protector } from "../../facts/protection.ts";
import { NONE, Solver } from "../../graph/solver.ts";
import type { Reason } from "../../trace/vocabulary.ts";
import type { Loaded, Process } from "../loader/process.ts";
import { floorIndex } from "../sorted.ts";
import { Image, type Watched } from "./image.ts";
import type { ReferenceRecord } from "./record.ts";
import { Steps } from "./steps.ts";

export type Special =
  /** What happens because the object is loaded. */
  | { kind: "load"; image: Image }
  /** The pointers that no symbol bounds. */
  | { kind: "loose-data"; image: Image }
  /** A way into the middle of a range. */
  | { kind: "entry"; image: Image; range: number; address: number }
  /** A use of `dlopen` or its kin. With no `site` it is not a call, so its arguments are unknown. */
  | { kind: "loading"; image: Image; fact: LoadingFunction; site: number | undefined }
  /** The same for `execve` and its kin, in an image. With no `caller`, it is by code that was not analysed. */
  | { kind: "start"; caller: Image | undefined; fact: Starter; site: number | undefined }
  /** The same for `mprotect` and its kin: `from` calls the watched node at `site`, or takes its address there. */
  | { kind: "protect"; image: Image; fact: Protector; watched: number; from: number; site: number; isCall: boolean }
  | { kind: "glibc-module"; image: Image; module: GlibcModule }
  /** A function in a library that was not analysed. */
  | { kind: "import"; name: string; library: string | undefined }
  | { kind: "blind-spot"; reason: Reason; spread: (node: number) => void };

export class ReferenceGraph {
  readonly solver: Solver;
  readonly images: Image[] = [];
  readonly specials = new Map<number, Special>();

  /** The real paths of what may be loaded under a computed name, and is not analysed. */
  readonly modules = new Set<string>();
  /** Why the process may run code that its files do not show. Nothing is then unreached. */
  hiddenCode: Reason | undefined;
  private firstNodes = new Float64Array(0);
  private readonly byLoaded = new Map<Loaded, Image>();
  private readonly byKey = new Map<Special["kind"], Map<Image | undefined, Map<string | number, number>>>();
  private readonly demands: ((image: Image) => void)[] = [];

  /** With a `record`, every reference is kept, so that the search can be made again without some of them. */
  constructor(
    readonly process: Process,
    readonly record?: ReferenceRecord,
  ) {
    this.solver = new Solver(record);
    this.adoptObjects();
  }

  /** Gives nodes to the objects that the process has loaded since the last call. */
  adoptObjects(): void {
    const added = this.process.objects.filter((loaded) => !this.byLoaded.has(loaded));
    for (const loaded of added) {
      const image = new Image(loaded, this.process, (count) => this.solver.allocate(count), this.record !== undefined);
      this.images.push(image);
      this.byLoaded.set(loaded, image);
    }
    this.firstNodes = Float64Array.from(this.images, (image) => image.firstRange);
    for (const demand of [...this.demands]) for (const loaded of added) demand(this.imageOf(loaded));
  }

  imageOf(loaded: Loaded): Image {
    return this.byLoaded.get(loaded)!;
  }

  /** Undefined for a special node. */
  owner(node: number): Image | undefined {
    const image = this.images[floorIndex(this.firstNodes, node)];
    return image && node < image.end ? image : undefined;
  }

  /** Visits every object: those loaded now, and any that the program opens later. */
  eachImage(visit: (image: Image) => void): void {
    for (const image of this.images) visit(image);
    this.eachLaterImage(visit);
  }

  eachLaterImage(visit: (image: Image) => void): void {
    this.demands.push(visit);
  }

  /** The node for `special`. Calls with equal keys share one. */
  special(special: Special, key: string | number = ""): number {
    const nodes = this.byKey
      .getOrInsertComputed(special.kind, () => new Map())
      .getOrInsertComputed("image" in special ? special.image : undefined, () => new Map());
    let node = nodes.get(key);
    if (node === undefined) {
      node = this.solver.allocate(1);
      nodes.set(key, node);
      this.specials.set(node, special);
    }
    return node;
  }

  /** The node for one use of a watched stub or slot: a call, or anything else that `from` does with it at `place`. */
  useOf(image: Image, watched: number, fact: Watched, from: number, place = NONE, isCall = false): number {
    if (fact.does === "protect")
      return this.special(
        { kind: "protect", image, fact, watched, from, site: place, isCall },
        `${watched} ${from} ${place}`,
      );
    const site = isCall ? place : undefined;
    return fact.does === "start"
      ? this.special({ kind: "start", caller: image, fact, site }, `${watched} ${site}`)
      : this.special({ kind: "loading", image, fact, site }, site ?? `use ${watched}`);
  }

  /** Records that `from` meets something that cannot be analysed. `spread` reports what that could reach. */
  blindSpot(from: number, reason: Reason, spread: (node: number) => void): void {
    this.solver.edge(from, this.special({ kind: "blind-spot", reason, spread }, reason.message), Steps.blind, NONE);
  }
}
