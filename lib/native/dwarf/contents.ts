/** What one unit says of functions: their entries, their copies and the calls that name them. */

import { hex } from "../../reader.ts";
import { Cursor } from "../elf/dwarf-cursor.ts";
import type { Range } from "../sorted.ts";
import { AT, TAG } from "./constants.ts";
import type { Abbreviation } from "./forms.ts";
import { spansOf } from "./spans.ts";
import type { Entry, Reference, Unit } from "./units.ts";

const MAX_DEPTH = 1024;
const SCOPES = new Set<number>([TAG.namespace, TAG.class_type, TAG.structure_type, TAG.union_type]);
const READ = new Set<number>([
  ...SCOPES,
  TAG.subprogram,
  TAG.inlined_subroutine,
  TAG.imported_unit,
  TAG.call_site,
  TAG.GNU_call_site,
]);

/** A `subprogram` entry: a declaration, a definition or a copy. */
export interface Subprogram {
  entry: Entry;
  /** The namespace or type that holds it. */
  scope: Scope | undefined;
  /** Where the entries of its parameters lie. */
  parameters: number[];
}

export interface Scope {
  entry: Entry;
  outer: Scope | undefined;
}

/** The code that was made from a function in one place: on its own, or inlined. */
export interface Copy {
  entry: Entry;
  /** The entry that says which function that is. */
  origin: Reference;
  /** Empty if the linker discarded it. An inlined copy's may all be of no length. */
  spans: Range[];
  /** In bytes, discarded or not. */
  size: number;
  /** Whether a call is recorded in it. */
  calls: boolean;
  /** The copy that it was inlined into. */
  caller: Copy | undefined;
  /** The copy that is not inlined and holds it. Undefined if it is that one. */
  host: Copy | undefined;
}

export interface Contents {
  /** By offset. */
  subprograms: Map<number, Subprogram>;
  /** Each before those that it holds. */
  copies: Copy[];
  calls: { callee: Reference; caller: Copy }[];
  imports: Unit[];
  /** False for `-g1` and `-gline-tables-only`, which describe only some functions. */
  hasTypes: boolean;
}

interface Level {
  scope?: Scope;
  copy?: Copy;
  /** Set among its direct children only. */
  subprogram?: Subprogram;
}

export function readContents(unit: Unit, isCode: (address: number) => boolean): Contents {
  const contents: Contents = { subprograms: new Map(), copies: [], calls: [], imports: [], hasTypes: false };
  const cursor = new Cursor(unit.dwarf.info, unit.firstEntry);
  const damaged = (cause: string): Error => cursor.file.damaged(`the unit at offset ${hex(unit.offset)} ${cause}`);

  const copyOf = (entry: Entry, origin: Reference, claimed: Range[], caller?: Copy): Copy => {
    const host = caller?.host ?? caller;
    const spans = host?.spans.length === 0 ? [] : claimed.filter(({ start }) => isCode(start));
    const size = claimed.reduce((sum, { start, end }) => sum + end - start, 0);
    const copy = { entry, origin, spans, size, calls: false, caller, host };
    contents.copies.push(copy);
    return copy;
  };
  const visit = (entry: Entry, offset: number, { scope, copy }: Level): Level => {
    if (SCOPES.has(entry.tag)) return { scope: { entry, outer: scope }, copy };
    if (entry.tag === TAG.subprogram) {
      const [subprogram, spans] = [{ entry, scope, parameters: [] }, spansOf(entry)];
      contents.subprograms.set(offset, subprogram);
      return { scope, subprogram, copy: spans && copyOf(entry, { unit, offset }, spans) };
    }
    if (entry.tag === TAG.imported_unit) {
      const imported = entry.reference(AT.import);
      if (imported) contents.imports.push(imported.unit);
    } else if (copy) {
      const origin = entry.reference(AT.abstract_origin) ?? entry.reference(AT.call_origin);
      if (entry.tag === TAG.inlined_subroutine) {
        if (!origin) throw damaged("has an inlined copy of no function");
        return { scope, copy: copyOf(entry, origin, spansOf(entry) ?? [], copy) };
      }
      copy.calls = true;
      if (origin) contents.calls.push({ callee: origin, caller: copy });
    }
    return { scope, copy };
  };

  const levels: Level[] = [];
  do {
    const { offset } = cursor;
    const abbreviation = unit.readAbbreviation(cursor);
    if (!abbreviation) {
      levels.pop();
      continue;
    }
    const { tag, hasChildren } = abbreviation;
    const level = levels.at(-1) ?? {};
    contents.hasTypes ||= showsTypes(abbreviation, level);
    if (tag === TAG.formal_parameter) level.subprogram?.parameters.push(offset);
    let inner: Level | undefined;
    if (READ.has(tag)) inner = visit(unit.readEntry(cursor, abbreviation), offset, level);
    else unit.skipEntry(cursor, abbreviation);
    if (hasChildren && levels.push(inner ?? { scope: level.scope, copy: level.copy }) > MAX_DEPTH)
      throw damaged("nests too deeply");
  } while (levels.length > 0 && cursor.offset < unit.end);
  const hasRest = cursor.file.bytes.subarray(cursor.offset, unit.end).some((byte) => byte !== 0);
  if (levels.length > 0 || !(cursor.offset <= unit.end) || hasRest) throw damaged("does not end where its entries do");
  return contents;
}

/** Even minimal information declares the functions that are called, so declarations show nothing. */
function showsTypes({ tag, attributes }: Abbreviation, { subprogram }: Level): boolean {
  if (attributes.includes(AT.declaration) || subprogram?.entry.number(AT.declaration)) return false;
  return tag === TAG.formal_parameter || attributes.includes(AT.type) || attributes.includes(AT.prototyped);
}
