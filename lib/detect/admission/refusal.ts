/** Why an admission is refused. Every refusal exits 4, and none has an override. */
import { AssayError } from "../../error.ts";

const FREEZE_AGAIN = "or freeze what `assay admit digests` prints now and have the manifest reviewed again.";

const HINTS = {
  "admission-unreviewed": "Have a reviewer sign what `assay admit signing-bytes` prints, and give their --key.",
  "admission-labels-exposed": "Keep labels in the labels file alone, and name that file only under `labels`.",
  "admission-analyzer-changed": `Use the frozen version of Assay, ${FREEZE_AGAIN}`,
  "admission-facts-changed": `Restore the frozen fact packs, ${FREEZE_AGAIN}`,
  "admission-acquisition-changed": `Restore the repositories, ${FREEZE_AGAIN}`,
  "admission-configuration-changed": `Restore the frozen families and budget, ${FREEZE_AGAIN}`,
  "admission-population-changed": `Restore the population, ${FREEZE_AGAIN}`,
  "admission-fitted-changed": `Restore the component, its training data and its pools, ${FREEZE_AGAIN}`,
  "admission-labels-changed": "The population is spent all the same. Assemble another.",
  "admission-infeasible": "Nothing was spent. Add cases to the population, or claim less.",
  "admission-unbudgeted": "Nothing was spent. Derive a budget for every class on this machine: `assay trace budget`.",
  "admission-spent": "Assemble a population whose commits no admission has used.",
  "admission-ledger-damaged": "Restore the ledger. Without it, nothing shows that a population is unspent.",
} as const;

export function refusal(code: keyof typeof HINTS, message: string): AssayError {
  return new AssayError(code, { message, hint: HINTS[code], fault: "instrument" });
}
