/**
 * Finds the functions behind `PACKAGE:EXPORT`, by following the package's own start-up apart from the application.
 * A class or an object stands for its methods too. Where the export is a wrapper, or is not found, so do the package's
 * functions of that name. An export that the running application replaces by another live function is in doubt.
 */
import { basename, dirname } from "node:path";
import { CallGraph, type Site } from "../calls/graph.ts";
import { Steps } from "../calls/steps.ts";
import { type Cell, type Thing, UNKNOWN, type Value } from "../flow/values.ts";
import type { Exported } from "../front-end.ts";
import type { Routine } from "../ir.ts";
import { isWithin } from "../tree.ts";
import { JavaScriptMachine } from "./flow/machine.ts";
import { Accessor, Behaviour } from "./flow/things.ts";
import type { Installation } from "./installation.ts";
import { packageName } from "./resolver.ts";

const hasName = ({ name }: Routine, wanted: string): boolean => `.${name}`.endsWith(`.${wanted}`);

/** `path-is-inside.js` and `pathIsInside` are one name. */
const plain = (name: string): string => name.replace(/\.[cm]?[jt]sx?$|[-_.]/g, "").toLowerCase();

/** One export, looked for in each of a package's entry files. */
class Search {
  readonly routines = new Set<Routine>();
  readonly names = new Set<string>();
  /** Whether it may be something that is not followed: by the package's own code, or only by way of a blind spot. */
  unknown: "plainly" | "blindly" | undefined;
  private readonly machine: JavaScriptMachine;
  private readonly seen = new Set<Thing>();
  private readonly opened = new Set<Thing>();
  private isBlind = false;

  constructor(
    private readonly installation: Installation,
    private readonly parts: readonly string[],
  ) {
    this.machine = new JavaScriptMachine(new CallGraph(), "semantic", installation, false);
  }

  /** Gives the files that were loaded. */
  run(entries: Iterable<string>, specifier: string): Set<string> {
    for (const path of entries) this.enter(path, specifier);
    this.machine.solve();
    if (this.machine.graph.everything) this.unknown = "plainly";
    return new Set(this.machine.graph.live().map(({ module }) => module.path));
  }

  private enter(path: string, specifier: string): void {
    const { cells, graph, keys, loader, properties } = this.machine;
    const [first = "", ...rest] = this.parts;
    const exports = loader.load(path, Steps.entry);
    const site = { routine: this.installation.script(path).top, line: 1 };
    graph.minorBlind({ code: "export-not-resolved", site, what: "" }, () => {
      this.isBlind = true;
    });
    const defaults = this.only(properties.named(exports, "default", site), () => true);
    // The whole module, where it is a function, also goes by the name of its package or its file.
    const ownNames = ["default", basename(specifier), basename(path), basename(dirname(path))].map(plain);
    const whole = ownNames.includes(plain(first))
      ? this.only(cells.union(exports, defaults), ({ closure }) => closure !== undefined)
      : undefined;
    const start = cells.union(this.member(cells.union(exports, defaults), first, site), whole);
    cells.each(
      rest.reduce((owners, name) => this.member(owners, name, site), start),
      (value) => this.found(value),
    );
    keys.spell(properties.names(exports, false, false), (name) => typeof name === "string" && this.names.add(name));
  }

  /** A method may be named with or without `prototype`. */
  private member(owners: Cell | undefined, name: string, site: Site): Cell | undefined {
    const { cells, properties } = this.machine;
    const prototypes = this.only(properties.named(owners, "prototype", site), () => true);
    return cells.union(properties.named(owners, name, site), properties.named(prototypes, name, site));
  }

  /** Those of the program's own objects in a cell that pass a test. */
  private only(cell: Cell | undefined, passes: (thing: Thing) => boolean): Cell {
    const { cells } = this.machine;
    const kept = cells.unbounded();
    cells.each(cell, (value) => isOwn(value) && passes(value) && cells.add(kept, value));
    return kept;
  }

  private found(value: Value): void {
    const { cells, heap, platform } = this.machine;
    if (value === UNKNOWN || (value.kind === "thing" && platform.modelOf(value)))
      this.unknown ??= this.isBlind ? "blindly" : "plainly";
    this.collect(value);
    if (!isOwn(value) || !value.closure) return;
    if (hasName(value.closure.routine, "constructor")) this.collectMembers(value);
    else cells.each(heap.field(value, "prototype").cell, (each) => isOwn(each) && this.collectMembers(each));
  }

  private collect(value: Value): void {
    if (!isOwn(value) || this.seen.size === this.seen.add(value).size) return;
    if (value.closure) this.routines.add(value.closure.routine);
    else if (value instanceof Behaviour) this.collectAll(value.holds[0]);
    else if (value instanceof Accessor) for (const part of [value.getter, value.setter]) this.collectAll(part);
    else this.machine.heap.lineage(value, (each) => each && isOwn(each) && this.collectMembers(each));
  }

  private collectMembers(owner: Thing): void {
    const { cells, heap } = this.machine;
    if (this.opened.size === this.opened.add(owner).size) return;
    heap.watch(owner, ({ name, cell }) => {
      // What a class inherits belongs to its other heirs too.
      if (name === "prototype") cells.each(cell, (each) => isOwn(each) && !each.closure && this.collectMembers(each));
      else if (name !== "constructor") this.collectAll(cell);
    });
  }

  private collectAll(cell: Cell | undefined): void {
    this.machine.soon(() => this.machine.cells.each(cell, (value) => this.collect(value)));
  }
}

const isOwn = (value: Value): value is Thing => value.kind === "thing" && value.native === undefined;

/** The live functions that the whole application stores under an export's name, or in an object that is there. */
function storedBy(
  { loader, graph }: JavaScriptMachine,
  entries: readonly string[],
  parts: readonly string[],
): Routine[] {
  const held = (cell: Cell | undefined): Thing[] => cell?.values.filter(isOwn) ?? [];
  const members = (owners: Thing[], name: string): Thing[] =>
    owners.flatMap(({ fields }) => [...held(fields?.get(name)?.cell), ...held(fields?.get(name)?.read)]);
  const andTheir = (owners: Thing[], name: string): Thing[] => [...new Set([...owners, ...members(owners, name)])];
  const modules = entries.flatMap((path) => held(loader.exportsOf(path)));
  const found = parts.reduce(
    (owners, name) => members(andTheir(owners, "prototype"), name),
    andTheir(modules, "default"),
  );
  const methods = andTheir(found, "prototype").flatMap(({ closure, written = [] }) =>
    closure ? [] : written.flatMap(({ name, cell }) => (name === "constructor" ? [] : held(cell))),
  );
  return [...found, ...methods].flatMap(({ closure }) =>
    closure && graph.strengthOf(closure.routine) !== undefined ? [closure.routine] : [],
  );
}

/** `application` is the whole program, once it is solved. With a version, only the copies that have it count. */
export function findExport(
  installation: Installation,
  application: JavaScriptMachine | undefined,
  specifier: string,
  name: string | undefined,
  version?: string,
): Exported | undefined {
  const wanted = packageName(specifier);
  const isWhole = specifier === wanted;
  const { packages } = installation;
  const isMeant = (folder: string): boolean => !version || packages.manifest(folder).version === version;
  const homes = packages.all().flatMap((each) => (each.name === wanted && isMeant(each.folder) ? [each.folder] : []));
  const mains = homes.flatMap((home) => installation.exposedBy(home, `.${specifier.slice(wanted.length)}`));
  if (homes.length === 0 || (!isWhole && mains.length === 0)) return undefined;
  const isInside = (path: string): boolean =>
    homes.some((home) => isWithin(home, path) && !path.includes("/node_modules/", home.length));
  const deep = [...(application?.loader.entered ?? [])].filter(isInside);
  const files = [...new Set([...installation.filesUnder(homes).filter(isInside), ...mains, ...deep])];
  if (name === undefined) return { files: isWhole ? files : mains, routines: [], names: [] };

  const parts = name.replace(/[.#]prototype\.|#/, ".").split(".");
  const last = parts.at(-1) as string;
  const search = new Search(installation, parts);
  const entries = [...new Set([...mains, ...(isWhole ? deep : [])])];
  const loaded = search.run(entries, specifier);
  const routines = [...search.routines];
  const declaredIn = (path: string): Routine[] =>
    installation.tree.text(path)?.includes(last)
      ? installation.script(path).functions.filter((each) => hasName(each, parts.join(".")))
      : [];
  const named = routines.filter((each) => hasName(each, last) || hasName(each, `${last}.constructor`));
  const isNamed = named.length > 0;
  if (routines.length === 0) routines.push(...files.flatMap(declaredIn));
  else if (!isNamed) {
    const namesakes = files.filter((path) => loaded.has(path)).flatMap(declaredIn);
    routines.push(...namesakes.filter((each) => !each.name.includes(".")));
  }
  // That unseen code could replace an export does not make it another function than the one of its name.
  const isSure = search.unknown === undefined || (search.unknown === "blindly" && isNamed);
  const later = (application ? storedBy(application, entries, parts) : []).find(
    (each) => isInside(each.module.path) && !routines.includes(each),
  );
  const message = later
    ? `${specifier} may replace ${name} after start-up, by ${later.name} at ${later.module.name}:${later.line}`
    : `${specifier} may also export something as ${name} that could not be followed`;
  return {
    files,
    // In doubt nothing is proven anyway, and a path to anything but the function of that name would mislead.
    routines: !isSure && isNamed ? named : [...new Set(routines)],
    names: [...search.names],
    doubt: isSure && !later ? undefined : { code: "export-not-resolved", message },
  };
}
