/**
 * Judges the facts at a place by what they say of one value. A sound guard on that very value makes it safe. A check
 * that can be run is run on the family's probes, and leaves those that pass. Any other check on it leaves a doubt.
 */
import { FRAMEWORKS } from "../../facts/frameworks.ts";
import { among, isOnly, judgeCall, judgePart, judgeReturn, startsWith } from "./checks.ts";
import type { Family } from "./family.ts";
import { probe } from "./probing.ts";
import type { Inquiry, Program } from "./program.ts";
import {
  type Call,
  type Fact,
  type Fn,
  isWithin,
  methodOf,
  NONE,
  nameOf,
  type Option,
  positionalOf,
  receiverOf,
  type Term,
  type TermOf,
} from "./terms.ts";
import { type At, both, doubt, doubted, either, OPEN, safe, type Verdict } from "./verdict.ts";

const EQUALS = new Map(
  Object.entries({ "===": true, "==": true, is: true, "!==": false, "!=": false, "is not": false }),
);

export interface Setting {
  program: Program;
  family: Family;
  /** The operation is harmed by an object, and by no text. */
  wantsObject: boolean;
  /** The text that stands before the value where it is used. */
  before: string;
  /** Nothing is cut from the value before it is used, and no text is added that could change how it is parsed. */
  isWhole: boolean;
  /** Where another value that a check uses comes from. */
  sourceOf(term: Term, at: At): Inquiry["source"];
  /** Whether a term lies between the value and the operation. Tests of it have been judged there. */
  isBehind(term: Term): boolean;
  /** Counts one fact that is judged. False once too many have been. */
  spend(): boolean;
  /** Is told of each helper that is read. */
  touch(fn: Fn): void;
}

export class Guards {
  /** The value, if the code ever names it, and what holds it. */
  readonly exact: Term | undefined;
  readonly holders = new Map<Term, readonly string[]>();
  private readonly subjects: Term[];
  /** The facts that mention any of those. */
  private mentioning: Fact[] = [];
  private earliest = 0;
  private readonly near = new Map<Fn, boolean>();
  private readonly lists = new Map<Fact, Verdict>();
  private readonly standIns = new Map<Term, boolean>();
  /** For failing and for holding. */
  private readonly choices = [new Map<Term, Verdict>(), new Map<Term, Verdict>()];

  constructor(
    readonly setting: Setting,
    term: Term,
    path: readonly string[],
    readonly depth = 0,
    /** What a helper was given for the value. */
    readonly given?: Term,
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
    this.mentioning = this.subjects.flatMap((each) => mentions.tested.get(each) ?? []);
    this.near.clear();
    this.earliest = this.mentioning.reduce((least, { serial }) => Math.min(least, serial), Number.POSITIVE_INFINITY);
    return facts?.fn.summary === this.mentioning[0]?.fn.summary ? this.list(facts) : OPEN;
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

  private readonly isNear = (inner: Fn): boolean =>
    this.mentioning.some(({ fn }) => fn === inner || isWithin(inner, fn));

  /** A test of a flag may stand for the tests that set it. */
  private mayMatter(fact: Fact): boolean {
    if (fact.kind === "weak") return true;
    if (fact.kind === "test" && fact.test.kind !== "member") return this.near.getOrInsertComputed(fact.fn, this.isNear);
    const from = fact.kind === "either" ? (fact.before?.serial ?? 0) : fact.serial - 1;
    return this.mentioning.some(({ serial }) => from < serial && serial <= fact.serial);
  }

  private one(fact: Fact): Verdict {
    const { fn, line } = fact;
    if (!this.setting.spend()) return doubt({ effect: "branches", fn, line });
    if (fact.kind === "either") return either(fact.arms.map((arm) => this.list(arm)));
    if (fact.kind === "weak") return doubted(this.list(fact.facts));
    if (fact.kind === "test") return this.holds(fact.test, fact.holds, { effect: fact.effect, fn, line });
    return this.isAbout(fact.call) ? judgeReturn(this, fact.call, { effect: "throws", fn, line }) : OPEN;
  }

  isAbout(test: Term, subjects = this.subjects): boolean {
    const { program, isBehind } = this.setting;
    const isIn = (mentioned: ReadonlySet<Term>): boolean => subjects.some((each) => mentioned.has(each));
    const stops = (term: Term): boolean => isBehind(term) && !subjects.includes(term);
    const all = program.mentions.of(test);
    return isIn(all) && (!all.values().some(stops) || isIn(program.mentions.of(test, stops)));
  }

  readonly isIt = (term: Term): boolean => {
    if (term === this.exact) return true;
    if (term.kind === "choice") {
      if (!this.standIns.has(term)) this.standIns.set(term, false).set(term, this.standsIn(term));
      return this.standIns.get(term) as boolean;
    }
    if (term.kind !== "call" || this.setting.wantsObject) return false;
    const method = methodOf(term) ?? "";
    if (FRAMEWORKS.trimming.has(method) && /\s/.test(this.setting.family.special)) return false;
    if (FRAMEWORKS.same.has(method) && term.given.length === 0) return this.isIt(receiverOf(term) as Term);
    const isNamed = term.callee.kind !== "member" && term.callee.kind !== "call";
    return isNamed && /^(?:String|str)$/.test(nameOf(term.callee)) && this.isIt(positionalOf(term)[0] ?? NONE);
  };

  /** Whether a choice is the value, with a constant in its place only where it is empty. */
  private standsIn({ options, isPartial, mayBeUnset }: TermOf<"choice">): boolean {
    const isDefault = ({ facts }: Option): boolean => {
      if (facts?.kind !== "test") return false;
      const { test, holds } = facts;
      return test.kind === "operator"
        ? test.operands.includes(NONE) && test.operands.some(this.isIt)
        : !holds && this.isIt(test);
    };
    const [only, other] = options.filter(({ term }) => term.kind !== "constant");
    if (!only || other || isPartial || mayBeUnset || only.keeper) return false;
    return this.isIt(only.term) && options.every((each) => each === only || isDefault(each));
  }

  /** Whether a term is the value, or the member of it that the family says decides what it can do. */
  decides(term: Term): boolean {
    if (this.isIt(term)) return true;
    if (term.kind !== "member" || term.object.kind !== "call" || !this.setting.isWhole) return false;
    const { program, family } = this.setting;
    const { object, name } = term;
    const [only, other] = object.given;
    // An operation may read these of an address, where they are missing or are what was checked.
    const isItsHost = FRAMEWORKS.names.hosts.test(this.holders.get(object)?.join(".") ?? "");
    const isOfIt = this.isIt(object) || isItsHost || (only !== undefined && !other && this.isIt(only.term));
    const paths = program.resolver.paths(object.callee);
    return (
      isOfIt &&
      !object.stores &&
      family.decidingMembers.some(
        ({ calls, members }) => members.includes(name) && paths.some((path) => calls.test(path)),
      )
    );
  }

  holds(test: Term, isTrue: boolean, at: At): Verdict {
    if (test.kind !== "choice") return this.decide(test, isTrue, at);
    const known = this.choices[+isTrue] as Map<Term, Verdict>;
    if (!known.has(test)) known.set(test, OPEN).set(test, this.decide(test, isTrue, at));
    return known.get(test) as Verdict;
  }

  private decide(test: Term, isTrue: boolean, at: At): Verdict {
    if (this.isIt(test)) return isTrue ? OPEN : safe("empty", at);
    if (this.holders.has(test)) return OPEN;
    if (test.kind === "choice") {
      const verdict = this.anyOf(test.options, isTrue, at, (facts) => this.list(facts));
      const isUnsure = test.isPartial || (test.mayBeUnset && !isTrue) || test.options.some(({ keeper }) => keeper);
      return isUnsure ? doubted(verdict) : verdict;
    }
    if (test.kind === "operator" && test.name === "!") return this.holds(test.operands[0] ?? NONE, !isTrue, at);
    if (test.kind === "call") return judgeCall(this, test, isTrue, at);
    if (!this.isAbout(test)) return OPEN;
    if (test.kind === "operator") return this.operator(test, isTrue, at);
    if (test.kind !== "member") return OPEN;
    if (test.key && this.isIt(test.key)) return among(this.setting, test.object, isTrue, at);
    return test.object.kind === "call" && !this.isConversion(test.object) ? judgePart(this, test.object, at) : OPEN;
  }

  anyOf(options: TermOf<"choice">["options"], isTrue: boolean, at: At, judge: Guards["judge"]): Verdict {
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
    if (isMember && this.decides(left)) return among(this.setting, right, isTrue === (test.name === "in"), at);
    const [side, other] = left.kind === "constant" ? [right, left] : [left, right];
    const listed = side.kind === "call" && methodOf(side) === "indexOf" && this.decides(positionalOf(side)[0] ?? NONE);
    if (listed) {
      const ifAbsent = probe(this.setting.program, test, (term) => term === side, -1);
      return ifAbsent === undefined
        ? doubt(at)
        : among(this.setting, receiverOf(side) as Term, Boolean(ifAbsent) !== isTrue, at);
    }
    if (equals !== undefined) {
      const isEqual = equals === isTrue;
      if (side.kind === "operator" && side.name === "typeof") return this.typed(side, other, isEqual, at);
      if (this.decides(side) || this.decides(other)) {
        if (!isEqual) return OPEN;
        return this.setting.sourceOf(this.decides(side) ? other : side, at) === "program"
          ? safe("constant", at)
          : doubt(at);
      }
      if (other.kind === "constant" && (other.value === null || typeof other.value === "boolean")) {
        const verdict = this.holds(side, isEqual === Boolean(other.value), at);
        return isEqual || isOnly(this.setting, side, other, test.name) ? verdict : doubted(verdict);
      }
    }
    const isAtStart = equals === isTrue && other.kind === "constant" && other.value === 0;
    if (isAtStart && side.kind === "call" && methodOf(side) === "indexOf" && this.isIt(receiverOf(side) as Term))
      return startsWith(this, side, at) ?? this.probed(test, isTrue, at) ?? doubt(at);
    const probed = this.probed(test, isTrue, at);
    if (probed) return probed;
    if (side.kind === "call" && !this.isConversion(side) && !this.isAboutIt(side)) return judgePart(this, side, at);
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

  isAboutIt(test: Term): boolean {
    return this.exact !== undefined && this.isAbout(test, [this.exact]);
  }

  /** Whether a call gives text or parts of its argument, so that the mere fact of a result says nothing. */
  isConversion(call: Call): boolean {
    const { resolver, spelling } = this.setting.program;
    const { converts, decodes, keeps, harmless, converting, same, keeping } = FRAMEWORKS;
    const method = methodOf(call) ?? "";
    if (converting.has(method) || same.has(method) || keeping.has(method) || /^replace/.test(method)) return true;
    const isKnown = (path: string): boolean => [converts, decodes, keeps, harmless].some((each) => each.test(path));
    return spelling.partsOf(call) !== undefined || resolver.paths(call.callee).some(isKnown);
  }

  /** The same questions about a parameter that is given the value. */
  within(parameter: Term, path: readonly string[], given?: Term): Guards {
    return new Guards(this.setting, parameter, path, this.depth + 1, given);
  }

  probed(test: Term, isTrue: boolean, at: At): Verdict | undefined {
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
}
