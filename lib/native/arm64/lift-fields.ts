/** The fields of one A64 instruction, and the two meanings of register 31. */

import { BitFields } from "../gates/bit-fields.ts";
import type { Effect, Expression, Size } from "../gates/ir.ts";
import * as ir from "../gates/ir.ts";

export class Fields extends BitFields {
  readonly d = this.field(0, 5);
  readonly n = this.field(5, 5);
  readonly m = this.field(16, 5);
  readonly size: Size = this.bit(31) ? 8 : 4;
}

export const readOrStack = ir.register;
export const writeOrStack = ir.set;
export const read = (index: number): Expression => (index === 31 ? ir.number(0) : ir.register(index));
/** What goes to the zero register is dropped. */
export const write = (index: number, value: Expression): Effect => ir.set(index === 31 ? ir.SCRATCH : index, value);

export function extendedRegister(index: number, option: number, shift: number): Expression {
  const extended = ir.extension(read(index), (1 << (option & 3)) as Size, option > 3);
  return ir.operation("shl", extended, ir.number(shift));
}
