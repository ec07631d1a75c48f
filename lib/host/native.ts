/** Chooses the platform. The rest of `host/` reaches `linux/` through it alone. */
import { openKernel } from "./linux/kernel.ts";
import { linuxPlatform } from "./linux/platform.ts";
import { type Platform, portable } from "./platform.ts";

let chosen: Platform | undefined;

/** One for the whole process, since its orphans are one pool. */
export function nativePlatform(): Platform {
  if (!chosen) {
    const kernel = openKernel();
    chosen = kernel ? linuxPlatform(kernel) : portable;
  }
  return chosen;
}
