/**
 * What a term may stand for, across files: a function, a class, an object, a constant, or something outside the
 * repository. It never looks at a function's callers, so the answer does not depend on which files have been read.
 */
import { posix } from "node:path";
import { FRAMEWORKS } from "../../facts/frameworks.ts";
import { ANONYMOUS } from "../../source/sinks.ts";
import {
  type Call,
  ELEMENT,
  type Fn,
  instanceOf,
  methodOf,
  NONE,
  nameOf,
  positionalOf,
  receiverOf,
  type Store,
  type Summary,
  type Term,
  type TermOf,
} from "./terms.ts";
import type { Tree } from "./tree.ts";

const MAX_MEANINGS = 12;
const MAX_DEPTH = 60;
const MAX_PATH = 120;

export class Resolver {
  private readonly known = new Map<Term, Term[]>();
  private readonly made = new Map<string, Term>();
  private depth = 0;

  constructor(readonly tree: Tree) {}

  meanings(term: Term): Term[] {
    const known = this.known.get(term);
    if (known) return known;
    if (this.depth > MAX_DEPTH) return [this.outside("?")];
    // A term that is part of itself adds nothing to itself.
    this.known.set(term, []);
    this.depth++;
    const all = [...new Set(this.resolve(term))];
    this.depth--;
    const found = all.length > MAX_MEANINGS ? [...all.slice(0, MAX_MEANINGS), this.outside("?")] : all;
    this.known.set(term, found);
    return found;
  }

  /** The ways to what it may be outside the repository. */
  paths(term: Term): string[] {
    return this.meanings(term).flatMap((each) => (each.kind === "outside" ? [each.path] : []));
  }

  /** The repository's functions that a call of it runs. */
  functions(term: Term): Fn[] {
    return this.meanings(term).flatMap((each) => {
      if (each.kind === "function") return [each.fn];
      if (each.kind !== "class") return [];
      if (each.construct) return this.functions(each.construct);
      return this.storesOf(instanceOf(each), "__init__").flatMap((store) => this.functions(store.term));
    });
  }

  /** The term that made a value, where it is only passed on through imports and fields that are written once. */
  origin(term: Term, depth = 0): Term {
    const holders = term.kind === "member" && term.name !== ELEMENT ? this.meanings(term.object) : [];
    const name = term.kind === "member" ? term.name : "";
    const isOpen = (each: Term): boolean =>
      (each.kind === "object" && each.spreads.length > 0) || (each.stores?.some(({ key }) => key) ?? false);
    if (holders.some(isOpen)) return term;
    const [only, ...others] =
      term.kind === "import"
        ? this.imported(term)
        : term.kind === "choice" && !term.isPartial
          ? term.options.map((option) => option.term)
          : holders.flatMap((each) =>
              each.kind === "module"
                ? this.moduleMember(each, name)
                : this.storesOf(each, name).map((store) => store.term),
            );
    return only && others.length === 0 && depth < MAX_MEANINGS ? this.origin(only, depth + 1) : term;
  }

  /** An object, and those whose members it shows: its class's bases, its prototype, what was spread into it. */
  lineage(thing: Term): Term[] {
    const all = new Set([thing]);
    for (const each of all) {
      const next: Term[] = [];
      if (each.kind === "object") next.push(...each.spreads.flatMap((spread) => this.meanings(spread)));
      const owner = each.kind === "instance" ? each.of : each;
      if (each.kind === "class" && !each.construct) next.push(instanceOf(each));
      if (owner.kind === "class")
        for (const base of owner.bases.flatMap((one) => this.meanings(one)))
          next.push(each === owner ? base : base.kind === "outside" ? this.result(base) : instanceOf(base));
      if (each.kind === "instance") {
        const prototypes = owner.stores?.filter(({ name }) => name === "prototype") ?? [];
        next.push(...prototypes.flatMap(({ term }) => this.meanings(createdFrom(term))));
        if (owner.kind !== "class" && owner.kind !== "function")
          next.push(
            ...this.meanings(owner).map((one) => (one.kind === "outside" ? this.result(one) : instanceOf(one))),
          );
      }
      for (const one of next) all.add(one);
    }
    return [...all];
  }

  /** What is stored under a name, as far up the lineage as the first that defines it. */
  storesOf(thing: Term, name: string): Store[] {
    const found: Store[] = [];
    for (const each of this.lineage(thing)) {
      const own = each.stores?.filter((store) => fitsName(store.name, name)) ?? [];
      found.push(...own);
      if (name !== ELEMENT && own.some((store) => store.name === name && store.term.kind === "function")) break;
    }
    return found;
  }

  members(thing: Term, name: string): Term[] {
    if (thing.kind === "outside") return [this.outsideMember(thing, name)];
    if (thing.kind === "module") return this.moduleMember(thing, name).flatMap((term) => this.meanings(term));
    if (name === "prototype") return [instanceOf(thing)];
    const stored = this.storesOf(thing, name).flatMap(({ term }) => this.meanings(term));
    if (stored.length > 0) return stored;
    const inherited = this.lineage(thing).flatMap((each) =>
      each.kind === "outside" ? [this.outsideMember(each, name)] : [],
    );
    return inherited.length > 0 ? inherited : [this.outside(`?.${name}`)];
  }

  /** The terms that a Python module has under a name. */
  moduleMember({ path }: TermOf<"module">, name: string, seen = new Set<string>()): Term[] {
    const summary = this.tree.summary(this.tree.pythonFile(path) ?? "");
    const child = this.tree.pythonChild(path, name);
    const own = summary?.scope.stores?.filter((store) => store.name === name).map(({ term }) => term) ?? [];
    // `from . import child` in a package's own file names the child.
    const isImport = own.every(
      (term) => term.kind === "member" && term.name === name && this.namesModule(term.object, path),
    );
    if (child && isImport) return [this.module(child)];
    return own.length > 0 ? own : summary && seen.size < seen.add(path).size ? this.starred(summary, name, seen) : [];
  }

  /** The terms that an import gives. */
  imported({ specifier, form, from }: TermOf<"import">): Term[] {
    if (from.language === "python") {
      const name = form === "package" ? specifier.replace(/\..*/, "") : specifier;
      const path = this.tree.pythonAt(name, from.file);
      return [path ? this.module(path) : this.outside(name.startsWith(".") ? "?" : name)];
    }
    const [file] = this.tree.scriptsAt(specifier, posix.dirname(`/${from.file}`));
    const scope = this.tree.summary(file ?? "")?.scope;
    if (!scope) return [this.outside(file || specifier.startsWith(".") ? "?" : specifier.replace(/^node:/, ""))];
    const all = scope.stores?.filter(({ name }) => name === "exports").map(({ term }) => term) ?? [];
    const exports = all.filter((each, at) => at > 0 || all.length === 1 || each.stores);
    const defaults = exports.flatMap((each) => each.stores?.filter(({ name }) => name === "default") ?? []);
    return form === "default" && defaults.length > 0 ? defaults.map(({ term }) => term) : exports;
  }

  private namesModule(term: Term, path: string): boolean {
    return term.kind === "import" && this.tree.pythonAt(term.specifier, term.from.file) === path;
  }

  private starred({ stars }: Summary, name: string, seen: Set<string>): Term[] {
    return stars
      .flatMap((star) => this.meanings(star))
      .flatMap((each) => (each.kind === "module" ? this.moduleMember(each, name, seen) : []));
  }

  private resolve(term: Term): Term[] {
    switch (term.kind) {
      case "constant":
        return term === NONE || term.value === false ? [] : [term];
      case "choice":
        return term.options.flatMap((option) => this.meanings(option.term));
      case "import":
        return this.imported(term).flatMap((each) => this.meanings(each));
      case "global":
        return this.global(term);
      case "member": {
        const written = term.object.stores?.filter(({ name }) => name === term.name && name !== ELEMENT) ?? [];
        const own = written.flatMap((store) => this.meanings(store.term));
        const found = this.meanings(term.object).flatMap((each) => this.members(each, term.name));
        return own.length > 0 ? [...own, ...found.filter((each) => !isUnknown(each))] : found;
      }
      case "call":
        return this.called(term);
      case "parameter": {
        const { values, isExact } = givenInPlace(term);
        const given = values.flatMap((each) => this.meanings(each));
        if (isExact && given.length > 0) return given;
        const types = term.type ? this.meanings(term.type) : [];
        const classes = types.filter(({ kind }) => kind === "class").map(instanceOf);
        const outside = types.flatMap((each) =>
          each.kind === "outside" && /[./]/.test(each.path) ? [this.result(each)] : [],
        );
        const path = `?${term.declared.variable.name}`;
        return classes.length > 0 ? classes : [{ kind: "outside", path, root: term }, ...outside, ...given];
      }
      case "operator":
        if (term.name === "getter") return this.functions(term.operands[0] ?? NONE).flatMap((fn) => this.returned(fn));
        if (term.name === "super" || term.name === "parent") return this.parents(term.operands[0] ?? NONE);
        // Python's paths are joined with a slash.
        if (term.name === "/" && this.paths(term.operands[0] ?? NONE).some((path) => path.startsWith("pathlib.")))
          return [this.outside("pathlib.Path().joinpath()")];
        return [this.outside("?")];
      default:
        return [term];
    }
  }

  private global({ name, from }: TermOf<"global">): Term[] {
    const own = this.starred(from, name, new Set()).flatMap((each) => this.meanings(each));
    const stars = from.stars.flatMap((star) => this.paths(star));
    return own.length > 0 ? own : [name, ...stars.map((path) => `${path}.${name}`)].map((path) => this.outside(path));
  }

  private parents(term: Term): Term[] {
    return this.meanings(term).flatMap((each) => this.lineage(each).slice(1, 2));
  }

  private called(call: Call): Term[] {
    const [first = NONE, second = NONE] = positionalOf(call);
    if (methodOf(call) === "bind" && call.given.length < 2) return this.meanings(receiverOf(call) as Term);
    return this.meanings(call.callee).flatMap((callee) => {
      if (callee.kind === "class" || (callee.kind === "function" && call.isNew)) return [instanceOf(callee)];
      if (callee.kind === "function") {
        // A helper that imports for a compiler gives what it is given.
        if (FRAMEWORKS.wrappers.test(callee.fn.routine.name)) return this.meanings(first);
        return this.returned(callee.fn);
      }
      if (callee.kind !== "outside") return [this.outside("?()")];
      if (callee.path === "super") return this.parents(second);
      return FRAMEWORKS.wrappers.test(callee.path) ? this.meanings(first) : [this.result(callee)];
    });
  }

  private returned({ returns }: Fn): Term[] {
    return returns.flatMap(({ term }) => this.meanings(term));
  }

  private outsideMember(thing: TermOf<"outside">, name: string): Term {
    if (name === "default" || (name === "promises" && !isUnknown(thing))) return thing;
    const path = /^(?:globalThis|global)$/.test(thing.path) ? name : `${thing.path}.${name}`;
    return this.outside(path.length > MAX_PATH ? `?.${name}` : path, thing.root);
  }

  private result({ path }: TermOf<"outside">): Term {
    return this.outside(path.length > MAX_PATH ? "?()" : `${path}()`);
  }

  private outside(path: string, root?: Term): Term {
    if (root) return { kind: "outside", path, root };
    return this.made.getOrInsertComputed(path, () => ({ kind: "outside", path }));
  }

  private module(path: string): Term {
    return this.made.getOrInsertComputed(`\0${path}`, () => ({ kind: "module", path }));
  }
}

/** What `Object.create(base)` shows the members of. */
const createdFrom = (term: Term): Term =>
  term.kind === "call" && nameOf(term.callee) === "Object.create" ? (positionalOf(term)[0] ?? term) : term;

/**
 * What a function that wraps a module is given. It is called once where it is written, which is exact, or is the
 * factory that such a function calls.
 */
function givenInPlace(parameter: TermOf<"parameter">): { values: Term[]; isExact: boolean } {
  const { fn, declared } = parameter;
  const { invoked = [], passed = [], isKept } = fn.term;
  const at = (call: Call): Term[] => {
    const given = call.given[fn.parameters.indexOf(parameter)];
    return given && !call.given.some(({ spread }) => spread) ? [given.term] : [];
  };
  const isInPlace = !isKept && fn.routine.name.endsWith(ANONYMOUS) && fn.summary.language === "javascript";
  const [only, other] = [...invoked, ...passed];
  if (!isInPlace || !only || other || declared.kind !== "positional") return { values: [], isExact: false };
  if (invoked.length > 0) return { values: at(only), isExact: true };
  const wrapper = only.callee.kind === "function" && only.callee.fn.routine.name.endsWith(ANONYMOUS) && only.callee.fn;
  const factory = wrapper ? wrapper.parameters[positionalOf(only).indexOf(fn.term)] : undefined;
  return { values: factory?.invoked?.flatMap(at) ?? [], isExact: false };
}

export const isUnknown = (term: Term): boolean => term.kind === "outside" && term.path.startsWith("?");

/** Whether what was stored under one name may be read by another. */
export const fitsName = (stored: string, wanted: string): boolean =>
  stored === wanted || wanted === ELEMENT || (stored === ELEMENT && /^\d+$/.test(wanted));
