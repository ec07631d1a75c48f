/** Every managed platform that is analysed. */
import { DOTNET_FRONT_END } from "./dotnet/program.ts";
import type { FrontEnd } from "./front-end.ts";
import { JVM } from "./jvm/program.ts";

export const FRONT_ENDS: readonly FrontEnd[] = [JVM, DOTNET_FRONT_END];
