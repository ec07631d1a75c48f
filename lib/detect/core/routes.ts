/**
 * Families that judge a route by the checks that come before its work. A name does not prove that a check is needed,
 * so a route is unguarded only against a declared policy, or if the base had a check that it has lost.
 */
import type { Guard } from "../../trace/trace.ts";
import type { Finding } from "../findings.ts";
import type { Family } from "./family.ts";
import { ASSUMPTIONS, distinct, type Judged } from "./judge.ts";
import type { Program } from "./program.ts";
import {
  type Call,
  type Fact,
  type Fn,
  factsFrom,
  methodOf,
  NONE,
  nameOf,
  receiverOf,
  type Summary,
  type Term,
} from "./terms.ts";
import type { Tree } from "./tree.ts";

const MAX_DEPTH = 2;
/** A line that puts a check before many routes. */
const SHARED =
  /\.(?:use|all|addHook)\(|middleware|before_request|dependencies|APP_GUARD|Global|DEFAULT_|^\s*[\w.]+,\s*$/;

export interface Route {
  /** `METHOD /path`, or the view's name. */
  name: string;
  kind: string;
  /** Where it is declared. */
  fn: Fn;
  line: number;
  handlers: Fn[];
  earlier: Term[];
}

/** By name, each check, and whether it stops every request that fails it. */
type Checks = Map<string, { effect: Guard["effect"]; isSure: boolean; subject: string }>;

export function routesIn(program: Program, summary: Summary): Route[] {
  const { entries, links } = program;
  return summary.functions.flatMap((fn) => {
    const shared: { router: Term; prefix: string; handlers: Term[] }[] = [];
    const registered = fn.calls.flatMap((call): Route[] => {
      const registration = entries.registration(call);
      if (!registration) return [];
      const { route, kind, handlers, options } = registration;
      const router = routerOf(call);
      const first = call.given[0]?.term;
      if (methodOf(call) === "use" || methodOf(call) === "all")
        shared.push({
          router,
          prefix: route?.slice(4).replace(/\*.*/, "") ?? (first?.kind === "constant" ? `${first.value}` : ""),
          handlers,
        });
      if (route === undefined || handlers.length === 0) return [];
      const before = shared.filter(
        (each) =>
          each.router === router && each.handlers !== handlers && route.replace(/^\S+ /, "").startsWith(each.prefix),
      );
      const earlier = [...before.flatMap((each) => each.handlers), ...handlers.slice(0, -1), ...options];
      const last = handlers.at(-1) as Term;
      return [
        {
          name: route,
          kind,
          fn,
          line: call.line,
          handlers: links.functionsIn(last),
          earlier: last.kind === "call" ? [...earlier, last] : earlier,
        },
      ];
    });
    const isDeclared =
      summary.language === "python"
        ? fn.decorators.length > 0 || fn.parameters.length > 0 || fn.term.home
        : fn.routine.decorators;
    const entry = isDeclared ? entries.of(fn) : undefined;
    const name = entry?.route ?? (fn.parent && summary.language === "javascript" ? entries.nextRoute(fn) : undefined);
    const own =
      name === undefined
        ? []
        : [
            {
              name,
              kind: entry?.kind ?? "next",
              fn,
              line: fn.routine.line,
              handlers: [fn],
              earlier: entry?.earlier.flat() ?? [],
            },
          ];
    return [...registered, ...own];
  });
}

function routerOf(call: Call): Term {
  let router = receiverOf(call) ?? NONE;
  while (router.kind === "call" && /^(?:route|use|get|post|put|patch|delete|all)$/.test(methodOf(router) ?? ""))
    router = receiverOf(router) as Term;
  return router;
}

function checksOf(program: Program, route: Route, names: RegExp, touched: Set<Fn>): Checks {
  const checks: Checks = new Map();
  const nameFor = (term: Term): string =>
    nameOf(term)
      .replace(/\(\)/g, "")
      .replace(/^.*[./](?=[^./]*$)/, "");
  const note = (term: Term, effect: Guard["effect"], isSure: boolean): void => {
    const name = nameFor(term);
    const subject =
      term.kind === "call"
        ? term.given.map((each) => (each.term.kind === "constant" ? each.term.value : "")).join()
        : "";
    if (names.test(name) && !checks.get(name)?.isSure) checks.set(name, { effect, isSure, subject });
  };
  const inFunction = (fn: Fn, depth: number): void => {
    touched.add(fn);
    const seen = new Set<Fact>();
    const inFacts = (latest: Fact | undefined): void => {
      for (const fact of factsFrom(latest)) {
        if (fact.fn !== fn || seen.size === seen.add(fact).size) return;
        if (fact.kind === "either") fact.arms.forEach(inFacts);
        if (
          fact.kind === "returned" &&
          /^(?:assert|ensure|require|check|verify)/i.test(nameFor(fact.call)) &&
          !program.mentions.tested.has(fact.call)
        )
          note(fact.call, "throws", false);
        if (fact.kind !== "test") continue;
        const mentioned = program.mentions.of(fact.test);
        const isFirst = (): boolean =>
          fact.effect !== "branches" && fn.calls.every((call) => mentioned.has(call) || isAfter(call.facts, fact));
        for (const term of mentioned)
          if ((term.kind === "call" || term.kind === "member") && names.test(nameFor(term)))
            note(term, fact.effect, depth === 0 && isPositive(fact, term) && isFirst());
      }
    };
    for (const { facts } of fn.returns) inFacts(facts);
    for (const { facts } of fn.calls) inFacts(facts);
    for (const inner of fn.children) inFunction(inner, depth + 1);
  };
  const inTerm = (term: Term, depth: number): void => {
    if (term.kind === "object") for (const each of term.stores ?? []) inTerm(each.term, depth);
    else if (term.kind !== "constant") note(term, "returns", true);
    if (term.kind === "call") for (const each of term.given) inTerm(each.term, depth);
    const made = term.kind === "call" ? program.resolver.functions(term.callee) : [];
    for (const fn of depth < MAX_DEPTH ? [...program.resolver.functions(term), ...made] : [])
      if (!touched.has(fn) && !route.handlers.includes(fn)) inFunction(fn, 1);
  };
  for (const term of route.earlier) inTerm(term, 0);
  for (const fn of route.handlers) inFunction(fn, 0);
  return checks;
}

/** Whether a place is past a test, or in its other arm. */
const isAfter = (facts: Fact | undefined, test: Fact & { kind: "test" }): boolean =>
  factsFrom(facts).some((each) => each.kind === "test" && each.test === test.test);

function isPositive(fact: Fact & { kind: "test" }, term: Term): boolean {
  let [test, holds] = [fact.test, fact.holds];
  while (test.kind === "operator" && test.name === "!") [test, holds] = [test.operands[0] ?? NONE, !holds];
  return test === term && holds;
}

/** `earlier` is the same route at the base, and `siblings` are the routes of its file. */
export function judgeRoute(
  program: Program,
  family: Family,
  route: Route,
  siblings: readonly Route[],
  earlier?: { program: Program; route: Route },
): Judged {
  const { guards: names, policy } = family.routes as NonNullable<Family["routes"]>;
  const { name, kind, fn, line } = route;
  const { file } = fn.summary;
  const touched = new Set([fn]);
  const rules = policy.filter(({ routes }) => routes.test(name));
  const wanted = new RegExp(
    [names, ...rules.map(({ requires }) => requires)].map(({ source }) => source).join("|"),
    "i",
  );
  const checks = checksOf(program, route, wanted, touched);
  const had = earlier ? checksOf(earlier.program, earlier.route, wanted, new Set()) : new Map();
  const lost = [...had.keys()].filter((each) => !checks.has(each));
  const gained = [...checks.keys()].filter((each) => !had.has(each));
  const unmet = rules.filter(
    ({ requires }) => ![...checks].some(([each, { isSure }]) => isSure && requires.test(each)),
  );
  const isPresent = ({ requires }: (typeof rules)[number]): boolean =>
    [...checks.keys()].some((each) => requires.test(each));
  const handler = route.handlers[0] ?? fn;
  const finding: Finding = {
    family: family.name,
    file,
    line,
    function: handler.routine.name,
    resource: name,
    authority: family.authority,
    judgment: "indeterminate",
    reasons: [],
    entry: { kind, function: handler.routine.name, file, line },
    hops: [{ function: handler.routine.name, target: "complete", via: "route", file, line }],
    witnesses: [],
    guards: distinct([...checks].map(([each, { effect }]) => ({ kind: each, effect }))),
  };
  const say = (judgment: Finding["judgment"], code: string, message: string): Judged => {
    const relation = judgment === "unguarded" ? "must" : judgment === "discharged" ? "no" : "unknown";
    const assumptions = judgment === "discharged" ? { assumptions: [ASSUMPTIONS.platform, POLICY] } : {};
    const judged: Finding = {
      ...finding,
      judgment,
      reasons: [{ code, message }],
      witnesses: [{ kind: code, provenance: "request-input", relation }],
      ...assumptions,
    };
    return {
      finding: judged,
      fn: handler,
      touched,
      claims: new Map(judgment === "unguarded" ? [[`${code} ${name}`, judged]] : []),
    };
  };
  const missing = unmet.find((rule) => !isPresent(rule));
  if (missing)
    return say(
      "unguarded",
      "policy",
      `${name} has no check that fits ${missing.requires.source}, which the policy requires`,
    );
  if (
    lost.length > 0 &&
    gained.length === 0 &&
    earlier &&
    !lost.some((each) => hasMoved(each, program.tree, earlier.program.tree))
  )
    return say("unguarded", "guard-removed", `${name} had ${lost.join(", ")} at the base, and has lost it`);
  if (lost.length > 0)
    return say(
      "indeterminate",
      "guard-replaced",
      `${name} had ${lost.join(", ")} at the base, which may have been replaced or moved`,
    );
  if (unmet.length > 0)
    return say(
      "indeterminate",
      "unproven-check",
      `the check that the policy requires is not shown to stop every request to ${name}`,
    );
  if (rules.length > 0) return say("discharged", "policy", `${name} has every check that the policy requires`);
  const isOdd =
    checks.size === 0 &&
    siblings.some((other) => other !== route && checksOf(program, other, names, new Set()).size > 0);
  return isOdd
    ? say("indeterminate", "unlike-siblings", `${name} has no access check, though other routes of its file have one`)
    : say("indeterminate", "no-policy", `no policy says what ${name} requires`);
}

/** Whether some file now puts a check before many routes, where it did not. */
function hasMoved(name: string, head: Tree, base: Tree): boolean {
  const count = (tree: Tree, file: string): number =>
    tree.lines(file).filter((line) => line.includes(name) && SHARED.test(line)).length;
  return [...head.sources.keys()].some(
    (file) => head.snapshot.get(file) !== base.snapshot.get(file) && count(head, file) > count(base, file),
  );
}

const POLICY = {
  code: "declared-policy",
  message: "The policy is complete for this route, and the checks that it names do their work.",
};
