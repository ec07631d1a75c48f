/** Every managed platform that is analysed. */
import type { FrontEnd } from "./front-end.ts";

export const FRONT_ENDS: readonly FrontEnd[] = [];
