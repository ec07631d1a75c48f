/** What is known of Python and its standard library. In the pack, a list of names is written as lines of words. */
import pack from "./python.json";

export const PYTHON_FACT_PACK = pack;

const words = (lines: readonly string[]): string[] => lines.flatMap((line) => line.split(" "));
const setOf = (lines: readonly string[]): ReadonlySet<string> => new Set(words(lines));

/** From each word to the key that it is listed under. */
const inverted = (table: Record<string, string[]>): ReadonlyMap<string, string> =>
  new Map(Object.entries(table).flatMap(([key, lines]) => words(lines).map((word) => [word, key] as const)));

const models = inverted(pack.models);

/** A bound on what some modules of a library load. `package.*` stands for a package and its submodules. */
export interface LibraryFact {
  modules: string[];
  /** All that they import by a computed name, beside the standard library and the names that they are given. */
  imports: string[] | undefined;
  /** The text that they evaluate uses only its namespace, and the imports that their source spells out. */
  evaluates: boolean;
  /** They unpickle only what the program has pickled. */
  unpickles: boolean;
  /** They load entry points, of the groups that loaded modules name. */
  loadsEntryPoints: boolean;
  /** Text in another module that lifts the bound. */
  openedBy: RegExp | undefined;
  /** Text that is followed by names to import. It lifts the bound unless they are spelt out there. */
  takesNames: RegExp | undefined;
  /** Only a module that has this text counts for those two. */
  mentions: RegExp | undefined;
  /** Modules that do not count, since the fact covers their uses. */
  usedBy: string[];
}

const libraries = pack.libraries.map(
  (each): LibraryFact => ({
    modules: each.modules.split(" "),
    imports: each.imports?.split(" ").filter(Boolean),
    evaluates: each.evaluates ?? false,
    unpickles: each.unpickles ?? false,
    loadsEntryPoints: each.loadsEntryPoints ?? false,
    openedBy: each.openedBy && new RegExp(each.openedBy.join("|")),
    takesNames: each.takesNames && new RegExp(each.takesNames.join("|"), "g"),
    mentions: each.mentions === undefined ? undefined : new RegExp(each.mentions),
    usedBy: each.usedBy?.split(" ") ?? [],
  }),
);

export const PYTHON = {
  standardLibrary: setOf(pack.standardLibrary),
  /** Those for which an installed package of the same name may stand in. */
  notInEveryVersion: setOf(pack.notInEveryVersion),
  /** Those that no file can shadow. */
  builtIntoInterpreter: setOf(pack.builtIntoInterpreter),
  builtins: setOf(pack.builtins),
  vendorFolders: setOf(pack.vendorFolders),
  aliases: new Map(Object.entries(pack.aliases)),
  /** By dotted name. A final `*` stands for every other member. */
  models,
  /** The modules and objects that have a member with a model. */
  parents: new Set(
    [...models.keys()].flatMap((name) => Array.from(name.matchAll(/\./g), ({ index }) => name.slice(0, index))),
  ),
  generics: setOf(pack.generics),
  specialMethods: new Map(Object.entries(pack.specialMethods)),
  operators: new Map(Object.entries(pack.operators)),
  /** The methods that each calls on its left operand, and on its right. */
  comparisons: new Map(
    Object.entries(pack.comparisons).map(([symbol, sides]) => [symbol, sides.map((side) => side.split(" "))]),
  ),
  comparingMethods: setOf(pack.comparingMethods),
  /** Special methods that may run on any object that exists. */
  ambientMethods: setOf(pack.ambientMethods),
  containerMethods: inverted(pack.containerMethods),
  textMethods: inverted(pack.textMethods),
  moduleAttributes: setOf(pack.moduleAttributes),
  methodAttributes: setOf(pack.methodAttributes),
  /** Whoever touches one of these can change what the object is. */
  structuralAttributes: setOf(pack.structuralAttributes),
  annotationAttributes: setOf(pack.annotationAttributes),
  /** Those that give some module's globals. */
  namespaceAttributes: setOf(pack.namespaceAttributes),
  /** Those by which an import finder, whoever made it, looks a module up by name. */
  finderMethods: setOf(pack.finderMethods),
  /** Methods that the standard library is known to call on what it is handed. It may call any other too. */
  hooks: new RegExp(`^(?:${words(pack.hooks).join("|")})$`),
  libraries,
  /** The installed package that a module of the standard library imports for its data. */
  dataPackages: new Map(Object.entries(pack.dataPackages)),
  /** Import hooks that load nothing until the module that they stand in for is imported. */
  shims: new Map(Object.entries(pack.shims)),
};
