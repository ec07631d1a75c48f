/** Whether a value may have been changed by code that its terms do not show. That stands in the way of a proof. */
import { isUnknown, type Resolver } from "./resolver.ts";
import { type Call, ELEMENT, type Store, type Term } from "./terms.ts";

/** `owner.name =`, `name[…] =` and `name.push(`. */
const WRITE =
  /(\w+)?\.(\w+)\s*(?:\+|\|\||\?\?)?=(?![=>])|\b(\w+)(?:\[[^\]\n]*\]\s*\+?=(?!=)|\.(?:push|unshift|append|extend|add|update|set|insert)\()/g;

export class Writers {
  private byName: Map<string, Map<string, boolean>> | undefined;

  constructor(private readonly resolver: Resolver) {}

  /** Whether a field of this name is also written through another name for its object, or in another file. */
  isWrittenElsewhere({ name, target, fn: { summary } }: Store): boolean {
    if (name === ELEMENT || /^\d+$/.test(name)) return false;
    const { tree } = this.resolver;
    const isApart = (other: Term): boolean =>
      other === target || /^(?:object|instance|class|function)$/.test(other.kind);
    if (summary.stores.some((store) => store.name === name && !isApart(store.target))) return true;
    const importers = tree.importersOf(summary.file);
    const files = [...(this.writes().get(name) ?? [])];
    return files.some(([file, isOnlyOwn]) => file !== summary.file && (!isOnlyOwn || importers.has(file)));
  }

  /** Whether an object is given to code that could change it, other than the calls through which it was followed. */
  isHandedOn(term: Term, followed: (call: Call) => boolean): boolean {
    const mayChange = (call: Call): boolean =>
      this.resolver
        .meanings(call.callee)
        .some(
          (each) =>
            each.kind !== "outside" || isUnknown(each) || /merge|assign|extend|defaults|\.set$/i.test(each.path),
        );
    return term.passed?.some((call) => !followed(call) && mayChange(call)) ?? false;
  }

  /** By name, the files that write it, and whether they do so only in `this`. */
  private writes(): Map<string, Map<string, boolean>> {
    if (this.byName) return this.byName;
    const { tree } = this.resolver;
    this.byName = new Map();
    for (const file of tree.sources.keys()) {
      for (const [, owner, field, collection] of tree.text(file).matchAll(WRITE)) {
        const files = this.byName.getOrInsertComputed(field ?? collection ?? "", () => new Map());
        files.set(file, (files.get(file) ?? true) && (!field || owner === "this" || owner === "self"));
      }
    }
    return this.byName;
  }
}
