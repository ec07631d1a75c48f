/** Everything about one object that does not depend on the process that loads it. */
import type { Contents, Linkable, Symbols } from "../linkable.ts";
import { CodeMap } from "./code-map.ts";
import { DataMap } from "./data-map.ts";
import { scanPointers } from "./pointer-scan.ts";

export interface Layout extends Pick<Contents, "initialisers" | "finalisers" | "unread" | "loaderRoutines"> {
  /** The dynamic symbols, and then the full table unless it was stripped. */
  tables: Symbols[];
  code: CodeMap;
  data: DataMap;
}

export function readLayout(linkable: Linkable): Layout {
  const { file, symbols } = linkable;
  const { fullSymbols, relocations, outline, findPointers, ...rest } = linkable.read();
  const tables = [symbols.table, fullSymbols].filter((table) => table !== undefined);

  const entries = [file.entry];
  for (const { functions, arrays } of [rest.initialisers, rest.finalisers]) {
    for (const address of functions) entries.push(address);
    for (const { start, end } of arrays)
      for (let at = start; at < end; at += file.wordSize) entries.push(file.wordAt(at));
  }
  const code = new CodeMap(file, outline, tables, entries);
  findPointers?.(code);
  if (file.fixed) scanPointers(file, code, relocations);
  return { ...rest, tables, code, data: new DataMap(file, tables, relocations) };
}
