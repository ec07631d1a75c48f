/** Why material, a checkout or a workflow's step is refused. Every refusal exits 4, and none has an override. */
import { AssayError } from "../error.ts";

const HINTS = {
  "authority-missing": "Check the path. docs/authority.md lists the files of each route.",
  "authority-extra": "Remove it. A route's inventory is closed.",
  "authority-irregular": "Replace it with an ordinary file or folder.",
  "authority-oversized": "Check that it is the right file.",
  "authority-private-key": "Move the key away from the controller, and treat it as exposed.",
  "authority-malformed": "Make it again with `assay authority`, and do not reformat it.",
  "authority-stale": "Prepare the material again for what is there now, and have it reviewed and signed again.",
  "authority-foreign": "Use the material that was made for this repository and route.",
  "authority-self-supplied": "Keep the controller, its trust policy and its signatures outside the repository.",
  "authority-reused-key": "Give each role its own principal, key id and key.",
  "authority-weak-key": "Generate a key with `openssl genpkey -algorithm ed25519`.",
  "authority-bad-signature": "Have the role's holder sign the output of `assay authority signing-bytes` for this file.",
  "baseline-unfit": "Use the publication of a protected-baseline run that was not rejected.",
  "checkout-dirty": "Commit or remove the changes.",
  "checkout-shallow": "Run `git fetch --unshallow`.",
  "checkout-altered": "Use a fresh clone.",
  "checkout-changed": "Leave the checkout alone while the command runs.",
  "history-unfit": "Choose a baseline revision in this commit's history, from which no path has been deleted.",
  "ci-environment": "Run it as a step of a workflow, with the settings that docs/workflows.md lists.",
  "ci-forbidden-setting": "Delete it. Trust is given to a ref, and the reviewer's signature names the commit.",
  "ci-untrusted": "Start the workflow on the trusted ref, with trusted execution enabled.",
  "ci-unpublished": "The benchmark failed before publication; its step says why.",
} as const;

export type RefusalCode = keyof typeof HINTS;

export function refusal(code: RefusalCode, message: string): AssayError {
  return new AssayError(code, { message, hint: HINTS[code], fault: "instrument" });
}

/** Makes every failure a refusal, for work whose inputs are all evidence. */
export async function failingClosed<Result>(work: () => Result | Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (cause) {
    if (!(cause instanceof AssayError) || cause.fault === "instrument") throw cause;
    throw new AssayError(cause.code, { message: cause.message, hint: cause.hint, fault: "instrument", cause });
  }
}
