/** Python's entry points: decorated routes and commands, functions of a `request`, and the methods of view classes. */
import { FRAMEWORKS } from "../../facts/frameworks.ts";
import { type Entry, type Input, REQUEST } from "./inputs.ts";
import type { Links } from "./links.ts";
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

const VERB = /^(?:get|post|put|patch|delete|head|options)$/;
const VIEW_METHOD = /^(?:list|create|retrieve|update|partial_update|destroy|dispatch)$/;
const CAPTURE = /<(?:(\w+)(?:\([^)]*\))?:)?(\w+)>|\{(\w+)(?::(\w+))?\}/g;
const CONVERTERS: Record<string, Input["limit"]> = {
  int: "number",
  float: "number",
  uuid: "number",
  path: undefined,
  string: "segment",
  str: "segment",
};

type Parameter = TermOf<"parameter">;

const nameIn = ({ declared }: Parameter): string => declared.variable.name;

export function pythonEntry(fn: Fn, links: Links, spelling: Spelling): Entry | undefined {
  const { resolver } = links;
  const method = fn.routine.name.replace(/.*\./, "");
  const owner = fn.term.home?.kind === "instance" ? fn.term.home.of : undefined;
  const frameworkOf = (terms: Term[]): string | undefined =>
    terms.flatMap((each) =>
      each.kind === "outside" ? (FRAMEWORKS.frameworks.get(each.path.replace(/[.(].*/, "")) ?? []) : [],
    )[0];
  const pathOf = (call: Call): string => spelling.of(positionalOf(call)[0] ?? namedOf(call, "path") ?? NONE);
  const isRoute = (term: Term): term is Call =>
    term.kind === "call" &&
    FRAMEWORKS.routing.has(methodOf(term) ?? nameOf(term.callee).replace(/.*\./, "")) &&
    /^\0*(?:\/|$)/.test(pathOf(term));
  const routes = fn.decorators.filter(isRoute);
  const [route] = routes;
  if (fn.decorators.some((each) => /\.(?:command|group)\(\)$/.test(nameOf(each)))) {
    const inputs = new Map(fn.parameters.map((each): [Term, Input] => [each, { provenance: "command-line" }]));
    return { kind: "command", trust: "command-line", inputs, answers: new Map(), earlier: [] };
  }

  const takesRequest = fn.parameters[0] !== undefined && FRAMEWORKS.names.request.test(nameIn(fn.parameters[0]));
  const viewKind =
    owner && (VERB.test(method) || VIEW_METHOD.test(method)) ? frameworkOf(resolver.lineage(owner)) : undefined;
  const isView = viewKind !== undefined && (viewKind !== "django" || takesRequest);
  const mounts = links
    .handings(fn)
    .map(({ call }) => call)
    .filter((call) => /(?:path|url|add_url_rule|add_route)$/.test(nameOf(call.callee)));
  if (!route && !isView && !takesRequest && mounts.length === 0) return undefined;
  const declaring = route ?? mounts[0];
  const imports = (name: string): boolean => resolver.tree.importersOf(name).has(fn.summary.file);
  const kind =
    (declaring && frameworkOf(resolver.meanings(declaring.callee))) ??
    viewKind ??
    (route
      ? methodOf(route) === "route" || imports("flask")
        ? "flask"
        : "fastapi"
      : imports("django")
        ? "django"
        : "handler");
  const paths = [...routes, ...mounts].map(pathOf);
  const captures = paths.flatMap((path) => [...path.matchAll(CAPTURE)]);

  const inputOf = (parameter: Parameter): Input | undefined => {
    const name = nameIn(parameter);
    const types = parameter.type ? typesOf(parameter.type, links) : [];
    if (FRAMEWORKS.names.request.test(name) && (kind !== "fastapi" || !types.includes("class"))) return REQUEST;
    const found = captures.filter(([, , angled, braced]) => (angled ?? braced) === name);
    const limits = found.map(([, before, , , after]) => {
      const converter = before ?? after ?? "string";
      return Object.hasOwn(CONVERTERS, converter) ? CONVERTERS[converter] : "unknown";
    });
    const limit = limits.includes(undefined) ? undefined : (limits.find((each) => each !== "number") ?? limits[0]);
    const input: Input = { ...REQUEST, as: ["params", name], limit };
    if (kind !== "fastapi") {
      if (found.length > 0) return input;
      // What the address matched, by a pattern that is declared elsewhere or is a regular expression.
      const isMatched =
        (isView || mounts.length > 0 || paths.some((path) => path.includes(HOLE))) && !parameter.initial;
      return isMatched ? { ...input, limit: /^(?:pk|id|\w+_id)$/.test(name) ? "unknown" : "segment" } : undefined;
    }
    const extras = [parameter.initial, ...extrasOf(parameter.type)].filter((each) => each?.kind === "call");
    if (extras.some(({ callee }) => /(?:Depends|Security)$/.test(nameOf(callee)))) return undefined;
    if (types.some((path) => FRAMEWORKS.numberTypes.test(path))) return { ...input, limit: "number" };
    if (types.some((path) => /(?:Response|BackgroundTasks|Session)$/.test(path))) return undefined;
    const isChecked = extras.some((each) => namedOf(each, "pattern") ?? namedOf(each, "regex"));
    const isFree = types.every(
      (path) => FRAMEWORKS.textTypes.test(path) || path === "class" || /^dict$|UploadFile$/.test(path),
    );
    return isChecked || !isFree ? { ...input, limit: "unknown" } : input;
  };

  const inputs = fn.parameters.flatMap((each) =>
    [inputOf(each)].flatMap((input): [Term, Input][] => (input ? [[each, input]] : [])),
  );
  const verbs = route && (namedOf(route, "methods")?.stores ?? []).flatMap(({ term }) => textIn(term) ?? []).join(",");
  const verb = route && (verbs || (VERB.test(methodOf(route) ?? "") ? methodOf(route) : "get"));
  const options = route?.given.slice(1).map(({ term }) => term) ?? [];
  const ofClass = owner?.kind === "class" ? [...owner.decorators, ...owner.bases] : [];
  const settings = owner
    ? ["permission_classes", "decorators", "method_decorators"].flatMap((name) => resolver.storesOf(owner, name))
    : [];
  const dependencies =
    kind === "fastapi"
      ? fn.parameters.flatMap((each) => [each.initial, ...extrasOf(each.type)]).filter((each) => each?.kind === "call")
      : [];
  const earlier = [
    ...fn.decorators.filter((each) => !isRoute(each)),
    ...options,
    ...ofClass,
    ...settings.map(({ term }) => term),
    ...dependencies,
  ];
  const name = route ? `${verb?.toUpperCase()} ${pathOf(route).replaceAll(HOLE, "…")}` : fn.routine.name;
  return {
    kind,
    trust: "request-input",
    inputs: new Map(inputs),
    answers: new Map(),
    earlier: [earlier],
    ...((route || isView || mounts.length > 0) && { route: name }),
  };
}

/** The arguments of `Annotated[type, …]` after the first. */
const extrasOf = (type: Term | undefined): Term[] =>
  type?.kind === "member" && nameOf(type.object).endsWith("Annotated")
    ? (type.key?.stores ?? []).slice(1).map(({ term }) => term)
    : [];

/** The types that an annotation allows besides `None`. `class` stands for a model of the repository's own. */
function typesOf(type: Term, links: Links): string[] {
  if (type.kind === "operator") return type.operands.flatMap((each) => typesOf(each, links));
  if (type.kind === "member" && type.key && /(?:Annotated|Optional|Union|[lL]ist)$/.test(nameOf(type.object))) {
    const inner = type.key.kind === "object" ? (type.key.stores ?? []).map(({ term }) => term) : [type.key];
    return inner.filter((each) => !extrasOf(type).includes(each)).flatMap((each) => typesOf(each, links));
  }
  return links.resolver.meanings(type).map((each) => {
    if (each.kind === "outside") return each.path;
    const isModel =
      each.kind === "class" &&
      links.resolver.lineage(each).some((base) => base.kind === "outside" && base.path.endsWith("BaseModel"));
    return isModel ? "class" : "?";
  });
}
