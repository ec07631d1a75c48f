/** Sorting and searching addresses. Searches take one kind of array, since the engine compiles them for one. */

/** The index of the last value that is at most `key`, or -1. Values before `from` must be so, and none from `to` on. */
export function floorIndex(values: Float64Array, key: number, from = 0, to = values.length): number {
  let low = from;
  let high = to;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (values[middle]! <= key) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

/** The index of the first whole number that is at least `key`, or the length. */
export function ceilingIndex(values: Float64Array, key: number): number {
  return floorIndex(values, key - 1) + 1;
}

/** For each of the ascending `keys`, how many values are below it. */
export function countBelow(values: Float64Array, keys: Float64Array): Int32Array {
  const counts = new Int32Array(keys.length);
  for (let index = 0, count = 0; index < keys.length; index++) {
    while (count < values.length && values[count]! < keys[index]!) count++;
    counts[index] = count;
  }
  return counts;
}

/** `floorIndex` for addresses that are searched often. A table of pages, about one for each, narrows the search. */
export class AddressIndex {
  private readonly base: number;
  private readonly last: number;
  private readonly pagesPerByte: number;
  /** For each page, how many addresses lie before it. */
  private readonly pages: Int32Array;

  constructor(private readonly addresses: Float64Array) {
    this.base = addresses[0] ?? Infinity;
    this.last = addresses.at(-1) ?? Infinity;
    const size = addresses.length > 0 ? this.last - this.base + 1 : 1;
    const pageSize = 2 ** Math.ceil(Math.log2(size / (addresses.length + 1) + 1));
    const pageStarts = new Float64Array(Math.ceil(size / pageSize) + 1);
    for (let page = 0; page < pageStarts.length; page++) pageStarts[page] = this.base + page * pageSize;
    this.pagesPerByte = 1 / pageSize;
    this.pages = countBelow(addresses, pageStarts);
  }

  floor(address: number): number {
    if (!(address >= this.base)) return -1;
    if (address >= this.last) return this.addresses.length - 1;
    const page = ((address - this.base) * this.pagesPerByte) | 0;
    return floorIndex(this.addresses, address, this.pages[page]!, this.pages[(page + 1) | 0]!);
  }
}

/** The indexes of `addresses` in ascending order, ties by index. They lie within 4 GiB above `base`. */
export function sortedOrder(addresses: ArrayLike<number>, base: number): Uint32Array {
  // Each pair of words is one 64-bit key, so that the engine's native sort does the work.
  const words = new Uint32Array(addresses.length * 2);
  for (let index = 0; index < addresses.length; index++) {
    words[index * 2] = index;
    words[index * 2 + 1] = addresses[index]! - base;
  }
  new BigUint64Array(words.buffer).sort();
  const order = new Uint32Array(addresses.length);
  for (let index = 0; index < order.length; index++) order[index] = words[index * 2]!;
  return order;
}

export interface Range {
  start: number;
  end: number;
}

/** Many ranges, as parallel arrays. */
export interface Spans {
  starts: number[];
  ends: number[];
}

export function within(ranges: readonly Range[], address: number): boolean {
  for (let index = 0; index < ranges.length; index++) {
    if (address >= ranges[index]!.start && address < ranges[index]!.end) return true;
  }
  return false;
}

/** Ranges in ascending order, with overlapping ones joined. Ranges that only touch stay apart. */
export function joinOverlaps(starts: readonly number[], ends: readonly number[], base: number): Spans {
  const joined = { starts: [] as number[], ends: [] as number[] };
  let reach = -1;
  const order = sortedOrder(starts, base);
  for (let rank = 0; rank < order.length; rank++) {
    const start = starts[order[rank]!]!;
    const end = ends[order[rank]!]!;
    if (start >= reach) {
      joined.starts.push(start);
      joined.ends.push(end);
    } else if (end > reach) joined.ends[joined.ends.length - 1] = end;
    reach = Math.max(reach, end);
  }
  return joined;
}

const NO_RANGES: readonly Range[] = [];

/** Ranges that lie within 4 GiB above `base`, for quick searches. */
export class SpanSet {
  private readonly starts: Float64Array;
  private readonly ends: Float64Array;

  constructor(ranges: readonly Range[], base: number) {
    const joined = joinOverlaps(
      ranges.map(({ start }) => start),
      ranges.map(({ end }) => end),
      base,
    );
    this.starts = new Float64Array(joined.starts);
    this.ends = new Float64Array(joined.ends);
  }

  holds(address: number): boolean {
    return this.starts.length > 0 && this.indexOf(address) >= 0;
  }

  /** The end of the range that holds the address, or else the address. */
  endOf(address: number): number {
    return this.ends[this.indexOf(address)] ?? address;
  }

  /** The ranges that lie between two addresses, cut to fit. */
  between(start: number, end: number): readonly Range[] {
    if (this.starts.length === 0) return NO_RANGES;
    const found: Range[] = [];
    for (let index = floorIndex(this.ends, start) + 1; index < this.starts.length && this.starts[index]! < end; index++)
      found.push({ start: Math.max(start, this.starts[index]!), end: Math.min(end, this.ends[index]!) });
    return found;
  }

  private indexOf(address: number): number {
    const index = floorIndex(this.starts, address);
    return index >= 0 && address < this.ends[index]! ? index : -1;
  }
}
