/**
 * What JavaScript's and Node's built-ins do with what they are given. A built-in is named by its path from the global
 * object, or from `node:MODULE`. One that has no model here is unseen code: all that it is given escapes.
 */
import pack from "./javascript.json";
import libraries from "./javascript-libraries.json";

export const JAVASCRIPT_FACT_PACK = { ...pack, ...libraries };

export type ModelName = keyof typeof pack.models;

const models = new Map(
  Object.entries(pack.models).flatMap(([model, paths]) => paths.map((path) => [path, model as ModelName] as const)),
);

const members = new Map<string, Set<string>>();
for (const path of [...models.keys(), ...Object.keys(pack.aliases), "process.mainModule"]) {
  const parts = path.split(".");
  for (const [at, part] of parts.entries()) members.getOrInsert(parts.slice(0, at).join("."), new Set()).add(part);
}

export const JS_PLATFORM = {
  /** By path. A final `*` stands for every other member. */
  models: models as ReadonlyMap<string, ModelName>,
  /** The members of each built-in of which anything is known. The global object's path is empty. */
  members: members as ReadonlyMap<string, ReadonlySet<string>>,
  aliases: new Map(Object.entries(pack.aliases)) as ReadonlyMap<string, string>,
  /** Prototypes whose members are all listed, so that any other name finds nothing. */
  closed: new Set(pack.closed) as ReadonlySet<string>,
  /** Those of `Symbol`. Fields call them `@@NAME`. */
  symbols: new Set(pack.symbols) as ReadonlySet<string>,
  /** What turning an object into a primitive calls. */
  conversions: pack.conversions,
  /** The methods by which a number or a boolean gives text. */
  formatters: new Set(pack.formatters) as ReadonlySet<string>,
  /** By a built-in's path, the members of its receiver that it reads or calls, and that a program may override. */
  consulted: new Map(Object.entries(pack.consulted)) as ReadonlyMap<string, readonly string[]>,
  /** Names that the platform is likely to ask of an object that it is given. It may ask any other too. */
  hooks: new Set(pack.hooks) as ReadonlySet<string>,
  /** Commands that run the file that they are given. */
  runtimes: new Set(pack.runtimes) as ReadonlySet<string>,
  /** Packages that resolve imports by other conditions than Node does. */
  bundlers: pack.bundlers,
};

/** What a library loads by a computed name, where its source shows more than the analysis can. */
export interface LibraryLoader {
  packages: string[];
  /** Follows "loads" in an assumption. */
  loads: string;
  /** It loads no script until a file outside those packages is loaded that matches this. */
  wokenBy: RegExp | undefined;
  /** Even then it loads only the packages that the target declares. */
  onlyDeclared?: boolean;
}

export const JS_LIBRARIES = {
  /** What the helpers that compilers write do, by name. */
  helpers: new Map(
    Object.entries(libraries.helpers).flatMap(([kind, names]) =>
      names.map((name) => [name, kind as keyof typeof libraries.helpers] as const),
    ),
  ),
  /** Libraries that have a method of their own named `require`, and never call a module's. */
  ownRequire: new Map(
    libraries.ownRequire.map((name): [string, LibraryLoader] => [
      name,
      { packages: [name], loads: "nothing through a method named require", wokenBy: undefined },
    ]),
  ),
  loaders: new Map(
    libraries.loaders
      .map((each): LibraryLoader => ({ ...each, wokenBy: each.wokenBy ? new RegExp(each.wokenBy) : undefined }))
      .flatMap((each) => each.packages.map((name) => [name, each] as const)),
  ),
};
