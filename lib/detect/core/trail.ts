/** What a walk back from an operation carries with it, and what it can end in. */
import type { Reason } from "../../trace/vocabulary.ts";
import type { Trust } from "./inputs.ts";
import { type Call, ELEMENT, type Fact, type Fn } from "./terms.ts";
import type { Check } from "./verdict.ts";

export interface Step {
  fn: Fn;
  line: number;
  via: string;
  /** Where the member that was followed last is read. */
  readAt?: number;
  /** The one after it, nearer to the operation. */
  next: Step | undefined;
}

/** A function that was entered through its result, so that its parameters mean this call's arguments. */
export interface Frame {
  fn: Fn;
  call: Call;
  facts: readonly (Fact | undefined)[];
  outer: Frame | undefined;
}

export interface Trail {
  /** The members that are read of the value before it is used, nearest first. */
  path: readonly string[];
  /** Lists of facts that all hold. */
  facts: readonly (Fact | undefined)[];
  frame: Frame | undefined;
  /** The text around the value where it is used. */
  before: string;
  after: string;
  /** The probes that pass every check so far, one bit each. */
  passing: number;
  checks: readonly Check[];
  /** It has been joined with other text. */
  isBuilt: boolean;
  /** It is changed in a way that a check made earlier does not survive. */
  isAltered: boolean;
  isDecoded: boolean;
  /** What stands before it may be taken away before it is used. */
  isCut?: boolean;
  /** It is turned into text. */
  isText?: boolean;
  /** It is a part that may start anywhere in the text, such as a query's value or a pattern's group. */
  isExcerpt?: boolean;
  /** All that an object holds is used, at any depth. */
  isDeep: boolean;
  /** It is still the object that the operation is given, and no text. */
  isObject: boolean;
  /** The calls that it has been followed through. */
  calls: readonly Call[];
  step: Step;
}

export type Ending = { step: Step; checks: readonly Check[] } & (
  | { kind: "harmless"; why: "constant" | "location" | "guarded" }
  /** With a `doubt`, it is input that is not shown to do harm. */
  | { kind: "input"; provenance: Trust; label: string; entry: { kind: string; fn: Fn }; doubt: Reason | undefined }
  | { kind: "unknown"; provenance: "unknown" | "authenticated-context"; reason: Reason }
);

export const startingAt = (step: Step): Trail => ({
  path: [],
  facts: [],
  frame: undefined,
  before: "",
  after: "",
  passing: -1,
  checks: [],
  isBuilt: false,
  isAltered: false,
  isDecoded: false,
  isDeep: false,
  isObject: false,
  calls: [],
  step,
});

export const stepping = (trail: Trail, fn: Fn, line: number, via: string): Step => ({
  fn,
  line,
  via,
  next: trail.step,
});

/** Marks a member that is read through a method, as by `args.get("name")`. */
export const BY_METHOD = "()";
/** Stands in a path for the names of an object's members. */
export const KEYS = "<keys>";

/** And for the one member that a computed name means. */
export const KEYED = "[key]";

export function plainName(name: string): string {
  if (name === KEYED) return ELEMENT;
  return name.startsWith(BY_METHOD) ? name.slice(BY_METHOD.length) : name;
}
