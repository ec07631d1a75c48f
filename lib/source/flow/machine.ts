/**
 * Follows functions and objects through a dynamic language: an inclusion-based points-to analysis that builds the call
 * graph as it goes, and reads a function only once it is live. Branch conditions and the order of statements are ignored.
 *
 * A small function is copied for each call, and a small loop over names for each name, so that helpers that wrap,
 * merge or re-export do not mix up all that passes through them. A subclass gives one language's rules.
 */
import type { Step } from "../../graph/solver.ts";
import type { CallGraph, Site } from "../calls/graph.ts";
import { Steps } from "../calls/steps.ts";
import type { Mode } from "../front-end.ts";
import type { Node, NodeOf, Routine, Variable } from "../ir.ts";
import { Cells } from "./cells.ts";
import { Copies } from "./copies.ts";
import { Escapes, type Exit } from "./escape.ts";
import { Heap } from "./heap.ts";
import { holdsName, Keys, type Pattern, type Spelling } from "./keys.ts";
import { Cell, type Closure, type Frame, Thing, type Value } from "./values.ts";

/** One call, in one activation. */
export interface Call {
  site: Site;
  step: Step;
  depth: number;
  result: Cell;
  /** How many different functions it has gone to. */
  targets: number;
  /** The activation that each has got. */
  frames: Frame[] | undefined;
}

const TOO_MANY = "mixes more objects than are followed one by one, so any of their members could be used";
const MAX_TURNS = 1000;

export abstract class Machine {
  readonly cells: Cells = new Cells((thing) =>
    this.escapes.thing(thing, { site: this.here as Site, step: Steps.reference, why: TOO_MANY }),
  );
  readonly heap = new Heap(this.cells, (thing, name) => this.nativeField(thing, name));
  readonly keys = new Keys(this.cells, this.heap, (thing, hidden) => this.nativeNames(thing, hidden));
  readonly escapes: Escapes;
  /** The function that was read last, for what has no better place. */
  here: Site | undefined;
  private readonly copies = new Copies();
  /** Activations of functions that are not live yet. */
  private readonly waiting = new Map<Routine, Frame[]>();
  private ready: (() => void)[] = [];
  private expected: { call: Call; orElse: () => void }[] = [];

  constructor(
    readonly graph: CallGraph,
    private readonly mode: Mode,
  ) {
    this.escapes = new Escapes(graph, this.cells, this.heap, {
      isHook: (name) => this.isHook(name),
      escaped: (thing, exit) => this.escaped(thing, exit),
    });
    this.heap.onUnknownParent = (name) => this.escapes.ask(name, this.here as Site);
  }

  /** Gives a meaning to the nodes that the language decides. Undefined stands for a number, a boolean or a null. */
  protected abstract interpret(
    node: NodeOf<"global" | "object" | "get" | "set" | "call" | "import" | "primitive">,
    frame: Frame,
  ): Cell | undefined;
  /** Makes the object of a function, usually through `closure`. */
  protected abstract makeFunction(routine: Routine, frame: Frame): Thing;
  /** What the platform has in a field of one of its own objects. */
  protected abstract nativeField(thing: Thing, name: string): Cell | undefined;
  protected abstract nativeNames(thing: Thing, hidden: boolean): readonly Spelling[];
  /** Whether the platform or the language itself asks any object for a field of this name. */
  protected abstract isHook(name: string): boolean;
  /** Runs an object, if it can be run, as unseen code might: with unknown arguments, and with its result escaping. */
  protected abstract escaped(thing: Thing, exit: Exit): void;

  /** The outcome of a test that the platform settles. Both arms of any other branch are followed. */
  protected decide(_test: Node, _frame: Frame): boolean | undefined {
    return undefined;
  }

  /** Runs until nothing more is found. */
  solve(): void {
    const expand = (routine: Routine): void => {
      for (const frame of this.waiting.get(routine) ?? []) this.ready.push(() => this.run(frame));
      this.waiting.delete(routine);
    };
    do {
      this.graph.solve(expand, () => this.settle());
    } while (this.giveUpOnCalls());
  }

  /** Does something soon, and not deeper on the stack. */
  soon(action: () => void): void {
    this.ready.push(action);
  }

  closure(routine: Routine, frame: Frame): Thing {
    const thing = new Thing();
    thing.closure = { routine, frame, shared: undefined };
    return thing;
  }

  newCall(site: Site, depth: number, step: Step = Steps.call, result = new Cell()): Call {
    return { site, step, depth, result, targets: 0, frames: undefined };
  }

  /**
   * A live call that in the end has gone nowhere may have gone to something that the rules do not know of.
   * `orElse` then treats it as a call to unseen code.
   */
  expectTarget(call: Call, orElse: () => void): void {
    this.expected.push({ call, orElse });
  }

  /** The activation of a module's top level. It runs once `graph` finds that routine live. */
  activate(routine: Routine, parent?: Frame, depth = 0): Frame {
    const frame: Frame = {
      routine,
      parent,
      cells: new Array(routine.slots),
      locals: undefined,
      returned: new Cell(),
      depth,
      product: undefined,
    };
    if (this.graph.strengthOf(routine) === undefined) this.waiting.getOrInsert(routine, []).push(frame);
    else this.ready.push(() => this.run(frame));
    return frame;
  }

  /** Records that a call goes to a function. `bind` passes the arguments and takes the result, the first time only. */
  enter(call: Call, closure: Closure, bind: (frame: Frame) => void, isWorthCopying = true): Frame {
    const { routine } = closure;
    let isNew = true;
    for (const known of call.frames ?? []) {
      if (known.routine === routine && known.parent === closure.frame) return known;
      isNew &&= known.routine !== routine;
    }
    const depth = Math.max(call.depth, closure.frame.depth) + 1;
    const frame =
      isWorthCopying && this.copies.allows(routine, depth)
        ? this.activate(routine, closure.frame, depth)
        : this.sharedFrame(closure);
    if (isNew) call.targets++;
    if (call.frames) call.frames.push(frame);
    else call.frames = [frame];
    this.graph.reach(routine, call.step, call.site, call);
    bind(frame);
    return frame;
  }

  /** Records that unseen code runs a function. The caller passes it unknown arguments. */
  enterUnseen(closure: Closure, { site, step }: Exit): Frame {
    const frame = this.sharedFrame(closure);
    this.graph.reach(closure.routine, step, step === Steps.export ? undefined : site);
    return frame;
  }

  cellOf(variable: Variable, from: Frame): Cell {
    for (let frame = from; ; frame = frame.parent as Frame) {
      if (frame.routine !== variable.owner) continue;
      if (!frame.locals) frame.cells[variable.slot] ??= new Cell();
      const cell = frame.locals ? frame.locals.get(variable) : frame.cells[variable.slot];
      if (cell) return cell;
    }
  }

  /** Calls `visit` with a cell for each name that the cell holds, and once with a cell for all its other values. `cost` is in nodes. */
  split(cell: Cell | undefined, cost: number, visit: (part: Cell) => void): void {
    const rest = new Cell();
    const seen = new Set<string>();
    const hear = (spelling: Spelling, value: Value): void => {
      if (typeof spelling !== "string") this.cells.add(rest, this.vague(spelling));
      else if (seen.has(spelling)) return;
      else if (seen.size >= MAX_TURNS || !this.copies.allowsTurn(cost)) this.cells.add(rest, value);
      else {
        seen.add(spelling);
        this.soon(() => visit(this.cells.text(spelling)));
      }
    };
    visit(rest);
    this.cells.each(cell, (value) => {
      if (value.kind !== "text" && value.kind !== "names") return void this.cells.add(rest, value);
      this.keys.spellValue(value, (spelling) => hear(spelling, value));
    });
  }

  /** Whether a function or a loop's body is small, and uses this variable to name something. */
  isKeyedBy(body: Node, variable: Variable): boolean {
    return this.copies.isKeyedBy(body, variable);
  }

  evaluate(node: Node, frame: Frame): Cell | undefined {
    switch (node.op) {
      case "constant":
        return typeof node.value === "string" ? this.cells.text(node.value) : undefined;
      case "variable":
        return this.cellOf(node.variable, frame);
      case "assign": {
        const value = this.evaluate(node.value, frame);
        if (value) this.cells.flow(value, this.cellOf(node.variable, frame));
        return value;
      }
      case "function": {
        const thing = this.makeFunction(node.routine, frame);
        if (this.mode === "imports")
          this.escaped(thing, { site: { routine: frame.routine, line: node.routine.line }, step: Steps.implicit });
        return this.cells.only(thing);
      }
      case "sequence": {
        let value: Cell | undefined;
        for (const step of node.steps) value = this.evaluate(step, frame);
        return value;
      }
      case "branch": {
        this.evaluate(node.test, frame);
        const holds = this.decide(node.test, frame);
        if (holds !== undefined) return this.evaluate(holds ? node.whenTrue : node.whenFalse, frame);
        return this.cells.union(this.evaluate(node.whenTrue, frame), this.evaluate(node.whenFalse, frame));
      }
      case "loop":
        return void this.loop(node, frame);
      case "try":
        for (const part of [node.body, node.handler, node.finally]) if (part) this.evaluate(part, frame);
        return undefined;
      case "block":
        return void this.evaluate(node.body, frame);
      case "exit": {
        const value = this.evaluate(node.value, frame);
        if (node.kind === "return") this.cells.flow(value, frame.returned);
        else this.escapes.escape(value, { site: { routine: frame.routine, line: node.line }, step: Steps.reference });
        return undefined;
      }
      default:
        return this.interpret(node, frame);
    }
  }

  /** The value that stands for a name of which only a pattern is known. */
  private vague({ prefix, suffix, shape }: Pattern): Value {
    return (shape === undefined || prefix || suffix ? this.cells.unknown : this.cells.text("0")).values[0] as Value;
  }

  private loop({ body, each }: NodeOf<"loop">, frame: Frame): void {
    if (!each) return void this.evaluate(body, frame);
    const { variable, locals } = each;
    const values = this.evaluate(each.over, frame);
    if (!locals.includes(variable) || !this.isKeyedBy(body, variable)) {
      this.cells.flow(values, this.cellOf(variable, frame));
      return void this.evaluate(body, frame);
    }
    this.split(values, this.copies.sizeOf(body), (part) => {
      const turn: Frame = { ...frame, parent: frame, locals: new Map(locals.map((local) => [local, new Cell()])) };
      // What follows the loop sees the last turn's values.
      for (const [local, cell] of turn.locals ?? []) this.cells.flow(cell, this.cellOf(local, frame));
      this.cells.flow(part, this.cellOf(variable, turn));
      this.cellOf(variable, turn).isName = !variable.isAssigned && holdsName(part);
      this.evaluate(body, turn);
    });
  }

  private sharedFrame(closure: Closure): Frame {
    closure.shared ??= this.activate(closure.routine, closure.frame, closure.frame.depth);
    return closure.shared;
  }

  private run(frame: Frame): void {
    this.here = { routine: frame.routine, line: frame.routine.line };
    if (!frame.parent) this.copies.grant(frame.routine);
    this.evaluate(frame.routine.body, frame);
  }

  private settle(): void {
    do {
      while (this.ready.length > 0) {
        const batch = this.ready;
        this.ready = [];
        for (const action of batch) action();
      }
      this.cells.settle();
    } while (this.escapes.advance() || this.ready.length > 0);
  }

  private giveUpOnCalls(): boolean {
    const lost = this.expected.filter(({ call }) => call.targets === 0);
    this.expected = [];
    for (const { call, orElse } of lost)
      this.graph.minorBlind(
        { code: "unresolved-call", site: call.site, what: "calls something that was not found" },
        orElse,
      );
    return lost.length > 0;
  }
}
