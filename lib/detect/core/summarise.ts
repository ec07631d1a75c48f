/** Turns a file's IR into terms, one function at a time. A function is read after the one around it. */
import { FRAMEWORKS } from "../../facts/frameworks.ts";
import type { Module, Node, NodeOf, Routine } from "../../source/ir.ts";
import type { PythonModule } from "../../source/python/lower/scopes.ts";
import { ANONYMOUS } from "../../source/sinks.ts";
import { Control } from "./control.ts";
import { noteIdioms } from "./idioms.ts";
import { adding, eitherOf, type State } from "./state.ts";
import {
  type Call,
  ELEMENT,
  type Fn,
  type Given,
  instanceOf,
  type Language,
  memberOf,
  NONE,
  nameOf,
  newObject,
  operator,
  optionsOf,
  type Store,
  type Summary,
  type Term,
  type TermOf,
  textIn,
} from "./terms.ts";
import { Variables } from "./variables.ts";

/** These give their first operand, as far as text is concerned. */
const TRANSPARENT = new Set([
  "await",
  "str",
  "format",
  "enter",
  "async enter",
  "using",
  "default",
  "annotation",
  "yield",
]);
const APPENDS = new Set(["push", "unshift", "append", "appendleft", "add", "insert"]);

interface Pending {
  fn: Fn;
  /** Where it was made. */
  state: State;
  self: Term;
}

class FileState {
  readonly variables: Variables;
  readonly pending: Pending[] = [];
  readonly shared = new Map<string, Term>();

  constructor(readonly summary: Summary) {
    this.variables = new Variables(summary.module);
  }

  newFn(routine: Routine, parent: Fn | undefined): Fn {
    const { summary } = this;
    const lists = { parameters: [], returns: [], calls: [], decorators: [] };
    const fn = { routine, summary, parent, entered: undefined, left: undefined, ...lists } as Omit<Fn, "term"> as Fn;
    fn.term = { kind: "function", fn };
    summary.functions.push(fn);
    return fn;
  }
}

export function summarise(file: string, language: Language, module: Module): Summary {
  const summary: Summary = {
    file,
    language,
    module,
    functions: [],
    scope: newObject(),
    stores: [],
    decorators: new Map(),
    stars: [],
  };
  const shared = new FileState(summary);
  const state = { values: new Map(), facts: undefined };
  shared.pending.push({ fn: shared.newFn(module.top, undefined), state, self: NONE });
  for (const each of shared.pending) {
    new Reader(shared, each).run();
    noteIdioms(each.fn);
  }
  return summary;
}

class Reader extends Control {
  private self: Term;
  private readonly isPython: boolean;
  /** The first of each call that only looks something up. */
  private readonly lookups = new Map<Term, Map<string, Call>>();

  constructor(
    private readonly file: FileState,
    made: Pending,
  ) {
    super(made.fn, file.variables, made.state);
    this.self = made.self;
    this.isPython = file.summary.language === "python";
  }

  run(): void {
    const { fn, file } = this;
    const { routine, summary } = fn;
    const first = file.pending.length;
    fn.entered = this.state.facts;
    if (fn.parent) this.bindParameters();
    else this.bindModule();
    this.evaluate(routine.body);
    this.leave("return", NONE, routine.endLine);
    const exits = fn.returns.map(({ facts }) => facts);
    fn.left = eitherOf(exits, fn, routine.line);
    for (const { term } of fn.returns) if (term !== NONE) term.isKept = true;
    if (!fn.parent && this.isPython)
      for (const [name, variable] of (summary.module as PythonModule).globals)
        this.store(summary.scope, name, this.variables.all(variable), routine.line, { isInitial: true });
    // A function with a name may be called before its place, or after any later check.
    for (const { fn: inner, state } of file.pending.slice(first)) {
      if (inner.routine.name.endsWith(ANONYMOUS)) continue;
      const called = [...(inner.term.invoked ?? []), ...(inner.term.passed ?? [])].map(({ facts }) => facts);
      const facts = called.length > 0 ? eitherOf(called, fn, inner.routine.line) : state.facts;
      state.facts = fn.parent && adding(fn.entered, { kind: "weak", facts, fn, line: routine.line });
    }
  }

  private bindModule(): void {
    const { routine, summary } = this.fn;
    if (this.isPython) return;
    const exports = newObject();
    this.store(summary.scope, "exports", exports, 1, { isInitial: true });
    for (const variable of [...routine.parameters.map((each) => each.variable), routine.receiver ?? []].flat()) {
      const isExports = /exports|this/.test(variable.name);
      this.write(
        variable,
        isExports ? exports : variable.name === "module" ? summary.scope : this.global(variable.name),
      );
    }
  }

  private bindParameters(): void {
    const { fn } = this;
    const { routine, term } = fn;
    const home = term.home?.kind === "object" && term.home.prototypeOf ? instanceOf(term.home.prototypeOf) : term.home;
    const decorators = fn.decorators.map(nameOf);
    const hasSelf = this.isPython && home?.kind === "instance" && !decorators.includes("staticmethod");
    if (routine.receiver) {
      this.self = home ?? instanceOf(term);
      this.write(routine.receiver, this.self);
    }
    for (const [at, declared] of routine.parameters.entries()) {
      if (hasSelf && at === 0 && declared.kind === "positional") {
        this.write(declared.variable, decorators.includes("classmethod") ? home.of : home);
        continue;
      }
      const type = declared.annotation && this.evaluate(declared.annotation);
      const parameter: Term = { kind: "parameter", fn, declared, type };
      fn.parameters.push(parameter);
      this.write(declared.variable, parameter);
    }
  }

  protected evaluate(node: Node): Term {
    switch (node.op) {
      case "constant":
        return node.value === null ? NONE : { kind: "constant", value: node.value };
      case "variable":
        return this.variables.read(node.variable, this.state);
      case "global":
        return this.global(node.name);
      case "assign":
        return this.assign(node);
      case "function": {
        const fn = this.file.newFn(node.routine, this.fn);
        // A function with a name, or one in a loop, may run before or after any assignment.
        const isTimely = this.loops === 0 && node.routine.name.endsWith(ANONYMOUS);
        const values = isTimely ? this.variables.captured(this.state, node.routine.line) : new Map();
        this.file.pending.push({ fn, state: { values, facts: this.state.facts }, self: this.self });
        return fn.term;
      }
      case "object":
        return this.fill(newObject(node.kind !== "object" && node.kind !== "dict"), node);
      case "get":
        return this.get(this.evaluate(node.object), this.evaluate(node.key), node.line);
      case "set":
        return this.set(this.evaluate(node.object), this.evaluate(node.key), this.evaluate(node.value), node.line);
      case "call":
        return this.call(node);
      case "import":
        return this.import(this.evaluate(node.specifier), node.form);
      case "primitive":
        return this.primitive(node);
      case "sequence":
        return node.steps.reduce((_: Term, step) => this.evaluate(step), NONE);
      case "branch":
        return this.branch(node);
      case "loop":
        this.loop(node);
        return NONE;
      case "try":
        this.attempt(node);
        return NONE;
      case "block":
        this.block(node);
        return NONE;
      case "exit":
        this.leave(node.kind, this.evaluate(node.value), node.line);
        return NONE;
    }
  }

  private assign({ variable, value, line }: NodeOf<"assign">): Term {
    // A decorated class is taken for the class.
    if (variable.name === "<class>" && value.op === "primitive" && value.name === "unknown") return NONE;
    const term = this.evaluate(value);
    const isDefault =
      this.isPython && (value.op === "constant" || (value.op === "variable" && value.variable.name === ""));
    const parameter = this.fn.parameters.find(({ declared }) => declared.variable === variable);
    const isFirst = parameter && !parameter.initial && this.state.facts === this.fn.entered && this.loops === 0;
    if (isDefault && isFirst && this.fn.calls.length === 0 && line <= this.fn.routine.line) parameter.initial = term;
    else this.write(variable, term);
    return term;
  }

  private global(name: string): Term {
    const from = this.file.summary;
    return this.file.shared.getOrInsertComputed(name, () => ({ kind: "global", name, from }));
  }

  private import(name: Term, form: string): Term {
    const [specifier, from] = [textIn(name), this.file.summary];
    if (specifier === undefined) return operator("unknown");
    const make = (): Term => ({ kind: "import", specifier, form, from });
    const term = this.file.shared.getOrInsertComputed(`${form} ${specifier}`, make);
    if (form === "star") from.stars.push(term);
    return term;
  }

  private get(object: Term, key: Term, line: number): Term {
    if (key.kind !== "constant") return object === NONE ? NONE : { kind: "member", object, name: ELEMENT, key };
    const member = memberOf(object, `${key.value}`);
    if (member.kind === "member") member.line ??= line;
    return this.state.values.get(member) ?? member;
  }

  private set(target: Term, key: Term, term: Term, line: number): Term {
    if (key.kind !== "constant") return this.store(target, ELEMENT, term, line, { key });
    const name = `${key.value}`;
    if (name === "prototype" && term.kind === "object") term.prototypeOf = target;
    this.store(target, name, term, line, {});
    const isAlone = (this.variables.setCounts.get(name) ?? 0) < 2 || term.kind === "object" || term.kind === "function";
    const now: Term = isAlone ? term : { kind: "choice", options: [{ term, facts: undefined }], isPartial: true };
    if (target !== NONE) this.state.values.set(memberOf(target, name), now);
    return term;
  }

  private store(holder: Term, name: string, term: Term, line: number, more: Pick<Store, "key" | "isInitial">): Term {
    const onPrototype = holder.kind === "member" && holder.name === "prototype";
    const target = onPrototype ? instanceOf(holder.object) : holder;
    if (target === NONE) return term;
    const store: Store = { name, term, target, facts: this.state.facts, fn: this.fn, line, ...more };
    // What a choice stands for is written to as well.
    for (const each of new Set([target, ...optionsOf(target)]))
      if (each !== NONE) each.stores = append(each.stores, store);
    this.file.summary.stores.push(store);
    if (term !== NONE) term.isKept = true;
    if (term.kind === "function") term.home ??= target;
    return term;
  }

  private fill<Target extends Term>(target: Target, { members, line }: NodeOf<"object">): Target {
    for (const { key, value, spread } of members) {
      const [name, term] = [key && this.evaluate(key), this.evaluate(value)];
      if (spread && target.kind === "object") target.spreads.push(term);
      else if (name?.kind === "constant") this.store(target, `${name.value}`, term, line, { isInitial: true });
      else this.store(target, ELEMENT, term, line, { isInitial: true, ...(name && { key: name }) });
    }
    return target;
  }

  private call(node: NodeOf<"call">, evaluated?: Given[]): Term {
    const { line } = node;
    let callee = this.evaluate(node.callee);
    let given: Given[] =
      evaluated ?? node.arguments.map(({ value, name, spread }) => ({ term: this.evaluate(value), name, spread }));
    const [first, second] = given.map(({ term }) => term);
    if (callee.kind === "global" && callee.name === "require" && first) return this.import(first, "require");
    if (this.isPython && first && isDefinition(node.arguments[0]?.value, first)) {
      (first.kind === "function" ? first.fn : first).decorators.push(callee);
      return first;
    }
    if (!this.isPython && callee.kind === "member" && (callee.name === "call" || callee.name === "apply")) {
      given = callee.name === "call" ? given.slice(1) : second ? [{ term: second, spread: "positional" }] : [];
      callee = callee.object;
    }
    const { fn } = this;
    const call: Call = { kind: "call", callee, given, isNew: node.isNew === true, fn, line, facts: this.state.facts };
    fn.calls.push(call);
    for (const each of optionsOf(callee)) if (each !== NONE) each.invoked = append(each.invoked, call);
    const terms = given.map(({ term }) => term);
    for (const each of terms.flatMap(optionsOf)) if (each.kind !== "constant") each.passed = append(each.passed, call);
    if (terms.includes(this.self) && this.self !== NONE)
      for (const each of [...terms, callee.kind === "member" ? callee.object : NONE])
        if (each.kind === "function") each.home ??= this.self;
    this.noteEffects(call, terms);
    if (terms.some(({ kind }) => kind !== "constant"))
      this.state.facts = adding(this.state.facts, { kind: "returned", call, fn, line });
    else if (callee.kind === "member" && FRAMEWORKS.readers.has(callee.name)) {
      const key = JSON.stringify(terms.map((each) => each.kind === "constant" && each.value));
      return this.lookups.getOrInsertComputed(callee, () => new Map()).getOrInsert(key, call);
    }
    return call;
  }

  private noteEffects(call: Call, terms: Term[]): void {
    const { callee, given, line } = call;
    const name = nameOf(callee);
    if (FRAMEWORKS.exits.test(name)) {
      this.leave("throw", NONE, line);
      this.howLeft = "exits";
    }
    const [first = NONE, second = NONE] = terms;
    if (name === "Object.assign") for (const each of terms.slice(1)) this.spreadInto(first, each, line);
    if (callee.kind !== "member" || callee.object.kind === "import" || callee.object.kind === "global") return;
    const { object } = callee;
    if (APPENDS.has(callee.name))
      for (const { term, spread } of given)
        this.store(object, ELEMENT, spread ? memberOf(term, ELEMENT) : term, line, {});
    else if (callee.name === "extend" && this.isPython) this.store(object, ELEMENT, memberOf(first, ELEMENT), line, {});
    else if (callee.name === "update" && this.isPython && first !== NONE) this.spreadInto(object, first, line);
    else if (/^set(?:default)?$/.test(callee.name) && terms.length === 2)
      this.store(object, textIn(first) ?? ELEMENT, second, line, first.kind === "constant" ? {} : { key: first });
  }

  private spreadInto(target: Term, source: Term, line: number): void {
    if (target.kind === "object") target.spreads.push(source);
    else if (source.kind !== "object") this.store(target, ELEMENT, memberOf(source, ELEMENT), line, { key: source });
    else for (const { name, term } of source.stores ?? []) this.store(target, name, term, line, {});
  }

  private primitive(node: NodeOf<"primitive">): Term {
    const { name, line } = node;
    if (name === "class") return this.isPython ? this.pythonClass(node) : this.javascriptClass(node);
    const operands = node.operands.map((each) => this.evaluate(each));
    const [first = NONE, second = NONE, third = NONE] = operands;
    if (TRANSPARENT.has(name) || name === "postponed annotation") return first;
    switch (name) {
      case "concat":
      case "+=":
        return { kind: "text", parts: operands, line };
      case "iterate":
        return memberOf(first, ELEMENT);
      case "unpack":
        return memberOf(first, second.kind === "constant" && second !== NONE ? `${second.value}` : ELEMENT);
      case "item":
        return second.kind === "operator" && second.name === "slice"
          ? operator("slice", first)
          : this.get(first, second, line);
      case "set item":
        return this.set(first, second, third, line);
      case "append":
        return this.store(first, ELEMENT, second, line, {});
      case "super-get":
        return memberOf(operator("super", this.self), textIn(second) ?? ELEMENT);
      case "constructed":
        return this.self;
      case "export-all":
        if (first.kind === "object") first.spreads.push(second);
        return NONE;
      case "either":
        return { kind: "choice", options: operands.map((term) => ({ term, facts: undefined })) };
      case "global-object":
        return this.global("globalThis");
      case "eval":
        return this.call({ op: "call", callee: { op: "global", name, line }, arguments: [], line }, [{ term: first }]);
      case "escape":
        for (const [at, each] of node.operands.entries()) this.file.summary.decorators.set(each, operands[at] as Term);
        for (const each of operands) if (each !== NONE) each.isKept = true;
        return NONE;
      default:
        return operator(name === "not" ? "!" : name, ...operands);
    }
  }

  private javascriptClass({ operands: [made, base, methods, statics] }: NodeOf<"primitive">): Term {
    const construct = this.evaluate(made as Node) as TermOf<"function">;
    const bases = [this.evaluate(base as Node)].filter((each) => each !== NONE);
    const name = construct.fn.routine.name.replace(/\.?constructor$/, "");
    const term: Term = { kind: "class", name, bases, construct, decorators: [] };
    construct.home = this.fill(instanceOf(term), methods as NodeOf<"object">);
    return this.fill(term, statics as NodeOf<"object">);
  }

  private pythonClass({ operands: [name, sure, unsure, , header] }: NodeOf<"primitive">): Term {
    const parents = (header as NodeOf<"call">).arguments.filter((each) => each.name === undefined);
    const bases = parents.map(({ value }) => this.evaluate(value));
    const term: Term = { kind: "class", name: textIn(this.evaluate(name as Node)) ?? "", bases, decorators: [] };
    for (const names of [sure, unsure]) this.fill(instanceOf(term), names as NodeOf<"object">);
    return term;
  }
}

function append<Item>(list: Item[] | undefined, item: Item): Item[] {
  list?.push(item);
  return list ?? [item];
}

/** Whether a call's argument is a `def` or a `class` written in place, which only a decorator's is. */
function isDefinition(node: Node | undefined, term: Term): term is TermOf<"function" | "class"> {
  if (node?.op !== "function" && node?.op !== "sequence" && node?.op !== "call") return false;
  return term.kind === "class" || (term.kind === "function" && !term.fn.routine.name.endsWith(ANONYMOUS));
}
