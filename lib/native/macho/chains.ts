/** Chained fixups, by `<mach-o/fixup-chains.h>`: each word says what it becomes, and how far on the next one lies. */
import type { Reader } from "../../reader.ts";
import { LC } from "./file.ts";
import type { Fixups } from "./fixups.ts";

const NO_CHAIN = 0xffff;
const TWO_32 = 2 ** 32;
const IMPORT_SIZES: Record<number, number> = { 1: 4, 2: 8, 3: 16 };

interface PointerFormat {
  /** Whether pointers may be signed, as on arm64e. */
  isSigned: boolean;
  /** Whether a plain target is measured from the header. A signed one always is. */
  isRelative: boolean;
  ordinalMask: number;
}

const FORMATS: Record<number, PointerFormat> = {
  1: { isSigned: true, isRelative: false, ordinalMask: 0xffff },
  2: { isSigned: false, isRelative: false, ordinalMask: 0xffffff },
  6: { isSigned: false, isRelative: true, ordinalMask: 0xffffff },
  9: { isSigned: true, isRelative: true, ordinalMask: 0xffff },
  12: { isSigned: true, isRelative: true, ordinalMask: 0xffffff },
};

interface Import {
  symbol: number;
  addend: number;
}

export function readChains(fixups: Fixups): void {
  const { file } = fixups;
  const table = file.table(LC.DYLD_CHAINED_FIXUPS, "the chained fixups");
  if (!table) return;
  if (table.u32(0) !== 0 || table.u32(24) !== 0)
    throw fixups.unsupported("chained fixups that are newer or compressed");
  const imports = readImports(table, fixups);
  const starts = table.u32(4);
  if (table.u32(starts) > file.segments.length) throw table.damaged("they are for more segments than there are");
  for (let segment = 0; segment < table.u32(starts); segment++) {
    const at = starts + table.u32(starts + 4 + segment * 4);
    if (at === starts) continue;
    const format = FORMATS[table.u16(at + 6)];
    if (!format) throw fixups.unsupported(`chained pointers of format ${table.u16(at + 6)}`);
    for (let page = 0; page < table.u16(at + 20); page++) {
      const first = table.u16(at + 22 + page * 2);
      const address = file.base + table.u64(at + 8) + page * table.u16(at + 4) + first;
      if (first !== NO_CHAIN) follow(fixups, format, imports, address);
    }
  }
}

function readImports(table: Reader, fixups: Fixups): Import[] {
  const [count, size] = [table.u32(16), IMPORT_SIZES[table.u32(20)]];
  if (size === undefined) throw fixups.unsupported(`chained imports of format ${table.u32(20)}`);
  const first = table.need(table.u32(8), count * size, "the list of imports");
  return Array.from({ length: count }, (_, index) => {
    const at = first + index * size;
    const bits = size === 16 ? 16 : 8;
    const ordinal = table.u32(at) & (2 ** bits - 1);
    const name = table.string(table.u32(12) + (size === 16 ? table.u32(at + 4) : table.u32(at) >>> 9));
    const isWeak = ((table.u32(at) >>> bits) & 1) === 1;
    return {
      // The last few numbers are the negative ones, which name no library.
      symbol: fixups.importFrom(ordinal > 2 ** bits - 16 ? ordinal - 2 ** bits : ordinal, name, isWeak),
      addend: size === 16 ? table.i64(at + 8) : size === 8 ? table.i32(at + 4) : 0,
    };
  });
}

function follow(
  fixups: Fixups,
  { isSigned, isRelative, ordinalMask }: PointerFormat,
  imports: Import[],
  first: number,
) {
  const { file } = fixups;
  for (let address = first, step = 1; step !== 0; address += step) {
    const at = file.offsetOf(address, 8, "a chained fixup");
    const [low, high] = [file.u32(at), file.u32(at + 4)];
    const hasSignature = isSigned && high >>> 31 === 1;
    step = isSigned ? ((high >>> 19) & 0x7ff) * 8 : ((high >>> 19) & 0xfff) * 4;
    if ((high >>> (isSigned ? 30 : 31)) & 1) {
      const bound = imports[low & ordinalMask];
      if (!bound) throw file.damaged("a chained fixup binds an import that is not listed");
      const addend = hasSignature ? 0 : isSigned ? (high << 13) >> 13 : low >>> 24;
      fixups.bind(address, bound.symbol, bound.addend + addend);
    } else if (hasSignature) fixups.rebase(address, file.base + low);
    else fixups.rebase(address, (isRelative ? file.base : 0) + low + (high & (isSigned ? 0x7ff : 0xf)) * TWO_32);
  }
}
