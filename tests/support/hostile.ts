/** A name that tries every trick, and what must hold of any output that shows it. */
import { expect } from "bun:test";

/** It is a valid file name. */
export const HOSTILE = "::error::\x1b[2J\x9b31m\u202e\r\n ::warning::forged ##[error]|`<img src=x>@octocat [a](b)";

/** Nothing that a terminal or a CI runner would obey. */
export function expectInert(output: string): void {
  const obeyed = output.split("\n").filter((line) => /[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]|##\[|^\s*::/u.test(line));
  expect(obeyed).toEqual([]);
}
