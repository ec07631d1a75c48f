/** The kinds of object that Python's rules tell apart. A plain function is a `Thing` with a closure. */
import type { Step } from "../../../graph/solver.ts";
import type { Site } from "../../calls/graph.ts";
import type { Call } from "../../flow/machine.ts";
import { Cell, Thing, UNKNOWN, type Value } from "../../flow/values.ts";
import type { Location } from "../layout/finder.ts";
import type { PythonModule } from "../lower/scopes.ts";

/** Where something happens, and in how deep a copy. */
export interface Place {
  site: Site;
  depth: number;
  /** How many of the platform's functions have called one another to get here. */
  hops?: number;
  step?: Step;
}

export interface PythonCall extends Call, Place {
  step: Step;
  /** What it has made, by kind, so that a call makes only so many objects. */
  made?: Map<unknown, Thing>;
}

export interface Arguments {
  positional: readonly (Cell | undefined)[];
  /** Sequences whose elements follow those. */
  spread?: Cell;
  /** Values that may be in any later position. */
  loose?: Cell;
  named?: ReadonlyMap<string, Cell | undefined>;
  /** Mappings of further named ones. */
  mappings?: Cell;
  /** How many times they have been passed on by a wrapper. */
  hops?: number;
  /** For each function that was called as a method with them, its receivers. */
  receivers?: Map<Thing, Cell>;
  isHandedOver?: true;
  /** The objects that have been called with them. */
  given?: Set<Value>;
}

export class Class extends Thing {
  /** In the order written. */
  bases: Cell[] = [];
  /** Bases whose place in that order is not known. */
  readonly moreBases = new Cell();
  /** Its metaclasses, inherited ones too, apart from the platform's. */
  readonly meta = new Cell();
  /** What may follow it, among the bases of its subclasses, by subclass. */
  followers: Map<Class, Cell> | undefined;
  readonly subclasses: Cell;
  readonly lookups = new Map<string, Cell>();
  readonly instances: Instance[] = [];
  annotated: readonly string[] = [];
  /** Made by a `class` statement, and not by a call. */
  isWritten = false;

  constructor(
    readonly name: Cell | undefined,
    readonly site: Site,
    subclasses: Cell,
  ) {
    super();
    this.subclasses = subclasses;
  }
}

export class Instance extends Thing {
  constructor(readonly type: Class) {
    super();
  }
}

/** A function with its first argument. */
export class Bound extends Thing {
  constructor(
    readonly target: Thing,
    readonly receiver: Cell,
  ) {
    super();
  }
}

/**
 * What `staticmethod`, `classmethod` and `property` make. A property keeps its functions in `fget`, `fset` and `fdel`.
 */
export class Descriptor extends Thing {
  constructor(readonly form: "staticmethod" | "classmethod" | "property") {
    super();
  }
}

export class Super extends Thing {
  constructor(
    readonly after: Cell | undefined,
    readonly receiver: Cell | undefined,
  ) {
    super();
  }
}

/** Something of the platform's that can be called, and holds objects of the program: a partial, a list's `append`. */
export class Callable extends Thing {
  constructor(
    readonly run: (call: PythonCall, given: Arguments) => void,
    /** Whether it becomes a method as a class's attribute. */
    readonly binds = false,
  ) {
    super();
  }
}

/** A mapping that shows something else, as `globals()` and `sys.modules` do. */
export interface Facade {
  item(key: string, place: Place): Cell | undefined;
  values(place: Place): Cell | undefined;
  keys: Cell;
  /** The key is undefined when it is not known. */
  put(key: string | undefined, value: Cell | undefined, place: Place): void;
  /** What escapes with it. */
  owner: Thing;
}

/**
 * A list, tuple, set, dictionary, iterator or generator. A field holds what is under one text or at one position of a
 * tuple, and `ELEMENT` what is under any number.
 */
export class Container extends Thing {
  /** A dictionary's keys, apart from the names of its fields. */
  readonly keys = new Cell();
  /** Mappings whose entries it has too. */
  includes: Cell | undefined;
  facade: Facade | undefined;
  readonly views = new Map<string, Cell>();

  constructor(readonly form: string) {
    super();
  }
}

export class ModuleObject extends Thing {
  isMain = false;
  /** What runs only if it turns out to be `__main__`. */
  whenMain: (() => void)[] = [];
  /** The platform's modules whose names it has taken with `*`. */
  readonly starred = new Cell();
  /** For evaluated text: the mappings in which its names are. */
  namespaces: Cell | undefined;

  constructor(
    readonly location: Location,
    readonly source: PythonModule | undefined,
  ) {
    super();
  }
}

/** Any one of many modules. It stands for them in cells that could not hold them all. */
export class ModuleGroup extends Thing {
  /** Its members, by the names that they have. */
  readonly holders = new Map<string, Cell>();

  /** An attribute whose name is known is looked for in `wider`, if that is given. */
  constructor(
    readonly members: Cell,
    readonly wider?: ModuleGroup,
  ) {
    super();
  }
}

/** Something of the standard library, with the model that the fact pack gives it. */
export class Native extends Thing {
  constructor(
    name: string,
    readonly model: string | undefined,
  ) {
    super();
    this.native = name;
  }
}

/** Whether nothing is known of what it does. */
export const isOpaque = (value: Value): boolean => value === UNKNOWN || value instanceof Native;

export const isText = ({ kind }: Value): boolean => kind !== "thing" && kind !== "unknown";

export const isSpecial = (name: string): boolean => name.length > 4 && name.startsWith("__") && name.endsWith("__");
