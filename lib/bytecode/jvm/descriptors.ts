/** Names and descriptors (JVMS 4.2 and 4.3). A class's name has slashes everywhere but in reports. */
import { Damage } from "../../damage.ts";

export const OBJECT = "java/lang/Object";
export const TYPE = /\[*(?:[BCDFIJSZ]|L[^;]+;)/g;
const METHOD = new RegExp(`^\\(((?:${TYPE.source})*)\\)(V|${TYPE.source})$`);
const PRIMITIVES: Record<string, string> = {
  B: "byte",
  C: "char",
  D: "double",
  F: "float",
  I: "int",
  J: "long",
  S: "short",
  Z: "boolean",
};

export interface Shape {
  parameters: readonly string[];
  result: string;
}

const shapes = new Map<string, Shape>();

export function shapeOf(descriptor: string): Shape {
  let shape = shapes.get(descriptor);
  if (shape) return shape;
  const [, list, result] = METHOD.exec(descriptor) ?? [];
  if (list === undefined || result === undefined) throw new Damage("a method's descriptor is malformed");
  shape = { parameters: list.match(TYPE) ?? [], result };
  shapes.set(descriptor, shape);
  return shape;
}

export const isReference = (type: string): boolean => type.length > 1;
export const slotsOf = (type: string): number => (type === "J" || type === "D" ? 2 : type === "V" ? 0 : 1);
export const dotted = (name: string): string => name.replaceAll("/", ".");
export const slashed = (name: string): string => name.replaceAll(".", "/");
export const packageOf = (name: string): string => name.slice(0, Math.max(0, name.lastIndexOf("/")));

/** The class of an array's elements, or the class itself. */
export const elementOf = (name: string): string =>
  name.startsWith("[") ? (/^\[+L(.*);$/.exec(name)?.[1] ?? OBJECT) : name;

/** The classes in a descriptor or a generic signature. */
export const classesIn = (signature: string): string[] =>
  Array.from(signature.matchAll(/L([^;<>():]+)[;<]/g), ([, name]) => name as string);

export function spelled(type: string): string {
  const element = type.replace(/^\[+/, "");
  return (PRIMITIVES[element] ?? dotted(element.slice(1, -1))) + "[]".repeat(type.length - element.length);
}

/** Whether a name is these constant parts with anything between them. */
export function fits(name: string, parts: readonly string[]): boolean {
  const first = parts[0] ?? "";
  if (parts.length === 1) return name === first;
  const last = parts.at(-1) ?? "";
  if (!name.startsWith(first)) return false;
  let at = first.length;
  for (const part of parts.slice(1, -1)) {
    const found = at < 0 ? -1 : name.indexOf(part, at);
    at = found < 0 ? -1 : found + part.length;
  }
  return at >= 0 && name.length - last.length >= at && name.endsWith(last);
}
