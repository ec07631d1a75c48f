/** The protocols that the language follows by itself: conversion to a primitive, iteration, awaiting and printing. */
import { JS_PLATFORM } from "../../../facts/javascript.ts";
import type { Site } from "../../calls/graph.ts";
import { ANY_FIELD } from "../../flow/heap.ts";
import { Cell, ELEMENT, type Thing, UNKNOWN, type Value } from "../../flow/values.ts";
import type { Runtime } from "./runtime.ts";
import { Accessor, argument, Behaviour, Container, VALUE } from "./things.ts";

const PRINTERS = ["toJSON", "@@nodejs.util.inspect.custom", "@@toStringTag"];
const CLASS_PRINTERS = ["name", "@@hasInstance"];

export class Conversions {
  private readonly converted = new Set<Thing | Cell>();
  private readonly inspected = new Set<Thing | Cell>();
  private readonly classes = new Set<Thing>();

  constructor(private readonly runtime: Runtime) {}

  toPrimitive(cell: Cell | undefined, site: Site): void {
    const { cells, heap } = this.runtime;
    if (!cell || (cell.passed < 0 && cell.values[0]?.kind !== "thing") || !isNew(this.converted, cell)) return;
    cells.each(cell, (value) => {
      if (value.kind !== "thing" || value.native !== undefined || !isNew(this.converted, value)) return;
      // An array converts its elements.
      if (value instanceof Container)
        return void this.runtime.soon(() => this.toPrimitive(heap.find(value, ELEMENT), site));
      for (const name of JS_PLATFORM.conversions) this.hook(value, name, site);
    });
  }

  /** Calls a method of the program's own, if the object has one, with arguments that are not known. */
  private hook(thing: Thing, name: string, site: Site, use?: (result: Cell) => void): void {
    const { cells, heap, calls, properties } = this.runtime;
    cells.each(heap.find(thing, name), (method) => {
      if (method.kind !== "thing") return;
      const [self, { unknown }] = [cells.only(thing), cells];
      if (method.closure)
        return void (use ?? ignore)(calls.implicit(cells.only(method), self, [unknown, unknown, unknown], site));
      if (method instanceof Accessor) this.runtime.escape(properties.read(thing, name, site), site);
      else if (method instanceof Behaviour) this.runtime.escape(cells.only(method), site);
      else this.consult(method, self, [], site);
    });
  }

  /**
   * A built-in may go through other members of its receiver. Where the program overrides one, all that it is given
   * escapes.
   */
  consult(builtin: Thing, receiver: Cell | undefined, given: (Cell | undefined)[], site: Site): void {
    const { cells, heap } = this.runtime;
    for (const name of JS_PLATFORM.consulted.get(builtin.native ?? "") ?? [])
      cells.each(receiver, (owner) => {
        if (owner.kind !== "thing" || owner.native !== undefined) return;
        cells.each(heap.find(owner, name), (member) => {
          if (!isCode(member)) return;
          for (const cell of [cells.only(member), cells.only(owner), ...given]) this.runtime.escape(cell, site);
        });
      });
  }

  /** As printing, comparing or serialising does: it reads all that a value holds, and calls nothing but hooks. */
  inspect(cell: Cell | undefined, site: Site): void {
    const { cells, heap, properties } = this.runtime;
    if (!cell || !isNew(this.inspected, cell)) return;
    this.toPrimitive(cell, site);
    const inspectThing = (thing: Thing): void => {
      for (const name of PRINTERS) this.hook(thing, name, site, (result) => this.inspect(result, site));
      // Printing an instance names its class.
      cells.each(heap.find(thing, "constructor"), (made) => {
        if (made.kind === "thing" && made.closure && isNew(this.classes, made))
          for (const name of CLASS_PRINTERS) this.hook(made, name, site);
      });
      heap.watch(thing, (field) => {
        if (field.isHidden) return;
        const stored = field === ANY_FIELD ? thing.anyField : field.cell;
        this.inspect(stored, site);
        cells.each(
          stored,
          (value) => value instanceof Accessor && this.inspect(properties.read(thing, field.name, site), site),
        );
      });
    };
    cells.each(cell, (value) => {
      if (value.kind === "thing" && value.native === undefined && isNew(this.inspected, value))
        this.runtime.soon(() => inspectThing(value));
    });
  }

  /** What `for ... of` or a spread takes from it. */
  iterate(cell: Cell | undefined, site: Site): Cell {
    const { cells, heap, calls, properties } = this.runtime;
    const elements = new Cell();
    let iterators: Cell | undefined;
    cells.each(cell, (value) => {
      if (value.kind !== "thing") return void cells.add(elements, UNKNOWN);
      if (value instanceof Container && value.prototype.native !== "Map.prototype")
        return void cells.flow(heap.find(value, ELEMENT), elements);
      if (!iterators) {
        iterators = new Cell();
        const steps = this.awaited(calls.implicitMethod(iterators, "next", [], site), site);
        calls.implicitMethod(iterators, "return", [], site);
        properties.named(steps, "done", site);
        properties.get(steps, cells.text("value"), site, elements);
      }
      for (const name of ["@@iterator", "@@asyncIterator"])
        calls.implicitMethod(cells.only(value), name, [], site, iterators);
    });
    return elements;
  }

  /** What awaiting it gives, which is never a promise. */
  awaited(cell: Cell | undefined, site: Site): Cell | undefined {
    const { cells, heap, calls } = this.runtime;
    if (!cell) return undefined;
    const [given, result] = [new Cell(), new Cell()];
    let resolve: Cell | undefined;
    cells.flow(cell, given);
    cells.each(given, (value) => {
      if (value instanceof Container && value.prototype.native === "Promise.prototype")
        return void cells.flow(heap.find(value, VALUE), result);
      cells.add(result, value);
      if (value.kind !== "thing" || value instanceof Container || value.native !== undefined) return;
      cells.each(heap.find(value, "then"), (then) => {
        if (then === UNKNOWN) cells.add(result, UNKNOWN);
        if (then.kind !== "thing") return;
        resolve ??= this.resolver(given);
        const callees = new Cell();
        this.runtime.properties.take(then, value, callees, site);
        calls.implicit(callees, cells.only(value), [resolve, cells.unknown], site);
      });
    });
    return result;
  }

  /** A function that adds its argument to a cell. */
  resolver(into: Cell): Cell {
    const { cells, platform } = this.runtime;
    const resolve = new Behaviour((invocation) => cells.flow(argument(invocation, 0), into));
    resolve.origin = platform.functions;
    return cells.only(resolve);
  }
}

/** Whether it runs some of the program when it is read or called. */
export const isCode = (value: Value): value is Thing =>
  value.kind === "thing" && (value.closure !== undefined || value instanceof Accessor || value instanceof Behaviour);

const ignore = (): void => {};

const isNew = <Item>(seen: Set<Item>, item: Item): boolean => seen.size < seen.add(item).size;
