/**
 * The slots that the loader fills with other libraries' exports, at the start or on first use. An import by ordinal is
 * called `#NUMBER`. GNU's tools list no delay imports in the header, so those are also found by the code that binds
 * them.
 */
import { Fill } from "../elf/relocations.ts";
import { eachInCode } from "../layout/code-patterns.ts";
import type { ListedSymbols } from "../listed-symbols.ts";
import type { Range } from "../sorted.ts";
import { Directory, type PeFile } from "./file.ts";

const DESCRIPTOR_SIZE = 20;
const DELAY_DESCRIPTOR_SIZE = 32;
/** The attribute of a delay descriptor whose pointers are image-relative, as on x86-64 all are. */
const RELATIVE = 1;
/** `lea rcx, [DESCRIPTOR]`, which `call HELPER` follows, and soon after it `jmp rax`. */
const LOAD_DESCRIPTOR = Buffer.from([0x48, 0x8d, 0x0d]);
const CALL = 0xe8;
const JUMP_TO_RESULT = Buffer.from([0xff, 0xe0]);
const LONGEST_EPILOGUE = 128;

export class Imports {
  /** By address. */
  readonly slots = new Map<number, { symbol: number; fill: Fill }>();
  readonly libraries: string[] = [];
  /** The routines that bind delay imports. */
  readonly helpers = new Set<number>();
  /** The delay descriptors, which may lie among the code. */
  readonly descriptors = new Map<number, Range>();

  constructor(
    private readonly file: PeFile,
    private readonly symbols: ListedSymbols,
  ) {
    for (let address = file.directory(Directory.imports)?.start; address; address += DESCRIPTOR_SIZE) {
      const at = file.offsetOf(address, DESCRIPTOR_SIZE, "the import table");
      if (file.u32(at + 12) === 0 || file.u32(at + 16) === 0) break;
      this.readLibrary(at + 12, file.u32(at) === 0 ? at + 16 : at, at + 16, Fill.offsetTable);
    }
    for (let address = file.directory(Directory.delayImports)?.start; address; address += DELAY_DESCRIPTOR_SIZE) {
      if (file.u32(file.offsetOf(address, 8, "the delay import table") + 4) === 0) break;
      if (!this.readDelayed(address)) throw file.damaged("its delay import table has an entry of an unknown kind");
    }
    eachInCode(file, LOAD_DESCRIPTOR, 12, (at, address) => {
      if (file.u8(at + 7) !== CALL || !this.isDelayDescriptor(address + 7 + file.i32(at + 3))) return;
      if (!file.bytes.subarray(at, at + LONGEST_EPILOGUE).includes(JUMP_TO_RESULT)) return;
      this.readDelayed(address + 7 + file.i32(at + 3));
      this.helpers.add(address + 12 + file.i32(at + 8));
    });
  }

  private isDelayDescriptor(address: number): boolean {
    const { file } = this;
    const at = file.find(address, DELAY_DESCRIPTOR_SIZE);
    if (at < 0 || file.u32(at) !== RELATIVE) return false;
    if ([4, 12, 16].some((field) => file.u32(at + field) === 0 || file.find(file.addressAt(at + field), 8) < 0))
      return false;
    // Until it is bound, a slot leads to the code that binds it.
    const first = file.wordAt(file.addressAt(at + 12));
    return file.isCode(first) || (first === 0 && file.wordAt(file.addressAt(at + 16)) === 0);
  }

  private readDelayed(address: number): boolean {
    if (this.descriptors.has(address)) return true;
    if (!this.isDelayDescriptor(address)) return false;
    this.descriptors.set(address, { start: address, end: address + DELAY_DESCRIPTOR_SIZE });
    const at = this.file.find(address, DELAY_DESCRIPTOR_SIZE);
    this.readLibrary(at + 4, at + 16, at + 12, Fill.call);
    return true;
  }

  /** Takes the file offsets of a descriptor's fields. */
  private readLibrary(nameField: number, namesField: number, slotsField: number, fill: Fill): void {
    const { file } = this;
    const library = file.stringAt(file.addressAt(nameField), "the name of a library");
    const [names, slots] = [file.addressAt(namesField), file.addressAt(slotsField)];
    this.libraries.push(library);
    for (let distance = 0; ; distance += 8) {
      const at = file.offsetOf(names + distance, 8, `the imports from ${library}`);
      if (file.u64(at) === 0) return;
      if (slots + distance >= file.span.end || this.slots.has(slots + distance))
        throw file.damaged(`the imports from ${library} lie outside its sections, or over other imports`);
      const isOrdinal = file.i32(at + 4) < 0;
      const name = isOrdinal ? `#${file.u16(at)}` : file.stringAt(file.addressAt(at) + 2, "the name of an import");
      this.slots.set(slots + distance, { symbol: this.symbols.addImport(name, library), fill });
    }
  }
}
