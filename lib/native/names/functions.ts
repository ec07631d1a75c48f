/** The names that an object's symbol tables give to its code. */

import { hex } from "../../reader.ts";
import { STB, STT } from "../elf/symbols.ts";
import { RangeKind } from "../layout/code-map.ts";
import type { Symbols } from "../linkable.ts";
import type { Image } from "../references/image.ts";
import { findMain } from "../references/roots.ts";
import { NameIndex } from "./name-index.ts";

export interface FunctionSymbol {
  name: string;
  version: string | undefined;
  address: number;
  range: number;
  exported: boolean;
  /** Lower is the better name for its range. */
  rank: number;
}

/** What makes a symbol a worse name for its range, the worst first. */
const Flaw = { interior: 8, label: 4, local: 2, oldVersion: 1 } as const;

/** What an entry point is called where no symbol names it. */
const ENTRY_NAMES = { elf: "_start", pe: "_start", macho: "main" };

function underscores({ name }: FunctionSymbol): number {
  return name.search(/[^_]|$/);
}

export class FunctionNames {
  readonly symbols: FunctionSymbol[] = [];
  private readonly byRange: (FunctionSymbol[] | undefined)[];
  private index: NameIndex<FunctionSymbol> | undefined;

  constructor(
    private readonly image: Image,
    tables: readonly Symbols[],
  ) {
    const { code, loaded, file } = image;
    this.byRange = new Array(code.count).fill(undefined);
    for (const table of tables) {
      for (let symbol = 1; symbol < table.count; symbol++) this.read(table, symbol);
    }
    const known = loaded.linkable.isProgram ? { [ENTRY_NAMES[file.format]]: file.entry } : {};
    const main = findMain(image);
    if (main) known.main = main.address;
    for (const [name, address] of Object.entries(known)) {
      const range = code.rangeAt(address);
      if (range >= 0 && !this.byRange[range])
        this.add({ name, version: undefined, address, range, exported: false, rank: 0 });
    }
  }

  get byName(): NameIndex<FunctionSymbol> {
    this.index ??= new NameIndex(this.symbols, ({ name }) => [name]);
    return this.index;
  }

  isNamed(range: number): boolean {
    return this.byRange[range] !== undefined;
  }

  /** A range's distinct names, the best first. One that has none is named by its address. */
  namesOf(range: number): [string, ...string[]] {
    const symbols = this.byRange[range];
    if (symbols?.length === 1) return [symbols[0]!.name];
    if (symbols) {
      const ranked = symbols.toSorted(
        (a, b) =>
          a.rank - b.rank ||
          underscores(a) - underscores(b) ||
          a.name.length - b.name.length ||
          (a.name < b.name ? -1 : 1),
      );
      return [...new Set(ranked.map((symbol) => symbol.name))] as [string, ...string[]];
    }
    const { image } = this;
    const imported = image.code.kinds[range] === RangeKind.stub ? image.symbolName(image.slotOfStub(range)) : undefined;
    return [imported === undefined ? `sub_${hex(image.code.starts[range]!).slice(2)}` : `${imported}@plt`];
  }

  private read(table: Symbols, symbol: number): void {
    const { code, loaded } = this.image;
    const { symbols } = loaded.linkable;
    const isLabel = table.type(symbol) === STT.NOTYPE && table.hasAddress(symbol);
    const address = table.value(symbol);
    const range = isLabel || table.isFunction(symbol) ? code.rangeAt(address) : -1;
    if (range < 0 || (isLabel && code.kinds[range] === RangeKind.stub)) return;
    const isDynamic = table === symbols.table;
    let name = table.name(symbol);
    let version = isDynamic ? symbols.versions?.name(symbol) : undefined;
    // The full table spells a versioned symbol `name@VERSION`.
    if (symbols.versions && name.includes("@")) [name = "", version] = name.split(/@+/);
    const rank =
      (address === code.starts[range] ? 0 : Flaw.interior) +
      (isLabel ? Flaw.label : 0) +
      (table.binding(symbol) === STB.LOCAL ? Flaw.local : 0) +
      (isDynamic && symbols.versions?.isHidden(symbol) ? Flaw.oldVersion : 0);
    if (name !== "") this.add({ name, version, address, range, exported: isDynamic && symbols.isExport(symbol), rank });
  }

  private add(symbol: FunctionSymbol): void {
    this.symbols.push(symbol);
    const earlier = this.byRange[symbol.range];
    if (earlier) earlier.push(symbol);
    else this.byRange[symbol.range] = [symbol];
  }
}

const cache = new WeakMap<Image, FunctionNames>();

/** Read on first use, since most objects are never asked. */
export function functionNames(image: Image): FunctionNames {
  return cache.getOrInsertComputed(image, () => new FunctionNames(image, image.loaded.layout.tables));
}
