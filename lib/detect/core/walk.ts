/**
 * Follows a value back from an operation to everything that it may come from: through variables, fields, results,
 * callers and callbacks. At each term it asks what the facts in force say of it. Work is bounded by a count of steps.
 */
import { FRAMEWORKS } from "../../facts/frameworks.ts";
import type { Family, OperationRule } from "./family.ts";
import { Guards, type Setting } from "./guards.ts";
import { fromParameter } from "./origins.ts";
import type { Program } from "./program.ts";
import { fromRequest, reachInput } from "./reaching.ts";
import { fitsName } from "./resolver.ts";
import { fromCall } from "./results.ts";
import { adding } from "./state.ts";
import { ELEMENT, type Fn, NONE, nameOf, type Store, type Term, type TermOf } from "./terms.ts";
import { type Ending, KEYED, KEYS, plainName, stepping, type Trail } from "./trail.ts";
import { both, type Check, doubted, OPEN, type Verdict } from "./verdict.ts";
import { fromFrameworkMember } from "./views.ts";

const MAX_STEPS = 2500;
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
  /** The terms between the operation and the one that is being followed. */
  private readonly behind: Term[] = [];
  /** How often a check or a position has changed anything. A visit in which none did need not be repeated. */
  private effects = 0;

  constructor(
    readonly program: Program,
    readonly family: Family,
    readonly rule: OperationRule,
  ) {}

  follow(term: Term, trail: Trail): undefined {
    this.touched.add(trail.step.fn);
    if (term.kind === "constant") return this.end({ kind: "harmless", why: "constant" }, trail);
    if (++this.steps > MAX_STEPS || this.behind.length > MAX_DEPTH || trail.path.length > MAX_PATH)
      return this.unknown("analysis-limit", "is made in more ways than are followed", trail);
    const { path, passing, isBuilt, isAltered, isDeep, isObject, frame } = trail;
    const visit = { key: `${path.join("\0")} ${passing} ${+isBuilt}${+isAltered}${+isDeep}${+isObject}`, frame };
    const visits = this.visited.getOrInsertComputed(term, () => []);
    if (visits.some((each) => each.key === visit.key && each.frame === frame)) return;
    visits.push(visit);
    const { effects } = this;
    const left = this.checked(trail, this.judge(term, trail));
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
    const { isSafe, passing, checks } = isLasting ? given : doubted(given);
    const next = { ...trail, passing: trail.passing & passing, checks: [...checks, ...trail.checks] };
    return isSafe ? void this.end({ kind: "harmless", why: "guarded" }, { ...trail, checks }) : next;
  }

  /** Records that something on the way constrains the value, or with `isSafe` false that it may. */
  constrained(trail: Trail, kind: string, isSafe: boolean, passing = 0): Trail | undefined {
    const check: Check = { kind, effect: "constrains", fn: trail.step.fn, line: trail.step.line };
    return this.checked(trail, { isSafe, passing, checks: [check] });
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
      isBehind: (term) => this.behind.includes(term),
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
        isBuilt: trail.isBuilt || spelt.some((text, other) => other !== at && text !== ""),
      };
      if (part.kind !== "constant" && this.family.safeAfter?.test(before))
        this.constrained({ ...inner, isAltered: false }, "position", true);
      else this.follow(part, inner);
    }
  }

  private judge(term: Term, trail: Trail): Verdict {
    const { mentions } = this.program;
    for (const facts of trail.facts) mentions.note(facts);
    if (!mentions.tested.has(term) && (trail.path.length === 0 || !term.members)) return OPEN;
    const guards = new Guards(this.setting(trail), term, trail.path.map(plainName));
    return trail.facts.reduce((verdict, facts) => both(verdict, guards.judge(facts)), OPEN);
  }

  private expand(term: Term, trail: Trail): undefined {
    const { resolver, spelling } = this.program;
    if (term.kind === "object" || term.kind === "instance" || term.kind === "class" || term.kind === "function")
      return this.holder(term, trail);
    for (const store of this.storesIn(term, trail)) this.stored(store, trail);
    const parts = spelling.partsOf(term);
    if (parts) {
      const line = term.kind === "text" || term.kind === "call" ? term.line : undefined;
      const step =
        line === undefined || line === trail.step.line ? trail.step : stepping(trail, trail.step.fn, line, "text");
      return term.kind === "call" ? fromCall(this, term, { ...trail, step }) : this.parts(parts, { ...trail, step });
    }
    switch (term.kind) {
      case "choice":
        if (term.isPartial) this.unknown("changed-elsewhere", "may be changed by another function", trail);
        for (const { term: option, facts } of term.options) {
          const isEmpty = facts?.kind === "test" && facts.test === option && !facts.holds;
          this.follow(isEmpty ? NONE : option, {
            ...trail,
            facts: facts && !trail.facts.includes(facts) ? [...trail.facts, facts] : trail.facts,
          });
        }
        return;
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
        if (store) return this.stored(store, trail);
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
    else if (name === "slice") this.follow(first, { ...trail, isAltered: true });
    else if ((ARITHMETIC.test(name) && !(isPython && name === "|")) || (name === "*" && !isPython))
      this.end({ kind: "harmless", why: "constant" }, trail);
    else this.unknown("unresolved-value", "comes from an expression that is not followed", trail);
  }

  /** What code has stored in a value of which it knows no more than the name. */
  private storesIn(term: Term, { path, isDeep }: Trail): Store[] {
    const [head] = path;
    const isList = (term.kind === "object" && term.isList) || isDeep;
    const isRead = ({ name, key }: Store): boolean => {
      if (head === undefined) return isList || (name === ELEMENT && !key);
      return head === KEYS ? key !== undefined : key !== undefined || fitsName(name, plainName(head));
    };
    return term.stores?.filter(isRead) ?? [];
  }

  private holder(term: Term, trail: Trail): undefined {
    const { resolver, writers } = this.program;
    const [head] = trail.path;
    if (term.kind === "object") {
      for (const store of this.storesIn(term, trail))
        if (!trail.isObject || store.name !== "$eq") this.stored(store, trail);
      for (const spread of term.spreads) this.follow(spread, trail);
      const isRead = head !== undefined || term.isList || trail.isDeep;
      if (isRead && writers.isHandedOn(term, (call) => trail.calls.includes(call)))
        this.unknown("changed-elsewhere", "is in an object that other code is given", trail);
      return this.end({ kind: "harmless", why: "constant" }, trail);
    }
    if (term.kind === "function" && head === undefined) return this.end({ kind: "harmless", why: "constant" }, trail);
    if (fromFrameworkMember(this, term, trail)) return;
    const stores = head === undefined ? [] : resolver.lineage(term).flatMap((each) => this.storesIn(each, trail));
    for (const store of stores) this.stored(store, trail);
    const isOpen =
      resolver.lineage(term).some(({ kind }) => kind === "outside") ||
      (term.kind === "instance" &&
        term.of.kind === "function" &&
        !term.of.invoked &&
        stores.every(({ fn }) => fn.term !== term.of));
    if (stores.length === 0 || isOpen)
      this.unknown(
        "unknown-field",
        `is ${[nameOf(term), head].filter(Boolean).join(".")}, which other code may set`,
        trail,
      );
  }

  private stored(store: Store, trail: Trail): undefined {
    const { term, key, fn, line, facts } = store;
    const [head, ...path] = trail.path;
    if (this.program.writers.isWrittenElsewhere(store))
      this.unknown("changed-elsewhere", `is in ${store.name}, which other code sets too`, trail);
    const isNear = fn === trail.step.fn;
    // What the function checks after it has stored the value may be meant for it.
    const later = isNear || !fn.parent ? [] : [adding(undefined, { kind: "weak", facts: fn.left, fn, line })];
    const step = isNear && line === trail.step.line ? trail.step : stepping(trail, fn, line, "store");
    const inner: Trail = { ...trail, path: head === KEYS ? [] : path, facts: [...trail.facts, facts, ...later], step };
    // A value that is stored under a computed name need not be the one that is read.
    const isGuess =
      key !== undefined && head !== undefined && head !== ELEMENT && head !== KEYS && !(head === KEYED && isNear);
    const copied = isGuess && term.kind === "member" && term.key === key ? term.object : undefined;
    if (copied) return this.follow(copied, { ...inner, path: trail.path });
    const next = isGuess ? this.constrained(inner, "computed-name", false) : inner;
    if (next) this.follow(head === KEYS ? (key ?? NONE) : term, next);
  }
}
