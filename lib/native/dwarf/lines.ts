/** A unit's line table: its source files, and the line that each run of instructions came from. */
import { posix } from "node:path";
import { Cursor } from "../elf/dwarf-cursor.ts";
import type { Range } from "../sorted.ts";
import { AT, LNCT, LNE, LNS } from "./constants.ts";
import { type Format, readExtent, readOffset, readValue } from "./forms.ts";
import type { Unit } from "./units.ts";

export interface SourceFile {
  /** With the folder in which the compiler ran. */
  path: string;
  /** Without it, where it lies below. */
  shown: string;
}

/** It may be empty, where a statement has no instruction of its own. Line 0 is code that belongs to no one line. */
export interface Row extends Range {
  file: SourceFile | undefined;
  line: number;
}

interface Listed {
  name: string;
  folder: number;
}

export function sourceFile(unit: Unit, ...parts: string[]): SourceFile {
  const base = posix.normalize(unit.root.string(AT.comp_dir) ?? ".");
  const path = parts.reduce(
    (from, part) => (part.startsWith("/") ? posix.normalize(part) : posix.join(from, part)),
    base,
  );
  return { path, shown: path.startsWith(`${base}/`) ? path.slice(base.length + 1) : path };
}

export class LineTable {
  /** By the number that entries and rows use. */
  readonly files: (SourceFile | undefined)[] = [];
  private readonly run: () => Row[] = () => [];
  private decoded: Row[] | undefined;

  /** `isCode` tells the sequences that the linker kept. */
  constructor(
    private readonly unit: Unit,
    private readonly isCode: (address: number) => boolean,
  ) {
    const offset = unit.root.number(AT.stmt_list);
    if (offset === undefined) return;
    const cursor = new Cursor(unit.dwarf.file.debug("line"), offset);
    const { end, offsetSize } = readExtent(cursor);
    const version = cursor.u16();
    if (version < 2 || version > 5) throw cursor.file.damaged(`a line table is of the unknown version ${version}`);
    // The sizes of an address and a segment selector.
    if (version === 5) cursor.take(2);
    const program = readOffset(cursor, offsetSize) + cursor.offset;
    const step = cursor.u8();
    // How many operations an instruction holds, and whether rows start as statements.
    cursor.take(version >= 4 ? 2 : 1);
    const [lineBase, lineRange, firstSpecial] = [(cursor.u8() << 24) >> 24, cursor.u8(), cursor.u8()];
    if (lineRange === 0 || firstSpecial === 0) throw cursor.file.damaged("a line table has an impossible header");
    const operands = [0, ...Array.from({ length: firstSpecial - 1 }, () => cursor.u8())];
    this.files =
      version === 5
        ? this.readFiles(cursor, { version, offsetSize, addressSize: unit.addressSize })
        : this.readOldFiles(cursor);
    unit.dwarf.file.spend(cursor.offset - offset);
    this.run = () => this.decode(new Cursor(cursor.file, program), end, { step, lineBase, lineRange, operands });
  }

  get rows(): Row[] {
    this.decoded ??= this.run();
    return this.decoded;
  }

  private readFiles(cursor: Cursor, format: Format): SourceFile[] {
    const folders = this.readList(cursor, format);
    // Folder 0 repeats the one in which the compiler ran.
    return this.readList(cursor, format).map(({ name, folder }) => {
      const parent = folders[folder]?.name ?? "";
      return sourceFile(this.unit, folder === 0 && !parent.startsWith("/") ? "" : parent, name);
    });
  }

  private readList(cursor: Cursor, format: Format): Listed[] {
    const fields = Array.from({ length: cursor.u8() }, () => ({ content: cursor.uleb(), form: cursor.uleb() }));
    const list: Listed[] = [];
    for (let count = cursor.uleb(); count > 0; count--) {
      const [start, listed] = [cursor.offset, { name: "", folder: 0 }];
      for (const { content, form } of fields) {
        const value = readValue(cursor, form, format);
        if (content === LNCT.path) listed.name = this.unit.string(form, value, cursor.file);
        else if (content === LNCT.directory_index) listed.folder = value;
      }
      if (listed.name === "" && cursor.offset === start)
        throw cursor.file.damaged("a line table lists files without names");
      list.push(listed);
    }
    return list;
  }

  private readOldFiles(cursor: Cursor): (SourceFile | undefined)[] {
    const folders = [""];
    for (let name = cursor.string(); name !== ""; name = cursor.string()) folders.push(name);
    const files: (SourceFile | undefined)[] = [undefined];
    for (let name = cursor.string(); name !== ""; name = cursor.string()) {
      // Then its time and size.
      const [folder] = [cursor.uleb(), cursor.uleb(), cursor.uleb()];
      files.push(sourceFile(this.unit, folders[folder] ?? "", name));
    }
    return files;
  }

  private decode(
    cursor: Cursor,
    end: number,
    { step, lineBase, lineRange, operands }: { step: number; lineBase: number; lineRange: number; operands: number[] },
  ): Row[] {
    this.unit.dwarf.file.spend(Math.max(0, end - cursor.offset));
    const rows: Row[] = [];
    let [address, file, line, first] = [0, 1, 1, 0];
    const closeRow = (): void => {
      if (rows.length > first) rows[rows.length - 1]!.end = address;
    };
    const addRow = (): void => {
      closeRow();
      rows.push({ start: address, end: address, file: this.files[file], line });
    };
    while (cursor.offset < end) {
      const opcode = cursor.u8();
      if (opcode >= operands.length) {
        address += step * Math.floor((opcode - operands.length) / lineRange);
        line += lineBase + ((opcode - operands.length) % lineRange);
        addRow();
      } else if (opcode === LNS.extended) {
        const start = cursor.take(cursor.uleb());
        const extended = cursor.file.u8(start);
        if (extended === LNE.set_address) address = cursor.file.unsigned(start + 1, this.unit.addressSize);
        if (extended !== LNE.end_sequence) continue;
        closeRow();
        if (rows.length > first && !this.isCode(rows[first]!.start)) rows.length = first;
        [address, file, line, first] = [0, 1, 1, rows.length];
      } else if (opcode === LNS.copy) addRow();
      else if (opcode === LNS.advance_pc) address += step * cursor.uleb();
      else if (opcode === LNS.advance_line) line += cursor.sleb();
      else if (opcode === LNS.set_file) file = cursor.uleb();
      else if (opcode === LNS.const_add_pc) address += step * Math.floor((255 - operands.length) / lineRange);
      else if (opcode === LNS.fixed_advance_pc) address += cursor.u16();
      else for (let count = operands[opcode]!; count > 0; count--) cursor.uleb();
    }
    if (rows.length > first) throw cursor.file.damaged("a line table stops in the middle of a sequence");
    return rows;
  }
}
