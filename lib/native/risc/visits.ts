/** Where the searches of one sweep have been, so that each ends and few repeat another. */

const OFFSETS = 2 ** 32;

export class Visits {
  private readonly searches = new Map<number, number>();
  private readonly exact = new Set<number>();
  /** For each instruction of the range, the last search that came by. Numbers are never used twice. */
  private stamps = new Int32Array(0);
  private last = 0;
  private base = 0;
  private first = 0;
  private limit = 0;

  begin(first: number, limit: number): void {
    if (this.searches.size > 0) this.searches.clear();
    if (this.exact.size > 0) this.exact.clear();
    if (this.stamps.length <= (limit - first) >> 1) this.stamps = new Int32Array(limit - first + 1);
    this.base = this.last;
    this.first = first;
    this.limit = limit;
  }

  /** The number of the search that the key describes. */
  searchFor(key: number): number {
    let search = this.searches.get(key);
    if (search === undefined) {
      search = ++this.last;
      this.searches.set(key, search);
    }
    return search;
  }

  /** Whether the search has never started at this offset. Afterwards it has. */
  starts(search: number, at: number): boolean {
    return this.exact.size !== this.exact.add((search - this.base) * OFFSETS + at).size;
  }

  /** Whether it is new here, as far as it has run without another in between. */
  enters(search: number, at: number): boolean {
    if (at < this.first || at >= this.limit) return this.starts(search, ~at);
    const index = (at - this.first) >> 1;
    if (this.stamps[index] === search) return false;
    this.stamps[index] = search;
    return true;
  }
}
