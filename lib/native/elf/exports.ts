/**
 * An object's dynamic symbols, and finding a definition among them as the loader does: through the
 * object's own hash table, on raw bytes, by glibc's rules for versions.
 */
import { DT, type Dynamic } from "./dynamic.ts";
import type { ElfFile } from "./file.ts";
import { StringTable } from "./string-table.ts";
import { STB, STV, SymbolTable } from "./symbols.ts";
import { Versions } from "./versions.ts";

/** A name to look up: NUL-terminated bytes at `offset`. */
export class SymbolName {
  /** As a signed integer. */
  readonly gnuHash: number;

  constructor(
    private readonly bytes: Uint8Array,
    private readonly offset: number,
  ) {
    let hash = 5381;
    for (let at = offset; bytes[at]; at++) hash = (Math.imul(hash, 33) + bytes[at]!) | 0;
    this.gnuHash = hash;
  }

  static of(text: string): SymbolName {
    return new SymbolName(Buffer.from(`${text}\0`), 0);
  }

  get sysvHash(): number {
    let hash = 0;
    for (let at = this.offset; this.bytes[at]; at++) {
      hash = (hash << 4) + this.bytes[at]!;
      hash = (hash ^ ((hash >>> 24) & 0xf0)) & 0x0fffffff;
    }
    return hash;
  }

  equals(bytes: Uint8Array, offset: number): boolean {
    for (let index = 0; ; index++) {
      const byte = this.bytes[this.offset + index];
      if (byte !== bytes[offset + index]) return false;
      if (!byte) return true;
    }
  }
}

/** Counts, and the file offsets of its parts. */
interface GnuHashTable {
  count: number;
  /** The first symbol that it covers. */
  first: number;
  bloom: number;
  bloomWords: number;
  buckets: number;
  chains: number;
}

const NOTHING: readonly number[] = [];
const OLDEST_VERSION = 2;

export class DynamicSymbols {
  readonly table: SymbolTable;
  readonly versions: Versions;
  private readonly gnu: GnuHashTable | undefined;
  private readonly sysv: number | undefined;
  private exported: number[] | undefined;
  private names: string[] | undefined;

  constructor(
    private readonly file: ElfFile,
    dynamic: Dynamic,
  ) {
    const gnu = dynamic.table(DT.GNU_HASH, "the GNU hash table", 16);
    if (gnu !== undefined) {
      const count = file.u32(gnu);
      const buckets = file.need(gnu + 16 + file.u32(gnu + 8) * file.wordSize, count * 4, "the GNU hash table");
      this.gnu = {
        count,
        first: file.u32(gnu + 4),
        bloom: gnu + 16,
        bloomWords: file.u32(gnu + 8),
        buckets,
        chains: buckets + count * 4,
      };
    }
    this.sysv = dynamic.table(DT.HASH, "the hash table", 8);
    const offset = dynamic.table(DT.SYMTAB, "the dynamic symbol table");
    const strings = new StringTable(file, dynamic.strings, dynamic.value(DT.STRSZ) ?? 0);
    this.table = new SymbolTable(file, offset ?? 0, offset === undefined ? 0 : this.countSymbols(), strings);
    this.versions = new Versions(file, dynamic);
  }

  nameOf(symbol: number): SymbolName {
    return new SymbolName(this.file.bytes, this.file.need(this.table.nameOffset(symbol), 1, "a symbol's name"));
  }

  provider(symbol: number): string | undefined {
    return this.versions.provider(symbol);
  }

  isExport(symbol: number): boolean {
    const visibility = this.table.visibility(symbol);
    return (
      this.table.isDefined(symbol) &&
      this.table.binding(symbol) !== STB.LOCAL &&
      (visibility === STV.DEFAULT || visibility === STV.PROTECTED)
    );
  }

  /** Every export that has an address. */
  exports(): readonly number[] {
    if (this.exported) return this.exported;
    const exported: number[] = [];
    for (let symbol = 1; symbol < this.table.count; symbol++) {
      if (this.isExport(symbol) && this.table.hasAddress(symbol)) exported.push(symbol);
    }
    this.exported = exported;
    return exported;
  }

  /** In the order of `exports`. */
  exportedNames(): readonly string[] {
    this.names ??= this.exports().map((symbol) => this.table.name(symbol));
    return this.names;
  }

  /** The exports of this name, in any version. */
  definitions(name: SymbolName): number[] {
    return this.named(name).filter((symbol) => this.isExport(symbol));
  }

  /**
   * The symbol that satisfies a reference, or 0. A fixed-address program that takes an import's
   * address lists its own stub as that import's value, which satisfies everything but a call.
   */
  lookup(name: SymbolName, version: string | undefined, forCall: boolean): number {
    let defaultVersion = 0;
    for (const symbol of this.named(name)) {
      const isStub = !forCall && !this.table.isDefined(symbol) && this.table.value(symbol) !== 0;
      if (!isStub && !this.isExport(symbol)) continue;
      const hidden = this.versions.isHidden(symbol);
      if (version !== undefined) {
        const offered = this.versions.name(symbol);
        if (offered === version || (offered === undefined && !hidden)) return symbol;
      } else if (this.versions.number(symbol) <= OLDEST_VERSION) return symbol;
      else if (!hidden) defaultVersion ||= symbol;
    }
    return defaultVersion;
  }

  /** The same by musl's rule: whatever version was asked for, the one that is not hidden. */
  lookupDefault(name: SymbolName, forCall: boolean): number {
    const isStub = (symbol: number): boolean => !this.table.isDefined(symbol) && this.table.value(symbol) !== 0;
    const fits = (symbol: number): boolean => this.isExport(symbol) || (!forCall && isStub(symbol));
    return this.named(name).find((symbol) => fits(symbol) && !this.versions.isHidden(symbol)) ?? 0;
  }

  private named(name: SymbolName): readonly number[] {
    const { file, gnu, sysv } = this;
    let found = NOTHING;
    if (gnu && gnu.count > 0) {
      const { bloom, bloomWords } = gnu;
      if (
        ((file.bytes[bloom + ((name.gnuHash >>> 3) & (bloomWords * file.wordSize - 1))]! >> (name.gnuHash & 7)) & 1) ===
        0
      )
        return NOTHING;
      for (
        let symbol = file.u32(gnu.buckets + ((name.gnuHash >>> 0) % gnu.count) * 4);
        symbol >= gnu.first && symbol > 0;
        symbol++
      ) {
        const hash = file.i32(gnu.chains + (symbol - gnu.first) * 4);
        if ((hash ^ name.gnuHash) >>> 1 === 0 && name.equals(file.bytes, this.table.nameOffset(symbol)))
          found = [...found, symbol];
        if (hash & 1) break;
      }
    } else if (sysv !== undefined && file.u32(sysv) > 0) {
      const buckets = file.u32(sysv);
      let symbol = file.u32(sysv + 8 + (name.sysvHash % buckets) * 4);
      for (let visited = 0; symbol !== 0; symbol = file.u32(sysv + 8 + (buckets + symbol) * 4)) {
        if (visited++ > this.table.count) throw file.damaged("its hash table has a cycle");
        if (name.equals(file.bytes, this.table.nameOffset(symbol))) found = [...found, symbol];
      }
    }
    return found;
  }

  /** The table states no length: it ends where the last hash chain does. */
  private countSymbols(): number {
    const { file, gnu, sysv } = this;
    if (sysv !== undefined) return file.u32(sysv + 4);
    if (!gnu) throw file.damaged("its dynamic symbols have no hash table");
    let last = 0;
    for (let bucket = 0; bucket < gnu.count; bucket++) last = Math.max(last, file.u32(gnu.buckets + bucket * 4));
    if (last < gnu.first || last === 0) return gnu.first;
    while ((file.u32(gnu.chains + (last - gnu.first) * 4) & 1) === 0) last++;
    return last + 1;
  }
}
