/** The words that dyld fills with addresses, however the file encodes them. */
import { AssayError } from "../../error.ts";
import { hex } from "../../reader.ts";
import { Fill, Relocations } from "../elf/relocations.ts";
import type { ListedSymbols } from "../listed-symbols.ts";
import { type Range, within } from "../sorted.ts";
import { LC, type MachFile, S } from "./file.ts";
import { plainName } from "./symbols.ts";

/** The fields of `LC_DYSYMTAB` that count indirect symbols, and external and local relocations. */
const OLD_COUNTS = [60, 68, 76];

export class Fixups {
  private readonly rebases = new Map<number, number>();
  private readonly binds: { address: number; symbol: number; addend: number }[] = [];
  private readonly lazy = new Set<number>();
  /** Opcodes can repeat a fixup without end. No word has more than a rebase, a bind and a weak bind. */
  private budget: number;

  /** `libraries` are its needs, in the order that numbers them. */
  constructor(
    readonly file: MachFile,
    private readonly symbols: ListedSymbols,
    private readonly libraries: readonly string[],
  ) {
    this.budget = file.bytes.length;
    const [table] = file.commands(LC.DYSYMTAB);
    const isModern = file.commands(LC.DYLD_INFO, LC.DYLD_CHAINED_FIXUPS).length > 0;
    if (!isModern && OLD_COUNTS.some((field) => table?.u32(field)))
      throw this.unsupported("relocations from before 2009");
  }

  /** An ordinal that names no library stands for the object itself, the program, or whichever defines the name. */
  importFrom(ordinal: number, name: string, isWeak: boolean): number {
    if (ordinal > this.libraries.length)
      throw this.file.damaged(`it imports ${name} from a library that it does not name`);
    const library = this.file.isTwoLevel && ordinal > 0 ? this.libraries[ordinal - 1] : undefined;
    return this.symbols.addImport(plainName(name), library, isWeak);
  }

  rebase(address: number, target: number): void {
    this.check(address);
    this.rebases.set(address, target);
  }

  bind(address: number, symbol: number, addend: number, isLazy = false): void {
    this.check(address);
    this.binds.push({ address, symbol, addend });
    if (isLazy) this.lazy.add(address);
  }

  unsupported(what: string): AssayError {
    return new AssayError("unsupported-relocations", {
      message: `${this.file.name} has ${what}, which Assay does not read`,
      hint: "Link it again, for a current version of macOS.",
    });
  }

  /** Until it is bound, a lazy slot leads to code that only asks dyld to bind it. That is left out. */
  relocations(): Relocations {
    const tables: Range[] = this.file.sectionsOfKind(S.NON_LAZY_POINTERS, S.LAZY_POINTERS);
    const fillAt = (address: number): Fill => (within(tables, address) ? Fill.offsetTable : Fill.pointer);
    const relocations = new Relocations();
    // A weak bind comes last in the file and overrides the others, so it is the slot's first meaning.
    for (const { address, symbol, addend } of this.binds.toReversed())
      relocations.add(address, fillAt(address), symbol, addend);
    for (const [address, target] of this.rebases)
      if (!this.lazy.has(address)) relocations.add(address, fillAt(address), 0, target);
    return relocations;
  }

  private check(address: number): void {
    const { span } = this.file;
    if (!(address >= span.start && address < span.end))
      throw this.file.damaged(`the fixup at ${hex(address)} lies outside its segments`);
    if (--this.budget < 0) throw this.file.damaged("its fixups repeat themselves beyond reason");
  }
}
