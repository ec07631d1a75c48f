/** Symbols that were decoded into a list, for the formats whose imports name their library. */
import { STB, STT } from "./elf/symbols.ts";
import type { LinkedSymbols, Symbols } from "./linkable.ts";

export interface Listed {
  name: string;
  /** Undefined for an import, and for an export that is forwarded. */
  address?: number;
  type?: number;
  binding?: number;
  /** Where an import or a forwarded export is looked up, as the object spells it. Undefined means in every object. */
  library?: string | undefined;
  /** What a forwarded export is called there. */
  original?: string;
}

export class ListedSymbols implements Symbols, LinkedSymbols {
  readonly table = this;
  readonly entries: Listed[] = [{ name: "" }];
  readonly exports = new Set<number>();
  private readonly exportsByName = new Map<string, number[]>();
  private readonly imports = new Map<string, number>();

  get count(): number {
    return this.entries.length;
  }

  add(entry: Listed): number {
    return this.entries.push(entry) - 1;
  }

  /** `alias` is a second name that finds it. */
  addExport(entry: Listed, alias?: string): void {
    const symbol = this.add(entry);
    this.exports.add(symbol);
    for (const name of alias === undefined ? [entry.name] : [entry.name, alias])
      this.exportsByName.getOrInsertComputed(name, () => []).push(symbol);
  }

  /** Equal imports share one symbol. */
  addImport(name: string, library: string | undefined, isWeak = false): number {
    return this.imports.getOrInsertComputed(`${library}\0${name}`, () =>
      this.add({ name, library, binding: isWeak ? STB.WEAK : STB.GLOBAL }),
    );
  }

  exportsNamed(name: string): readonly number[] {
    return this.exportsByName.get(name) ?? [];
  }

  isExport(symbol: number): boolean {
    return this.exports.has(symbol);
  }

  provider(symbol: number): string | undefined {
    return this.entries[symbol]!.library?.replace(/^.*[\\/]/, "");
  }

  name(symbol: number): string {
    return this.entries[symbol]!.name;
  }

  initial(symbol: number): number {
    return this.name(symbol).charCodeAt(0);
  }

  type(symbol: number): number {
    return this.entries[symbol]!.type ?? STT.NOTYPE;
  }

  binding(symbol: number): number {
    return this.entries[symbol]!.binding ?? STB.GLOBAL;
  }

  value(symbol: number): number {
    return this.entries[symbol]!.address ?? 0;
  }

  size(): number {
    return 0;
  }

  isDefined(symbol: number): boolean {
    return this.hasAddress(symbol);
  }

  hasAddress(symbol: number): boolean {
    return this.entries[symbol]!.address !== undefined;
  }

  isFunction(symbol: number): boolean {
    return this.type(symbol) === STT.FUNC || this.type(symbol) === STT.GNU_IFUNC;
  }
}
