/** RFC 8785 canonical JSON: the only bytes of a document that are ever hashed or signed. */
import canonicalize from "canonicalize";
import { AssayError } from "../error.ts";

/** Refuses what I-JSON cannot hold: NaN, infinities, lone surrogates and cycles. */
export function canonicalJson(value: unknown): string {
  try {
    const text = canonicalize(value);
    if (text === undefined) throw new TypeError(`${typeof value} is not a JSON value`);
    return text;
  } catch (cause) {
    throw new AssayError("not-canonical", {
      message: `a value has no canonical JSON form: ${(cause as Error).message}`,
      hint: "Use only finite numbers and well-formed Unicode text.",
      cause,
    });
  }
}
