/** Runs an unwind entry's call frame instructions far enough to say where the caller's frame begins. */

import type { Binary } from "../binary.ts";
import { DwarfCursor } from "./dwarf-cursor.ts";
import type { Frame } from "./unwind.ts";

/** The canonical frame address is `register` plus `offset`. */
export interface FrameRule {
  register: number;
  offset: number;
}

/** Operands of the instructions that leave the rule alone: unsigned, signed, or a block. By DWARF 5, 7.24. */
const OTHER_OPERANDS: Record<number, string> = {
  0: "",
  5: "uu",
  6: "u",
  7: "u",
  8: "u",
  9: "uu",
  16: "ub",
  17: "us",
  20: "uu",
  21: "us",
  22: "ub",
  // On arm64, whether the return address is signed.
  44: "",
  45: "",
  46: "u",
};

/** The rule in force at `address`, or undefined where it is an expression or uses an unknown instruction. */
export function frameRuleAt(file: Binary, frame: Frame, address: number): FrameRule | undefined {
  const { codeAlignment, dataAlignment } = frame.common;
  const saved: FrameRule[] = [];
  let rule: FrameRule = { register: -1, offset: 0 };
  let location = frame.start;
  for (const { program, programEnd } of [frame.common, frame]) {
    if (program >= programEnd) continue;
    const cursor = new DwarfCursor(file, program, "the unwind table");
    while (cursor.address < programEnd && location <= address) {
      const opcode = cursor.u8();
      if (opcode >= 0xc0) continue;
      if (opcode >= 0x80) cursor.uleb();
      else if (opcode >= 0x40) location += (opcode & 0x3f) * codeAlignment;
      else if (opcode === 2) location += cursor.u8() * codeAlignment;
      else if (opcode === 3) location += file.u16(cursor.take(2)) * codeAlignment;
      else if (opcode === 4) location += cursor.u32() * codeAlignment;
      else if (opcode === 10) saved.push(rule);
      else if (opcode === 11) rule = saved.pop() ?? rule;
      else if (opcode === 12) rule = { register: cursor.uleb(), offset: cursor.uleb() };
      else if (opcode === 13) rule = { ...rule, register: cursor.uleb() };
      else if (opcode === 14) rule = { ...rule, offset: cursor.uleb() };
      else if (opcode === 18) rule = { register: cursor.uleb(), offset: cursor.sleb() * dataAlignment };
      else if (opcode === 19) rule = { ...rule, offset: cursor.sleb() * dataAlignment };
      else if (!skipOperands(cursor, OTHER_OPERANDS[opcode])) return undefined;
    }
  }
  return rule;
}

function skipOperands(cursor: DwarfCursor, operands: string | undefined): boolean {
  for (const operand of operands ?? "") {
    const value = cursor.uleb();
    if (operand === "b") cursor.take(value);
  }
  return operands !== undefined;
}
