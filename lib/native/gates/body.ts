/**
 * A function's instructions, and every way into them. It takes in the ranges that are only ever jumped to, such as
 * cold parts. Which ranges those are affects precision alone: whatever arrives from outside is an entrance.
 */
import type { Step } from "../../graph/solver.ts";
import { arm64Lifter } from "../arm64/lift.ts";
import type { Architecture } from "../binary.ts";
import type { ExceptionTable } from "../elf/exception-table.ts";
import { RangeKind } from "../layout/code-map.ts";
import type { ReferenceGraph } from "../references/graph.ts";
import type { Image } from "../references/image.ts";
import type { ReferenceRecord, Way } from "../references/record.ts";
import { Steps } from "../references/steps.ts";
import { riscv64Lifter } from "../riscv64/lift.ts";
import { x86Lifter } from "../x86/lift.ts";
import { type Convention, type Instruction, type Lifter, type LifterFactory, SCRATCH } from "./ir.ts";

const LIFTERS: Record<Architecture, LifterFactory> = {
  "x86-64": x86Lifter,
  x86: x86Lifter,
  arm64: arm64Lifter,
  riscv64: riscv64Lifter,
};

const MAX_RANGES = 64;
const MAX_BYTES = 1 << 16;
const TABLE_JUMP_LENGTH = 4;
const LOCAL_STEPS: ReadonlySet<Step> = new Set([
  Steps.jump,
  Steps.fallThrough,
  Steps.afterCall,
  Steps.jumpTable,
  Steps.landingPad,
  Steps.link,
]);

export class Body {
  readonly instructions = new Map<number, Instruction>();
  /** Where blocks start. The cases of a `switch` are added when a run finds them. */
  readonly leaders = new Set<number>();
  /** Where its own jump tables may lead, as far as the first search read them. */
  readonly tabled = new Set<number>();
  /** Where it is called, or jumped to from outside. */
  readonly entrances = new Set<number>();
  /** The entrances that are jumped to. They may carry on a frame that other code knows. */
  readonly continuations = new Set<number>();
  /** Places inside it whose address is held somewhere. */
  readonly labels = new Set<number>();
  readonly pads = new Set<number>();
  readonly guarded: ExceptionTable["guarded"] = [];
  /** Code that no instruction leads to by itself. */
  readonly orphans: number[] = [];

  constructor(
    readonly image: Image,
    readonly convention: Convention,
  ) {}

  padsAt(site: number): number[] {
    return this.guarded.flatMap(({ start, end, pad }) => (site >= start && site < end ? pad : []));
  }

  /** Those inside the body, whatever the conditions. */
  successors({ address, next, control }: Instruction): number[] {
    const jumps = control?.goes === "jump" ? (control.to.is === "address" ? [control.to.value] : this.tabled) : [];
    const all = [...jumps, ...(mayContinue(control) ? [next] : []), ...this.padsAt(address)];
    return all.filter((each) => this.instructions.has(each));
  }
}

/** Whether the address that is taken at `site` serves at once as the base of a jump table. */
function opensTable({ instructions }: Body, site: number): boolean {
  let instruction = instructions.get(site);
  for (let count = 0; instruction && count < TABLE_JUMP_LENGTH; count++) {
    const { effects, control, next }: Instruction = instruction;
    if (control || effects.some(({ does }) => does !== "set"))
      return control?.goes === "jump" && control.to.is !== "address";
    instruction = instructions.get(next);
  }
  return false;
}

function mayContinue(control: Instruction["control"]): boolean {
  return control?.goes === "jump" ? control.when !== undefined : control?.goes !== "return" && control?.goes !== "halt";
}

export class Bodies {
  private readonly byNode = new Map<number, Body | undefined>();
  private readonly byNodes = new Map<string, Body | undefined>();
  private readonly hosts = new Map<number, number[]>();
  private readonly lifters = new Map<Image, Lifter>();

  constructor(
    private readonly graph: ReferenceGraph,
    private readonly record: ReferenceRecord,
  ) {}

  /** Undefined unless the node is a range of code whose every byte is understood to be one sequence of instructions. */
  of(node: number): Body | undefined {
    return this.byNode.getOrInsertComputed(node, () => {
      const image = this.graph.owner(node);
      if (!image || !this.isCode(image, node)) return undefined;
      const nodes = this.group(image, node);
      return this.byNodes.getOrInsertComputed(nodes.join(), () => this.build(image, nodes));
    });
  }

  lifterOf(image: Image): Lifter {
    return this.lifters.getOrInsertComputed(image, ({ file }) => LIFTERS[file.architecture](file));
  }

  private isCode(image: Image, node: number): boolean {
    const kind = image.code.kinds[node - image.firstRange];
    return kind !== undefined && kind !== RangeKind.stub;
  }

  /** What refers to a range, looking through the nodes that stand for a way into its middle. */
  private arrivals(node: number): Omit<Way, "address">[] {
    const isEntry = (from: number): boolean => {
      const special = this.graph.specials.get(from);
      return special?.kind === "entry" && special.image.firstRange + special.range === node;
    };
    return this.record
      .arriving(node)
      .flatMap((edge) => (isEntry(edge.from) && edge.step === Steps.link ? this.record.arriving(edge.from) : edge))
      .map(({ from, step, site }) => ({ node: from, step, site }));
  }

  /** The ranges that jump to this one, if nothing else leads there. */
  private hostsOf(image: Image, node: number): number[] {
    return this.hosts.getOrInsertComputed(node, () => {
      const others = this.arrivals(node).filter((arrival) => arrival.node !== node);
      const isPart = others.every(({ node: from, step }) => LOCAL_STEPS.has(step) && this.isCode(image, from));
      return isPart ? [...new Set(others.map((arrival) => arrival.node))] : [];
    });
  }

  private group(image: Image, node: number): number[] {
    const nodes = new Set([node]);
    const add = (other: number): unknown => nodes.size < MAX_RANGES && nodes.add(other);
    for (const each of nodes) this.hostsOf(image, each).forEach(add);
    for (const each of nodes) {
      for (const { to, step } of this.record.leaving(each)) {
        const special = this.graph.specials.get(to);
        const part = special?.kind === "entry" ? special.image.firstRange + special.range : to;
        if (LOCAL_STEPS.has(step) && this.isCode(image, part) && this.hostsOf(image, part).length > 0) add(part);
      }
    }
    return [...nodes].sort((a, b) => a - b);
  }

  private build(image: Image, nodes: number[]): Body | undefined {
    const { code, firstRange } = image;
    const lifter = this.lifterOf(image);
    const body = new Body(image, lifter.convention);
    const ranges = nodes.map((node) => ({
      start: code.starts[node - firstRange]!,
      end: code.ends[node - firstRange]!,
    }));
    if (ranges.reduce((sum, { start, end }) => sum + end - start, 0) > MAX_BYTES) return undefined;
    for (const { start, end } of ranges) {
      // The file does not show an immediate that the loader writes.
      if (image.isRelocated(start, end - start)) return undefined;
      body.leaders.add(start);
      for (let address = start; address < end; ) {
        const instruction = lifter.lift(address, end);
        if (!instruction) return undefined;
        body.instructions.set(address, instruction);
        address = instruction.next;
      }
    }
    for (const node of nodes) this.addWays(body, node, nodes);
    const holds = (address: number): boolean => ranges.some(({ start, end }) => address >= start && address < end);
    findLeaders(body, holds);
    return body.leaders.values().every((leader) => body.instructions.has(leader)) ? body : undefined;
  }

  private addWays(body: Body, node: number, nodes: number[]): void {
    const { code, firstRange } = body.image;
    const [range, ways] = [node - firstRange, this.record.waysInto(node)];
    const start = code.starts[range]!;
    // Each way into the middle is also an arrival. Those that are left over arrive at the start.
    const keyOf = (way: Omit<Way, "address">): string => `${way.node} ${way.site} ${way.step.name}`;
    const inner = Map.groupBy(ways, keyOf);
    const atStart = this.arrivals(node).filter((arrival) => !inner.get(keyOf(arrival))?.pop());
    for (const { address, node: from, step, site } of [
      ...ways,
      ...atStart.map((way) => ({ ...way, address: start })),
    ]) {
      const isOwn = nodes.includes(from);
      const isHeld = step === Steps.jumpTable || step === Steps.addressTaken || step === Steps.pointer;
      if (step === Steps.landingPad && isOwn) body.pads.add(address);
      else if (isOwn && step === Steps.jumpTable) body.tabled.add(address);
      else if (isOwn && (LOCAL_STEPS.has(step) || (address !== start && opensTable(body, site))))
        body.leaders.add(address);
      else if (isHeld && address !== start && code.kinds[range] === RangeKind.declared) body.labels.add(address);
      else body.entrances.add(address);
      if (!isOwn && LOCAL_STEPS.has(step)) body.continuations.add(address);
    }
    for (const { guarded } of body.image.exceptionTables(range)) body.guarded.push(...guarded);
  }
}

function findLeaders(body: Body, holds: (address: number) => boolean): void {
  const { leaders, instructions } = body;
  const targets = new Set<number>();
  for (const { next, control } of instructions.values()) {
    const target = control && "to" in control && control.to.is === "address" ? control.to.value : undefined;
    if (target !== undefined && holds(target)) (control?.goes === "call" ? body.entrances : targets).add(target);
    if (control && instructions.has(next)) leaders.add(next);
  }
  let isLed = false;
  for (const { address, effects, control } of instructions.values()) {
    isLed ||= targets.has(address) || body.tabled.has(address) || body.entrances.has(address);
    const isPadding = !control && effects.every((effect) => effect.does === "set" && effect.index === SCRATCH);
    if (isPadding) continue;
    if (!isLed) body.orphans.push(address);
    isLed = mayContinue(control);
  }
  for (const address of [...targets, ...body.tabled, ...body.entrances, ...body.labels, ...body.pads, ...body.orphans])
    leaders.add(address);
}
