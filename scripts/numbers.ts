/** Parsers for numeric flags. They take plain decimals only, so that `1e3`, `0x10` and an empty value are mistakes. */
import { InvalidArgumentError } from "commander";

function numberIn(pattern: RegExp, least: number, most: number, expectation: string): (text: string) => number {
  return (text) => {
    if (pattern.test(text.trim()) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give ${expectation}.`);
  };
}

const DECIMAL = /^(\d+(\.\d*)?|\.\d+)$/;

export const proportion = numberIn(DECIMAL, 0, 1, "a proportion from 0 to 1, such as 0.95");
export const duration = numberIn(DECIMAL, 0, Number.MAX_SAFE_INTEGER, "milliseconds, such as 500");
export const wholeNumber = (least: number, most: number) =>
  numberIn(/^\d+$/, least, most, `a whole number from ${least} to ${most}`);
export const factor = numberIn(DECIMAL, 1, Number.MAX_SAFE_INTEGER, "a factor of at least 1, such as 1.5");

/** For a repeatable `NAME=NUMBER`. */
export function named(parse: (text: string) => number) {
  return (text: string, earlier: Record<string, number> = {}): Record<string, number> => {
    const [, name, value] = /^([a-z][\w-]*)=(.+)$/is.exec(text) ?? [];
    if (!name || !value) throw new InvalidArgumentError("Give a name, = and a number.");
    return { ...earlier, [name]: parse(value) };
  };
}
