/**
 * The runtime's type descriptors (`internal/abi`): methods, interfaces and fields. No table lists them all, so every
 * aligned place in their region is tried. Bytes that only look like a type add references, and can clear nothing.
 */
import type { ElfFile } from "../elf/file.ts";
import { alignUp, readVarint, WORD } from "./memory.ts";
import { unescapePath } from "./names.ts";
import type { FunctionTable } from "./tables.ts";

const TYPE = { pointerBytes: 8, flags: 20, align: 21, fieldAlign: 22, kind: 23, name: 40, pointerTo: 44, size: 48 };
const Kind = { array: 17, channel: 18, function: 19, interface: 20, map: 21, pointer: 22, slice: 23, struct: 25 };
const KIND_MASK = 31;
const LAST_KIND = 26;
const Flag = { uncommon: 1, named: 4 } as const;
const NAME_EMBEDDED = 8;
const MAX_NAME = 1 << 20;
const UNCOMMON_SIZE = 16;
const METHOD_SIZE = 16;
const FIELD_SIZE = 24;
/** Of the slice of an interface's methods, and of a struct's fields. */
const MEMBERS = 56;

/** The size of each kind's descriptor, after which its methods are described. Maps changed in Go 1.24. */
const SIZES: Record<number, number[]> = {
  [Kind.array]: [72],
  [Kind.channel]: [64],
  [Kind.function]: [56],
  [Kind.interface]: [80],
  [Kind.map]: [88, 112],
  [Kind.pointer]: [56],
  [Kind.slice]: [56],
  [Kind.struct]: [80],
};

export interface Method {
  /** Its name and type, which an interface's method must equal. */
  signature: string;
  /** The functions that the linker kept for it. */
  code: number[];
}

export interface GoType {
  address: number;
  isInterface: boolean;
  /** The descriptor of a pointer to it, which has the methods with pointer receivers. */
  pointerTo: number | undefined;
  methods: Method[];
  /** For a declared type. The name has no package or type arguments. */
  declared?: { importPath: string; name: string };
}

export class TypeTable {
  readonly byAddress = new Map<number, GoType>();
  /** The methods of every interface. */
  readonly signatures = new Set<string>();
  /** Added to an address in the region, gives its file offset. */
  private readonly shift: number;

  constructor(
    private readonly file: ElfFile,
    private readonly functions: FunctionTable,
    private readonly minor: number,
  ) {
    const { start, end } = functions.types;
    if (end <= start) throw functions.damaged("it has no types");
    this.shift = file.offsetOf(start, end - start, "the Go types") - start;
    const { bytes } = file;
    for (let address = alignUp(start); address + TYPE.size <= end; address += WORD) {
      const at = address + this.shift;
      const align = bytes[at + TYPE.align]!;
      if (align !== 8 && align !== 4 && align !== 2 && align !== 1) continue;
      const kind = bytes[at + TYPE.kind]! & KIND_MASK;
      if (bytes[at + TYPE.fieldAlign] !== align || kind === 0 || kind > LAST_KIND) continue;
      if (file.u64(at + TYPE.pointerBytes) <= file.u64(at)) this.read(address, kind);
    }
  }

  /** As the source writes it, such as `*http.Server`. */
  label(address: number): string {
    const at = address + this.shift;
    const text = this.nameAt(this.offset(at + TYPE.name)) ?? "";
    // A type shares its name with the pointer to it.
    return this.file.u8(at + TYPE.flags) & 2 ? text.slice(1) : text;
  }

  /** A struct's fields, or an interface's methods. `embeds` is the type of an embedded field, without its pointer. */
  members({ address, isInterface }: GoType): { name: string; embeds?: GoType }[] {
    if (isInterface) return this.interfaceMethods(address);
    if (this.kindAt(address) !== Kind.struct) return [];
    return this.slice(address + MEMBERS, FIELD_SIZE).map((field) => {
      const [name, type] = [this.file.u64(field), this.file.u64(field + WORD)];
      const embedded = this.minor < 19 ? this.file.u8(field + 2 * WORD) & 1 : this.flagsOf(name) & NAME_EMBEDDED;
      const isPointer = this.byAddress.has(type) && this.kindAt(type) === Kind.pointer;
      const embeds = embedded ? this.byAddress.get(isPointer ? this.file.wordAt(type + TYPE.size) : type) : undefined;
      return { name: this.nameAt(name) ?? "", embeds };
    });
  }

  private read(address: number, kind: number): void {
    const { file } = this;
    const at = address + this.shift;
    if (!this.isName(this.offset(at + TYPE.name))) return;
    const flags = file.u8(at + TYPE.flags);
    const pointerTo = file.i32(at + TYPE.pointerTo) > 0 ? this.offset(at + TYPE.pointerTo) : undefined;
    const type: GoType = { address, isInterface: kind === Kind.interface, pointerTo, methods: [] };
    this.byAddress.set(address, type);
    if (type.isInterface) for (const { signature } of this.interfaceMethods(address)) this.signatures.add(signature);
    if ((flags & Flag.uncommon) === 0) return;
    const sizes = SIZES[kind] ?? [TYPE.size];
    for (const size of this.minor < 24 ? sizes.slice(0, 1) : sizes.toReversed()) {
      if (this.readUncommon(type, address + size, (flags & Flag.named) !== 0)) return;
    }
  }

  private readUncommon(type: GoType, address: number, named: boolean): boolean {
    const { file, functions } = this;
    if (!this.holds(address, UNCOMMON_SIZE)) return false;
    const at = address + this.shift;
    const [count, exported, distance] = [file.u16(at + 4), file.u16(at + 6), file.u32(at + 8)];
    if (exported > count || distance < UNCOMMON_SIZE || !this.holds(address + distance, count * METHOD_SIZE))
      return false;
    const methods: Method[] = [];
    for (let method = at + distance; methods.length < count; method += METHOD_SIZE) {
      const name = this.nameAt(this.offset(method));
      if (name === undefined) return false;
      // One for calls through an interface, one for direct calls. What the linker dropped is -1.
      const code = [file.i32(method + 8), file.i32(method + 12)]
        .map((offset) => functions.functionStartingAt(functions.text.start + offset))
        .filter((index) => index >= 0);
      methods.push({ signature: `${name} ${file.i32(method + 4)}`, code });
    }
    type.methods = methods.filter(({ code }) => code.length > 0);
    const importPath = named ? this.nameAt(this.offset(at)) : undefined;
    if (importPath)
      type.declared = {
        importPath: unescapePath(importPath),
        name: /\.([^[]*)/.exec(this.label(type.address))?.[1] ?? "",
      };
    return true;
  }

  private interfaceMethods(address: number): { name: string; signature: string }[] {
    return this.slice(address + MEMBERS, 8).map((method) => {
      const name = this.nameAt(this.offset(method)) ?? "";
      return { name, signature: `${name} ${this.file.i32(method + 4)}` };
    });
  }

  /** The file offsets of the elements of the slice at an address. */
  private slice(address: number, size: number): number[] {
    const [start, length, capacity] = [0, 1, 2].map((word) => this.file.wordAt(address + word * WORD)) as number[];
    if (length !== capacity || length! > 0xffff || !this.holds(start!, length! * size)) return [];
    return Array.from({ length: length! }, (_, index) => start! + index * size + this.shift);
  }

  private kindAt(address: number): number {
    return this.file.u8(address + this.shift + TYPE.kind) & KIND_MASK;
  }

  /** The address that an offset from the start of the region stands for. */
  private offset(at: number): number {
    return this.functions.types.start + this.file.i32(at);
  }

  private holds(address: number, size: number): boolean {
    return address >= this.functions.types.start && address + size <= this.functions.types.end;
  }

  private flagsOf(name: number): number {
    return this.holds(name, 1) ? this.file.u8(name + this.shift) : 0xff;
  }

  /** A byte of flags, then a length that is not zero. */
  private isName(address: number): boolean {
    return this.holds(address, 4) && this.flagsOf(address) < 16 && this.file.u8(address + this.shift + 1) > 0;
  }

  private nameAt(address: number): string | undefined {
    if (!this.isName(address)) return undefined;
    const at = address + this.shift + 1;
    if (this.file.bytes.subarray(at, at + 3).every((byte) => byte >= 0x80)) return undefined;
    const { value, end } = readVarint(this.file, at);
    if (value > MAX_NAME || !this.holds(end - this.shift, value)) return undefined;
    return this.file.bytes.toString("utf8", end, end + value);
  }
}
