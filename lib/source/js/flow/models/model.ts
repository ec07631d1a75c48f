/** What a model of a built-in is given, and the few steps that most are made of. */
import type { ModelName } from "../../../../facts/javascript.ts";
import type { Site } from "../../../calls/graph.ts";
import { type Cell, ELEMENT } from "../../../flow/values.ts";
import type { ContainerKind } from "../platform.ts";
import type { Runtime } from "../runtime.ts";
import { allOf, argument, Container, type Invocation } from "../things.ts";

export class Use {
  readonly site: Site;
  readonly receiver: Cell | undefined;

  constructor(
    readonly runtime: Runtime,
    readonly invocation: Invocation,
  ) {
    this.site = invocation.call.site;
    this.receiver = invocation.receiver;
  }

  at(position: number): Cell | undefined {
    return argument(this.invocation, position);
  }

  /** Whether an argument is sure to be a function, as one that is written in place is. */
  isFunction(position: number): boolean {
    const cell = this.at(position);
    const only = cell && cell.passed < 0 ? cell.values[0] : undefined;
    return only?.kind === "thing" && only.closure !== undefined;
  }

  all(): (Cell | undefined)[] {
    return allOf(this.invocation);
  }

  get(objects: Cell | undefined, name: string): Cell {
    return this.runtime.properties.named(objects, name, this.site);
  }

  put(objects: Cell | undefined, name: string, ...values: (Cell | undefined)[]): void {
    const { properties, cells } = this.runtime;
    for (const value of values) if (value) properties.define(objects, cells.text(name), value, this.site);
  }

  /** The receiver's. */
  elements(): Cell {
    return this.listed(this.receiver);
  }

  /** The elements of an array, or of any object that has a `length`. */
  listed(lists: Cell | undefined): Cell {
    const { cells, properties } = this.runtime;
    cells.each(lists, (list) => {
      if (list.kind === "thing" && !(list instanceof Container)) properties.read(list, "length", this.site);
    });
    return this.get(lists, ELEMENT);
  }

  /** Turns values into numbers or names. */
  convert(...cells: (Cell | undefined)[]): void {
    for (const cell of cells) this.runtime.conversions.toPrimitive(cell, this.site);
  }

  iterate(cell: Cell | undefined): Cell {
    return this.runtime.conversions.iterate(cell, this.site);
  }

  /** A new container that holds these in one field. */
  make(kind: ContainerKind, name: string, ...values: (Cell | undefined)[]): Cell {
    const { platform, heap, cells } = this.runtime;
    const thing = platform.container(kind);
    for (const value of values) heap.store(thing, name, value);
    return cells.only(thing);
  }

  array(...values: (Cell | undefined)[]): Cell {
    return this.make("Array", ELEMENT, ...values);
  }

  object(fields: Record<string, Cell | undefined> = {}): Cell {
    const { platform, heap, cells } = this.runtime;
    const thing = platform.object();
    for (const [name, value] of Object.entries(fields)) heap.declare(thing, name, value);
    return cells.only(thing);
  }

  /** What a constructor fills: the instance of a subclass, or else a new container. */
  constructed(kind: ContainerKind): Cell | undefined {
    if (this.invocation.mode !== "super") return this.make(kind, ELEMENT);
    // Built-ins go through what a subclass overrides, and make more instances of it.
    this.escape(this.receiver);
    return this.receiver;
  }

  /** A static method makes an instance of the class that it is called on, which may be the program's. */
  inherited(): void {
    const { cells } = this.runtime;
    cells.each(this.receiver, (made) => {
      if (made.kind !== "thing" || !made.closure) return;
      cells.flow(this.escape(cells.only(made), ...this.all()), this.invocation.call.result);
    });
  }

  callBack(callees: Cell | undefined, positional: (Cell | undefined)[], receiver?: Cell): Cell {
    return this.runtime.calls.nested(this.invocation, callees, receiver, { positional });
  }

  escape(...cells: (Cell | undefined)[]): Cell {
    for (const cell of cells) this.runtime.escape(cell, this.site);
    return this.runtime.cells.unknown;
  }
}

/** It returns the call's result, if that is more than a number or a boolean. */
export type Model = ((use: Use) => Cell | undefined) | ((use: Use) => void);

export type Models = Partial<Record<ModelName, Model>>;
