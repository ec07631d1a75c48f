/** The members of an instance that no assignment shows: a getter's value, a subclass's field, a view's request and a form's fields. */
import { FRAMEWORKS } from "../../facts/frameworks.ts";
import { REQUEST } from "./inputs.ts";
import { fromRequest, reachInput } from "./reaching.ts";
import { fromReturns } from "./returns.ts";
import { type Fn, namedOf, nameOf, type Term } from "./terms.ts";
import { BY_METHOD, plainName, stepping, type Trail } from "./trail.ts";
import type { Walk } from "./walk.ts";

/** True when a framework sets the member that the trail reads, so that nothing else need be followed. */
export function fromFrameworkMember(walk: Walk, instance: Term, trail: Trail): boolean {
  const [head, ...path] = trail.path;
  if (head === undefined || instance.kind !== "instance") return false;
  const { fn } = trail.step;
  // The first version of Koa gives its context as `this`.
  if (instance.of === fn.term && fn.routine.isGenerator && walk.program.resolver.tree.importersOf("koa").size > 0) {
    fromRequest(walk, trail, fn, "koa", "this");
    return true;
  }
  for (const { term } of walk.program.resolver.storesOf(instance, head)) {
    const getter = getterIn(term);
    if (getter) fromReturns(walk, getter, { ...trail, path });
  }
  for (const { term, fn: setter, facts, line } of walk.program.links.inSubclasses(instance, head))
    walk.follow(term, { ...trail, path, facts: [...trail.facts, facts], step: stepping(trail, setter, line, "store") });
  const bases = walk.program.resolver.lineage(instance).flatMap((each) => (each.kind === "outside" ? each.path : []));
  if (bases.some((base) => FRAMEWORKS.forms.bases.test(base))) return fromForm(walk, instance, trail);
  const view = FRAMEWORKS.views.find((each) => bases.some((base) => each.bases.test(base)));
  const part = view?.members.get(head.startsWith(BY_METHOD) ? BY_METHOD : head);
  if (!view || !part) return false;
  // What an address matched is limited by a pattern that is declared elsewhere.
  const input = {
    ...REQUEST,
    as: part,
    ...(part[0] === "params" && { limit: limitOfMatched(plainName(path[0] ?? "")) }),
  };
  fromRequest(walk, { ...trail, path }, trail.step.fn, view.kind, `self.${plainName(head)}`, input);
  return true;
}

function getterIn(term: Term): Fn | undefined {
  const [written] = term.kind === "operator" && term.name === "getter" ? term.operands : [];
  if (written?.kind === "function") return written.fn;
  const isProperty =
    term.kind === "function" && term.fn.decorators.some((each) => FRAMEWORKS.properties.test(nameOf(each)));
  return isProperty ? term.fn : undefined;
}

export const limitOfMatched = (name: string): "unknown" | "segment" =>
  /^(?:pk|id|slug|\w+_id)$/.test(name) ? "unknown" : "segment";

/** `form.cleaned_data["name"]` or `form.name.data`. It is free text if its field is, and nothing else checks it. */
function fromForm(walk: Walk, form: Term, trail: Trail): boolean {
  const { resolver } = walk.program;
  const { holders, textFields, lenientValidators } = FRAMEWORKS.forms;
  const [first = "", second = ""] = trail.path.map(plainName);
  const name = holders.test(first) ? second : second === "data" ? first : undefined;
  const [field] = name ? resolver.storesOf(form, name).map(({ term }) => term) : [];
  if (field?.kind !== "call") return false;
  const validators = namedOf(field, "validators") ?? field.given.find(({ term }) => term.kind === "object")?.term;
  const isLenient = (term: Term): boolean => term.kind === "call" && lenientValidators.test(nameOf(term.callee));
  const checkers = ["clean", "validate", `clean_${name}`, `validate_${name}`];
  const isFree =
    textFields.test(nameOf(field.callee)) &&
    (!validators || validators.stores?.every(({ term }) => isLenient(term))) &&
    checkers.every((checker) => resolver.storesOf(form, checker).length === 0);
  const input = { ...REQUEST, limit: isFree ? undefined : ("unknown" as const) };
  reachInput(walk, trail, input, trail.step.fn, "form", `form.${first}.${second}`);
  return true;
}
