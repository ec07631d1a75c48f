/**
 * Follows a value back from an operation to everything that it may come from: through variables, fields, results,
 * callers and callbacks. At each term it asks what the facts in force say of it. Work is bounded by a count of steps.
 */
import { FRAMEWORKS } from "../../facts/frameworks.ts";
import type { Family, OperationRule } from "./family.ts";
import { Guards, type Setting } from "./guards.ts";
import { fromHolder, fromStore, fromWrites } from "./holders.ts";
import { fromParameter } from "./origins.ts";
import type { Inquiry, Program } from "./program.ts";
import { fromRequest, reachInput } from "./reaching.ts";
import { fromCall } from "./results.ts";
import { weakened } from "./state.ts";
import { type Fn, isWithin, NONE, type Option, type Term, type TermOf } from "./terms.ts";
import { type Ending, KEYED, KEYS, plainName, type Step, startingAt, stepping, type Trail } from "./trail.ts";
import { both, type Check, doubted, OPEN, type Verdict } from "./verdict.ts";

const MAX_STEPS = 2500;
const MAX_FACTS = 10_000;
const STEPS_FOR_REASONS = 150;
const MAX_DEPTH = 120;
const MAX_PATH = 7;
const ARITHMETIC =
  /^(?:[-!~<>^&|]|unary.|\+\+|--|\+|\/\/|\*\*|[<>]=|[=!]==?|<<|>>>?|in|not in|is|is not|typeof|instanceof|void|regexp)$/;

export class Walk {
  readonly endings: Ending[] = [];
  /** The functions that the judgment rests on. */
  readonly touched = new Set<Fn>();
  private readonly visited = new Map<Term, { key: string; frame: Trail["frame"] }[]>();
  private steps = 0;
  private judged = 0;
  /** The terms between the operation and the one that is being followed. */
  private readonly behind: Term[] = [];
  /** How often a check or a position has changed anything. A visit in which none did need not be repeated. */
  private effects = 0;

  constructor(
    readonly program: Program,
    readonly family: Family,
    readonly rule: OperationRule,
    private readonly isInquiry = false,
  ) {}

  private get isOpen(): boolean {
    return this.endings.some(({ kind }) => kind !== "harmless");
  }

  follow(term: Term, trail: Trail): undefined {
    this.touched.add(trail.step.fn);
    if (this.program.writers.isReplacedGlobal(term))
      this.unknown("changed-elsewhere", "is in a global that another module sets", trail);
    if (term.kind === "constant") return this.end({ kind: "harmless", why: "constant" }, trail);
    // What can give neither a claim nor a proof only adds reasons.
    const isMoot = trail.passing === 0 && this.isOpen;
    if (isMoot && this.steps > STEPS_FOR_REASONS) return;
    if (
      ++this.steps > MAX_STEPS ||
      this.judged > MAX_FACTS ||
      this.behind.length > MAX_DEPTH ||
      trail.path.length > MAX_PATH
    )
      return this.unknown("analysis-limit", "is made in more ways than are followed", trail);
    const { path, passing, isBuilt, isAltered, isDeep, isObject, isCut, isText, frame } = trail;
    const visit = {
      key: `${path.join("\0")} ${passing} ${+isBuilt}${+isAltered}${+isDeep}${+isObject}${+!isCut}${+!isText}`,
      frame,
    };
    const visits = this.visited.getOrInsertComputed(term, () => []);
    if (visits.some((each) => each.key === visit.key && each.frame === frame)) return;
    visits.push(visit);
    const { effects } = this;
    const left = isMoot ? trail : this.checked(trail, this.judge(term, trail));
    this.behind.push(term);
    if (left) this.expand(term, left);
    this.behind.pop();
    if (this.effects > effects) visits.splice(visits.indexOf(visit), 1);
  }

  end(ending: Omit<Ending & { kind: "harmless" }, "step" | "checks">, { step, checks }: Trail): undefined {
    this.endings.push({ ...ending, step, checks });
  }

  unknown(
    code: string,
    what: string,
    { step, checks }: Trail,
    provenance: "unknown" | "authenticated-context" = "unknown",
  ): undefined {
    const message = `the value ${what} (${step.fn.summary.file}:${step.line})`;
    this.endings.push({ kind: "unknown", provenance, reason: { code, message }, step, checks });
  }

  /** The trail after a verdict. Undefined when that makes the value safe. */
  checked(trail: Trail, given: Verdict): Trail | undefined {
    if (given === OPEN) return trail;
    this.effects++;
    const isLasting =
      !trail.isAltered || given.checks.every(({ kind }) => /^(?:constant|allow-list|empty|type)$/.test(kind));
    const leavesWords = given.checks.some(({ kind }) => /^(?:pattern|characters|replacement)$/.test(kind));
    const isEnough = isLasting && !(leavesWords && this.family.wordSuffices?.test(trail.before));
    const { isSafe, passing, checks } = isEnough ? given : doubted(given);
    const next = { ...trail, passing: trail.passing & passing, checks: [...checks, ...trail.checks] };
    return isSafe ? void this.end({ kind: "harmless", why: "guarded" }, { ...trail, checks }) : next;
  }

  /** Records that something on the way constrains the value, or with `isSafe` false that it may. */
  constrained(trail: Trail, kind: string, isSafe: boolean, passing = 0): Trail | undefined {
    const check: Check = { kind, effect: "constrains", fn: trail.step.fn, line: trail.step.line };
    return this.checked(trail, { isSafe, passing, checks: [check] });
  }

  /** Goes on by a way that the value need not take, so that input at its end is a doubt and no claim. */
  doubtfully(trail: Trail, kind: string, go: (next: Trail) => undefined): undefined {
    const check: Check = { kind, effect: "constrains", fn: trail.step.fn, line: trail.step.line };
    go({ ...trail, passing: 0, checks: [check, ...trail.checks] });
  }

  /** Says that the text around the value bears on how this visit ends. */
  notePosition(): undefined {
    this.effects++;
  }

  setting(trail: Trail): Setting {
    const { program, family, touched } = this;
    return {
      program,
      family,
      wantsObject: trail.isObject,
      before: trail.before,
      isWhole: trail.before === "" && /^(?:$|[/?#])/.test(trail.after) && !trail.isCut,
      sourceOf: (term, { fn, line }) => this.sourceOf(term, { fn, line, via: "check", next: undefined }),
      isBehind: (term) => this.behind.includes(term),
      spend: () => ++this.judged <= MAX_FACTS,
      touch: (fn) => void touched.add(fn),
    };
  }

  /** Follows each part of joined text, with the others around it. */
  parts(parts: readonly Term[], trail: Trail): undefined {
    if (trail.isObject) return void this.constrained(trail, "text", true);
    const spelt = parts.map((part) => this.program.spelling.of(part));
    for (const [at, part] of parts.entries()) {
      const [before, after] = [trail.before + spelt.slice(0, at).join(""), spelt.slice(at + 1).join("") + trail.after];
      const inner = {
        ...trail,
        path: [],
        before,
        after,
        isDeep: false,
        isText: true,
        isBuilt: trail.isBuilt || spelt.some((text, other) => other !== at && text !== ""),
      };
      let next: Trail | undefined = inner;
      if (part.kind !== "constant" && this.family.safeAfter?.test(before))
        next = this.constrained({ ...inner, isAltered: false }, "position", !trail.isCut);
      if (next) this.follow(part, next);
    }
  }

  /** A question that is asked while another is gets the answer that proves nothing. */
  private sourceOf(term: Term, step: Step): ReturnType<Setting["sourceOf"]> {
    if (term.kind === "constant") return "program";
    if (this.isInquiry) return "input";
    const { source, touched } = this.program.inquiries
      .getOrInsertComputed(this.rule, () => new Map())
      .getOrInsertComputed(step.fn, () => new Map())
      .getOrInsertComputed(term, () => new Walk(this.program, this.family, this.rule, true).inquire(term, step));
    for (const fn of touched) this.touched.add(fn);
    return source;
  }

  private inquire(term: Term, step: Step): Inquiry {
    this.follow(term, startingAt(step));
    const { endings, touched } = this;
    const isInput = endings.some((each) => each.kind === "input" && this.family.inputs[each.provenance]);
    const isOwn = endings.length > 0 && endings.every((each) => each.kind === "harmless" && each.why !== "guarded");
    return { source: isInput ? "input" : isOwn ? "program" : "unknown", touched };
  }

  private judge(term: Term, trail: Trail): Verdict {
    const { mentions, writers } = this.program;
    for (const facts of trail.facts) mentions.note(facts);
    if (!mentions.tested.has(term) && (trail.path.length === 0 || !term.members)) return OPEN;
    const guards = new Guards(this.setting(trail), term, trail.path.map(plainName));
    const verdict = trail.facts.reduce((sofar, facts) => both(sofar, guards.judge(facts)), OPEN);
    const isUndone = (check: Check): boolean => writers.mayUndo(check, term, trail.path.map(plainName), trail.calls);
    return verdict.isSafe && verdict.checks.some(isUndone) ? doubted(verdict) : verdict;
  }

  private expand(term: Term, trail: Trail): undefined {
    const { resolver, spelling } = this.program;
    if (term.kind === "object" || term.kind === "instance" || term.kind === "class" || term.kind === "function")
      return fromHolder(this, term, trail);
    fromWrites(this, term, trail);
    const parts = spelling.partsOf(term);
    if (parts) {
      const line = term.kind === "text" || term.kind === "call" ? term.line : undefined;
      const step =
        line === undefined || line === trail.step.line ? trail.step : stepping(trail, trail.step.fn, line, "text");
      return term.kind === "call" ? fromCall(this, term, { ...trail, step }) : this.parts(parts, { ...trail, step });
    }
    switch (term.kind) {
      case "choice":
        return this.choice(term, trail);
      case "member":
        return this.member(term, trail);
      case "call":
        return fromCall(this, term, trail);
      case "parameter":
        return fromParameter(this, term, trail);
      case "import":
      case "global":
        for (const each of term.kind === "import" ? resolver.imported(term) : resolver.meanings(term))
          this.follow(each, trail);
        return;
      case "module": {
        const [name = "", ...path] = trail.path;
        const members = resolver.moduleMember(term, name);
        const scope = resolver.tree.summary(resolver.tree.pythonFile(term.path) ?? "")?.scope;
        const store = scope?.stores?.find((each) => each.name === name && members.includes(each.term));
        if (store) return fromStore(this, store, trail);
        for (const each of members) this.follow(each, { ...trail, path });
        return void (members.length === 0 && this.unknown("unknown-value", `is ${name}, which was not found`, trail));
      }
      case "outside":
        return this.outside(term.path, trail);
      case "operator":
        return this.operator(term, trail);
    }
  }

  /** Something that is not in the repository, by the way to it. */
  outside(start: string, trail: Trail): undefined {
    let way = start;
    for (let at = 0; at <= trail.path.length; way = `${way}.${plainName(trail.path[at++] ?? "")}`) {
      const inner = { ...trail, path: trail.path.slice(at) };
      if (FRAMEWORKS.requestGlobals.test(way)) return fromRequest(this, inner, trail.step.fn, "flask", way);
      if (FRAMEWORKS.commandLines.test(way))
        return reachInput(this, inner, { provenance: "command-line" }, trail.step.fn, "command", way);
      if (FRAMEWORKS.separators.test(way)) return this.end({ kind: "harmless", why: "constant" }, trail);
      if (this.family.trustsLocations && FRAMEWORKS.locations.test(way))
        return this.end({ kind: "harmless", why: "location" }, trail);
    }
    const name = [start, ...trail.path.slice(0, 2).map(plainName)].join(".").replace(/^\?\.?/, "");
    this.unknown(
      start.startsWith("?") ? "unresolved-value" : "outside-value",
      `comes from ${name || "code that was not found"}`,
      trail,
    );
  }

  /** The trail to a value as it was chosen or stored. Checks and arguments of a later turn or call prove nothing of it. */
  towards({ facts, keeper }: Option, trail: Trail): Trail {
    const known = keeper ? trail.facts.map(weakened) : trail.facts;
    let { frame } = trail;
    while (keeper && frame && isWithin(frame.fn, keeper)) frame = frame.outer;
    return { ...trail, frame, facts: facts && !known.includes(facts) ? [...known, facts] : known };
  }

  private choice({ options, isPartial, written }: TermOf<"choice">, trail: Trail): undefined {
    const isOverwritten =
      written && this.program.writers.mayChangeAfter(written.target, written.name, written, written);
    if (isPartial || isOverwritten) this.unknown("changed-elsewhere", "may be changed by other code", trail);
    for (const option of options) {
      const { term, facts } = option;
      const failed = facts?.kind === "test" && !facts.holds ? facts.test : undefined;
      const next = this.towards(option, trail);
      // `escapes[text[at]] || text[at]` keeps only what the table lets pass.
      if (failed?.kind === "member" && failed.key && readAlike(failed.key, term))
        this.doubtfully(next, "table", (doubted) => this.follow(term, doubted));
      else this.follow(failed === term ? NONE : term, next);
    }
  }

  private member(term: TermOf<"member">, trail: Trail): undefined {
    const { object, name, key, line } = term;
    const { routine } = trail.step.fn;
    const isHere = line !== undefined && routine.line <= line && line <= routine.endLine;
    const step = isHere && trail.path.length === 0 ? { ...trail.step, readAt: line } : trail.step;
    // An address's whole text is the address.
    const path = name === "href" && object.kind === "call" ? [] : [key ? KEYED : name, ...trail.path];
    const next = name === "length" ? this.constrained({ ...trail, path: [] }, "length", false) : { ...trail, path };
    if (next) this.follow(object, { ...next, step });
  }

  private operator({ name, operands }: TermOf<"operator">, trail: Trail): undefined {
    const [first = NONE] = operands;
    const isPython = trail.step.fn.summary.language === "python";
    if (name === "keys") this.follow(first, { ...trail, path: [KEYS] });
    else if (name === "slice") this.follow(first, { ...trail, isAltered: true, isCut: true });
    else if (isPython && /^[-&^]$/.test(name) && operands.every(({ kind }) => kind !== "constant")) {
      // These work on sets too.
      for (const operand of operands) this.doubtfully(trail, "arithmetic", (next) => this.follow(operand, next));
    } else if ((ARITHMETIC.test(name) && !(isPython && name === "|")) || (name === "*" && !isPython))
      this.end({ kind: "harmless", why: "constant" }, trail);
    else this.unknown("unresolved-value", "comes from an expression that is not followed", trail);
  }
}

const readAlike = (a: Term, b: Term): boolean =>
  a.kind === "member" && b.kind === "member" && a.key !== undefined && a.object === b.object && a.key === b.key;
