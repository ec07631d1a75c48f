/** Finds the places where a family's packs say that a value does harm. */
import type { Family, OperationRule } from "./family.ts";
import { argumentFor } from "./links.ts";
import type { Program } from "./program.ts";
import {
  type Call,
  type Fact,
  type Fn,
  methodOf,
  NONE,
  nameOf,
  optionsOf,
  type Store,
  type Summary,
  type Term,
  type TermOf,
  textIn,
} from "./terms.ts";

const MAX_WRAPPERS = 2;

export interface Operation {
  family: Family;
  rule: OperationRule;
  fn: Fn;
  line: number;
  resource: string;
  facts: Fact | undefined;
  call?: Call;
  values: { term: Term; path: string[] }[];
  /** Set for a call of a function that passes its argument on to this one. */
  wraps?: Operation;
}

interface Passing {
  parameter: TermOf<"parameter">;
  inner: Operation;
}

export class Operations {
  /** By how many wrappers may still follow. */
  private readonly passings = Array.from({ length: MAX_WRAPPERS }, () => new Map<Fn, Passing[]>());
  /** By the way to a function, the rules that name it. */
  private readonly rules = new Map<string, [Family, OperationRule][]>();
  private readonly all: [Family, OperationRule][];
  private readonly words: ReadonlySet<string>;
  private readonly stores = new Map<Summary, Map<Fn, Store[]>>();

  constructor(
    private readonly program: Program,
    families: readonly Family[],
  ) {
    this.all = families.flatMap((family) => family.operations.map((rule): [Family, OperationRule] => [family, rule]));
    this.words = new Set(this.all.flatMap(([, { words }]) => words));
  }

  in(fn: Fn): Operation[] {
    const direct = [...fn.calls.flatMap((call) => this.at(call)), ...this.assigned(fn), ...this.returned(fn)];
    const wrapped = fn.calls.flatMap((call) => this.wrapped(call, MAX_WRAPPERS));
    return [...direct, ...wrapped.filter((each) => !this.isInMiddle(each))];
  }

  /** A wrapper's call in another wrapper repeats what the operation and the outer call say. */
  private isInMiddle({ values, wraps }: Operation): boolean {
    const isPassedOn = (term: Term): boolean =>
      term.kind === "parameter" && !term.fn.term.passed && this.program.links.callers(term.fn).length > 0;
    return !wraps?.wraps && values.every(({ term }) => isPassedOn(term));
  }

  private at(call: Call): Operation[] {
    const { program } = this;
    const { fn, line, facts } = call;
    const found = new Map<Family, Operation>();
    for (const path of this.waysTo(call)) {
      for (const [family, rule] of this.rules.getOrInsertComputed(path, () =>
        this.all.filter(([, each]) => each.calls.test(path)),
      )) {
        const { language = fn.summary.language, when, unless, text, needs } = rule;
        if (found.has(family) || language !== fn.summary.language) continue;
        const values = rule.arguments
          .flatMap((selector) => program.select(call, selector))
          .filter(({ term }) => term.kind !== "function");
        if (
          values.length === 0 ||
          (when && !program.meets(call, when, true)) ||
          (unless && program.meets(call, unless))
        )
          continue;
        if (text && !values.some(({ term }) => text.test(this.spell(term)))) continue;
        if (needs?.every((name) => program.tree.importersOf(name).size === 0)) continue;
        const resource = path.startsWith("?") ? nameOf(call.callee) : path;
        found.set(family, { family, rule, fn, line, resource, facts, call, values });
      }
    }
    return [...found.values()];
  }

  private spell(term: Term): string {
    const { spelling } = this.program;
    return term.kind === "object"
      ? (term.stores ?? []).map((each) => spelling.of(each.term)).join(" ")
      : spelling.of(term);
  }

  /** A response goes by the name that packs know it by, whatever its handler calls it. */
  private waysTo(call: Call): string[] {
    const { resolver, entries, links } = this.program;
    let root: Term = call.callee;
    while (root.kind === "member" || root.kind === "call") root = root.kind === "member" ? root.object : root.callee;
    const method = nameOf(call.callee).replace(/.*\.|Sync$/g, "");
    const injected = this.words.has(method) ? links.injected(call.callee) : [];
    return [...resolver.meanings(call.callee), ...injected].flatMap((each) => {
      if (each.kind !== "outside") return [];
      const written = each.path.startsWith("?.") || each.path.startsWith("?(") ? [`?${nameOf(call.callee)}`] : [];
      if (root.kind !== "parameter" || !methodOf(call) || !each.path.startsWith("?")) return [each.path, ...written];
      const renamed = (name: string): string => each.path.replace(/^\?[\w$]*/, name);
      const isAnswer = ["?res", "?reply", "?ctx"].some(
        (name) => this.isNamed(renamed(name)) && !this.isNamed(renamed("?_")),
      );
      const name = isAnswer ? entries.of(root.fn)?.answers.get(root) : undefined;
      return [name ? renamed(name) : each.path];
    });
  }

  private isNamed(path: string): boolean {
    return this.rules.getOrInsertComputed(path, () => this.all.filter(([, each]) => each.calls.test(path))).length > 0;
  }

  /** Where a framework sends what is assigned to a member of a parameter. */
  private assigned(fn: Fn): Operation[] {
    const { summary } = fn;
    const byFunction = this.stores.getOrInsertComputed(summary, () =>
      Map.groupBy(
        summary.stores.filter(({ isInitial, target }) => !isInitial && /^(?:parameter|member)$/.test(target.kind)),
        (store) => store.fn,
      ),
    );
    return (byFunction.get(fn) ?? []).flatMap(({ target, name, term, line, facts }) => {
      const resource = `${nameOf(target)}.${name}`;
      return this.all.flatMap(([family, rule]) => {
        const { assigns, text, language = summary.language } = rule;
        const fits =
          assigns?.test(`?${resource}`) && language === summary.language && text?.test(this.spell(term)) !== false;
        return fits ? [{ family, rule, fn, line, resource, facts, values: [{ term, path: [] }] }] : [];
      });
    });
  }

  /** Where a framework sends what a handler returns. Only text that is put together there counts. */
  private returned(fn: Fn): Operation[] {
    const { spelling, entries } = this.program;
    const isText = (term: Term): boolean =>
      optionsOf(term).some((each) => spelling.partsOf(each) ?? (each.kind === "parameter" || isRead(each)));
    const isRead = (term: Term): boolean => term.kind === "call" && /request\.\w+\.get$/.test(nameOf(term.callee));
    return this.all.flatMap(([family, rule]) => {
      const { returnedIn, when } = rule;
      if (!returnedIn || fn.decorators.length === 0) return [];
      if (when && !fn.decorators.some((each) => each.kind === "call" && this.program.meets(each, when, true)))
        return [];
      return fn.returns.flatMap(({ term: whole, facts, line }) => {
        const term = whole.kind === "object" && whole.isList ? (whole.stores?.[0]?.term ?? NONE) : whole;
        if (!isText(term) || !returnedIn.includes(entries.of(fn)?.kind ?? "")) return [];
        return [{ family, rule, fn, line, resource: "return", facts, values: [{ term, path: [] }] }];
      });
    });
  }

  /** A call of a function that hands a parameter to an operation, and adds no text of its own to it, is one too. */
  private wrapped(call: Call, depth: number): Operation[] {
    const { fn, line, facts } = call;
    const found = new Map<Family, Operation>();
    for (const callee of depth > 0 ? this.program.resolver.functions(call.callee) : []) {
      for (const { parameter, inner } of this.passedOnBy(callee, depth - 1)) {
        const term = argumentFor(call, parameter);
        if (term === NONE || found.has(inner.family) || callee === fn) continue;
        const values = [{ term, path: [] }];
        found.set(inner.family, {
          ...inner,
          fn,
          line,
          resource: callee.routine.name,
          facts,
          call,
          values,
          wraps: inner,
        });
      }
    }
    return [...found.values()];
  }

  private passedOnBy(fn: Fn, depth: number): Passing[] {
    return (this.passings[depth] as Map<Fn, Passing[]>).getOrInsertComputed(fn, () => {
      const parameters = fn.parameters.filter(
        ({ declared }) => declared.kind === "positional" || declared.kind === "named",
      );
      const inside = parameters.length > 0 ? [fn, ...fn.children] : [];
      return inside
        .flatMap(({ calls }) => calls)
        .flatMap((call) => {
          const given = call.given.flatMap(({ term }) => wholeParts(term));
          if (!parameters.some((each) => given.includes(each))) return [];
          return [...this.at(call), ...this.wrapped(call, depth)].flatMap((inner) => {
            const used = inner.values.flatMap(({ term, path }) => (path.length === 0 ? wholeParts(term) : []));
            return parameters.filter((each) => used.includes(each)).map((parameter) => ({ parameter, inner }));
          });
        });
    });
  }
}

const wholeParts = (value: Term): Term[] =>
  optionsOf(value).flatMap((term) =>
    term.kind === "text" && !term.parts.some(textIn) ? term.parts.flatMap(optionsOf) : [term],
  );
