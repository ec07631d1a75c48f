/**
 * The fact pack's bounds on what well-known libraries import, evaluate and unpickle. A bound falls once a module is
 * loaded that asks the library for more. That is read from the module's text, so a comment can lift a bound too, and a
 * use under a computed name is missed.
 */
import { type LibraryFact, PYTHON } from "../../../facts/python.ts";
import type { Site } from "../../calls/graph.ts";
import { Cell, UNKNOWN } from "../../flow/values.ts";
import type { Location } from "../layout/finder.ts";
import type { PythonMachine } from "./machine.ts";
import { ModuleObject } from "./objects.ts";

const NAME = String.raw`(?:"[\w.:/-]*"|'[\w.:/-]*'|__name__|__package__)`;
/** One name, or a list of them, that is a whole argument or statement. */
const SPELT_OUT = new RegExp(
  String.raw`\s*(?:${NAME}|[[(]\s*(?:${NAME}\s*,?\s*)*[\])])(?=\s*[,)}]|[ \t]*\r?\n(?!\s))`,
  "y",
);

/** `package.*` stands for the package and all that it can import of itself. */
const covers = (patterns: readonly string[], name: string): boolean =>
  patterns.some((each) =>
    each.endsWith(".*") ? `${name}.`.startsWith(each.slice(0, -1)) && !name.endsWith(".__main__") : each === name,
  );

type Act = "imports" | "evaluates" | "unpickles" | "loadsEntryPoints";

/** One fact, about one installed copy of its library. */
export class Limit {
  /** Holds something once the bound has fallen. */
  readonly opened = new Cell();
  /** The names that the library's users spell out for it. */
  readonly names: Cell;

  constructor(
    private readonly m: PythonMachine,
    readonly fact: LibraryFact,
    /** What the names of this copy's modules start with, where it is vendored. */
    private readonly prefix: string,
  ) {
    this.names = m.cells.unbounded();
    if (fact.openedBy || fact.takesNames)
      m.cells.each(m.imports.loaded.members, (each) => each instanceof ModuleObject && this.read(each));
  }

  /** The modules that the library imports of its own accord. */
  modules(): Location[] {
    const { loader, finder } = this.m;
    const patterns = (this.fact.imports ?? []).map((each) => this.prefix + each);
    return patterns
      .flatMap((each) => loader.named(each).flatMap((at) => (each.endsWith("*") ? [at, ...finder.beneath(at)] : at)))
      .filter(({ name }) => covers(patterns, name));
  }

  /** Whether a module lies in a package that the library imports from. */
  reaches({ name }: Location): boolean {
    return (
      this.fact.imports?.some((each) => `${name}.`.startsWith(this.prefix + each.replace(/(?:\.\*)?$/, "."))) ?? false
    );
  }

  private read({ location, source }: ModuleObject): void {
    const { m, fact } = this;
    if (!source) return;
    const { environment } = m.finder;
    const isPart = covers([...fact.modules, ...fact.usedBy], m.libraries.innerName(location));
    if (isPart && environment.isInstalled(source.path)) return;
    const text = environment.tree.text(source.path) ?? "";
    if (fact.mentions?.test(text) === false) return;
    if (fact.openedBy?.test(text)) m.cells.add(this.opened, UNKNOWN);
    for (const { 0: before, index } of fact.takesNames ? text.matchAll(fact.takesNames) : []) {
      SPELT_OUT.lastIndex = index + before.length;
      const names = SPELT_OUT.exec(text)?.[0];
      if (names === undefined) m.cells.add(this.opened, UNKNOWN);
      for (const [name] of names?.matchAll(/[\w.:]+/g) ?? []) m.cells.flow(m.cells.text(name), this.names);
    }
  }
}

export class Libraries {
  /** The packages whose facts a proof relies on. */
  readonly relied = new Set<string>();
  private readonly limits = new Map<LibraryFact, Map<string, Limit>>();

  constructor(private readonly m: PythonMachine) {}

  /** The bound on what a dependency does here, if the fact pack has one. */
  limitAt({ routine }: Site, act: Act): Limit | undefined {
    return this.limitOf(this.m.imports.objectOf(routine.module).location, act);
  }

  limitOf(location: Location, act: Act): Limit | undefined {
    const { m } = this;
    if (!m.finder.environment.isInstalled(location.file ?? location.binary ?? "/")) return undefined;
    const inner = this.innerName(location);
    const fact = PYTHON.libraries.find((each) => each[act] && covers(each.modules, inner));
    if (!fact) return undefined;
    const prefix = location.name.slice(0, -inner.length);
    this.relied.add(prefix + inner.split(".")[0]);
    return this.limits
      .getOrInsertComputed(fact, () => new Map())
      .getOrInsertComputed(prefix, () => new Limit(m, fact, prefix));
  }

  /** Visits the modules of the entry points in each group that a loaded module names, whole or up to its first dot. */
  eachNamedEntryPoint(visit: (location: Location) => void): void {
    const { cells, imports, loader, sources } = this.m;
    const groups = Map.groupBy(
      sources.distributions().flatMap(({ entryPoints }) => entryPoints),
      ({ group }) => group,
    );
    cells.each(imports.loaded.members, (module) => {
      if (!(module instanceof ModuleObject) || !module.source || PYTHON.shims.has(module.location.name)) return;
      const { literals } = module.source;
      for (const [group, references] of groups) {
        const stem = group.slice(0, group.indexOf(".") + 1);
        if ((literals.has(group) || (stem && literals.has(stem))) && groups.delete(group))
          references.flatMap((each) => loader.named(each.module)).forEach(visit);
      }
    });
  }

  /** A module's name without the package that vendors it. */
  innerName({ name }: Location): string {
    const parts = name.split(".");
    return parts.slice(parts.slice(0, -1).findLastIndex((part) => PYTHON.vendorFolders.has(part)) + 1).join(".");
  }
}
