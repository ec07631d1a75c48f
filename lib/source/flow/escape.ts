/**
 * What becomes of an object that is handed to code that is not followed. From then on `UNKNOWN` may be that object.
 * If it is a function it may run. So may a field of it whose name live code asks of something unknown. In the end,
 * as a blind spot, every other field escapes too, and may hold anything.
 */
import type { Step } from "../../graph/solver.ts";
import type { CallGraph, Site } from "../calls/graph.ts";
import { Steps } from "../calls/steps.ts";
import type { Cells } from "./cells.ts";
import { ANY_FIELD, type Heap } from "./heap.ts";
import { type Cell, ELEMENT, type Thing, UNKNOWN } from "./values.ts";

/** How a value left our sight. */
export interface Exit {
  site: Site;
  /** The step to a function that escapes. `Steps.export` makes all of the value a library's public surface. */
  step: Step;
  /** For a blind spot's message, where it is not that unseen code was handed it. */
  why?: string;
}

export interface EscapeRules {
  /** Fields that the platform or the language itself asks of any object. */
  isHook(name: string): boolean;
  /** Runs it, if it can be run, as unseen code might. It is called once for each object, and again if that becomes public. */
  escaped(thing: Thing, exit: Exit): void;
}

const HANDED_ON = "hands an object to code that is not analysed, which could use any of its members";

export class Escapes {
  /** The names that live code asks of unknown objects, each with the first place that does. */
  private readonly asked = new Map<string, Site>();
  private readonly waiting = new Map<string, Cell[]>();
  private readonly published = new Set<Thing | Cell>();
  private pending: (() => void)[] = [];

  constructor(
    private readonly graph: CallGraph,
    private readonly cells: Cells,
    private readonly heap: Heap,
    private readonly rules: EscapeRules,
  ) {}

  /** Everything that the cell holds escapes, now or later. */
  escape(cell: Cell | undefined, exit: Exit): void {
    if (!cell) return;
    if (exit.step === Steps.export) {
      if (this.published.has(cell)) return;
      this.published.add(cell);
    } else if (cell.escapes) return;
    cell.escapes = true;
    this.cells.each(cell, (value) => {
      if (value.kind === "thing") this.thing(value, exit);
    });
  }

  thing(thing: Thing, exit: Exit): void {
    if (exit.step === Steps.export) {
      if (this.published.has(thing)) return;
      this.published.add(thing);
      this.pending.push(() => this.expose(thing, exit));
    } else if (!thing.hasEscaped) {
      thing.hasEscaped = true;
      this.graph.later(exit.site, () => this.pending.push(() => this.expose(thing, exit)));
    }
  }

  /** Live code reads this field of something unknown. */
  ask(name: string, site: Site): void {
    if (this.asked.has(name)) return;
    this.asked.set(name, site);
    for (const cell of this.waiting.get(name) ?? []) this.escape(cell, { site, step: Steps.dispatch });
    this.waiting.delete(name);
  }

  /** Does what is due, without the recursion that a long chain of objects would take. False if nothing was. */
  advance(): boolean {
    const batch = this.pending;
    this.pending = [];
    for (const action of batch) action();
    return batch.length > 0;
  }

  private expose(thing: Thing, exit: Exit): void {
    const { site, step } = exit;
    const isPublic = step === Steps.export;
    thing.hasEscaped = true;
    this.rules.escaped(thing, exit);
    if (thing.native !== undefined) return;
    this.escape(this.heap.parentsOf(thing), exit);
    let isOpen = isPublic;
    this.heap.watch(thing, (field) => {
      if (field === ANY_FIELD) return void this.escape(thing.anyField, exit);
      const { name, cell } = field;
      const asker = this.asked.get(name);
      if (isOpen || name === ELEMENT || this.rules.isHook(name)) this.escape(cell, exit);
      else if (asker) this.escape(cell, { site: asker, step: Steps.dispatch });
      else this.waiting.getOrInsert(name, []).push(cell);
    });
    this.graph.minorBlind({ code: "escaped-object", site, what: exit.why ?? HANDED_ON }, () => {
      isOpen = true;
      for (const { cell } of thing.fields?.values() ?? []) this.escape(cell, { site, step: Steps.blind });
      this.cells.add(this.heap.anyField(thing), UNKNOWN);
    });
  }
}
