/**
 * What is known of Python and its standard library. In the pack, a list of names is written as lines of words.
 * `selfContained` names libraries whose computed imports and generated code never name the application's modules.
 */
import pack from "./python.json";

export const PYTHON_FACT_PACK = pack;

const words = (lines: readonly string[]): string[] => lines.flatMap((line) => line.split(" "));
const setOf = (lines: readonly string[]): ReadonlySet<string> => new Set(words(lines));

/** From each word to the key that it is listed under. */
const inverted = (table: Record<string, string[]>): ReadonlyMap<string, string> =>
  new Map(Object.entries(table).flatMap(([key, lines]) => words(lines).map((word) => [word, key] as const)));

const models = inverted(pack.models);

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
  /** Methods that the standard library is known to call on what it is handed. It may call any other too. */
  hooks: new RegExp(`^(?:${words(pack.hooks).join("|")})$`),
  selfContained: setOf(pack.selfContained),
  /** Import hooks that load nothing until the module that they stand in for is imported. */
  shims: new Map(Object.entries(pack.shims)),
};
