/** Assertions on the one error type. */
import { AssayError } from "../../lib/error.ts";

/** The `AssayError` that `attempt` throws. Anything else fails the test. */
export function thrownBy(attempt: () => unknown): AssayError {
  try {
    attempt();
  } catch (error) {
    if (error instanceof AssayError) return error;
    throw error;
  }
  throw new Error("nothing was thrown");
}
