/** The values that a test could say something about. A test of one field says nothing of its neighbours. */
import { FRAMEWORKS } from "../../facts/frameworks.ts";
import { ANONYMOUS } from "../../source/sinks.ts";
import type { Resolver } from "./resolver.ts";
import { type Call, ELEMENT, type Fact, factsFrom, methodOf, receiverOf, type Term } from "./terms.ts";

const MAX_MENTIONS = 80;

export class Mentions {
  /** For each term, the facts seen so far that mention it. */
  readonly tested = new Map<Term, Fact[]>();
  private readonly known = new Map<Term, ReadonlySet<Term>>();
  private readonly parts = new Map<Term, Term[]>();
  private readonly seen = new Set<Fact>();

  constructor(private readonly resolver: Resolver) {}

  /** It looks no further than the terms for which `stops` holds. */
  of(test: Term, stops?: (term: Term) => boolean): ReadonlySet<Term> {
    const known = stops ? undefined : this.known.get(test);
    if (known) return known;
    const all = new Set([test]);
    for (const each of all)
      if (all.size < MAX_MENTIONS && !stops?.(each))
        for (const part of this.parts.getOrInsertComputed(each, this.partsOf)) all.add(part);
    if (!stops) this.known.set(test, all);
    return all;
  }

  note(latest: Fact | undefined): void {
    const lists = [latest];
    for (const list of lists) {
      for (const fact of factsFrom(list)) {
        if (this.seen.size === this.seen.add(fact).size) break;
        if (fact.kind === "either") lists.push(...fact.arms);
        else if (fact.kind === "weak") lists.push(fact.facts);
        else
          for (const each of this.of(fact.kind === "test" ? fact.test : fact.call))
            this.tested.getOrInsertComputed(each, () => []).push(fact);
      }
    }
  }

  isNeutral({ callee }: Call): boolean {
    return this.resolver.paths(callee).some((path) => FRAMEWORKS.neutral.test(path));
  }

  private readonly partsOf = (term: Term): Term[] => {
    switch (term.kind) {
      case "member": {
        const { object, name, key } = term;
        const isMade = object.kind === "call" && !isReading(object);
        if (name === "length") return isMade && isChecker(object) ? [object] : [];
        const isPart = isMade || (!key && (name === ELEMENT || /^\d+$/.test(name)));
        return [...(key ? [key] : []), ...(isPart ? [object] : [])];
      }
      case "call": {
        if (methodOf(term) === "hasOwnProperty") return term.given.map((each) => each.term);
        if (isReading(term) || this.isNeutral(term)) return [];
        const receiver = receiverOf(term);
        return [...(receiver ? [receiver] : []), ...term.given.map((each) => each.term)];
      }
      case "text":
        return term.parts;
      case "operator":
        return term.operands;
      case "choice":
        return term.options.map((each) => each.term);
      case "function":
        return term.fn.routine.name.endsWith(ANONYMOUS) ? term.fn.returns.map((each) => each.term) : [];
      case "object":
        return (term.stores ?? []).flatMap((each) => (each.isInitial || term.isList ? [each.term] : []));
      default:
        return [];
    }
  };
}

/** As `args.get("name")` is. */
export const isReading = (call: Call): boolean =>
  FRAMEWORKS.readers.has(methodOf(call) ?? "") && (call.given[0]?.term.kind ?? "constant") === "constant";

const isChecker = ({ callee }: Call): boolean =>
  callee.kind === "function" || (callee.kind === "member" && FRAMEWORKS.names.validators.test(callee.name));
