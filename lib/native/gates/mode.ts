/** The terms on which a function is run. */
import { SourceKind } from "../../facts/gates.ts";

export interface Mode {
  /** Whether code that the run misses must be truly dead. Otherwise it takes compiled code to behave as it usually does. */
  isProof: boolean;
  /** The checks that fail. */
  failing: readonly SourceKind[];
  throws: boolean;
  /**
   * What a variable holds that a check may write: anything, what the check's failure leaves there, or its first value.
   * The last is untrue but cheap, and reaches no more than the second.
   */
  globals: "unknown" | "checked" | "unwritten";
  /** The values of this origin are this address. */
  forced?: { origin: number; address: number };
}

export const OPEN: Mode = { isProof: false, failing: [], throws: true, globals: "unknown" };
export const PROOF: Mode = { ...OPEN, isProof: true };
export const NOTHING_THROWN: Mode = { ...OPEN, throws: false };

export const AT_BEST: Mode = { ...OPEN, failing: SourceKind.options, globals: "unwritten" };

export function failing(kinds: readonly SourceKind[] = SourceKind.options): Mode {
  return { ...OPEN, failing: kinds, globals: "checked" };
}
