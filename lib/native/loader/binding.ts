/**
 * Which definitions a symbol reference can bind to. The first in the global scope wins, even over the
 * referring library's own. Where the outcome depends on the run, every possibility is kept.
 */
import { ELF_FACTS } from "../../facts/elf.ts";
import { Fill } from "../elf/relocations.ts";
import { STB, STV } from "../elf/symbols.ts";
import type { Loaded, Process } from "./process.ts";

export interface Definition {
  object: Loaded;
  symbol: number;
}

export function bind(process: Process, from: Loaded, symbol: number, fill: Fill): Definition[] {
  const { symbols, dynamic } = from.elf;
  const { table } = symbols;
  const own = table.isDefined(symbol) && fill !== Fill.copy ? [{ object: from, symbol }] : [];
  if (
    own.length > 0 &&
    (table.binding(symbol) === STB.LOCAL || table.visibility(symbol) !== STV.DEFAULT || dynamic.symbolic)
  ) {
    return own;
  }
  // The loader binds to itself before libc is there to interpose, and again afterwards.
  const found = own.length > 0 && ELF_FACTS.loaders.has(from.elf.name) ? own : [];
  const [name, version] = [symbols.nameOf(symbol), symbols.versions.name(symbol)];
  let decided = false;
  for (const object of process.objects) {
    // RTLD_GLOBAL and RTLD_DEEPBIND let late objects bind to one another in any order.
    if (object.isLate ? decided && !from.isLate : decided) continue;
    if (fill === Fill.copy && object === from) continue;
    const definition = object.elf.symbols.lookup(name, version, fill === Fill.call || fill === Fill.copy);
    if (definition === 0) continue;
    found.push({ object, symbol: definition });
    decided ||= !object.optional && !object.isLate;
    if (decided && !from.isLate) break;
  }
  return found;
}
