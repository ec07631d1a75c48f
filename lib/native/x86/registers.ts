/**
 * Finds a call's constant arguments, by running the straight-line code before it.
 * An instruction that is not understood makes every register unknown.
 */
import { Flow, isCall, Operand } from "../instruction.ts";
import type { Constant } from "../machine.ts";
import { Decoder } from "./decoder.ts";

const ARGUMENT_REGISTERS = [7, 6, 2, 1, 8, 9];
const CALLER_SAVED = [0, 1, 2, 6, 7, 8, 9, 10, 11];
const [STORE, LOAD, LEA, STORE_IMMEDIATE] = [0x89, 0x8b, 0x8d, 0xc7];

/** Comparisons, pushes, branch-target markers and SSE moves. Opcodes after 0F are 0x100 higher. */
const WRITES_NO_REGISTER = new Set([
  0x38, 0x39, 0x3a, 0x3b, 0x3c, 0x3d, 0x50, 0x51, 0x52, 0x53, 0x54, 0x55, 0x56, 0x57, 0x68, 0x6a, 0x84, 0x85, 0x110,
  0x111, 0x128, 0x129, 0x157, 0x16f, 0x17f, 0x1d6, 0x1ef,
]);
const ENDBR = { opcode: 0x11e, modrm: 0xfa };

/** Whether it writes at most the registers that its ModRM byte names: arithmetic, shifts and moves. */
function writesOnlyOperands(opcode: number): boolean {
  if (opcode < 0x40) return (opcode & 7) < 4;
  return (
    (opcode & 0x1f0) === 0x140 || [0x63, 0x81, 0x83, 0xc1, 0xd1, 0x1af, 0x1b6, 0x1b7, 0x1be, 0x1bf].includes(opcode)
  );
}

/**
 * The integer arguments of the call at file offset `site`. No jump may enter between `start` and it.
 * `bias` is an address minus its file offset.
 */
export function constantArguments(
  bytes: Uint8Array,
  start: number,
  site: number,
  bias: number,
): (Constant | undefined)[] {
  const decoder = new Decoder();
  const known = new Array<Constant | undefined>(16).fill(undefined);
  for (let at = start; at < site; ) {
    const length = decoder.decode(bytes, at, site);
    if (length === 0) return [];
    const sixteenBits = bytes[at] === 0x66;
    at += length;
    if (!execute(decoder, known, at + bias, sixteenBits)) known.fill(undefined);
  }
  return ARGUMENT_REGISTERS.map((register) => known[register]);
}

/** False if the instruction is not understood. */
export function execute(
  decoder: Decoder,
  known: (Constant | undefined)[],
  next: number,
  sixteenBits: boolean,
): boolean {
  const { opcode, modrm, rex, flow } = decoder;
  if (flow === Flow.padding || WRITES_NO_REGISTER.has(opcode)) return true;
  if (opcode === ENDBR.opcode && modrm === ENDBR.modrm) return true;
  if (flow === Flow.branch) return (opcode & 0xf0) !== 0xe0;
  if (isCall(flow)) {
    for (const register of CALLER_SAVED) known[register] = undefined;
    return true;
  }
  if (sixteenBits) return false;

  const reg = ((modrm >> 3) & 7) | ((rex & 4) << 1);
  const rm = modrm >= 0xc0 ? (modrm & 7) | ((rex & 1) << 3) : undefined;
  const relative = decoder.operand === Operand.relative ? next + decoder.displacement : undefined;
  const immediate: Constant = { kind: "number", value: decoder.immediate };
  if ((opcode & ~7) === 0xb8) known[(opcode & 7) | ((rex & 1) << 3)] = immediate;
  else if (opcode === LOAD && rm !== undefined) known[reg] = known[rm];
  else if (opcode === LOAD || opcode === LEA) {
    known[reg] = relative === undefined ? undefined : { kind: opcode === LEA ? "address" : "load", value: relative };
  } else if (opcode === STORE || opcode === STORE_IMMEDIATE) {
    if (rm !== undefined) known[rm] = opcode === STORE ? known[reg] : immediate;
  } else if ((opcode === 0x31 || opcode === 0x33) && reg === rm) known[reg] = { kind: "number", value: 0 };
  // `not` and `neg`, as in rounding an address down to its page.
  else if (opcode === 0xf7 && (reg & 6) === 2 && rm !== undefined) known[rm] = undefined;
  else if (writesOnlyOperands(opcode)) {
    // In byte operations, numbers 4 to 7 can name the second byte of registers 0 to 3.
    for (const register of [reg, rm ?? reg]) {
      known[register] = undefined;
      if (opcode < 0x40 && (opcode & 1) === 0) known[register & 3] = undefined;
    }
  } else return false;
  return true;
}
