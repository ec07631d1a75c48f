/** Imports whose names are known, the modules that they make, and `sys.modules`. */
import { dirname } from "node:path";
import { PYTHON } from "../../../facts/python.ts";
import type { Step } from "../../../graph/solver.ts";
import type { Site } from "../../calls/graph.ts";
import { Steps } from "../../calls/steps.ts";
import { ANY_FIELD } from "../../flow/heap.ts";
import { Cell, UNKNOWN } from "../../flow/values.ts";
import type { Module, Node } from "../../ir.ts";
import { isPackage } from "../layout/environment.ts";
import type { Location } from "../layout/finder.ts";
import { inspect } from "./hidden.ts";
import type { PythonMachine } from "./machine.ts";
import { Container, ModuleGroup, ModuleObject, Native, type Place } from "./objects.ts";

/** What an import statement finds: the module at the top of its name, and the one at the end. */
export interface Imported {
  first: Cell;
  last: Cell;
}

/** Stands among the imported names for any module that is made from a spec. */
export const SPEC = "<spec>";
/** And for the entry points of any distribution that has been looked up. */
export const ENTRY_POINTS = "<entry points>";

export class Imports {
  /** Every module that is loaded. */
  readonly loaded: ModuleGroup;
  /** `sys.modules`. Its own fields hold what the program has put there. */
  readonly registry = new Container("dict");
  private readonly objects = new Map<Location, ModuleObject>();
  private readonly byModule = new Map<Module, ModuleObject>();
  private readonly wanted = new Map<string, Cell>();
  private readonly byName = new Map<string, Cell>();
  /** What to look for again if the program turns out to change `sys.path`. Undefined once it has. */
  private searches: (() => void)[] | undefined = [];

  constructor(private readonly m: PythonMachine) {
    const { cells, heap } = m;
    this.loaded = new ModuleGroup(cells.unbounded());
    this.registry.facade = {
      owner: this.loaded,
      keys: m.anyText,
      item: (name) => cells.union(this.named(name), m.attributes.own(this.registry, name), this.standard(name)),
      values: (place) => cells.union(cells.only(m.loader.loadedFor(place)), cells.unknown),
      put: (name, value, place) => {
        if (name !== undefined) return void heap.store(this.registry, name, value);
        // An import that finds no file gives `UNKNOWN`, which this may then be.
        m.escape(value, place);
      },
    };
  }

  objectOf(module: Module): ModuleObject {
    return this.byModule.get(module) as ModuleObject;
  }

  /** Makes a module's object, and has its top level run once something reaches that. */
  create(
    location: Location,
    source = location.file === undefined ? undefined : this.m.sources.module(location.file),
  ): ModuleObject {
    const { m } = this;
    const object = new ModuleObject(location, source);
    if (!source) return object;
    this.byModule.set(source, object);
    const frame = m.activate(source.top);
    for (const [name, { slot }] of source.globals) frame.cells[slot] = m.heap.store(object, name, undefined).cell;
    m.heap.watch(object, (field) => {
      if (field !== ANY_FIELD) return;
      for (const [name, { slot }] of source.globals)
        if (!source.counters.has(name)) m.cells.flow(object.anyField, frame.cells[slot]);
    });
    return object;
  }

  /** Loads a module, after the packages that it lies in. With no site it is an entry point. */
  load(location: Location, site: Site | undefined, step: Step = Steps.import): ModuleObject {
    const { m } = this;
    const known = this.objects.get(location);
    const object = known ?? this.create(location);
    if (object.source) m.graph.reach(object.source.top, step, site);
    if (known) return object;
    this.objects.set(location, object);
    m.cells.add(this.loaded.members, object);
    m.cells.add(this.named(location.name), object);
    const from = site ?? (object.source && { routine: object.source.top, line: 1 });
    const path = location.folders[0] ?? location.file ?? location.binary;
    if (path && isPackage(m.finder.environment.tree, dirname(path)))
      this.attach(this.load(m.finder.ofFolder(dirname(path)), from, site ? step : Steps.import), object);
    if (from) m.soon(() => inspect(m, object, from));
    return object;
  }

  runAsMain(object: ModuleObject): void {
    if (object.isMain) return;
    object.isMain = true;
    this.m.cells.add(this.named("__main__"), object);
    this.m.heap.store(object, "__name__", this.m.cells.text("__main__"));
    for (const action of object.whenMain.splice(0)) this.m.soon(action);
  }

  /** Imports a dotted name, which may start with dots. `node` is the statement, if it is one. */
  import(
    specifier: string,
    place: Place,
    node?: Node,
    from = this.objectOf(place.site.routine.module).location,
  ): Imported {
    const { m } = this;
    const level = /^\.*/.exec(specifier)?.[0].length ?? 0;
    const parts = specifier.slice(level).split(".").filter(Boolean);
    const first = level > 0 ? this.enclosing(from, level, place) : this.top(parts.shift() ?? "", place, node);
    let last = first;
    for (const part of parts) last = this.submodule(last, part, place, true);
    const aliased = level === 0 && parts.length > 0 ? m.attributes.own(this.registry, specifier) : undefined;
    return { first, last: m.cells.union(last, aliased) as Cell };
  }

  /** The submodule of each of these. One that must exist and has no file is made by something that is not followed. */
  submodule(parents: Cell | undefined, name: string, place: Place, mustExist: boolean): Cell {
    const { m } = this;
    const result = new Cell();
    m.cells.each(parents, (parent) => {
      if (!(parent instanceof ModuleObject))
        return void (mustExist && m.cells.flow(m.attributes.of(parent, name, place), result));
      const found = m.finder.child(parent.location, name);
      for (const each of found) m.cells.flow(this.attach(parent, this.load(each, place.site), name), result);
      m.cells.flow(m.attributes.own(this.registry, `${parent.location.name}.${name}`), result);
      if (found.length > 0) return;
      if (mustExist) {
        m.cells.flow(m.attributes.of(parent, name, place), result);
        m.cells.add(result, UNKNOWN);
        m.loader.unfound(parent, name, place);
      }
      if (parent.location.folders.length > 0 && m.sources.changesPath(parent.location))
        for (const each of [...m.finder.strays(name), ...(mustExist ? m.finder.endingIn(name) : [])])
          m.cells.flow(this.attach(parent, this.load(each, place.site), name), result);
    });
    return result;
  }

  /** `from module import *`. */
  importAll(modules: Cell, into: ModuleObject, place: Place): void {
    const { m } = this;
    const { cells, heap, attributes } = m;
    cells.each(modules, (from) => {
      if (from instanceof Native) return cells.add(into.starred, from);
      if (!(from instanceof ModuleObject)) {
        m.escape(cells.only(from), place);
        return cells.add(heap.anyField(into), UNKNOWN);
      }
      const take = (name: string): void => {
        heap.store(
          into,
          name,
          cells.union(attributes.of(from, name, place), this.submodule(cells.only(from), name, place, false)),
        );
      };
      cells.flow(from.starred, into.starred);
      if (from.source?.exports) return from.source.exports.forEach(take);
      const listsNames = from.source?.globals.has("__all__");
      heap.watch(from, (field) => {
        if (field === ANY_FIELD) cells.flow(from.anyField, heap.anyField(into));
        else if (!field.name.startsWith("_") || (listsNames && !field.name.startsWith("__")))
          heap.store(into, field.name, field.cell);
      });
      m.keys.spell(m.containers.iterate(attributes.own(from, "__all__"), place), (name) => {
        if (typeof name === "string") return take(name);
        if (name.shape !== undefined) return;
        for (const each of m.finder.beneath(from.location))
          if (!each.name.includes(".", from.location.name.length + 1) && lastPart(each.name) !== "__main__")
            take(lastPart(each.name));
        if (from.source?.globals.has("__getattr__"))
          m.storeAnywhere(into, m.reflection.read(cells.only(from), cells.unknown, place), place);
      });
    });
  }

  /** An attribute of any module of a group. Only those that have the name, or compute their attributes, are asked. */
  memberOf(group: ModuleGroup, name: string, place: Place): Cell | undefined {
    const { cells, heap, attributes, anyText, natives } = this.m;
    if (group.wider) return this.memberOf(group.wider, name, place);
    if (PYTHON.moduleAttributes.has(name))
      return name === "__builtins__" ? natives.builtinsOfModule() : cells.union(anyText, cells.unknown);
    const holders = (key: string): Cell => group.holders.getOrInsertComputed(key, () => cells.unbounded());
    if (group.holders.size === 0)
      cells.each(group.members, (member) => {
        if (!(member instanceof ModuleObject)) return;
        heap.watch(member, (field) => cells.add(holders(field.name), field === ANY_FIELD ? UNKNOWN : member));
        cells.each(member.starred, () => cells.add(holders(ANY_FIELD.name), UNKNOWN));
      });
    return cells.union(
      ...[name, "__getattr__", ANY_FIELD.name].map((key) => attributes.read(holders(key), name, place)),
    );
  }

  /** What the import system puts in every module. */
  attributeOf({ location }: ModuleObject, name: string): Cell | undefined {
    const { cells, anyText, natives } = this.m;
    if (name === "__name__") return cells.text(location.name);
    if (name === "__package__")
      return cells.text(location.folders.length > 0 ? location.name : location.name.replace(/\.?[^.]*$/, ""));
    if (name === "__builtins__") return natives.builtinsOfModule();
    if (name === "__file__") return anyText;
    return PYTHON.moduleAttributes.has(name) ? cells.only(natives.platform) : undefined;
  }

  /** The program changes where modules are looked for, so any folder of the target may be searched. */
  widenSearch({ site }: Place): void {
    this.m.graph.later(site, () => {
      const searches = this.searches ?? [];
      this.searches = undefined;
      for (const search of searches) search();
    });
  }

  /** Does something once live code imports a name that has no dots. */
  whenImported(name: string, action: () => void): void {
    this.m.cells.each(this.wantedCell(name), action);
  }

  want(name: string): void {
    this.m.cells.add(this.wantedCell(name), UNKNOWN);
  }

  private wantedCell(name: string): Cell {
    return this.wanted.getOrInsertComputed(name, () => new Cell());
  }

  private named(name: string): Cell {
    return this.byName.getOrInsertComputed(name, () => new Cell());
  }

  private standard(name: string): Cell | undefined {
    return PYTHON.standardLibrary.has(name.split(".")[0] as string)
      ? this.m.cells.only(this.m.natives.named(name))
      : undefined;
  }

  /** A module may put something else in its place in `sys.modules`. */
  private valueOf(object: ModuleObject): Cell | undefined {
    return this.m.cells.union(this.m.cells.only(object), this.m.attributes.own(this.registry, object.location.name));
  }

  private attach(parent: ModuleObject, child: ModuleObject, name = lastPart(child.location.name)): Cell | undefined {
    const value = this.valueOf(child);
    this.m.heap.store(parent, name, value);
    return value;
  }

  private top(name: string, place: Place, node: Node | undefined): Cell {
    const { m } = this;
    if (name === "__main__") return this.named(name);
    const result = new Cell();
    const take = (locations: Location[], step?: Step): void => {
      for (const each of locations) m.cells.add(result, this.load(each, place.site, step));
    };
    this.want(name);
    const standard = this.standard(name);
    const found = m.finder.top(name);
    take(found);
    const beside = m.sources.besideScripts(name);
    take(beside);
    m.cells.flow(standard, result);
    m.cells.flow(m.attributes.own(this.registry, name), result);
    for (const each of m.finder.known(PYTHON.dataPackages.get(name) ?? ""))
      for (const part of [each, ...m.finder.beneath(each)]) this.load(part, place.site, Steps.load);
    const search = (): void => take(this.elsewhere(name, place, found.length > 0, take), Steps.load);
    if (this.searches) this.searches.push(search);
    else search();
    if (standard) return result;
    if (found.length + beside.length === 0) {
      m.cells.add(result, UNKNOWN);
      m.loader.missing(name, place, node);
    }
    return result;
  }

  /** What a name may stand for once `sys.path` has changed. `later` is given what waits for another import. */
  private elsewhere(
    name: string,
    { site }: Place,
    isFound: boolean,
    later: (found: Location[], step: Step) => void,
  ): Location[] {
    const { finder, loader } = this.m;
    if (PYTHON.builtIntoInterpreter.has(name)) return [];
    if (PYTHON.standardLibrary.has(name))
      return finder.strays(name).filter((each) => each.name === name && finder.vendorOf(each) === undefined);
    const importer = this.objectOf(site.routine.module).location.name.split(".")[0];
    const strays = finder.strays(name).filter((each) => {
      // What an installed package vendors is put on the path by that package, and last.
      const vendor = finder.vendorOf(each);
      if (vendor === undefined || vendor === importer) return true;
      if (!isFound) this.whenImported(vendor, () => later([each], Steps.load));
      return false;
    });
    if (isFound || loader.isOwn({ site })) return strays;
    return [...strays, ...finder.endingIn(name).filter((each) => each.name.startsWith(`${importer}.`))];
  }

  private enclosing(from: Location, level: number, place: Place): Cell {
    let folder = from.folders[0] ?? dirname(from.file ?? "/");
    for (let climbed = 1; climbed < level; climbed++) folder = dirname(folder);
    const result = new Cell();
    this.m.cells.flow(this.valueOf(this.load(this.m.finder.ofFolder(folder), place.site)), result);
    return result;
  }
}

const lastPart = (name: string): string => name.slice(name.lastIndexOf(".") + 1);
