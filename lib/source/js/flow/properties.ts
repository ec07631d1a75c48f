/**
 * Reading, writing and defining properties, with accessors and prototypes. A read by a name that is not known is a
 * blind spot that reaches the members of those objects alone. A write by such a name is seen by every read of them.
 */
import { JS_PLATFORM } from "../../../facts/javascript.ts";
import type { Site } from "../../calls/graph.ts";
import { Steps } from "../../calls/steps.ts";
import { ANY_FIELD } from "../../flow/heap.ts";
import { ANY_TEXT, fieldName, fits, fixedText, isScalar, type Pattern } from "../../flow/keys.ts";
import { Cell, ELEMENT, Thing, UNKNOWN, type Value } from "../../flow/values.ts";
import { isPrimitiveMember, PRIMITIVES } from "./platform.ts";
import type { Runtime } from "./runtime.ts";
import { Accessor, Container, INTERNAL, OneOf } from "./things.ts";

/** No program writes this name, so whatever is found under it came from code that is not followed. */
const PROBE = `${INTERNAL}probe`;

/** Reading this name gives every member at once. */
const EVERY = `${INTERNAL}every`;

const PROTOCOL = /^(?:toString|valueOf|then|next|return|@@(?:iterator|asyncIterator|toPrimitive))$/;

/** A pattern counts as this many names. */
const PATTERN_WEIGHT = 12;
const MAX_SHARED = 64;
/** What following one own property apart costs, in nodes. */
const OWN_TURN = 4;

/** Is given each object, or undefined for what is not followed, and each name that is asked of it. */
type Visit = (owner: Thing | undefined, name: string) => void;

/** The parts of a URL that say which file it names. */
const URL_PLACES = ["href", "pathname", "protocol"];

export class Properties {
  /** A file's URL is taken for its path. This is the cell that each was made in. */
  readonly urls = new Map<Value, Cell>();
  private readonly probed = new Set<Thing>();
  private readonly accessors = new Map<Thing, Cell>();
  /** By name, the writes that wait for a setter of that name to exist. */
  private readonly writes = new Map<string, (() => void)[] | undefined>();
  private readonly added = new Map<string, Cell>();
  private readonly prototypes = new Set<Thing>();

  constructor(private readonly runtime: Runtime) {}

  /** What reading a name of one object gives. */
  read(thing: Thing, name: string, site: Site): Cell {
    const { heap, cells } = this.runtime;
    if (name === "__proto__") return heap.parentsOf(thing);
    const field = heap.field(thing, name);
    if (field.read) return field.read;
    const result = new Cell();
    field.read = result;
    this.probe(thing, site);
    cells.each(this.find(thing, name), (value) => this.take(value, thing, result, site));
    return result;
  }

  /** What is stored under a name, accessors included. */
  find(thing: Thing, name: string): Cell | undefined {
    const { heap, cells, platform } = this.runtime;
    if (name === EVERY) return this.every(thing);
    if (name === "prototype" && thing.closure) this.prototypeOf(thing);
    if (thing instanceof Container && platform.has(thing.prototype, name))
      return cells.union(heap.field(thing, name).cell, heap.find(thing.prototype, name));
    return heap.find(thing, name);
  }

  /** Adds a stored value to the result of a read, through its getter if it has one. */
  take(value: Value, receiver: Thing | Cell | undefined, result: Cell, site: Site): void {
    const { cells, calls } = this.runtime;
    if (!(value instanceof Accessor)) cells.add(result, value);
    else calls.implicit(value.getter, receiver instanceof Thing ? cells.only(receiver) : receiver, [], site, result);
  }

  /** A function's `prototype`, made when it is first needed. */
  prototypeOf(fn: Thing, parents?: Cell): Thing | undefined {
    const { heap, cells, platform } = this.runtime;
    if (this.prototypes.has(fn)) return undefined;
    this.prototypes.add(fn);
    const prototype = heap.create(parents ?? platform.objects);
    heap.declare(prototype, "constructor", cells.only(fn), true);
    heap.declare(fn, "prototype", cells.only(prototype), true);
    return prototype;
  }

  get(objects: Cell | undefined, key: Cell | undefined, site: Site, result?: Cell): Cell {
    const { cells } = this.runtime;
    // One variable is asked for the same property many times.
    const isShared = objects !== undefined && !result && fixedText(key) !== undefined;
    const known = isShared ? (objects.asked?.indexOf(key as Cell) ?? -1) : -1;
    if (known >= 0 && known % 2 === 0) return objects?.asked?.[known + 1] as Cell;
    const values = result ?? new Cell();
    if (isShared && (objects.asked?.length ?? 0) < MAX_SHARED)
      objects.asked = [...(objects.asked ?? []), key as Cell, values];
    if (!objects?.values.length) cells.flow(this.ofNumber(fixedText(key)), values);
    if (fixedText(key) === "constructor") this.expectOwner(objects, site, values);
    this.visit(objects, key, site, (owner, name) =>
      owner ? cells.flow(this.read(owner, name, site), values) : cells.add(values, UNKNOWN),
    );
    return values;
  }

  /** A cell that stays empty holds a number or a boolean, whose `constructor` leads on to `Function`. */
  private expectOwner(objects: Cell | undefined, site: Site, result: Cell): void {
    const { runtime } = this;
    const call = runtime.newCall(site, 0, Steps.implicit, result);
    runtime.cells.once(objects, () => call.targets++);
    runtime.expectTarget(call, () => runtime.cells.add(result, UNKNOWN));
  }

  /** An empty cell may stand for a number, which has whatever the program adds to its prototypes. */
  private ofNumber(name: string | undefined): Cell | undefined {
    const { cells, heap, platform } = this.runtime;
    if (name === undefined || isPrimitiveMember(name)) return undefined;
    return this.added.getOrInsertComputed(name, () => {
      const cell = new Cell();
      cells.once(heap.find(platform.native(PRIMITIVES), name), () => cells.add(cell, UNKNOWN));
      return cell;
    });
  }

  named(objects: Cell | undefined, name: string, site: Site): Cell {
    return this.get(objects, this.runtime.cells.text(name), site);
  }

  /** Finds every pair of object and name that an access may mean. */
  visit(objects: Cell | undefined, key: Cell | undefined, site: Site, visit: Visit): void {
    if (!objects) return;
    const fixed = fixedText(key);
    if (fixed === undefined) this.visitComputed(objects, key, site, visit);
    else this.visitNamed(objects, fieldName(fixed), site, visit);
  }

  private visitNamed(objects: Cell, name: string, site: Site, visit: Visit): void {
    const { cells, heap, platform } = this.runtime;
    let isAsked = false;
    cells.each(objects, (value) => {
      if (value.kind === "thing") return void visit(value, name);
      if (isAsked) return;
      this.runtime.escapes.ask(name, site);
      isAsked = value === UNKNOWN || value.kind === "joined" || name === ELEMENT || isPrimitiveMember(name);
      if (isAsked) visit(undefined, name);
      else cells.once(heap.find(platform.native(PRIMITIVES), name), () => visit(undefined, name));
    });
  }

  private visitComputed(objects: Cell, key: Cell | undefined, site: Site, visit: Visit): void {
    const { cells, graph } = this.runtime;
    this.spell(key, site, (spelling) => {
      if (typeof spelling === "string") return void this.visitNamed(objects, spelling, site, visit);
      const search = (): void =>
        cells.each(objects, (value) => value.kind === "thing" && this.matching(value, spelling, site, visit));
      if (spelling.shape !== undefined) graph.later(site, search);
      else
        graph.minorBlind({ code: "computed-property", site, what: "reads a property whose name is computed" }, search);
    });
  }

  set(objects: Cell | undefined, key: Cell | undefined, value: Cell | undefined, site: Site): void {
    this.write(objects, key, value, site, true);
  }

  /** Like `set`, but calls no setter. */
  define(objects: Cell | undefined, key: Cell | undefined, value: Cell | undefined, site: Site): void {
    this.write(objects, key, value, site, false);
  }

  callSetters(found: Cell | undefined, receiver: Thing | Cell | undefined, value: Cell | undefined, site: Site): void {
    const { cells, calls } = this.runtime;
    cells.each(found, (each) => {
      if (each instanceof Accessor)
        calls.implicit(each.setter, receiver instanceof Thing ? cells.only(receiver) : receiver, [value], site);
    });
  }

  /** Says that a setter is defined under these names. Only then is a write looked at for one. */
  noteSetter(holders: Cell | undefined, key: Cell | undefined, site: Site): void {
    this.spell(key, site, (name) => {
      if (typeof name !== "string") return void this.runtime.escape(holders, site);
      const waiting = this.writes.get(name) ?? [];
      this.writes.set(name, undefined);
      for (const action of waiting) this.runtime.soon(action);
    });
  }

  private onSetter(name: string, action: () => void): void {
    const waiting = this.writes.getOrInsertComputed(name, () => []);
    if (waiting) waiting.push(action);
    else action();
  }

  /** Deleting a property uncovers an inherited one. */
  remove(objects: Cell | undefined, key: Cell | undefined): void {
    const { cells, heap } = this.runtime;
    const name = fixedText(key);
    cells.each(objects, (thing) => {
      if (thing.kind !== "thing") return;
      if (name !== undefined) heap.undeclare(thing, name);
      else for (const each of [...(thing.fields?.keys() ?? [])]) heap.undeclare(thing, each);
    });
  }

  /** Defining a method again may make it enumerable. */
  reveal(objects: Cell | undefined, key: Cell | undefined): void {
    const { cells, heap, keys } = this.runtime;
    cells.each(objects, (thing) => {
      if (thing.kind !== "thing" || thing.native !== undefined) return;
      heap.watch(thing, (field) => {
        if (!field.isHidden || field.name === "prototype") return;
        keys.spell(key, (name) => {
          if (typeof name === "string" ? name === field.name : fits(name, field.name))
            this.runtime.soon(() => heap.reveal(thing, field));
        });
      });
    });
  }

  /** The names of an object's properties. */
  names(objects: Cell | undefined, hidden: boolean, inherited: boolean): Cell {
    const { cells } = this.runtime;
    const names = new Cell();
    cells.each(objects, (of) => {
      if (of.kind !== "thing") cells.add(names, UNKNOWN);
      else cells.add(names, { kind: "names", of, hidden, inherited: inherited || of instanceof OneOf });
    });
    return names;
  }

  /** Calls `visit` with each source and a cell for each of its own names, so that names and values stay paired. */
  eachOwn(sources: Cell | undefined, hidden: boolean, visit: (source: Cell, name: Cell) => void): void {
    const { cells } = this.runtime;
    let isUnknown = false;
    cells.each(sources, (value) => {
      if (value.kind === "thing")
        this.runtime.split(this.names(cells.only(value), hidden, false), OWN_TURN, (name) =>
          visit(cells.only(value), name),
        );
      else if (value === UNKNOWN && !isUnknown) {
        isUnknown = true;
        visit(cells.unknown, cells.unknown);
      }
    });
  }

  /** As `Object.assign` does. */
  copy(targets: Cell | undefined, sources: Cell | undefined, site: Site): void {
    this.eachOwn(sources, false, (source, name) => this.set(targets, name, this.get(source, name, site), site));
  }

  setParent(objects: Cell | undefined, parents: Cell | undefined, site: Site): void {
    const { cells, heap } = this.runtime;
    cells.each(objects, (value) => {
      if (value.kind !== "thing" || value.native !== undefined) return void this.runtime.escape(parents, site);
      cells.flow(parents, heap.parentsOf(value));
      // Reading a class or a prototype hands on no instance.
      if (!value.closure && !value.fields?.get("constructor")?.isHidden) this.probe(value, site, true);
    });
  }

  /** An object escapes if what it inherits from is not followed, since an accessor or a method there is given it. */
  probe(thing: Thing, site: Site, isAdopted = false): void {
    const { cells, heap, platform, escapes } = this.runtime;
    const isPlain = thing.origin === platform.objects || thing.origin === platform.functions;
    const isSpecial = thing instanceof Container || thing instanceof OneOf || thing.native !== undefined;
    if ((isPlain && !isAdopted) || isSpecial || this.probed.has(thing)) return;
    this.probed.add(thing);
    const check = (value: Value): void => {
      if (value === UNKNOWN) escapes.thing(thing, { site, step: Steps.callback });
    };
    cells.each(heap.parentsOf(thing), (parent) =>
      parent.kind === "thing" ? cells.each(heap.find(parent, PROBE), check) : check(parent),
    );
  }

  /** A computed key may be a number, so it always names the elements too. */
  private spell(key: Cell | undefined, site: Site, listener: (spelling: string | Pattern) => void): void {
    const fixed = fixedText(key);
    if (!key?.isName) listener(fixed === undefined ? ELEMENT : fieldName(fixed));
    if (fixed !== undefined) return;
    this.runtime.conversions.toPrimitive(key, site);
    const { widening } = this.runtime;
    let [count, isAny] = [0, false];
    this.runtime.keys.spell(
      key,
      (spelling) => {
        const name = typeof spelling === "string" ? fieldName(spelling) : spelling;
        if (name === ELEMENT || (typeof name !== "string" && (isAny || isScalar(name)))) return;
        count += typeof name === "string" ? 1 : PATTERN_WEIGHT;
        const isTooMany = count > widening.names && (count > PATTERN_WEIGHT || typeof name === "string");
        if (isTooMany && isAny) return;
        isAny ||= isTooMany || name === ANY_TEXT;
        widening.charge(1);
        listener(isTooMany ? ANY_TEXT : name);
      },
      0,
      2 * widening.names,
    );
  }

  private matching(thing: Thing, pattern: Pattern, site: Site, visit: Visit): void {
    const { heap } = this.runtime;
    // The name could be `call` or `apply`.
    if (thing.closure && fits(pattern, "call")) {
      this.runtime.escape(this.runtime.cells.only(thing), site);
      visit(undefined, ELEMENT);
    }
    if (isVague(pattern)) return void visit(thing, EVERY);
    const seen = new Set<string>();
    heap.lineage(thing, (each) => {
      if (!each) return;
      this.eachName(each, (name, isPattern) => {
        if ((isPattern || fits(pattern, name)) && seen.size < seen.add(name).size) visit(thing, name);
      });
    });
  }

  /** The object's own names that a computed one is taken to be able to mean. */
  private eachName(thing: Thing, hear: (name: string, isPattern: boolean) => void): void {
    const { heap, platform } = this.runtime;
    if (thing.native && !platform.isClosed(thing))
      for (const name of JS_PLATFORM.members.get(thing.native) ?? []) hear(name, false);
    heap.watch(thing, (field) => {
      if (field !== ANY_FIELD && !field.name.startsWith(INTERNAL)) hear(field.name, field.pattern !== undefined);
    });
  }

  /** All that it holds or inherits under those names, gathered once for every access that asks. */
  private every(thing: Thing): Cell {
    const { heap, cells, platform } = this.runtime;
    const field = heap.field(thing, EVERY);
    if (field.found) return field.found;
    const found = new Cell();
    field.found = found;
    this.eachName(thing, (name) => {
      cells.flow(heap.field(thing, name).cell, found);
      if (thing.native) cells.flow(platform.field(thing, name), found);
    });
    cells.each(
      heap.parentsOf(thing),
      (parent) => parent.kind === "thing" && this.runtime.soon(() => cells.flow(this.every(parent), found)),
    );
    return found;
  }

  private write(
    objects: Cell | undefined,
    key: Cell | undefined,
    value: Cell | undefined,
    site: Site,
    withSetters: boolean,
  ): void {
    const { cells, heap, graph, escapes } = this.runtime;
    if (!objects) return;
    this.spell(key, site, (name) => {
      const store = (thing: Thing): void => {
        if (typeof name !== "string") heap.storeMatching(thing, name, value);
        else if (name === "__proto__") this.setParent(cells.only(thing), value, site);
        else heap.store(thing, name, value);
      };
      const write = (target: Value): void => {
        const isOurs = target.kind === "thing" && target.native === undefined && !(target instanceof OneOf);
        if (target instanceof OneOf) this.runtime.escape(cells.only(target), site);
        if (target.kind === "joined" && movesUrl(name)) cells.flow(cells.unknown, this.urls.get(target));
        if (!isOurs && (target === UNKNOWN || target.kind === "thing")) {
          // Unseen code may call what it finds there. So may a setter of an object that has escaped.
          if (target === UNKNOWN && typeof name === "string") escapes.ask(name, site);
          if (target === UNKNOWN || typeof name !== "string") this.runtime.escape(value, site);
          else this.storeElsewhere(name, value, site);
        }
        if (target.kind !== "thing" || (typeof name !== "string" && isStandard(target))) return;
        // A prototype that everything inherits from is written to on purpose, and not as one of several objects.
        if (isStandard(target) && objects.values.length > 1) return;
        store(target);
        // The models take for granted how the platform's containers are converted, iterated and awaited.
        if (target instanceof Container && typeof name === "string" && PROTOCOL.test(name))
          cells.once(value, () => this.runtime.escape(cells.only(target), site));
        if (!withSetters || target instanceof Container) return;
        if (typeof name !== "string") this.callSetters(this.accessorsOf(target), target, value, site);
      };
      if (typeof name !== "string") return void graph.later(site, () => cells.each(objects, write));
      cells.each(objects, write);
      if (withSetters)
        this.onSetter(name, () =>
          cells.each(
            objects,
            (each) => each.kind === "thing" && this.callSetters(this.find(each, name), each, value, site),
          ),
        );
    });
  }

  /** Every accessor that an object has or inherits. */
  private accessorsOf(thing: Thing): Cell {
    const { heap, cells } = this.runtime;
    const known = this.accessors.get(thing);
    if (known) return known;
    const found = this.accessors.getOrInsert(thing, cells.unbounded());
    if (thing.native !== undefined) return found;
    const keep = (value: Value): void =>
      void (value instanceof Accessor && cells.each(value.setter, () => cells.add(found, value)));
    heap.watch(thing, (field) => cells.each(field === ANY_FIELD ? thing.anyField : field.cell, keep));
    cells.each(
      heap.parentsOf(thing),
      (parent) => parent.kind === "thing" && cells.flow(this.accessorsOf(parent), found),
    );
    return found;
  }

  private storeElsewhere(name: string, value: Cell | undefined, site: Site): void {
    const holder = new Thing();
    this.runtime.heap.store(holder, name, value);
    const why = "stores it in one of the platform's objects, where any code could find it";
    this.runtime.escapes.thing(holder, { site, step: Steps.callback, why });
  }
}

const movesUrl = (name: string | Pattern): boolean =>
  URL_PLACES.some((part) => (typeof name === "string" ? name === part : fits(name, part)));

const isVague = ({ prefix, suffix, shape }: Pattern): boolean => !prefix && !suffix && shape === undefined;

/** One of the language's own objects, whose members are taken not to be replaced by a computed name. */
const isStandard = ({ native }: Thing): boolean => native !== undefined && !/^(?:node:|console|Primitive)/.test(native);
