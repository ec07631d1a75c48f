/** Reads and writes of members, and the calls that are known to store something in an object. */
import type { NodeOf } from "../../source/ir.ts";
import { Control } from "./control.ts";
import {
  type Call,
  ELEMENT,
  elementOf,
  type Fn,
  instanceOf,
  memberOf,
  NONE,
  nameOf,
  optionsOf,
  positionalOf,
  rootOf,
  type Store,
  type Summary,
  type Term,
  textIn,
  topOf,
} from "./terms.ts";

const APPENDS = new Set(["push", "unshift", "append", "appendleft", "add", "insert"]);

const REORDERS = new Set(["shift", "unshift", "pop", "splice", "sort", "reverse", "copyWithin", "insert", "remove"]);

export abstract class Heap extends Control {
  protected get(object: Term, key: Term, line: number): Term {
    if (key.kind !== "constant") return elementOf(object, key);
    if (this.isPython && key.value === "__dict__") return object;
    const member = memberOf(object, `${key.value}`);
    if (member.kind === "member") member.line ??= line;
    return this.state.values.get(member) ?? member;
  }

  protected set(target: Term, key: Term, term: Term, line: number): Term {
    if (key.kind !== "constant") return this.store(target, ELEMENT, term, line, { key });
    const name = `${key.value}`;
    if (name === "prototype" && term.kind === "object") term.prototypeOf = target;
    this.store(target, name, term, line, {});
    if (target === NONE) return term;
    const written = this.fn.summary.stores.at(-1) as Store;
    const isPartial = (this.variables.setCounts.get(name) ?? 0) > 1;
    const now: Term = {
      kind: "choice",
      options: [{ term, facts: undefined }],
      written,
      ...(isPartial && { isPartial }),
    };
    // What a module sets up, and what has members of its own, keeps its term.
    const isItself = term.kind === "object" || term.kind === "function" || (!this.fn.parent && !isPartial);
    this.state.values.set(memberOf(target, name), isItself ? term : now);
    return term;
  }

  protected store(holder: Term, name: string, term: Term, line: number, more: Pick<Store, "key" | "isInitial">): Term {
    const onPrototype = holder.kind === "member" && holder.name === "prototype";
    const target = onPrototype ? instanceOf(holder.object) : holder;
    if (target === NONE) return term;
    const { fn } = this;
    const keeper = more.isInitial ? undefined : this.keeperOf(target);
    const store: Store = { name, term, target, facts: this.state.facts, fn, line, keeper, ...more };
    // What a choice stands for is written to as well.
    for (const each of new Set([target, ...optionsOf(target)]))
      if (each !== NONE) each.stores = append(each.stores, store);
    fn.summary.stores.push(store);
    if (term === NONE) return term;
    term.isKept = true;
    term.keptIn = append(term.keptIn, store);
    if (term.kind === "function") term.home ??= target;
    return term;
  }

  protected fill<Target extends Term>(target: Target, { members, line }: NodeOf<"object">): Target {
    for (const { key, value, spread } of members) {
      const [name, term] = [key && this.evaluate(key), this.evaluate(value)];
      const isInherited = spread || (!this.isPython && textIn(name) === "__proto__");
      if (isInherited && target.kind === "object") target.spreads.push(term);
      else if (name?.kind === "constant") this.store(target, `${name.value}`, term, line, { isInitial: true });
      else this.store(target, ELEMENT, term, line, { isInitial: true, ...(name && { key: name }) });
    }
    return target;
  }

  protected noteChanges(call: Call): void {
    const { callee, given, line } = call;
    const terms = given.map(({ term }) => term);
    const [first = NONE, second = NONE] = terms;
    if (nameOf(callee) === "Object.assign") for (const each of terms.slice(1)) this.spreadInto(first, each, line);
    if (callee.kind === "global" && callee.name === "setattr") this.set(first, second, terms[2] ?? NONE, line);
    if (callee.kind !== "member" || callee.object.kind === "import" || callee.object.kind === "global") return;
    const { object, name } = callee;
    if (REORDERS.has(name) && object !== NONE) object.isReordered = true;
    if (name === "fill" || name === "splice")
      for (const term of name === "fill" ? [first] : positionalOf(call).slice(2))
        this.store(object, ELEMENT, term, line, {});
    else if (APPENDS.has(name))
      for (const { term, spread } of given) this.store(object, ELEMENT, spread ? elementOf(term) : term, line, {});
    else if (name === "extend" && this.isPython) this.store(object, ELEMENT, elementOf(first), line, {});
    else if (name === "update" && this.isPython) this.update(object, call);
    else if (/^set(?:default)?$/.test(name) && terms.length === 2)
      this.store(object, textIn(first) ?? ELEMENT, second, line, first.kind === "constant" ? {} : { key: first });
  }

  private update(target: Term, call: Call): void {
    for (const { term, name, spread } of call.given) {
      if (name !== undefined) this.store(target, name, term, call.line, {});
      else if (spread === "named") this.spreadInto(target, term, call.line);
    }
    for (const source of positionalOf(call)) {
      const isPairs = source.kind === "object" && source.isList;
      if (isPairs) this.store(target, ELEMENT, elementOf(elementOf(source)), call.line, { key: source });
      else this.spreadInto(target, source, call.line);
    }
  }

  private spreadInto(target: Term, source: Term, line: number): void {
    if (target.kind === "object") target.spreads.push(source);
    else if (source.kind !== "object") this.store(target, ELEMENT, memberOf(source, ELEMENT), line, { key: source });
    else {
      for (const { name, term, key } of source.stores ?? []) this.store(target, name, term, line, key ? { key } : {});
      for (const spread of source.spreads) if (spread !== source) this.spreadInto(target, spread, line);
    }
  }

  /** Undefined for a store that runs once, into something that this run of the function has made. */
  private keeperOf(target: Term): Fn | undefined {
    const { fn } = this;
    const root = rootOf(target);
    const made = root.kind === "object" ? root.madeIn : root.kind === "call" ? root.fn : undefined;
    const maker = root.kind === "instance" && isConstructor(fn) ? fn : (made ?? topOf(fn));
    return maker === fn && !this.isInLoop ? undefined : maker;
  }
}

export const isConstructor = ({ routine, term }: Fn): boolean =>
  /(?:^|\.)(?:constructor|__init__)$/.test(routine.name) || (!term.home && term.instance !== undefined);

export function append<Item>(list: Item[] | undefined, item: Item): Item[] {
  list?.push(item);
  return list ?? [item];
}

/** A variable may be used before what it is given has been read. Once the file is, each value learns of those uses. */
export function spreadUses({ functions, stores }: Summary): void {
  const choices = new Set<Term>();
  const note = (term: Term): void => void (term.kind === "choice" && choices.add(term));
  for (const { term, target } of stores) for (const each of [term, target]) note(each);
  for (const { calls, returns } of functions) {
    for (const { term } of returns) note(term);
    for (const { callee, given } of calls) for (const each of [callee, ...given.map(({ term }) => term)]) note(each);
  }
  for (const choice of choices) {
    for (const option of optionsOf(choice)) {
      if (option === NONE) continue;
      if (choice.isKept) option.isKept = true;
      if (choice.keptIn) option.keptIn = union(option.keptIn, choice.keptIn);
      if (choice.stores) option.stores = union(option.stores, choice.stores);
      if (choice.passed) option.passed = union(option.passed, choice.passed);
      if (choice.invoked) option.invoked = union(option.invoked, choice.invoked);
    }
  }
}

const union = <Item>(left: readonly Item[] | undefined, right: readonly Item[]): Item[] => [
  ...new Set([...(left ?? []), ...right]),
];
