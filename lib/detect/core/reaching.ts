/** The end of a walk at outside input: which part of a request it is, and whether that is shown to do harm. */
import { FRAMEWORKS } from "../../facts/frameworks.ts";
import type { Reason } from "../../trace/vocabulary.ts";
import { probesWhere } from "./family.ts";
import { type Input, REQUEST } from "./inputs.ts";
import type { Fn } from "./terms.ts";
import { plainName, type Trail } from "./trail.ts";
import type { Walk } from "./walk.ts";

/** A request, of which the trail's path says what is read. */
export function fromRequest(walk: Walk, trail: Trail, fn: Fn, kind: string, name: string, input = REQUEST): undefined {
  const { language } = fn.summary;
  const path = [...(input.as ?? []), ...trail.path];
  const way = path.join(".");
  const label = [name, ...trail.path.map(plainName)].join(".").replace(/^argument \d+\./, "");
  if (!FRAMEWORKS.requests[language].test(way) || (input.within && !input.within.includes(path[0] ?? ""))) {
    const provenance = FRAMEWORKS.requests.identity.test(way) ? "authenticated-context" : "unknown";
    const code = provenance === "unknown" ? "unknown-field" : provenance;
    return walk.unknown(code, `is ${label}, which other code sets`, trail, provenance);
  }
  if (trail.isObject && walk.rule.objectsFrom?.test(way) === false) return void walk.constrained(trail, "text", true);
  const isUnsure = !trail.isDecoded && walk.family.unsureInputs?.test(`${language}:${way}`);
  const isAddress = !trail.isExcerpt && FRAMEWORKS.requests.address.test(way) && !/query|body|params|args/.test(way);
  const next = isUnsure
    ? walk.constrained(trail, "kind-of-input", false)
    : isAddress
      ? asAddress(walk, trail, fn)
      : trail;
  if (next) reachInput(walk, next, input, fn, kind, label);
}

/** A request's own address starts with a slash, and with what its route fixes. */
function asAddress(walk: Walk, trail: Trail, fn: Fn): Trail | undefined {
  const { family, program } = walk;
  const start = program.entries.of(fn)?.start;
  if (start && family.safeAfter?.test(trail.before + start)) return walk.constrained(trail, "route", false);
  return { ...trail, passing: trail.passing & ~probesWhere(family, ({ notInAddress }) => notInAddress === true) };
}

export function reachInput(walk: Walk, given: Trail, input: Input, fn: Fn, kind: string, label: string): undefined {
  const { provenance, limit } = input;
  const narrow = limit === "segment" ? ~probesWhere(walk.family, ({ text }) => text.includes("/")) : 0;
  const trail =
    limit && narrow !== -1
      ? walk.constrained({ ...given, isAltered: false }, "route", limit === "number", narrow)
      : given;
  if (!trail) return;
  const { step, checks } = trail;
  const first = { fn: step.fn, line: step.readAt ?? step.line, via: "input", next: step };
  const doubt = doubtAbout(walk, trail, input, fn, label);
  walk.endings.push({ kind: "input", provenance, label, entry: { kind, fn }, doubt, step: first, checks });
}

/** Why input that reaches the operation is no claim. */
function doubtAbout(walk: Walk, trail: Trail, { provenance }: Input, fn: Fn, label: string): Reason | undefined {
  const { family, rule } = walk;
  const placed = trail.isObject ? -1 : probesWhere(family, ({ before }) => before?.test(trail.before) ?? true);
  if (placed === 0) walk.notePosition();
  const use = family.inputs[provenance];
  if (!use)
    return {
      code: "trusted-input",
      message: `${label} is ${provenance}, which this family does not take to be hostile`,
    };
  const isMeantWhole = use === "built" && (family.meantWhole?.test(`${fn.routine.name} ${label}`) ?? true);
  if (!trail.isBuilt && (rule.onlyBuilt || isMeantWhole))
    return { code: "whole-input", message: `${label} is used whole, which may be what its sender is meant to decide` };
  if (placed === 0)
    return { code: "unknown-position", message: `where ${label} stands in the text is not known to be harmful` };
  const check = trail.checks.find((each) => each.kind === "unrecognised-check") ?? trail.checks[0];
  if ((trail.passing & placed) !== 0 || !check) return undefined;
  const place = `${check.kind} at ${check.fn.summary.file}:${check.line}`;
  return { code: "unproven-check", message: `${label} passes a check that is not shown to be enough (${place})` };
}
