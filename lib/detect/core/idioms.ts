/**
 * What well-known helpers do to their arguments: inheriting, mixing in, defining members and calling later. They are
 * known by name or by shape, since nothing is resolved yet. They only ever add stores and calls.
 */
import { FRAMEWORKS } from "../../facts/frameworks.ts";
import {
  type Call,
  ELEMENT,
  type Fn,
  type Given,
  instanceOf,
  methodOf,
  NONE,
  namedOf,
  nameOf,
  optionsOf,
  positionalOf,
  receiverOf,
  type Store,
  type Term,
  textIn,
} from "./terms.ts";

/** To be run after a function is read and before those inside it are, so that their `this` is known. */
export function noteIdioms(fn: Fn): void {
  for (const call of [...fn.calls]) {
    if (call.given.length === 0) continue;
    const names = optionsOf(call.callee).map((each) => nameOf(each).replace(/^node:/, ""));
    noteForwarding(call, names);
    if (fn.summary.language === "javascript") noteDefinitions(call, names);
  }
  if (fn.summary.language !== "javascript") return;
  const { stores } = fn.summary;
  for (const each of stores.slice(stores.findLastIndex((one) => one.fn !== fn) + 1)) {
    noteReceivers(each);
    noteExport(each);
  }
}

/** `this` is what holds an accessor. In a constructor it is the instance, whatever holds that. */
function noteReceivers({ term, target }: Store): void {
  const [accessor] = term.kind === "operator" && /^[gs]etter$/.test(term.name) ? term.operands : [];
  if (accessor?.kind === "function") accessor.home ??= target;
  const isExported = term.kind === "function" && target === term.fn.summary.scope;
  const isMade = term.invoked?.some(({ isNew }) => isNew) || (isExported && /^[A-Z]/.test(term.fn.routine.name));
  const prototyped = target.kind === "instance" ? target.of : term.kind === "object" ? term.prototypeOf : undefined;
  for (const each of [prototyped, isMade ? term : undefined])
    if (each?.kind === "function") each.home = instanceOf(each);
}

/** `module.exports.name = …` exports it, wherever it is written. */
function noteExport(added: Store): void {
  const { scope } = added.fn.summary;
  const exports = scope.stores?.[0]?.term;
  if (exports && added.target === scope.members?.get("exports") && !exports.stores?.includes(added))
    exports.stores = [...(exports.stores ?? []), added];
}

function noteDefinitions(call: Call, names: string[]): void {
  const [first = NONE, ...rest] = positionalOf(call);
  const [second = NONE, third = NONE] = rest;
  const is = (pattern: RegExp): boolean => names.some((name) => pattern.test(name));
  if (is(FRAMEWORKS.inherits)) store(call, first, "prototype", instanceOf(second));
  else if (is(FRAMEWORKS.assigns)) for (const source of rest) mixIn(call, first, source);
  else if (is(FRAMEWORKS.reexports)) mixIn(call, call.fn.summary.scope.stores?.[0]?.term ?? NONE, first);
  else if (names.includes("Object.defineProperty")) define(call, first, second, third);
  else if (second.kind === "object" || third.kind === "object") {
    // A compiled class: its constructor, then lists of the descriptors of its methods and of its static members.
    if (!optionsOf(first).some(({ kind }) => kind === "function")) return;
    for (const { term } of second.stores ?? []) define(call, instanceOf(first), fieldOf(term, "key"), term);
    for (const { term } of third.stores ?? []) define(call, first, fieldOf(term, "key"), term);
  }
}

/** What a literal holds under a name. */
export const fieldOf = (object: Term | undefined, name: string): Term | undefined =>
  object?.stores?.find((each) => each.name === name)?.term;

const isPrototype = (term: Term): term is Term & { object: Term } =>
  term.kind === "member" && term.name === "prototype";

function mixIn(call: Call, target: Term, source: Term): void {
  if (source.kind === "constant" || target.kind === "constant") return;
  if (target.kind === "object") {
    if (!target.spreads.includes(source)) target.spreads.push(source);
  } else if (isPrototype(target)) {
    if (source.kind === "object") source.prototypeOf ??= target.object;
    store(call, target.object, "prototype", source);
  } else if (source.kind === "object" && source.spreads.length === 0)
    for (const { name, term } of [...(source.stores ?? [])]) store(call, target, name, term);
  else store(call, target, ELEMENT, { kind: "member", object: source, name: ELEMENT, key: source }, source);
}

function define(call: Call, holder: Term, key: Term | undefined, descriptor: Term): void {
  const [name, value, getter] = [textIn(key), fieldOf(descriptor, "value"), fieldOf(descriptor, "get")];
  if (name === undefined || name === "__esModule") return;
  const target = isPrototype(holder) ? instanceOf(holder.object) : holder;
  for (const each of [value, getter]) if (each?.kind === "function" && each.home === descriptor) each.home = target;
  const term = value ?? (getter && addCall(call, getter, []));
  if (term) store(call, target, name, term);
}

function store({ fn, line, facts }: Call, target: Term, name: string, term: Term, key?: Term): void {
  if (target === NONE || target.stores?.some((each) => each.name === name && each.term === term)) return;
  const made: Store = { name, term, target, facts, fn, line, ...(key && { key }) };
  target.stores = [...(target.stores ?? []), made];
  fn.summary.stores.push(made);
}

/** As in `setImmediate(f, a)`, `f.bind(null, a)` and `Thread(target=f, args=(a,))`. */
function noteForwarding(call: Call, names: string[]): void {
  const { given } = call;
  const forwarder = FRAMEWORKS.forwarders.find(({ calls }) => names.some((name) => calls.test(name)));
  const [target, list] = [namedOf(call, "target"), namedOf(call, "args")];
  const isBound = methodOf(call) === "bind" && call.fn.summary.language === "javascript";
  if (forwarder && given.length > forwarder.arguments)
    addCall(call, given[forwarder.function]?.term ?? NONE, given.slice(forwarder.arguments));
  else if (isBound && given.length > 1) addCall(call, receiverOf(call) ?? NONE, given.slice(1));
  else if (target && list?.kind === "object")
    addCall(
      call,
      target,
      (list.stores ?? []).map(({ term }) => ({ term })),
    );
}

/** More arguments may follow those that are known, so the last one stands for any. */
function addCall({ fn, line, facts }: Call, callee: Term, known: Given[]): Call | undefined {
  if (callee.kind === "constant") return undefined;
  const more: Given = { term: { kind: "operator", name: "unknown", operands: [] }, spread: "positional" };
  const call: Call = { kind: "call", callee, given: [...known, more], isNew: false, fn, line, facts };
  fn.calls.push(call);
  return call;
}
