/** The exports of a Mach-O object, from their trie, and its symbol table. Neither has sizes. */
import { Cursor } from "../elf/dwarf-cursor.ts";
import { STB, STT } from "../elf/symbols.ts";
import { type Listed, ListedSymbols } from "../listed-symbols.ts";
import { LC, type MachFile } from "./file.ts";

const Export = { kind: 3, absolute: 2, reexport: 8, resolver: 16 } as const;
const SYMBOL_SIZE = 16;
/** The bits that mark debugging entries and give the kind, and their value for a symbol in a section. */
const [KIND, IN_SECTION, EXTERNAL] = [0xee, 0x0e, 1];
/** Names share their beginnings, so a small trie could spell endless text. No linker's comes near this. */
const LETTERS_PER_BYTE = 256;

/** As C has it. */
export function plainName(name: string): string {
  return name.startsWith("_") ? name.slice(1) : name;
}

export function readExports(file: MachFile, symbols: ListedSymbols, libraries: readonly string[]): void {
  const trie = file.table(LC.DYLD_EXPORTS_TRIE, "the exports") ?? file.table(LC.DYLD_INFO, "the exports", 40);
  if (!trie || trie.bytes.length === 0) return;
  const nodes = new Map([[0, ""]]);
  let letters = 0;
  for (const [offset, name] of nodes) {
    const cursor = new Cursor(trie, offset);
    const children = cursor.uleb() + cursor.offset;
    const meaning = children > cursor.offset && readExport(file, cursor, name, libraries);
    if (meaning) symbols.addExport({ ...meaning, name: plainName(name) });
    cursor.offset = children;
    for (let count = cursor.u8(); count > 0; count--) {
      const [longer, child] = [name + cursor.string(), cursor.uleb()];
      letters += longer.length;
      if (nodes.has(child) || letters > trie.bytes.length * LETTERS_PER_BYTE) throw trie.damaged("they are no tree");
      nodes.set(child, longer);
    }
  }
}

/** Undefined for a constant. */
function readExport(
  file: MachFile,
  cursor: Cursor,
  name: string,
  libraries: readonly string[],
): Omit<Listed, "name"> | undefined {
  const [flags, value] = [cursor.uleb(), cursor.uleb()];
  if (flags & Export.reexport) {
    const library = libraries[value - 1];
    if (library === undefined) throw file.damaged(`it exports ${name} from a library that it does not name`);
    return { library, original: plainName(cursor.string() || name) };
  }
  if (flags & Export.resolver) return { address: file.base + cursor.uleb(), type: STT.GNU_IFUNC };
  if ((flags & Export.kind) === Export.absolute) return undefined;
  return { address: file.base + value, type: file.isCode(file.base + value) ? STT.FUNC : STT.OBJECT };
}

/** Only those in code. */
export function readSymbols(file: MachFile): ListedSymbols | undefined {
  const [command] = file.commands(LC.SYMTAB);
  if (!command) return undefined;
  const size = command.u32(12) * SYMBOL_SIZE;
  const first = file.need(command.u32(8), size, "the symbol table");
  const names = file.table(LC.SYMTAB, "the names of the symbols", 16)!;
  const symbols = new ListedSymbols();
  for (let at = first; at < first + size; at += SYMBOL_SIZE) {
    const type = file.u8(at + 4);
    if ((type & KIND) !== IN_SECTION || !file.sections[file.u8(at + 5) - 1]?.executable) continue;
    const [name, binding] = [plainName(names.string(file.u32(at))), type & EXTERNAL ? STB.GLOBAL : STB.LOCAL];
    symbols.add({ name, address: file.u64(at + 8), type: STT.FUNC, binding });
  }
  return symbols;
}
