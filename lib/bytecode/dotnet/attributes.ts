/**
 * Custom attributes, by the type in which they stand. Decoding their arguments exactly needs the sizes of the
 * framework's enums, so every run of bytes that reads as a counted string is taken for one: that finds them all.
 */
import { DOTNET } from "../../facts/dotnet.ts";
import type { Assembly } from "./assembly.ts";
import type { Class, Routine } from "./members.ts";
import { Cursor, rowOf, Table, tableOf } from "./metadata.ts";
import type { Shape } from "./signatures.ts";

export interface Attribute {
  shape: Shape;
  constructors: readonly Routine[];
  /** The method that it, or whose parameter it, stands on. */
  method: Routine | undefined;
  value: Cursor;
}

const indexes = new WeakMap<Assembly, Map<Class | undefined, Attribute[]>>();

/** Those on a type and its members, or without a type those on the assembly. What only compilers read is left out. */
export function attributesIn(assembly: Assembly, type?: Class): readonly Attribute[] {
  return assembly.isRead ? (indexes.getOrInsertComputed(assembly, readAll).get(type) ?? []) : [];
}

export function stringsIn({ file, at: start, end }: Cursor): string[] {
  const strings: string[] = [];
  for (let at = start; at < end - 1; at++) {
    if (file.u8(at) >= 0xc0) continue;
    const cursor = new Cursor(file, at, end);
    const size = cursor.number();
    const bytes = file.bytes.subarray(cursor.at, cursor.at + size);
    if (size > 0 && cursor.at + size <= end && bytes.every((byte) => byte >= 0x20)) strings.push(bytes.toString());
  }
  return strings;
}

function readAll(assembly: Assembly): Map<Class | undefined, Attribute[]> {
  const { metadata } = assembly;
  const index = new Map<Class | undefined, Attribute[]>();
  const inert = new Map<number, boolean>();
  for (const row of metadata.rows(Table.CustomAttribute)) {
    const token = metadata.token(Table.CustomAttribute, row, 1);
    const { owner: shape, methods: constructors } = assembly.callee(token);
    if (inert.getOrInsertComputed(token, () => shape.type?.isOutside === true && DOTNET.inert.test(shape.text)))
      continue;
    const place = placeOf(assembly, metadata.token(Table.CustomAttribute, row, 0));
    const method = place?.kind === "method" ? place : undefined;
    const attribute = { shape, constructors, method, value: metadata.blob(Table.CustomAttribute, row, 2) };
    index.getOrInsert(place?.kind === "method" ? place.type : place, []).push(attribute);
  }
  return index;
}

function placeOf(assembly: Assembly, token: number): Class | Routine | undefined {
  const { metadata } = assembly;
  const row = rowOf(token);
  const mapped = (table: number): Class =>
    assembly.classAt(metadata.cell(table, assembly.runHolding(table, 1, row), 0));
  switch (tableOf(token)) {
    case Table.TypeDef:
      return assembly.classAt(row);
    case Table.MethodDef:
      return assembly.method(row);
    case Table.Param:
      return assembly.method(assembly.runHolding(Table.MethodDef, 5, row));
    case Table.Field:
      return assembly.classAt(assembly.runHolding(Table.TypeDef, 4, row));
    case Table.Property:
      return mapped(Table.PropertyMap);
    case Table.Event:
      return mapped(Table.EventMap);
    case Table.GenericParam:
      return placeOf(assembly, metadata.token(Table.GenericParam, row, 2));
    default:
      return undefined;
  }
}
