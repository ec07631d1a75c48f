/**
 * Attributes whose names are computed, namespaces seen as dictionaries, and the attributes by which an object shows its
 * own structure. A name that cannot be spelt out is a blind spot, and reaches only the members that fit what is known
 * of it.
 */
import { PYTHON } from "../../../facts/python.ts";
import { ANY_FIELD } from "../../flow/heap.ts";
import { ANY_TEXT, fits, type Pattern } from "../../flow/keys.ts";
import { Cell, type Thing, UNKNOWN, type Value } from "../../flow/values.ts";
import { passing } from "./calls.ts";
import type { PythonMachine } from "./machine.ts";
import {
  Bound,
  Callable,
  Class,
  Container,
  Descriptor,
  Instance,
  isOpaque,
  isText,
  ModuleGroup,
  ModuleObject,
  type Place,
  Super,
} from "./objects.ts";

export class Reflection {
  private readonly views = new Map<Thing, Container>();
  private readonly everyMember = new Map<Thing, Cell>();

  constructor(private readonly m: PythonMachine) {}

  /** `getattr`. With `isPlain` it is `object.__getattribute__`. */
  read(objects: Cell | undefined, names: Cell | undefined, place: Place, isPlain = false): Cell {
    const { m } = this;
    const { cells, attributes } = m;
    const result = new Cell();
    m.spell(names, (name) => {
      if (typeof name !== "string")
        return this.blind(name, place, () =>
          cells.each(objects, (value) => this.readFitting(value, name, place, result)),
        );
      m.natives.hold(name, result, place);
      cells.each(objects, (value) => {
        if (isPlain && (value instanceof Instance || value instanceof Class)) {
          attributes.plain(value, name, place, result);
          this.builtIn(value, name, place, result);
        } else cells.flow(attributes.of(value, name, place), result);
      });
    });
    return result;
  }

  /** `setattr`. */
  write(
    objects: Cell | undefined,
    names: Cell | undefined,
    stored: Cell | undefined,
    place: Place,
    isPlain = false,
  ): void {
    const { m } = this;
    m.spell(names, (name) => {
      if (typeof name === "string") return m.attributes.write(objects, name, stored, place, isPlain);
      if (name.shape === undefined || name.prefix || name.suffix)
        m.cells.each(objects, (value) => this.writeFitting(value, name, stored, place, isPlain));
    });
  }

  /** `delattr`. */
  delete(objects: Cell | undefined, names: Cell | undefined, place: Place): void {
    const { m } = this;
    m.spell(names, (name) => {
      if (typeof name === "string") return m.attributes.delete(objects, name, place);
      m.cells.each(objects, (value) => {
        if (!(value instanceof Instance || value instanceof Class)) return;
        m.classes.send(value, "__delattr__", passing(m.anyText), place);
        this.eachName(value, name, (each) => m.attributes.delete(m.cells.only(value), each, place));
      });
    });
  }

  /** An object's `__dict__`. */
  viewOf(owner: Thing): Container {
    const { m } = this;
    const { cells, heap, attributes } = m;
    const isGroup = owner instanceof ModuleGroup;
    const owners = isGroup ? owner.members : cells.only(owner);
    const eachOwner = (visit: (thing: Thing) => void): void =>
      cells.each(owners, (each) => each.kind === "thing" && visit(each));
    return this.views.getOrInsertComputed(owner, () => {
      const view = new Container("dict");
      view.facade = {
        owner,
        keys: isGroup ? m.anyText : cells.only({ kind: "names", of: owner, hidden: true, inherited: false }),
        item: (key, place) => {
          if (isGroup) return m.imports.memberOf(owner, key, place);
          const result = new Cell();
          eachOwner((thing) => {
            cells.flow(attributes.own(thing, key), result);
            if (thing instanceof ModuleObject && PYTHON.moduleAttributes.has(key))
              cells.flow(attributes.of(thing, key, place), result);
          });
          m.annotations.hear(key, place);
          if (key === "__annotations__") cells.add(result, UNKNOWN);
          return result;
        },
        values: (place) => {
          const result = new Cell();
          const gather = (thing: Thing): void =>
            heap.watch(thing, (field) => cells.flow(field === ANY_FIELD ? thing.anyField : field.cell, result));
          // A metaclass that goes through a class's namespace is no mystery.
          if (owner instanceof Class || owner instanceof Instance) gather(owner);
          else this.blind(ANY_TEXT, place, () => eachOwner(gather));
          return result;
        },
        put: (key, value, place) =>
          eachOwner((thing) =>
            key === undefined ? m.storeAnywhere(thing, value, place) : heap.store(thing, key, value),
          ),
      };
      return view;
    });
  }

  /** The names that `dir` gives. */
  namesOf(value: Value): Cell {
    const { cells, anyText } = this.m;
    const isListed = value instanceof Instance || value instanceof Class || value instanceof ModuleObject;
    return isListed ? cells.only({ kind: "names", of: value, hidden: true, inherited: true }) : anyText;
  }

  /** `type(value)`. */
  typeOf(value: Value, result: Cell): void {
    const { cells, attributes, natives } = this.m;
    if (value instanceof Instance || value instanceof Class) cells.flow(attributes.typeOf(value), result);
    if (!(value instanceof Instance))
      cells.add(result, value instanceof Class ? natives.type : value === UNKNOWN ? UNKNOWN : natives.platform);
  }

  /** The attributes that the interpreter gives an object. */
  builtIn(thing: Thing, name: string, place: Place, result: Cell): void {
    const { m } = this;
    const { cells, containers, heap } = m;
    const give = (cell: Cell | undefined): void => cells.flow(cell, result);
    const list = (elements: Cell): Cell => cells.only(containers.create("list", elements));
    const returning = (cell: Cell): void => cells.add(result, new Callable((call) => cells.flow(cell, call.result)));
    const routine = thing.closure?.routine;
    if (name === "__dict__") return void cells.add(result, this.viewOf(thing));
    if (name === "__class__") return void this.typeOf(thing, result);
    if (name === "__annotations__") return void cells.add(result, UNKNOWN);
    if (name === "__doc__" || name === "__qualname__") return void give(m.anyText);
    if (thing instanceof ModuleObject) return void give(m.imports.attributeOf(thing, name));
    if (name === "__module__") {
      const module = (
        thing instanceof Instance ? thing.type.site.routine : thing instanceof Class ? thing.site.routine : routine
      )?.module;
      return void give(module ? m.attributes.of(m.imports.objectOf(module), "__name__", place) : m.anyText);
    }
    if (thing instanceof Instance) return;
    if (thing instanceof Class) {
      if (name === "__name__") give(thing.name);
      else if (name === "__base__") give(heap.parentsOf(thing));
      else if (name === "__bases__" || name === "__orig_bases__") give(list(heap.parentsOf(thing)));
      else if (name === "__subclasses__") returning(list(thing.subclasses));
      else if (name === "__call__") cells.add(result, thing);
      else if (name === "__mro__" || name === "mro") {
        const order = new Cell();
        heap.lineage(thing, (each) => cells.add(order, each ?? UNKNOWN));
        if (name === "mro") returning(list(order));
        else give(list(order));
      }
      return;
    }
    if (name === "__call__") cells.add(result, thing);
    else if (thing instanceof Bound)
      give(name === "__func__" ? cells.only(thing.target) : name === "__self__" ? thing.receiver : undefined);
    else if (name === "__name__")
      give(routine ? cells.text(routine.name.slice(routine.name.lastIndexOf(".") + 1)) : m.anyText);
    else if (name === "__globals__" && routine) cells.add(result, this.viewOf(m.imports.objectOf(routine.module)));
    else if (name === "__wrapped__" && routine) cells.add(result, thing);
    else if (
      name === "__get__" ||
      (thing instanceof Descriptor ? /^__(?:set|delete)__$/.test(name) : PYTHON.structuralAttributes.has(name))
    ) {
      m.escape(cells.only(thing), place);
      cells.add(result, UNKNOWN);
    }
  }

  private blind({ shape, prefix, suffix }: Pattern, { site }: Place, action: () => void): void {
    const spot = this.m.spot("computed-attribute", site, "uses an attribute whose name is computed");
    if (shape === undefined) this.m.graph.blind(spot, action);
    else if (prefix || suffix) this.m.graph.minorBlind(spot, action);
  }

  /** Each name that fits, of those in an object, its class and their bases. */
  private eachName(thing: Thing, pattern: Pattern, visit: (name: string) => void): void {
    const { heap, cells } = this.m;
    const [names, seen] = [new Set<string>(), new Set<Thing>()];
    const look = (each: Thing | undefined): void => {
      if (each)
        heap.watch(
          each,
          ({ name }) => fits(pattern, name) && names.size < names.add(name).size && visit(name || "<any>"),
        );
    };
    heap.lineage(thing, look, seen);
    if (thing instanceof Class)
      cells.each(thing.meta, (meta) => meta instanceof Class && heap.lineage(meta, look, seen));
  }

  private readFitting(value: Value, pattern: Pattern, place: Place, result: Cell): void {
    const { m } = this;
    const { cells, attributes } = m;
    if (isText(value)) return void cells.add(result, m.natives.platform);
    if (value.kind !== "thing" || isOpaque(value)) return void m.natives.anyMember(value, pattern, place, result);
    if (value instanceof ModuleGroup)
      return void cells.each(value.members, (each) => this.readFitting(each, pattern, place, result));
    if (value instanceof Super || value instanceof Container) {
      m.escape(value instanceof Super ? value.receiver : cells.only(value), place);
      return void cells.add(result, UNKNOWN);
    }
    const isAny = !pattern.prefix && !pattern.suffix;
    const known = isAny ? this.everyMember.get(value) : undefined;
    const members = known ?? new Cell();
    cells.flow(members, result);
    if (known) return;
    if (isAny) this.everyMember.set(value, members);
    const holder = value instanceof Bound ? value.target : value;
    this.eachName(holder, pattern, (name) => {
      const member = attributes.of(holder, name, place);
      cells.flow(
        isAny && holder instanceof ModuleObject ? m.natives.withoutImportedLoaders(name, member) : member,
        members,
      );
    });
    // A name that nothing has finds what is under any name, and what unknown bases have.
    cells.flow(attributes.of(holder, "<any>", place), members);
    const name = cells.only({
      kind: "joined",
      parts: [cells.text(pattern.prefix), cells.unknown, cells.text(pattern.suffix)],
    });
    if (value instanceof ModuleObject)
      m.calls.call(attributes.own(value, "__getattr__"), passing(name), place, members);
    else if (value instanceof Instance || value instanceof Class)
      for (const hook of ["__getattr__", "__getattribute__"])
        m.classes.send(value, hook, passing(name), place, members);
  }

  private writeFitting(value: Value, pattern: Pattern, stored: Cell | undefined, place: Place, isPlain: boolean): void {
    const { m } = this;
    if (isOpaque(value) || value instanceof Container) return void m.escape(stored, place);
    if (value instanceof ModuleGroup)
      return void m.cells.each(value.members, (each) => this.writeFitting(each, pattern, stored, place, isPlain));
    if (value.kind !== "thing") return;
    m.storeAnywhere(value, stored, place);
    if (!(value instanceof Instance || value instanceof Class)) return;
    if (!isPlain) m.classes.send(value, "__setattr__", passing(m.anyText, stored), place);
    m.cells.each(m.attributes.typeOf(value), (type) => {
      if (type instanceof Class)
        this.blind(pattern, place, () =>
          this.eachName(type, pattern, (name) =>
            m.attributes.describe(value, name, "fset", "__set__", [stored], place),
          ),
        );
    });
  }
}
