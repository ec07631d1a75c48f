/**
 * Where the curator may install. This runs before the sandbox, which creates the folder above whatever it lets a
 * command write; so an unfit destination gets no grant, and is refused afterwards.
 */
import { dirname, resolve } from "node:path";
import { AssayError } from "../error.ts";
import { findCheckout, gitPermissions } from "../host/git.ts";
import type { Permissions } from "../host/grants.ts";
import { covers, inspect, realPath } from "../host/paths.ts";

/** Read and run grants for the checkout that holds `start`, if there is one. */
export function checkoutPermissions(start: string): Permissions {
  const checkout = findCheckout(start);
  return checkout ? gitPermissions(checkout.top) : {};
}

/** Why the curator, working in `start`, may not install at `destination`; undefined if it may. */
export function destinationProblem(start: string, destination: string): AssayError | undefined {
  const path = resolve(destination);
  const problem = (code: string, why: string, hint: string) =>
    new AssayError(code, { message: `${path} ${why}`, hint });
  if (inspect(path)) return problem("destination-exists", "already exists", "Name a new folder. Nothing is replaced.");
  if (!inspect(dirname(path))?.isDirectory()) {
    return problem("destination-parent", "is not in a real folder", "Create the folder above it, and not as a link.");
  }
  const inside = checkoutPermissions(start).read?.find((folder) => covers(folder, realPath(path)));
  return inside === undefined
    ? undefined
    : problem("destination-in-checkout", `lies inside ${inside}`, "Name a folder outside the repository.");
}
