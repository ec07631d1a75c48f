/**
 * Calling what a cell holds: binding arguments, making instances, and handing all of it over where the callee is
 * not known.
 */
import type { Site } from "../../calls/graph.ts";
import { Steps } from "../../calls/steps.ts";
import type { Exit } from "../../flow/escape.ts";
import { holdsName } from "../../flow/keys.ts";
import { Cell, type Closure, ELEMENT, type Frame, type Thing, UNKNOWN, type Value } from "../../flow/values.ts";
import type { Routine } from "../../ir.ts";
import type { Runtime } from "./runtime.ts";
import {
  Accessor,
  type Arguments,
  after,
  allOf,
  argument,
  Behaviour,
  type Invocation,
  OneOf,
  VALUE,
} from "./things.ts";

/** Built-ins can be made to call each other for ever, as `f = f.bind()` does. */
const MAX_NESTING = 4;
/** In nodes. A function that names things by a parameter may be larger. */
const MAX_COPIED = 50;
const MAX_COPIES = 32;
/** A depth at which no function is copied. */
const SHARED = Number.POSITIVE_INFINITY;

/** An invocation, with the receivers that each callee without source has been given so far. */
type Ongoing = Invocation & { receivers?: [Value, Cell][]; isUnseen?: true };

export class Calls {
  /** The array of a rest parameter or of `arguments`, by its variable's cell. */
  private readonly lists = new Map<Cell, Thing>();

  private readonly copied = new Map<Routine, number>();

  constructor(private readonly runtime: Runtime) {}

  /** Calls whatever the cell holds. */
  invoke(callees: Cell | undefined, invocation: Invocation): void {
    this.runtime.cells.each(callees, (callee) => this.apply(callee, invocation, invocation.receiver));
  }

  /** Calls a method, giving each object's own to that object alone. */
  method(objects: Cell | undefined, key: Cell | undefined, invocation: Invocation): void {
    const { cells, properties } = this.runtime;
    properties.visit(objects, key, invocation.call.site, (owner, name) => {
      if (!owner)
        return void this.apply(
          this.runtime.loader.byName(name, invocation.call.site) ?? UNKNOWN,
          invocation,
          cells.unknown,
        );
      cells.each(properties.read(owner, name, invocation.call.site), (callee) =>
        this.apply(callee, invocation, cells.only(owner)),
      );
    });
  }

  /** A call that the language makes by itself. */
  implicit(
    callees: Cell | undefined,
    receiver: Cell | undefined,
    positional: (Cell | undefined)[],
    site: Site,
    result?: Cell,
  ): Cell {
    const call = this.runtime.newCall(site, SHARED, Steps.implicit, result);
    this.invoke(callees, { call, receiver, positional, mode: "call", nesting: 1 });
    return call.result;
  }

  /** The same, of a method that the objects may not have. */
  implicitMethod(
    objects: Cell | undefined,
    name: string,
    positional: (Cell | undefined)[],
    site: Site,
    result?: Cell,
  ): Cell {
    const call = this.runtime.newCall(site, SHARED, Steps.implicit, result);
    this.method(objects, this.runtime.cells.text(name), {
      call,
      receiver: undefined,
      positional,
      mode: "call",
      nesting: 1,
    });
    return call.result;
  }

  /** A call that a built-in makes on behalf of `outer`. With `isSame` it stands for that call, and gives its result. */
  nested(
    outer: Invocation,
    callees: Cell | undefined,
    receiver: Cell | undefined,
    given: Arguments,
    isSame = false,
    mode: Invocation["mode"] = "call",
  ): Cell {
    const { site, depth, step, result } = outer.call;
    const call = this.runtime.newCall(site, depth, isSame ? step : Steps.callback, isSame ? result : undefined);
    this.invoke(callees, {
      positional: given.positional,
      rest: given.rest,
      call,
      receiver,
      mode,
      nesting: outer.nesting + 1,
    });
    return call.result;
  }

  /** A call of code that is not followed. */
  unseen(invocation: Invocation): void {
    const { site, result } = invocation.call;
    for (const cell of [invocation.receiver, ...allOf(invocation)]) this.runtime.escape(cell, site);
    this.runtime.cells.add(result, UNKNOWN);
  }

  /** Runs it as unseen code might. */
  escaped(thing: Thing, exit: Exit): void {
    const { cells, escapes } = this.runtime;
    const { unknown } = cells;
    if (thing.closure) {
      const frame = this.runtime.enterUnseen(thing.closure, exit);
      this.bind(thing, frame, { positional: [], rest: unknown });
      if (frame.routine.receiver) cells.add(this.runtime.cellOf(frame.routine.receiver, frame), UNKNOWN);
      escapes.escape(
        this.resultOf(frame),
        exit.step === Steps.export ? exit : { site: siteIn(frame), step: Steps.reference },
      );
    } else if (thing instanceof Accessor) {
      for (const cell of [thing.getter, thing.setter]) escapes.escape(cell, exit);
    } else if (thing instanceof Behaviour && thing.holds.length > 0) {
      for (const cell of thing.holds) escapes.escape(cell, exit);
    } else if (thing instanceof Behaviour || this.runtime.models.isDangerous(thing)) {
      const call = this.runtime.newCall(exit.site, 0, exit.step === Steps.export ? Steps.callback : exit.step);
      this.apply(thing, { call, receiver: unknown, positional: [], rest: unknown, mode: "call", nesting: 1 }, unknown);
      escapes.escape(call.result, exit);
    }
  }

  apply(callee: Value, invocation: Ongoing, receiver: Cell | undefined): void {
    const { cells, heap, models } = this.runtime;
    if (callee.kind === "thing" && callee.closure) return void this.enter(callee, callee.closure, invocation, receiver);
    if (callee instanceof OneOf)
      return void cells.each(
        heap.parentsOf(callee),
        (each) => each instanceof OneOf || this.apply(each, invocation, receiver),
      );
    const isCallable =
      callee === UNKNOWN || callee instanceof Behaviour || (callee.kind === "thing" && callee.native !== undefined);
    if (!isCallable) return;
    if (callee === UNKNOWN) return void this.applyUnknown(invocation, receiver);
    const known = invocation.receivers?.find(([other]) => other === callee)?.[1];
    const receivers = known ?? new Cell();
    cells.flow(receiver, receivers);
    if (known) return;
    invocation.receivers = [...(invocation.receivers ?? []), [callee, receivers]];
    invocation.call.targets++;
    const { call, positional, rest, mode, nesting } = invocation;
    const own: Invocation = { call, positional, rest, mode, nesting, receiver: receivers };
    if (callee.kind !== "thing") return;
    if (nesting > MAX_NESTING) {
      this.runtime.escape(cells.only(callee), call.site);
      this.unseen(own);
    } else if (callee instanceof Behaviour) this.runtime.soon(() => callee.run(own));
    else models.run(callee, own);
  }

  private applyUnknown(invocation: Ongoing, receiver: Cell | undefined): void {
    this.runtime.escape(receiver, invocation.call.site);
    if (invocation.isUnseen) return;
    invocation.isUnseen = true;
    invocation.call.targets++;
    this.unseen(invocation);
  }

  /** A copy keeps apart the objects, functions and names that a helper is given. Most calls give it none. */
  private isWorthCopying({ routine }: Closure, { positional, rest }: Arguments): boolean {
    const { runtime } = this;
    if (runtime.widening.isCrowded) return false;
    const isKeyed = routine.parameters.some(({ variable }) => runtime.isKeyedBy(routine.body, variable));
    const made = this.copied.get(routine) ?? 0;
    if (!isKeyed && routine.size > MAX_COPIED) return false;
    // A name as an argument is what a helper that re-exports is given, once for each export.
    const isNamed = isKeyed && positional.some((cell) => cell?.values.length === 1 && cell.values[0]?.kind === "text");
    if (made >= MAX_COPIES && !isNamed) return false;
    const isWorthIt =
      rest !== undefined ||
      positional.some((cell) => cell?.values.some((value) => value.kind === "thing" && !value.hasEscaped));
    if (isWorthIt) this.copied.set(routine, made + 1);
    return isWorthIt;
  }

  private enter(fn: Thing, closure: Closure, invocation: Invocation, receiver: Cell | undefined): void {
    const { runtime } = this;
    const { cells, properties } = runtime;
    const { call, mode } = invocation;
    const self = closure.routine.receiver;
    const isKnown = call.frames?.some((each) => each.routine === closure.routine && each.parent === closure.frame);
    const bind = (entered: Frame): void => {
      this.bind(fn, entered, invocation, entered !== closure.shared);
      if (closure.routine.isGenerator) this.watchPrototype(fn, invocation);
      cells.flow(this.resultOf(entered), call.result);
      if (mode !== "new") return;
      const instance = runtime.heap.create(properties.read(fn, "prototype", call.site));
      properties.probe(instance, call.site);
      cells.add(call.result, instance);
      if (self) cells.add(runtime.cellOf(self, entered), instance);
    };
    const frame = runtime.enter(call, closure, bind, !isKnown && this.isWorthCopying(closure, invocation));
    if (self && mode !== "new") cells.flow(receiver ?? runtime.plainThis(closure.routine), runtime.cellOf(self, frame));
  }

  /** A generator inherits from its function's `prototype`. Once the program touches that, neither is followed. */
  private watchPrototype(fn: Thing, invocation: Invocation): void {
    const { cells, heap } = this.runtime;
    cells.once(heap.field(fn, "prototype").cell, () => {
      this.runtime.escape(cells.only(fn), invocation.call.site);
      cells.add(invocation.call.result, UNKNOWN);
    });
  }

  private bind(fn: Thing, frame: Frame, given: Arguments, isOnlyCall = false): void {
    const { cells, heap, platform } = this.runtime;
    let at = 0;
    for (const { variable, kind } of frame.routine.parameters) {
      const cell = this.runtime.cellOf(variable, frame);
      if (kind === "positional") {
        cell.isName = isOnlyCall && !variable.isAssigned && holdsName(given.positional[at]);
        cells.flow(argument(given, at++), cell);
        continue;
      }
      const list = this.lists.getOrInsertComputed(cell, () => platform.container("Array"));
      cells.add(cell, list);
      // It is not stored, so that only a read by this name finds it.
      if (kind === "all") cells.add(heap.field(list, "callee").cell, fn);
      for (const each of allOf(after(given, kind === "all" ? 0 : at))) heap.store(list, ELEMENT, each);
    }
  }

  /** The iterator of a generator, or the promise of an async function. */
  productOf(frame: Frame): Thing {
    if (frame.product) return frame.product;
    const { heap, platform, conversions } = this.runtime;
    const { isAsync, isGenerator } = frame.routine;
    const product = platform.container(isGenerator ? "Iterator" : "Promise");
    frame.product = product;
    const returned = isAsync ? conversions.awaited(frame.returned, siteIn(frame)) : frame.returned;
    heap.store(product, isGenerator ? ELEMENT : VALUE, returned);
    return product;
  }

  private resultOf(frame: Frame): Cell {
    const { isAsync, isGenerator } = frame.routine;
    return isAsync || isGenerator ? this.runtime.cells.only(this.productOf(frame)) : frame.returned;
  }
}

const siteIn = ({ routine }: Frame): Site => ({ routine, line: routine.line });
