/** What a recognised check gives when it fails, and what the C library's helpers make of that. */
import type { Check, Failure, Helper } from "../../facts/gates.ts";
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

function textOf(file: Binary, value: Value): string | undefined {
  const address = addressOf(file, value);
  return address === undefined ? undefined : file.constantString(address);
}

/** Undefined if what it reads is no setting. */
export function sourceOf(file: Binary, name: string, { kind, subject }: Check, values: Value[]): Source | undefined {
  const text = subject && textOf(file, values[subject.argument] ?? UNKNOWN);
  if (text === undefined) return subject?.only ? undefined : { kind, name };
  const counts = !subject?.except?.test(text) && (subject?.only?.test(text) ?? true);
  return counts ? { kind, name: `${name}(${JSON.stringify(text)})` } : undefined;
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
