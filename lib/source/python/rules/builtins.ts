/**
 * Models of the built-in functions and their like, so that what is merely counted, written or looped over does not
 * escape.
 */
import { PYTHON } from "../../../facts/python.ts";
import { Steps } from "../../calls/steps.ts";
import { Cell, ELEMENT, UNKNOWN } from "../../flow/values.ts";
import { LOCALS } from "../lower/expressions.ts";
import { passing } from "./calls.ts";
import type { PythonMachine } from "./machine.ts";
import { type Arguments, Class, Container, Instance, isOpaque, isText, type PythonCall, Super } from "./objects.ts";

/** One call of one of the platform's functions. */
export interface Use {
  m: PythonMachine;
  call: PythonCall;
  given: Arguments;
  /** The function's dotted name. */
  name: string;
  argument(at: number | undefined, name?: string): Cell | undefined;
  give(cell: Cell | undefined): void;
}

export type Model = (use: Use) => void;

const everything = ({ m, given, call }: Use): Cell | undefined =>
  m.cells.union(
    m.calls.rest(given, 0, call),
    ...(given.named?.values() ?? []),
    given.mappings && m.containers.values(given.mappings, call),
  );

const elements = ({ m, call, argument }: Use, at = 0): Cell | undefined =>
  m.containers.iterate(argument(at, "iterable"), call);

const isFixed = ({ spread, loose }: Arguments): boolean => !spread && !loose;

const sequence =
  (form: string): Model =>
  (use) => {
    if (form === "set") use.m.operators.hash(elements(use), use.call);
    use.m.containers.result(use.call, form, elements(use) ?? new Cell());
  };

function dictionary({ m, call, given }: Use, source: Cell | undefined): Container {
  const made = m.containers.result(call, "dict");
  m.containers.include(made, m.cells.union(source, given.mappings), call);
  for (const [key, value] of given.named ?? []) m.heap.store(made, key, value);
  return made;
}

/** The namespace of the code that calls. */
function namespace({ m, call, given, give }: Use): void {
  give(given.named?.get(LOCALS) ?? m.cells.only(m.reflection.viewOf(m.imports.objectOf(call.site.routine.module))));
}

/** What is handed over, apart from text and the built-in containers of it. */
function handOverObjects({ m, call }: Use, cell: Cell | undefined): void {
  m.cells.each(cell, (value) => value instanceof Instance && m.escape(m.cells.only(value), call));
}

export const BUILT_IN_MODELS: Record<string, Model> = {
  /** Looks at its arguments and gives a number, a boolean or nothing. */
  inspect: () => {},
  /** Gives plain data, which as an attribute of a class is no method. */
  data: ({ m, call, given }) => m.calls.unseen(call, given, m.natives.platform),
  /** A class that stands for its instances, since some of their methods have models. */
  instance: ({ m, call, given, name }) => m.calls.unseen(call, given, m.natives.named(name)),
  bare: (use) => use.m.cells.add(use.call.result, use.m.natives.platform),
  generic: (use) => {
    use.m.annotations.note(everything(use));
    use.m.calls.unseen(
      use.call,
      use.name.startsWith("typing.") && /(?:Var|Spec|Tuple|NewType)$/.test(use.name) ? passing() : use.given,
    );
  },
  /** Calls the special methods that the fact pack lists for it. */
  special: (use) => {
    const { m, call, given, name, argument, give } = use;
    const others = given.positional.length > 1 || !isFixed(given) ? [m.calls.rest(given, 1, call)] : [];
    const result = m.operators.send(argument(0), PYTHON.specialMethods.get(name) ?? [], others, call, true);
    if (!/\.(?:len|hash|int|float|bool|complex)$/.test(name)) give(result);
  },
  isinstance: ({ m, call, argument, name }) => {
    const types = m.cells.union(argument(1), m.operators.elementsOf(argument(1), call));
    m.operators.send(
      types,
      [name.endsWith("isinstance") ? "__instancecheck__" : "__subclasscheck__"],
      [argument(0)],
      call,
    );
    m.cells.each(
      types,
      (type) =>
        type instanceof Class &&
        m.calls.call(m.attributes.of(type, "__subclasshook__", call), passing(m.cells.unknown), call),
    );
  },
  str: (use) => {
    use.m.operators.write(use.argument(0, "object"), use.call);
    use.m.cells.add(use.call.result, { kind: "joined", parts: [use.argument(0, "object") ?? new Cell()] });
  },
  /** Writes its arguments, and gives text. */
  text: (use) => {
    use.m.operators.write(everything(use), use.call);
    use.give(use.m.anyText);
  },
  print: ({ m, call, given, argument }) => {
    m.operators.write(m.calls.rest(given, 0, call), call);
    for (const method of ["write", "flush"])
      m.attributes.callMethod(argument(undefined, "file"), method, m.calls.within(call), passing(m.anyText));
  },
  joinPath: (use) => {
    const { m, call, given } = use;
    handOverObjects(use, everything(use));
    m.cells.add(call.result, {
      kind: "joined",
      parts: [m.cells.unknown, isFixed(given) ? given.positional.at(-1) : m.cells.unknown],
    });
  },
  list: sequence("list"),
  set: sequence("set"),
  tuple: sequence("list"),
  dict: (use) => void dictionary(use, use.argument(0)),
  defaultdict: (use) => {
    const { m, call, argument } = use;
    m.containers.put(dictionary(use, argument(1)), m.cells.unknown, m.calls.call(argument(0), passing(), call), call);
  },
  fromkeys: (use) =>
    use.m.containers.put(use.m.containers.result(use.call, "dict"), elements(use), use.argument(1), use.call),
  sorted: (use) => {
    use.m.operators.order(elements(use), use.argument(undefined, "key"), use.call);
    use.m.containers.result(use.call, "list", elements(use));
  },
  extreme: (use) => {
    const { m, call, given, argument, give } = use;
    const isSeveral = given.positional.length > 1;
    const candidates = m.cells.union(
      isSeveral ? undefined : elements(use),
      isSeveral || !isFixed(given) ? m.calls.rest(given, 0, call) : undefined,
    );
    m.operators.order(candidates, argument(undefined, "key"), call);
    give(m.cells.union(candidates, argument(undefined, "default")));
  },
  sum: (use) => {
    const { m, call, argument } = use;
    m.cells.flow(argument(1, "start"), call.result);
    m.cells.flow(m.operators.binary("+", call.result, elements(use), call), call.result);
  },
  test: (use) => use.m.operators.test(elements(use), use.call),
  iter: (use) => {
    const { m, call, given, argument, give } = use;
    const called =
      given.positional.length > 1 || !isFixed(given) ? m.calls.call(argument(0), passing(), call) : undefined;
    m.containers.result(call, "iterator", m.cells.union(elements(use), called));
    give(m.operators.send(argument(0), ["__iter__", "__aiter__"], [], call));
  },
  next: ({ m, call, argument, give }) => give(m.cells.union(m.containers.next(argument(0), call), argument(1))),
  reversed: (use) => {
    const { m, call, argument, give } = use;
    give(m.operators.send(argument(0), ["__reversed__"], [], call));
    m.containers.result(
      call,
      "iterator",
      m.cells.union(elements(use), m.operators.send(argument(0), ["__getitem__"], [undefined], call)),
    );
  },
  enumerate: (use) =>
    void use.m.containers.result(use.call, "iterator", use.m.containers.tuple(undefined, elements(use))),
  zip: (use) => {
    const { m, call, given } = use;
    const row = isFixed(given)
      ? m.containers.tuple(...given.positional.map((each) => m.containers.iterate(each, call)))
      : m.cells.only(m.containers.create("list", m.containers.iterate(m.calls.rest(given, 0, call), call)));
    m.containers.result(call, "iterator", row);
  },
  chain: ({ m, call, given }) =>
    void m.containers.result(call, "iterator", m.containers.iterate(m.calls.rest(given, 0, call), call)),
  flatten: (use) =>
    void use.m.containers.result(use.call, "iterator", use.m.containers.iterate(elements(use), use.call)),
  map: ({ m, call, given, argument }) => {
    const columns = given.positional.slice(1).map((each) => m.containers.iterate(each, call));
    const loose = isFixed(given) ? undefined : m.containers.iterate(m.calls.rest(given, 1, call), call);
    const results = m.calls.call(argument(0), { positional: columns, loose }, call);
    // A function where an iterable belongs is a mistake, but the platform was handed it.
    m.cells.each(m.calls.rest(given, 1, call), (value) => {
      if (value.kind === "thing" && value.closure)
        m.calls.call(m.cells.only(value), m.calls.unknownArguments(), { ...call, step: Steps.callback }, results);
    });
    m.containers.result(call, "iterator", results);
  },
  filter: (use) => {
    const { m, call, argument } = use;
    m.operators.test(m.cells.union(elements(use, 1), m.calls.call(argument(0), passing(elements(use, 1)), call)), call);
    m.containers.result(call, "iterator", elements(use, 1));
  },
  reduce: (use) => {
    const { m, call, argument, give } = use;
    give(m.cells.union(elements(use, 1), argument(2, "initial")));
    m.calls.call(argument(0), passing(call.result, elements(use, 1)), call, call.result);
  },
  range: (use) => void use.m.containers.result(use.call, "list"),
  slice: (use) => use.m.calls.unseen(use.call, use.given, use.m.natives.slice),
  first: ({ argument, give }) => give(argument(0)),
  second: ({ m, argument, give }) => {
    m.annotations.note(argument(0, "typ"));
    give(argument(1, "val"));
  },
  /** A copy stands for its original, unless the object has a say in how it is copied. */
  copy: (use) => {
    const { m, call, argument, give, name } = use;
    const seen = new Cell();
    m.cells.flow(argument(0, "x"), seen);
    m.cells.each(seen, (value) => {
      if (value instanceof Container && name.endsWith("deepcopy"))
        m.cells.flow(m.containers.valuesOf(value, call), seen);
      else if (value instanceof Instance) m.escape(m.cells.only(value), call);
    });
    m.cells.each(seen, (value) => value instanceof Instance && m.cells.add(call.result, UNKNOWN));
    give(argument(0, "x"));
  },
  getattr: ({ m, call, argument, give, name }) =>
    give(m.cells.union(m.reflection.read(argument(0), argument(1), call, name.includes(".object.")), argument(2))),
  hasattr: ({ m, call, argument }) => void m.reflection.read(argument(0), argument(1), call),
  setattr: ({ m, call, argument, name }) =>
    m.reflection.write(argument(0), argument(1), argument(2), call, name.includes(".object.")),
  delattr: ({ m, call, argument }) => m.reflection.delete(argument(0), argument(1), call),
  globals: namespace,
  vars: (use) => {
    const { m, call, given, argument, give } = use;
    if (given.positional.length === 0) namespace(use);
    give(m.attributes.read(argument(0), "__dict__", call));
  },
  dir: ({ m, call, given, argument }) => {
    const list = m.containers.result(
      call,
      "list",
      m.containers.iterate(m.operators.send(argument(0), ["__dir__"], [], call), call),
    );
    if (given.positional.length === 0) m.heap.store(list, ELEMENT, m.anyText);
    m.cells.each(argument(0), (value) => {
      m.heap.store(list, ELEMENT, m.reflection.namesOf(value));
      if (value.kind === "thing" && !(value instanceof Instance))
        m.heap.store(
          list,
          ELEMENT,
          m.containers.iterate(m.calls.call(m.attributes.own(value, "__dir__"), passing(), call), call),
        );
    });
  },
  type: ({ m, call, given, argument }) => {
    if (given.positional.length !== 1) m.classes.fromParts(undefined, call, given, call.result);
    if (given.positional.length < 2) m.cells.each(argument(0), (value) => m.reflection.typeOf(value, call.result));
  },
  super: ({ m, call, argument }) => m.cells.add(call.result, new Super(argument(0), argument(1))),
  new: ({ m, call, given, argument }) => {
    const rest = m.calls.after(given, 1, call);
    m.cells.each(argument(0), (type) => {
      if (type instanceof Class) m.classes.allocate(type, call, rest, call.result);
      else if (type === m.natives.type) m.classes.fromParts(undefined, call, rest, call.result);
      else if (isOpaque(type)) m.calls.unseen(call, rest);
    });
  },
  construct: ({ m, call, given, argument }) =>
    m.cells.each(argument(0), (type) => {
      if (type instanceof Class) m.classes.construct(type, call, m.calls.after(given, 1, call));
      else if (!isText(type) && type.kind !== "thing") m.calls.unseen(call, given);
    }),
  annotations: (use) => {
    use.m.annotations.read(use.call);
    use.m.calls.unseen(use.call, use.name.endsWith("hints") ? passing() : use.given);
  },
};
