/** Everything about one object that does not depend on the process that loads it. */

import { type Routines, readFinalisers, readInitialisers } from "../elf/initialisers.ts";
import type { ElfObject } from "../elf/object.ts";
import { readRelocations } from "../elf/relocations.ts";
import { readFullSymbols, type SymbolTable } from "../elf/symbols.ts";
import { CodeMap } from "./code-map.ts";
import { DataMap } from "./data-map.ts";
import { scanPointers } from "./pointer-scan.ts";

export interface Layout {
  /** The dynamic symbols, and then the full table unless it was stripped. */
  tables: SymbolTable[];
  code: CodeMap;
  data: DataMap;
  initialisers: Routines;
  finalisers: Routines;
}

export function readLayout({ file, dynamic, symbols }: ElfObject): Layout {
  const tables = [symbols.table, readFullSymbols(file)].filter((table) => table !== undefined);
  const relocations = readRelocations(file, dynamic);
  const [initialisers, finalisers] = [readInitialisers(file, dynamic), readFinalisers(file, dynamic)];

  const entries = [file.entry];
  for (const { functions, arrays } of [initialisers, finalisers]) {
    entries.push(...functions);
    for (const { start, end } of arrays) for (let at = start; at < end; at += 8) entries.push(file.wordAt(at));
  }
  const code = new CodeMap(file, tables, entries);
  if (file.fixed) scanPointers(file, code, relocations);
  return { tables, code, data: new DataMap(file, tables, relocations), initialisers, finalisers };
}
