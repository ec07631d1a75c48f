/** The functions that outside input enters by: a framework's routes, handlers by their shape, and a library's exports. */
import { FRAMEWORKS } from "../../facts/frameworks.ts";
import { type Entry, type Input, REQUEST } from "./inputs.ts";
import type { Links } from "./links.ts";
import { pythonEntry } from "./python-entries.ts";
import { fixed, type Spelling } from "./spelling.ts";
import type { Surface } from "./surface.ts";
import { type Call, type Fn, methodOf, NONE, nameOf, positionalOf, receiverOf, type Term, textIn } from "./terms.ts";

const HTTP_METHOD = /^(?:GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS)$/;

/** A call that gives handlers to a router or a server. */
export interface Registration {
  kind: string;
  /** Undefined for a server, and for what runs before every route. */
  route: string | undefined;
  handlers: Term[];
  options: Term[];
}

export class Entries {
  private readonly found = new Map<Fn, Entry | undefined>();

  constructor(
    private readonly links: Links,
    private readonly spelling: Spelling,
    private readonly surface: Surface,
  ) {}

  of(fn: Fn): Entry | undefined {
    if (!fn.parent) return undefined;
    if (this.found.has(fn)) return this.found.get(fn);
    const entry =
      (fn.summary.language === "python" ? pythonEntry(fn, this.links, this.spelling) : this.handler(fn)) ??
      this.library(fn);
    this.found.set(fn, entry);
    return entry;
  }

  registration(call: Call): Registration | undefined {
    const method = methodOf(call) ?? nameOf(call.callee);
    const given = positionalOf(call);
    const isServer = FRAMEWORKS.serving.has(method) || (method === "on" && textIn(given[0]) === "request");
    if (call.fn.summary.language !== "javascript" || (!isServer && !FRAMEWORKS.routing.has(method))) return undefined;
    const [head = ""] = this.links.resolver.paths(call.callee).map((path) => path.replace(/[.(].*/, ""));
    const framework = FRAMEWORKS.frameworks.get(head);
    const [first = NONE, ...rest] = given;
    const field = (name: string): Term | undefined => first.stores?.find((store) => store.name === name)?.term;
    const handler = field("handler") ?? (isServer ? field("fetch") : undefined);
    const written = handler
      ? (field("url") ?? field("path"))
      : first.kind === "object"
        ? first.stores?.[0]?.term
        : first;
    const path = this.pathIn(written) ?? this.chainedPath(call);
    const isOwn = this.links.resolver.functions(call.callee).length > 0;
    // A client's `get` takes a path and a callback too.
    const isClient = !framework && head !== "" && !head.startsWith("?") && !/rout|server/i.test(head);
    if (
      isOwn ||
      (framework === "http" && /^https?2?\.(?:get|request)$/.test(this.links.resolver.paths(call.callee)[0] ?? ""))
    )
      return undefined;
    if (
      !framework &&
      (isClient || (path === undefined && !isServer) || /client|api|axios|http|request/i.test(nameOf(call.callee)))
    )
      return undefined;
    const after = handler ? [handler] : this.pathIn(written) === undefined ? given : rest;
    const options = [...(handler ? [first] : []), ...after.filter((each) => each.kind === "object" && !each.isList)];
    const verb = (textIn(field("method")) ?? method).toUpperCase();
    return {
      kind: framework ?? (isServer ? "http" : "router"),
      route: isServer || method === "use" || path === undefined ? undefined : `${verb} ${path}`,
      handlers: after.filter((each) => !options.includes(each) && each.kind !== "constant"),
      options,
    };
  }

  private pathIn(term: Term | undefined): string | undefined {
    if (!term || term.kind === "function" || term.kind === "call") return undefined;
    if (term.kind === "operator" && term.name === "regexp") return textIn(term.operands[0]);
    const text = this.spelling.of(term);
    return /^\0*[/*]/.test(text) ? text.replaceAll("\0", "…") : undefined;
  }

  /** As in `router.route("/path").get(…).post(…)`. */
  private chainedPath(call: Call): string | undefined {
    for (let each = receiverOf(call); each?.kind === "call"; each = receiverOf(each))
      if (methodOf(each) === "route") return this.pathIn(positionalOf(each)[0]);
    return undefined;
  }

  private handler(fn: Fn): Entry | undefined {
    const parameters = fn.parameters.filter(({ declared }) => declared.kind === "positional");
    if (fn.routine.decorators) return this.controller(fn);
    if (parameters.length === 0) return undefined;
    const names = parameters.map(({ declared }) => declared.variable.name);
    const { request, response, context, next } = FRAMEWORKS.names;
    const at = names.findIndex((name, index) => request.test(name) && response.test(names[index + 1] ?? ""));
    const registered = this.links.handings(fn).flatMap(({ call, at: position }) => {
      const registration = this.registration(call);
      const place = registration?.handlers.indexOf(call.given[position]?.term ?? NONE) ?? -1;
      return registration
        ? [
            {
              ...registration,
              earlier: [...registration.handlers.slice(0, Math.max(0, place)), ...registration.options],
            },
          ]
        : [];
    });
    const isKoa =
      context.test(names[0] ?? "") && next.test(names[1] ?? "") && names.length === 2 && names[1] === "next";
    const kind = registered[0]?.kind ?? this.nextKind(fn) ?? (at >= 0 ? "handler" : isKoa ? "koa" : undefined);
    if (!kind || (kind === "router" && /^(?:e|err|error|res|response|data|result)$/.test(names[0] ?? "") && at < 0))
      return undefined;
    const first = at >= 0 ? at : parameters.length === 4 ? 1 : 0;
    const [own, second, third] = parameters.slice(first);
    const inputs = new Map<Term, Input>([[own as Term, kind === "hono" ? { ...REQUEST, within: "req" } : REQUEST]]);
    const answers = new Map<Term, string>();
    if (kind === "next" && at < 0 && second) inputs.set(second, { ...REQUEST, within: "params" });
    else if (second && !next.test(names[first + 1] ?? "") && kind !== "koa" && kind !== "hono")
      answers.set(second, kind === "fastify" ? "?reply" : "?res");
    else answers.set(own as Term, "?ctx");
    // Small routers pass what the path matched as a third argument, and so do helpers that are called by hand.
    const isMatched = third?.members && !third.invoked && at === 0 && this.links.callers(fn).length === 0;
    if (isMatched && (fn.term.home?.kind === "object" || kind === "router") && !/opt|conf|sett/i.test(names[2] ?? ""))
      inputs.set(third, { ...REQUEST, as: ["params"] });
    return { kind, trust: "request-input", inputs, answers, earlier: registered.map(({ earlier }) => earlier) };
  }

  private nextKind(fn: Fn): "next" | undefined {
    return this.nextRoute(fn) === undefined ? undefined : "next";
  }

  /** The route of one of Next.js's handlers, which its file's path and its export's name give. */
  nextRoute(fn: Fn): string | undefined {
    const { file, scope } = fn.summary;
    const [app, page] = [FRAMEWORKS.next.routes.exec(file), FRAMEWORKS.next.pages.exec(file)];
    const isProps = fn.routine.name === "getServerSideProps";
    if (!app && !page) return isProps ? `GET ${file}` : undefined;
    const exported = scope.stores?.flatMap(({ term }) => term.stores ?? []) ?? [];
    const { name } = exported.find(({ term }) => this.links.functionsIn(term).includes(fn)) ?? {};
    if (app) return HTTP_METHOD.test(name ?? "") ? `${name} /${app[1]?.slice(0, -1) ?? ""}` : undefined;
    return name === "default" ? `ALL /${page?.[1]}` : undefined;
  }

  /** NestJS. */
  private controller(fn: Fn): Entry | undefined {
    const { nest } = FRAMEWORKS;
    const callsOf = (nodes: Fn["routine"]["decorators"]): Call[] =>
      (nodes ?? []).map((node) => fn.summary.decorators.get(node)).filter((term) => term?.kind === "call");
    const called = ({ callee }: Call): string => nameOf(callee).replace(/.*\./, "");
    const decorators = callsOf(fn.routine.decorators);
    const route = decorators.find((each) => nest.routes.test(called(each)));
    if (!route) return this.library(fn);
    const [inputs, answers] = [new Map<Term, Input>(), new Map<Term, string>()];
    for (const parameter of fn.parameters) {
      for (const call of callsOf(parameter.declared.decorators)) {
        if (nest.responses.test(called(call))) answers.set(parameter, "?res");
        const part = nest.parameters.get(called(call));
        const pipes = positionalOf(call)
          .filter(({ kind }) => kind !== "constant")
          .map((each) => nameOf(each).replace(/.*\./, ""));
        const types = parameter.type ? this.links.resolver.meanings(parameter.type) : [];
        const isNumber = pipes.some((name) => nest.numbers.test(name));
        const isChecked =
          pipes.length > 0 ||
          types.some((each) => each.kind === "class" || (each.kind === "outside" && each.path === "number"));
        const key = textIn(positionalOf(call)[0]);
        if (part)
          inputs.set(parameter, {
            ...REQUEST,
            as: key ? [part, key] : [part],
            limit: isNumber ? "number" : isChecked ? "unknown" : undefined,
          });
      }
    }
    const owner = fn.term.home?.kind === "instance" ? fn.term.home.of : NONE;
    const ofClass = callsOf(this.links.resolver.functions(owner)[0]?.routine.decorators);
    const prefix = ofClass.find((each) => called(each) === "Controller");
    const path = [prefix, route].map((each) => fixed(this.spelling, each && positionalOf(each)[0]) ?? "").join("/");
    const earlier = [...ofClass, ...decorators].filter((each) => each !== route && each !== prefix);
    return {
      kind: "nest",
      trust: "request-input",
      inputs,
      answers,
      earlier: [earlier],
      route: `${called(route).toUpperCase()} ${`/${path}`.replace(/\/+/g, "/")}`,
    };
  }

  private library(fn: Fn): Entry | undefined {
    if (fn.parameters.length === 0 || !this.surface.has(fn)) return undefined;
    const inputs = fn.parameters.map((parameter): [Term, Input] => {
      const types = parameter.type ? this.links.resolver.paths(parameter.type) : [];
      const isNumber = types.some((path) => /^(?:number|boolean)$/.test(path) || FRAMEWORKS.numberTypes.test(path));
      return [parameter, { provenance: "library-input", limit: isNumber ? "unknown" : undefined }];
    });
    return { kind: "export", trust: "library-input", inputs: new Map(inputs), answers: new Map(), earlier: [] };
  }
}
