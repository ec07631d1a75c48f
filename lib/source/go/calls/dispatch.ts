/**
 * Rapid type analysis (Bacon and Sweeney, 1996), narrowed as Go's linker narrows it: a method is live once a value of
 * its type may be in an interface, and live code asks for its name through an interface that the type may implement.
 * Methods match by name and by their numbers of parameters and results. Reflection can take a value apart, so a type
 * escapes with all that it is made of.
 */
import { GO_FACTS } from "../../../facts/go.ts";
import type { Step } from "../../../graph/solver.ts";
import type { Site } from "../../calls/graph.ts";
import { Steps } from "../../calls/steps.ts";
import type { GoRoutine } from "../read/unit.ts";
import type { Members } from "./members.ts";
import { isExportedKey, type Type, type TypeOf } from "./types.ts";

/** A type that has escaped, and where. */
interface Candidate {
  type: Type;
  site: Site;
  keys: ReadonlySet<string>;
  isOpen: boolean;
}

/** An interface, as `key/parameters/results` for each method. */
interface Demand {
  id: string;
  methods: readonly { key: string; arity: string }[];
}

/** A call of one method of an interface. With no site, the standard library makes it. */
interface Ask {
  key: string;
  demand: Demand;
  site: Site | undefined;
}

interface Asked {
  /** Every candidate that has the method, and those whose method nothing has yet been seen to call. */
  all: Candidate[];
  waiting: Set<Candidate>;
  asks: Map<string, Ask>;
  /** The asks, for any method, whose interfaces have this one as their rarest. Only its candidates can meet them. */
  anchored: Ask[];
  /** The waiting candidates that may have methods which are not seen, and so may meet any ask. */
  open: Set<Candidate>;
  byName?: Site;
}

export interface Sink {
  enter(routine: GoRoutine, step: Step, site: Site): void;
  later(site: Site, action: () => void): void;
}

const arityOf = (type: Type): string =>
  type.kind === "function" ? `${type.parameters.length}/${type.results.length}` : "";

function standardDemand(listed: readonly string[]): Demand {
  const methods = listed.map((each) => ({
    key: each.slice(0, each.indexOf("/")),
    arity: each.slice(each.indexOf("/") + 1),
  }));
  return { id: listed.join(), methods };
}

const ERROR = ["error:", "Error/0/1"];

export class Dispatch {
  private readonly escaped = new Set<Type>();
  private readonly byKey = new Map<string, Asked>();
  private readonly demands = new Map<Type, Demand>();
  private readonly standard = new Set<string>();
  private readonly interfaces: TypeOf<"interface">[] = [];
  private readonly work: (() => void)[] = [];
  /** Where any exported method of any escaped type may be called. */
  private anyExported: Site | undefined;

  constructor(
    readonly members: Members,
    private readonly sink: Sink,
  ) {
    this.askAsStandard(ERROR);
  }

  /** Does what the calls before it left to do. `site` is blamed for the types that were lost meanwhile. */
  settle(site: Site): void {
    const { lost } = this.members.resolver;
    while (this.work.length > 0 || lost.length > 0) {
      for (const type of lost.splice(0)) this.escape(type, site);
      for (const action of this.work.splice(0)) action();
    }
  }

  escape(first: Type, site: Site): void {
    const { resolver } = this.members;
    const pending = [first];
    for (const type of pending) {
      if (this.escaped.has(type)) continue;
      this.escaped.add(type);
      if (type.kind === "named") pending.push(resolver.definitionOf(type.declaration));
      if (type.kind === "named" || (type.kind === "struct" && type.embedded.length > 0))
        this.work.push(() => this.admit(type, site));
      if ("element" in type) pending.push(type.element);
      if (type.kind === "map") pending.push(type.key);
      if (type.kind === "tuple") pending.push(...type.items);
      if (type.kind === "function") pending.push(...type.parameters, ...type.results);
      if (type.kind === "interface") this.interfaces.push(type as TypeOf<"interface">);
      if ("fields" in type)
        for (const field of type.kind === "struct" || this.anyExported ? type.fields : type.embedded)
          pending.push(resolver.typeOfField(field));
    }
  }

  ask(key: string, through: TypeOf<"interface"> | undefined, site: Site): void {
    if (through) {
      this.demand(key, this.demandOf(through), site);
      return;
    }
    const asked = this.asked(key);
    if (asked.byName) return;
    asked.byName = site;
    for (const { type } of asked.all) this.work.push(() => this.invoke(type, key, Steps.dispatch, site, true));
    asked.waiting.clear();
  }

  /** Live code calls a method of one of the standard library's types, which may be an interface. */
  askStandard(path: string, type: string, key: string, site: Site): void {
    const listed =
      path === "builtin" ? ERROR : GO_FACTS.packages[path]?.interfaces.find(([name]) => name === `${type}:`);
    const demand = listed && standardDemand(listed.slice(1));
    if (demand?.methods.some((each) => each.key === key)) this.demand(key, { ...demand, id: `own ${demand.id}` }, site);
  }

  /** A package of the standard library is linked, with all that it imports. Each may call through its interfaces. */
  linkStandard(path: string): void {
    if (this.standard.has(path)) return;
    this.standard.add(path);
    for (const listed of GO_FACTS.packages[path]?.interfaces ?? []) this.askAsStandard(listed);
    for (const each of GO_FACTS.packages[path]?.imports ?? []) this.linkStandard(each);
  }

  /** Unseen code may call any exported method of whatever has escaped, or will. */
  callAnyExported(site: Site): void {
    if (this.anyExported) return;
    this.anyExported = site;
    for (const key of [...this.byKey.keys()].filter(isExportedKey)) this.ask(key, undefined, site);
    for (const field of this.interfaces.flatMap(({ fields }) => fields))
      this.escape(this.members.resolver.typeOfField(field), site);
  }

  /** Calls one type's method. When the caller does not know its signature, the types in that escape. */
  invoke(type: Type, key: string, step: Step, site: Site, isBlind: boolean): void {
    const { methods, interfaces, opaque, types } = this.members.select(type, key);
    for (const method of methods) this.sink.enter(method, step, site);
    for (const through of interfaces) this.ask(key, through, site);
    if (opaque.some(({ kind }) => kind === "unknown")) this.ask(key, undefined, site);
    if (isBlind) for (const each of types) this.escape(each, site);
  }

  private asked(key: string): Asked {
    return this.byKey.getOrInsertComputed(key, () => ({
      all: [],
      waiting: new Set(),
      asks: new Map(),
      anchored: [],
      open: new Set(),
    }));
  }

  private demandOf(through: TypeOf<"interface">): Demand {
    return this.demands.getOrInsertComputed(through, () => {
      const methods = Array.from(this.members.methodSetOf(through).signatures, ([key, type]) => ({
        key,
        arity: arityOf(type),
      }));
      return {
        id: `own ${methods
          .map(({ key, arity }) => `${key}/${arity}`)
          .sort()
          .join()}`,
        methods,
      };
    });
  }

  private askAsStandard(listed: readonly string[]): void {
    const demand = standardDemand(listed.slice(1));
    for (const { key } of demand.methods) this.demand(key, demand, undefined);
  }

  private demand(key: string, demand: Demand, site: Site | undefined): void {
    const asked = this.asked(key);
    if (asked.asks.has(demand.id)) return;
    const ask = { key, demand, site };
    asked.asks.set(demand.id, ask);
    const load = ({ all, anchored }: Asked): number => all.length + anchored.length;
    const anchor = demand.methods
      .map((each) => this.asked(each.key))
      .reduce((a, b) => (load(b) < load(a) ? b : a), asked);
    anchor.anchored.push(ask);
    for (const candidate of asked.waiting.size <= anchor.all.length ? asked.waiting : [...anchor.all, ...asked.open])
      this.match(candidate, ask);
  }

  private admit(type: Type, site: Site): void {
    if (this.members.resolver.underlying(type).kind === "interface") return;
    const candidate = { type, site, ...this.members.methodKeysOf(type) };
    for (const key of candidate.keys) {
      const asked = this.asked(key);
      asked.all.push(candidate);
      if (isExportedKey(key)) asked.byName ??= this.anyExported;
      if (asked.byName) {
        this.invoke(type, key, Steps.dispatch, asked.byName, true);
        continue;
      }
      asked.waiting.add(candidate);
      if (candidate.isOpen) asked.open.add(candidate);
    }
    for (const key of candidate.keys) {
      const { asks, anchored } = this.asked(key);
      for (const ask of candidate.isOpen ? asks.values() : anchored) this.match(candidate, ask);
    }
  }

  /** The standard library's turn comes later, so that a witness shows the program's own call where there is one. */
  private match(candidate: Candidate, { key, demand: { methods }, site }: Ask): void {
    const { type, keys, isOpen } = candidate;
    const { waiting, open } = this.asked(key);
    if (!waiting.has(candidate)) return;
    if (!isOpen && !methods.every((each) => keys.has(each.key))) return;
    const fits = (each: Demand["methods"][number]): boolean => {
      if (!keys.has(each.key)) return true;
      const { types, opaque } = this.members.select(type, each.key);
      return opaque.length > 0 || types.some((one) => one.kind === "unknown" || arityOf(one) === each.arity);
    };
    if (!methods.every(fits)) return;

    const call = (): void => {
      open.delete(candidate);
      if (!waiting.delete(candidate)) return;
      this.work.push(() =>
        this.invoke(type, key, site ? Steps.dispatch : Steps.callback, site ?? candidate.site, false),
      );
    };
    if (site) call();
    else this.sink.later(candidate.site, call);
  }
}
