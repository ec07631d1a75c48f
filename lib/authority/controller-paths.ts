/** Where a controller keeps its material. This runs before the sandbox and loads no schema. */
import { dirname, resolve } from "node:path";
import type { Permissions } from "../host/grants.ts";

/** Names the staged envelope. Setting it asks for an audited route, and grants none. */
export const ENVELOPE_VARIABLE = "ASSAY_REACHABILITY_CONTROLLER_ENVELOPE";

export const BUNDLE_FOLDER = "trusted-bundle";
export const ENVELOPES_FOLDER = "envelopes";
export const AUTHORITY_FOLDER = "authority";

/** An envelope lies in `envelopes/` of its controller. */
export function controllerOf(envelopePath: string): string {
  return dirname(dirname(resolve(envelopePath)));
}

/** What `authorize` needs, besides the checkout's `gitPermissions` and the corpus. */
export function controllerPermissions(envelopePath: string): Permissions {
  return { read: [controllerOf(envelopePath)] };
}
