/** Models of arrays, iterators, maps and sets. All of a collection's elements are one field. */
import { Cell, ELEMENT } from "../../../flow/values.ts";
import { Container, KEY, SENT, VALUE } from "../things.ts";
import type { Models, Use } from "./model.ts";

/** Calls the callback with each element. One that names things by its argument is followed for each name apart. */
function visit(
  use: Use,
  elements: Cell = use.elements(),
  callees = use.at(0),
  receiver = use.at(1),
  isSet = false,
): Cell {
  const { runtime } = use;
  const { cells } = runtime;
  const results = new Cell();
  const run = (callee: Cell, element: Cell): void =>
    cells.flow(use.callBack(callee, [element, isSet ? element : undefined, use.receiver], receiver), results);
  const others = new Cell();
  run(others, elements);
  cells.each(callees, (callee) => {
    const routine = callee.kind === "thing" ? callee.closure?.routine : undefined;
    const [first] = routine?.parameters ?? [];
    if (routine && first && runtime.isKeyedBy(routine.body, first.variable))
      runtime.split(elements, routine.size, (part) => run(cells.only(callee), part));
    else cells.add(others, callee);
  });
  return results;
}

/** The values, with each array among them replaced by its elements: once, or at any depth. */
function flatten(use: Use, values: (Cell | undefined)[], isDeep = false): Cell {
  const { cells, heap } = use.runtime;
  const [given, flat] = [new Cell(), new Cell()];
  for (const value of values) cells.flow(value, given);
  cells.each(given, (value) => {
    const isArray = value instanceof Container && value.prototype.native === "Array.prototype";
    if (value.kind === "thing" && (isArray || !value.closure))
      cells.flow(heap.find(value, ELEMENT), isDeep ? given : flat);
    // `flat` may stop above an array.
    if (!isArray || isDeep) cells.add(flat, value);
  });
  return flat;
}

const iterator = (use: Use, ...values: (Cell | undefined)[]): Cell => use.make("Iterator", ELEMENT, ...values);

/** An iterator's result. That of an async generator comes in a promise. */
function step(use: Use, value: Cell | undefined): Cell | undefined {
  const result = use.object({ value });
  return use.runtime.cells.union(result, use.make("Promise", VALUE, result));
}

function made(use: Use, target: Cell | undefined): Cell | undefined {
  return use.invocation.mode === "super" ? undefined : target;
}

export const COLLECTION_MODELS = {
  array(use) {
    use.inherited();
    const target = use.constructed("Array");
    use.put(target, ELEMENT, ...use.all());
    return made(use, target);
  },
  "array-from"(use) {
    use.inherited();
    const elements = use.runtime.cells.union(use.iterate(use.at(0)), use.listed(use.at(0))) as Cell;
    return use.array(elements, visit(use, elements, use.at(1) ?? new Cell(), use.at(2)));
  },
  each: (use) => void visit(use),
  "set-each": (use) => void visit(use, use.elements(), use.at(0), use.at(1), true),
  find(use) {
    visit(use);
    return use.elements();
  },
  filter(use) {
    visit(use);
    return use.array(use.elements());
  },
  map: (use) => use.array(visit(use)),
  "flat-map": (use) => use.array(flatten(use, [visit(use)])),
  reduce(use) {
    const { cells } = use.runtime;
    const [total, elements] = [new Cell(), use.elements()];
    cells.flow(use.invocation.positional.length > 1 ? use.at(1) : cells.union(use.at(1), elements), total);
    cells.flow(use.callBack(use.at(0), [total, elements, undefined, use.receiver]), total);
    return total;
  },
  sort(use) {
    const elements = use.elements();
    use.convert(use.callBack(use.at(0), [elements, elements]));
    if (!use.isFunction(0)) use.convert(elements);
    return use.receiver;
  },
  push(use) {
    const { cells, properties } = use.runtime;
    for (const value of use.all()) if (value) properties.set(use.receiver, cells.text(ELEMENT), value, use.site);
  },
  search: (use) => void use.elements(),
  add(use) {
    use.put(use.receiver, ELEMENT, use.at(0));
    return use.receiver;
  },
  splice(use) {
    use.put(use.receiver, ELEMENT, ...use.all().slice(Math.min(1, use.invocation.positional.length)));
    return use.array(use.elements());
  },
  slice(use) {
    use.convert(...use.all());
    return use.array(use.elements());
  },
  take(use) {
    use.convert(...use.all());
    return use.elements();
  },
  concat: (use) => use.array(flatten(use, [use.receiver, ...use.all()])),
  flat: (use) => use.array(flatten(use, [use.elements()], true)),
  elements: (use) => iterator(use, use.elements()),
  pairs: (use) => iterator(use, use.array(use.elements())),
  next(use) {
    use.put(use.receiver, SENT, use.at(0));
    return step(use, use.elements());
  },
  finish: (use) => step(use, use.runtime.cells.union(use.elements(), use.at(0))),

  "new-set"(use) {
    const target = use.constructed("Set");
    use.put(target, ELEMENT, use.iterate(use.at(0)));
    return made(use, target);
  },
  "new-map"(use) {
    const [target, parts] = [use.constructed("Map"), use.get(use.iterate(use.at(0)), ELEMENT)];
    for (const name of [KEY, VALUE]) use.put(target, name, parts);
    return made(use, target);
  },
  "map-get": (use) => use.get(use.receiver, VALUE),
  "map-set"(use) {
    use.put(use.receiver, KEY, use.at(0));
    use.put(use.receiver, VALUE, use.at(1));
    return use.receiver;
  },
  "map-each": (use) =>
    void use.callBack(use.at(0), [use.get(use.receiver, VALUE), use.get(use.receiver, KEY), use.receiver], use.at(1)),
  "map-keys": (use) => iterator(use, use.get(use.receiver, KEY)),
  "map-values": (use) => iterator(use, use.get(use.receiver, VALUE)),
  "map-entries": (use) => iterator(use, use.array(use.get(use.receiver, KEY), use.get(use.receiver, VALUE))),
} satisfies Models;
