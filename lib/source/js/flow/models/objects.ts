/** Models of `Object`, `Reflect`, `Function.prototype` and the built-ins that only look at their arguments. */
import { Steps } from "../../../calls/steps.ts";
import { fixedText } from "../../../flow/keys.ts";
import { Cell, ELEMENT, UNKNOWN } from "../../../flow/values.ts";
import { Accessor, type Arguments, after, allOf, Behaviour } from "../things.ts";
import type { Models, Use } from "./model.ts";

function defineAccessor(
  use: Use,
  objects: Cell | undefined,
  key: Cell | undefined,
  getter?: Cell,
  setter?: Cell,
): void {
  const { cells, properties } = use.runtime;
  const accessor = new Accessor();
  const stored = new Cell();
  cells.flow(getter, accessor.getter);
  cells.flow(setter, accessor.setter);
  for (const part of [getter, setter]) cells.each(part, () => cells.add(stored, accessor));
  cells.once(stored, () => properties.define(objects, key, stored, use.site));
  cells.once(setter, () => properties.noteSetter(objects, key, use.site));
}

function define(use: Use, objects: Cell | undefined, key: Cell | undefined, descriptors: Cell | undefined): void {
  use.runtime.properties.define(objects, key, use.get(descriptors, "value"), use.site);
  use.runtime.properties.reveal(objects, key);
  defineAccessor(use, objects, key, use.get(descriptors, "get"), use.get(descriptors, "set"));
  for (const flag of ["enumerable", "configurable", "writable"]) use.get(descriptors, flag);
}

function defineAll(use: Use, objects: Cell | undefined, descriptors: Cell | undefined): Cell | undefined {
  const { properties } = use.runtime;
  properties.eachOwn(descriptors, false, (source, name) =>
    define(use, objects, name, properties.get(source, name, use.site)),
  );
  return objects;
}

function descriptor(use: Use, objects: Cell | undefined, key: Cell | undefined): Cell {
  const { cells, properties } = use.runtime;
  const [value, get, set] = [new Cell(), new Cell(), new Cell()];
  properties.visit(objects, key, use.site, (owner, name) =>
    cells.each(owner ? properties.find(owner, name) : cells.unknown, (found) => {
      // Something unknown may be an accessor.
      if (!(found instanceof Accessor))
        for (const part of found === UNKNOWN && (!owner || owner.anyField) ? [value, get, set] : [value])
          cells.add(part, found);
      if (!(found instanceof Accessor)) return;
      cells.flow(found.getter, get);
      cells.flow(found.setter, set);
    }),
  );
  return use.object({ value, get, set });
}

function inspect(use: Use): Cell {
  for (const cell of [use.receiver, ...use.all()]) use.runtime.conversions.inspect(cell, use.site);
  return use.runtime.cells.unknown;
}

/** The arguments that are given as a list. */
const spread = (use: Use, at: number): Arguments => ({ positional: [], rest: use.listed(use.at(at)) });

const ownNames = (use: Use, hidden = false): Cell => use.runtime.properties.names(use.at(0), hidden, false);

function ownValues(use: Use): Cell {
  const { properties } = use.runtime;
  const values = new Cell();
  properties.eachOwn(use.at(0), false, (source, name) => properties.get(source, name, use.site, values));
  return values;
}

export const OBJECT_MODELS = {
  data: (use) => use.escape(use.receiver, ...use.all()),
  unseen: (use) => use.escape(use.receiver, ...use.all()),
  internal: (use) => use.escape(use.receiver),
  test: () => undefined,
  "has-own": (use) => use.convert(use.at(0)),
  has: (use) => use.convert(use.at(1)),
  describe: (use) => use.runtime.cells.unknown,
  number: (use) => use.convert(...use.all()),
  inspect,
  "inspect-with"(use) {
    const { cells, heap } = use.runtime;
    // Options may be functions, and one of them has every getter called.
    cells.each(use.at(1), (options) => {
      if (options.kind === "thing") heap.watch(options, ({ name }) => name === "getters" && use.escape(use.at(0)));
    });
    use.escape(use.at(1));
    return inspect(use);
  },
  stringify(use) {
    // A replacer is shown every part of the value.
    use.runtime.cells.each(use.at(1), (replacer) => replacer.kind !== "text" && use.escape(use.at(0), use.at(1)));
    return inspect(use);
  },
  error(use) {
    const isSuper = use.invocation.mode === "super";
    use.convert(use.at(0));
    const result = use.escape(use.at(1), isSuper ? use.receiver : undefined);
    return isSuper ? undefined : result;
  },
  "capture-stack"(use) {
    for (const name of ["name", "message"]) use.convert(use.get(use.at(0), name));
    use.put(use.at(0), "stack", use.runtime.cells.unknown);
  },
  wrap: (use) => (use.invocation.mode === "super" ? undefined : use.runtime.cells.union(use.at(0), use.object())),
  same: (use) => use.at(0),
  self: (use) => use.receiver,

  call: (use) => void use.runtime.calls.nested(use.invocation, use.receiver, use.at(0), after(use.invocation, 1), true),
  apply: (use) => void use.runtime.calls.nested(use.invocation, use.receiver, use.at(0), spread(use, 1), true),
  "reflect-apply": (use) => void use.runtime.calls.nested(use.invocation, use.at(0), use.at(1), spread(use, 2), true),
  "reflect-construct"(use) {
    const { calls, properties } = use.runtime;
    const result = calls.nested(use.invocation, use.at(0), undefined, spread(use, 1), true, "new");
    if (use.at(2)) properties.setParent(result, use.get(use.at(2), "prototype"), use.site);
  },
  bind(use) {
    const { calls, cells, platform } = use.runtime;
    const bound = after(use.invocation, 1);
    const fn = new Behaviour(
      (later) => {
        const given = bound.rest
          ? { positional: bound.positional, rest: cells.union(bound.rest, ...allOf(later)) }
          : { positional: [...bound.positional, ...later.positional], rest: later.rest };
        calls.nested(later, use.receiver, later.mode === "super" ? later.receiver : use.at(0), given, true, later.mode);
      },
      [use.receiver, ...use.all()],
    );
    fn.origin = platform.functions;
    return cells.only(fn);
  },
  "reflect-get"(use) {
    const { properties, cells } = use.runtime;
    const result = new Cell();
    properties.visit(use.at(0), use.at(1), use.site, (owner, name) =>
      cells.each(owner ? properties.find(owner, name) : cells.unknown, (value) =>
        properties.take(value, use.at(2) ?? owner, result, use.site),
      ),
    );
    return result;
  },
  "reflect-set"(use) {
    for (const target of [use.at(0), use.at(3)]) use.runtime.properties.set(target, use.at(1), use.at(2), use.site);
  },
  "reflect-delete": (use) => use.runtime.properties.remove(use.at(0), use.at(1)),

  assign(use) {
    for (const source of allOf(after(use.invocation, 1))) use.runtime.properties.copy(use.at(0), source, use.site);
    return use.at(0);
  },
  create(use) {
    const { cells, heap, properties } = use.runtime;
    const made = heap.create(use.at(0));
    properties.probe(made, use.site);
    return defineAll(use, cells.only(made), use.at(1));
  },
  define(use) {
    define(use, use.at(0), use.at(1), use.at(2));
    return use.at(0);
  },
  "define-all": (use) => defineAll(use, use.at(0), use.at(1)),
  "define-getter": (use) => defineAccessor(use, use.receiver, use.at(0), use.at(1)),
  "define-setter": (use) => defineAccessor(use, use.receiver, use.at(0), undefined, use.at(1)),
  descriptor: (use) => descriptor(use, use.at(0), use.at(1)),
  descriptors(use) {
    const { properties } = use.runtime;
    const all = use.object();
    properties.eachOwn(use.at(0), true, (source, name) =>
      properties.define(all, name, descriptor(use, source, name), use.site),
    );
    return all;
  },
  "get-parent": (use) => use.get(use.at(0), "__proto__"),
  "set-parent"(use) {
    use.runtime.properties.setParent(use.at(0), use.at(1), use.site);
    return use.at(0);
  },
  inherits(use) {
    use.runtime.properties.setParent(use.get(use.at(0), "prototype"), use.get(use.at(1), "prototype"), use.site);
    use.put(use.at(0), "super_", use.at(1));
  },
  keys: (use) => use.array(ownNames(use)),
  "all-keys": (use) => use.array(ownNames(use, true)),
  values: (use) => use.array(ownValues(use)),
  entries: (use) => use.array(use.array(ownNames(use), ownValues(use))),
  "from-entries"(use) {
    const [object, parts] = [use.object(), use.get(use.iterate(use.at(0)), ELEMENT)];
    use.runtime.properties.define(object, parts, parts, use.site);
    return object;
  },
  proxy(use) {
    const { properties, escapes, cells } = use.runtime;
    const traps = properties.get(use.at(1), properties.names(use.at(1), true, true), use.site);
    escapes.escape(traps, { site: use.site, step: Steps.callback });
    // With no trap in the way, the proxy is its target.
    return cells.union(use.at(0), use.escape(use.at(0), use.at(1)));
  },
  symbol(use) {
    use.convert(use.at(0));
    return use.runtime.cells.text(`@@${use.site.routine.module.name}:${use.site.line}`);
  },
  "symbol-for"(use) {
    const name = fixedText(use.at(0));
    return name === undefined ? use.runtime.cells.only(UNKNOWN) : use.runtime.cells.text(`@@${name}`);
  },
} satisfies Models;
