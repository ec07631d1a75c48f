/** What a model of a built-in is given, and the few steps that most are made of. */
import type { ModelName } from "../../../../facts/javascript.ts";
import type { Site } from "../../../calls/graph.ts";
import { type Cell, ELEMENT } from "../../../flow/values.ts";
import type { ContainerKind } from "../platform.ts";
import type { Runtime } from "../runtime.ts";
import { allOf, argument, type Invocation } from "../things.ts";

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
    return this.get(this.receiver, ELEMENT);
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
    return this.invocation.mode === "super" ? this.receiver : this.make(kind, ELEMENT);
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
