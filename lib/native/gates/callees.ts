/**
 * Tells what a call leads to. A name counts only if the library that is known to define it does so, never if the
 * program does: its own functions mean something only when the user declares them.
 */
import { type Check, GATE_FACTS, type Helper } from "../../facts/gates.ts";
import { RangeKind } from "../layout/code-map.ts";
import { functionNames } from "../names/functions.ts";
import type { ReferenceGraph } from "../references/graph.ts";
import type { Image } from "../references/image.ts";
import type { ReferenceRecord } from "../references/record.ts";
import { callReturns } from "../references/returns.ts";
import { Steps } from "../references/steps.ts";
import { Use } from "../references/sweep.ts";
import type { Bodies } from "./body.ts";
import { type Borrowing, borrowingOf, NOTHING_BORROWED } from "./outlined.ts";
import { addressOf } from "./places.ts";
import type { Value } from "./values.ts";

/** How many calls may lie between a function and the check that it wraps. */
export const MAX_WRAPPING = 3;

export interface Named {
  name: string;
  check?: Check | undefined;
  helper?: Helper | undefined;
}

export interface Callee extends Partial<Named> {
  /** Its code, if there is just one definition. */
  code?: { image: Image; address: number } | undefined;
  /** Whether the loader chooses it. */
  isImport: boolean;
  mayReturn(): boolean;
  mayReturnTwice: boolean;
  borrows: Borrowing;
}

/** The user's own checks, by the nodes of their functions, or of the imports that were not analysed. */
export type DeclaredChecks = ReadonlyMap<number, Named>;

const UNKNOWN_CALLEE: Callee = {
  isImport: false,
  mayReturn: () => true,
  mayReturnTwice: true,
  borrows: NOTHING_BORROWED,
};

export class Callees {
  private readonly known = new Map<Image, Map<number, Callee>>();
  private readonly near = new Map<Image, Map<number, number>>();

  constructor(
    private readonly graph: ReferenceGraph,
    private readonly record: ReferenceRecord,
    private readonly declared: DeclaredChecks,
    private readonly bodies: Bodies,
  ) {}

  of(image: Image, target: Value): Callee {
    const slot = target.meaning?.is === "import" ? target.meaning.slot : undefined;
    const address = slot === undefined ? addressOf(image.file, target) : image.data.addresses[slot];
    if (address === undefined) return UNKNOWN_CALLEE;
    return this.known
      .getOrInsertComputed(image, () => new Map())
      .getOrInsertComputed(address, () => (slot === undefined ? this.at(image, address) : this.through(image, slot)));
  }

  /** An object's live functions that use a check, each with how many calls away it is. */
  nearChecks(image: Image): ReadonlyMap<number, number> {
    return this.near.getOrInsertComputed(image, () => {
      const { code, data, firstRange, firstSlot } = image;
      const distances = new Map<number, number>();
      for (let slot = 0; slot < data.slotCount; slot++) {
        const isLive = data.symbols[slot] !== 0 && this.graph.solver.strengthOf(firstSlot + slot) !== undefined;
        if (isLive && this.through(image, slot).check) distances.set(firstSlot + slot, 0);
      }
      for (const node of this.declared.keys()) if (this.graph.owner(node) === image) distances.set(node, 0);
      for (const { name, range } of this.systemSymbols(image))
        if (GATE_FACTS.sources.has(name)) distances.set(firstRange + range, 0);
      for (const [node, distance] of distances) {
        for (const { from, step } of distance < MAX_WRAPPING ? this.record.arriving(node) : []) {
          const kind = code.kinds[from - firstRange];
          const isUse = node >= firstSlot || step === Steps.call || step === Steps.jump;
          if (kind !== undefined && isUse && !distances.has(from))
            distances.set(from, distance + (kind === RangeKind.stub ? 0 : 1));
        }
      }
      return distances;
    });
  }

  /** A system library calls its own exports without the loader. */
  private systemSymbols(image: Image) {
    const isSystem = this.graph.process.isSystemLibrary(image.name) && !image.loaded.linkable.isProgram;
    return isSystem ? functionNames(image).symbols.filter(({ name, exported }) => exported && isListed(name)) : [];
  }

  private at(image: Image, address: number): Callee {
    const range = image.code.rangeAt(address);
    const slot = image.code.kinds[range] === RangeKind.stub ? image.slotOfStub(range) : -1;
    if (slot >= 0) return this.through(image, slot);
    if (range < 0) return UNKNOWN_CALLEE;
    const isStart = address === image.code.starts[range];
    const isSystem = isStart && this.graph.process.isSystemLibrary(image.name) && !image.loaded.linkable.isProgram;
    const name = isSystem ? functionNames(image).namesOf(range).find(isListed) : undefined;
    return {
      ...UNKNOWN_CALLEE,
      ...(name !== undefined && listed(name)),
      ...(isStart && this.declared.get(image.firstRange + range)),
      code: { image, address },
      borrows: borrowingOf(image, this.bodies.lifterOf(image), address),
      mayReturn: () => callReturns(this.graph, image, Use.call, address),
    };
  }

  private through(image: Image, slot: number): Callee {
    const { graph } = this;
    const address = image.data.addresses[slot]!;
    const name = image.importAt(address);
    const mayReturn = (): boolean => callReturns(graph, image, Use.callThrough, address);
    if (name === undefined) return { ...UNKNOWN_CALLEE, isImport: true, mayReturn };
    const definitions = image.definitions(slot).map(({ object, symbol }) => ({
      image: graph.imageOf(object),
      address: object.linkable.symbols.table.value(symbol),
    }));
    const isSystem = definitions.every((each) => graph.process.isSystemLibrary(each.image.name));
    const facts = listed(name);
    const isGenuine =
      isSystem || !facts.check || definitions.every((each) => facts.check?.library?.test(each.image.name));
    const nodes = this.record.leaving(image.firstSlot + slot).map(({ to }) => to);
    return {
      ...(isGenuine && facts),
      ...nodes.map((node) => this.declared.get(node)).find(Boolean),
      code: definitions.length === 1 && !isSystem ? definitions[0] : undefined,
      isImport: true,
      borrows: NOTHING_BORROWED,
      mayReturn,
      mayReturnTwice: !isSystem || GATE_FACTS.returnsTwice.test(name),
    };
  }
}

const isListed = (name: string): boolean => GATE_FACTS.sources.has(name) || GATE_FACTS.helpers.has(name);

export function listed(name: string): Named {
  return { name, check: GATE_FACTS.sources.get(name), helper: GATE_FACTS.helpers.get(name) };
}
