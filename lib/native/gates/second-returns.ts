/**
 * A call such as `setjmp` may return again after any other part of the function has run. A slot then holds anything
 * that the function ever writes there. That is learnt as a run goes, so the run is repeated until nothing is new.
 */
import type { State } from "./state.ts";
import { joinValues, type Value } from "./values.ts";

export class SecondReturns {
  /** By offset, and then by size. */
  private readonly written = new Map<number, Map<number, Value>>();
  /** Whether an address in the frame is ever given away. */
  escapes = false;
  private isApplied = false;
  private isStale = false;

  noteWrite(offset: number, size: number, { number }: Value): void {
    const bySize = this.written.getOrInsertComputed(offset, () => new Map());
    const earlier = bySize.get(size);
    const joined = earlier ? joinValues(earlier, { number }) : { number };
    bySize.set(size, joined);
    this.isStale ||= this.isApplied && joined !== earlier;
  }

  noteEscape(state: State): void {
    state.slots.clear();
    this.isStale ||= this.isApplied && !this.escapes;
    this.escapes = true;
  }

  apply(state: State): void {
    this.isApplied = true;
    if (this.escapes) state.escaped = -Infinity;
    if (state.slots.size === 0) return;
    for (const [offset, bySize] of this.written) {
      for (const [size, value] of bySize) {
        const cell = state.slots.get(offset);
        if (cell?.size === size) state.slots.set(offset, { size: cell.size, value: joinValues(cell.value, value) });
        else state.slots.erase(offset, size);
      }
    }
  }

  /** Whether anything was learnt after it was first needed. */
  takeNews(): boolean {
    const { isStale } = this;
    this.isStale = this.isApplied = false;
    return isStale;
  }
}
