/** Calls: what each kind of object does when it is called, and how arguments meet parameters. */
import { Steps } from "../../calls/steps.ts";
import type { Exit } from "../../flow/escape.ts";
import { Cell, type Closure, ELEMENT, type Frame, type Thing, UNKNOWN, type Value } from "../../flow/values.ts";
import type { Parameter } from "../../ir.ts";
import type { PythonMachine } from "./machine.ts";
import {
  type Arguments,
  Bound,
  Callable,
  Class,
  Container,
  Descriptor,
  Instance,
  Native,
  type Place,
  type PythonCall,
} from "./objects.ts";

/** Past this many wrappers, a call is taken for one to unseen code. That ends cycles among them. */
export const MAX_HOPS = 8;

export const passing = (...positional: (Cell | undefined)[]): Arguments => ({ positional });

export function prepend(first: readonly (Cell | undefined)[], given: Arguments): Arguments {
  const { positional, spread, loose, named, mappings, hops = 0 } = given;
  return { positional: [...first, ...positional], spread, loose, named, mappings, hops: hops + 1 };
}

export class Calls {
  constructor(private readonly m: PythonMachine) {}

  /** What unseen code passes. */
  unknownArguments(): Arguments {
    return { positional: [], loose: this.m.cells.unknown, mappings: this.m.cells.unknown };
  }

  /** A further call that the language or the platform makes at this place. */
  within({ site, depth, hops = 0, step }: Place, result = new Cell()): PythonCall {
    const isPlain = step === undefined || step === Steps.call;
    return Object.assign(this.m.newCall(site, depth, isPlain ? Steps.implicit : step, result), { hops: hops + 1 });
  }

  call(callee: Cell | undefined, given: Arguments, place: Place, result = new Cell()): Cell {
    const call = this.within(place, result);
    this.m.cells.each(callee, (value) => this.invoke(value, call, given));
    return result;
  }

  invoke(value: Value, call: PythonCall, given: Arguments): void {
    const { m } = this;
    if (value.kind !== "thing" && value !== UNKNOWN) return;
    given.given ??= new Set();
    if (given.given.size === given.given.add(value).size) return;
    if (value.kind !== "thing") return void this.unseen(call, given);
    if (value.closure) return void this.enter(value.closure, call, given);
    if ((given.hops ?? 0) + (call.hops ?? 0) > MAX_HOPS) {
      m.escape(m.cells.only(value), call);
      return void this.unseen(call, given);
    }
    if (value instanceof Bound) return void this.invokeOn(value.target, value.receiver, call, given);
    if (value instanceof Instance) return void m.classes.special(value, "__call__", call, given);
    if (value instanceof Descriptor)
      return void m.cells.each(m.attributes.own(value, "__func__"), (each) => this.invoke(each, call, given));
    if (value instanceof Class) m.classes.call(value, call, given);
    else if (value instanceof Native) m.natives.call(value, call, given);
    else if (value instanceof Callable) value.run(call, given);
    // What `contextmanager` makes can decorate a function.
    else if (value instanceof Container && value.form === "generator") m.cells.flow(given.positional[0], call.result);
    else return;
    call.targets ||= 1;
  }

  /** Calls a function as a method. Its receivers at one call share one binding of the other arguments. */
  invokeOn(target: Thing, receiver: Cell, call: PythonCall, given: Arguments): void {
    given.receivers ??= new Map();
    const known = given.receivers.get(target);
    const receivers = known ?? new Cell();
    this.m.cells.flow(receiver, receivers);
    if (known) return;
    given.receivers.set(target, receivers);
    this.invoke(target, call, prepend([receivers], given));
  }

  /** A call to code that is not followed. */
  unseen(call: PythonCall, given: Arguments, result: Value = UNKNOWN): void {
    call.targets ||= 1;
    this.handOver(given, call);
    this.m.cells.add(call.result, result);
  }

  handOver(given: Arguments, place: Place): void {
    const { positional, spread, loose, named, mappings } = given;
    const { m } = this;
    if (given.isHandedOver) return;
    given.isHandedOver = true;
    const held = [spread && m.containers.iterate(spread, place), mappings && m.containers.values(mappings, place)];
    for (const cell of [...positional, loose, ...held, ...(named?.values() ?? [])]) m.escape(cell, place);
  }

  /** The argument at a position, or of a name. */
  argument(given: Arguments, at: number | undefined, name: string | undefined, place: Place): Cell | undefined {
    const { positional, spread, loose, named, mappings } = given;
    const { cells, containers } = this.m;
    if (at !== undefined && at < positional.length) return positional[at];
    if (name !== undefined && named?.has(name)) return named.get(name);
    return cells.union(
      at === undefined ? undefined : loose,
      at === undefined || !spread ? undefined : containers.unpack(spread, at - positional.length, place),
      name === undefined || !mappings ? undefined : containers.entry(mappings, name, place),
    );
  }

  /** Every positional argument from this one on. */
  rest({ positional, spread, loose }: Arguments, from: number, place: Place): Cell | undefined {
    return this.m.cells.union(...positional.slice(from), loose, spread && this.m.containers.iterate(spread, place));
  }

  /** The arguments without the first few. */
  after(given: Arguments, count: number, place: Place): Arguments {
    const { positional, spread, loose, named, mappings, hops = 0 } = given;
    const others = positional.length < count ? { loose: this.rest(given, count, place) } : { spread, loose };
    return { positional: positional.slice(count), ...others, named, mappings, hops: hops + 1 };
  }

  /** Runs a function as unseen code might. */
  runUnseen(closure: Closure, exit: Exit): void {
    const { m } = this;
    const frame = m.enterUnseen(closure, exit);
    for (const { variable } of frame.routine.parameters) m.cells.add(m.cellOf(variable, frame), UNKNOWN);
    m.escapes.escape(this.resultOf(frame), exit);
  }

  /** The generator that a call of this activation gives. */
  generatorOf(frame: Frame): Container {
    if (!frame.product) {
      frame.product = new Container("generator");
      this.m.heap.store(frame.product, ELEMENT, undefined);
      // What it returns goes to `yield from`, or out with `StopIteration`.
      this.m.escape(frame.returned, { site: { routine: frame.routine, line: frame.routine.line } });
    }
    return frame.product as Container;
  }

  /** A coroutine stands for what it returns. */
  private resultOf(frame: Frame): Cell {
    return frame.routine.isGenerator ? this.m.cells.only(this.generatorOf(frame)) : frame.returned;
  }

  private enter(closure: Closure, call: PythonCall, given: Arguments): void {
    const { m } = this;
    const frame = m.enter(call, closure, (entered) => m.cells.flow(this.resultOf(entered), call.result));
    const { parameters } = frame.routine;
    const bind = ({ variable, kind }: Parameter, at: number): void => {
      const cell = m.cellOf(variable, frame);
      if (kind === "positional" || kind === "named")
        return void m.cells.flow(this.argument(given, kind === "named" ? undefined : at, variable.name, call), cell);
      const container = m.containers.once(cell, kind === "rest" ? "tuple" : "dict");
      if (kind === "rest") return void this.collect(container, given, at, call);
      // A name that a parameter has lands here only if that parameter is positional only.
      for (const [name, value] of given.named ?? [])
        if (
          !parameters.some(
            (each) =>
              each.variable.name === name && each.kind !== "rest" && each.kind !== "named-rest" && !each.isUnnamed,
          )
        )
          m.heap.store(container, name, value);
      m.containers.include(container, given.mappings, call);
    };
    parameters.forEach(bind);
  }

  private collect(tuple: Container, given: Arguments, from: number, place: Place): void {
    const { heap } = this.m;
    given.positional.slice(from).forEach((value, at) => void heap.store(tuple, String(at), value));
    if (given.spread || given.loose) heap.store(tuple, ELEMENT, this.rest(given, given.positional.length, place));
  }
}
