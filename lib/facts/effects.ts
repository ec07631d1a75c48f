/** How code in each language reaches files other than by importing them: which library functions read, start or load. */
import pack from "./effects.json";

export const EFFECT_FACT_PACK = pack;

export const HARMLESS_PROGRAMS: ReadonlySet<string> = new Set(pack.harmlessPrograms);

const mapOf = <Value>(record: Record<string, Value>): ReadonlyMap<string, Value> => new Map(Object.entries(record));

export const GO_EFFECTS = {
  manifests: pack.go.manifests,
  /** By import path, and then by name. */
  functions: new Map(Object.entries(pack.go.functions).map(([path, names]) => [path, mapOf<string>(names)])),
  /** By name, whatever the receiver. */
  methods: mapOf(pack.go.methods),
};

export const JS_EFFECTS = {
  manifests: pack.js.manifests,
  /** Packages that run tests, and are taken to read only what tests and settings name. A final `/` marks a scope. */
  runners: pack.js.runners,
  /** Modules that can reach files, each with the effect of a function that `functions` does not list. */
  modules: mapOf(pack.js.modules),
  /** By `MODULE.NAME`, without any final `Sync`. */
  functions: new Map(
    Object.entries(pack.js.functions).flatMap(([module, effects]) =>
      Object.entries<string[]>(effects).flatMap(([effect, names]) =>
        names.map((name) => [`${module}.${name}`, effect] as const),
      ),
    ),
  ),
  /** Functions whose first argument is a module specifier. */
  loaders: new Set(pack.js.loaders) as ReadonlySet<string>,
};
