/**
 * What a variable may hold. Numbers, booleans and nulls are left out: as keys they all name `ELEMENT`, which every
 * computed access touches anyway. So a cell that may hold any other key holds text or `UNKNOWN`.
 */
import type { Routine, Variable } from "../ir.ts";
import type { Pattern } from "./spelling.ts";

/** The one field that stands for every index of a list. */
export const ELEMENT = "[]";

/** Whatever the platform or unseen code made, any text, and any object that has escaped. */
export const UNKNOWN = { kind: "unknown" } as const;

export interface Text {
  kind: "text";
  text: string;
}

/** Text that is joined from parts. It is spelt out only if something is named by it. */
export interface Joined {
  kind: "joined";
  parts: readonly (Cell | undefined)[];
}

/** The name of any of an object's fields. */
export interface Names {
  kind: "names";
  of: Thing;
  /** Also the names that an enumeration passes over. */
  hidden: boolean;
  /** Also those of its parents. */
  inherited: boolean;
}

export type Value = typeof UNKNOWN | Text | Joined | Names | Thing;

export type Listener = (value: Value) => void;

const NO_VALUES: Value[] = [];

/** A set of values that only grows. */
export class Cell {
  values = NO_VALUES;
  /** How many of them have been passed on. */
  passed = 0;
  outputs: (Cell | Listener)[] | undefined;
  things = 0;
  /** Keys that were read of it, each followed by what that gives. */
  asked: Cell[] | undefined;
  /** Objects that it had no room for. They escape once it has an output. */
  spare: Thing[] | undefined;
  isQueued = false;
  hasUnknown = false;
  /** Set once all that it holds is bound to escape. */
  escapes = false;
  /** Set on a variable that is given one name, and so is no number. */
  isName = false;
  /** Set on a cell that is never widened. */
  all: Set<Value> | undefined;
}

/** One activation of a function, or one turn of a loop within it. */
export interface Frame {
  routine: Routine;
  /** Where its free variables are. For a turn of a loop, the frame around the loop. */
  parent: Frame | undefined;
  cells: (Cell | undefined)[];
  /** Set for a turn of a loop: the variables that it has to itself. */
  locals: Map<Variable, Cell> | undefined;
  returned: Cell;
  /** How many copies for single calls lie between it and shared code. */
  depth: number;
  /** What a call to it gives, where that is not what it returns: a promise or a generator. */
  product: Thing | undefined;
}

export interface Closure {
  routine: Routine;
  frame: Frame;
  /** The activation for every call that gets no copy of its own. */
  shared: Frame | undefined;
}

/** An object: all that one expression makes in one activation. */
export class Thing {
  readonly kind = "thing";
  /** Its own fields, the empty ones that were only read among them. */
  fields: Map<string, Field> | undefined;
  /** Those that have been written, in that order. */
  written: Field[] | undefined;
  /** What it inherits from, or is an instance of, from the start. */
  origin: Cell | undefined;
  /** That, and what it is given later. */
  parents: Cell | undefined;
  /** What was stored under names that are not known. */
  anyField: Cell | undefined;
  /** Its fields that have a pattern. */
  patterned: Field[] | undefined;
  /** Each is told the name of every field that is written. */
  watchers: ((field: Field) => void)[] | undefined;
  closure: Closure | undefined;
  /** The platform's name for it, if it is the platform's. */
  native: string | undefined;
  hasEscaped = false;
  /** A cell that holds just it. */
  alone: Cell | undefined;
}

export class Field {
  /** What was stored in it. */
  readonly cell = new Cell();
  /** Those values and the inherited ones. */
  found: Cell | undefined;
  /** What a read gives, which the language decides. */
  read: Cell | undefined;
  isWritten = false;
  /** It is there from the start, and so hides what is inherited. */
  isDeclared = false;
  /** An enumeration passes over it. */
  isHidden = false;
  /** Set when it stands for every name that fits. */
  pattern: Pattern | undefined;

  constructor(readonly name: string) {}
}
