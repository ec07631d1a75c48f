/** Input that cannot be read. Whoever catches it makes it a blind spot or, for the target itself, an error. */
import type { Reason } from "./trace/vocabulary.ts";

export class Damage extends Error {}

/** Reading past the end of a `DataView` is damage too. Any other error is a fault of Assay's, and is thrown on. */
export function reasonOf(error: unknown, code: string, what: string): Reason {
  if (!(error instanceof Damage || error instanceof RangeError)) throw error;
  return { code, message: `${what} cannot be read: ${error instanceof Damage ? error.message : "it is cut short"}` };
}
