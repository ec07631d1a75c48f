/**
 * Paths through a Go executable. The linker has already dropped whatever nothing refers to, knowing more than the file
 * shows, so this graph explains why a function is there and never clears one.
 *
 * Nodes are functions and regions of data. With no symbols to go by, a region runs from one address that something
 * refers to up to the next. A method follows from its type, as in rapid type analysis.
 */
import { NONE, Solver, type Step, Strength } from "../../graph/solver.ts";
import { Steps } from "../references/steps.ts";
import { REFERENCE_WORDS, Sweeper, Use } from "../references/sweep.ts";
import { ceilingIndex, floorIndex, within } from "../sorted.ts";
import { WORD } from "./memory.ts";
import type { GoProgram } from "./program.ts";
import type { GoType } from "./types.ts";

const { cost } = Steps.call;

export const GoSteps = {
  /** From a table that the compiler made for one conversion to an interface. */
  dispatch: { name: "dispatch", strength: Strength.indirect, cost },
  /** From a type, to a method that some interface has too. */
  assertion: { name: "dispatch", strength: Strength.presumed, cost },
  reflection: { name: "reflection", strength: Strength.blind, cost },
  /** To a function that is exported to C. */
  callback: { name: "c-callback", strength: Strength.blind, cost },
} as const satisfies Record<string, Step>;

export interface GoRoot {
  host: number;
  step: Step;
}

export class GoGraph {
  /** A function's node is its index. The regions follow. */
  readonly solver = new Solver();
  private readonly sweeper: Sweeper;
  private readonly slots: Float64Array;
  private readonly regions: Float64Array;

  constructor(
    private readonly program: GoProgram,
    roots: readonly GoRoot[],
  ) {
    const { memory, functions } = program;
    const { count, starts, text } = functions;
    this.sweeper = new Sweeper(memory.file, { count, starts, ends: starts.subarray(1), hull: text });
    this.slots = memory.pointers([text, ...functions.extent]);
    this.regions = this.findRegions();
    this.solver.allocate(count + this.regions.length);
    for (const { host, step } of roots) this.solver.edge(NONE, host, step);
    this.solver.solve((node) => (node < count ? this.expandFunction(node) : this.expandRegion(node)));
  }

  addressOf(node: number): number {
    const { count, starts } = this.program.functions;
    return node < count ? starts[node]! : this.regions[node - count]!;
  }

  /** The interface and the type that a table of methods (an itab) at this address joins. */
  conversionAt(address: number): { to: GoType; from: GoType } | undefined {
    const { memory, types } = this.program;
    const to = types.byAddress.get(memory.file.wordAt(address));
    const from = to?.isInterface ? types.byAddress.get(memory.file.wordAt(address + WORD)) : undefined;
    return to && from && { to, from };
  }

  private findRegions(): Float64Array {
    const { memory, functions, types } = this.program;
    const starts = new Set(types.byAddress.keys());
    for (const slot of this.slots) starts.add(memory.file.wordAt(slot));
    for (let host = 0; host < functions.count; host++) {
      const { references } = this.sweeper.sweep(host);
      for (let at = 0; at < references.length; at += REFERENCE_WORDS) {
        if (references[at]! > Use.jump && references[at]! <= Use.address) starts.add(references[at + 2]!);
      }
    }
    const skipped = [functions.text, ...functions.extent];
    return Float64Array.from([...starts].filter((address) => !within(skipped, address))).sort();
  }

  /** Go code names an address only relative to itself, so numbers that look like one are passed over. */
  private expandFunction(host: number): void {
    const { references } = this.sweeper.sweep(host);
    for (let at = 0; at < references.length; at += REFERENCE_WORDS) {
      const use = references[at]!;
      const site = references[at + 1]!;
      const target = references[at + 2]!;
      if (use <= Use.jump) {
        const callee = this.program.functions.functionAt(target);
        if (callee >= 0) this.solver.edge(host, callee, use === Use.call ? Steps.call : Steps.jump, site);
      } else if (use <= Use.address) this.toAddress(host, target, Steps.addressTaken, site);
    }
  }

  private expandRegion(node: number): void {
    const { memory, types } = this.program;
    const start = this.addressOf(node);
    const end = this.addressOf(node + 1) ?? Infinity;
    const step = this.conversionAt(start) ? GoSteps.dispatch : Steps.pointer;
    for (let slot = ceilingIndex(this.slots, start); this.slots[slot]! < end; slot++) {
      this.toAddress(node, memory.file.wordAt(this.slots[slot]!), step, NONE);
    }
    const type = types.byAddress.get(start);
    if (!type) return;
    for (const { signature, code } of type.methods) {
      const how = types.signatures.has(signature) ? GoSteps.assertion : GoSteps.reflection;
      for (const host of code) this.solver.edge(node, host, how);
    }
    if (type.pointerTo !== undefined) this.toAddress(node, type.pointerTo, Steps.pointer, NONE);
  }

  private toAddress(from: number, address: number, stepToCode: Step, site: number): void {
    const { functions } = this.program;
    const host = functions.functionStartingAt(address);
    const region = host >= 0 ? -1 : floorIndex(this.regions, address);
    if (host >= 0) this.solver.edge(from, host, stepToCode, site);
    else if (this.regions[region] === address)
      this.solver.edge(from, functions.count + region, Steps.dataReference, site);
  }
}
