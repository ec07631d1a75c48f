/** What a Python view's parameter may hold, by its route's pattern and by its annotation. */
import { FRAMEWORKS } from "../../facts/frameworks.ts";
import { type Input, REQUEST } from "./inputs.ts";
import type { Resolver } from "./resolver.ts";
import { type Call, NONE, namedOf, nameOf, type Term, type TermOf } from "./terms.ts";

type Parameter = TermOf<"parameter">;

/** `(?P<name>pattern)`, `<converter:name>` and `{name:converter}`. */
const CAPTURE =
  /\(\?P<(?<group>\w+)>(?<pattern>[^)]*)|<(?:(?<before>\w+)(?:\([^)]*\))?:)?(?<angled>\w+)>|\{(?<braced>\w+)(?::(?<after>\w+))?\}/g;
/** By converter or pattern. Any other sets an unknown limit. */
const LIMITS = new Map<string, Input["limit"]>([
  ...["int", "float", "uuid"].map((name) => [name, "number"] as const),
  ...["string", "str", "[^/]+", "[^/]*"].map((name) => [name, "segment"] as const),
  ...["path", ".+", ".*", ".+?", ".*?"].map((name) => [name, undefined] as const),
]);
/** Stands among types for a model of the repository's own. */
const MODEL = "class";

/** The loosest limit that any of the paths puts on a name. Undefined when none captures it. */
export function capturedAs(name: string, paths: string[]): Pick<Input, "limit"> | undefined {
  const limits = paths
    .flatMap((path) => [...path.matchAll(CAPTURE)])
    .flatMap(({ groups: { group, pattern, before, angled, braced, after } = {} }) => {
      const converter = pattern ?? before ?? after ?? "string";
      if ((group ?? angled ?? braced) !== name) return [];
      return [LIMITS.has(converter) ? LIMITS.get(converter) : "unknown"];
    });
  if (limits.length === 0) return undefined;
  return { limit: limits.includes(undefined) ? undefined : (limits.find((each) => each !== "number") ?? "number") };
}

/** The calls that say where FastAPI takes it from, such as `Query(…)` and `Depends(…)`. */
export const declarationsOf = ({ initial, type }: Parameter): Call[] =>
  [initial, ...extrasOf(type)].filter((each) => each?.kind === "call");

/** FastAPI fills a parameter by its type. */
export function typedInput(parameter: Parameter, input: Input, resolver: Resolver): Input | undefined {
  const types = parameter.type ? typesOf(parameter.type, resolver) : [];
  const has = (pattern: RegExp): boolean => types.some((path) => pattern.test(path));
  const isNamed = FRAMEWORKS.names.request.test(parameter.declared.variable.name);
  if (has(FRAMEWORKS.pythonRequestTypes) || (isNamed && !types.includes(MODEL))) return REQUEST;
  const declarations = declarationsOf(parameter);
  if (declarations.some(({ callee }) => FRAMEWORKS.dependencies.test(nameOf(callee)))) return undefined;
  if (has(FRAMEWORKS.numberTypes)) return { ...input, limit: "number" };
  if (has(FRAMEWORKS.providedTypes)) return undefined;
  const isChecked = declarations.some((each) => namedOf(each, "pattern") ?? namedOf(each, "regex"));
  const model = resolver.meanings(parameter.type ?? NONE).find(({ kind }) => kind === "class");
  const isFree = types.every((path) => path === MODEL || FRAMEWORKS.textTypes.test(path));
  return isChecked || !isFree ? { ...input, limit: "unknown" } : { ...input, model };
}

/** The arguments of `Annotated[type, …]` after the first. */
const extrasOf = (type: Term | undefined): Term[] =>
  type?.kind === "member" && nameOf(type.object).endsWith("Annotated")
    ? (type.key?.stores ?? []).slice(1).map(({ term }) => term)
    : [];

/** The types that an annotation allows besides `None`. */
function typesOf(type: Term, resolver: Resolver): string[] {
  if (type.kind === "operator") return type.operands.flatMap((each) => typesOf(each, resolver));
  if (type.kind === "member" && type.key && /(?:Annotated|Optional|Union|[lL]ist)$/.test(nameOf(type.object))) {
    const inner = type.key.kind === "object" ? (type.key.stores ?? []).map(({ term }) => term) : [type.key];
    return inner.filter((each) => !extrasOf(type).includes(each)).flatMap((each) => typesOf(each, resolver));
  }
  return resolver.meanings(type).map((each) => {
    if (each.kind === "outside") return each.path;
    const isModel = resolver.lineage(each).some((base) => base.kind === "outside" && base.path.endsWith("BaseModel"));
    return each.kind === "class" && isModel ? MODEL : "?";
  });
}
