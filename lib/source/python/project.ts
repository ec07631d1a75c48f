/** A Python application with its installed dependencies: its entry points, and what proofs about it rely on. */
import type { Assumption } from "../../trace/vocabulary.ts";
import type { CallGraph } from "../calls/graph.ts";
import { Steps } from "../calls/steps.ts";
import { ANY_FIELD } from "../flow/heap.ts";
import type { Cell } from "../flow/values.ts";
import type { Dependency, EntryPoint, Exported, Mode, Project } from "../front-end.ts";
import type { Module } from "../ir.ts";
import { exportedBy } from "./exports.ts";
import type { Start } from "./layout/entries.ts";
import { isScript } from "./layout/environment.ts";
import type { Location } from "./layout/finder.ts";
import { passing } from "./rules/calls.ts";
import { PythonMachine } from "./rules/machine.ts";
import { isSpecial, ModuleObject, type Place } from "./rules/objects.ts";
import type { Sources } from "./sources.ts";

const SHOWN_NAMES = 8;

const ALWAYS: Assumption[] = [
  {
    code: "python-standard-library",
    message:
      "Python's standard library is not analysed: it may call whatever it is handed, and imports by " +
      "name only where the fact pack says so",
  },
  {
    code: "python-introspection",
    message:
      "no function is found through the garbage collector, the locals of a stack frame, closure " +
      "cells, a debugger or an error that the interpreter raises",
  },
  {
    code: "python-imported-loaders",
    message:
      "a function such as import_module, which a module only imports and calls, is not fetched from " +
      "that module by a computed name or through unseen code",
  },
  { code: "started-programs", message: "the programs that this one starts are not analysed" },
];

function listed(names: Iterable<string>): string {
  const sorted = [...names].sort();
  return (
    sorted.slice(0, SHOWN_NAMES).join(", ") +
    (sorted.length > SHOWN_NAMES ? ` and ${sorted.length - SHOWN_NAMES} more` : "")
  );
}

export class PythonProject implements Project {
  readonly entries: EntryPoint[];
  private readonly roots: { start: Start; location: Location }[];
  private relied: Assumption[] = [];

  constructor(
    private readonly sources: Sources,
    private readonly mode: Mode,
  ) {
    const { finder } = sources;
    const roots = sources.starts.flatMap((start) => {
      if ("file" in start) return [{ start, location: finder.ofFile(start.file) }];
      const [first = "", ...rest] = start.reference.module.split(".");
      const found = rest.reduce(
        (parents, part) => parents.flatMap((each) => finder.child(each, part)),
        finder.top(first),
      );
      return found.filter(({ file }) => file).map((location) => ({ start: start as Start, location }));
    });
    this.roots = roots.some(({ start }) => start.kind !== "startup") ? roots : [];
    this.entries = this.roots.map(({ start, location }) => ({
      kind: start.kind,
      routine: sources.module(location.file as string).top,
    }));
  }

  files(): readonly string[] {
    return this.sources.environment.files();
  }

  owns(path: string): boolean {
    return isScript(this.sources.environment.tree, path);
  }

  module(path: string): Module {
    return this.sources.module(path);
  }

  exported(packageName: string, name: string | undefined): Exported | undefined {
    return exportedBy(this.sources, packageName, name);
  }

  dependencies(): Dependency[] {
    return this.sources.distributions().map(({ name, version, hasPrograms }) => ({
      ecosystem: "PyPI",
      name,
      version,
      sink: name,
      hasPrograms,
    }));
  }

  assumptions(): Assumption[] {
    return [...ALWAYS, ...this.relied];
  }

  solve(graph: CallGraph): void {
    const m = new PythonMachine(graph, this.mode, this.sources);
    const objects = this.roots.map(({ location }) => m.imports.load(location, undefined, Steps.entry));
    this.roots.forEach(({ start }, at) => {
      const object = objects[at] as ModuleObject;
      const place = { site: { routine: this.module(object.location.file as string).top, line: 1 }, depth: 0 };
      if (start.kind === "program" || start.kind === "declared") m.imports.runAsMain(object);
      if (at === 0) m.widening.watch(graph, place.site);
      m.soon(() => {
        if (start.kind === "export") publish(m, object, place);
        if (!("reference" in start) && start.kind !== "served") return;
        const path = ("reference" in start ? start.reference.attribute : start.attribute)?.split(".") ?? [];
        const target = path.reduce<Cell | undefined>(
          (owner, name) => m.attributes.read(owner, name, place),
          m.cells.only(object),
        );
        if (start.kind === "script") m.escape(m.calls.call(target, passing(), place), place);
        else m.escapes.escape(target, { site: place.site, step: Steps.export });
      });
    });
    try {
      m.solve();
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      const site = { routine: (this.entries[0] as EntryPoint).routine, line: 1 };
      graph.everything ??= {
        code: "analysis-limit",
        site,
        what: "starts a program whose objects are nested too deeply to follow",
      };
    }
    const { trusted, absent } = m.loader;
    const known = m.libraries.relied;
    const relied: [boolean, string, string][] = [
      [
        trusted.size > 0,
        "python-computed-names",
        `what ${listed(trusted)} imports or finds by a computed name, or evaluates, ` +
          "uses only its own package, the target's modules, and modules that the program's code or settings mention",
      ],
      [
        known.size > 0,
        "python-library-facts",
        `what ${listed(known)} imports by a computed name, evaluates or unpickles stays within the fact pack's bounds`,
      ],
      [
        absent.size > 0,
        "python-absent-modules",
        `what is imported and not installed (${listed(absent)}) stays so, or uses only what it is ` +
          "handed or told by name",
      ],
      [
        m.assumed.has("pickles"),
        "python-pickles",
        "what dependencies unpickle names only objects that this program hands to the standard library",
      ],
    ];
    this.relied = relied.filter(([holds]) => holds).map(([, code, message]) => ({ code, message }));
  }
}

/** A module offers the names that have no leading underscore, and those in its `__all__`. */
function publish(m: PythonMachine, module: ModuleObject, place: Place): void {
  const exit = { site: place.site, step: Steps.export };
  const offer = (cell: Cell | undefined): void =>
    m.cells.each(cell, (value) => {
      // A module that it merely imports is not part of its surface, and one that is public is an entry itself.
      if (value.kind === "thing" && !(value instanceof ModuleObject)) m.escapes.thing(value, exit);
      else if (
        value instanceof ModuleObject &&
        value !== module &&
        isPrivate(value) &&
        m.loader.isOwn({ site: { routine: value.source?.top ?? place.site.routine, line: 1 } })
      )
        m.escapes.thing(value, exit);
    });
  m.heap.watch(module, (field) => {
    if (field === ANY_FIELD) offer(module.anyField);
    else if (!field.name.startsWith("_") || isSpecial(field.name)) offer(field.cell);
  });
  const names = m.containers.iterate(m.attributes.own(module, "__all__"), place);
  if (module.source?.exports) for (const name of module.source.exports) offer(m.attributes.of(module, name, place));
  else offer(m.reflection.read(m.cells.only(module), names, place));
}

const isPrivate = ({ location }: ModuleObject): boolean => /(?:^|\.)_/.test(location.name);
