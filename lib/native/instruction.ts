/** What the analysis needs to know of an instruction, whatever the architecture. */

export const Flow = {
  next: 0,
  /** Does nothing, and is what linkers put between functions. */
  padding: 1,
  call: 2,
  /** A conditional jump. */
  branch: 3,
  callIndirect: 4,
  jump: 5,
  jumpIndirect: 6,
  return: 7,
  halt: 8,
} as const;
export type Flow = (typeof Flow)[keyof typeof Flow];

/** Whether the next instruction never runs after this one. */
export function endsFlow(flow: Flow): boolean {
  return flow >= Flow.jump;
}

export function isCall(flow: Flow): boolean {
  return flow === Flow.call || flow === Flow.callIndirect;
}

/** How an instruction's `displacement` names an address. */
export const Operand = {
  none: 0,
  /** From the end of the instruction. Direct calls and jumps are relative too. */
  relative: 1,
  absolute: 2,
  /** A base to which registers are added. It means something only in a fixed-address program. */
  indexed: 3,
} as const;
export type Operand = (typeof Operand)[keyof typeof Operand];

/** One decoder is reused for every instruction; its fields describe the last. */
export interface InstructionDecoder {
  /** Every instruction starts at a multiple of this. */
  readonly alignment: number;
  readonly flow: Flow;
  /** Of a direct call or jump: from the end of the instruction to its target. */
  readonly displacement: number;
  /** Whether it jumps to an address that may come from a table, and not from one slot as a stub's does. */
  readonly dispatches: boolean;
  /** What it adds to the stack pointer, where calls leave that alone and so only prologues and epilogues move it. */
  readonly stackChange?: number;
  /** The instruction's length, or 0 if it is undefined or runs past `end`. */
  decode(bytes: Uint8Array, offset: number, end: number): number;
}

/** Why a skim keeps an instruction. All but `other` end with their operand, so they need no decoding. */
export const Note = {
  none: 0,
  shortJump: 1,
  nearJump: 2,
  call: 3,
  /** Of memory: relative to the next instruction, or in 32-bit code at an address. */
  read: 4,
  immediate: 5,
  /** Added to a base register. */
  displacement: 6,
  other: 7,
} as const;

/** Added to a base register, a displacement below this is a field's offset. No program is mapped so low. */
export const LOWEST_ADDRESS = 0x10000;
