/**
 * What loading the JavaScript parser takes. It is a native module: a compiled executable unpacks it into the temporary
 * folder, and on Linux it links libgcc and librt, which Bun itself has not loaded.
 */
import type { Permissions } from "../lib/host/grants.ts";

export const PARSER_PERMISSIONS: Permissions = {
  read: process.platform === "linux" ? ["/lib", "/lib64", "/usr/lib", "/usr/lib64"] : [],
  temp: true,
};
