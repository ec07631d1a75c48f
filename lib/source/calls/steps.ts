/** The kinds of edge between source functions. */
import { type Step, Strength } from "../../graph/solver.ts";

const step = (name: string, strength: Strength, cost = 1): Step => ({ name, strength, cost });

export const Steps = {
  /** From nowhere to an entry point. */
  entry: step("entry", Strength.exact, 0),
  /** From nowhere to a function of a library's public surface. */
  export: step("export", Strength.exact, 0),
  import: step("import", Strength.exact),
  call: step("call", Strength.exact),
  /** The language calls it unasked: an accessor, a conversion, a special method, an initialiser. */
  implicit: step("implicit-call", Strength.exact),
  /** It is handed to the platform, or to code that is not followed. */
  callback: step("callback", Strength.indirect),
  /** Live code asks some value for a member of its name, as a call through an interface does. */
  dispatch: step("dispatch", Strength.indirect),
  /** Live code holds it as a value. */
  reference: step("reference", Strength.indirect),
  /** It is one of the modules that live code may load or start. */
  load: step("load", Strength.indirect),
  /** Only a blind spot leads there. */
  blind: step("blind-spot", Strength.blind),
} as const;
