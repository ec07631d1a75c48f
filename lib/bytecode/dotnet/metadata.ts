/**
 * The metadata of an assembly (ECMA-335 II.22 to II.25): finds it in a PE file and reads cells of its tables on demand.
 * Every read is checked. The pointer tables of edit-and-continue images are refused.
 */
import { Reader } from "../../reader.ts";

/** Columns: a width in bytes, a heap (`#s`, `#g`, `#b`), a table, or a coded index. In the order of their numbers. */
const SCHEMA = {
  Module: "2 #s #g #g #g",
  TypeRef: "ResolutionScope #s #s",
  TypeDef: "4 #s #s TypeDefOrRef Field MethodDef",
  FieldPtr: "Field",
  Field: "2 #s #b",
  MethodPtr: "MethodDef",
  MethodDef: "4 2 2 #s #b Param",
  ParamPtr: "Param",
  Param: "2 2 #s",
  InterfaceImpl: "TypeDef TypeDefOrRef",
  MemberRef: "MemberRefParent #s #b",
  Constant: "2 HasConstant #b",
  CustomAttribute: "HasCustomAttribute CustomAttributeType #b",
  FieldMarshal: "HasFieldMarshal #b",
  DeclSecurity: "2 HasDeclSecurity #b",
  ClassLayout: "2 4 TypeDef",
  FieldLayout: "4 Field",
  StandAloneSig: "#b",
  EventMap: "TypeDef Event",
  EventPtr: "Event",
  Event: "2 #s TypeDefOrRef",
  PropertyMap: "TypeDef Property",
  PropertyPtr: "Property",
  Property: "2 #s #b",
  MethodSemantics: "2 MethodDef HasSemantics",
  MethodImpl: "TypeDef MethodDefOrRef MethodDefOrRef",
  ModuleRef: "#s",
  TypeSpec: "#b",
  ImplMap: "2 MemberForwarded #s ModuleRef",
  FieldRva: "4 Field",
  EncLog: "4 4",
  EncMap: "4",
  Assembly: "4 2 2 2 2 4 #b #s #s",
  AssemblyProcessor: "4",
  AssemblyOs: "4 4 4",
  AssemblyRef: "2 2 2 2 4 #b #s #s #b",
  AssemblyRefProcessor: "4 AssemblyRef",
  AssemblyRefOs: "4 4 4 AssemblyRef",
  File: "4 #s #b",
  ExportedType: "4 4 #s #s Implementation",
  ManifestResource: "4 4 #s Implementation",
  NestedClass: "TypeDef TypeDef",
  GenericParam: "2 2 TypeOrMethodDef #s",
  MethodSpec: "MethodDefOrRef #b",
  GenericParamConstraint: "GenericParam TypeDefOrRef",
};
type TableName = keyof typeof SCHEMA;

export const Table = Object.fromEntries(Object.keys(SCHEMA).map((name, at) => [name, at])) as Record<TableName, number>;

const CODED: Record<string, string> = {
  TypeDefOrRef: "TypeDef TypeRef TypeSpec",
  HasConstant: "Field Param Property",
  HasCustomAttribute:
    "MethodDef Field TypeRef TypeDef Param InterfaceImpl MemberRef Module DeclSecurity Property Event StandAloneSig " +
    "ModuleRef TypeSpec Assembly AssemblyRef File ExportedType ManifestResource GenericParam GenericParamConstraint " +
    "MethodSpec",
  HasFieldMarshal: "Field Param",
  HasDeclSecurity: "TypeDef MethodDef Assembly",
  MemberRefParent: "TypeDef TypeRef ModuleRef MethodDef TypeSpec",
  HasSemantics: "Event Property",
  MethodDefOrRef: "MethodDef MemberRef",
  MemberForwarded: "Field MethodDef",
  Implementation: "File AssemblyRef ExportedType",
  CustomAttributeType: "- - MethodDef MemberRef -",
  ResolutionScope: "Module ModuleRef AssemblyRef TypeRef",
  TypeOrMethodDef: "TypeDef MethodDef",
};
const HEAP_FLAGS: Record<string, number> = { "#s": 1, "#g": 2, "#b": 4 };
const EXTRA_DATA = 0x40;
const CLI_DIRECTORY = 14;

export const tableOf = (token: number): number => token >>> 24;
export const rowOf = (token: number): number => token & 0xffffff;
export const tokenOf = (table: number, row: number): number => table * 0x1000000 + row;

interface Column {
  offset: number;
  width: number;
  /** Of a coded index. */
  tables: (number | undefined)[];
  bits: number;
}

/** Reads a blob from its start to its end. */
export class Cursor {
  constructor(
    readonly file: Reader,
    public at: number,
    readonly end: number,
  ) {}

  byte(): number {
    if (this.at >= this.end) throw this.file.damaged(`a blob ends early at offset ${this.at}`);
    return this.file.u8(this.at++);
  }

  /** A compressed unsigned integer (II.23.2). */
  number(): number {
    const first = this.byte();
    if (first < 0x80) return first;
    if (first < 0xc0) return ((first & 0x3f) << 8) | this.byte();
    return ((first & 0x1f) << 24) | (this.byte() << 16) | (this.byte() << 8) | this.byte();
  }
}

/** Undefined for a file that is not PE, or has no CLI header. Throws if its headers are cut short. */
export function readMetadata(name: string, bytes: Uint8Array): Metadata | undefined {
  const file = new Reader(name, bytes);
  if (bytes.length < 0x40 || file.u16(0) !== 0x5a4d) return undefined;
  const header = file.u32(0x3c);
  if (header + 26 > bytes.length || file.u32(header) !== 0x4550) return undefined;
  const directories = header + 24 + (file.u16(header + 24) === 0x20b ? 112 : 96);
  const entry = directories + CLI_DIRECTORY * 8;
  if (entry + 8 > bytes.length || file.u32(directories - 4) <= CLI_DIRECTORY || file.u32(entry) === 0) return undefined;
  return new Metadata(file, header, file.u32(entry));
}

export class Metadata {
  /** The token of its entry point, or 0. */
  readonly entryPoint: number;
  /** It holds machine code of its own, as C++/CLI makes. ReadyToRun code, which only mirrors IL, does not count. */
  readonly isMixed: boolean;
  private readonly sections: { address: number; size: number; offset: number }[];
  private readonly streams = new Map<string, { start: number; end: number }>();
  private readonly counts: number[] = [];
  private readonly tables: { start: number; width: number; columns: Column[] }[] = [];

  constructor(
    readonly file: Reader,
    header: number,
    address: number,
  ) {
    const first = header + 24 + file.u16(header + 20);
    this.sections = Array.from({ length: file.u16(header + 6) }, (_, index) => {
      const at = first + index * 40;
      return { address: file.u32(at + 12), size: file.u32(at + 16), offset: file.u32(at + 20) };
    });
    const cli = this.offsetOf(address);
    const hasNativeEntry = (file.u32(cli + 16) & 0x10) !== 0;
    this.entryPoint = hasNativeEntry ? 0 : file.u32(cli + 20);
    this.isMixed = hasNativeEntry || file.u32(cli + 52) > 0;
    this.readStreams(this.offsetOf(file.u32(cli + 8)));
    this.readTables();
  }

  /** It only declares what another assembly of its name implements. */
  get isReference(): boolean {
    const { CustomAttribute, MemberRef, TypeRef } = Table;
    const mark = this.rows(TypeRef).find((row) => this.string(TypeRef, row, 1) === "ReferenceAssemblyAttribute");
    return (
      mark !== undefined &&
      this.rows(CustomAttribute).some((row) => {
        const maker = this.token(CustomAttribute, row, 1);
        return tableOf(maker) === MemberRef && this.token(MemberRef, rowOf(maker), 0) === tokenOf(TypeRef, mark);
      })
    );
  }

  /** Some of its code is in other files, as .NET Framework allows. */
  get hasModules(): boolean {
    return this.rows(Table.File).some((row) => (this.cell(Table.File, row, 0) & 1) === 0);
  }

  offsetOf(address: number): number {
    const section = this.sections.find((each) => address >= each.address && address < each.address + each.size);
    if (!section) throw this.file.damaged(`the address 0x${address.toString(16)} lies in no section`);
    return address - section.address + section.offset;
  }

  count(table: number): number {
    return this.counts[table] ?? 0;
  }

  /** Rows are counted from 1. */
  rows(table: number): number[] {
    return Array.from({ length: this.count(table) }, (_, index) => index + 1);
  }

  cell(table: number, row: number, column: number): number {
    if (!(row >= 1 && row <= this.count(table))) throw this.file.damaged(`table ${table} has no row ${row}`);
    const { start, width, columns } = this.tables[table]!;
    const at = start + (row - 1) * width + columns[column]!.offset;
    return columns[column]!.width === 2 ? this.file.u16(at) : this.file.u32(at);
  }

  /** A coded index, as a token. 0 if it is null. */
  token(table: number, row: number, column: number): number {
    const value = this.cell(table, row, column);
    const { tables, bits } = this.tables[table]!.columns[column]!;
    const target = tables[value & ((1 << bits) - 1)];
    if (target === undefined || value >>> bits > this.count(target))
      throw this.file.damaged(`row ${row} of table ${table} refers to nothing`);
    return value >>> bits === 0 ? 0 : tokenOf(target, value >>> bits);
  }

  /** The rows of `target` that a row owns: from its cell up to that of the next row. */
  run(table: number, row: number, column: number, target: number): number[] {
    const limit = this.count(target) + 1;
    const start = this.cell(table, row, column);
    const end = row < this.count(table) ? this.cell(table, row + 1, column) : limit;
    if (start > end || end > limit) throw this.file.damaged(`row ${row} of table ${table} owns rows out of order`);
    return Array.from({ length: end - start }, (_, index) => start + index);
  }

  string(table: number, row: number, column: number): string {
    return this.file.string(this.inHeap("#Strings", this.cell(table, row, column)).at);
  }

  blob(table: number, row: number, column: number): Cursor {
    return this.sized("#Blob", this.cell(table, row, column));
  }

  userString(token: number): string {
    const { at, end } = this.sized("#US", rowOf(token));
    return this.file.bytes.toString("utf16le", at, end - ((end - at) & 1));
  }

  private sized(heap: string, index: number): Cursor {
    const cursor = this.inHeap(heap, index);
    const size = cursor.number();
    if (cursor.at + size > cursor.end) throw this.file.damaged(`an entry of ${heap} runs past its end`);
    return new Cursor(this.file, cursor.at, cursor.at + size);
  }

  private inHeap(name: string, index: number): Cursor {
    const heap = this.streams.get(name);
    if (!heap || heap.start + index >= heap.end) throw this.file.damaged(`${name} has no entry at ${index}`);
    return new Cursor(this.file, heap.start + index, heap.end);
  }

  private readStreams(root: number): void {
    const { file } = this;
    if (file.u32(root) !== 0x424a5342) throw file.damaged("its metadata has no signature");
    let at = root + 16 + file.u32(root + 12) + 4;
    for (let left = file.u16(at - 2); left > 0; left--) {
      const [name, size] = [file.string(at + 8), file.u32(at + 4)];
      const start = file.need(root + file.u32(at), size, `the stream ${name}`);
      const key = name === "#-" ? "#~" : name;
      if (this.streams.has(key)) throw file.damaged(`it has two streams named ${key}`);
      this.streams.set(key, { start, end: start + size });
      at += 8 + ((name.length + 4) & ~3);
    }
  }

  private readTables(): void {
    const { file } = this;
    const stream = this.inHeap("#~", 0);
    const flags = file.u8(stream.at + 6);
    let at = stream.at + 24;
    for (let table = 0; table < 64; table++) {
      const isPresent = (file.u8(stream.at + 8 + (table >> 3)) >> (table & 7)) & 1;
      this.counts.push(isPresent ? file.u32(at) : 0);
      at += isPresent * 4;
    }
    if (flags & EXTRA_DATA) at += 4;
    for (const [table, schema] of Object.values(SCHEMA).entries()) {
      let width = 0;
      const columns = schema.split(" ").map((kind): Column => {
        const names = kind in Table ? kind : CODED[kind];
        const tables = names?.split(" ").map((name): number | undefined => Table[name as TableName]) ?? [];
        const bits = tables.length > 1 ? 32 - Math.clz32(tables.length - 1) : 0;
        const isWide = tables.some((each) => this.count(each ?? -1) >= 1 << (16 - bits));
        const size = Number(kind) || (isWide || flags & (HEAP_FLAGS[kind] ?? 0) ? 4 : 2);
        width += size;
        return { offset: width - size, width: size, tables, bits };
      });
      this.tables.push({ start: at, width, columns });
      at += width * this.count(table);
    }
    if (at > stream.end) throw file.damaged("its tables run past the end of their stream");
    if ([Table.FieldPtr, Table.MethodPtr, Table.ParamPtr, Table.PropertyPtr].some((table) => this.count(table) > 0))
      throw file.damaged("its metadata has pointer tables, which no compiler's finished output has");
  }
}
