/**
 * One operation's judgment. It is unguarded if input reaches it by a path on which some probe passes every check. It is
 * discharged only if every path was followed to its end, and each ends in a constant or a sound guard.
 */
import type { Hop, Witness } from "../../trace/trace.ts";
import type { Assumption, Reason } from "../../trace/vocabulary.ts";
import type { Finding } from "../findings.ts";
import type { Operation } from "./operations.ts";
import type { Program } from "./program.ts";
import { type Fn, textIn } from "./terms.ts";
import { type Ending, type Step, startingAt, type Trail } from "./trail.ts";
import { Walk } from "./walk.ts";

const MAX_REASONS = 4;

export interface Judged {
  finding: Finding;
  fn: Fn;
  touched: ReadonlySet<Fn>;
  /** Each way in which it is unguarded, by a key that holds no line number. */
  claims: ReadonlyMap<string, Finding>;
}

export const ASSUMPTIONS = {
  platform: {
    code: "platform",
    message: "Built-ins and libraries do what the fact packs say, and no code replaces them.",
  },
  fields: {
    code: "named-writes",
    message: "A field or a variable is changed only by code that names it, and not by eval or reflection.",
  },
  locations: {
    code: "trusted-locations",
    message:
      "No attacker chooses the program's own, working, home or temporary folder, or one that a path is checked against.",
  },
} satisfies Record<string, Assumption>;

export function judge(program: Program, operation: Operation): Judged {
  const { family, rule, fn, line, resource, wraps } = operation;
  const walk = new Walk(program, family, rule);
  // A wrapper's call is followed from the operation itself, so that the wrapper's checks count.
  const chain: Operation[] = [];
  for (let each: Operation | undefined = operation; each; each = each.wraps) chain.push(each);
  const inner = chain.at(-1) as Operation;
  let frame: Trail["frame"];
  for (const { call, wraps: callee } of chain) {
    let owner = callee?.fn;
    while (owner?.parent && call && !program.resolver.functions(call.callee).includes(owner)) owner = owner.parent;
    if (call && owner) frame = { fn: owner, call, facts: [], outer: frame };
  }
  const isObject = rule.objectsFrom !== undefined;
  const start: Trail = {
    ...startingAt({ fn: inner.fn, line: inner.line, via: "operation", next: undefined }),
    facts: [inner.facts],
    frame,
    isDeep: isObject,
    isObject,
    calls: chain.flatMap(({ call }) => call ?? []),
  };
  const trail =
    rule.unsureBeside && mentions(inner.fn, rule.unsureBeside)
      ? walk.constrained(start, "other-text-nearby", false)
      : start;
  for (const { term, path } of inner.values) walk.follow(term, { ...(trail ?? start), path });

  const base = {
    family: family.name,
    file: fn.summary.file,
    line,
    function: fn.routine.name,
    resource,
    authority: family.authority,
  };
  const describe = (ending: Ending | undefined) => ({
    entry: ending?.kind === "input" ? entryOf(ending.entry) : null,
    hops: ending && ending.kind !== "harmless" ? hopsOf(ending.step, ending.kind === "input") : [],
  });
  const { endings } = walk;
  const inputs = endings
    .filter((each) => each.kind === "input")
    .sort((a, b) => RANK.indexOf(a.provenance) - RANK.indexOf(b.provenance));
  const claims = new Map<string, Finding>();
  for (const ending of inputs.filter(({ doubt }) => !doubt)) {
    const { label, provenance, entry } = ending;
    const through = wraps ? `, through ${inner.resource},` : "";
    const message = `${label} reaches ${resource}${through} with no adequate guard${CAVEATS[provenance]}`;
    claims.getOrInsert(`${provenance} ${entry.fn.routine.name} ${label}`, {
      ...base,
      ...describe(ending),
      judgment: "unguarded",
      reasons: [{ code: provenance, message }],
      witnesses: [{ kind: "value-flow", provenance, relation: "must" }],
      guards: guardsOf([ending]),
    });
  }
  const result = (finding: Finding): Judged => ({ finding, fn, touched: walk.touched, claims });
  const [claim] = claims.values();
  if (claim) return result(claim);

  // That a value may be changed matters least where its origin is not known either.
  const isVague = ({ reason }: { reason: Reason }): number => Number(reason.code === "changed-elsewhere");
  const open = [
    ...inputs,
    ...endings.filter((each) => each.kind === "unknown").sort((a, b) => isVague(a) - isVague(b)),
  ];
  const reasons: Reason[] = open.flatMap((each) => (each.kind === "input" ? (each.doubt ?? []) : [each.reason]));
  if (endings.length === 0) reasons.push({ code: "no-known-path", message: "nothing is seen to give the value" });
  if (reasons.length > 0) {
    const witnesses = open.map(
      ({ kind, provenance }): Witness => ({
        kind: "value-flow",
        provenance,
        relation: kind === "input" ? "may" : "unknown",
      }),
    );
    return result({
      ...base,
      ...describe(open[0]),
      judgment: "indeterminate",
      reasons: distinct(reasons).slice(0, MAX_REASONS),
      witnesses: distinct(witnesses),
      guards: guardsOf(open),
    });
  }
  const guarded = endings.filter((each) => each.kind === "harmless" && each.why === "guarded");
  const checks = distinct(
    guarded
      .flatMap((each) => each.checks.slice(0, 1))
      .map(({ kind, fn: at, line: where }) => `${kind} at ${at.summary.file}:${where}`),
  );
  const usesLocation =
    family.trustsLocations && endings.some((each) => each.kind === "harmless" && each.why !== "constant");
  return result({
    ...base,
    entry: null,
    hops: hopsOf((guarded[0] ?? endings[0])?.step ?? start.step, true),
    judgment: "discharged",
    reasons: [
      guarded.length > 0
        ? { code: "guarded", message: `every path is constant or guarded: ${checks.slice(0, MAX_REASONS).join(", ")}` }
        : { code: "constant", message: "no input can reach the value" },
    ],
    witnesses: [{ kind: "value-flow", provenance: guarded.length > 0 ? "unknown" : "constant", relation: "no" }],
    guards: guardsOf(guarded),
    assumptions: [ASSUMPTIONS.platform, ASSUMPTIONS.fields, ...(usesLocation ? [ASSUMPTIONS.locations] : [])],
  });
}

const RANK = ["request-input", "library-input", "command-line"];

const CAVEATS = {
  "request-input": "",
  "library-input": "; it is a library's parameter, hostile only if a caller passes input",
  "command-line": "; it is a command line's argument, hostile only if someone else writes it",
};

export const distinct = <Item>(items: readonly Item[]): Item[] => [
  ...new Map(items.map((item) => [JSON.stringify(item), item])).values(),
];

const guardsOf = (endings: readonly Ending[]): Finding["guards"] =>
  distinct(endings.flatMap(({ checks }) => checks.map(({ kind, effect }) => ({ kind, effect }))));

export const entryOf = ({ kind, fn }: { kind: string; fn: Fn }): NonNullable<Finding["entry"]> => ({
  kind,
  function: fn.routine.name,
  file: fn.summary.file,
  line: fn.routine.line,
});

function hopsOf(first: Step, isComplete: boolean): Hop[] {
  const hops: (Hop & { line: number; file: string })[] = [];
  for (let step: Step | undefined = first; step; step = step.next) {
    const { fn, line, via } = step;
    const { file } = fn.summary;
    const last = hops.at(-1);
    if (last?.file === file && last.line === line && step.next) continue;
    hops.push({
      function: fn.routine.name,
      target: step === first && !isComplete ? "unresolved" : "complete",
      via,
      file,
      line,
    });
  }
  return hops;
}

/** Whether a function, or one around it, gives a call some constant text that fits. */
function mentions(fn: Fn | undefined, expression: RegExp): boolean {
  if (!fn?.parent) return false;
  const texts = fn.calls.flatMap(({ given }) =>
    given.flatMap(({ term }) => [term, ...(term.stores ?? []).map((each) => each.term)]),
  );
  const stored = fn.summary.stores.filter((store) => store.fn === fn).map(({ term }) => term);
  const isFit = (text: string | undefined): boolean =>
    text !== undefined && !/\s\S+\s/.test(text) && expression.test(text);
  return [...texts, ...stored].some((term) => isFit(textIn(term))) || mentions(fn.parent, expression);
}
