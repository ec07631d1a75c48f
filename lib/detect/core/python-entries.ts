/** Python's entry points: decorated routes and commands, functions of a `request`, and the methods of view classes. */
import { FRAMEWORKS } from "../../facts/frameworks.ts";
import { type Entry, entryWith, type Input, REQUEST } from "./inputs.ts";
import type { Links } from "./links.ts";
import { capturedAs, declarationsOf, typedInput } from "./python-parameters.ts";
import { HOLE, type Spelling } from "./spelling.ts";
import {
  type Call,
  type Fn,
  methodOf,
  NONE,
  namedOf,
  nameOf,
  positionalOf,
  type Term,
  type TermOf,
  textIn,
} from "./terms.ts";
import { limitOfMatched } from "./views.ts";

const VERB = /^(?:get|post|put|patch|delete|head|options)$/;

type Parameter = TermOf<"parameter">;

const nameIn = (parameter: Parameter | undefined): string => parameter?.declared.variable.name ?? "";

const isRequest = (parameter: Parameter | undefined): boolean => FRAMEWORKS.names.request.test(nameIn(parameter));

/** The first framework that any of these comes from. */
const frameworkOf = (terms: Term[]): string | undefined =>
  terms.flatMap((each) =>
    each.kind === "outside" ? (FRAMEWORKS.frameworks.get(each.path.replace(/[.(].*/, "")) ?? []) : [],
  )[0];

export const pythonEntry = (fn: Fn, links: Links, spelling: Spelling): Entry | undefined =>
  withoutRoute(fn) ?? new View(fn, links, spelling).entry();

/** Commands, socket events, exposed methods and WSGI applications. */
function withoutRoute({ decorators, parameters }: Fn): Entry | undefined {
  const { commands, messages } = FRAMEWORKS.decorators;
  const all = (input: Input): [Term, Input][] => parameters.map((each) => [each, input]);
  const names = decorators.map((each) => nameOf(each));
  if (names.some((name) => commands.test(name)))
    return entryWith("command", all({ provenance: "command-line" }), "command-line");
  if (names.some((name) => messages.test(name))) return entryWith("handler", all({ provenance: "request-input" }));
  const [first, second] = parameters;
  if (!first || nameIn(second) !== "start_response") return undefined;
  return entryWith("handler", [[first, { ...REQUEST, as: ["environ"] }]]);
}

/** A function that may answer requests. */
class View {
  private readonly owner: Term | undefined;
  /** Its decorators that name a path, and the calls elsewhere that mount it at one. */
  private readonly routes: Call[];
  private readonly mounts: Call[];
  /** Set for a method that the framework of its class calls. */
  private readonly classKind: string | undefined;

  constructor(
    private readonly fn: Fn,
    private readonly links: Links,
    private readonly spelling: Spelling,
  ) {
    this.owner = fn.term.home?.kind === "instance" ? fn.term.home.of : undefined;
    this.routes = fn.decorators.filter((each) => this.isRoute(each));
    this.mounts = links
      .handings(fn)
      .map(({ call }) => call)
      .filter(({ callee }) => FRAMEWORKS.mounts.test(nameOf(callee)));
    const method = fn.routine.name.replace(/.*\./, "");
    const isCalled = VERB.test(method) || FRAMEWORKS.viewMethods.has(method);
    const kind = this.owner && isCalled ? frameworkOf(links.resolver.lineage(this.owner)) : undefined;
    this.classKind = kind === "django" && !isRequest(fn.parameters[0]) ? undefined : kind;
  }

  entry(): Entry | undefined {
    const isDeclared = this.routes.length + this.mounts.length > 0 || this.classKind !== undefined;
    if (!isDeclared && !isRequest(this.fn.parameters[0])) return undefined;
    const kind = this.kind();
    const inputs = this.fn.parameters.flatMap((each): [Term, Input][] => {
      const input = this.inputOf(each, kind);
      return input ? [[each, input]] : [];
    });
    return { ...entryWith(kind, inputs), earlier: [this.earlier(kind)], ...(isDeclared && { route: this.name() }) };
  }

  private pathOf(call: Call): string {
    return this.spelling.of(positionalOf(call)[0] ?? namedOf(call, "path") ?? NONE);
  }

  private isRoute(term: Term): term is Call {
    if (term.kind !== "call") return false;
    const name = methodOf(term) ?? nameOf(term.callee).replace(/.*\./, "");
    return FRAMEWORKS.routing.has(name) && /^\0*(?:\/|$)/.test(this.pathOf(term));
  }

  private kind(): string {
    const { resolver } = this.links;
    const [route] = this.routes;
    const known = frameworkOf(resolver.meanings((route ?? this.mounts[0])?.callee ?? NONE)) ?? this.classKind;
    if (known) return known;
    const imports = (name: string): boolean => resolver.tree.importersOf(name).has(this.fn.summary.file);
    if (route) return methodOf(route) === "route" || imports("flask") ? "flask" : "fastapi";
    return imports("django") ? "django" : "handler";
  }

  private name(): string {
    const [route] = this.routes;
    if (!route) return this.fn.routine.name;
    const listed = (namedOf(route, "methods")?.stores ?? []).flatMap(({ term }) => textIn(term) ?? []).join(",");
    const method = methodOf(route) ?? "";
    const verb = listed || (VERB.test(method) ? method : "get");
    return `${verb.toUpperCase()} ${this.pathOf(route).replaceAll(HOLE, "…")}`;
  }

  private inputOf(parameter: Parameter, kind: string): Input | undefined {
    const name = nameIn(parameter);
    const paths = [...this.routes, ...this.mounts].map((call) => this.pathOf(call));
    const captured = capturedAs(name, paths);
    const input: Input = { ...REQUEST, as: ["params", name], limit: captured?.limit };
    if (kind === "fastapi") return typedInput(parameter, input, this.links.resolver);
    if (isRequest(parameter)) return REQUEST;
    if (captured) return input;
    // What the address matched, by a pattern that is declared elsewhere or does not name it.
    const isMatched = this.classKind || this.mounts.length > 0 || paths.some((path) => path.includes(HOLE));
    return isMatched && !parameter.initial ? { ...input, limit: limitOfMatched(name) } : undefined;
  }

  /** The decorators, options, settings and dependencies that apply before it runs. */
  private earlier(kind: string): Term[] {
    const { fn, owner, routes, links } = this;
    const settings = owner ? [...FRAMEWORKS.viewSettings].flatMap((name) => links.resolver.storesOf(owner, name)) : [];
    return [
      ...fn.decorators.filter((each) => !this.isRoute(each)),
      ...(routes[0]?.given.slice(1).map(({ term }) => term) ?? []),
      ...(owner?.kind === "class" ? [...owner.decorators, ...owner.bases] : []),
      ...settings.map(({ term }) => term),
      ...(kind === "fastapi" ? fn.parameters.flatMap(declarationsOf) : []),
    ];
  }
}
