/** The exports of a PE image, and the COFF symbols that GNU's and LLVM's linkers leave in it. Neither has sizes. */
import { STB, STT } from "../elf/symbols.ts";
import { type Listed, ListedSymbols } from "../listed-symbols.ts";
import { Directory, type PeFile, SYMBOL_SIZE } from "./file.ts";

const WHAT = "the export table";
const [EXTERNAL, STATIC] = [2, 3];
const FUNCTION = 0x20;

/** Each export answers to `#ORDINAL` too. Returns the libraries that some are forwarded to. */
export function readExports(file: PeFile, symbols: ListedSymbols): string[] {
  const directory = file.directory(Directory.exports);
  if (!directory) return [];
  const at = file.offsetOf(directory.start, 40, WHAT);
  const [first, count, nameCount] = [file.u32(at + 16), file.u32(at + 20), file.u32(at + 24)];
  const table = (field: number, size: number): number =>
    size === 0 ? 0 : file.offsetOf(file.addressAt(at + field), size, WHAT);
  const [addresses, pointers, indexes] = [table(28, count * 4), table(32, nameCount * 4), table(36, nameCount * 2)];
  const names = new Map<number, string[]>();
  for (let rank = 0; rank < nameCount; rank++) {
    const name = file.stringAt(file.addressAt(pointers + rank * 4), "the name of an export");
    names.getOrInsertComputed(file.u16(indexes + rank * 2), () => []).push(name);
  }
  const libraries = new Set<string>();
  for (let index = 0; index < count; index++) {
    if (file.u32(addresses + index * 4) === 0) continue;
    const address = file.addressAt(addresses + index * 4);
    const meaning: Omit<Listed, "name"> =
      address >= directory.start && address < directory.end
        ? forwarded(file.stringAt(address, "a forwarded export"))
        : { address, type: file.isCode(address) ? STT.FUNC : STT.OBJECT };
    if (meaning.library !== undefined) libraries.add(meaning.library);
    const ordinal = `#${first + index}`;
    // Any other name for its code is the better one.
    if (!names.has(index)) symbols.addExport({ ...meaning, name: ordinal, binding: STB.LOCAL });
    for (const name of names.get(index) ?? []) symbols.addExport({ ...meaning, name }, ordinal);
  }
  return [...libraries];
}

/** `LIBRARY.NAME` or `LIBRARY.#ORDINAL`. */
function forwarded(text: string): Omit<Listed, "name"> {
  const dot = text.lastIndexOf(".");
  return { library: text.slice(0, Math.max(0, dot)), original: text.slice(dot + 1) };
}

/** Only those in code. The name of a stub is left to its import. */
export function readCoffSymbols(file: PeFile, stubs: ReadonlySet<number>): ListedSymbols | undefined {
  const { offset, count } = file.symbolTable;
  if (count === 0) return undefined;
  file.need(offset, count * SYMBOL_SIZE, "the symbol table");
  const found: (Listed & { address: number })[] = [];
  const names = new Set<string>();
  for (let at = offset; at < offset + count * SYMBOL_SIZE; at += (1 + file.u8(at + 17)) * SYMBOL_SIZE) {
    const section = file.sections[file.u16(at + 12) - 1];
    const [isFunction, storage] = [file.u16(at + 14) === FUNCTION, file.u8(at + 16)];
    if (!section || (storage !== EXTERNAL && storage !== STATIC)) continue;
    const name = file.u32(at) === 0 ? file.longName(file.u32(at + 4)) : file.fixedString(at, 8);
    names.add(name);
    if (!section.executable || name.startsWith(".") || (storage === STATIC && !isFunction)) continue;
    found.push({
      name,
      address: section.start + file.u32(at + 8),
      type: isFunction ? STT.FUNC : STT.NOTYPE,
      binding: storage === STATIC ? STB.LOCAL : STB.GLOBAL,
    });
  }
  const symbols = new ListedSymbols();
  for (const each of found) if (!stubs.has(each.address) || !names.has(`__imp_${each.name}`)) symbols.add(each);
  return symbols;
}
