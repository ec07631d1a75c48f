/**
 * Subscripts and iteration, of the built-in containers and of anything else. Text keys and the positions of a tuple
 * are kept apart; the elements of a list are not. A copy of a mapping only refers to it.
 */
import { ANY_FIELD } from "../../flow/heap.ts";
import { ANY_TEXT, fixedText, type Spelling } from "../../flow/keys.ts";
import { Cell, ELEMENT, type Thing, UNKNOWN, type Value } from "../../flow/values.ts";
import { passing } from "./calls.ts";
import type { PythonMachine } from "./machine.ts";
import { Class, Container, Instance, isOpaque, isText, Native, type Place, type PythonCall } from "./objects.ts";

/** Past this many, the keys of a dictionary are any text. */
const MAX_KEYS = 64;

type Visitor = (key: string | undefined, value: Cell | undefined) => void;

export class Containers {
  private readonly iterated = new Map<Cell, Cell>();
  private readonly held = new Map<Cell, Container>();

  constructor(private readonly m: PythonMachine) {}

  create(form: string, elements?: Cell): Container {
    const container = new Container(form);
    if (elements) this.m.heap.store(container, ELEMENT, elements);
    return container;
  }

  tuple(...positions: (Cell | undefined)[]): Cell {
    const tuple = new Container("tuple");
    positions.forEach((value, at) => void this.m.heap.store(tuple, String(at), value));
    return this.m.cells.only(tuple);
  }

  /** The one container that is made for a cell, and is in it. */
  once(cell: Cell, form: string): Container {
    return this.held.getOrInsertComputed(cell, () => {
      const container = new Container(form);
      this.m.cells.add(cell, container);
      return container;
    });
  }

  /** The container of this form that a call gives. */
  result(call: PythonCall, form: string, elements?: Cell): Container {
    call.made ??= new Map();
    const container = call.made.getOrInsertComputed(form, () => new Container(form)) as Container;
    if (elements) this.m.heap.store(container, ELEMENT, elements);
    this.m.cells.add(call.result, container);
    return container;
  }

  /** What a loop over it gives. */
  iterate(cell: Cell | undefined, place: Place): Cell | undefined {
    if (!cell) return undefined;
    const { cells, classes } = this.m;
    return this.m.derive(this.iterated, cell, (value, result) => {
      if (value instanceof Container)
        cells.flow(value.form === "dict" ? this.keysOf(value, place) : this.valuesOf(value, place), result);
      else if (value instanceof Instance || value instanceof Class) {
        for (const name of ["__iter__", "__aiter__"])
          cells.flow(this.next(classes.send(value, name, passing(), place), place), result);
        classes.unless(value, "__iter__", () => classes.send(value, "__getitem__", passing(undefined), place, result));
      } else this.m.opaqueInto(value, result);
    });
  }

  /** What `next` gives. */
  next(cell: Cell | undefined, place: Place): Cell {
    const result = new Cell();
    this.m.cells.each(cell, (value) => {
      if (value instanceof Container) this.m.cells.flow(this.valuesOf(value, place), result);
      else if (value instanceof Instance)
        for (const name of ["__next__", "__anext__"])
          this.m.cells.flow(
            this.m.operators.awaited(this.m.classes.send(value, name, passing(), place), place),
            result,
          );
      else this.m.opaqueInto(value, result);
    });
    return result;
  }

  /** What unpacking gives at a position. */
  unpack(cell: Cell | undefined, at: number, place: Place): Cell {
    const { cells } = this.m;
    const result = new Cell();
    cells.each(cell, (value) => {
      if (value instanceof Container && value.form === "tuple") cells.flow(this.position(value, at), result);
      else if (value.kind === "thing") cells.flow(this.iterate(cells.only(value), place), result);
      else this.m.opaqueInto(value, result);
    });
    return result;
  }

  /** What a mapping has under one text. */
  entry(cell: Cell, key: string, place: Place): Cell {
    return cell === this.m.cells.unknown ? cell : this.item(cell, this.m.cells.text(key), place);
  }

  /** What a mapping has under any key. */
  values(cell: Cell | undefined, place: Place, result = new Cell()): Cell {
    this.m.cells.each(cell, (value) => {
      if (value instanceof Container) this.m.cells.flow(this.valuesOf(value, place), result);
      else if (value instanceof Instance)
        this.m.classes.send(value, "__getitem__", passing(this.keysOfInstance(value, place)), place, result);
      else this.m.opaqueInto(value, result);
    });
    return result;
  }

  /** `index` is the key, where that is a number in the source. */
  item(cell: Cell | undefined, key: Cell | undefined, place: Place, index?: number | "slice"): Cell {
    const { m } = this;
    const result = new Cell();
    let call: PythonCall | undefined;
    const given = passing(index === "slice" ? m.cells.unknown : key);
    m.cells.each(cell, (value) => {
      if (value instanceof Container) {
        if (index === "slice")
          m.cells.flow(this.valuesOf(value, place), m.heap.store(this.once(result, "list"), ELEMENT, undefined).cell);
        else if (index !== undefined && index >= 0 && value.form === "tuple")
          m.cells.flow(this.position(value, index), result);
        else this.read(value, key, place, result);
      } else if (value instanceof Instance || value instanceof Class) {
        call ??= m.calls.within(place, result);
        m.classes.special(value, "__getitem__", call, given);
        if (value instanceof Class) m.classes.subscript(value, key, place, result);
      } else if (value instanceof Native && m.natives.isGeneric(value)) {
        m.cells.add(result, value);
        m.annotations.note(key);
      } else {
        if (isOpaque(value)) m.escape(key, place);
        m.opaqueInto(value, result);
      }
    });
    return result;
  }

  setItem(cell: Cell | undefined, key: Cell | undefined, stored: Cell | undefined, place: Place): void {
    const { m } = this;
    m.cells.each(cell, (value) => {
      if (value instanceof Container) this.put(value, key, stored, place);
      else if (value instanceof Instance || value instanceof Class)
        m.classes.send(value, "__setitem__", passing(key, stored), place);
      else if (isOpaque(value)) m.calls.handOver(passing(key, stored), place);
    });
  }

  read(container: Container, key: Cell | undefined, place: Place, result: Cell): void {
    const { cells } = this.m;
    if (container.form !== "dict") {
      // The key may be a slice that was made elsewhere, whose result is a sequence again.
      if (key && key.passed >= 0)
        cells.each(key, (value) => value === this.m.natives.slice && cells.add(result, container));
      return void cells.flow(this.valuesOf(container, place), result);
    }
    if (fixedText(key) === undefined && !container.facade) {
      cells.flow(this.at(container, ELEMENT, place), result);
      this.m.operators.hash(key, place);
    }
    this.spell(container, key, (spelling) =>
      cells.flow(
        typeof spelling === "string" ? this.at(container, spelling, place) : this.valuesOf(container, place),
        result,
      ),
    );
  }

  put(container: Container, key: Cell | undefined, value: Cell | undefined, place: Place): void {
    const { cells, heap } = this.m;
    if (container.form !== "dict") return void heap.store(container, ELEMENT, value);
    if (fixedText(key) === undefined && !container.facade) {
      heap.store(container, ELEMENT, value);
      cells.flow(key, container.keys);
      this.m.operators.hash(key, place);
    }
    this.spell(container, key, (spelling) => {
      if (typeof spelling === "string") this.putAt(container, spelling, value, place);
      else if (spelling.shape === undefined || !container.facade) this.putAt(container, undefined, value, place);
    });
  }

  putAt(container: Container, key: string | undefined, value: Cell | undefined, place: Place): void {
    if (container.facade) container.facade.put(key, value, place);
    else if (key !== undefined) this.m.heap.store(container, key, value);
    else this.m.cells.flow(value, this.m.heap.anyField(container));
  }

  /** Gives a dictionary the entries of mappings, or of sequences of pairs. */
  include(target: Container, source: Cell | undefined, place: Place): void {
    const { cells } = this.m;
    if (source && target.facade)
      return void this.entries(source, place, (key, value) => this.putAt(target, key, value, place));
    cells.each(source, (value) => {
      if (value === target) return;
      if (value === UNKNOWN || (value instanceof Container && value.form === "dict"))
        return cells.add(this.includesOf(target), value);
      if (value.kind !== "thing") return;
      const pairs = this.iterate(cells.only(value), place);
      this.put(target, this.unpack(pairs, 0, place), this.unpack(pairs, 1, place), place);
      if (value instanceof Instance)
        this.put(target, this.keysOfInstance(value, place), this.values(cells.only(value), place), place);
    });
  }

  /** Tells `visit` of every entry of these mappings. */
  entries(source: Cell | undefined, place: Place, visit: Visitor, seen = new Set<Value>()): void {
    const { cells, heap } = this.m;
    cells.each(source, (value) => {
      if (seen.size === seen.add(value).size || isText(value)) return;
      if (value.kind !== "thing") return visit(undefined, cells.unknown);
      if (!(value instanceof Container) || value.form !== "dict") {
        const copy = this.create("dict");
        this.include(copy, cells.only(value), place);
        return this.entries(cells.only(copy), place, visit, seen);
      }
      const owner = value.facade?.owner;
      if (owner && !(owner instanceof Instance || owner instanceof Class || owner.closure))
        return visit(undefined, this.valuesOf(value, place));
      const holder: Thing = owner ?? value;
      heap.watch(holder, (field) => {
        if (field === ANY_FIELD) visit(undefined, holder.anyField);
        else if (field.name !== ELEMENT) visit(field.name, field.cell);
      });
      this.entries(this.includesOf(value), place, visit, seen);
    });
  }

  valuesOf(container: Container, place: Place): Cell {
    const { cells, heap, imports } = this.m;
    if (container === imports.registry) return container.facade?.values(place) as Cell;
    return this.view(container, " values", (result) => {
      if (container.facade) return cells.flow(container.facade.values(place), result);
      heap.watch(container, (field) => cells.flow(field === ANY_FIELD ? container.anyField : field.cell, result));
      if (container.form === "dict") this.values(this.includesOf(container), place, result);
    });
  }

  keysOf(container: Container, place: Place): Cell {
    const { cells, heap } = this.m;
    return this.view(container, " keys", (result) => {
      if (container.facade) return cells.flow(container.facade.keys, result);
      cells.flow(container.keys, result);
      const names: Value = { kind: "names", of: container, hidden: true, inherited: false };
      let count = 0;
      const isLarge = (container.fields?.size ?? 0) > MAX_KEYS;
      heap.watch(container, () =>
        isLarge || count++ > MAX_KEYS ? cells.flow(this.m.anyText, result) : cells.add(result, names),
      );
      cells.flow(this.iterate(this.includesOf(container), place), result);
    });
  }

  view(container: Container, name: string, fill: (result: Cell) => void): Cell {
    const known = container.views.get(name);
    if (known) return known;
    const result = new Cell();
    container.views.set(name, result);
    this.m.soon(() => fill(result));
    return result;
  }

  /** Only a namespace is worth spelling a built key out for. */
  private spell(container: Container, key: Cell | undefined, listener: (spelling: Spelling) => void): void {
    if (container.facade) return void this.m.spell(key, listener);
    let isAny = false;
    this.m.cells.each(key, (value) => {
      if (isAny) return;
      isAny = value.kind !== "text";
      listener(value.kind === "text" ? value.text : ANY_TEXT);
    });
  }

  private at(container: Container, key: string, place: Place): Cell {
    const { cells, attributes } = this.m;
    return this.view(container, `=${key}`, (result) => {
      if (container.facade) return cells.flow(key === ELEMENT ? undefined : container.facade.item(key, place), result);
      cells.flow(attributes.own(container, key), result);
      cells.each(this.includesOf(container), (each) =>
        cells.flow(each instanceof Container ? this.at(each, key, place) : cells.unknown, result),
      );
    });
  }

  private position(tuple: Container, at: number): Cell {
    const { cells, attributes } = this.m;
    return this.view(tuple, `#${at}`, (result) => {
      for (const name of [String(at), ELEMENT]) cells.flow(attributes.own(tuple, name), result);
    });
  }

  private includesOf(container: Container): Cell {
    container.includes ??= new Cell();
    return container.includes;
  }

  private keysOfInstance(instance: Instance, place: Place): Cell | undefined {
    return this.iterate(this.m.classes.send(instance, "keys", passing(), place), place);
  }
}
