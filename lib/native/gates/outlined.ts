/**
 * A compiler that optimises for size moves repeated runs of instructions out of line, and calls them. Such a piece
 * keeps no calling convention: it works on its caller's frame and registers. It has no branch, so one pass through a
 * callee tells what it borrows. Where a call pushes its return address, compilers leave the frame out of such pieces.
 */
import type { Image } from "../references/image.ts";
import { Evaluator } from "./evaluate.ts";
import type { Lifter } from "./ir.ts";
import { OPEN } from "./mode.ts";
import { constantOf } from "./numbers.ts";
import { State } from "./state.ts";
import { constant, frameOffset, inFrame, type Value } from "./values.ts";

export interface Borrowing {
  /** Whether it writes to its caller's frame, or takes an address in it. */
  frame: boolean;
  /** Those that a function would have preserved. */
  registers: number[];
}

export const NOTHING_BORROWED: Borrowing = { frame: false, registers: [] };

/** Where the caller's frame pointer is taken to be, and what the other preserved registers are counted from. */
const FAR = 2 ** 40;
/** An outliner that is run again cuts pieces out of pieces. */
const MAX_NESTING = 4;

class Probe extends State {
  borrows = false;

  override release(value: Value): void {
    this.borrows ||= (frameOffset(value) ?? -1) >= 0;
  }
}

const markOf = (value: Value): number | bigint | undefined => frameOffset(value) ?? constantOf(value.number);

export function borrowingOf(image: Image, lifter: Lifter, entry: number, nesting = 0): Borrowing {
  const { stack, frame, preserved, pushed } = lifter.convention;
  const range = image.code.rangeAt(entry);
  if (pushed > 0 || range < 0 || nesting > MAX_NESTING) return NOTHING_BORROWED;
  const state = new Probe();
  for (const index of preserved) state.registers[index] = constant(FAR + index);
  state.registers[frame] = inFrame(FAR);
  state.registers[stack] = inFrame(0);
  const before = state.registers.map(markOf);
  let writes = false;
  const evaluator = new Evaluator(image, lifter.convention, OPEN, {
    reads: () => undefined,
    writes() {},
    gives() {},
    writesSlot(offset, size) {
      writes ||= offset + size > 0;
    },
  });
  for (let address = entry; address < image.code.ends[range]!; ) {
    const instruction = lifter.lift(address, image.code.ends[range]!);
    if (!instruction) break;
    const { effects, control, next } = instruction;
    if (control?.goes === "halt" || (control?.goes === "jump" && control.when)) break;
    const { borrows } = state;
    evaluator.execute(state, instruction);
    const savesFrame = effects.some(
      (effect) => effect.does === "store" && effect.value.is === "register" && effect.value.index === frame,
    );
    if (savesFrame) state.borrows = borrows;
    const target = control && "to" in control && control.to.is === "address" ? control.to.value : undefined;
    const isInner = target !== undefined && markOf(state.registers[frame]!) === FAR;
    if (isInner && image.code.rangeAt(target) === range) break;
    writes ||= isInner && borrowingOf(image, lifter, target, nesting + 1).frame;
    if (control?.goes === "return" || control?.goes === "jump") {
      const isChanged = (index: number): boolean => markOf(state.registers[index]!) !== before[index];
      return { frame: writes || state.borrows, registers: preserved.filter(isChanged) };
    }
    address = next;
  }
  return NOTHING_BORROWED;
}
