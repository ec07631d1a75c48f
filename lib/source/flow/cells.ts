/**
 * Subset constraints, solved by passing on only what is new. A cell that grows too large is widened: further text
 * becomes `UNKNOWN`, and further objects escape. That keeps the work linear, and errs towards "may run".
 */
import { Cell, type Listener, type Thing, UNKNOWN, type Value } from "./values.ts";

const MAX_THINGS = 48;
const MAX_TEXTS = 24;

export class Cells {
  readonly unknown: Cell = this.holding(UNKNOWN);
  /** Says which objects `UNKNOWN` may take the place of, because nothing more can come of following them. */
  isSpent: ((thing: Thing, cell: Cell) => boolean) | undefined;
  /** Says that a cell has no room for a value, for a language that widens sooner. */
  isFull: ((cell: Cell, value: Value) => boolean) | undefined;
  private queue: Cell[] = [];
  private readonly texts = new Map<string, Cell>();

  /** `overflow` is given each object that a cell had no room for. */
  constructor(private readonly overflow: (thing: Thing) => void) {}

  /** A cell that holds exactly this text. Nothing may be added to it. */
  text(text: string): Cell {
    return this.texts.get(text) ?? this.texts.getOrInsert(text, this.holding({ kind: "text", text }));
  }

  /** A cell that holds exactly this value. Nothing may be added to it. */
  only(value: Value): Cell {
    if (value.kind !== "thing") return value.kind === "unknown" ? this.unknown : this.holding(value);
    value.alone ??= this.holding(value);
    return value.alone;
  }

  /** A cell that is never widened. */
  unbounded(): Cell {
    const cell = new Cell();
    cell.all = new Set();
    return cell;
  }

  add(cell: Cell, offered: Value): void {
    const value = offered === UNKNOWN ? offered : this.admit(cell, offered);
    if (!value || (value === UNKNOWN && cell.hasUnknown)) return;
    cell.hasUnknown ||= value === UNKNOWN;
    // Most cells hold one value, and an array that has grown has room for several.
    if (cell.values.length === 0) cell.values = [value];
    else cell.values.push(value);
    if (!cell.outputs) cell.passed = cell.values.length;
    else if (!cell.isQueued) {
      cell.isQueued = true;
      this.queue.push(cell);
    }
  }

  /** Whatever `from` holds, now or later, `to` holds too. */
  flow(from: Cell | undefined, to: Cell | undefined): void {
    if (!from || !to || from === to) return;
    this.connect(from, to);
    for (let at = 0, end = Math.abs(from.passed); at < end; at++) this.add(to, from.values[at] as Value);
  }

  /** Calls `listener` once for each value that the cell holds, now or later. */
  each(cell: Cell | undefined, listener: Listener): void {
    if (!cell) return;
    this.connect(cell, listener);
    for (let at = 0, end = Math.abs(cell.passed); at < end; at++) listener(cell.values[at] as Value);
  }

  /** Calls `action` when the cell first holds something. */
  once(cell: Cell | undefined, action: () => void): void {
    let isDone = false;
    this.each(cell, () => {
      if (isDone) return;
      isDone = true;
      action();
    });
  }

  union(...cells: (Cell | undefined)[]): Cell | undefined {
    const present = cells.filter((cell) => cell !== undefined);
    if (present.length < 2) return present[0];
    const union = new Cell();
    for (const cell of present) this.flow(cell, union);
    return union;
  }

  /** Passes everything on, until nothing changes. */
  settle(): void {
    while (this.queue.length > 0) {
      const batch = this.queue;
      this.queue = [];
      for (const cell of batch) {
        const outputs = cell.outputs as (Cell | Listener)[];
        while (cell.passed < cell.values.length) {
          const value = cell.values[cell.passed++] as Value;
          // An output that is added meanwhile has been given this value already.
          for (let at = 0, end = outputs.length; at < end; at++) {
            const output = outputs[at] as Cell | Listener;
            if (typeof output === "function") output(value);
            else this.add(output, value);
          }
        }
        cell.isQueued = false;
      }
    }
  }

  /** What the cell takes for this value: the value, `UNKNOWN` if it is full, or nothing if it has the value already. */
  private admit(cell: Cell, value: Value): Value | undefined {
    if (cell.all) return cell.all.size === cell.all.add(value).size ? undefined : value;
    if (value.kind === "thing" && value.hasEscaped && this.isSpent?.(value, cell)) return UNKNOWN;
    if (cell.values.includes(value)) return undefined;
    const hasRoom = !this.isFull?.(cell, value);
    if (value.kind !== "thing") return hasRoom && cell.values.length - cell.things < MAX_TEXTS ? value : UNKNOWN;
    if (hasRoom && cell.things < MAX_THINGS) {
      cell.things++;
      return value;
    }
    if (cell.outputs) this.overflow(value);
    else if (cell.spare) cell.spare.push(value);
    else cell.spare = [value];
    return UNKNOWN;
  }

  private connect(cell: Cell, output: Cell | Listener): void {
    if (cell.outputs) cell.outputs.push(output);
    else if (cell.passed >= 0) {
      cell.outputs = [output];
      if (cell.spare) for (const thing of cell.spare.splice(0)) this.overflow(thing);
    }
  }

  /** A negative `passed` marks a cell that never changes, and so need not remember its outputs. */
  private holding(value: Value): Cell {
    const cell = new Cell();
    cell.values = [value];
    cell.passed = -1;
    cell.hasUnknown = value === UNKNOWN;
    return cell;
  }
}
