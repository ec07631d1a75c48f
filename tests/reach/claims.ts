/** Reachability results, each with the OpenVEX status and justification that it must export as. */
import { digestBytes } from "../../lib/evidence/digest.ts";

const target = { name: "my program", digest: digestBytes("program") };
const assumptions = [{ code: "entry-points", message: "Execution starts only at main." }];

export const PROVEN = {
  vulnerability: { name: "CVE-2030-0001" },
  target,
  package: "pkg:deb/debian/zlib1g@1.2.13",
  outcome: "present_unreached",
  coverage: "complete",
  reasons: [],
  trace: { judgment: "discharged", assumptions, digests: { target: target.digest } },
};

const open = (name: string, fields: object) => [name, { ...PROVEN, ...fields }, "under_investigation", undefined];

export const CLAIMS = [
  ["a proof", PROVEN, "not_affected", "vulnerable_code_not_in_execute_path"],
  ["absent code", { ...PROVEN, outcome: "absent" }, "not_affected", "vulnerable_code_not_present"],
  ["a witness", { ...PROVEN, outcome: "reachable" }, "affected", undefined],
  open("a blind spot", { outcome: "conditionally_reachable" }),
  open("no analysis", { outcome: "no_analysis" }),
  open("partial coverage", { coverage: "partial" }),
  open("no trace", { trace: undefined }),
  open("an undecided trace", { trace: { ...PROVEN.trace, judgment: "indeterminate" } }),
  open("a proof of another program", { target: { ...target, digest: digestBytes("other") } }),
];
