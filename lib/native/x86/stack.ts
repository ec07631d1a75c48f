/**
 * Finds the constant arguments of a 32-bit call, which lie on the stack, by running the straight-line code before it.
 */
import { Flow, isCall, Operand } from "../instruction.ts";
import type { Constant } from "../machine.ts";
import { Decoder } from "./decoder.ts";
import { execute } from "./registers.ts";

type Known = (Constant | undefined)[];

const ESP = 4;
const WORD = 4;
const [STORE, LOAD, LEA, STORE_IMMEDIATE, INTERRUPT, GROUP] = [0x89, 0x8b, 0x8d, 0xc7, 0xcd, 0xff];
const PUSH = { immediate: 0x68, byte: 0x6a, register: 0x50, extension: 6 };
const POP = 0x58;
const [ADD, SUBTRACT] = [0, 5];
const GS = 0x65;
/** The kernel takes its arguments in ebx, ecx, edx, esi, edi and ebp. */
const KERNEL_REGISTERS = [3, 1, 2, 6, 7, 5];

/**
 * `tableIn` gives the address that a base register holds at an offset, if it may be that of the global offset table.
 */
export function stackArguments(
  bytes: Uint8Array,
  start: number,
  site: number,
  tableIn: (at: number, base: number) => number | undefined,
): Known {
  const decoder = new Decoder(4);
  const known: Known = new Array(16).fill(undefined);
  /** By their distance from where the stack pointer was at `start`. */
  const slots = new Map<number, Constant | undefined>();
  let top = 0;
  for (let at = start, length = 0; at < site; at += length) {
    length = decoder.decode(bytes, at, site);
    if (length === 0) return [];
    const { opcode, modrm, flow, displacement } = decoder;
    const isPlain = bytes[at] === opcode;
    const reg = (modrm >> 3) & 7;
    const lastByte = (bytes[at + length - 1]! << 24) >> 24;
    const address = addressOf(decoder, (base) => tableIn(at, base));
    const loaded: Constant | undefined = address && { kind: "load", value: address.value };
    const immediate: Constant = { kind: "number", value: decoder.immediateSize === 0 ? lastByte : decoder.immediate };
    const isPush = (opcode & ~7) === PUSH.register || opcode === PUSH.immediate || opcode === PUSH.byte;
    if (isPush || (opcode === GROUP && reg === PUSH.extension)) {
      top -= WORD;
      if (!isPlain) slots.clear();
      else slots.set(top, opcode === GROUP ? loaded : opcode < PUSH.immediate ? known[opcode & 7] : immediate);
    } else if (isPlain && (opcode & ~7) === POP && opcode !== (POP | ESP)) {
      known[opcode & 7] = slots.get(top);
      top += WORD;
    } else if (isPlain && (opcode | 2) === 0x83 && (modrm & 0xc7) === (0xc0 | ESP) && (reg === ADD || reg === SUBTRACT))
      top += (reg === ADD ? 1 : -1) * (immediate.value | 0);
    else if (isPlain && (opcode === STORE || opcode === STORE_IMMEDIATE) && decoder.base === ESP && !decoder.hasIndex) {
      const slot = top + (modrm < 0x40 ? 0 : modrm < 0x80 ? (bytes[at + 3]! << 24) >> 24 : displacement);
      if (slot % WORD !== 0) slots.clear();
      else slots.set(slot, opcode === STORE ? known[reg] : immediate);
    } else if (isPlain && (opcode === LEA || opcode === LOAD) && modrm < 0xc0 && reg !== ESP)
      known[reg] = opcode === LEA ? address : loaded;
    else {
      // Whatever is not seen to keep clear of the stack may have changed it.
      known[ESP] = immediate;
      if (!execute(decoder, known, 0, bytes[at] === 0x66)) known.fill(undefined);
      if (known[ESP] !== immediate || isCall(flow) || (decoder.base === ESP && flow !== Flow.padding)) slots.clear();
      for (const [register, value] of known.entries()) if (value === known[ESP]) known[register] = undefined;
    }
  }
  decoder.decode(bytes, site, bytes.length);
  if (decoder.opcode === INTERRUPT || bytes[site] === GS) return KERNEL_REGISTERS.map((register) => known[register]);
  const first = top + (isCall(decoder.flow) ? 0 : WORD);
  return KERNEL_REGISTERS.map((_, index) => slots.get(first + index * WORD));
}

function addressOf(decoder: Decoder, tableIn: (base: number) => number | undefined): Constant | undefined {
  const { operand, displacement, base } = decoder;
  if (operand === Operand.absolute) return { kind: "number", value: displacement >>> 0 };
  const table = operand === Operand.indexed && !decoder.hasIndex && base !== ESP ? tableIn(base) : undefined;
  return table === undefined ? undefined : { kind: "address", value: table + displacement };
}
