/**
 * Go's types, as far as calls depend on them. Type parameters are not substituted, and the standard library's types are
 * not known. One invariant makes that sound: whatever type an `unknown` stands for has been reported as lost, and then
 * counts as stored in an interface.
 */
import type { Node } from "../../ir.ts";
import { isExported, type TypeDeclaration, type Unit } from "../read/unit.ts";

export type Type =
  /** A number, a string, a boolean or `nil`. */
  | { kind: "basic" }
  /** `among` are the types that it is known to be one of, as when builds differ. */
  | { kind: "unknown"; among?: readonly Type[] }
  /** A type of the standard library or of C, which may be an interface. `from` is the package whose code gave it. */
  | { kind: "foreign"; from: string; name?: string }
  | { kind: "named"; declaration: TypeDeclaration }
  | { kind: "pointer" | "slice" | "array" | "channel"; element: Type }
  | { kind: "map"; key: Type; element: Type }
  | { kind: "function"; parameters: Type[]; results: Type[]; isVariadic: boolean }
  | { kind: "tuple"; items: Type[] }
  | { kind: "struct" | "interface"; members: Map<string, Field>; embedded: Field[]; fields: Field[] };

export type TypeOf<Kind extends Type["kind"]> = Type & { kind: Kind };

/** A struct's field, an interface's method, or what either embeds. Its type is worked out when it is first needed. */
export interface Field {
  node: Node;
  unit: Unit;
  type?: Type;
}

export const BASIC: Type = { kind: "basic" };
export const UNKNOWN: Type = { kind: "unknown" };
export const ANY: Type = { kind: "interface", members: new Map(), embedded: [], fields: [] };

export const pointerTo = (element: Type): Type => ({ kind: "pointer", element });

export const pointee = (type: Type): Type => (type.kind === "pointer" ? type.element : type);

/** A member's identity. A name that is not exported belongs to its package. */
export const keyOf = (name: string, { module: { path } }: Unit): string =>
  isExported(name) ? name : `${name} ${path.slice(0, path.lastIndexOf("/"))}`;

export const isExportedKey = (key: string): boolean => !key.includes(" ");

/**
 * Whether what follows from one type follows from the other. Two literal structs or interfaces never count as alike.
 */
export function areAlike(a: Type, b: Type): boolean {
  if (a === b) return true;
  const all = (left: Type[], right: Type[]): boolean =>
    left.length === right.length && left.every((each, at) => areAlike(each, right[at] as Type));
  if (a.kind === "foreign" && b.kind === "foreign") return a.from === b.from && a.name === b.name;
  if (a.kind === "function" && b.kind === "function")
    return a.isVariadic === b.isVariadic && all(a.parameters, b.parameters) && all(a.results, b.results);
  if (a.kind === "map" && b.kind === "map") return all([a.key, a.element], [b.key, b.element]);
  return a.kind === b.kind && "element" in a && "element" in b && areAlike(a.element, b.element);
}

/** What is left of a type that is not known, once it has been indexed, called or selected from. */
export const derived = (type: Type): Type => (type.kind === "foreign" ? { kind: "foreign", from: type.from } : UNKNOWN);
