/**
 * Classes: how they are made, how a name is found in them, and how their instances come about.
 *
 * The method resolution order is over-approximated. A class hides its bases, and a base hides those after it, only
 * for a name that it binds itself and unconditionally.
 */
import { Steps } from "../../calls/steps.ts";
import { fixedText } from "../../flow/keys.ts";
import { Cell, type Frame, UNKNOWN, type Value } from "../../flow/values.ts";
import type { Node, NodeOf } from "../../ir.ts";
import { passing, prepend } from "./calls.ts";
import type { PythonMachine } from "./machine.ts";
import { type Arguments, Class, Container, Instance, isText, Native, type Place, type PythonCall } from "./objects.ts";

/** A name that no class has. Looking it up finds what a class's bases come down to. */
const ROOT = "<root>";
/** Another such name, which finds the platform's bases that use their subclasses at once, as `Enum` does. */
const REGISTRY = "<registry>";
export class Classes {
  /** Any of which may be found among the subclasses of one of the platform's. */
  readonly all: Cell;
  /** The tuples that `class` statements have given to metaclasses. */
  private readonly writtenBases = new Set<Value | undefined>();

  constructor(private readonly m: PythonMachine) {
    this.all = m.cells.unbounded();
  }

  define({ operands }: NodeOf<"primitive">, frame: Frame, place: Place): Cell {
    const { m } = this;
    const { cells, heap } = m;
    const [name, certain, uncertain, annotated, header] = operands as [
      Node,
      NodeOf<"object">,
      NodeOf<"object">,
      NodeOf<"object">,
      NodeOf<"call">,
    ];
    const text = (node: Node | undefined): string => fixedText(node && m.evaluate(node, frame)) as string;
    const type = this.create(m.evaluate(name, frame), place);
    type.isWritten = true;
    type.annotated = annotated.members.map(({ value }) => text(value));
    for (const { key, value } of certain.members) heap.declare(type, text(key), m.evaluate(value, frame));
    for (const { key, value } of uncertain.members) heap.store(type, text(key), m.evaluate(value, frame));

    const given = m.argumentsOf(header.arguments, frame, place);
    const keywords: Arguments = {
      positional: [],
      named: new Map([...(given.named ?? [])].filter(([key]) => key !== "metaclass")),
      mappings: given.mappings,
    };
    const further = m.calls.rest(given, given.positional.length, place);
    type.bases = given.positional.map((base) => this.basesFrom(base, type, place, true));
    if (further || type.bases.length === 0)
      cells.flow(this.basesFrom(cells.union(further, cells.only(m.natives.object)), type, place), type.moreBases);
    this.announce(type, keywords, place);

    const makers = new Cell();
    cells.flow(m.calls.argument(given, undefined, "metaclass", place), makers);
    cells.flow(type.meta, makers);
    const result = new Cell();
    cells.add(result, type);
    let made: Arguments | undefined;
    cells.each(makers, (maker) => {
      if (maker instanceof Native && m.natives.isType(maker)) return;
      if (maker instanceof Class) cells.add(type.meta, maker);
      const heading = [
        type.name,
        further ? cells.only(m.containers.create("list", heap.parentsOf(type))) : m.containers.tuple(...type.bases),
      ];
      this.writtenBases.add(heading[1]?.values[0]);
      made ??= prepend([...heading, cells.only(m.reflection.viewOf(type))], keywords);
      if (maker instanceof Class) this.prepare(maker, type, prepend(heading, keywords), place);
      const product = m.calls.call(cells.only(maker), prepend([], made), place);
      // A metaclass's code is shared by its classes, so it seems to give back any of them.
      cells.each(
        product,
        (each) => !(each instanceof Class && each.isWritten && maker instanceof Class) && cells.add(result, each),
      );
    });
    return result;
  }

  /** What looking a name up in the class and its bases may find, before any descriptor has its say. */
  lookup(type: Class, name: string): Cell {
    const known = type.lookups.get(name);
    if (known) return known;
    const result = new Cell();
    type.lookups.set(name, result);
    this.m.cells.flow(this.m.attributes.own(type, name), result);
    if (!declares(type, name)) this.m.soon(() => this.inherit(type, name, result));
    return result;
  }

  /** A class's attribute may be deleted, so that what it hid shows again. */
  reveal(type: Class, name: string): void {
    if (!declares(type, name)) return;
    this.m.heap.field(type, name).isDeclared = false;
    this.inherit(type, name, this.lookup(type, name));
    this.m.cells.each(
      type.subclasses,
      (each) => each instanceof Class && this.inherit(each, name, this.lookup(each, name)),
    );
  }

  /** What `super()` finds, in a method of `type` that runs on an instance of `actual`. */
  lookupAfter(type: Class, actual: Class | undefined, name: string): Cell {
    const result = new Cell();
    this.inherit(type, name, result);
    if (actual && actual !== type)
      this.m.cells.each(this.followers(type, actual), (base) => this.fromBase(base, name, result));
    return result;
  }

  /** Calls a special method, which is looked up in the object's class and never in the object. */
  special(self: Instance | Class, name: string, call: PythonCall, given: Arguments): void {
    const { m } = this;
    const from = (type: Value): void => {
      if (type instanceof Class)
        m.cells.each(this.lookup(type, name), (found) => m.attributes.invokeFound(found, self, call, given));
      else if (type === UNKNOWN) m.calls.invoke(type, call, given);
    };
    if (self instanceof Instance) from(self.type);
    else m.cells.each(self.meta, from);
  }

  send(self: Instance | Class, name: string, given: Arguments, place: Place, result = new Cell()): Cell {
    this.special(self, name, this.m.calls.within(place, result), given);
    return result;
  }

  /** Does what Python falls back to, unless the object's own class has the special method. */
  unless(self: Instance | Class, name: string, fallBack: () => void): void {
    if (!(self instanceof Instance && declares(self.type, name))) fallBack();
  }

  /** `Class[key]`. */
  subscript(type: Class, key: Cell | undefined, place: Place, result: Cell): void {
    const { m } = this;
    m.cells.add(result, type);
    m.annotations.note(key);
    this.sendToClass(this.lookup(type, "__class_getitem__"), type, passing(key), m.calls.within(place, result));
  }

  call(type: Class, call: PythonCall, given: Arguments): void {
    this.special(type, "__call__", call, given);
    this.construct(type, call, given);
  }

  /** What `type.__call__` does. */
  construct(type: Class, call: PythonCall, given: Arguments): void {
    const { m } = this;
    const made = new Cell();
    this.allocate(type, call, given, made);
    const making = m.calls.within(call, made);
    m.cells.each(this.lookup(type, "__new__"), (found) => {
      if (found === UNKNOWN) m.calls.handOver(given, call);
      else m.calls.invoke(found, making, prepend([m.cells.only(type)], given));
    });
    const initialising = m.calls.within(call);
    if (call.step === Steps.call) initialising.step = Steps.call;
    const again = prepend([], given);
    m.cells.each(made, (each) => {
      m.cells.add(call.result, each);
      if (each === UNKNOWN) m.calls.handOver(given, call);
      // Of the classes that a shared `__new__` gives back, each has its own call.
      if (each instanceof Instance || (each instanceof Class && !each.isWritten))
        this.special(each, "__init__", initialising, again);
    });
    this.eachOwner(m.calls.argument(given, 2, undefined, call), (owner) =>
      m.cells.each(owner.meta, (meta) => meta === type && this.special(owner, "__init__", initialising, again)),
    );
  }

  /** What `object.__new__` and `type.__new__` do. */
  allocate(type: Class, call: PythonCall, given: Arguments, result: Cell): void {
    const { m } = this;
    m.cells.each(this.lookup(type, ROOT), (root) => {
      if (root instanceof Native && m.natives.isType(root))
        return this.fromParts(m.cells.only(type), call, given, result);
      const instance = m.instances.of(type, call);
      m.cells.add(result, instance);
      // Its inherited methods are unseen code, and are given it.
      if (root === UNKNOWN) m.escape(m.cells.only(instance), call);
    });
  }

  /** `type(name, bases, namespace)`. Given the very namespace of a `class` statement, it makes that class. */
  fromParts(meta: Cell | undefined, call: PythonCall, given: Arguments, result: Cell): void {
    const { m } = this;
    const [name, bases, namespace] = [0, 1, 2].map((at) => m.calls.argument(given, at, undefined, call));
    const fresh = (): Class => {
      call.made ??= new Map();
      return call.made.getOrInsertComputed(Class, () => {
        const type = this.create(name, call);
        const parents = m.cells.union(m.containers.iterate(bases, call), m.cells.only(m.natives.object));
        m.cells.flow(this.basesFrom(parents, type, call), type.moreBases);
        this.announce(type, { positional: [], named: given.named, mappings: given.mappings }, call);
        return type;
      }) as Class;
    };
    m.cells.each(namespace, (value) => {
      if (isText(value)) return;
      const owner = value instanceof Container ? value.facade?.owner : undefined;
      if (owner instanceof Class && owner.isWritten) {
        m.cells.add(result, owner);
        m.cells.flow(meta, owner.meta);
        return void this.adopt(owner, bases, call);
      }
      const type = fresh();
      m.cells.flow(meta, type.meta);
      m.cells.add(result, type);
      m.containers.include(m.reflection.viewOf(type), m.cells.only(value), call);
    });
  }

  private create(name: Cell | undefined, place: Place): Class {
    const type = new Class(name, place.site, this.m.cells.unbounded());
    this.m.cells.add(this.all, type);
    this.m.cells.flow(type.moreBases, this.m.heap.parentsOf(type));
    return type;
  }

  /** A metaclass may give a class other bases than those that it was written with. */
  private adopt(owner: Class, bases: Cell | undefined, place: Place): void {
    const { cells, containers } = this.m;
    cells.each(bases, (list) => {
      if (!this.writtenBases.has(list))
        cells.flow(this.basesFrom(containers.iterate(cells.only(list), place), owner, place), owner.moreBases);
    });
  }

  /** Tells those who hear of a new class: its bases, and the descriptors in it. */
  private announce(type: Class, keywords: Arguments, place: Place): void {
    const { m } = this;
    for (const base of type.bases) m.cells.flow(base, m.heap.parentsOf(type));
    m.cells.each(m.heap.parentsOf(type), (base) => {
      if (base === UNKNOWN) m.escape(m.cells.only(type), place);
      if (!(base instanceof Class)) return;
      m.cells.add(base.subclasses, type);
      m.cells.flow(base.meta, type.meta);
    });
    m.soon(() => {
      this.sendToClass(this.lookupAfter(type, type, "__init_subclass__"), type, keywords, m.calls.within(place));
      m.heap.watch(type, ({ name, cell }) =>
        m.cells.each(
          cell,
          (value) =>
            value instanceof Instance &&
            this.send(value, "__set_name__", passing(m.cells.only(type), m.cells.text(name)), place),
        ),
      );
      m.cells.each(type.meta, () => m.instances.stir(type, type.meta, place));
      m.cells.each(
        this.lookup(type, REGISTRY),
        (value) => value instanceof Native && m.escape(m.cells.only(type), place),
      );
    });
  }

  /** A namespace of the metaclass's own making sees every entry of the class body. */
  private prepare(meta: Class, type: Class, given: Arguments, place: Place): void {
    const { m } = this;
    const namespace = m.calls.call(m.attributes.of(meta, "__prepare__", place), given, place);
    m.cells.each(namespace, (value) => {
      if (value instanceof Container) {
        m.containers.include(m.reflection.viewOf(type), m.cells.only(value), place);
        // The class body may use its entries as variables.
        m.escape(m.containers.valuesOf(value, place), place);
      } else if (value instanceof Instance) for (const each of [value, type]) m.escape(m.cells.only(each), place);
    });
  }

  /** `__init_subclass__` and `__class_getitem__` are class methods without saying so. */
  private sendToClass(found: Cell, type: Class, given: Arguments, call: PythonCall): void {
    const { m } = this;
    m.cells.each(found, (value) => {
      if (value.kind === "thing" && value.closure) m.calls.invokeOn(value, m.cells.only(type), call, given);
      else if (value.kind === "thing")
        m.calls.call(
          m.attributes.bound(value, undefined, m.cells.only(type), call),
          prepend([], given),
          call,
          call.result,
        );
      else m.calls.handOver(given, call);
    });
  }

  private eachOwner(namespace: Cell | undefined, visit: (owner: Class) => void): void {
    this.m.cells.each(namespace, (value) => {
      const owner = value instanceof Container ? value.facade?.owner : undefined;
      if (owner instanceof Class && owner.isWritten) visit(owner);
    });
  }

  /** A base that is not the standard library's and not known may do anything with its subclasses. */
  private basesFrom(cell: Cell | undefined, type: Class, place: Place, mustExist = false): Cell {
    const { m } = this;
    const bases = new Cell();
    const found = m.calls.within(place);
    const unknown = (): void => {
      m.cells.add(bases, UNKNOWN);
      m.escape(m.cells.only(type), place);
    };
    m.cells.each(cell, (value) => {
      if (isText(value) || value === type) return;
      found.targets++;
      if (value instanceof Class || value instanceof Native) return m.cells.add(bases, value);
      m.escape(m.cells.only(value), place);
      unknown();
    });
    if (mustExist) m.expectTarget(found, unknown);
    return bases;
  }

  private inherit(type: Class, name: string, result: Cell): void {
    const { cells } = this.m;
    const from = (at: number): void => {
      let goesOn = false;
      cells.each(type.bases[at], (base) => {
        this.fromBase(base, name, result);
        if (goesOn || (base instanceof Class && declares(base, name))) return;
        goesOn = true;
        from(at + 1);
      });
    };
    from(0);
    cells.each(type.moreBases, (base) => this.fromBase(base, name, result));
  }

  private fromBase(base: Value, name: string, result: Cell): void {
    const { cells, natives } = this.m;
    if (base instanceof Class) cells.flow(this.lookup(base, name), result);
    else if (name === REGISTRY) cells.add(result, base instanceof Native && base.model === "registry" ? base : UNKNOWN);
    else if (!(base instanceof Native && natives.isBare(base))) cells.add(result, UNKNOWN);
    else if (name === ROOT) cells.add(result, base);
    if (base === UNKNOWN) this.m.ask(name, undefined);
  }

  /** The bases that may come after `type` in the order of `actual`, without being its own. */
  private followers(type: Class, actual: Class): Cell {
    const { cells, heap } = this.m;
    type.followers ??= new Map();
    return type.followers.getOrInsertComputed(actual, () => {
      const result = new Cell();
      heap.lineage(actual, (each) => {
        if (!(each instanceof Class) || each === type) return;
        [...each.bases, each.moreBases].forEach((cell, at) => {
          const later = at < each.bases.length ? [...each.bases.slice(at + 1), each.moreBases] : [each.moreBases];
          cells.each(cell, (base) => {
            if (!(base instanceof Class)) return;
            heap.lineage(base, (above) => {
              if (above === type)
                for (const other of later) cells.each(other, (value) => value !== base && cells.add(result, value));
            });
          });
        });
      });
      return result;
    });
  }
}

export const declares = (type: Class, name: string): boolean => type.fields?.get(name)?.isDeclared === true;
