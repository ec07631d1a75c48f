/**
 * Lifts the integer instructions that compilers emit, for x86-64 and 32-bit x86. Of the floating-point and vector
 * ones it says only what they overwrite. Anything else forgets the whole state.
 */
import type { Binary } from "../binary.ts";
import * as ir from "../gates/ir.ts";
import { type Convention, type Effect, type Expression, FORGET, FORGET_FLAGS, type Size } from "../gates/ir.ts";
import { Flow } from "../instruction.ts";
import { Decoder } from "./decoder.ts";
import { Operands, type Place } from "./lift-operands.ts";
import { liftFloating, liftVector } from "./lift-vector.ts";

const [AX, CX, DX, BX, SP, BP, SI, DI] = [0, 1, 2, 3, 4, 5, 6, 7];
const SHARED = { result: AX, stack: SP, frame: BP, systemCall: AX, pushed: 8, mayPop: false };
const SYSTEM_V: Convention = { ...SHARED, arguments: [DI, SI, DX, CX, 8, 9], preserved: [BX, BP, 12, 13, 14, 15] };
const WINDOWS: Convention = { ...SHARED, arguments: [CX, DX, 8, 9], preserved: [...SYSTEM_V.preserved, SI, DI] };
const CDECL: Convention = { ...SHARED, arguments: [], preserved: [BX, BP, SI, DI], pushed: 4, mayPop: true };

const { zero, carry, negative, overflow, less } = ir.States;
/** By half the condition's code. Parity is not followed. */
const CONDITIONS = [overflow, carry, zero, carry | zero, negative, undefined, less, less | zero];
const ARITHMETIC = ["add", "or", "adc", "sbb", "and", "sub", "xor", "cmp"] as const;
const SHIFTS = ["rol", "ror", undefined, undefined, "shl", "shr", "shl", "sar"] as const;
/** More than any string instruction is known to write. */
const ANY_LENGTH = 2 ** 31;

function condition(code: number): ir.Condition {
  const states = CONDITIONS[(code & 15) >> 1];
  if (states === undefined) return { holds: zero, of: ir.comparison("test", ir.unknown(), 8) };
  return { holds: code & 1 ? ir.opposite(states) : states };
}

function compare(how: ir.Comparison["how"], left: Expression, size: Size, right?: Expression, loose = 0): Effect {
  return { does: "compare", comparison: ir.comparison(how, left, size, right), loose };
}

export function x86Lifter(file: Binary): ir.Lifter {
  const isLong = file.wordSize === 8;
  const decoder = new Decoder(file.wordSize);
  return {
    convention: !isLong ? CDECL : file.format === "pe" ? WINDOWS : SYSTEM_V,
    lift(address, end) {
      const offset = file.offsetOf(address, end - address, "code");
      const length = decoder.decode(file.bytes, offset, offset + end - address);
      if (length === 0) return undefined;
      const next = address + length;
      const operands = new Operands(file, offset, length, next);
      return { address, next, ...lift(file, operands, decoder.flow, next + decoder.displacement) };
    },
  };
}

function lift(file: Binary, x: Operands, flow: Flow, target: number): Pick<ir.Instruction, "effects" | "control"> {
  const { opcode } = x;
  const to = ir.address(target);
  switch (flow) {
    case Flow.padding:
      return { effects: [] };
    case Flow.jump:
      return { effects: [], control: { goes: "jump", to } };
    case Flow.branch: {
      const isPlain = (opcode & 0x1f0) === 0x70 || (opcode & 0x1f0) === 0x180;
      return { effects: isPlain ? [] : [FORGET], control: { goes: "jump", to, when: condition(isPlain ? opcode : 4) } };
    }
    case Flow.call:
      return liftCall(file, x, target);
    case Flow.callIndirect:
    case Flow.jumpIndirect: {
      const to = x.extension & 1 ? ir.unknown() : x.other(x.word).value;
      return { effects: [], control: { goes: flow === Flow.callIndirect ? "call" : "jump", to } };
    }
    case Flow.return:
    case Flow.halt:
      return { effects: [], control: { goes: flow === Flow.return ? "return" : "halt" } };
  }
  const isSystemCall = x.word === 8 ? opcode === 0x105 : opcode === 0xcd && x.byte === 0x80;
  if (isSystemCall) return { effects: [], control: { goes: "kernel" } };
  const effects = x.isVector ? liftVector(x) : opcode < 0x100 ? liftOneByte(x) : liftTwoBytes(x);
  return { effects: effects ?? [FORGET] };
}

/** 32-bit code learns its own address by calling the next instruction, or `mov (%esp), REGISTER; ret`. */
function liftCall(file: Binary, x: Operands, target: number): Pick<ir.Instruction, "effects" | "control"> {
  const here = ir.address(x.next);
  if (target === x.next) return { effects: push(x, here) };
  const opening = x.word === 4 ? file.wordAt(target) : 0;
  if ((opening & 0xffffc7ff) >>> 0 === 0xc324048b) return { effects: [ir.set((opening >> 11) & 7, here)] };
  return { effects: [], control: { goes: "call", to: ir.address(target) } };
}

function moveStack(x: Operands, by: number): Expression {
  return ir.operation("add", ir.register(SP), ir.number(by), x.word);
}

function push(x: Operands, value: Expression): Effect[] {
  if (x.size === 2) return [FORGET];
  return [ir.store(moveStack(x, -x.word), x.word, value), ir.set(SP, moveStack(x, -x.word))];
}

function pop(x: Operands, index: number): Effect[] {
  if (x.size === 2 || index === SP) return [FORGET];
  return [ir.set(index, ir.load(ir.register(SP), x.word)), ir.set(SP, moveStack(x, x.word))];
}

function arithmetic(code: number, into: Place, operand: Expression, size: Size): Effect[] {
  const name = ARITHMETIC[code]!;
  const cancels = ["xor", "sub", "sbb"].includes(name) && Bun.deepEquals(into.value, operand);
  const [left, right] = cancels ? [ir.number(0), ir.number(0)] : [into.value, operand];
  if (name === "cmp") return [compare("sub", left, size, right)];
  if (name === "adc" || name === "sbb") {
    const operator = name === "adc" ? "add" : "sub";
    const sum = ir.operation(operator, left, right, size);
    return [into.write(ir.operation(operator, sum, ir.choice({ holds: carry }), size)), FORGET_FLAGS];
  }
  const result = ir.operation(name, left, right, size);
  const flags = name === "add" || name === "sub" ? compare(name, left, size, right) : compare("test", result, size);
  return [flags, into.write(result)];
}

function step(operator: "add" | "sub", into: Place, size: Size): Effect[] {
  const one = ir.number(1);
  const flags = compare(operator, into.value, size, one, ir.Flag.carry);
  return [flags, into.write(ir.operation(operator, into.value, one, size))];
}

function test(left: Expression, right: Expression, size: Size): Effect[] {
  return [compare("test", Bun.deepEquals(left, right) ? left : ir.operation("and", left, right, size), size)];
}

function shift(x: Operands, count: Expression, size: Size): Effect[] {
  const into = x.other(size);
  const name = SHIFTS[x.extension];
  const limited = (amount: Expression): Expression => ir.operation("and", amount, ir.number(size === 8 ? 63 : 31));
  if (!name || (name === "rol" && size < 4)) return [into.write(ir.unknown(into.value)), FORGET_FLAGS];
  const amount = limited(name === "rol" ? ir.operation("sub", ir.number(0), count) : count);
  return [into.write(ir.operation(name === "rol" ? "ror" : name, into.value, amount, size)), FORGET_FLAGS];
}

function exchange(first: Place, second: Place): Effect[] {
  return [ir.set(ir.SCRATCH, first.value), first.write(second.value), second.write(ir.register(ir.SCRATCH))];
}

/** The places hold something made from what they held. */
function scramble(places: Place[], ...read: Expression[]): Effect[] {
  return [...places.map((place) => place.write(ir.unknown(place.value, ...read))), FORGET_FLAGS];
}

function liftOneByte(x: Operands): Effect[] | undefined {
  const { opcode } = x;
  const size = opcode & 1 ? x.size : 1;
  if (opcode < 0x40 && (opcode & 7) < 6) {
    if (opcode & 4) return arithmetic(opcode >> 3, x.register(AX, size), x.immediate(size), size);
    const [into, from] = opcode & 2 ? [x.main(size), x.other(size)] : [x.other(size), x.main(size)];
    return arithmetic(opcode >> 3, into, from.value, size);
  }
  switch (opcode & 0xf8) {
    case 0x40:
    case 0x48:
      return step(opcode & 8 ? "sub" : "add", x.register(opcode & 7, x.size), x.size);
    case 0x50:
      return push(x, ir.register(x.embedded));
    case 0x58:
      return pop(x, x.embedded);
    case 0x90:
      return exchange(x.register(x.embedded, x.size), x.register(AX, x.size));
    case 0xb0:
      return [x.register(x.embedded, 1).write(x.immediate(1))];
    case 0xb8:
      return [x.register(x.embedded, x.size).write(x.last(x.size))];
    case 0xd8:
      return liftFloating(x);
  }
  switch (opcode) {
    case 0x63:
      return x.word === 8 ? [x.main(x.size).write(ir.extension(x.other(4).value, 4, true))] : undefined;
    case 0x68:
    case 0x6a:
      return push(x, x.immediate(opcode === 0x68 ? x.size : 1));
    case 0x69:
    case 0x6b: {
      const product = ir.operation("mul", x.other(x.size).value, x.immediate(opcode === 0x69 ? x.size : 1), x.size);
      return [x.main(x.size).write(product), FORGET_FLAGS];
    }
    case 0x83:
      return arithmetic(x.extension, x.other(size), x.immediate(1), size);
    case 0x8d:
      return [x.main(x.size).write(x.address())];
    case 0x98:
      return [x.register(AX, x.size).write(ir.extension(ir.register(AX), (x.size / 2) as Size, true))];
    case 0x99:
      return [x.register(DX, x.size).write(ir.operation("sar", ir.register(AX), ir.number(x.size * 8 - 1), x.size))];
    case 0xc9:
      return [ir.set(SP, ir.register(BP)), ...pop(x, BP)];
  }
  return liftSized(x, size);
}

/** Opcodes whose lowest bit chooses between a byte and a word. */
function liftSized(x: Operands, size: Size): Effect[] | undefined {
  switch (x.opcode & 0xfe) {
    case 0x80:
      return arithmetic(x.extension, x.other(size), x.immediate(size), size);
    case 0x84:
      return test(x.other(size).value, x.main(size).value, size);
    case 0x86:
      return exchange(x.other(size), x.main(size));
    case 0x88:
      return [x.other(size).write(x.main(size).value)];
    case 0x8a:
      return [x.main(size).write(x.other(size).value)];
    case 0xa0:
      return [x.register(AX, size).write(x.absolute(size).value)];
    case 0xa2:
      return [x.absolute(size).write(ir.register(AX))];
    case 0xa4:
    case 0xaa:
      return [ir.store(ir.register(DI), ANY_LENGTH), ...scramble([CX, SI, DI].map((each) => x.register(each, x.word)))];
    case 0xa6:
    case 0xac:
    case 0xae:
      return scramble([AX, CX, SI, DI].map((each) => x.register(each, x.word)));
    case 0xa8:
      return test(ir.register(AX), x.immediate(size), size);
    case 0xc0:
      return shift(x, x.immediate(1), size);
    case 0xc6:
      return x.extension === 0 ? [x.other(size).write(x.immediate(size))] : undefined;
    case 0xd0:
      return shift(x, ir.number(1), size);
    case 0xd2:
      return shift(x, ir.register(CX), size);
    case 0xf6:
      return liftUnary(x, x.other(size), size);
    case 0xfe:
      if (x.extension === 6) return push(x, x.other(x.word).value);
      return step(x.extension === 0 ? "add" : "sub", x.other(size), size);
  }
  return undefined;
}

function liftUnary(x: Operands, place: Place, size: Size): Effect[] {
  const { value } = place;
  if (x.extension < 2) return test(value, x.immediate(size), size);
  if (x.extension === 2) return [place.write(ir.operation("xor", value, ir.number(-1), size))];
  if (x.extension > 3) return scramble([x.register(AX, x.word), x.register(DX, x.word)], value);
  return [compare("sub", ir.number(0), size, value), place.write(ir.operation("sub", ir.number(0), value, size))];
}

function liftTwoBytes(x: Operands): Effect[] | undefined {
  const { size } = x;
  const opcode = x.opcode & 0xff;
  if (opcode >> 4 === 4) {
    const into = x.main(size);
    return [into.write(ir.choice(condition(opcode), x.other(size).value, into.value))];
  }
  if (opcode >> 4 === 9) return [x.other(1).write(ir.choice(condition(opcode)))];
  if (opcode >> 3 === 0xc8 >> 3) return scramble([x.register(x.embedded, x.word)]);
  switch (opcode) {
    case 0x0d:
    case 0x18:
      return [];
    case 0x1e:
      // Apart from `endbr`, this reads the shadow stack's pointer.
      return x.extension === 7 ? [] : undefined;
    case 0xa3:
      return [FORGET_FLAGS];
    case 0xba:
      return x.extension === 4 ? [FORGET_FLAGS] : scramble([x.other(size)]);
    case 0xa4:
    case 0xa5:
    case 0xac:
    case 0xad:
      return scramble([x.other(size)], x.main(size).value);
    case 0xaf:
      return [x.main(size).write(ir.operation("mul", x.main(size).value, x.other(size).value, size)), FORGET_FLAGS];
    case 0xb1:
      return scramble([x.other(size), x.register(AX, x.word)], x.main(size).value);
    case 0xc1:
      return scramble([x.other(size), x.main(size)]);
    case 0xb8:
    case 0xbc:
    case 0xbd:
      // A scan of zero leaves the whole register as it was.
      return scramble([x.main(x.word)], x.other(size).value);
    case 0xb6:
    case 0xb7:
    case 0xbe:
    case 0xbf: {
      const from = opcode & 1 ? 2 : 1;
      return [x.main(size).write(ir.extension(x.other(from).value, from, opcode > 0xb7))];
    }
  }
  return liftVector(x);
}
