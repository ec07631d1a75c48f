/** JavaScript's special kinds of object, and what a call passes. */
import type { Site } from "../../calls/graph.ts";
import type { Cells } from "../../flow/cells.ts";
import type { Call } from "../../flow/machine.ts";
import { Cell, Thing } from "../../flow/values.ts";

/** Starts the name of each field that no program can name. */
export const INTERNAL = "\x02";
export const VALUE = `${INTERNAL}value`;
export const KEY = `${INTERNAL}key`;
export const SENT = `${INTERNAL}sent`;

/** What a field holds when reading or writing it calls something. */
export class Accessor extends Thing {
  readonly getter = new Cell();
  readonly setter = new Cell();
}

/**
 * An array, a promise or the like that the platform made. Its own methods are taken not to be replaced by a
 * computed name.
 */
export class Container extends Thing {
  constructor(readonly prototype: Thing) {
    super();
  }
}

/** A function that has no source: a bound one, a `require`, a promise's `resolve`. */
export class Behaviour extends Thing {
  /**
   * `holds` is what escapes in place of a call with unknown arguments: a bound function's target, and then its
   * arguments.
   */
  constructor(
    readonly run: (invocation: Invocation) => void,
    readonly holds: (Cell | undefined)[] = [],
  ) {
    super();
  }
}

/** Any one of its parents, which may be thousands: the exports of every module that a computed name fits. */
export class OneOf extends Thing {
  constructor(cells: Cells) {
    super();
    this.parents = cells.unbounded();
  }
}

export interface Arguments {
  positional: readonly (Cell | undefined)[];
  /** Any number more, from a spread. */
  rest?: Cell | undefined;
}

/** One call of whatever a cell holds. */
export interface Invocation extends Arguments {
  call: Call;
  receiver: Cell | undefined;
  mode: "call" | "new" | "super";
  /** How many built-ins lie between it and the program's own call. */
  nesting: number;
}

export const argument = ({ positional, rest }: Arguments, at: number): Cell | undefined =>
  at < positional.length ? positional[at] : rest;

export const after = ({ positional, rest }: Arguments, count: number): Arguments => ({
  positional: positional.slice(count),
  rest,
});

export const allOf = ({ positional, rest }: Arguments): (Cell | undefined)[] => [...positional, rest];

export const siteOf = ({ call }: Invocation): Site => call.site;
