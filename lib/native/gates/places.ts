/** Arithmetic on values, which keeps track of the places that they mean for as long as it can. */
import type { Binary } from "../binary.ts";
import type { Operator, Size } from "./ir.ts";
import { ANY, calculate, constantOf, exactly, extended, highestOf, MASKS } from "./numbers.ts";
import { areCopies, constant, type Meaning, type Value } from "./values.ts";

/** An index that may lead further than this has no known bound. */
const MAX_REACH = 1n << 16n;
const MAX_DISTANCE = 2 ** 40;
const NARROW_SIZES = [1, 2, 4] as const;

/** In a fixed-address program an address is a number like any other. */
export function atAddress(file: Binary, address: number): Value {
  return file.fixed ? constant(address) : { number: ANY, meaning: { is: "address", address } };
}

export function addressOf({ fixed, span }: Binary, { number, meaning }: Value): number | undefined {
  if (meaning?.is === "address") return meaning.address;
  const value = fixed ? constantOf(number) : undefined;
  return value !== undefined && value >= span.start && value < span.end ? Number(value) : undefined;
}

export function extend(file: Binary, value: Value, size: Size, signed = false): Value {
  if (size === 8) return value;
  const { meaning, origin, source } = value;
  return {
    number: extended(value.number, size, signed),
    meaning: size >= file.wordSize ? meaning : extendedEntry(meaning, size, signed),
    origin: origin && (origin.size <= size ? origin : { id: origin.id, size }),
    source,
  };
}

function extendedEntry(meaning: Meaning | undefined, size: Size, signed: boolean): Meaning | undefined {
  if (meaning?.is !== "entry" || meaning.shift !== 0 || meaning.plus !== 0 || meaning.size > size) return undefined;
  if (meaning.size === size) return { ...meaning, signed };
  return signed || !meaning.signed ? meaning : undefined;
}

export function operate(file: Binary, operator: Operator, left: Value, right: Value, size: Size): Value {
  const [a, b] = [constantOf(left.number, size), constantOf(right.number, size)];
  const source = left.source ?? right.source;
  if (operator === "and") {
    const kept = b === MASKS[size] ? size : NARROW_SIZES.find((each) => MASKS[each] === b);
    if (kept) return { ...extend(file, left, kept), source };
  } else if (operator !== "mul") {
    if (b === 0n) return { ...extend(file, left, size), source };
    if (a === 0n && ["add", "or", "xor"].includes(operator)) return { ...extend(file, right, size), source };
  }
  if (operator === "add" && !left.meaning && areCopies(left, right, size))
    return { number: calculate("shl", left.number, exactly(1n), size), source };
  const number = calculate(operator, left.number, right.number, size);
  if (size < file.wordSize || constantOf(number) !== undefined) return { number, source };
  if (operator === "add") return { number, meaning: sum(file, left, right) ?? sum(file, right, left), source };
  const { meaning } = left;
  if (operator === "shl" && meaning?.is === "entry" && meaning.plus === 0 && b !== undefined && b < 4n)
    return { number, meaning: { ...meaning, shift: meaning.shift + Number(b) }, source };
  if (operator !== "sub") return { number, source };
  if (meaning?.is === "address" && right.meaning?.is === "address")
    return extend(file, constant(meaning.address - right.meaning.address), size);
  return { number, meaning: b === undefined ? undefined : sum(file, left, constant(-b)), source };
}

function sum(file: Binary, base: Value, step: Value): Meaning | undefined {
  const { meaning } = base;
  const exact = constantOf(step.number, file.wordSize);
  const distance = exact === undefined ? undefined : Number(BigInt.asIntN(file.wordSize * 8, exact));
  if (distance !== undefined && Math.abs(distance) > MAX_DISTANCE) return undefined;
  if (meaning?.is === "entry") {
    const plus = distance ?? addressOf(file, step);
    return plus === undefined ? undefined : { ...meaning, plus: meaning.plus + plus };
  }
  if (distance !== undefined) {
    if (meaning?.is === "frame") return { is: "frame", offset: meaning.offset + distance };
    if (meaning?.is === "within") return { ...meaning, base: meaning.base + distance };
    return meaning?.is === "address" ? { is: "address", address: meaning.address + distance } : undefined;
  }
  const start = addressOf(file, base);
  if (start === undefined || step.meaning) return undefined;
  const reach = highestOf(step.number, file.wordSize);
  return { is: "within", base: start, reach: reach <= MAX_REACH ? Number(reach) : undefined };
}
