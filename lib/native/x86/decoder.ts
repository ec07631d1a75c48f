/**
 * Decodes an x86 instruction's length, its effect on control flow and the addresses that it names.
 * It knows the shape of every opcode but not which vector opcodes exist, so it accepts some that a
 * processor would refuse. APX (REX2 and EVEX map 4) is undecodable.
 */

import { int32 } from "../../reader.ts";
import { Flow, type InstructionDecoder, LOWEST_ADDRESS, Operand } from "../instruction.ts";
import { AFTER_0F_FORMS, Form, ONE_BYTE_FORMS, ONE_BYTE_FORMS_32, vectorForm, xopForm } from "./opcodes.ts";

const MAX_LENGTH = 15;
const REX_W = 8;
/** `opcode` of an instruction after 0F is this plus its byte; in any further map, it is `OTHER_MAP`. */
const MAP_0F = 0x100;
const OTHER_MAP = 0x200;
const LEA = 0x8d;
const NO_MEMORY = -2;
/** The ModRM byte of `jmp *DISTANCE(%ebx)`, which is how a position-independent 32-bit stub jumps. */
const THROUGH_TABLE = 0xa3;

const FLOWS = new Uint8Array(OTHER_MAP + 1);
FLOWS.fill(Flow.branch, 0x70, 0x80)
  .fill(Flow.branch, 0xe0, 0xe4)
  .fill(Flow.branch, MAP_0F + 0x80, MAP_0F + 0x90);
FLOWS[0xe8] = Flow.call;
for (const opcode of [0xe9, 0xeb]) FLOWS[opcode] = Flow.jump;
for (const opcode of [0xc2, 0xc3, 0xca, 0xcb, 0xcf]) FLOWS[opcode] = Flow.return;
for (const opcode of [0xf4, MAP_0F + 0x0b, MAP_0F + 0xb9, MAP_0F + 0xff]) FLOWS[opcode] = Flow.halt;
// int3 is no halt: a handler for SIGTRAP resumes after it.
for (const opcode of [0x90, 0xcc, MAP_0F + 0x1f]) FLOWS[opcode] = Flow.padding;

export class Decoder implements InstructionDecoder {
  readonly alignment = 1;
  flow: Flow = Flow.next;
  operand: Operand = Operand.none;
  displacement = 0;
  /** 4 or 8 when `immediate` is wide enough to be an address, and otherwise 0. The address in a `movabs` counts as one. */
  immediateSize = 0;
  /** Kept as two integers: a field that ever holds a wider number slows every instruction. */
  private immediateLow = 0;
  private immediateHigh = 0;
  opcode = 0;
  modrm = 0;
  rex = 0;
  /** The index byte; -1 for a memory operand without one, and -2 for no memory operand that 32-bit registers make. */
  private sib = NO_MEMORY;
  private readonly is32: boolean;
  readonly forms: Uint8Array;

  constructor(wordSize: 4 | 8 = 8) {
    this.is32 = wordSize === 4;
    this.forms = this.is32 ? ONE_BYTE_FORMS_32 : ONE_BYTE_FORMS;
  }

  /** The base register of the memory operand, without REX; or -1. */
  get base(): number {
    const base = this.sib === NO_MEMORY ? -1 : (this.sib < 0 ? this.modrm : this.sib) & 7;
    return base === 5 && this.modrm < 0x40 ? -1 : base;
  }

  get hasIndex(): boolean {
    return this.sib >= 0 && ((this.sib & 0x38) !== 0x20 || (this.rex & 2) !== 0);
  }

  /** Whether it only copies its immediate. */
  get isMove(): boolean {
    return (this.opcode & ~7) === 0xb8 || this.opcode === 0xc7;
  }

  /** Four bytes are unsigned, and eight signed. */
  get immediate(): number {
    return this.immediateSize === 8
      ? (this.immediateLow >>> 0) + this.immediateHigh * 2 ** 32
      : this.immediateLow >>> 0;
  }

  /** Whether the operand's address is computed, not read. */
  get takesAddress(): boolean {
    return this.opcode === LEA;
  }

  get dispatches(): boolean {
    if (this.flow !== Flow.jumpIndirect) return false;
    return this.is32
      ? this.operand !== Operand.absolute && this.modrm !== THROUGH_TABLE
      : this.operand !== Operand.relative;
  }

  decode(bytes: Uint8Array, offset: number, end: number): number {
    const start = offset | 0;
    let at = start;
    let opcode = bytes[at++]!;
    let form = this.forms[opcode];
    let rex = 0;
    let narrow = false;
    let shortAddress = false;
    let threadLocal = false;
    let repeat = false;
    while (form === Form.prefix) {
      if ((opcode & 0xf0) === 0x40) rex = opcode;
      else {
        rex = 0;
        if (opcode === 0x66) narrow = true;
        else if (opcode === 0x67) shortAddress = true;
        else if (opcode === 0x64 || opcode === 0x65) threadLocal = true;
        else if (opcode === 0xf2) repeat = true;
      }
      if (at - start >= MAX_LENGTH) return 0;
      opcode = bytes[at++]!;
      form = this.forms[opcode];
    }

    if (form === Form.escape) {
      const next = bytes[at]!;
      if (opcode === 0x0f) {
        at++;
        opcode = MAP_0F + next;
        form = AFTER_0F_FORMS[next];
        if (form === Form.escape) {
          at++;
          opcode = OTHER_MAP;
          form = next === 0x38 ? Form.modrm : Form.modrmImm8;
        } else if (next === 0x78 && (narrow || repeat)) form = Form.modrmImm16;
      } else if (opcode === 0x8f && (next & 0x38) === 0) form = Form.modrm;
      // les, lds and bound.
      else if (this.is32 && opcode !== 0x8f && next < 0xc0) form = Form.modrm;
      else {
        at += opcode === 0xc5 ? 2 : opcode === 0x62 ? 4 : 3;
        if (opcode === 0x8f) form = xopForm(next & 0x1f);
        else
          form = vectorForm(opcode === 0xc5 ? 1 : next & (opcode === 0x62 ? 7 : 0x1f), bytes[at - 1]!, opcode === 0x62);
        opcode = OTHER_MAP;
      }
    }
    if (!form) return 0;

    let flow = FLOWS[opcode] as Flow;
    let operand: Operand = Operand.none;
    let modrm = 0;
    let sib = NO_MEMORY;
    if (form >= Form.modrm) {
      modrm = bytes[at++]!;
      const mode = modrm >> 6;
      if (mode !== 3 && shortAddress && this.is32) at += mode === 0 ? ((modrm & 7) === 6 ? 2 : 0) : mode;
      else if (mode !== 3) {
        sib = (modrm & 7) === 4 ? bytes[at++]! : -1;
        if (mode === 1) at++;
        else if (mode === 2 || (sib < 0 ? modrm & 7 : sib & 7) === 5) {
          const displacement = int32(bytes, at);
          at += 4;
          this.displacement = displacement;
          if (mode === 0 && sib < 0 && !this.is32) operand = Operand.relative;
          else if (threadLocal) operand = Operand.none;
          else if (mode === 0 && (sib < 0 || ((sib & 0x38) === 0x20 && (rex & 2) === 0))) operand = Operand.absolute;
          else if (this.is32 || (mode === 0 && opcode !== LEA) || Math.abs(displacement) >= LOWEST_ADDRESS)
            operand = Operand.indexed;
        }
      } else if (opcode === LEA) return 0;
      const extension = (modrm >> 3) & 7;
      if (opcode === 0xff) {
        if (extension === 7) return 0;
        if (extension === 2 || extension === 3) flow = Flow.callIndirect;
        else if (extension === 4 || extension === 5) flow = Flow.jumpIndirect;
      } else if (opcode === 0xc7 && modrm === 0xf8) {
        // xbegin, whose operand is where an aborted transaction resumes.
        flow = Flow.branch;
        form = Form.rel32;
      } else if (opcode === 0xfe ? extension > 1 : (opcode | 1) === 0xc7 && extension !== 0 && modrm !== 0xf8) return 0;
      else if (form === Form.test)
        form = extension > 1 ? Form.modrm : opcode === 0xf6 ? Form.modrmImm8 : Form.modrmImmZ;
    }

    const wide = (rex & REX_W) !== 0;
    let immediateSize = 0;
    switch (form) {
      case Form.imm8:
      case Form.modrmImm8:
      case Form.registers:
        at++;
        break;
      case Form.imm16:
      case Form.modrmImm16:
        at += 2;
        break;
      case Form.enter:
        at += 3;
        break;
      case Form.modrmImm32:
        at += 4;
        break;
      case Form.immV:
      case Form.immZ:
      case Form.modrmImmZ:
        if (narrow && !wide) at += 2;
        else immediateSize = wide && form === Form.immV ? 8 : 4;
        break;
      case Form.rel8:
        operand = Operand.relative;
        this.displacement = (bytes[at++]! << 24) >> 24;
        break;
      case Form.rel32:
        // Intel and AMD disagree on the length of a branch with an operand-size prefix.
        if (narrow && !wide) return 0;
        operand = Operand.relative;
        this.displacement = int32(bytes, at);
        at += 4;
        break;
      case Form.address:
        if (!this.is32) immediateSize = shortAddress ? 4 : 8;
        else {
          this.displacement = int32(bytes, at);
          if (!shortAddress && !threadLocal) operand = Operand.absolute;
          at += shortAddress ? 2 : 4;
        }
        break;
    }
    if (immediateSize !== 0) {
      this.immediateLow = int32(bytes, at);
      if (immediateSize === 8) this.immediateHigh = int32(bytes, at + 4);
      at += immediateSize;
    }
    if (at > (end | 0) || at - start > MAX_LENGTH) return 0;

    // With REX.B, 90 exchanges rax and r8.
    if (opcode === 0x90 && rex & 1) flow = Flow.next;
    else if (this.is32 && (opcode | 4) === LEA && changesNothing(bytes, at, opcode, modrm, sib)) flow = Flow.padding;
    this.sib = sib;
    this.flow = flow;
    this.operand = flow === Flow.padding ? Operand.none : operand;
    this.immediateSize = immediateSize;
    this.opcode = opcode;
    this.modrm = modrm;
    this.rex = rex;
    return at - start;
  }
}

/** Assemblers pad 32-bit code with `mov %esi, %esi` and `lea 0(%esi), %esi`. `end` is the offset after one. */
function changesNothing(bytes: Uint8Array, end: number, opcode: number, modrm: number, sib: number): boolean {
  const register = (modrm >> 3) & 7;
  if (opcode !== LEA) return modrm >= 0xc0 && (modrm & 7) === register;
  if (modrm < 0x40 || (sib < 0 ? modrm & 7 : (sib & 0x3f) ^ 0x20) !== register) return false;
  return (modrm < 0x80 ? bytes[end - 1] : int32(bytes, end - 4)) === 0;
}

const shared = new Decoder();

export function instructionLength(bytes: Uint8Array, offset: number, end: number): number {
  return shared.decode(bytes, offset, end);
}
