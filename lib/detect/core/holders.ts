/** Where a value comes from that is read out of an object: what was stored there, under any name that the object has. */
import { fitsName } from "./resolver.ts";
import { weakened } from "./state.ts";
import { ELEMENT, NONE, nameOf, type Store, type Term, type TermOf } from "./terms.ts";
import { KEYED, KEYS, plainName, stepping, type Trail } from "./trail.ts";
import { fromFrameworkMember } from "./views.ts";
import type { Walk } from "./walk.ts";

function storesIn(term: Term, { path, isDeep }: Trail): Store[] {
  const [head] = path;
  const isList = (term.kind === "object" && term.isList) || isDeep;
  const isRead = ({ name, key }: Store): boolean => {
    if (head === undefined) return isList || (name === ELEMENT && !key);
    return head === KEYS ? key !== undefined : key !== undefined || fitsName(name, plainName(head));
  };
  return term.stores?.filter(isRead) ?? [];
}

/** What code has stored in a value of which it knows no more than the name. */
export function fromWrites(walk: Walk, term: Term, trail: Trail): undefined {
  const read = storesIn(term, trail);
  for (const store of read) fromStore(walk, store, trail);
  if (trail.path.length > 0 && walk.program.writers.isHandedOn(term, trail.calls))
    walk.unknown("changed-elsewhere", "is in an object that other code is given", trail);
  // The whole of what a call has made, such as an address, may depend on any of its fields.
  if (term.kind !== "call" || trail.path.length > 0) return;
  for (const store of term.stores?.filter((each) => !read.includes(each)) ?? [])
    walk.doubtfully(trail, "field", (next) => fromStore(walk, store, next));
}

export function fromHolder(walk: Walk, term: Term, trail: Trail): undefined {
  const { resolver, writers } = walk.program;
  const [head] = trail.path;
  if (term.kind === "object") return fromLiteral(walk, term, trail);
  if (term.kind === "function" && head === undefined) return walk.end({ kind: "harmless", why: "constant" }, trail);
  if (fromFrameworkMember(walk, term, trail)) return;
  const lineage = resolver.lineage(term);
  const stores = head === undefined ? [] : lineage.flatMap((each) => storesIn(each, trail));
  for (const store of stores) fromStore(walk, store, trail);
  const isOpen =
    lineage.some(({ kind }) => kind === "outside") ||
    (term.kind === "instance" &&
      term.of.kind === "function" &&
      !term.of.invoked &&
      stores.every(({ fn }) => fn.term !== term.of));
  if (head === undefined || stores.length === 0 || isOpen || writers.isSetFromOutside(term, plainName(head)))
    walk.unknown(
      "unknown-field",
      `is ${[nameOf(term), head].filter(Boolean).join(".")}, which other code may set`,
      trail,
    );
}

function fromLiteral(walk: Walk, object: TermOf<"object">, trail: Trail): undefined {
  const [head] = trail.path;
  const isPython = trail.step.fn.summary.language === "python";
  for (const store of storesIn(object, trail))
    if (!trail.isObject || store.name !== "$eq") fromStore(walk, store, trail);
  for (const spread of object.spreads) walk.follow(spread, trail);

  const isSpelt = head === undefined && trail.isText === true && !object.isList && !trail.isDeep;
  if (isSpelt) {
    if (object.stores?.some(({ term }) => term.kind === "function"))
      walk.unknown("unresolved-value", "is an object whose methods may make its text", trail);
    walk.doubtfully(trail, "object-as-text", (next) => fromLiteral(walk, object, { ...next, isDeep: true }));
  }
  // Python iterates over a mapping's keys.
  if ((head === undefined && trail.isDeep && !trail.isObject) || (isPython && head === ELEMENT))
    for (const store of storesIn(object, { ...trail, path: [KEYS] }))
      walk.doubtfully(trail, "key", (next) => fromStore(walk, store, { ...next, path: [KEYS] }));

  const isRead = head !== undefined || object.isList || trail.isDeep;
  if (isRead && walk.program.writers.isChangedAsAnother(object, head && plainName(head), trail.calls))
    walk.unknown("changed-elsewhere", "is in an object that other code may change", trail);
  walk.end({ kind: "harmless", why: "constant" }, trail);
}

export function fromStore(walk: Walk, store: Store, trail: Trail): undefined {
  const { term, key, fn, line, target, name } = store;
  const [head, ...path] = trail.path;
  if (walk.program.writers.isWrittenElsewhere(target, name, fn.summary))
    walk.unknown("changed-elsewhere", `is in ${name}, which other code sets too`, trail);
  const isNear = fn === trail.step.fn;
  // What the function checks after it has stored the value may be meant for it.
  const later = isNear || !fn.parent ? [] : [weakened(fn.left)];
  const step = isNear && line === trail.step.line ? trail.step : stepping(trail, fn, line, "store");
  const stored = walk.towards(store, trail);
  const inner: Trail = { ...stored, path: head === KEYS ? [] : path, facts: [...stored.facts, ...later], step };
  // A value that is stored under a computed name need not be the one that is read.
  const isGuess =
    key !== undefined && head !== undefined && head !== ELEMENT && head !== KEYS && !(head === KEYED && isNear);
  const copied = isGuess && term.kind === "member" && term.key === key ? term.object : undefined;
  if (copied) walk.follow(copied, { ...inner, path: trail.path });
  else if (isGuess) walk.doubtfully(inner, "computed-name", (next) => walk.follow(term, next));
  else walk.follow(head === KEYS ? (key ?? NONE) : term, inner);
}
