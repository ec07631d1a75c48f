/** Models of the standard library's decorators and wrappers. */
import type { Cell, Thing } from "../../flow/values.ts";
import type { Model, Use } from "./builtins.ts";
import { passing, prepend } from "./calls.ts";
import { type Arguments, Callable, Class, Descriptor, isOpaque, type PythonCall } from "./objects.ts";

function descriptor(form: Descriptor["form"], fields: string[]): Model {
  return ({ m, call, argument }) => {
    const made = new Descriptor(form);
    fields.forEach((field, at) => void m.heap.store(made, field, argument(at, field)));
    m.cells.add(call.result, made);
  };
}

/** A decorator that may first be called with options alone. */
function withOptions(use: Use, decorate: (call: PythonCall, target: Cell | undefined) => void): void {
  const { m, call, argument } = use;
  const target = argument(0);
  decorate(call, target);
  if (target?.values.some((value) => value.kind === "thing")) return;
  const decorator = new Callable((later, given) => decorate(later, m.calls.argument(given, 0, undefined, later)));
  const found = m.calls.within(call);
  // With an argument, only what it turns out to be says which it is.
  if (!target) return void m.cells.add(call.result, decorator);
  m.cells.each(target, (value) => (value.kind === "thing" ? found.targets++ : m.cells.add(call.result, decorator)));
  m.expectTarget(found, () => m.cells.add(call.result, decorator));
}

function wrap({ m }: Use, call: PythonCall, wrapper: Cell | undefined, wrapped: Cell | undefined): void {
  m.cells.each(wrapper, (value) => {
    if (isOpaque(value)) m.escape(wrapped, call);
    else if (value.kind === "thing") {
      m.heap.store(value, "__wrapped__", wrapped);
      for (const name of ["__name__", "__module__"]) m.heap.store(value, name, m.attributes.read(wrapped, name, call));
    }
  });
  m.cells.flow(wrapper, call.result);
}

function partial(binds: boolean): Model {
  return ({ m, call, given, argument }) => {
    const target = argument(0);
    const held = m.calls.after(given, 1, call);
    const keywords = m.containers.create("dict");
    const run = (later: PythonCall, more: Arguments): void => {
      const [self, rest] = binds
        ? [[m.calls.argument(more, 0, undefined, later)], m.calls.after(more, 1, later)]
        : [[], more];
      const joined = prepend([...self, ...held.positional], rest);
      if (held.spread || held.loose)
        Object.assign(joined, {
          positional: [...self, ...held.positional],
          spread: undefined,
          loose: m.cells.union(m.calls.rest(held, held.positional.length, call), m.calls.rest(rest, 0, later)),
        });
      joined.mappings = m.cells.union(m.cells.only(keywords), rest.mappings);
      m.cells.each(target, (value) => m.calls.invoke(value, later, joined));
    };
    const made: Thing = new Callable(run, binds);
    m.heap.store(made, "func", target);
    m.heap.store(made, "args", m.cells.only(m.containers.create("list", m.calls.rest(held, 0, call))));
    for (const [key, value] of held.named ?? []) m.heap.store(keywords, key, value);
    m.containers.include(keywords, held.mappings, call);
    m.heap.store(made, "keywords", m.cells.only(keywords));
    m.cells.add(call.result, made);
  };
}

export const WRAPPING_MODELS: Record<string, Model> = {
  staticmethod: descriptor("staticmethod", ["__func__"]),
  classmethod: descriptor("classmethod", ["__func__"]),
  property: descriptor("property", ["fget", "fset", "fdel"]),
  partial: partial(false),
  partialmethod: partial(true),
  /** Gives back what it decorates, or something that does the same. */
  decorator: (use) => withOptions(use, (call, target) => use.m.cells.flow(target, call.result)),
  wraps: (use) => {
    const { m, call, argument } = use;
    m.cells.add(
      call.result,
      new Callable((later, given) =>
        wrap(use, later, m.calls.argument(given, 0, undefined, later), argument(0, "wrapped")),
      ),
    );
  },
  updateWrapper: (use) => wrap(use, use.call, use.argument(0, "wrapper"), use.argument(1, "wrapped")),
  dataclass: (use) => {
    const { m } = use;
    withOptions(use, (call, target) => {
      m.cells.flow(target, call.result);
      m.cells.each(target, (type) => {
        if (type instanceof Class)
          m.heap.store(
            type,
            "__init__",
            m.cells.only(new Callable((later, given) => m.instances.initialiseRecord(type, later, given), true)),
          );
      });
    });
  },
  field: ({ m, call, argument, give }) => {
    give(argument(undefined, "default"));
    m.escape(argument(undefined, "metadata"), call);
    m.calls.call(argument(undefined, "default_factory"), passing(), call, call.result);
  },
};
