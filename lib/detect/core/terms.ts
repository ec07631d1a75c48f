/**
 * What a function computes, as expressions over its parameters and over what it calls. One value is one term, so a guard
 * and an operation speak of the same value exactly when they hold the same term. Terms never leave their file.
 */
import type { Module, Node, Parameter, Routine } from "../../source/ir.ts";
import type { Guard } from "../../trace/trace.ts";

export type Language = "javascript" | "python";

/** The key of any element of a list, and of a member whose name is computed. */
export const ELEMENT = "[]";

interface Uses {
  /** The terms that read its members. */
  members?: Map<string, Term>;
  /** Each read of an element, or of a member whose name is computed. No two are known to give the same value. */
  elements?: Term[];
  stores?: Store[];
  /** The stores that put it somewhere. */
  keptIn?: Store[];
  /** The calls that are given it. */
  passed?: Call[];
  /** The calls of it. */
  invoked?: Call[];
  /** It is put in an object or a shared variable, or returned. */
  isKept?: true;
  /** A method of it moves its elements. */
  isReordered?: true;
  /** What `this` is in the methods of a class or a constructor. */
  instance?: Term;
}

export type Term = Uses &
  (
    | { kind: "constant"; value: string | number | boolean | null }
    | { kind: "parameter"; fn: Fn; declared: Parameter; type: Term | undefined; initial?: Term }
    /** `key` is set when the name is computed. */
    | { kind: "member"; object: Term; name: string; key?: Term; line?: number }
    | ({ kind: "call" } & CallParts)
    | { kind: "text"; parts: Term[]; line: number }
    /** What it holds are its stores. */
    | { kind: "object"; isList: boolean; spreads: Term[]; prototypeOf?: Term; madeIn?: Fn }
    | { kind: "function"; fn: Fn; home?: Term }
    | { kind: "class"; name: string; bases: Term[]; construct?: Term; decorators: Term[] }
    | { kind: "instance"; of: Term }
    | { kind: "import"; specifier: string; form: string; from: Summary }
    | { kind: "global"; name: string; from: Summary }
    | ({ kind: "choice" } & ChoiceParts)
    | { kind: "operator"; name: string; operands: Term[] }
    /** A Python module or package of the repository, by its path without an ending. */
    | { kind: "module"; path: string }
    /** Something that is not in the repository, by the way to it. `?` starts the name of what is not known. */
    | { kind: "outside"; path: string; root?: Term }
  );

export type TermOf<Kind extends Term["kind"]> = Extract<Term, { kind: Kind }>;

/** A value, with what is known where it is chosen. */
export interface Option {
  term: Term;
  facts: Fact | undefined;
  /**
   * Set when it may be left from an earlier turn of a loop or an earlier call, so that no check at its use speaks of it.
   * It lasts as long as one run of this function.
   */
  keeper?: Fn | undefined;
}

/** Any one of the options. */
interface ChoiceParts {
  options: Option[];
  /** It may also be something else. */
  isPartial?: true;
  /** It is a variable that some path has not assigned. */
  mayBeUnset?: true;
  /** It is a variable that another function may assign between any two reads. */
  isVolatile?: true;
  /** It is a member as this store left it. */
  written?: Store;
}

export interface Store extends Option {
  name: string;
  /** Set when the name is computed. */
  key?: Term;
  target: Term;
  fn: Fn;
  line: number;
  /** It is written in the literal that makes the object. */
  isInitial?: true;
}

export interface Given {
  term: Term;
  name?: string | undefined;
  spread?: "positional" | "named" | undefined;
}

interface CallParts {
  callee: Term;
  given: Given[];
  isNew: boolean;
  isAwaited?: true;
  fn: Fn;
  line: number;
  facts: Fact | undefined;
}

export type Call = TermOf<"call">;

/** A list of what holds on every path to a place, latest first. */
export type Fact = {
  before: Fact | undefined;
  depth: number;
  /** Facts are numbered as they are made, so those in the arms of one lie between it and the one before. */
  serial: number;
  line: number;
  fn: Fn;
} & (
  | { kind: "test"; test: Term; holds: boolean; effect: Guard["effect"] }
  /** A call has returned, and so has not thrown. */
  | { kind: "returned"; call: Call }
  /** One of these lists holds. */
  | { kind: "either"; arms: (Fact | undefined)[] }
  /** These hold on some paths or for some elements. They raise a doubt, and prove nothing. */
  | { kind: "weak"; facts: Fact | undefined }
);

export interface Fn {
  routine: Routine;
  summary: Summary;
  parent: Fn | undefined;
  children: Fn[];
  term: TermOf<"function">;
  /** Without Python's `self`. */
  parameters: TermOf<"parameter">[];
  returns: (Option & { line: number })[];
  /** What holds when it is entered, and whenever it returns. */
  entered: Fact | undefined;
  left: Fact | undefined;
  calls: Call[];
  /** Outermost last. */
  decorators: Term[];
}

export interface Summary {
  file: string;
  language: Language;
  module: Module;
  /** The top level is first. */
  functions: Fn[];
  /** JavaScript's `module`, or an object of a Python module's names. */
  scope: TermOf<"object">;
  stores: Store[];
  /** The values of TypeScript's decorators. */
  decorators: Map<Node, Term>;
  /** What Python imports with `*`. */
  stars: Term[];
}

export const NONE: Term = Object.freeze({ kind: "constant", value: null });

/** JavaScript's `null` in a strict comparison, where `NONE` is `undefined`. */
export const STRICT_NULL: Term = Object.freeze({ kind: "constant", value: null });

export const newObject = (isList = false): TermOf<"object"> => ({ kind: "object", isList, spreads: [] });

export const operator = (name: string, ...operands: Term[]): Term => ({ kind: "operator", name, operands });

export function memberOf(object: Term, name: string): Term {
  if (object === NONE) return NONE;
  object.members ??= new Map();
  return object.members.getOrInsertComputed(name, () => ({ kind: "member", object, name }));
}

/** One element, or the member that a computed name means. */
export function elementOf(object: Term, key?: Term): Term {
  if (object === NONE) return NONE;
  const element: Term = { kind: "member", object, name: ELEMENT, ...(key && { key }) };
  object.elements ??= [];
  object.elements.push(element);
  return element;
}

export function instanceOf(of: Term): Term {
  if (of === NONE) return NONE;
  of.instance ??= { kind: "instance", of };
  return of.instance;
}

export const textIn = (term: Term | undefined): string | undefined =>
  term?.kind === "constant" && typeof term.value === "string" ? term.value : undefined;

export const isIndex = (name: string | undefined): boolean => name !== undefined && /^-?\d+$/.test(name);

/** The value at which a chain of members starts. */
export function rootOf(term: Term): Term {
  let root = term;
  while (root.kind === "member") root = root.object;
  return root;
}

export function topOf(fn: Fn): Fn {
  return fn.summary.functions[0] as Fn;
}

export const isWithin = ({ parent }: Fn, outer: Fn): boolean =>
  parent !== undefined && (parent === outer || isWithin(parent, outer));

/** The terms that it may be, with choices taken apart. */
export function optionsOf(term: Term): Term[] {
  if (term.kind !== "choice") return [term];
  const all = new Set<Term>([term]);
  for (const each of all) if (each.kind === "choice") for (const option of each.options) all.add(option.term);
  return [...all].filter(({ kind }) => kind !== "choice");
}

export const methodOf = ({ callee }: Call): string | undefined => (callee.kind === "member" ? callee.name : undefined);

export const receiverOf = ({ callee }: Call): Term | undefined =>
  callee.kind === "member" ? callee.object : undefined;

export const positionalOf = ({ given }: Call): Term[] =>
  given.flatMap(({ term, name, spread }) => {
    if (name !== undefined || spread === "named") return [];
    return [spread ? memberOf(term, ELEMENT) : term];
  });

export const namedOf = ({ given }: Call, wanted: string): Term | undefined =>
  given.find(({ name }) => name === wanted)?.term;

export function* factsFrom(latest: Fact | undefined): Generator<Fact> {
  for (let fact = latest; fact; fact = fact.before) yield fact;
}

/** The longest list that both end in. */
export function commonFacts(first: Fact | undefined, second: Fact | undefined): Fact | undefined {
  let [left, right] = [first, second];
  while (left && right && left !== right) {
    if (left.depth >= right.depth) left = left.before;
    else right = right.before;
  }
  return left && right;
}

const MAX_NAME_PARTS = 10;

/** How the source would write it, as far as it is a name. */
export function nameOf(term: Term, depth = 0): string {
  const inner = (part: Term): string => (depth < MAX_NAME_PARTS ? nameOf(part, depth + 1) : "…");
  switch (term.kind) {
    case "member":
      return term.name === ELEMENT ? `${inner(term.object)}[…]` : `${inner(term.object)}.${term.name}`;
    case "call":
      return `${inner(term.callee)}()`;
    case "parameter":
      return term.declared.variable.name || `argument ${term.fn.parameters.indexOf(term) + 1}`;
    case "function":
      return term.fn.routine.name;
    case "global":
    case "class":
      return term.name;
    case "import":
      return term.specifier;
    case "instance":
      return "this";
    case "choice":
      return inner(optionsOf(term)[0] ?? NONE);
    default:
      return "…";
  }
}
