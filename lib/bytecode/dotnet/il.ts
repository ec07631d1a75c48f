/** Decodes a method body (ECMA-335 II.25.4 and III). An unknown opcode is damage. */
import type { Metadata } from "./metadata.ts";

/** An opcode after the prefix 0xFE is 0x100 plus its second byte. */
export const Op = {
  dup: 0x25,
  call: 0x28,
  calli: 0x29,
  callvirt: 0x6f,
  ldstr: 0x72,
  newobj: 0x73,
  castclass: 0x74,
  ldtoken: 0xd0,
  ldftn: 0x106,
  ldvirtftn: 0x107,
} as const;

/** `jmp`, `ret`, `br`, `throw`, `leave` and their kin, after which the next instruction does not run. */
export const ENDS_FLOW: ReadonlySet<number> = new Set([0x27, 0x2a, 0x2b, 0x38, 0x7a, 0xdc, 0xdd, 0xde, 0x111, 0x11a]);

/**
 * By operand, the opcodes with what they pop and push. A call's effect is its signature's. `t` is a token, `j` and `J`
 * a short and a long jump, `s` a switch, and a digit that many bytes.
 */
const OPCODES = {
  0:
    "0-1:00 2-9:01 a-d:10 14-1e:01 25:12 26:10 2a:00 46-50:11 51-57:20 58-64:21 65-6e:11 76:11 7a:10 82-8b:11 8e:11 " +
    "90-9a:21 9b-a2:30 b3-ba:11 c3:11 d1-d5:11 d6-db:21 dc:00 df:20 e0:11 100:01 101-105:21 10f:11 111:10 " +
    "113-114:00 117-118:30 11a:00 11d:11 11e:00",
  1: "e-f:01 10:10 11-12:01 13:10 1f:01 112:00 119:00",
  2: "109-10a:01 10b:10 10c-10d:01 10e:10",
  4: "20:01 22:01 72:01",
  8: "21:01 23:01",
  j: "2b:00 2c-2d:10 2e-37:20 de:00",
  J: "38:00 39-3a:10 3b-44:20 dd:00",
  s: "45:10",
  t:
    "27-29:00 6f:00 70:20 71:11 73:00 74-75:11 79:11 7b-7c:11 7d:20 7e-7f:01 80:10 81:20 8c-8d:11 8f:21 a3:21 a4:30 " +
    "a5:11 c2:11 c6:11 d0:01 106:01 107:11 115:10 116:00 11c:01",
};

export interface Form {
  operand: string;
  size: number;
  pops: number;
  pushes: number;
}

const FORMS: (Form | undefined)[] = new Array(0x200).fill(undefined);
for (const [operand, list] of Object.entries(OPCODES)) {
  const size = operand === "j" ? 1 : /\d/.test(operand) ? Number(operand) : 4;
  for (const [, first = "", last = first, pops, pushes] of list.matchAll(/(\w+)(?:-(\w+))?:(\d)(\d)/g)) {
    const form = { operand, size, pops: Number(pops), pushes: Number(pushes) };
    FORMS.fill(form, Number.parseInt(first, 16), Number.parseInt(last, 16) + 1);
  }
}

export interface Instruction {
  offset: number;
  op: number;
  form: Form;
  /** A token, or the number of a local. */
  operand: number;
  /** The offsets that it may jump to. */
  targets: readonly number[];
}

export interface Body {
  instructions: Instruction[];
  /** The offsets that an exception leads to. */
  handlers: number[];
  /** The token of the locals' signature, or 0. */
  locals: number;
  /** The tokens of the types that it catches. */
  caught: number[];
}

export function readBody(metadata: Metadata, address: number): Body {
  const { file } = metadata;
  const header = metadata.offsetOf(address);
  const format = file.u8(header) & 3;
  if (format < 2) throw file.damaged(`the method at offset ${header} has no valid header`);
  const isFat = format === 3;
  const start = header + (isFat ? (file.u8(header + 1) >> 4) * 4 : 1);
  const size = isFat ? file.u32(header + 4) : file.u8(header) >> 2;
  const end = file.need(start, size, "a method") + size;
  const body: Body = { instructions: [], handlers: [], locals: isFat ? file.u32(header + 8) : 0, caught: [] };
  let at = start;
  while (at < end) {
    const offset = at - start;
    let op = file.u8(at++);
    if (op === 0xfe) op = 0x100 + file.u8(at++);
    const form = FORMS[op];
    if (!form) throw file.damaged(`the opcode at offset ${start + offset} is unknown`);
    const { size } = form;
    const operand = size === 4 ? file.u32(at) : size === 2 ? file.u16(at) : size === 1 ? file.u8(at) : 0;
    at += size;
    const targets: number[] = [];
    if (form.operand === "j") targets.push(at - start + ((operand << 24) >> 24));
    else if (form.operand === "J") targets.push(at - start + (operand | 0));
    else if (form.operand === "s") {
      const after = file.need(at, operand * 4, "a switch") + operand * 4;
      for (; at < after; at += 4) targets.push(after - start + file.i32(at));
    }
    body.instructions.push({ offset, op, form, operand, targets });
  }
  const starts = new Uint8Array(size);
  for (const { offset } of body.instructions) starts[offset] = 1;
  const isClosed = ENDS_FLOW.has(body.instructions.at(-1)?.op ?? 0);
  if (at > end || !isClosed || body.instructions.some(({ targets }) => targets.some((each) => !starts[each])))
    throw file.damaged(`the method at offset ${header} ends or jumps where no instruction starts`);
  if (isFat && file.u8(header) & 8) readHandlers(metadata, end, body);
  return body;
}

function readHandlers({ file }: Metadata, end: number, body: Body): void {
  for (let at = end, hasMore = true; hasMore; ) {
    at = (at + 3) & ~3;
    const kind = file.u8(at);
    const [size, width] = kind & 0x40 ? [file.u32(at) >>> 8, 24] : [file.u8(at + 1), 12];
    for (let clause = at + 4; kind & 1 && clause + width <= at + size; clause += width) {
      const [flags, last] = [file.u16(clause), file.u32(clause + width - 4)];
      body.handlers.push(width === 24 ? file.u32(clause + 12) : file.u16(clause + 5));
      if (flags === 0) body.caught.push(last);
      else if (flags === 1) body.handlers.push(last);
    }
    at += Math.max(size, 4);
    hasMore = (kind & 0x80) !== 0;
  }
}
