/** An ELF file as a holder of debug sections. A section is decompressed when it is first asked for. */
import { inflateSync, zstdDecompressSync } from "node:zlib";
import { Reader } from "../../reader.ts";
import type { Section } from "../binary.ts";
import { readSections, SHT, wordSizeOf } from "../elf/file.ts";

/** The magic number, either class, little-endian. */
const IDENTIFICATION = /^7f454c460[12]01/;
const MAX_SECTION = 2 ** 30;
const DECOMPRESSORS: Record<number, Decompressor | undefined> = { 1: inflateSync, 2: zstdDecompressSync };
/** `.zdebug` sections open with this, and then a big-endian size. */
const OLD_MAGIC = "ZLIB";
const OLD_HEADER_SIZE = 12;
/** Tables may be shared, so a small file could ask for endless work. No compiler's output comes near this. */
const STEPS_PER_BYTE = 32;

type Decompressor = (bytes: Uint8Array, options: { maxOutputLength: number; chunkSize: number }) => Uint8Array;

export class DebugFile extends Reader {
  readonly sections: Section[];
  private readonly contents = new Map<string, Reader>();
  private budget = 0;

  constructor(name: string, bytes: Uint8Array, sections?: Section[]) {
    super(name, bytes);
    if (!sections && !IDENTIFICATION.test(this.bytes.toString("hex", 0, 6)))
      throw this.damaged("it is not a little-endian ELF file");
    this.sections = sections ?? readSections(this);
  }

  get hasDwarf(): boolean {
    return (this.find(".debug_info") ?? this.find(".zdebug_info")) !== undefined;
  }

  /** In hexadecimal. */
  get buildId(): string | undefined {
    const note = this.stored(".note.gnu.build-id");
    if (!note) return undefined;
    const [size, start] = [note.u32(4), 12 + Math.ceil(note.u32(0) / 4) * 4];
    return note.bytes.toString("hex", note.need(start, size, "the build id"), start + size) || undefined;
  }

  /** A section's bytes as they lie in the file. */
  stored(name: string): Reader | undefined {
    const section = this.find(name);
    if (!section) return undefined;
    const { offset, start, end } = section;
    return new Reader(`${name} of ${this.name}`, this.bytes.subarray(offset, offset + end - start));
  }

  /** `debug("info")` is `.debug_info`. A missing section is empty, so that any read from it is damage. */
  debug(kind: string): Reader {
    return this.contents.get(kind) ?? this.open(kind);
  }

  /** Counts work that the size of the sections does not bound. */
  spend(steps: number): void {
    this.budget -= steps;
    if (this.budget < 0) throw this.damaged("its debug information repeats itself beyond reason");
  }

  private open(kind: string): Reader {
    const contents = new Reader(`.debug_${kind} of ${this.name}`, this.expand(kind));
    this.budget += contents.bytes.length * STEPS_PER_BYTE;
    this.contents.set(kind, contents);
    return contents;
  }

  private expand(kind: string): Uint8Array {
    const stored = this.stored(`.debug_${kind}`);
    if (stored && !this.find(`.debug_${kind}`)!.compressed) return stored.bytes;
    // The header is three words: the method, the size and the alignment.
    const word = wordSizeOf(this.bytes);
    if (stored) return decompress(stored, stored.u32(0), 3 * word, stored.unsigned(word, word));
    const old = this.stored(`.zdebug_${kind}`);
    if (old?.bytes.toString("latin1", 0, OLD_MAGIC.length) !== OLD_MAGIC) return old?.bytes ?? new Uint8Array();
    return decompress(old, 1, OLD_HEADER_SIZE, Number(old.bytes.readBigUInt64BE(old.need(OLD_MAGIC.length, 8))));
  }

  private find(name: string): Section | undefined {
    return this.sections.find((each) => each.name === name && each.type !== SHT.NOBITS && each.end > each.start);
  }
}

function decompress(section: Reader, method: number, start: number, size: number): Uint8Array {
  const decompressor = DECOMPRESSORS[method];
  if (!decompressor) throw section.damaged(`it is compressed by the unknown method ${method}`);
  if (size > MAX_SECTION) throw section.damaged("it expands to more than 1 GiB");
  let bytes: Uint8Array;
  try {
    bytes = decompressor(section.bytes.subarray(start), { maxOutputLength: size + 1, chunkSize: 2 ** 20 });
  } catch {
    throw section.damaged("it does not decompress");
  }
  if (bytes.length !== size) throw section.damaged("it does not expand to the size that it states");
  return bytes;
}
