/**
 * Judges the facts at a place by what they say of one value. A sound guard on that very value makes it safe. A check
 * that can be run is run on the family's probes, and leaves those that pass. Any other check on it leaves a doubt.
 */
import { FRAMEWORKS } from "../../facts/frameworks.ts";
import { avoids, findsEach, isAnchored, isWhole, takesAnything } from "./expressions.ts";
import type { Family } from "./family.ts";
import { argumentFor } from "./links.ts";
import { probe } from "./probing.ts";
import type { Program } from "./program.ts";
import {
  type Call,
  type Fact,
  type Fn,
  methodOf,
  NONE,
  nameOf,
  optionsOf,
  positionalOf,
  receiverOf,
  type Term,
  type TermOf,
} from "./terms.ts";
import { both, type Check, doubted, either, OPEN, type Verdict } from "./verdict.ts";

const MAX_HELPERS = 3;
const EQUALS = new Map(
  Object.entries({ "===": true, "==": true, is: true, "!==": false, "!=": false, "is not": false }),
);

export interface Setting {
  program: Program;
  family: Family;
  /** The operation is harmed by an object, and by no text. */
  wantsObject: boolean;
  /** Whether a term lies between the value and the operation. Tests of it have been judged there. */
  isBehind(term: Term): boolean;
  /** Is told of each helper that is read. */
  touch(fn: Fn): void;
}

type At = Omit<Check, "kind">;

export class Guards {
  /** The value, if the code ever names it, and what holds it. */
  private readonly exact: Term | undefined;
  private readonly holders = new Map<Term, readonly string[]>();
  private readonly subjects: Term[];
  /** Of the facts that mention any of those. */
  private serials: number[] = [];
  private earliest = 0;
  private readonly lists = new Map<Fact, Verdict>();
  /** For failing and for holding. */
  private readonly choices = [new Map<Term, Verdict>(), new Map<Term, Verdict>()];

  constructor(
    private readonly setting: Setting,
    term: Term,
    path: readonly string[],
    private readonly depth = 0,
  ) {
    let each: Term | undefined = term;
    for (const [at, name] of path.entries()) {
      if (each) this.holders.set(each, path.slice(at));
      each = each?.members?.get(name);
    }
    this.exact = each;
    this.subjects = [...this.holders.keys(), ...(each ? [each] : [])];
  }

  judge(facts: Fact | undefined): Verdict {
    const { mentions } = this.setting.program;
    mentions.note(facts);
    this.serials = this.subjects.flatMap((each) => mentions.tested.get(each) ?? []);
    this.earliest = Math.min(...this.serials);
    return this.list(facts);
  }

  private list(latest: Fact | undefined): Verdict {
    const fresh: Fact[] = [];
    let fact = latest;
    for (; fact && fact.serial >= this.earliest && !this.lists.has(fact); fact = fact.before)
      if (this.mayMatter(fact)) fresh.push(fact);
    let verdict = (fact && this.lists.get(fact)) ?? OPEN;
    for (const each of fresh.reverse()) {
      this.lists.set(each, verdict);
      if (!verdict.isSafe) verdict = both(verdict, this.one(each));
      this.lists.set(each, verdict);
    }
    return verdict;
  }

  /** A test of a flag may stand for the tests that set it. */
  private mayMatter(fact: Fact): boolean {
    if (fact.kind === "weak" || (fact.kind === "test" && fact.test.kind !== "member")) return true;
    const from = fact.kind === "either" ? (fact.before?.serial ?? 0) : fact.serial - 1;
    return this.serials.some((serial) => from < serial && serial <= fact.serial);
  }

  private one(fact: Fact): Verdict {
    const { fn, line } = fact;
    if (fact.kind === "either") return either(fact.arms.map((arm) => this.list(arm)));
    if (fact.kind === "weak") return doubted(this.list(fact.facts));
    if (fact.kind === "test") return this.holds(fact.test, fact.holds, { effect: fact.effect, fn, line });
    if (!this.isAbout(fact.call)) return OPEN;
    const at: At = { effect: "throws", fn, line };
    const own = this.inHelpers(fact.call, at, (inner, helper) => inner.judge(helper.left));
    const name = nameOf(fact.call.callee);
    const isAssertion = /assert|ensure|validate|verify|check|schema.*parse|relative_to$/i.test(name);
    return own ?? (isAssertion ? doubt(at) : OPEN);
  }

  private isAbout(test: Term, subjects = this.subjects): boolean {
    const { program, isBehind } = this.setting;
    const isIn = (mentioned: ReadonlySet<Term>): boolean => subjects.some((each) => mentioned.has(each));
    const stops = (term: Term): boolean => isBehind(term) && !subjects.includes(term);
    return isIn(program.mentions.of(test)) && isIn(program.mentions.of(test, stops));
  }

  private readonly isIt = (term: Term): boolean => {
    if (term === this.exact) return true;
    if (term.kind === "choice") {
      const options = optionsOf(term).filter(({ kind }) => kind !== "constant");
      return options.length === 1 && this.isIt(options[0] as Term);
    }
    if (term.kind !== "call" || this.setting.wantsObject) return false;
    if (FRAMEWORKS.same.has(methodOf(term) ?? "") && term.given.length === 0)
      return this.isIt(receiverOf(term) as Term);
    return /^(?:String|str)$/.test(nameOf(term.callee)) && this.isIt(positionalOf(term)[0] ?? NONE);
  };

  private holds(test: Term, isTrue: boolean, at: At): Verdict {
    if (test.kind !== "choice") return this.decide(test, isTrue, at);
    const known = this.choices[+isTrue] as Map<Term, Verdict>;
    if (!known.has(test)) known.set(test, OPEN).set(test, this.decide(test, isTrue, at));
    return known.get(test) as Verdict;
  }

  private decide(test: Term, isTrue: boolean, at: At): Verdict {
    if (this.isIt(test)) return isTrue ? OPEN : safe("empty", at);
    if (this.holders.has(test)) return OPEN;
    if (test.kind === "choice") return this.anyOf(test.options, isTrue, at, (facts) => this.list(facts));
    if (test.kind === "operator" && test.name === "!") return this.holds(test.operands[0] ?? NONE, !isTrue, at);
    if (test.kind === "call") return this.call(test, isTrue, at);
    if (!this.isAbout(test)) return OPEN;
    if (test.kind === "operator") return this.operator(test, isTrue, at);
    if (test.kind !== "member") return OPEN;
    if (test.key && this.isIt(test.key)) return this.among(test.object, isTrue, at);
    return test.object.kind === "call" && !this.isConversion(test.object) ? this.examined(test.object, at) : OPEN;
  }

  private anyOf(options: TermOf<"choice">["options"], isTrue: boolean, at: At, judge: Guards["judge"]): Verdict {
    const possible = options.filter(({ term, facts }) => {
      if (term.kind === "constant") return Boolean(term.value) === isTrue;
      return !(facts?.kind === "test" && facts.test === term && facts.holds !== isTrue);
    });
    return either(possible.map(({ term, facts }) => both(judge(facts), this.holds(term, isTrue, at))));
  }

  private operator(test: TermOf<"operator">, isTrue: boolean, at: At): Verdict {
    const [left = NONE, right = NONE] = test.operands;
    const isMember = test.name === "in" || test.name === "not in";
    const equals = EQUALS.get(test.name);
    if (isMember && this.isIt(left)) return this.among(right, isTrue === (test.name === "in"), at);
    const [side, other] = left.kind === "constant" ? [right, left] : [left, right];
    const listed = side.kind === "call" && methodOf(side) === "indexOf" && this.isIt(positionalOf(side)[0] ?? NONE);
    if (listed) {
      const ifAbsent = probe(this.setting.program, test, (term) => term === side, -1);
      return ifAbsent === undefined
        ? doubt(at)
        : this.among(receiverOf(side) as Term, Boolean(ifAbsent) !== isTrue, at);
    }
    if (equals !== undefined) {
      const isEqual = equals === isTrue;
      if (side.kind === "operator" && side.name === "typeof") return this.typed(side, other, isEqual, at);
      if (this.isIt(side) || this.isIt(other)) {
        const isFixed = this.isFixed(this.isIt(side) ? other : side);
        return isEqual ? (isFixed ? safe("constant", at) : doubt(at)) : OPEN;
      }
      if (other.kind === "constant" && (other.value === null || typeof other.value === "boolean"))
        return this.holds(side, isEqual === Boolean(other.value), at);
    }
    const probed = this.probed(test, isTrue, at);
    if (probed) return probed;
    if (side.kind === "call" && !this.isConversion(side) && !this.isAboutIt(side)) return this.examined(side, at);
    const isSearch = side.kind === "call" && /^(?:indexOf|find|search|count)$/.test(methodOf(side) ?? "");
    const rulesOutOne = equals !== undefined && equals !== isTrue && other.kind === "constant" && !isSearch;
    const isOrder = /^[<>]=?$/.test(test.name) && (this.isIt(side) || this.isIt(other));
    return rulesOutOne || isOrder || /^(?:instanceof|typeof)$/.test(test.name) || !this.isAboutIt(test)
      ? OPEN
      : doubt(at);
  }

  private typed({ operands: [value = NONE] }: TermOf<"operator">, type: Term, isEqual: boolean, at: At): Verdict {
    if (!this.isIt(value) || type.kind !== "constant") return OPEN;
    const isHarmless = this.setting.wantsObject
      ? isEqual === (type.value !== "object")
      : isEqual && /^(?:number|boolean|undefined|bigint)$/.test(`${type.value}`);
    return isHarmless ? safe("type", at) : OPEN;
  }

  private call(call: Call, isTrue: boolean, at: At): Verdict {
    const { program, family, wantsObject } = this.setting;
    const [method = "", receiver = NONE, [first = NONE, second = NONE]] = [
      methodOf(call),
      receiverOf(call),
      positionalOf(call),
    ];
    if (!this.isAbout(call) && first !== this.exact) return OPEN;
    const paths = program.resolver.paths(call.callee);
    if (paths.includes("isinstance") && this.isIt(first) && isTrue)
      return program.resolver.paths(second).some((path) => FRAMEWORKS.numberTypes.test(path)) ? safe("type", at) : OPEN;
    if (method === "hasOwnProperty" && this.isIt(first)) return this.among(receiver, isTrue, at);
    if (/^(?:some|every)$/.test(method) || paths.some((path) => /^(?:any|all)$/.test(path))) return doubt(at);
    if (!this.isAbout(call)) return OPEN;
    const own = this.inHelpers(call, at, (inner, { returns }) =>
      inner.anyOf(returns, isTrue, at, (facts) => inner.judge(facts)),
    );
    if (own) return own;
    if (this.isConversion(call)) return OPEN;
    if (isTrue && family.guards.some((rule) => paths.some((path) => rule.calls.test(path)) && this.fits(call, rule)))
      return safe(nameOf(call.callee).replace(/.*\./, ""), at);
    const isNumber = paths.some((path) => FRAMEWORKS.numberTests.test(path)) && this.isIt(first);
    if (isNumber || (FRAMEWORKS.characterTests.has(method) && this.isIt(receiver)))
      return isTrue ? safe("characters", at) : OPEN;
    if (/^(?:includes|has)$/.test(method) && this.isIt(first)) return this.among(receiver, isTrue, at);
    if (paths.includes("Object.hasOwn") && this.isIt(second)) return this.among(first, isTrue, at);
    const match = program.expressions.matchIn(call);
    if (
      match &&
      this.isIt(match.subject) &&
      !wantsObject &&
      !(method === "search" && call.fn.summary.language !== "python")
    ) {
      const isSound = isTrue ? isWhole(match) && avoids(match, family.special) : findsEach(match, family.special);
      if (isSound && !/[gy]/.test(match.flags)) return safe("pattern", at);
      const isLoose = takesAnything(match) && (family.anywhere || !match.source.startsWith("^"));
      if (isTrue && (isLoose || !isAnchored(match))) return OPEN;
    }
    const isRouting =
      /^starts[wW]ith$/.test(method) && isTrue && receiver.kind === "member" && first.kind === "constant";
    if (isRouting && family.anywhere && this.isIt(receiver)) return OPEN;
    if (!isTrue && FRAMEWORKS.names.lookups.test(method) && !match) return OPEN;
    const isCheck = this.isAboutIt(call) || match || FRAMEWORKS.names.validators.test(nameOf(call.callee));
    return this.probed(call, isTrue, at) ?? (isCheck ? doubt(at) : OPEN);
  }

  private fits(call: Call, { argument, madeBy, when }: Family["guards"][number]): boolean {
    const { program } = this.setting;
    const isMade = (term: Term): boolean =>
      !madeBy ||
      optionsOf(term).every(
        (each) => each.kind === "call" && program.resolver.paths(each.callee).some((path) => madeBy.test(path)),
      );
    const isOnIt = program.select(call, argument).some(({ term }) => term === this.exact && isMade(term));
    return isOnIt && (!when || program.meets(call, when));
  }

  private among(collection: Term, isMember: boolean, at: At): Verdict {
    if (!isMember) return OPEN;
    const { resolver, writers } = this.setting.program;
    let made = resolver.origin(collection);
    if (
      made.kind === "call" &&
      resolver.paths(made.callee).some((path) => /^(?:Set|set|frozenset|Object\.(?:keys|freeze))$/.test(path))
    )
      made = made.stores ? NONE : resolver.origin(positionalOf(made)[0] ?? NONE);
    const isFixed =
      made.kind === "object" &&
      made.spreads.length === 0 &&
      !writers.isHandedOn(made, (call) => call.line === at.line) &&
      (made.stores ?? []).every((store) => store.isInitial && !store.key && (!made.isList || this.isFixed(store.term)));
    return isFixed ? safe("allow-list", at) : doubt(at);
  }

  private isFixed(term: Term): boolean {
    return this.setting.program.resolver.origin(term).kind === "constant";
  }

  private isAboutIt(test: Term): boolean {
    return this.exact !== undefined && this.isAbout(test, [this.exact]);
  }

  /** Whether a call gives text or parts of its argument, so that the mere fact of a result says nothing. */
  private isConversion(call: Call): boolean {
    const { resolver, spelling } = this.setting.program;
    const { converts, decodes, keeps, harmless, converting, same, keeping } = FRAMEWORKS;
    const method = methodOf(call) ?? "";
    if (converting.has(method) || same.has(method) || keeping.has(method) || /^replace/.test(method)) return true;
    const isKnown = (path: string): boolean => [converts, decodes, keeps, harmless].some((each) => each.test(path));
    return spelling.partsOf(call) !== undefined || resolver.paths(call.callee).some(isKnown);
  }

  /** For a result of which only a part is tested. */
  private examined(call: Call, at: At): Verdict {
    const own = this.inHelpers(call, at, (inner, { returns }) => {
      const isChecked = returns.some(({ facts }) => inner.judge(facts) !== OPEN);
      return isChecked ? doubt(at) : OPEN;
    });
    return own ?? (this.isAboutIt(call) || FRAMEWORKS.names.validators.test(nameOf(call.callee)) ? doubt(at) : OPEN);
  }

  private probed(test: Term, isTrue: boolean, at: At): Verdict | undefined {
    const { program, family, wantsObject } = this.setting;
    if (wantsObject || !this.isAboutIt(test)) return undefined;
    const results = family.probes.map(({ text }) => probe(program, test, this.isIt, text));
    if (results.includes(undefined)) return undefined;
    const failing = results.reduce(
      (bits: number, result, bit) => (Boolean(result) === isTrue ? bits : bits | (1 << bit)),
      0,
    );
    return failing === 0 ? OPEN : { isSafe: false, passing: ~failing, checks: [{ kind: "partial-check", ...at }] };
  }

  /** Asks of the repository's own functions, about the parameters that are given the value. Undefined for any other call. */
  private inHelpers(call: Call, at: At, ask: (inner: Guards, helper: Fn) => Verdict): Verdict | undefined {
    const { program, touch } = this.setting;
    const helpers = program.resolver.functions(call.callee);
    if (helpers.length === 0) return undefined;
    if (this.depth >= MAX_HELPERS) return OPEN;
    const verdicts = helpers.map((helper) => {
      touch(helper);
      return helper.parameters.reduce((verdict, parameter) => {
        const given = argumentFor(call, parameter);
        const path = this.isIt(given) ? [] : this.holders.get(given);
        if (!path && !this.isAboutIt(given)) return verdict;
        const found = ask(new Guards(this.setting, parameter, path ?? [], this.depth + 1), helper);
        // A check of something made from the value is not one of the value.
        return both(verdict, path || found === OPEN ? found : doubt(at));
      }, OPEN);
    });
    const isUnawaited = at.effect === "throws" && helpers.some(({ routine }) => routine.isAsync);
    const isSure = program.links.bucketOf(call) === "own" && !isUnawaited;
    return isSure ? either(verdicts) : doubted(either(verdicts));
  }
}

const safe = (kind: string, at: At): Verdict => ({ isSafe: true, passing: 0, checks: [{ kind, ...at }] });

const doubt = (at: At): Verdict => ({ isSafe: false, passing: 0, checks: [{ kind: "unrecognised-check", ...at }] });
