/**
 * A Go file in the shared IR, with what only Go has beside it. Types are nodes too, since the syntax cannot tell
 * `a[b](c)` or `(*a)(b)` from a conversion. These are Go's primitives, with their operands:
 *
 *   types       `*` T; `[]` T; `[n]` T, length; `...` T; `map` K, V; `chan` T; `|` terms; `func` parameters, results
 *               (two tuples). A struct and an interface are objects, whose embedded members are spread.
 *   values      `index` x, indices or type arguments; `slice` x, bounds; `assert` x, T; `literal` T, elements;
 *               `tuple` values; `result` tuple, position; `concat`; and each other operator by its sign.
 *   statements  `declare` variable, T; `store` place, value; `send` channel, value; `go` and `defer` call;
 *               `is` x, types; `goto`.
 */
import type { Module, Node, Routine, Variable } from "../../ir.ts";

export interface Unit {
  module: Module;
  /** Its package-level declarations, in the order written. */
  declarations: Declaration[];
  methods: Method[];
}

export interface GoRoutine extends Routine {
  unit: Unit;
  /** A `func` type. Undefined for an initialiser. */
  signature?: Node;
  /** The constraint of each type parameter. */
  constraints?: Node[];
  /** Declared without a body, which assembly or `//go:linkname` supplies. */
  isExternal?: true;
}

export interface GoVariable extends Variable {
  /** Set when the name is that of a local type, or of a type parameter. */
  type?: TypeDeclaration | "parameter";
  /** It may hold another value than its first: it is assigned again, or its address is taken. */
  isMutable?: true;
}

export interface TypeDeclaration {
  kind: "type";
  name: string;
  unit: Unit;
  isAlias: boolean;
  isLocal: boolean;
  type: Node;
  constraints: Node[];
}

export interface FunctionDeclaration {
  kind: "function";
  name: string;
  routine: GoRoutine;
}

/** A package-level variable or constant. Its initialiser declares and assigns it as a local would be. */
export interface ValueDeclaration {
  kind: "value";
  name: string;
  /** Undefined for a constant that is a bare literal. */
  variable: GoVariable | undefined;
  isConstant: boolean;
}

export type Declaration = TypeDeclaration | FunctionDeclaration | ValueDeclaration;

export interface Method {
  /** The name of its receiver's type, as written. */
  receiver: string;
  name: string;
  routine: GoRoutine;
}

export const isExported = (name: string): boolean => /^\p{Lu}/u.test(name);

/** The name in a selector or a member's key. */
export const nameIn = (key: Node | undefined): string => (key?.op === "constant" ? String(key.value) : "");

export const operandsOf = (node: Node | undefined): Node[] => (node?.op === "primitive" ? node.operands : []);

/** `(*List[T]).Push` as `List.Push`. */
export const plainName = (symbol: string): string => symbol.replace(/\[.*\]|[(*)]/g, "");
