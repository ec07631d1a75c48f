/**
 * Models of the functions that import by name, load a file or evaluate text. What cannot be spelt out goes to `Loader`.
 */
import { Steps } from "../../calls/steps.ts";
import { ANY_FIELD } from "../../flow/heap.ts";
import { ANY_TEXT, type Spelling } from "../../flow/keys.ts";
import { Cell, UNKNOWN } from "../../flow/values.ts";
import { LOCALS } from "../lower/expressions.ts";
import type { Model, Use } from "./builtins.ts";
import { passing } from "./calls.ts";
import { SPEC } from "./imports.ts";
import { Container, isOpaque, ModuleGroup, ModuleObject } from "./objects.ts";
import { PLUGIN_MODELS } from "./plugins.ts";

/** Evaluated text may evaluate text in turn, itself included. */
const MAX_EVALUATIONS = 2000;
const NO_MODULE = /[/:<>\n]/;

/** Imports by a name that may be relative to one of `packages`. */
function importNamed(use: Use, names: Cell | undefined, packages?: Cell): { first: Cell; last: Cell } {
  const { m, call } = use;
  const [first, last] = [new Cell(), new Cell()];
  const imported = m.loader.importedBy(call.site);
  m.cells.each(last, (each) =>
    each instanceof ModuleGroup
      ? m.cells.flow(each.members, imported)
      : each instanceof ModuleObject && m.cells.add(imported, each),
  );
  const absolute = (name: Spelling): void => {
    if (NO_MODULE.test(typeof name === "string" ? name : name.prefix + name.suffix)) return;
    if (typeof name === "string") {
      const imported = name ? m.imports.import(name, call) : undefined;
      m.cells.flow(imported?.first, first);
      return void m.cells.flow(imported?.last, last);
    }
    const top = /^([^.]+)\./.exec(name.prefix)?.[1];
    const group = m.loader.computed(name, names, call);
    m.cells.add(last, group);
    if (name.shape === undefined && !(top && m.finder.known(top).length > 0)) m.cells.add(last, m.natives.platform);
    m.cells.flow(top ? m.imports.import(top, call).first : m.cells.only(m.loader.loadedFor(call)), first);
  };
  m.keys.spell(names, (name) => {
    const start = typeof name === "string" ? name : name.prefix;
    if (!start.startsWith(".")) absolute(name);
    if (!start.startsWith(".") && (start || typeof name === "string" || name.shape !== undefined)) return;
    m.keys.spell(packages, (base) => {
      const level = /^\.*/.exec(start)?.[0].length ?? 0;
      const tail = start.slice(level);
      if (typeof base !== "string") return void (base.shape === undefined && absolute(ANY_TEXT));
      const head = base
        .split(".")
        .slice(0, level > 1 ? 1 - level : undefined)
        .join(".");
      if (typeof name === "string") absolute(tail ? `${head}.${tail}` : head);
      else if (name.shape === undefined || tail || name.suffix)
        absolute({ prefix: `${head}.${tail}`, suffix: name.suffix });
    });
  });
  return { first, last };
}

function evaluate({ m, call, given, argument, name, give }: Use): void {
  const { cells, imports } = m;
  const text = argument(0, "source");
  const own = cells.only(m.reflection.viewOf(imports.objectOf(call.site.routine.module)));
  const explicit = name.startsWith("builtins.") ? argument(1, "globals") : undefined;
  const namespaces = new Cell();
  for (const each of [explicit, argument(2, "locals"), given.named?.get(LOCALS)]) cells.flow(each, namespaces);
  // A namespace that is passed may be `None`.
  const passed = m.calls.within(call);
  cells.each(explicit, () => passed.targets++);
  if (explicit) m.expectTarget(passed, () => cells.flow(own, namespaces));
  else cells.flow(own, namespaces);
  const unknown = (): void => {
    spelt.targets++;
    m.loader.evaluated(text, namespaces, call);
    cells.add(call.result, UNKNOWN);
  };
  const spelt = m.calls.within(call);
  const hear = (spelling: Spelling): void => {
    if (typeof spelling === "string") return void run(spelling);
    if (spelling.shape === undefined) return void unknown();
    // Any part that is not constant may be a number, which matters where it completes a name.
    m.expectTarget(spelt, unknown);
    if (/\w$/.test(spelling.prefix) || /^\w/.test(spelling.suffix))
      m.graph.minorBlind(m.spot("eval", call.site, "evaluates text as code"), () => m.escape(namespaces, call));
  };
  const run = (spelling: string): void => {
    spelt.targets++;
    if (m.evaluations++ > MAX_EVALUATIONS) return void unknown();
    const { module } = call.site.routine;
    const source = m.sources.snippet(module, name.endsWith("eval") ? `_ = (${spelling.trim()}\n)` : spelling);
    if (source.fault !== undefined) return;
    const object = imports.create(imports.objectOf(module).location, source);
    object.namespaces = namespaces;
    m.graph.reach(source.top, Steps.call, call.site);
    for (const each of source.globals.keys())
      m.heap.store(object, each, each === "_" ? undefined : m.containers.entry(namespaces, each, call));
    m.heap.watch(object, (field) => {
      if (field === ANY_FIELD) m.containers.setItem(namespaces, cells.unknown, object.anyField, call);
      else if (field.name === "_" && name.endsWith("eval")) give(field.cell);
      else m.containers.setItem(namespaces, cells.text(field.name), field.cell, call);
    });
  };
  m.keys.spell(text, hear);
}

function loadFile(at: number, keyword: string, asMain: boolean): Model {
  return ({ m, call, given, argument }) => {
    m.calls.unseen(call, given);
    const paths = argument(at, keyword);
    m.keys.spell(paths, (path) => {
      if (typeof path !== "string" && path.shape !== undefined && !path.suffix) return;
      const spot = { code: "computed-import", site: call.site, what: "loads a file as a module" };
      const isVague = typeof path !== "string" && /^(?:\.py)?$/.test(path.suffix);
      const take = (modules: Cell): void => {
        m.escape(modules, call);
        if (asMain) m.cells.each(modules, (each) => each instanceof ModuleObject && m.imports.runAsMain(each));
      };
      if (isVague) return take(m.loader.computed(ANY_TEXT, paths, call).members);
      m.graph.blind(spot, () => {
        const files = m.loader.filesAt(path);
        // It is then some file that was not analysed.
        if (files.length === 0) m.loader.evaluated(paths, undefined, call);
        for (const each of files) take(m.cells.only(m.imports.load(each, call.site, Steps.load)));
      });
    });
  };
}

export const LOADING_MODELS: Record<string, Model> = {
  importModule: (use) => use.give(importNamed(use, use.argument(0, "name"), use.argument(1, "package")).last),
  /** Imports the packages around the module. The module itself waits for something that could run a spec. */
  findSpec: (use) => {
    const { m, call, given, argument } = use;
    m.calls.unseen(call, given);
    m.keys.spell(argument(0, "name"), (name) => {
      const parent = /^([^.].*)\.[^.]*$/.exec(typeof name === "string" ? name : name.prefix)?.[1];
      if (parent) importNamed(use, m.cells.text(parent));
    });
    m.imports.whenImported(SPEC, () =>
      m.escape(importNamed(use, argument(0, "name"), argument(1, "package")).last, call),
    );
  },
  /** Reads a package's data, for which it imports the package. */
  resources: (use) => {
    const { m, call, given, argument } = use;
    const names = new Cell();
    m.cells.each(
      m.cells.union(argument(0, "package"), argument(undefined, "anchor")),
      (value) => value.kind !== "thing" && m.cells.add(names, value),
    );
    importNamed(use, names);
    m.calls.unseen(call, passing(m.calls.rest(given, 1, call)));
  },
  fromSpec: ({ m, call, given }) => {
    m.calls.unseen(call, given);
    m.imports.want(SPEC);
  },
  import: (use) => {
    const { m, call, given, argument, give } = use;
    const isRelative = given.positional.length > 4 || given.named?.has("level");
    const { first, last } = importNamed(use, argument(0, "name"));
    const wanted = argument(3, "fromlist");
    const found = m.cells.union(last, isRelative ? relatives(use) : undefined);
    give(found);
    if (!wanted?.values.some((each) => each instanceof Container && each.fields)) give(first);
    m.keys.spell(m.containers.iterate(wanted, call), (name) => {
      if (typeof name === "string") m.imports.submodule(found, name, call, false);
      else if (name.shape === undefined)
        m.cells.each(
          found,
          (each) =>
            each instanceof ModuleObject &&
            m.loader.computed({ prefix: `${each.location.name}.${name.prefix}`, suffix: name.suffix }, undefined, call),
        );
    });
  },
  runModule: (use) => {
    const { m, call, given, argument } = use;
    const { last } = importNamed(use, argument(0, "mod_name"));
    const run = (modules: Cell): void =>
      m.cells.each(modules, (each) => {
        if (each instanceof ModuleObject) m.imports.runAsMain(each);
        else if (each instanceof ModuleGroup) run(each.members);
      });
    for (const modules of [last, m.imports.submodule(last, "__main__", call, false)]) {
      run(modules);
      m.escape(modules, call);
    }
    m.calls.unseen(call, given);
  },
  evaluate,
  /** Takes a statement and its set-up, each as text or as a function. */
  time: (use) => {
    const { m, call, given, argument } = use;
    const texts = new Cell();
    const code = m.cells.union(argument(0, "stmt"), argument(1, "setup"));
    m.cells.each(code, (value) => (value.kind !== "thing" || isOpaque(value)) && m.cells.add(texts, value));
    evaluate({ ...use, argument: (_, name) => (name === "source" ? texts : argument(undefined, "globals")) });
    m.calls.unseen(call, given);
  },
  specFromFile: loadFile(1, "location", false),
  runPath: loadFile(0, "path_name", true),
  ...PLUGIN_MODELS,
  /** Runs what it finds in `__main__`, and with discovery in the target's tests. */
  runTests: ({ m, call, given, name }) => {
    m.calls.unseen(call, given);
    m.escape(m.containers.entry(m.cells.only(m.imports.registry), "__main__", call), call);
    if (
      name.startsWith("doctest") ||
      given.positional.length > 0 ||
      given.named?.has("module") ||
      !name.endsWith("main")
    )
      m.loader.evaluated(undefined, undefined, call);
  },
  /** Runs text that is typed or stored somewhere, in `__main__`. */
  interpret: ({ m, call, given }) => {
    m.calls.unseen(call, given);
    m.loader.evaluated(undefined, undefined, call);
  },
  anyModule: ({ m, call, give }) => {
    give(m.cells.only(m.loader.loadedFor(call)));
    m.calls.unseen(call, passing());
  },
  changePath: ({ m, call }) => m.imports.widenSearch(call),
  foreign: ({ m, call, given }) => {
    m.calls.unseen(call, given);
    m.graph.blind(
      {
        code: "native-extension",
        site: call.site,
        what: "loads a native library, which may call whatever it is handed",
      },
      () => {},
    );
  },
};

/** With a level, `__import__` looks in the packages around the module. */
function relatives(use: Use): Cell {
  const { m, call, argument } = use;
  const result = new Cell();
  const packages = m.imports.objectOf(call.site.routine.module).location.name.split(".");
  m.keys.spell(argument(0, "name"), (name) => {
    for (let depth = 1; depth <= packages.length; depth++) {
      const head = packages.slice(0, depth).join(".");
      if (typeof name !== "string")
        m.cells.add(result, m.loader.computed({ ...name, prefix: `${head}.${name.prefix}` }, undefined, call));
      else for (const each of m.loader.named(`${head}.${name}`)) m.cells.add(result, m.imports.load(each, call.site));
    }
  });
  return result;
}
