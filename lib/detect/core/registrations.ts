/** The calls that give handlers to a router or a server, in JavaScript. */
import { FRAMEWORKS } from "../../facts/frameworks.ts";
import { fieldOf } from "./idioms.ts";
import type { Resolver } from "./resolver.ts";
import { HOLE, type Spelling } from "./spelling.ts";
import { type Call, methodOf, NONE, nameOf, positionalOf, receiverOf, type Term, textIn } from "./terms.ts";

export interface Registration {
  kind: string;
  /** Undefined for a server, and for what runs before every route. */
  route: string | undefined;
  handlers: Term[];
  options: Term[];
}

export function registrationOf(call: Call, resolver: Resolver, spelling: Spelling): Registration | undefined {
  if (call.fn.summary.language !== "javascript") return undefined;
  const method = methodOf(call) ?? nameOf(call.callee);
  const given = positionalOf(call);
  const [first = NONE, ...rest] = given;
  const [way = ""] = resolver.paths(call.callee);
  const isServer =
    FRAMEWORKS.serving.has(method) ||
    FRAMEWORKS.servers.test(way) ||
    (FRAMEWORKS.listening.has(method) && textIn(first) === "request");
  if (!isServer && !FRAMEWORKS.routing.has(method)) return undefined;
  if (resolver.functions(call.callee).length > 0 || FRAMEWORKS.clients.test(way)) return undefined;

  const head = way.replace(/[.(].*/, "");
  const framework = FRAMEWORKS.frameworks.get(head);
  const handler = fieldOf(first, "handler") ?? (isServer ? fieldOf(first, "fetch") : undefined);
  const listed = first.kind === "object" ? first.stores?.[0]?.term : first;
  const written = pathIn(handler ? (fieldOf(first, "url") ?? fieldOf(first, "path")) : listed, spelling);
  const path = written ?? chainedPath(call, spelling);
  // A client's `get` takes a path and a callback too.
  const isOtherPackage = head !== "" && !head.startsWith("?") && !/rout|server/i.test(head);
  const isClient = isOtherPackage || (!isServer && FRAMEWORKS.names.client.test(nameOf(call.callee)));
  if (!framework && (isClient || (path === undefined && !isServer))) return undefined;

  const after = handler ? [handler] : written === undefined ? given : rest;
  const options = [...(handler ? [first] : []), ...after.filter((each) => each.kind === "object" && !each.isList)];
  const verb = (textIn(fieldOf(first, "method")) ?? method).toUpperCase();
  return {
    kind: framework ?? (isServer ? "http" : "router"),
    route: isServer || method === "use" || path === undefined ? undefined : `${verb} ${path}`,
    handlers: after.filter((each) => !options.includes(each) && each.kind !== "constant"),
    options,
  };
}

function pathIn(term: Term | undefined, spelling: Spelling): string | undefined {
  if (!term || term.kind === "function" || term.kind === "call") return undefined;
  if (term.kind === "operator" && term.name === "regexp") return textIn(term.operands[0]);
  const text = spelling.of(term);
  return /^\0*[/*]/.test(text) ? text.replaceAll(HOLE, "…") : undefined;
}

/** As in `router.route("/path").get(…).post(…)`. */
function chainedPath(call: Call, spelling: Spelling): string | undefined {
  for (let each = receiverOf(call); each?.kind === "call"; each = receiverOf(each))
    if (methodOf(each) === "route") return pathIn(positionalOf(each)[0], spelling);
  return undefined;
}
