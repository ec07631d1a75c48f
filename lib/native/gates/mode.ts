/** The terms on which a function is run. */
import { SourceKind } from "../../facts/gates.ts";

export interface Mode {
  /** Whether code that the run misses must be truly dead. Otherwise it takes compiled code to behave as it usually does. */
  isProof: boolean;
  /** The checks that fail. */
  failing: readonly SourceKind[];
  throws: boolean;
  /** Whether a variable that only checks write holds what their failure leaves there. */
  readsGlobals: boolean;
  /** The values of this origin are this address. */
  forced?: { origin: number; address: number };
}

export const OPEN: Mode = { isProof: false, failing: [], throws: true, readsGlobals: false };
export const PROOF: Mode = { ...OPEN, isProof: true };
export const NOTHING_THROWN: Mode = { ...OPEN, throws: false };

export function failing(kinds: readonly SourceKind[] = SourceKind.options): Mode {
  return { ...OPEN, failing: kinds, readsGlobals: true };
}
