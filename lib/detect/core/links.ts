/** Who calls a function, and to which calls it is handed. A file is linked only once something in it could be the answer. */
import { FRAMEWORKS } from "../../facts/frameworks.ts";
import type { CALL_BUCKETS } from "../findings.ts";
import { isUnknown, type Resolver } from "./resolver.ts";
import {
  type Call,
  ELEMENT,
  type Fn,
  type Given,
  memberOf,
  NONE,
  nameOf,
  newObject,
  type Store,
  type Term,
  type TermOf,
} from "./terms.ts";

/** A function as one of a call's arguments. */
export interface Handing {
  call: Call;
  at: number;
}

const MAX_WRAPPERS = 3;
/** More callers than this give a parameter data, and no service. */
const MAX_INJECTORS = 8;
/** How many functions may pass a service on. */
const MAX_INJECTIONS = 3;

/** A file without any of this defines no subclass. */
const DERIVES = /extends|inherits|prototype|class\s+\w+\s*\(/;

export class Links {
  private readonly linked = new Set<string>();
  private readonly searched = new Set<Fn>();
  private readonly direct = new Map<Fn, Call[]>();
  private readonly handed = new Map<Fn, Handing[]>();
  private readonly dependents = new Map<string, string[]>();
  /** By a method's name, its calls on something that a parameter holds. */
  private readonly onParameters = new Map<string, Call[]>();
  private readonly injections = new Map<Term, Term[]>();
  private readonly injectedCalls = new Map<Fn, Call[]>();
  private readonly subclassing = new Map<Term, Store[]>();
  private isWhole = false;

  constructor(readonly resolver: Resolver) {}

  linkAll(): void {
    for (const file of this.resolver.tree.sources.keys()) this.link(file);
    this.isWhole = true;
  }

  bucketOf({ callee }: Call): (typeof CALL_BUCKETS)[number] {
    const meanings = this.resolver.meanings(callee);
    if (callee.kind === "parameter") return "callback";
    if (meanings.length === 0 || meanings.some(isUnknown)) return "unresolved";
    return meanings.some(({ kind }) => kind === "function" || kind === "class") ? "own" : "external";
  }

  /** Those that name it, and those of a parameter that it is passed as. */
  callers(fn: Fn): Call[] {
    this.search(fn);
    const indirect = this.parametersHolding(fn).flatMap(({ invoked }) => invoked ?? []);
    return [...new Set([...(this.direct.get(fn) ?? []), ...indirect, ...this.callsByInjection(fn)])].sort(byPlace);
  }

  /**
   * What a member of a parameter may be, by what the known callers of its function give: a service or a module that is
   * injected. For a member of `this`, what a subclass defines. It may always be something else too.
   */
  injected(term: Term): Term[] {
    return this.injections.getOrInsertComputed(term, () => [
      ...new Set(this.resolver.meanings(term).flatMap((each) => this.givenFor(each, MAX_INJECTIONS))),
      ...(term.kind === "member" ? this.inSubclasses(term.object, term.name) : []).flatMap((store) =>
        this.resolver.meanings(store.term),
      ),
    ]);
  }

  /** What subclasses store under a name that a class does not define. */
  inSubclasses(instance: Term, name: string): Store[] {
    return this.resolver.storesOf(instance, name).length > 0 ? [] : this.overrides(instance, name);
  }

  isOverridden(instance: Term, name: string): boolean {
    return this.overrides(instance, name).length > 0;
  }

  /** Whether a call is sure to run one of the functions that its callee resolves to, as that is written. */
  isExact({ callee }: Call): boolean {
    const isPlain = (term: Term): boolean =>
      term.kind === "class" ||
      (term.kind === "function" && term.fn.decorators.every((each) => FRAMEWORKS.plainDecorators.test(nameOf(each))));
    const meanings = this.resolver.meanings(callee);
    if (callee.kind === "parameter" || meanings.length === 0 || !meanings.every(isPlain)) return false;
    return (
      callee.kind !== "member" ||
      !this.resolver.meanings(callee.object).some((each) => this.isOverridden(each, callee.name))
    );
  }

  /** In a class's own file and in those that import it. */
  private overrides(instance: Term, name: string): Store[] {
    const { resolver } = this;
    const { tree } = resolver;
    const file = instance.kind === "instance" ? instance.stores?.[0]?.fn.summary.file : undefined;
    if (file === undefined) return [];
    const subclassing = this.subclassing.getOrInsertComputed(instance, () => {
      return [file, ...tree.importersOf(file)]
        .flatMap((each) => (DERIVES.test(tree.text(each)) ? (tree.summary(each)?.stores ?? []) : []))
        .filter(
          ({ target }) =>
            target !== instance && target.kind === "instance" && resolver.lineage(target).includes(instance),
        );
    });
    return subclassing.filter((store) => store.name === name);
  }

  private givenFor(member: Term, depth: number): Term[] {
    if (depth === 0 || member.kind !== "outside" || member.root?.kind !== "parameter") return [];
    const { resolver } = this;
    const { root, path } = member;
    const names = path.split(".").slice(1);
    if (names.length === 0) return [];
    this.search(root.fn);
    const callers = this.direct.get(root.fn) ?? [];
    if (callers.length > MAX_INJECTORS) return [];
    let found = callers.toSorted(byPlace).flatMap((call) => resolver.meanings(argumentFor(call, root)));
    for (const name of names) found = found.flatMap((each) => resolver.members(each, name));
    return found.flatMap((each) => (isUnknown(each) ? this.givenFor(each, depth - 1) : [each]));
  }

  /** Only in the files that import its own, directly or not, and in those that they import. */
  private callsByInjection(fn: Fn): Call[] {
    if (!fn.term.home) return [];
    return this.injectedCalls.getOrInsertComputed(fn, () => {
      const { tree } = this.resolver;
      const name = fn.routine.name.replace(/.*\./, "");
      if (this.direct.has(fn) || !/^\w+$/.test(name)) return [];
      const dependents = new Set(this.dependentsOf(fn.summary.file));
      const isNear = (file: string): boolean =>
        dependents.has(file) || [...tree.importersOf(file)].some((each) => dependents.has(each));
      for (const file of this.isWhole ? [] : tree.sources.keys())
        if (isNear(file) && tree.text(file).includes(`.${name}(`)) this.link(file);
      const named = (this.onParameters.get(name) ?? []).filter((call) => isNear(call.fn.summary.file));
      return named.filter(({ callee }) => this.injected(callee).includes(fn.term));
    });
  }

  handings(fn: Fn): Handing[] {
    this.search(fn);
    return (this.handed.get(fn) ?? []).toSorted((a, b) => byPlace(a.call, b.call));
  }

  /** Whether no code can hold it but the calls that are known. */
  isClosed(fn: Fn): boolean {
    const { term, summary, routine } = fn;
    if (this.isPassedOutOfSight(fn)) return false;
    if (summary.language === "javascript") return !term.isKept;
    const { tree } = this.resolver;
    const isTopLevel = term.home === summary.scope && term.fn.decorators.length === 0;
    const isNamed = (file: string): boolean => file !== summary.file && tree.text(file).includes(routine.name);
    const isStored = summary.stores.some((store) => store.term === term && store.target !== summary.scope);
    return !term.isKept || (isTopLevel && !isStored && !this.dependentsOf(summary.file).some(isNamed));
  }

  /** The repository's functions that an argument is, holds in a list, or wraps. */
  functionsIn(term: Term, depth = 0): Fn[] {
    const held =
      term.kind === "object" ? term.stores?.filter(({ name }) => term.isList || /^(?:handler|fetch)$/.test(name)) : [];
    const inner = term.kind === "call" ? term.given : (held ?? []);
    const wrapped = depth < MAX_WRAPPERS ? inner.flatMap((each) => this.functionsIn(each.term, depth + 1)) : [];
    return [...this.resolver.meanings(term).flatMap((each) => (each.kind === "function" ? [each.fn] : [])), ...wrapped];
  }

  /** The files that import one, directly or not. */
  dependentsOf(file: string): string[] {
    return this.dependents.getOrInsertComputed(file, () => {
      const all = new Set([file]);
      for (const each of all) for (const importer of this.resolver.tree.importersOf(each)) all.add(importer);
      return [...all].sort();
    });
  }

  /** Whether one of the repository's functions is given it, and does more with it than to call it or pass it to another. */
  private isPassedOutOfSight(fn: Fn): boolean {
    const holders = this.parametersHolding(fn);
    const isTaken = (call: Call, given: Term | undefined): boolean =>
      this.resolver
        .functions(call.callee)
        .every(({ parameters }) => parameters.some((each) => argumentFor(call, each) === given));
    const isOwn = (call: Call): boolean => this.bucketOf(call) === "own";
    return (
      this.handings(fn).some(({ call, at }) => isOwn(call) && !isTaken(call, call.given[at]?.term)) ||
      holders.some((holder) => holder.isKept || holder.passed?.some((call) => !isOwn(call) || !isTaken(call, holder)))
    );
  }

  private parametersHolding(fn: Fn): Term[] {
    const holders = new Set<Term>();
    const follow = (call: Call, holds: (given: Term) => boolean): void => {
      for (const callee of this.resolver.functions(call.callee))
        for (const each of callee.parameters) if (holds(argumentFor(call, each))) holders.add(each);
    };
    for (const { call, at } of this.handed.get(fn) ?? []) follow(call, (given) => given === call.given[at]?.term);
    for (const holder of holders) for (const call of holder.passed ?? []) follow(call, (given) => given === holder);
    return [...holders];
  }

  /** Another file can reach a function only through imports, and beyond the first of them only by a name. */
  private search(fn: Fn): void {
    if (this.isWhole || this.searched.size === this.searched.add(fn).size) return;
    const { tree } = this.resolver;
    const { file } = fn.summary;
    this.link(file);
    if (!fn.term.isKept && !fn.term.home) return;
    const names = [fn.routine.name, ...fn.summary.stores.flatMap(({ term, name }) => (term === fn.term ? [name] : []))];
    const words = names.map((name) => name.replace(/\.(?:constructor|__init__)$/, "").replace(/.*\./, ""));
    const near = tree.importersOf(file);
    const isWholeExport = words.some((word) => /^(?:exports|default|<anonymous>)$/.test(word));
    for (const each of this.dependentsOf(file)) {
      const isNext = isWholeExport && near.has(each);
      if (isNext || words.some((word) => word !== "default" && word !== "exports" && tree.text(each).includes(word)))
        this.link(each);
    }
  }

  private link(file: string): void {
    if (this.linked.size === this.linked.add(file).size) return;
    for (const { calls } of this.resolver.tree.summary(file)?.functions ?? []) {
      for (const call of calls) {
        for (const fn of this.resolver.functions(call.callee)) this.direct.getOrInsertComputed(fn, () => []).push(call);
        const { callee } = call;
        if (
          callee.kind === "member" &&
          this.resolver.meanings(callee).some((each) => each.kind === "outside" && each.root)
        )
          this.onParameters.getOrInsertComputed(callee.name, () => []).push(call);
        for (const [at, { term }] of call.given.entries())
          for (const fn of new Set(term.kind === "constant" || term.kind === "text" ? [] : this.functionsIn(term)))
            this.handed.getOrInsertComputed(fn, () => []).push({ call, at });
      }
    }
  }
}

function byPlace(a: Call, b: Call): number {
  const [left, right] = [a.fn.summary.file, b.fn.summary.file];
  return left === right ? a.line - b.line : left < right ? -1 : 1;
}

/** What a call gives for a parameter. */
export function argumentFor(call: Call, parameter: TermOf<"parameter">): Term {
  const { fn, declared } = parameter;
  const { kind, variable } = declared;
  const positional = call.given.filter(({ name, spread }) => name === undefined && spread !== "named");
  // `Base.method(self, …)` names the instance too.
  if (fn.summary.language === "python" && fn.term.home && positional[0]?.term.kind === "instance")
    if (call.callee.kind === "member" && call.callee.object.kind === "class") positional.shift();
  const at = kind === "all" ? 0 : fn.parameters.filter((each) => each.declared.kind !== "all").indexOf(parameter);
  if (kind !== "positional" && kind !== "named") {
    const named = call.given.filter((each) => !positional.includes(each));
    const bundle = newObject(kind !== "named-rest");
    for (const { term, name = ELEMENT, spread } of kind === "named-rest" ? named : positional.slice(at)) {
      if (spread) bundle.spreads.push(term);
      else
        bundle.stores = [
          ...(bundle.stores ?? []),
          { name, term, target: bundle, facts: undefined, fn: call.fn, line: call.line, isInitial: true },
        ];
    }
    return bundle;
  }
  const byPosition = kind === "named" ? undefined : givenAt(positional, at);
  const byName = call.given.find(({ name }) => name === variable.name)?.term;
  const mapping = call.given.find((each) => each.spread === "named")?.term;
  return byName ?? byPosition ?? (mapping && memberOf(mapping, variable.name)) ?? parameter.initial ?? NONE;
}

/** After a spread, any later argument may stand at a position. */
function givenAt(positional: readonly Given[], at: number): Term | undefined {
  const first = positional.findIndex(({ spread }) => spread);
  if (first < 0 || first > at) return positional[at]?.term;
  const terms = positional.slice(first).map(({ term, spread }) => (spread ? memberOf(term, ELEMENT) : term));
  return terms.length === 1 ? terms[0] : { kind: "choice", options: terms.map((term) => ({ term, facts: undefined })) };
}
