/** Operators and the other things that the language does itself, with the special methods that each may call. */
import { PYTHON } from "../../../facts/python.ts";
import { fixedText } from "../../flow/keys.ts";
import { Cell, ELEMENT, type Frame, UNKNOWN, type Value } from "../../flow/values.ts";
import type { NodeOf } from "../../ir.ts";
import { passing } from "./calls.ts";
import type { PythonMachine } from "./machine.ts";
import { SENT, templateOf } from "./methods.ts";
import { Class, Container, Instance, isOpaque, isText, Native, type Place } from "./objects.ts";

const MAX_COMPARED_DEPTH = 2;

const isObject = (value: Value): value is Instance | Class => value instanceof Instance || value instanceof Class;

export class Operators {
  /** Objects that were compared with something unknown. They escape once a class that compares has. */
  readonly compared: Cell;
  private readonly done = new Map<string, Set<Cell>>();
  private readonly awaits = new Map<Cell, Cell>();

  constructor(private readonly m: PythonMachine) {
    this.compared = m.cells.unbounded();
  }

  evaluate(node: NodeOf<"primitive">, frame: Frame, place: Place): Cell | undefined {
    const { m } = this;
    const { cells, containers, classes, heap } = m;
    const { name } = node;
    if (name === "class") return classes.define(node, frame, place);
    if (name === "postponed annotation")
      return void m.annotations.postpone(() => node.operands.map((each) => m.evaluate(each, frame)));
    const operands = node.operands.map((each) => m.evaluate(each, frame));
    const [first, second, third] = operands;
    const key = node.operands[1];
    const number = key?.op === "constant" && typeof key.value === "number" ? key.value : undefined;
    const isSlice = key?.op === "primitive" && key.name === "slice";
    switch (name) {
      case "either":
        return cells.union(...operands);
      case "opaque":
        return cells.unknown;
      case "item":
        return containers.item(first, second, place, isSlice ? "slice" : number);
      case "set item":
        return void containers.setItem(
          first,
          second,
          isSlice ? cells.union(third, containers.iterate(third, place)) : third,
          place,
        );
      case "delete item":
        return void this.send(first, ["__delitem__"], [second], place);
      case "delete":
        return void m.attributes.delete(first, fixedText(second) as string, place);
      case "slice":
        for (const each of operands) m.escape(each, place);
        return cells.only(m.natives.slice);
      case "append":
        return void cells.each(first, (list) =>
          list instanceof Container ? heap.store(list, ELEMENT, second) : m.escape(second, place),
        );
      case "iterate":
        return containers.iterate(first, place);
      case "unpack":
        return number === undefined ? containers.iterate(first, place) : containers.unpack(first, number, place);
      case "match value":
        return cells.union(containers.values(first, place), this.send(first, ["get"], [m.anyText, undefined], place));
      case "match argument":
        return cells.union(
          first,
          m.reflection.read(
            first,
            containers.iterate(m.attributes.read(second, "__match_args__", place), place),
            place,
          ),
        );
      case "isinstance":
        return void this.send(second, ["__instancecheck__"], [first], place);
      case "yield":
      case "yield from": {
        const generator = m.calls.generatorOf(frame);
        const sent = m.attributes.own(generator, SENT);
        heap.store(generator, ELEMENT, name === "yield" ? first : containers.iterate(first, place));
        if (name === "yield") return sent;
        m.escape(sent, place);
        return cells.unknown;
      }
      case "await":
        return this.awaited(first, place);
      case "enter":
      case "async enter":
        return this.enter(first, name === "enter" ? "__enter__" : "__aenter__", place);
      case "exit":
      case "async exit":
        return void this.awaited(
          this.send(
            first,
            [name === "exit" ? "__exit__" : "__aexit__"],
            [cells.unknown, cells.unknown, cells.unknown],
            place,
          ),
          place,
        );
      case "exception": {
        const raised = new Cell();
        cells.each(cells.union(...operands), (value) => {
          if (value instanceof Class) m.calls.call(cells.only(value), passing(), place, raised);
          else cells.add(raised, value);
        });
        return raised;
      }
      case "annotation":
      case "default":
        return void m.annotations.note(first);
      case "str":
        this.write(first, place);
        return first;
      case "format":
        for (const each of operands) this.write(each, place);
        return m.anyText;
      case "not":
        return void this.test(first, place);
      case "in":
      case "not in":
        return void this.contains(second, first, place);
      case "concat":
        if (
          node.operands.length !== 2 ||
          node.operands.some((each) => each.op === "primitive" && /^(?:str|format)$/.test(each.name))
        )
          return cells.only({ kind: "joined", parts: operands });
        return this.binary("+", first, second, place);
      default:
        if (PYTHON.comparisons.has(name)) return this.compare(name, first, second, place);
        if (name.startsWith("unary")) return this.send(first, [PYTHON.operators.get(name) as string], [], place, true);
        return PYTHON.operators.has(name.replace(/=$/, "")) ? this.binary(name, first, second, place) : undefined;
    }
  }

  /** Calls special methods on the objects that a cell holds. An unknown one is handed the arguments. */
  send(
    cell: Cell | undefined,
    names: readonly string[],
    given: (Cell | undefined)[],
    place: Place,
    keepsUnknown = false,
  ): Cell | undefined {
    if (!cell) return undefined;
    const { m } = this;
    const result = new Cell();
    const sent = names.map((name) => ({ name, given: passing(...given), call: m.calls.within(place, result) }));
    m.cells.each(cell, (value) => {
      if (isObject(value)) for (const each of sent) m.classes.special(value, each.name, each.call, each.given);
      else if (isOpaque(value) && keepsUnknown) m.cells.add(result, UNKNOWN);
    });
    return result;
  }

  test(cell: Cell | undefined, place: Place): void {
    this.once("test", cell, ["__bool__", "__len__"], place);
  }

  hash(cell: Cell | undefined, place: Place): void {
    this.once("hash", cell, ["__hash__"], place);
  }

  /** Turns values into text. A container is written with its elements. */
  write(cell: Cell | undefined, place: Place): void {
    const { m } = this;
    this.once("write", cell, ["__str__", "__repr__"], place, (value) => {
      if (value instanceof Container && !value.facade) this.write(m.containers.valuesOf(value, place), place);
      else if (value instanceof Instance) m.classes.send(value, "__format__", passing(m.anyText), place);
    });
  }

  awaited(cell: Cell | undefined, place: Place): Cell | undefined {
    const { m } = this;
    return (
      cell &&
      m.derive(this.awaits, cell, (value, result) => {
        m.cells.add(result, value);
        if (value instanceof Container && value.form === "generator") m.cells.add(result, UNKNOWN);
        if (!(value instanceof Instance)) return;
        const driven = m.classes.send(value, "__await__", passing(), place);
        m.escape(driven, place);
        m.cells.each(driven, () => m.cells.add(result, UNKNOWN));
      })
    );
  }

  order(elements: Cell | undefined, key: Cell | undefined, place: Place): void {
    const compared = this.m.cells.union(elements, key && this.m.calls.call(key, passing(elements), place));
    this.compare("<", compared, compared, place);
  }

  compare(
    operator: string,
    left: Cell | undefined,
    right: Cell | undefined,
    place: Place,
    depth = 0,
  ): Cell | undefined {
    const { m } = this;
    const [names = [], mirrored = []] = PYTHON.comparisons.get(operator) ?? [];
    const result = new Cell();
    const side = (
      self: Cell | undefined,
      other: Cell | undefined,
      methods: readonly string[],
      isLeft: boolean,
    ): void => {
      if (!self || fixedText(self) !== undefined) return;
      let sent: Cell | undefined;
      let elements: Cell | undefined;
      m.cells.each(self, (value) => {
        if (isObject(value) && !sent) {
          sent = this.send(self, methods, [other], place);
          m.cells.flow(sent, result);
        } else if (value === UNKNOWN) m.cells.flow(other, this.compared);
        else if (
          value instanceof Container &&
          isLeft &&
          other &&
          depth < MAX_COMPARED_DEPTH &&
          !value.facade &&
          value.form !== "generator"
        ) {
          if (!elements) {
            elements = new Cell();
            this.compare(operator, elements, this.elementsOf(other, place), place, depth + 1);
          }
          m.cells.flow(m.containers.valuesOf(value, place), elements);
        }
      });
    };
    side(left, right, names, true);
    side(right, left, mirrored, false);
    return result;
  }

  /** `operator` ends in `=` for an augmented assignment. */
  binary(operator: string, left: Cell | undefined, right: Cell | undefined, place: Place): Cell {
    const { m } = this;
    const { cells, containers, heap } = m;
    const isInPlace = operator.endsWith("=");
    const symbol = isInPlace ? operator.slice(0, -1) : operator;
    const word = PYTHON.operators.get(symbol) as string;
    const result = new Cell();
    const joined: Value = { kind: "joined", parts: [left, right] };
    const merge = (container: Container, into: Container): void => {
      if (container.form === "dict" && into.form === "dict") containers.include(into, cells.only(container), place);
      else heap.store(into, ELEMENT, containers.iterate(cells.only(container), place));
    };
    let copy: { list?: Container; dict?: Container } | undefined;
    const combine = (container: Container): void => {
      copy ??= {};
      const form = container.form === "dict" ? "dict" : "list";
      copy[form] ??= containers.create(form);
      cells.add(result, copy[form]);
      merge(container, copy[form]);
    };
    const side = (self: Cell | undefined, other: Cell | undefined, names: string[], isLeft: boolean): void => {
      let isSent = false;
      cells.each(self, (value) => {
        if (isObject(value) && !isSent) {
          isSent = true;
          cells.flow(this.send(self, names, [other], place), result);
        }
        if (symbol === "|" && (value instanceof Class || (value instanceof Native && m.natives.isGeneric(value))))
          cells.add(result, value);
        else if (value instanceof Container && isLeft && isInPlace && value.form !== "tuple") {
          cells.add(result, value);
          if (value.form === "dict") containers.include(value, other, place);
          else heap.store(value, ELEMENT, containers.iterate(other, place));
        } else if (value instanceof Container && symbol !== "%") {
          combine(value);
          // A dictionary's view combines with anything iterable.
          if (value.form === "iterator" && copy?.list) heap.store(copy.list, ELEMENT, containers.iterate(other, place));
        } else if (isText(value)) this.text(symbol, value, isLeft, joined, other, place, result);
        else if (isOpaque(value) && (symbol !== "+" || fixedText(other) === undefined)) {
          if (isLeft) cells.add(result, UNKNOWN);
          else if (symbol !== "%")
            cells.each(other ?? cells.unknown, (each) => !isText(each) && cells.add(result, UNKNOWN));
          if (isLeft || symbol !== "%") m.escape(other, place);
        }
      });
    };
    side(left, right, isInPlace ? [`__i${word}__`, `__${word}__`] : [`__${word}__`], true);
    side(right, left, [`__r${word}__`], false);
    return result;
  }

  private text(
    symbol: string,
    value: Value,
    isLeft: boolean,
    joined: Value,
    other: Cell | undefined,
    place: Place,
    result: Cell,
  ): void {
    const { m } = this;
    if (symbol === "+") m.cells.add(result, joined);
    else if (symbol === "*") m.cells.flow(m.anyText, result);
    else if (symbol === "%" && isLeft) {
      this.write(other, place);
      m.cells.each(
        other,
        (each) =>
          each instanceof Instance && this.write(m.classes.send(each, "__getitem__", passing(m.anyText), place), place),
      );
      if (value.kind === "text") m.cells.add(result, templateOf(m, value.text, /%(?:.*%)?(?:\([^)]*\))?[-#+ \d.*]*./s));
      else m.cells.flow(m.anyText, result);
    }
  }

  private contains(collection: Cell | undefined, wanted: Cell | undefined, place: Place): void {
    const { m } = this;
    const elements = new Cell();
    this.hash(wanted, place);
    this.compare("==", wanted, elements, place, MAX_COMPARED_DEPTH);
    m.cells.each(collection, (value) => {
      const search = (thing: Container | Instance | Class): void =>
        m.cells.flow(m.containers.iterate(m.cells.only(thing), place), elements);
      if (value instanceof Container) search(value);
      else if (value === UNKNOWN) m.cells.flow(wanted, this.compared);
      else if (isObject(value)) {
        m.classes.send(value, "__contains__", passing(wanted), place);
        m.classes.unless(value, "__contains__", () => search(value));
      }
    });
  }

  /** What the built-in containers among these hold. */
  elementsOf(cell: Cell | undefined, place: Place): Cell {
    const result = new Cell();
    this.m.cells.each(
      cell,
      (value) =>
        value instanceof Container &&
        !value.facade &&
        this.m.cells.flow(this.m.containers.valuesOf(value, place), result),
    );
    return result;
  }

  /** A generator here was made by `contextmanager`. */
  private enter(cell: Cell | undefined, name: string, place: Place): Cell {
    const { m } = this;
    const result = new Cell();
    m.cells.each(cell, (value) => {
      if (value instanceof Container) m.cells.flow(m.containers.valuesOf(value, place), result);
      else if (isObject(value))
        m.cells.flow(this.awaited(m.classes.send(value, name, passing(), place), place), result);
      else m.opaqueInto(value, result);
    });
    return result;
  }

  private once(
    kind: string,
    cell: Cell | undefined,
    names: readonly string[],
    place: Place,
    also?: (value: Value) => void,
  ): void {
    const done = this.done.getOrInsertComputed(kind, () => new Set());
    if (!cell || fixedText(cell) !== undefined || done.size === done.add(cell).size) return;
    this.m.cells.each(cell, (value) => {
      if (value.kind !== "thing") return;
      const alone = this.m.cells.only(value);
      if (alone !== cell) return this.once(kind, alone, names, place, also);
      if (isObject(value)) for (const name of names) this.m.classes.send(value, name, passing(), place);
      also?.(value);
    });
  }
}
