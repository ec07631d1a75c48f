/** What a recognised check gives when it fails, and what the C library's helpers make of that. */
import { type Check, type Failure, GATE_FACTS, type Helper } from "../../facts/gates.ts";
import type { Binary } from "../binary.ts";
import { ANY, confined, constantOf, nonZero } from "./numbers.ts";
import { addressOf } from "./places.ts";
import { constant, type Source, UNKNOWN, type Value } from "./values.ts";

/** The shortest that `crypt` makes. A shorter comparison reads the method or the salt. */
const SHORTEST_HASH = 13;
/** It reads the same in every base. */
const DIGIT = /^[01]$/;

export const FAILURES: Record<Failure, Value> = {
  zero: constant(0),
  nonzero: { number: nonZero(4) },
  positive: { number: confined(ANY, 4, [[1n, 0x7fffffffn]]) },
  "minus-one": constant(-1),
  hash: { number: ANY, meaning: { is: "hash" } },
};

export function textOf(file: Binary, value: Value, isWide = false): string | undefined {
  const address = addressOf(file, value);
  return address === undefined ? undefined : isWide ? file.constantWideString(address) : file.constantString(address);
}

export interface Names {
  /** Every string that the value may be, if all are constants. */
  textsOf(value: Value, isWide?: boolean): string[] | undefined;
  isSetByProgram(name: string): boolean;
}

/** Undefined if what it reads is no setting. */
export function sourceOf(file: Binary, name: string, check: Check, values: Value[], names: Names): Source | undefined {
  const { kind, subject, when } = check;
  if (when && !isMet(file, when, values[when.argument] ?? UNKNOWN)) return undefined;
  if (!subject) return { kind, name };
  const texts = names.textsOf(values[subject.argument] ?? UNKNOWN, subject.isWide);
  if (!texts) return subject.is === "key" ? { kind, name } : undefined;
  const counts = (text: string): boolean => {
    if (subject.is === "variable") return !GATE_FACTS.ordinaryVariable.test(text) && !names.isSetByProgram(text);
    return subject.is === "key" || GATE_FACTS.settingsFile.test(text);
  };
  const spelt = texts.map((text) => JSON.stringify(text)).join(" or ");
  return texts.every(counts) ? { kind, name: `${name}(${spelt})` } : undefined;
}

function isMet(file: Binary, when: NonNullable<Check["when"]>, value: Value): boolean {
  if ("text" in when) return when.text.test(textOf(file, value) ?? "");
  const number = constantOf(value.number, 4);
  return number !== undefined && (Number(number) & when.mask) === when.equals;
}

/** Undefined if it does not return. */
export function helperResult(file: Binary, helper: Helper, values: Value[]): Value | undefined {
  const [first = UNKNOWN, second = UNKNOWN, third = UNKNOWN] = values;
  const [text, other] = [textOf(file, first), textOf(file, second)];
  const source = first.source ?? second.source;
  switch (helper) {
    case "exit-unless-zero":
      return constantOf(first.number, 4) ? undefined : UNKNOWN;
    case "copy":
      return first.meaning?.is === "hash" ? { ...FAILURES.hash, source } : UNKNOWN;
    case "length":
      return text === undefined ? UNKNOWN : { ...constant(Buffer.byteLength(text)), source };
    case "parse":
      return text !== undefined && DIGIT.test(text) ? { ...constant(+text), source } : UNKNOWN;
  }
  const count = helper === "compare-some" ? constantOf(third.number, 4) : undefined;
  const length = count === undefined ? Infinity : Number(count);
  if (first.meaning?.is === "hash" || second.meaning?.is === "hash") {
    const isWhole = Math.min(length, (text ?? other)?.length ?? Infinity) >= SHORTEST_HASH;
    return isWhole ? { ...FAILURES.nonzero, source } : UNKNOWN;
  }
  if (text === undefined || other === undefined || (helper === "compare-some" && count === undefined)) return UNKNOWN;
  const [a, b] = [text, other].map((each) =>
    helper === "compare-any-case" ? each.toLowerCase() : each.slice(0, length),
  );
  return { ...(a === b ? FAILURES.zero : FAILURES.nonzero), source };
}
