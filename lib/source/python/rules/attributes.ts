/** Reading, writing and deleting an attribute whose name is known, with descriptors and `__getattr__`. */
import { PYTHON } from "../../../facts/python.ts";
import { Cell, type Thing, UNKNOWN, type Value } from "../../flow/values.ts";
import { MAX_HOPS, passing, prepend } from "./calls.ts";
import { declares } from "./classes.ts";
import type { PythonMachine } from "./machine.ts";
import { callContainerMethod, callTextMethod, hasMember } from "./methods.ts";
import {
  type Arguments,
  Bound,
  Callable,
  Class,
  Container,
  Descriptor,
  Instance,
  isOpaque,
  isSpecial,
  isText,
  ModuleGroup,
  ModuleObject,
  Native,
  type Place,
  type PythonCall,
  Super,
} from "./objects.ts";

const ACCESSORS: Record<string, string> = { getter: "fget", setter: "fset", deleter: "fdel" };

const binds = (value: Value): value is Thing & { readonly isFunction: true } =>
  value.kind === "thing" && (value.closure !== undefined || (value instanceof Callable && value.binds));

/** Whoever touches `sys.path` may change it. */
const isSearchPath = ({ native }: Thing, name: string): boolean => native === "sys" && name === "path";

export class Attributes {
  private readonly methods = new Map<Thing, Map<Cell, Bound>>();
  private readonly owned = new Map<object, Cell>();

  constructor(private readonly m: PythonMachine) {}

  /** What the object itself has under a name. */
  own(thing: Thing, name: string): Cell {
    const { heap } = this.m;
    const field = heap.field(thing, name);
    if (field.found) return field.found;
    // The heap would go on to what it inherits from, in no order and with no descriptors.
    const { isDeclared } = field;
    field.isDeclared = true;
    const found = heap.find(thing, name);
    field.isDeclared = isDeclared;
    return found;
  }

  read(cell: Cell | undefined, name: string, place: Place): Cell | undefined {
    const only = cell && cell.passed < 0 ? cell.values[0] : undefined;
    if (only) return this.of(only, name, place);
    const result = new Cell();
    this.m.cells.each(cell, (value) => this.m.cells.flow(this.of(value, name, place), result));
    return result;
  }

  of(value: Value, name: string, place: Place): Cell | undefined {
    const { m } = this;
    if (value === UNKNOWN) return m.ask(name, place);
    if (value.kind !== "thing") return this.ofText(name);
    if (value instanceof Native && name === "__subclasses__") m.escape(m.classes.all, place);
    if (value === m.natives.platform || value === m.natives.input) m.ask(name, place);
    else if (isSearchPath(value, name)) m.imports.widenSearch(place);
    const field = m.heap.field(value, name);
    if (field.read) return field.read;
    const result = new Cell();
    field.read = result;
    m.soon(() => this.fill(value, name, place, result));
    return result;
  }

  /** `object.name(...)`, without making a method of a container or of text. */
  callMethod(cell: Cell | undefined, name: string, call: PythonCall, given: Arguments): void {
    const { m } = this;
    const callees = m.cells.unbounded();
    m.cells.each(callees, (callee) => m.calls.invoke(callee, call, given));
    m.cells.each(cell, (value) => {
      if (value instanceof Container) callContainerMethod(m, value, name, call, given);
      else if (isText(value)) callTextMethod(m, value, name, call, given);
      else m.cells.flow(this.of(value, name, call), callees);
    });
  }

  /** Calls what was found in an object's class. */
  invokeFound(found: Value, self: Instance | Class, call: PythonCall, given: Arguments): void {
    const { cells, calls } = this.m;
    if (binds(found)) calls.invokeOn(found, cells.only(self), call, given);
    else
      cells.each(this.bound(found, cells.only(self), this.typeOf(self), call), (each) =>
        calls.invoke(each, call, given),
      );
  }

  /** What a class's attribute gives when it is read from an instance, or with no `self` from the class. */
  bound(found: Value, self: Cell | undefined, type: Cell, place: Place): Cell | undefined {
    const { cells, calls, classes } = this.m;
    if (binds(found)) return cells.only(self ? this.method(found, self) : found);
    if (found instanceof Instance && (place.hops ?? 0) > MAX_HOPS) {
      calls.handOver(passing(cells.only(found), self, type), place);
      return cells.unknown;
    }
    if (found instanceof Instance) {
      const result = classes.send(found, "__get__", passing(self, type), place);
      if (!declares(found.type, "__get__")) cells.add(result, found);
      return result;
    }
    // It may be a function that unseen code has wrapped, which is given the object.
    if (found === UNKNOWN) this.m.escape(self ?? type, place);
    if (!(found instanceof Descriptor)) return cells.only(found);
    if (found.form === "staticmethod") return this.own(found, "__func__");
    if (found.form === "property")
      return self ? calls.call(this.own(found, "fget"), passing(self), place) : cells.only(found);
    const result = new Cell();
    cells.each(this.own(found, "__func__"), (each) => {
      if (each instanceof Descriptor && each.form === "classmethod")
        this.lose(cells.union(type, cells.only(each)), place, result);
      else if (each instanceof Descriptor) cells.flow(this.bound(each, type, type, place), result);
      else if (each.kind === "thing") cells.add(result, this.method(each, type));
      else if (each === UNKNOWN) this.lose(type, place, result);
    });
    return result;
  }

  write(cell: Cell | undefined, name: string, stored: Cell | undefined, place: Place, isPlain = false): void {
    this.m.cells.each(cell, (value) => this.writeTo(value, name, stored, place, isPlain));
  }

  /** With `isPlain` it is `object.__setattr__` that does it. */
  writeTo(value: Value, name: string, stored: Cell | undefined, place: Place, isPlain = false): void {
    const { m } = this;
    if (isOpaque(value)) m.escape(stored, place);
    if (value.kind !== "thing" || value === m.natives.platform || value === m.natives.input) return;
    if (value instanceof ModuleGroup) return void this.write(value.members, name, stored, place);
    if (name === "__dict__") m.containers.include(m.reflection.viewOf(value), stored, place);
    if (name === "__dict__" || PYTHON.structuralAttributes.has(name) || value instanceof Container)
      return void m.calls.handOver(passing(m.cells.only(value), stored), place);
    if (isSearchPath(value, name) || (value instanceof ModuleObject && name === "__path__"))
      m.imports.widenSearch(place);
    m.heap.store(value, name, stored);
    if (!(value instanceof Instance || value instanceof Class)) return;
    if (!isPlain) this.intercept(value, "__setattr__", passing(m.cells.text(name), stored), place);
    this.describe(value, name, "fset", "__set__", [stored], place);
  }

  delete(cell: Cell | undefined, name: string, place: Place): void {
    const { m } = this;
    m.cells.each(cell, (value) => {
      if (!(value instanceof Instance || value instanceof Class)) return;
      if (value instanceof Class) m.classes.reveal(value, name);
      this.intercept(value, "__delattr__", passing(m.cells.text(name)), place);
      this.describe(value, name, "fdel", "__delete__", [], place);
    });
  }

  /** What `object.__getattribute__` gives. */
  plain(self: Instance | Class, name: string, place: Place, result: Cell): void {
    const { cells, classes } = this.m;
    const [alone, type] = [cells.only(self), this.typeOf(self)];
    if (self instanceof Instance) cells.flow(this.own(self, name), result);
    else
      cells.each(classes.lookup(self, name), (found) => cells.flow(this.bound(found, undefined, alone, place), result));
    cells.each(type, (each) => {
      if (each instanceof Class)
        cells.each(classes.lookup(each, name), (found) => cells.flow(this.bound(found, alone, type, place), result));
      else cells.add(result, UNKNOWN);
    });
  }

  typeOf(self: Instance | Class): Cell {
    return self instanceof Instance ? this.m.cells.only(self.type) : self.meta;
  }

  private method(target: Thing, receiver: Cell): Bound {
    return this.methods
      .getOrInsertComputed(target, () => new Map())
      .getOrInsertComputed(receiver, () => new Bound(target, receiver));
  }

  private lose(cell: Cell | undefined, place: Place, result: Cell): void {
    this.m.escape(cell, place);
    this.m.cells.add(result, UNKNOWN);
  }

  /** Unseen code that intercepts has the object already, and so whatever is stored in it. */
  private intercept(self: Instance | Class, name: string, given: Arguments, place: Place, result?: Cell): void {
    const { cells, classes, calls } = this.m;
    cells.each(this.typeOf(self), (type) => {
      if (!(type instanceof Class)) return;
      cells.each(
        classes.lookup(type, name),
        (found) =>
          found.kind === "thing" && this.invokeFound(found, self, calls.within(place, result), prepend([], given)),
      );
    });
  }

  /** Has a property or another descriptor of that name set or delete it. */
  describe(
    self: Instance | Class,
    name: string,
    accessor: string,
    method: string,
    values: (Cell | undefined)[],
    place: Place,
  ): void {
    const { cells, classes, calls } = this.m;
    cells.each(this.typeOf(self), (type) => {
      if (!(type instanceof Class)) return;
      cells.each(classes.lookup(type, name), (found) => {
        const given = passing(cells.only(self), ...values);
        if (found instanceof Descriptor) calls.call(this.own(found, accessor), given, place);
        else if (found instanceof Instance) classes.send(found, method, given, place);
        else if (isOpaque(found)) calls.handOver(given, place);
      });
    });
  }

  private ofText(name: string): Cell | undefined {
    const { m } = this;
    if (!PYTHON.textMethods.has(name)) return isSpecial(name) ? m.cells.only(m.natives.platform) : undefined;
    const text = m.anyText.values[0] as Value;
    return this.owned.getOrInsertComputed(m.cells.text(name), () =>
      m.cells.only(new Callable((call, given) => callTextMethod(m, text, name, call, given))),
    );
  }

  private fill(thing: Thing, name: string, place: Place, result: Cell): void {
    const { m } = this;
    const { cells } = m;
    if (name.startsWith("__")) m.annotations.hear(name, place);
    if (thing instanceof Native) return void cells.flow(this.own(thing, name), result);
    if (thing instanceof ModuleGroup)
      return void cells.flow(
        name === "__dict__" ? cells.only(m.reflection.viewOf(thing)) : m.imports.memberOf(thing, name, place),
        result,
      );
    if (thing instanceof Super) return void this.fromSuper(thing, name, place, result);
    if (thing instanceof Container) {
      if (PYTHON.containerMethods.get(name) === "other") cells.add(result, UNKNOWN);
      if (hasMember(name))
        cells.add(
          result,
          name === "__class__"
            ? m.natives.platform
            : new Callable((call, given) => callContainerMethod(m, thing, name, call, given)),
        );
      return;
    }
    if (isSpecial(name)) m.reflection.builtIn(thing, name, place, result);
    if (thing instanceof Instance || thing instanceof Class) {
      this.plain(thing, name, place, result);
      this.fromObject(name, thing instanceof Instance ? cells.only(thing) : undefined, result);
      if (name === "mro") m.reflection.builtIn(thing, name, place, result);
      const given = passing(cells.text(name));
      this.intercept(thing, "__getattribute__", given, place, result);
      const isMethod =
        thing instanceof Instance && declares(thing.type, name) && this.own(thing.type, name).values.some(binds);
      if (!isMethod) this.intercept(thing, "__getattr__", given, place, result);
      return;
    }
    cells.flow(this.own(thing, name), result);
    if (thing instanceof ModuleObject) {
      if (!thing.source?.globals.has(name)) cells.flow(this.read(thing.starred, name, place), result);
      if (name !== "__getattr__" && !PYTHON.moduleAttributes.has(name))
        cells.each(
          this.own(thing, "__getattr__"),
          (each) => each.kind === "thing" && m.calls.call(cells.only(each), passing(cells.text(name)), place, result),
        );
    } else if (thing instanceof Bound) {
      if (!PYTHON.methodAttributes.has(name)) cells.flow(this.of(thing.target, name, place), result);
    } else if (thing instanceof Descriptor && ACCESSORS[name]) {
      const accessor = ACCESSORS[name];
      cells.add(
        result,
        new Callable((call, given) => {
          m.heap.store(thing, accessor, m.calls.argument(given, 0, undefined, call));
          cells.add(call.result, thing);
        }),
      );
    } else if (name !== "__wrapped__") cells.flow(this.read(this.own(thing, "__wrapped__"), name, place), result);
  }

  /** The methods of `object` and `type`, which matter only when they are called by name. */
  private fromObject(name: string, self: Cell | undefined, result: Cell, isSuper = false): void {
    const native =
      isSpecial(name) && (isSuper || name !== "__call__") ? this.m.natives.methodOfObject(name) : undefined;
    if (native) this.m.cells.add(result, self && name !== "__new__" ? this.method(native, self) : native);
  }

  private fromSuper({ after, receiver }: Super, name: string, place: Place, result: Cell): void {
    const { m } = this;
    const { cells, classes } = m;
    const find = (type: Class, actual: Value, self: Cell | undefined, owner: Cell): void =>
      cells.each(classes.lookupAfter(type, actual instanceof Class ? actual : undefined, name), (found) => {
        const isClassMethod = binds(found) && /^__(?:init_subclass|class_getitem)__$/.test(name);
        if (found === UNKNOWN && name !== "__init_subclass__") m.escape(self ?? owner, place);
        cells.flow(
          this.bound(found, name === "__new__" ? undefined : isClassMethod ? owner : self, owner, place),
          result,
        );
      });
    if (receiver) this.fromObject(name, receiver, result, true);
    cells.each(after, (type) => {
      if (!(type instanceof Class)) {
        if (type !== UNKNOWN) return;
        m.ask(name, place);
        return this.lose(receiver, place, result);
      }
      cells.each(receiver, (self) => {
        const alone = cells.only(self);
        if (self instanceof Instance) return find(type, self.type, alone, this.typeOf(self));
        if (self instanceof Class) {
          // It is a subclass, in a class method, or an instance, in a metaclass's method.
          m.heap.lineage(self, (each) => each === type && find(type, self, undefined, alone));
          return cells.each(
            self.meta,
            (meta) =>
              meta instanceof Class &&
              m.heap.lineage(meta, (each) => each === type && find(type, meta, alone, self.meta)),
          );
        }
        if (self !== UNKNOWN) return;
        // The object has escaped, so what follows `type` in its class is asked for by name.
        cells.flow(m.ask(name, place), result);
        find(type, self, alone, alone);
      });
    });
  }
}
