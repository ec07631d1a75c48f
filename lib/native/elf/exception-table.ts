/** A function's language-specific data, in the layout that GCC, LLVM and rustc share. */

import type { Binary } from "../binary.ts";
import type { Range } from "../sorted.ts";
import { DwarfCursor, OMITTED } from "./dwarf-cursor.ts";
import type { Frame } from "./unwind.ts";

const WHAT = "an exception table";

export interface ExceptionTable {
  landingPads: Set<number>;
  /** The code whose exceptions each pad receives. */
  guarded: (Range & { pad: number })[];
  /** The type descriptions that handlers name, or the words that point to them. Matching calls their methods. */
  types: number[];
  /** Set for a table whose layout is not known, so that it may lead anywhere. */
  isUnknown?: boolean;
}

export function readExceptionTable(file: Binary, frame: Frame): ExceptionTable {
  if (frame.exceptionTable === 0) return { landingPads: new Set(), guarded: [], types: [] };
  const cursor = new DwarfCursor(file, frame.exceptionTable, WHAT);
  const baseEncoding = cursor.u8();
  const base = baseEncoding === OMITTED ? frame.start : cursor.pointer(baseEncoding);
  const typeEncoding = cursor.u8();
  const typesEnd = typeEncoding === OMITTED ? 0 : cursor.uleb() + cursor.address;
  const siteEncoding = cursor.u8();
  const actions = cursor.uleb() + cursor.address;

  const landingPads = new Set<number>();
  const guarded: ExceptionTable["guarded"] = [];
  const firstActions = new Set<number>();
  while (cursor.address < actions) {
    const start = frame.start + cursor.number(siteEncoding);
    const end = start + cursor.number(siteEncoding);
    const [pad, action] = [cursor.number(siteEncoding), cursor.uleb()];
    if (pad !== 0) {
      landingPads.add(base + pad);
      guarded.push({ start, end, pad: base + pad });
    }
    if (action !== 0) firstActions.add(actions + action - 1);
  }
  if (typesEnd === 0) return { landingPads, guarded, types: [] };
  const types = [...typeIndexes(file, firstActions, typesEnd)].map((index) =>
    new DwarfCursor(file, typesEnd - index * cursor.width(typeEncoding), WHAT).pointer(typeEncoding),
  );
  return { landingPads, guarded, types: types.filter((type) => type !== 0) };
}

/** Follows each chain of actions, adding to `records` as it goes. A negative filter is a list of types. */
function typeIndexes(file: Binary, records: Set<number>, typesEnd: number): Set<number> {
  const indexes = new Set<number>();
  for (const record of records) {
    const cursor = new DwarfCursor(file, record, WHAT);
    const filter = cursor.sleb();
    const [here, distance] = [cursor.address, cursor.sleb()];
    if (distance !== 0) records.add(here + distance);
    if (filter > 0) indexes.add(filter);
    if (filter < 0) {
      const list = new DwarfCursor(file, typesEnd - filter - 1, WHAT);
      for (let index = list.uleb(); index !== 0; index = list.uleb()) indexes.add(index);
    }
  }
  return indexes;
}
