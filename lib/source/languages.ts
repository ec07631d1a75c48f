/** The front ends, in the order in which reports name them. */
import type { FrontEnd } from "./front-end.ts";
import { GO } from "./go/front-end.ts";
import { JAVASCRIPT } from "./js/front-end.ts";
import { PYTHON_FRONT_END } from "./python/front-end.ts";

export const FRONT_ENDS: readonly FrontEnd[] = [JAVASCRIPT, PYTHON_FRONT_END, GO];
