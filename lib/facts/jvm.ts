/** What is known of the Java platform, as data. `scripts/dev/jvm-facts.ts` derives `packages` and `types`. */
import { z } from "zod";
import pack from "./jvm.json";

const Names = z.array(z.string());

const Effect = z.enum([
  ...(["describe", "name", "class-of", "load", "constructor", "create", "narrow", "method", "bean", "field"] as const),
  ...(["service", "initialise", "member-types", "bundle", "proxy", "serialise", "deserialise", "everything"] as const),
  ...(["loader", "define", "native", "supertypes", "annotations"] as const),
  ...(["lookup", "lookup-class", "caller", "rethrow", "stylesheet", "descriptor"] as const),
]);
export type Effect = z.infer<typeof Effect>;

const JvmFacts = z.strictObject({
  schema: z.literal("assay.facts.jvm/v1"),
  assumptions: z.record(
    z.enum([
      "class-path",
      "platform",
      "cast-types",
      "computed-names",
      "reflected-classes",
      "foreign-code",
      "missing-classes",
      "frameworks",
      "no-inlined-copies",
    ]),
    z.string(),
  ),
  /** Each line is a class and then some of its methods. With `type`, they create its subtypes by name. */
  effects: z.array(z.object({ effect: Effect, type: z.string().optional(), methods: Names })),
  /** These keep no reference to the object that they construct. */
  quietConstructors: Names,
  /** To extend one of these does not make a class a plug-in of the platform. */
  commonTypes: Names,
  readHooks: Names,
  writeHooks: Names,
  beanPrefixes: Names,
  /** Each is a class of a language whose compiler copies functions into their callers. */
  inliningRuntimes: Names,
  /** Prefixes of annotations that make nothing run. */
  inertAnnotations: Names,
  /** Prefixes of the types and annotations by which a server finds components. */
  hostedPackages: Names,
  /** Providers of these services are looked up only when live code uses one of those classes. Both are prefixes. */
  lazyServices: z.array(z.object({ services: Names, usedBy: Names })),
  /** What the class path does not hold is the platform's or a server's, if it starts with one of these. */
  providedPrefixes: Names,
  /** The overridable methods that releases after the derived one have added. */
  laterMethods: z.record(z.string(), z.string()),
  /** The exported packages, with spaces between. */
  packages: z.string(),
  /** For each type that can be extended: its direct supertypes, `|`, and the names of its overridable methods or `*`. */
  types: z.record(z.string(), z.string()),
});

export const JVM_FACTS = JvmFacts.parse(pack);

const words = (text = ""): string[] => text.split(" ").filter(Boolean);
const PACKAGES = new Set(words(JVM_FACTS.packages));
const TYPES = new Map(Object.entries(JVM_FACTS.types));
const known = new Map<string, { supertypes: string[]; methods: { has(name: string): boolean } }>();

const EFFECTS = Map.groupBy(
  JVM_FACTS.effects.flatMap(({ effect, type, methods }) =>
    methods.map(words).flatMap(([owner = "", ...names]) => names.map((name) => ({ effect, type, owner, name }))),
  ),
  ({ name }) => name,
);

export const effectsNamed = (method: string) => EFFECTS.get(method) ?? [];

export const isInert = (annotation: string): boolean =>
  JVM_FACTS.inertAnnotations.some((prefix) => annotation.startsWith(prefix));

/** A copy on the class path does not hide a class of the platform's own packages. */
export function standsInPlatform(name: string, hasCopy: boolean): boolean {
  if (PACKAGES.has(name.slice(0, name.lastIndexOf("/")))) return true;
  return !hasCopy && JVM_FACTS.providedPrefixes.some((prefix) => name.startsWith(prefix));
}

export function platformType(name: string) {
  const text = TYPES.get(name);
  if (text === undefined) return undefined;
  return known.getOrInsertComputed(name, () => {
    const [supertypes, methods] = text.split("|");
    const names = new Set(words(`${methods} ${JVM_FACTS.laterMethods[name] ?? ""}`));
    return { supertypes: words(supertypes), methods: methods === "*" ? { has: () => true } : names };
  });
}
