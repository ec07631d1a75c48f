/**
 * Which definitions a symbol reference can bind to. The first in the global scope wins, even over the
 * referring library's own. Where the outcome depends on the run, every possibility is kept.
 */
import { Fill } from "../elf/relocations.ts";
import { STB, STV } from "../elf/symbols.ts";
import type { ElfLoaded, ElfProcess } from "./elf-process.ts";
import type { Definition } from "./process.ts";

export function bind(process: ElfProcess, from: ElfLoaded, symbol: number, fill: Fill): Definition[] {
  const { symbols, dynamic } = from.elf;
  const { table } = symbols;
  const isMusl = process.search.musl !== undefined;
  const own = table.isDefined(symbol) && fill !== Fill.copy ? [{ object: from, symbol }] : [];
  if (
    own.length > 0 &&
    (table.binding(symbol) === STB.LOCAL || table.visibility(symbol) !== STV.DEFAULT || (dynamic.symbolic && !isMusl))
  ) {
    return own;
  }
  // The loader binds to itself before libc is there to interpose, and again afterwards.
  const found = own.length > 0 && process.isLoader(from) ? own : [];
  const [name, version] = [symbols.nameOf(symbol), symbols.versions.name(symbol)];
  // RTLD_GLOBAL and RTLD_DEEPBIND reorder a late object's scope. A library's is ordered by the program that loads it.
  const isOrdered = !from.isLate && process.target.elf.dynamic.isProgram;
  for (const object of process.objects) {
    if (fill === Fill.copy && object === from) continue;
    const forCall = fill === Fill.call || fill === Fill.copy;
    const { symbols: offered } = object.elf;
    const definition = isMusl ? offered.lookupDefault(name, forCall) : offered.lookup(name, version, forCall);
    if (definition === 0) continue;
    found.push({ object, symbol: definition });
    if (isOrdered && !object.optional && !object.isLate) break;
  }
  return found;
}
