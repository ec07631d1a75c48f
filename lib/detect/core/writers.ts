/** Whether a value may have been changed by code that its terms do not show. That stands in the way of a proof. */
import { FRAMEWORKS } from "../../facts/frameworks.ts";
import type { Links } from "./links.ts";
import { isReading } from "./mentions.ts";
import { fitsName, isUnknown } from "./resolver.ts";
import {
  type Call,
  ELEMENT,
  type Fn,
  factsFrom,
  isIndex,
  receiverOf,
  type Store,
  type Summary,
  type Term,
  textIn,
} from "./terms.ts";

interface Place {
  fn: Fn;
  line: number;
}

const { neutral, keeps, converts, harmless, pathJoins, formats, keys, values, entries, wrappers } = FRAMEWORKS;
const READ_ONLY = [neutral, keeps, converts, harmless, pathJoins, formats, keys, values, entries, wrappers];

/** `owner.name =`, `name[…] =` and `name.push(`. */
const WRITE =
  /(?:\b(\w+))?\.(\w+)\s*(?:\+|\|\||\?\?)?=(?![=>])|\b(\w+)(?:\[[^\]\n]{0,1000}\]\s*\+?=(?!=)|\.(?:push|unshift|append|extend|add|update|set|insert)\()/g;

const COMPUTED_WRITE = /(?:assign|merge|extend|update|setattr)\(|\]\s*=(?!=)/;
/** The kinds of term that are one object, and no name for another. */
const MADE = /^(?:object|instance|class|function)$/;

export class Writers {
  /** By file and by object, the stores that reach it through another term. */
  private readonly indirect = new Map<string, Map<Term, { store: Store }[]>>();
  private readonly writingImporters = new Map<string, string[]>();
  private byName: Map<string, Map<string, boolean>> | undefined;

  constructor(private readonly links: Links) {}

  /** Whether a field of this name is also written through another name for its object, or in another file. */
  isWrittenElsewhere(target: Term, name: string, summary: Summary): boolean {
    if (name === ELEMENT || isIndex(name)) return false;
    const { tree } = this.links.resolver;
    const isApart = (other: Term): boolean => other === target || MADE.test(other.kind);
    if (summary.stores.some((store) => store.name === name && !isApart(store.target))) return true;
    const importers = tree.importersOf(summary.file);
    const files = [...(this.writes().get(name) ?? [])];
    return files.some(([file, isOnlyOwn]) => file !== summary.file && (!isOnlyOwn || importers.has(file)));
  }

  /**
   * Whether a literal, or one member of it, may be changed by code that is given it or that reads it out of something
   * else. The calls through which it was followed are known not to.
   */
  isChangedAsAnother(object: Term, name: string | undefined, followed: readonly Call[]): boolean {
    const holders = (object.keptIn ?? []).flatMap(({ target, isInitial }) => (isInitial ? [target] : []));
    if ([object, ...holders].some((each) => this.isHandedOn(each, followed))) return true;
    const fn = object.kind === "object" ? object.madeIn : object.kind === "call" ? object.fn : undefined;
    if (fn && this.isWrittenAs(object, name, fn.summary)) return true;
    return (object.keptIn ?? []).some(({ target, name: held, fn: { summary } }) =>
      name === undefined || name === ELEMENT
        ? this.isWrittenElsewhere(target, held, summary)
        : this.isWrittenElsewhere(object, name, summary),
    );
  }

  isHandedOn({ passed = [] }: Term, followed: readonly Call[]): boolean {
    return passed.some((call) => !followed.includes(call) && this.mayChangeArguments(call));
  }

  /** Whether it is the value of a Python module's global, which another module may assign. */
  isReplacedGlobal({ keptIn = [] }: Term): boolean {
    return keptIn.some(({ target, name, fn: { summary } }) => {
      if (target !== summary.scope || summary.language !== "python") return false;
      const importers = this.links.resolver.tree.importersOf(summary.file);
      return [...(this.writes().get(name) ?? [])].some(([file, isOnlyOwn]) => !isOnlyOwn && importers.has(file));
    });
  }

  /** Whether a member of a class's instances is also set by a subclass, or by those that make one. */
  isSetFromOutside(instance: Term, name: string): boolean {
    if (instance.kind !== "instance") return false;
    const { links } = this;
    const made = [
      ...(instance.of.invoked ?? []),
      ...links.resolver.functions(instance.of).flatMap((fn) => links.callers(fn)),
    ];
    return (
      links.isOverridden(instance, name) || [instance.of, ...made].some((each) => storesUnder(each, name).length > 0)
    );
  }

  /** Whether the value that a check has seen, or what is read of it, may be another by the time it is used. */
  mayUndo(check: Place, term: Term, path: readonly string[], followed: readonly Call[]): boolean {
    if (term.kind === "choice" && term.isVolatile) return true;
    const reads: [Term, string][] = [];
    for (let read = readingIn(term); read; read = readingIn(read[0])) reads.push(read);
    let holder: Term | undefined = term;
    for (const name of path) {
      if (holder) reads.push([holder, name]);
      holder = holder?.members?.get(name);
    }
    const isHandedLater = ({ passed = [] }: Term): boolean =>
      passed.some(
        (call) =>
          call.fn === check.fn && isAfter(call, check) && !followed.includes(call) && this.mayChangeArguments(call),
      );
    // One element is one value, wherever it is moved to.
    return reads.some(
      ([object, name]) => name !== ELEMENT && (this.mayChangeAfter(object, name, check) || isHandedLater(object)),
    );
  }

  /** Whether an object's own terms show a write to a member that may run after a place. */
  mayChangeAfter(object: Term, name: string, { fn, line }: Place, except?: Store): boolean {
    if ((object.kind === "object" && object.spreads.length > 0) || (object.isReordered && isIndex(name))) return true;
    const stores = storesUnder(object, name);
    const mayFollow = (store: Store, at: number): boolean =>
      store.fn !== fn || (except ? at > stores.indexOf(except) && store.key !== undefined : store.line >= line);
    return stores.some((store, at) => !store.isInitial && mayFollow(store, at));
  }

  /** Through another term that resolves to it, in its own file or in one that imports that. */
  private isWrittenAs(object: Term, name: string | undefined, { file }: Summary): boolean {
    const { resolver } = this.links;
    const { tree } = resolver;
    const importers = this.writingImporters.getOrInsertComputed(file, () =>
      [...tree.importersOf(file)].filter((each) => COMPUTED_WRITE.test(tree.text(each))),
    );
    return [file, ...(object.isKept ? importers : [])].some((each) => {
      const byObject = this.indirect.getOrInsertComputed(each, () => {
        const stores = (tree.summary(each)?.stores ?? []).filter(({ target }) => !MADE.test(target.kind));
        const pairs = stores.flatMap((store) => resolver.meanings(store.target).map((meant) => ({ meant, store })));
        const made = stores.map((store) => ({ meant: resolver.origin(store.target), store }));
        return Map.groupBy([...pairs, ...made], ({ meant }) => meant);
      });
      return (
        byObject.get(object)?.some(({ store }) => isUnder(store, name) && !object.stores?.includes(store)) ?? false
      );
    });
  }

  /** A library can put nothing in an object unless it is given that too. */
  private mayChangeArguments(call: Call): boolean {
    const hasMore = call.given.filter(({ term }) => term.kind !== "constant").length > 1;
    const isKnown = (path: string): boolean => READ_ONLY.some((each) => each.test(path));
    return this.links.resolver.meanings(call.callee).some((each) => {
      if (each.kind !== "outside") return true;
      return !isKnown(each.path) && (isUnknown(each) || hasMore);
    });
  }

  /** By name, the files that write it, and whether they do so only in `this`. */
  private writes(): Map<string, Map<string, boolean>> {
    if (this.byName) return this.byName;
    const { tree } = this.links.resolver;
    this.byName = new Map();
    for (const file of tree.sources.keys()) {
      for (const [, owner, field, collection] of tree.text(file).matchAll(WRITE)) {
        const files = this.byName.getOrInsertComputed(field ?? collection ?? "", () => new Map());
        files.set(file, (files.get(file) ?? true) && (!field || owner === "this" || owner === "self"));
      }
    }
    return this.byName;
  }
}

/** Without a name, any store is. */
const isUnder = (store: Store, name = ELEMENT): boolean => store.key !== undefined || fitsName(store.name, name);

const storesUnder = ({ stores = [] }: Term, name: string): Store[] => stores.filter((store) => isUnder(store, name));

const isAfter = ({ line, facts }: Call, check: Place): boolean =>
  line > check.line || factsFrom(facts).some((fact) => fact.kind === "test" && fact.line === check.line);

/** The object and the name that a term reads. */
function readingIn(term: Term): [Term, string] | undefined {
  if (term.kind === "member") return [term.object, term.name];
  const name = term.kind === "call" && isReading(term) ? textIn(term.given[0]?.term) : undefined;
  return name === undefined ? undefined : [receiverOf(term as Call) as Term, name];
}
