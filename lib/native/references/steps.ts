/** The kinds of edge in native code. A witness shows their names. */
import { type Step, Strength } from "../../graph/solver.ts";

/** One function further. Walking along a table costs less, so the nearest reference to a slot explains it. */
const HOP = 8;

function step(name: string, strength: Strength, cost = HOP): Step {
  return { name, strength, cost };
}

export const Steps = {
  /** Through a stub, a slot or a node that only groups others. */
  link: step("link", Strength.exact, 0),

  program: step("program", Strength.exact, 0),
  export: step("export", Strength.exact, 0),
  declared: step("declared", Strength.exact, 0),
  loader: step("loader", Strength.exact, 0),
  initialiser: step("initialiser", Strength.exact),
  finaliser: step("finaliser", Strength.exact),
  startup: step("startup", Strength.exact),
  call: step("call", Strength.exact),
  jump: step("jump", Strength.exact),
  fallThrough: step("fall-through", Strength.exact),

  afterCall: step("fall-through", Strength.indirect),
  addressTaken: step("address-taken", Strength.indirect),
  dataReference: step("data-reference", Strength.indirect),
  nextSlot: step("data-reference", Strength.indirect, 1),
  pointer: step("pointer", Strength.indirect),
  jumpTable: step("jump-table", Strength.indirect),
  landingPad: step("landing-pad", Strength.indirect),
  unwinder: step("unwinder", Strength.indirect),
  open: step("dlopen", Strength.indirect),
  lookup: step("lookup", Strength.indirect),

  looseData: step("data", Strength.presumed, 0),
  neighbour: step("data-reference", Strength.presumed),
  // Late, so that a path on which the function is used comes before the one on which it is only chosen.
  resolver: step("resolver", Strength.presumed, 64 * HOP),

  boundary: step("boundary", Strength.blind),
  blind: step("blind-spot", Strength.blind),
} as const;
