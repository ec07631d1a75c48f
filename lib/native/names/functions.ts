/** The names that an object's symbol tables give to its code. */
import { STB, STT } from "../elf/symbols.ts";
import { RangeKind } from "../layout/code-map.ts";
import type { Image } from "../references/image.ts";
import { findMain } from "../references/roots.ts";

export interface FunctionSymbol {
  name: string;
  version: string | undefined;
  address: number;
  range: number;
  exported: boolean;
  /** Lower is the better name for its range. */
  rank: number;
}

const LEADING_UNDERSCORES = /^_*/;

export class FunctionNames {
  readonly symbols: FunctionSymbol[] = [];
  private readonly byRange = new Map<number, FunctionSymbol[]>();

  constructor(private readonly image: Image) {
    const { code, loaded, file } = image;
    const { symbols } = loaded.elf;
    for (const table of loaded.layout.tables) {
      const isDynamic = table === symbols.table;
      for (let symbol = 1; symbol < table.count; symbol++) {
        const isLabel = table.type(symbol) === STT.NOTYPE && table.hasAddress(symbol);
        const address = table.value(symbol);
        const range = isLabel || table.isFunction(symbol) ? code.rangeAt(address) : -1;
        // The full table spells a versioned symbol `name@VERSION`.
        const [name, spelt] = range < 0 ? [] : table.name(symbol).split(/@+/);
        if (!name || (isLabel && code.kinds[range] === RangeKind.stub)) continue;
        const flaws = [
          address !== code.starts[range],
          isLabel,
          table.binding(symbol) === STB.LOCAL,
          isDynamic && symbols.versions.isHidden(symbol),
        ];
        const rank =
          flaws.reduce((sum, flaw) => sum * 2 + Number(flaw), 0) * 8 +
          Math.min(7, LEADING_UNDERSCORES.exec(name)![0].length);
        this.add({
          name,
          version: isDynamic ? symbols.versions.name(symbol) : spelt,
          address,
          range,
          exported: isDynamic && symbols.isExport(symbol),
          rank,
        });
      }
    }
    const known = loaded.elf.dynamic.isProgram ? { _start: file.entry, main: findMain(image)?.address } : {};
    for (const [name, address] of Object.entries(known)) {
      const range = address === undefined ? -1 : code.rangeAt(address);
      if (range >= 0 && !this.byRange.has(range))
        this.add({ name, version: undefined, address: address!, range, exported: false, rank: 0 });
    }
  }

  /** A range's distinct names, the best first. One that has none is named by its address. */
  namesOf(range: number): [string, ...string[]] {
    const symbols = this.byRange.get(range);
    if (symbols?.length === 1) return [symbols[0]!.name];
    if (symbols) {
      const ranked = symbols.toSorted(
        (a, b) => a.rank - b.rank || a.name.length - b.name.length || (a.name < b.name ? -1 : 1),
      );
      return [...new Set(ranked.map((symbol) => symbol.name))] as [string, ...string[]];
    }
    const { image } = this;
    const imported = image.code.kinds[range] === RangeKind.stub ? image.symbolName(image.slotOfStub(range)) : undefined;
    return [imported === undefined ? `sub_${image.code.starts[range]!.toString(16)}` : `${imported}@plt`];
  }

  private add(symbol: FunctionSymbol): void {
    this.symbols.push(symbol);
    const earlier = this.byRange.get(symbol.range);
    if (earlier) earlier.push(symbol);
    else this.byRange.set(symbol.range, [symbol]);
  }
}

const cache = new WeakMap<Image, FunctionNames>();

/** Read on first use, since most objects are never asked. */
export function functionNames(image: Image): FunctionNames {
  return cache.getOrInsertComputed(image, () => new FunctionNames(image));
}
