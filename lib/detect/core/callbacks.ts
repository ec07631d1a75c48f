/** What code outside the repository passes to a function that it is handed. */
import { FRAMEWORKS } from "../../facts/frameworks.ts";
import { takesAnything } from "./expressions.ts";
import type { Handing } from "./links.ts";
import { reachInput } from "./reaching.ts";
import { asText, fromReturns } from "./returns.ts";
import {
  type Call,
  ELEMENT,
  methodOf,
  NONE,
  nameOf,
  positionalOf,
  receiverOf,
  type Term,
  type TermOf,
  textIn,
} from "./terms.ts";
import { BY_METHOD, KEYS, stepping, type Trail } from "./trail.ts";
import type { Walk } from "./walk.ts";

/** One parameter of a function that is the argument `at` of a call. */
interface Callback extends Handing {
  parameter: TermOf<"parameter">;
  position: number;
}

export function fromCallback(walk: Walk, parameter: TermOf<"parameter">, handing: Handing, given: Trail): undefined {
  const { call, at } = handing;
  const callback = { ...handing, parameter, position: parameter.fn.parameters.indexOf(parameter) };
  const trail = {
    ...given,
    facts: [...given.facts, call.facts],
    calls: [...given.calls, call],
    step: stepping(given, call.fn, call.line, "callback"),
  };
  const isDirect = walk.program.resolver.functions(call.given[at]?.term ?? NONE).includes(parameter.fn);
  if (isDirect && fromKnown(walk, callback, trail)) return;
  if (isDirect) fromLikely(walk, callback, trail);
  else fromEarlierStep(walk, callback, trail);
  walk.unknown("callback-value", `is what ${nameOf(call.callee)} passes to a callback`, trail);
}

const within = (trail: Trail, name: string): Trail => ({ ...trail, path: [name, ...trail.path] });

const calls = ({ program }: Walk, { callee }: Call, pattern: RegExp): boolean =>
  program.resolver.paths(callee).some((path) => pattern.test(path));

/** True when all that the parameter may be given has been followed. */
function fromKnown(walk: Walk, { call, at, parameter, position }: Callback, trail: Trail): boolean {
  const [method = "", receiver = NONE, [first = NONE]] = [methodOf(call), receiverOf(call), positionalOf(call)];
  const isFirst = position === 0;
  if (isFirst && at > 0 && calls(walk, call, FRAMEWORKS.iterators)) walk.follow(first, within(trail, ELEMENT));
  else if (isFirst && at === 0 && FRAMEWORKS.iterating.has(method)) walk.follow(receiver, within(trail, ELEMENT));
  else if (position === 1 && at === 0 && method === "reduce") walk.follow(receiver, within(trail, ELEMENT));
  else if (isFirst && at === 0 && FRAMEWORKS.settling.has(method)) walk.follow(receiver, trail);
  else if (isFirst && FRAMEWORKS.listening.has(method) && textIn(first) === "data")
    walk.follow(receiver, within(trail, `${BY_METHOD}data`));
  else if (calls(walk, call, FRAMEWORKS.commandActions))
    reachInput(walk, trail, { provenance: "command-line" }, parameter.fn, "command", nameOf(parameter));
  else return false;
  return true;
}

/** Follows what the parameter is given on some paths. */
function fromLikely(walk: Walk, callback: Callback, trail: Trail): undefined {
  const { call, at, parameter, position } = callback;
  const [method = "", [first = NONE, second = NONE]] = [methodOf(call), positionalOf(call)];
  const isSecond = position === 1;
  if (isSecond && at > 0 && calls(walk, call, FRAMEWORKS.iterators)) walk.follow(first, { ...trail, path: [KEYS] });
  else if (position === 0 && method === "reduce") {
    walk.follow(second, trail);
    fromReturns(walk, parameter.fn, trail);
  } else if (isSecond && calls(walk, call, FRAMEWORKS.passers)) walk.follow(first, asText(trail, true));
  else if (isSecond && calls(walk, call, FRAMEWORKS.bodyParsers)) walk.follow(first, within(trail, "body"));
  else if (isSecond && calls(walk, call, FRAMEWORKS.revivers))
    walk.follow(first, { ...asText(trail, true), isDecoded: true });
  else if (FRAMEWORKS.listening.has(method)) fromEmitters(walk, callback, trail);
  else if (at === 1) {
    const match = walk.program.expressions.matchIn(call);
    if (match && takesAnything(match)) walk.follow(match.subject, { ...asText(trail, true), isExcerpt: true });
  }
}

/** The calls in a listener's file that emit its event on the same object. */
function fromEmitters(walk: Walk, { call, position }: Callback, trail: Trail): undefined {
  const { resolver } = walk.program;
  const event = textIn(positionalOf(call)[0]);
  const holders = (each: Call): Term[] => resolver.meanings(receiverOf(each) ?? NONE);
  const isOnSame = (each: Call): boolean =>
    receiverOf(each) === receiverOf(call) ||
    holders(each).some((holder) => holder.kind !== "outside" && holders(call).includes(holder));
  for (const each of event === undefined ? [] : call.fn.summary.functions.flatMap((fn) => fn.calls)) {
    if (methodOf(each) !== "emit") continue;
    const [name, ...values] = positionalOf(each);
    if (textIn(name) === event && isOnSame(each)) fromCallOf(walk, each, values[position], trail);
  }
}

/** In a waterfall, each function is given what the one before it passes to its callback, after the error. */
function fromEarlierStep(walk: Walk, { call, parameter, position }: Callback, trail: Trail): undefined {
  if (!calls(walk, call, FRAMEWORKS.waterfalls)) return;
  const steps = walk.program.links.functionsIn(positionalOf(call)[0] ?? NONE);
  const next = steps[steps.indexOf(parameter.fn) - 1]?.parameters.at(-1);
  for (const each of next?.invoked ?? []) fromCallOf(walk, each, positionalOf(each)[position + 1], trail);
}

function fromCallOf(walk: Walk, { fn, line, facts }: Call, value: Term | undefined, trail: Trail): undefined {
  walk.follow(value ?? NONE, { ...trail, frame: undefined, facts: [facts], step: stepping(trail, fn, line, "call") });
}
