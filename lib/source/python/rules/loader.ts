/**
 * The blind spots that load or run code: computed imports, evaluated text and missing modules.
 * Each taints what it could reach.
 *
 * A name or a text of which nothing is known could reach anything. Only a declaration bounds it, and only in a
 * dependency: the fact pack's about one library, or the user's that nothing is loaded but what the program mentions.
 */
import { basename, dirname, join } from "node:path";
import { PYTHON } from "../../../facts/python.ts";
import type { BlindSpot, Site } from "../../calls/graph.ts";
import { Steps } from "../../calls/steps.ts";
import { ANY_TEXT, fits, type Pattern } from "../../flow/keys.ts";
import type { Cell, Value } from "../../flow/values.ts";
import type { Node } from "../../ir.ts";
import { isAuxiliary } from "../layout/entries.ts";
import type { Location } from "../layout/finder.ts";
import type { Limit } from "./libraries.ts";
import type { PythonMachine } from "./machine.ts";
import { ModuleGroup, ModuleObject, type Place } from "./objects.ts";

const NEVER_IMPORTED = /\.(?:__main__|tests?|testing|conftest)(?:\.|$)/;
const WHOLE_NAME = /^[A-Za-z_]\w*(?:[.:][A-Za-z_]\w*)*$/;
const IMPORT_IN_TEXT = /\b(?:from|import)\s+([A-Za-z_][\w.]*)/g;

const topName = ({ name }: Location): string => name.split(".")[0] as string;

export class Loader {
  /** The packages in which something unknown was taken to name only what the program mentions. */
  readonly trusted = new Set<string>();
  /** What was imported and is not installed. */
  readonly absent = new Set<string>();
  private hasNamedTarget = false;
  private readonly imported = new Map<Location, Cell>();
  private readonly groups = new Map<string, ModuleGroup>();

  constructor(private readonly m: PythonMachine) {}

  isOwn({ site }: Pick<Place, "site">): boolean {
    return this.m.finder.environment.isOwn(site.routine.module.path);
  }

  /** Whether the user's declaration bounds what is loaded here. */
  isTrusted(place: Pick<Place, "site">): boolean {
    return this.m.finder.environment.loadsOnlyMentioned && !this.isOwn(place);
  }

  private hint(place: Place, act: "imports" | "evaluates"): string {
    const isBoundable = !this.isOwn(place) && !this.isTrusted(place) && !this.m.libraries.limitAt(place.site, act);
    return isBoundable ? "; --assume local-imports bounds what a dependency loads" : "";
  }

  /** Hands over whatever outside data may name: any module, or those that the user has declared. */
  exposeNamedByData(place: Place, what: string): void {
    const spot = this.m.spot("computed-import", place.site, what);
    const isDeclared = this.m.finder.environment.loadsOnlyMentioned;
    this.m.escape((isDeclared ? this.mentioned(spot) : this.fitting(ANY_TEXT, spot)).members, place);
  }

  /** Nothing can be proven any more. */
  giveUp(spot: BlindSpot): void {
    this.m.graph.blind(spot, () => {
      this.m.graph.everything ??= spot;
    });
  }

  /** Loads modules for code that is not followed, which may use all that is in them. */
  expose(locations: Iterable<Location>, site: Site): void {
    for (const each of locations)
      this.m.escapes.thing(this.m.imports.load(each, site, Steps.load), { site, step: Steps.callback });
  }

  /**
   * A module that is not installed. If the program cannot start without it, it runs somewhere that has it, and there
   * it could use any dependency.
   */
  missing(name: string, { site }: Place, node: Node | undefined): void {
    const { m } = this;
    if (!node) return;
    const isNeeded = m.sources.isNeededToStart(node);
    this.absent.add(name);
    if (!isNeeded && !this.isOwn({ site })) return;
    m.graph.blind({ code: "missing-dependency", site, what: `imports ${name}, which is not installed` }, () => {
      this.exposeNamedInTarget(site);
      if (isNeeded) m.annotations.read({ site, depth: 0 });
      if (!isNeeded || m.imports.registry.fields?.get(name)?.isWritten) return;
      const { environment } = m.finder;
      this.expose(
        m.finder.all().filter(({ file, binary }) => !environment.isOwn((file ?? binary) as string)),
        site,
      );
    });
  }

  /** A submodule that has no file. */
  unfound(parent: ModuleObject, name: string, { site }: Place): void {
    const { m } = this;
    const spot = {
      code: "missing-dependency",
      site,
      what: `imports ${parent.location.name}.${name}, which has no file`,
    };
    if (this.isOwn({ site })) m.graph.blind(spot, () => {});
  }

  /** The modules that a name may stand for, of which only a pattern is known. */
  computed(pattern: Pattern, names: Cell | undefined, place: Place): ModuleGroup {
    const { m } = this;
    const { prefix, suffix, shape } = pattern;
    const isVague = !prefix && !suffix && shape === undefined;
    const what = `imports a module whose name is computed${isVague ? this.hint(place, "imports") : ""}`;
    const spot = m.spot("computed-import", place.site, what);
    const limit = isVague ? m.libraries.limitAt(place.site, "imports") : undefined;
    if (!isVague || !(limit || this.isTrusted(place))) return this.fitting(pattern, spot);
    const key = `at ${place.site.routine.module.path}:${place.site.line}`;
    const group = this.groups.getOrInsertComputed(key, () => new ModuleGroup(m.cells.unbounded()));
    const take = ({ members }: ModuleGroup): void => m.cells.flow(members, group.members);
    if (limit) take(this.within(limit, spot));
    this.unlessLimited(limit, () => take(this.isTrusted(place) ? this.mentioned(spot) : this.fitting(pattern, spot)));
    if (!limit || limit.fact.takesNames) this.onInput(names, () => take(this.fitting(pattern, spot)));
    return group;
  }

  /** Text that is evaluated and is not known. */
  evaluated(text: Cell | undefined, namespaces: Cell | undefined, place: Place): void {
    const { m } = this;
    const spot = m.spot("eval", place.site, `evaluates text as code${this.hint(place, "evaluates")}`);
    const limit = m.libraries.limitAt(place.site, "evaluates");
    if (!limit && !this.isTrusted(place)) return void this.giveUp(spot);
    this.onInput(text, () => this.giveUp(spot));
    m.graph.blind(spot, () => {
      m.escape(namespaces, place);
      m.escape(this.importedInText(spot).members, place);
    });
    this.unlessLimited(limit, () => {
      if (!this.isTrusted(place)) return this.giveUp(spot);
      this.trusted.add(this.homeOf(place.site).name);
      m.graph.blind(spot, () => this.expose(this.ownModules(), place.site));
    });
  }

  /** The modules that the code which a package generates may import: those that its string literals do. */
  private importedInText(spot: BlindSpot): ModuleGroup {
    const { cells, imports } = this.m;
    const top = topName(this.homeOf(spot.site));
    return this.group(`generated ${top}`, spot, true, (add) =>
      cells.each(imports.loaded.members, (each) => {
        if (!(each instanceof ModuleObject) || topName(each.location) !== top) return;
        for (const text of each.source?.literals ?? [])
          for (const [, name] of text.matchAll(IMPORT_IN_TEXT)) this.named(name as string).forEach(add);
      }),
    );
  }

  /** Calls `action` if there is no limit, or once it is lifted. */
  unlessLimited(limit: Limit | undefined, action: () => void): void {
    if (limit) this.m.cells.once(limit.opened, action);
    else action();
  }

  /** The modules that the fact pack lets a library import by name. */
  private within(limit: Limit, spot: BlindSpot): ModuleGroup {
    const { m } = this;
    return this.group(`limit ${spot.site.routine.module.path}`, spot, true, (add) => {
      limit.modules().forEach(add);
      m.cells.each(limit.names, (name) => name.kind === "text" && this.named(name.text).forEach(add));
      if (limit.fact.loadsEntryPoints) m.libraries.eachNamedEntryPoint(add);
    });
  }

  /** The modules that the user has declared code in this package to load when it computes a name. */
  private mentioned(spot: BlindSpot): ModuleGroup {
    const { m } = this;
    const { finder, sources } = m;
    const home = this.homeOf(spot.site);
    this.trusted.add(home.name);
    const isIn = (location: Location, top: Location): boolean => topName(location) === topName(top);
    const wide = this.group(`package ${home.name}`, spot, true, (add) => {
      for (const each of finder.beneath(home)) if (!NEVER_IMPORTED.test(each.name)) add(each);
      this.ownModules().forEach(add);
      for (const word of sources.configuredNames()) this.named(word).forEach(add);
      m.cells.each(m.imports.loaded.members, (each) => {
        if (!(each instanceof ModuleObject) || !each.source) return;
        const isHome = isIn(each.location, home);
        const isOwn = finder.environment.isOwn(each.source.path);
        for (const text of each.source.literals)
          if (WHOLE_NAME.test(text) && (isOwn || /[.:]/.test(text)))
            for (const found of this.named(text)) if (isOwn || isHome || isIn(found, each.location)) add(found);
      });
    });
    const { module } = spot.site.routine;
    return this.group(`module ${module.path}`, spot, false, (add) => {
      m.cells.each(wide.members, (each) => each instanceof ModuleObject && add(each.location));
      for (const text of sources.module(module.path).literals) if (WHOLE_NAME.test(text)) this.named(text).forEach(add);
    });
  }

  /** The loaded modules that code here may find in `sys.modules` under a computed name, or behind a stack frame. */
  loadedFor({ site }: Place): ModuleGroup {
    const { m } = this;
    const limit = m.libraries.limitAt(site, "imports");
    if (!limit && !this.isTrusted({ site })) return m.imports.loaded;
    const home = this.homeOf(site);
    return this.groups.getOrInsertComputed(`loaded ${limit ? site.routine.module.path : home.name}`, () => {
      const group = new ModuleGroup(m.cells.unbounded(), m.imports.loaded);
      const take = (fits: (module: ModuleObject) => boolean): void =>
        m.cells.each(
          m.imports.loaded.members,
          (each) => each instanceof ModuleObject && fits(each) && m.cells.add(group.members, each),
        );
      m.cells.flow(this.importedBy(site), group.members);
      if (limit) take(({ location }) => limit.reaches(location));
      this.unlessLimited(limit, () => {
        if (!this.isTrusted({ site })) return take(() => true);
        this.trusted.add(home.name);
        take(
          ({ source, location }) =>
            topName(location) === topName(home) || m.finder.environment.isOwn(source?.path ?? "/"),
        );
      });
      return group;
    });
  }

  /** What the package around a place has imported by a call. */
  importedBy(site: Site): Cell {
    const { cells } = this.m;
    return this.imported.getOrInsertComputed(this.homeOf(site), () => cells.unbounded());
  }

  /** The target's own modules, apart from its tests and its build scripts. */
  ownModules(): Location[] {
    const { environment } = this.m.finder;
    return environment.ownFiles
      .filter((path) => environment.isOwn(path) && !isAuxiliary(environment, path))
      .map((path) => this.m.finder.ofFile(path));
  }

  /** The modules that a reference such as `package.module.Class` or `module:name` starts with. */
  named(reference: string): Location[] {
    const { finder } = this.m;
    const [first = "", ...rest] = (reference.split(":")[0] as string).split(".");
    let found = finder.known(first);
    for (const part of rest) {
      const next = found.flatMap((each) => finder.child(each, part));
      if (next.length === 0) break;
      found = next;
    }
    return found;
  }

  /** The files that a path may name, of which only the end may be known. */
  filesAt(path: string | Pattern): Location[] {
    const { finder } = this.m;
    const end = basename(typeof path === "string" ? path : path.suffix);
    const isWhole = typeof path === "string" || path.suffix.includes("/");
    return finder.environment
      .files()
      .filter((file) => file.endsWith(isWhole ? join("/", end) : end))
      .map((file) => finder.ofFile(file));
  }

  /**
   * Calls `action` if the text may come from the command line, the environment or standard input, other than through a
   * blind spot.
   */
  onInput(cell: Cell | undefined, action: () => void, seen = new Set<Value>()): void {
    this.m.cells.each(cell, (value) => {
      if (seen.size === seen.add(value).size) return;
      if (value === this.m.natives.input && !this.m.widening.sharesCalls) action();
      else if (value.kind === "joined") for (const part of value.parts) this.onInput(part, action, seen);
    });
  }

  private fitting(pattern: Pattern, spot: BlindSpot): ModuleGroup {
    const { prefix, suffix, shape } = pattern;
    return this.group(`${prefix}\0${suffix}\0${shape}`, spot, shape === undefined, (add) => {
      for (const each of this.m.finder.all()) if (fits(pattern, each.name) && !this.m.graph.everything) add(each);
    });
  }

  /** A framework that is not installed may be told by name what to load of the target, and find more by convention. */
  private exposeNamedInTarget(site: Site): void {
    const { m } = this;
    if (this.hasNamedTarget) return;
    this.hasNamedTarget = true;
    const isOwn = ({ file, folders }: Location): boolean => m.finder.environment.isOwn(file ?? `${folders[0]}/x`);
    const named = new Set<Location>();
    const read = ({ file }: Location, mayBeBare: boolean): void => {
      for (const text of file ? m.sources.module(file).literals : []) {
        if (!WHOLE_NAME.test(text) || !(mayBeBare || /[.:]/.test(text))) continue;
        // A class that is named by its path may stand for the package that it configures.
        const tops = mayBeBare ? this.named(text.split(/[.:]/)[0] as string) : [];
        for (const each of [...this.named(text), ...tops]
          .filter(isOwn)
          .flatMap((at) => [at, ...m.finder.beneath(at)])) {
          if (NEVER_IMPORTED.test(each.name) || named.size === named.add(each).size) continue;
          this.expose([each], site);
          m.soon(() => read(each, true));
        }
      }
    };
    m.cells.each(
      m.imports.loaded.members,
      (each) => each instanceof ModuleObject && isOwn(each.location) && read(each.location, false),
    );
  }

  /** The package that a place is in: the one at the top, or the one that is vendored there. */
  homeOf({ routine }: Site): Location {
    const { finder, imports } = this.m;
    const { location } = imports.objectOf(routine.module);
    const parts = location.name.split(".");
    const depth = parts.findLastIndex((part, at) => PYTHON.vendorFolders.has(part) && at < parts.length - 1) + 2;
    let path = location.folders[0] ?? location.file ?? "/";
    for (let at = parts.length; at > depth; at--) path = dirname(path);
    return parts.length > depth ? finder.ofFolder(path) : location;
  }

  private group(
    key: string,
    spot: BlindSpot,
    isListed: boolean,
    fill: (add: (location: Location) => void) => void,
  ): ModuleGroup {
    const { m } = this;
    const isNew = !this.groups.has(key);
    const group = this.groups.getOrInsertComputed(key, () => new ModuleGroup(m.cells.unbounded()));
    const action = (): void => {
      if (isNew && !m.graph.everything)
        fill((location) => m.cells.add(group.members, m.imports.load(location, spot.site, Steps.load)));
    };
    if (isListed) m.graph.blind(spot, action);
    else m.graph.minorBlind(spot, action);
    return group;
  }
}
