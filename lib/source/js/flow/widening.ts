/**
 * When to stop telling objects apart. While the work stays in proportion to the code that is loaded, cells are roomy and
 * helpers are copied. Past that, an object that has escaped is merely unknown, which can only make more functions live.
 */
import type { Cells } from "../../flow/cells.ts";
import type { Cell, Thing, Value } from "../../flow/values.ts";
import { Accessor } from "./things.ts";

/** In values passed on: to start with, and for each node that is loaded. */
const FIRST_ALLOWANCE = 150_000;
const ALLOWANCE = 4;

const ROOMY = { objects: 16, natives: 4, texts: 12, textsBesideUnknown: 2, names: 64 };
const CROWDED = { objects: 4, natives: 2, texts: 4, textsBesideUnknown: 0, names: 8 };

export class Widening {
  private allowance = FIRST_ALLOWANCE;

  constructor(cells: Cells) {
    cells.isSpent = (thing, cell) => this.isSpent(thing, cell);
    cells.isFull = (cell, value) => this.isFull(cell, value);
  }

  get isCrowded(): boolean {
    return this.allowance < 0;
  }

  /** An access by more names than this is one by any name. */
  get names(): number {
    return (this.isCrowded ? CROWDED : ROOMY).names;
  }

  grant(nodes: number): void {
    this.allowance = Math.max(0, this.allowance) + ALLOWANCE * nodes;
  }

  charge(work: number): void {
    this.allowance -= work;
  }

  private isSpent(thing: Thing, cell: Cell): boolean {
    return (
      (cell.hasUnknown || (this.isCrowded && cell.things > 0)) &&
      thing.native === undefined &&
      !(thing instanceof Accessor)
    );
  }

  private isFull({ things, values, hasUnknown }: Cell, value: Value): boolean {
    const limits = --this.allowance < 0 ? CROWDED : ROOMY;
    return value.kind === "thing"
      ? things >= (value.native === undefined ? limits.objects : limits.natives) && !(value instanceof Accessor)
      : values.length - things >= (hasUnknown ? limits.textsBesideUnknown : limits.texts);
  }
}
