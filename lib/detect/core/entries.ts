/** The functions that outside input enters by: a framework's routes, handlers by their shape, and a library's exports. */
import { FRAMEWORKS } from "../../facts/frameworks.ts";
import { type Entry, entryWith, type Input, REQUEST } from "./inputs.ts";
import type { Links } from "./links.ts";
import { nestEntry } from "./nest-entries.ts";
import { pythonEntry } from "./python-entries.ts";
import { type Registration, registrationOf } from "./registrations.ts";
import type { Spelling } from "./spelling.ts";
import type { Surface } from "./surface.ts";
import {
  type Call,
  type Fn,
  methodOf,
  NONE,
  nameOf,
  positionalOf,
  receiverOf,
  type Term,
  type TermOf,
  textIn,
} from "./terms.ts";

const HTTP_METHOD = /^(?:GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS)$/;
/** The start of a route's path, as far as it is fixed. */
const FIXED_START = /^\S+ (\/[\w-]+)(?:\/|$)/;
/** All of a parameter is input, as with a message. */
const MESSAGE: Input = { provenance: "request-input" };

type Parameter = TermOf<"parameter">;

const nameIn = (parameter: Parameter | undefined): string => parameter?.declared.variable.name ?? "";

/** The event that a call listens for. */
const eventOf = (call: Call): string | undefined =>
  FRAMEWORKS.listening.has(methodOf(call) ?? "") ? textIn(positionalOf(call)[0]) : undefined;

export class Entries {
  private readonly found = new Map<Fn, Entry | undefined>();

  constructor(
    private readonly links: Links,
    private readonly spelling: Spelling,
    private readonly surface: Surface,
  ) {}

  of(fn: Fn): Entry | undefined {
    if (!fn.parent) return undefined;
    if (!this.found.has(fn)) this.found.set(fn, this.served(fn) ?? this.library(fn));
    return this.found.get(fn);
  }

  registration(call: Call): Registration | undefined {
    return registrationOf(call, this.links.resolver, this.spelling);
  }

  /** The route of a handler that its file's path and its export's name give, as in Next.js. */
  nextRoute(fn: Fn): string | undefined {
    const { file } = fn.summary;
    const [app, page] = [FRAMEWORKS.next.routes.exec(file), FRAMEWORKS.next.pages.exec(file)];
    if (!app && !page) return fn.routine.name === "getServerSideProps" ? `GET ${file}` : undefined;
    const name = this.exportedAs(fn) ?? "";
    if (app) return HTTP_METHOD.test(name) ? `${name} /${app[1]?.slice(0, -1) ?? ""}` : undefined;
    return name === "default" ? `ALL /${page?.[1]}` : undefined;
  }

  private exportedAs(fn: Fn): string | undefined {
    const exported = fn.summary.scope.stores?.flatMap(({ term }) => term.stores ?? []) ?? [];
    return exported.find(({ term }) => this.links.functionsIn(term).includes(fn))?.name;
  }

  private served(fn: Fn): Entry | undefined {
    if (fn.summary.language === "python") return pythonEntry(fn, this.links, this.spelling);
    if (fn.routine.decorators) return nestEntry(fn, this.links.resolver, this.spelling);
    const parameters = fn.parameters.filter(({ declared }) => declared.kind === "positional");
    const [first] = parameters;
    return first && (this.socket(fn, first) ?? this.handler(fn, parameters) ?? this.page(fn, first));
  }

  private handler(fn: Fn, parameters: Parameter[]): Entry | undefined {
    const { request, response, outcome } = FRAMEWORKS.names;
    const names = parameters.map(nameIn);
    const pairAt = names.findIndex((name, at) => request.test(name) && response.test(names[at + 1] ?? ""));
    const registered = this.registered(fn);
    const byShape = pairAt >= 0 ? "handler" : this.kindByShape(fn, parameters);
    const kind = registered[0]?.kind ?? (this.nextRoute(fn) === undefined ? byShape : "next");
    if (!kind || (kind === "router" && pairAt < 0 && outcome.test(names[0] ?? ""))) return undefined;

    // Express gives a handler of four parameters an error first.
    const [own, second, third] = parameters.slice(pairAt >= 0 ? pairAt : parameters.length === 4 ? 1 : 0);
    const inputs = new Map<Term, Input>([[own as Term, kind === "hono" ? { ...REQUEST, within: ["req"] } : REQUEST]]);
    const answers = new Map<Term, string>();
    const isContext = !second || FRAMEWORKS.names.next.test(nameIn(second)) || kind === "koa" || kind === "hono";
    if (kind === "next" && pairAt < 0 && second) inputs.set(second, { ...REQUEST, within: ["params"] });
    else if (isContext) answers.set(own as Term, "?ctx");
    else answers.set(second, kind === "fastify" ? "?reply" : "?res");
    if (third && pairAt === 0 && this.holdsMatches(third, kind)) inputs.set(third, { ...REQUEST, as: ["params"] });
    const starts = registered.map(({ route }) => FIXED_START.exec(route ?? "")?.[1]);
    const start = starts.includes(undefined) ? undefined : starts[0];
    return { kind, trust: "request-input", inputs, answers, earlier: registered.map(({ earlier }) => earlier), start };
  }

  /** Each registration of a function, with what runs before it there. */
  private registered(fn: Fn): (Registration & { earlier: Term[] })[] {
    return this.links.handings(fn).flatMap(({ call, at }) => {
      const registration = this.registration(call);
      if (!registration) return [];
      const { handlers, options } = registration;
      const place = handlers.indexOf(call.given[at]?.term ?? NONE);
      return [{ ...registration, earlier: [...handlers.slice(0, Math.max(0, place)), ...options] }];
    });
  }

  /** A function with no response parameter, by the name or the type of its first one and by what it reads of that. */
  private kindByShape(fn: Fn, [first, second, third]: Parameter[]): string | undefined {
    const { request, context } = FRAMEWORKS.names;
    const reads = (...names: string[]): boolean => names.some((name) => first?.members?.has(name));
    if (context.test(nameIn(first)) && !third) {
      const isKoa = second ? nameIn(second) === "next" : reads("request", "query", "params", "path", "originalUrl");
      return isKoa && (second || this.isImported("koa")) ? "koa" : undefined;
    }
    if (nameIn(first) === "event" && reads("queryStringParameters", "pathParameters")) return "handler";
    const isTyped = this.links.resolver.paths(first?.type ?? NONE).some((path) => FRAMEWORKS.requestTypes.test(path));
    const isNamed = request.test(nameIn(first)) && (nameIn(first) === "req" || /^(?:h|reply)$/.test(nameIn(second)));
    return (isTyped || isNamed) && this.links.callers(fn).length === 0 ? "handler" : undefined;
  }

  private isImported(name: string): boolean {
    return this.links.resolver.tree.importersOf(name).size > 0;
  }

  /** Small routers pass what the path matched as a third argument, but helpers that are called by hand have one too. */
  private holdsMatches(parameter: Parameter, kind: string): boolean {
    const { fn, members, invoked } = parameter;
    const isRouted = fn.term.home?.kind === "object" || kind === "router";
    if (!members || invoked || !isRouted || FRAMEWORKS.names.settings.test(nameIn(parameter))) return false;
    return this.links.callers(fn).length === 0;
  }

  /** The pages and the server actions of Next.js. */
  private page(fn: Fn, first: Parameter): Entry | undefined {
    const { file } = fn.summary;
    if (fn.parent?.parent) return undefined;
    if (FRAMEWORKS.next.views.test(file) && this.exportedAs(fn) === "default")
      return entryWith("next", [[first, { ...REQUEST, within: ["params", "searchParams"] }]]);
    if (!FRAMEWORKS.next.actions.test(this.links.resolver.tree.text(file)) || !this.exportedAs(fn)) return undefined;
    return entryWith(
      "next",
      fn.parameters.map((each) => [each, MESSAGE]),
    );
  }

  /** A listener for a server's connections, or for the messages on one. */
  private socket(fn: Fn, first: Parameter): Entry | undefined {
    const calls = this.links.handings(fn).map(({ call }) => call);
    if (calls.some((call) => this.accepts(call))) {
      const others = fn.parameters.slice(1, 2).map((each): [Term, Input] => [each, REQUEST]);
      return entryWith("socket", [[first, { ...REQUEST, within: ["handshake", "request"] }], ...others]);
    }
    const isMessage = (call: Call): boolean =>
      !FRAMEWORKS.lifeEvents.has(eventOf(call) ?? "close") && this.isConnection(receiverOf(call) ?? NONE);
    if (!calls.some(isMessage)) return undefined;
    return entryWith(
      "socket",
      fn.parameters.map((each) => [each, MESSAGE]),
    );
  }

  private accepts(call: Call): boolean {
    if (eventOf(call) === "connection") return true;
    return this.links.resolver.paths(call.callee).some((path) => FRAMEWORKS.socketServers.test(path));
  }

  private isConnection(term: Term): boolean {
    if (term.kind !== "parameter") return false;
    if (this.links.handings(term.fn).some(({ call }) => this.accepts(call))) return true;
    return (
      FRAMEWORKS.names.socket.test(nameOf(term)) && FRAMEWORKS.socketPackages.some((name) => this.isImported(name))
    );
  }

  private library(fn: Fn): Entry | undefined {
    if (fn.parameters.length === 0 || !this.surface.has(fn)) return undefined;
    const inputs = fn.parameters.map((parameter): [Term, Input] => {
      const types = this.links.resolver.paths(parameter.type ?? NONE);
      const isNumber = types.some((path) => /^(?:number|boolean)$/.test(path) || FRAMEWORKS.numberTypes.test(path));
      return [parameter, { provenance: "library-input", limit: isNumber ? "unknown" : undefined }];
    });
    return entryWith("export", inputs, "library-input");
  }
}
