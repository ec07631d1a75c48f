/** Turns a file's IR into terms, one function at a time. A function is read after the one around it. */
import { FRAMEWORKS } from "../../facts/frameworks.ts";
import { type Module, type Node, type NodeOf, NULL, type Routine, type Variable } from "../../source/ir.ts";
import type { PythonModule } from "../../source/python/lower/scopes.ts";
import { ANONYMOUS } from "../../source/sinks.ts";
import { append, Heap, spreadUses } from "./heap.ts";
import { noteIdioms } from "./idioms.ts";
import { adding, eitherOf, type State } from "./state.ts";
import {
  type Call,
  ELEMENT,
  elementOf,
  type Fn,
  type Given,
  instanceOf,
  type Language,
  memberOf,
  methodOf,
  NONE,
  nameOf,
  newObject,
  operator,
  optionsOf,
  rootOf,
  STRICT_NULL,
  type Summary,
  type Term,
  type TermOf,
  textIn,
} from "./terms.ts";
import { Variables } from "./variables.ts";

/** These give their first operand, as far as text is concerned. */
const TRANSPARENT = new Set(["str", "format", "enter", "async enter", "using", "default", "annotation"]);
/** Readers that give another value each time. */
const CONSUMES = /^(?:pop|shift|read)$/;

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
    const lists = { children: [], parameters: [], returns: [], calls: [], decorators: [] };
    const fn = { routine, summary, parent, entered: undefined, left: undefined, ...lists } as Omit<Fn, "term"> as Fn;
    fn.term = { kind: "function", fn };
    summary.functions.push(fn);
    parent?.children.push(fn);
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
  spreadUses(summary);
  return summary;
}

class Reader extends Heap {
  private self: Term;
  /** The variables from which an array pattern takes one element after another. */
  private readonly patterns = new Map<Variable, Term>();
  /** The first of each call that only looks something up. */
  private readonly lookups = new Map<Term, Map<string, Call>>();

  constructor(
    private readonly file: FileState,
    made: Pending,
  ) {
    super(made.fn, file.variables, made.state);
    this.self = made.self;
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
      case "variable": {
        const list = this.patterns.get(node.variable);
        return list ? elementOf(list) : this.variables.read(node.variable, this.state, this.fn);
      }
      case "global":
        return this.global(node.name);
      case "assign":
        return this.assign(node);
      case "function": {
        const fn = this.file.newFn(node.routine, this.fn);
        // A function with a name, or one in a loop, may run before or after any assignment.
        const isTimely = !this.isInLoop && node.routine.name.endsWith(ANONYMOUS);
        const values = isTimely ? this.variables.captured(this.state) : new Map();
        this.file.pending.push({ fn, state: { values, facts: this.state.facts }, self: this.self });
        return fn.term;
      }
      case "object":
        return this.fill({ ...newObject(node.kind !== "object" && node.kind !== "dict"), madeIn: this.fn }, node);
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
        return this.sequence(node.steps);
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

  private sequence(steps: readonly Node[]): Term {
    const [first, otherwise] = steps;
    // Python's loops come paired with their `else`.
    if (!this.isPython || first?.op !== "loop" || steps.length !== 2)
      return steps.reduce((_: Term, step) => this.evaluate(step), NONE);
    this.loop(first, otherwise);
    return NONE;
  }

  private assign({ variable, value, line }: NodeOf<"assign">): Term {
    // A decorated class is taken for the class.
    if (variable.name === "<class>" && value.op === "primitive" && value.name === "unknown") return NONE;
    if (!this.isPython && value.op === "primitive" && value.name === "iterate") {
      this.patterns.set(variable, this.evaluate(value.operands[0] as Node));
      return NONE;
    }
    const given = this.evaluate(value);
    // Another module may set one of Python's globals, so each has a term of its own.
    const term: Term = given === NONE && this.isPython && !this.fn.parent ? { kind: "constant", value: null } : given;
    const isDefault =
      this.isPython && (value.op === "constant" || (value.op === "variable" && value.variable.name === ""));
    const parameter = this.fn.parameters.find(({ declared }) => declared.variable === variable);
    const isFirst = parameter && !parameter.initial && this.state.facts === this.fn.entered && !this.isInLoop;
    if (isDefault && isFirst && this.fn.calls.length === 0 && line <= this.fn.routine.line) {
      parameter.initial = term;
      this.variables.pass(variable);
    } else this.write(variable, term);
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

  private call(node: NodeOf<"call">, evaluated?: Given[]): Term {
    const { line } = node;
    let callee = this.evaluate(node.callee);
    let given: Given[] =
      evaluated ?? node.arguments.map(({ value, name, spread }) => ({ term: this.evaluate(value), name, spread }));
    const [first, second] = given.map(({ term }) => term);
    if (callee.kind === "global" && callee.name === "require" && first) return this.import(first, "require");
    if (this.isPython && first && isDefinition(node.arguments[0]?.value, first)) {
      (first.kind === "function" ? first.fn : first).decorators.push(callee);
      first.isKept = true;
      return first;
    }
    if (!this.isPython && callee.kind === "member" && (callee.name === "call" || callee.name === "apply")) {
      given = callee.name === "call" ? given.slice(1) : second ? [{ term: second, spread: "positional" }] : [];
      callee = first && isBorrowed(callee.object) ? memberOf(first, callee.object.name) : callee.object;
    }
    const { fn } = this;
    const call: Call = { kind: "call", callee, given, isNew: node.isNew === true, fn, line, facts: this.state.facts };
    fn.calls.push(call);
    for (const each of new Set([callee, ...optionsOf(callee)]))
      if (each !== NONE) each.invoked = append(each.invoked, call);
    const terms = given.map(({ term }) => term);
    for (const each of new Set([...terms, ...terms.flatMap(optionsOf)]))
      if (each.kind !== "constant") each.passed = append(each.passed, call);
    if (terms.includes(this.self) && this.self !== NONE)
      for (const each of [...terms, callee.kind === "member" ? callee.object : NONE])
        if (each.kind === "function") each.home ??= this.self;
    if (leavesProcess(callee)) {
      this.leave("throw", NONE, line);
      this.howLeft = "exits";
    }
    this.noteChanges(call);
    if (terms.some(({ kind }) => kind !== "constant") || FRAMEWORKS.names.assertions.test(methodOf(call) ?? ""))
      this.state.facts = adding(this.state.facts, { kind: "returned", call, fn, line });
    else if (callee.kind === "member" && FRAMEWORKS.readers.has(callee.name) && !CONSUMES.test(callee.name)) {
      const key = JSON.stringify(terms.map((each) => each.kind === "constant" && each.value));
      return this.lookups.getOrInsertComputed(callee, () => new Map()).getOrInsert(key, call);
    }
    return call;
  }

  private primitive(node: NodeOf<"primitive">): Term {
    const { name, line } = node;
    if (name === "class") return this.isPython ? this.pythonClass(node) : this.javascriptClass(node);
    if (name === "matches") return this.matches(node);
    const operands = node.operands.map((each) => this.evaluate(each));
    const [first = NONE, second = NONE, third = NONE] = operands;
    if (TRANSPARENT.has(name) || name === "postponed annotation") return first;
    switch (name) {
      case "await":
        if (first.kind === "call" && node.operands[0]?.op === "call") first.isAwaited = true;
        return first;
      case "yield":
        // A coroutine's runner sends back what is yielded, and any other caller what it likes.
        if (first !== NONE) first.isKept = true;
        return { kind: "choice", options: [{ term: first, facts: undefined }], isPartial: true };
      case "+=":
        // Python extends a list in place.
        if (first.kind === "object") this.store(first, ELEMENT, elementOf(second), line, {});
        return { kind: "text", parts: operands, line };
      case "===":
      case "!==":
        return operator(name, ...operands.map((each, at) => (node.operands[at] === NULL ? STRICT_NULL : each)));
      case "concat":
        return { kind: "text", parts: operands, line };
      case "iterate":
        return elementOf(first);
      case "unpack":
        return second.kind === "constant" && second !== NONE ? memberOf(first, `${second.value}`) : elementOf(first);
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

  /** A `case` that only compares holds if one of its comparisons does. */
  private matches({ operands }: NodeOf<"primitive">): Term {
    const leaves = (node: Node): Node[] => (node.op === "sequence" ? node.steps.flatMap(leaves) : [node]);
    const terms = operands.flatMap(leaves).map((leaf) => this.evaluate(leaf));
    const isPlain = terms.every((term) => term.kind === "operator" && term.name === "==");
    if (!isPlain) return operator("matches", terms.at(-1) ?? NONE);
    return { kind: "choice", options: terms.map((term) => ({ term, facts: undefined })) };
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

/** As `Array.prototype.push` and `[].push` are, when they are called on another value. */
function isBorrowed(method: Term): method is TermOf<"member"> {
  const owner = method.kind === "member" ? method.object : NONE;
  if (owner.kind === "object") return !owner.stores;
  return owner.kind === "member" && owner.name === "prototype" && owner.object.kind === "global";
}

/** Something of the file's own that has the name of such a function is not one. */
function leavesProcess(callee: Term): boolean {
  const { kind } = rootOf(callee);
  const isOutside = kind !== "function" && (kind !== "parameter" || callee.kind === "member");
  return isOutside && FRAMEWORKS.exits.test(nameOf(callee));
}

/** Whether a call's argument is a `def` or a `class` written in place, which only a decorator's is. */
function isDefinition(node: Node | undefined, term: Term): term is TermOf<"function" | "class"> {
  if (node?.op !== "function" && node?.op !== "sequence" && node?.op !== "call") return false;
  return term.kind === "class" || (term.kind === "function" && !term.fn.routine.name.endsWith(ANONYMOUS));
}
