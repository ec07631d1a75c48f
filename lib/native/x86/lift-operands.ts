/** The prefixes and operands of one x86 instruction whose length is known. */
import type { Binary } from "../binary.ts";
import type { Effect, Expression, Size } from "../gates/ir.ts";
import * as ir from "../gates/ir.ts";
import { MASKS } from "../gates/numbers.ts";

/** A register or a word of memory. Above its size, `value` may hold anything. */
export interface Place {
  value: Expression;
  write(value: Expression): Effect;
}

const [REX_B, REX_X, REX_R, REX_W] = [1, 2, 4, 8];
const LEGACY_PREFIXES = [0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65, 0x66, 0x67, 0xf0, 0xf2, 0xf3];
const VEX_PREFIXES = [0, 0x66, 0xf3, 0xf2];

export class Operands {
  /** After 0F, or in the first map of VEX, it is 0x100 higher. */
  readonly opcode: number;
  readonly word: Size;
  /** That of an operand that is no byte. */
  readonly size: Size;
  /** The prefix that tells vector instructions apart. */
  readonly variant: number = 0;
  readonly isVector: boolean = false;
  readonly vectorSize: number = 16;
  private readonly rex: number = 0;
  /** Whether a segment or a narrow address leaves the place in memory unknown. */
  private readonly isElsewhere: boolean = false;
  /** The file offset after the opcode. */
  private readonly at: number;

  constructor(
    private readonly file: Binary,
    private readonly offset: number,
    private readonly length: number,
    readonly next: number,
  ) {
    const { bytes, wordSize } = file;
    let at = offset;
    let isNarrow = false;
    for (; LEGACY_PREFIXES.includes(bytes[at]!) || (wordSize === 8 && bytes[at]! >> 4 === 4); at++) {
      const prefix = bytes[at]!;
      this.rex = prefix >> 4 === 4 ? prefix : 0;
      isNarrow ||= prefix === 0x66;
      this.isElsewhere ||= prefix === 0x64 || prefix === 0x65 || prefix === 0x67;
      if (prefix >= 0xf2 || (prefix === 0x66 && this.variant === 0)) this.variant = prefix;
    }
    const [first, second] = [bytes[at++]!, bytes[at]!];
    const isVex = first === 0xc5 || (first === 0xc4 && (second & 0x1f) === 1);
    if (isVex && (wordSize === 8 || second >= 0xc0)) {
      at += first === 0xc5 ? 1 : 2;
      if (wordSize === 8) this.rex = (~second >> 5) & (first === 0xc5 ? REX_R : REX_R | REX_X | REX_B);
      this.variant = VEX_PREFIXES[bytes[at - 1]! & 3]!;
      this.vectorSize = bytes[at - 1]! & 4 ? 32 : 16;
      this.isVector = true;
    }
    this.opcode = this.isVector || first === 0x0f ? 0x100 + bytes[at++]! : first;
    this.at = at;
    this.word = wordSize;
    this.size = this.rex & REX_W ? 8 : isNarrow ? 2 : 4;
  }

  /** The byte after the opcode. */
  get byte(): number {
    return this.file.bytes[this.at]!;
  }

  get extension(): number {
    return (this.byte >> 3) & 7;
  }

  get isMemory(): boolean {
    return this.byte < 0xc0;
  }

  /** The register that the opcode itself names. */
  get embedded(): number {
    return (this.opcode & 7) | (this.rex & REX_B ? 8 : 0);
  }

  /** The instruction's last bytes, as a signed number. */
  last(size: Size): Expression {
    const [{ view }, at] = [this.file, this.offset + this.length - size];
    if (size === 8) return ir.number(view.getBigInt64(at, true));
    return ir.number(size === 4 ? view.getInt32(at, true) : size === 2 ? view.getInt16(at, true) : view.getInt8(at));
  }

  immediate(size: Size): Expression {
    return this.last(size === 8 ? 4 : size);
  }

  register(index: number, size: Size): Place {
    const shift = size === 1 && this.rex === 0 && index >= 4 ? 8n : 0n;
    const whole = shift ? index - 4 : index;
    const old = ir.register(whole);
    return {
      value: shift ? ir.operation("shr", old, ir.number(shift)) : old,
      write(value) {
        if (size >= 4) return ir.set(whole, ir.extension(value, size));
        const part = ir.operation("shl", ir.extension(value, size), ir.number(shift));
        return ir.set(whole, ir.operation("or", part, ir.operation("and", old, ir.number(~(MASKS[size] << shift)))));
      },
    };
  }

  /** The operand that is always a register. */
  main(size: Size): Place {
    return this.register(this.extension | (this.rex & REX_R ? 8 : 0), size);
  }

  /** The operand that may be in memory. */
  other(size: Size): Place {
    if (this.isMemory) return inMemory(this.address(), size);
    return this.register((this.byte & 7) | (this.rex & REX_B ? 8 : 0), size);
  }

  /** The operand whose whole address ends the instruction. */
  absolute(size: Size): Place {
    return inMemory(this.isElsewhere ? ir.unknown() : ir.extension(this.last(this.word), this.word), size);
  }

  address(): Expression {
    const { bytes, view } = this.file;
    const { byte, rex, word } = this;
    const mode = byte >> 6;
    const scaled = (byte & 7) === 4 ? bytes[this.at + 1]! : undefined;
    const base = (scaled ?? byte) & 7;
    const hasBase = mode !== 0 || base !== 5;
    const terms: Expression[] = hasBase ? [ir.register(base | (rex & REX_B ? 8 : 0))] : [];
    const index = scaled === undefined ? 4 : ((scaled >> 3) & 7) | (rex & REX_X ? 8 : 0);
    const steps = index === 4 ? [] : [ir.operation("shl", ir.register(index), ir.number(scaled! >> 6), word)];
    if (this.isElsewhere) return ir.unknown(...terms, ...steps);

    const at = this.at + (scaled === undefined ? 1 : 2);
    const distance = mode === 1 ? view.getInt8(at) : mode === 2 || !hasBase ? view.getInt32(at, true) : 0;
    if (!hasBase && scaled === undefined && word === 8) return ir.address(this.next + distance);
    // The distance is added first, so that a table's base is whole before an index blurs it.
    terms.push(ir.extension(ir.number(distance), word), ...steps);
    return terms.reduce((sum, term) => ir.operation("add", sum, term, word));
  }
}

function inMemory(address: Expression, size: Size): Place {
  return { value: ir.load(address, size), write: (value) => ir.store(address, size, value) };
}
