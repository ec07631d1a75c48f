/** Every managed platform that is analysed. */
import type { FrontEnd } from "./front-end.ts";
import { JVM } from "./jvm/program.ts";

export const FRONT_ENDS: readonly FrontEnd[] = [JVM];
