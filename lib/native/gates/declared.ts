/** A check of the program's own, as `--gate [KIND[,zero]=]FUNCTION` declares it. */
import { AssayError } from "../../error.ts";
import type { Check, SourceKind } from "../../facts/gates.ts";

const KINDS = new Map<string, SourceKind>([
  ["auth", "auth-gate"],
  ["privilege", "privilege-gate"],
  ["config", "config-disabled"],
]);

/** It passes by returning anything but zero or, with `zero`, by returning zero. */
export function parseGate(text: string): { name: string; check: Check } {
  const [, prefix, name = text] = /^((?!operator)[a-z, -]*)=(.*)$/i.exec(text) ?? [];
  const words = prefix?.toLowerCase().split(/\s*,\s*/) ?? [];
  const [word = "auth", ...others] = words.filter((each) => each !== "zero");
  const kind = KINDS.get(word) ?? KINDS.values().find((each) => each === word);
  if (!kind || others.length > 0 || name === "") {
    throw new AssayError("bad-gate", {
      message: `the gate ${text} is not of the form [KIND[,zero]=]FUNCTION`,
      hint: `KIND is one of ${[...KINDS.keys()].join(", ")}. Add ",zero" if the check passes by returning zero.`,
    });
  }
  return { name, check: { kind, functions: [], gives: words.includes("zero") ? "nonzero" : "zero", writes: [] } };
}
