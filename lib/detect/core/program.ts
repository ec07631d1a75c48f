/** One commit, with all that is worked out about it whatever the family. */
import { Entries } from "./entries.ts";
import { Expressions } from "./expressions.ts";
import type { Condition, OperationRule } from "./family.ts";
import { Links } from "./links.ts";
import { isReading, Mentions } from "./mentions.ts";
import { Resolver } from "./resolver.ts";
import { Spelling } from "./spelling.ts";
import { Surface } from "./surface.ts";
import { type Call, type Fn, NONE, namedOf, optionsOf, positionalOf, receiverOf, type Term, textIn } from "./terms.ts";
import type { Tree } from "./tree.ts";
import { Writers } from "./writers.ts";

/** Where a value that a check uses comes from, and the functions that this rests on. */
export interface Inquiry {
  source: "program" | "input" | "unknown";
  touched: ReadonlySet<Fn>;
}

export class Program {
  readonly resolver: Resolver;
  readonly links: Links;
  readonly spelling: Spelling;
  readonly expressions: Expressions;
  readonly mentions: Mentions;
  readonly entries: Entries;
  readonly writers: Writers;
  /** Many operations stand behind the same checks, and each answer takes a walk of its own. */
  readonly inquiries = new Map<OperationRule, Map<Fn, Map<Term, Inquiry>>>();

  constructor(readonly tree: Tree) {
    this.resolver = new Resolver(tree);
    this.links = new Links(this.resolver);
    this.spelling = new Spelling(this.resolver);
    this.expressions = new Expressions(this.resolver, this.spelling);
    this.mentions = new Mentions(this.resolver);
    this.entries = new Entries(this.links, this.spelling, new Surface(this.links));
    this.writers = new Writers(this.links);
  }

  /** The arguments that a pack's selector names, each with the members that are asked of it. */
  select(call: Call, selector: string): { term: Term; path: string[] }[] {
    const [head = "", ...path] = selector.split(".");
    const positional = positionalOf(call);
    const named = head === "receiver" ? receiverOf(call) : head === "last" ? positional.at(-1) : namedOf(call, head);
    const terms = head === "*" ? positional : [/^\d+$/.test(head) ? positional[Number(head)] : named];
    const mayBeObject = (term: Term): boolean =>
      term.kind === "parameter" ||
      (term.kind === "call" && !isReading(term)) ||
      this.resolver.meanings(term).some(({ kind }) => kind === "object");
    return terms.flatMap((term) =>
      term && term !== NONE && (path.length === 0 || mayBeObject(term)) ? [{ term, path }] : [],
    );
  }

  /**
   * Whether one of those arguments is written, and is not false or fits the expression.
   * With `triesEach`, so may any one of the constants or outside names that it can be.
   */
  meets(call: Call, { arguments: selectors, matches }: Condition, triesEach = false): boolean {
    const { resolver, spelling } = this;
    const read = (holders: Term[], name: string): Term[] =>
      holders
        .flatMap((holder) => resolver.meanings(holder))
        .flatMap((each) => resolver.storesOf(each, name).map(({ term }) => term));
    const texts = (term: Term): string[] => [
      spelling.of(term),
      ...optionsOf(term).flatMap((each) => (triesEach ? [textIn(each) ?? [], resolver.paths(each)].flat() : [])),
    ];
    const fits = (term: Term): boolean =>
      matches ? texts(term).some((text) => matches.test(text)) : term.kind !== "constant" || Boolean(term.value);
    return selectors
      .flatMap((selector) => this.select(call, selector))
      .flatMap(({ term, path }) => path.reduce(read, [term]))
      .some(fits);
  }
}
