/** The front ends, in the order in which reports name them. */
import type { FrontEnd } from "./front-end.ts";

export const FRONT_ENDS: readonly FrontEnd[] = [];
