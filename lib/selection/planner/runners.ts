/**
 * The test runners of a JavaScript repository, from its manifests and settings: which files are tests, what is loaded
 * before each of them, and which aliases apply. Settings are read and never run, so what they compute is not known.
 */
import { basename, dirname, join, relative, resolve } from "node:path";
import { globMatcher } from "../../source/js/globs.ts";
import { strings } from "../../source/js/packages.ts";
import { quotedSpecifiers, SCRIPT_FILE } from "../../source/js/parse.ts";
import { type Setting, settingsIn } from "../../source/js/settings.ts";
import { ANY } from "../../source/patterns.ts";
import { isRecord, type SourceTree } from "../../source/tree.ts";
import { aliasesIn, regExp } from "./runner-aliases.ts";

/** The settings of a runner, or of a tool that runners apply to every file. */
export const SETTINGS_FILE =
  /^(((jest|vitest|vite)([.-][\w-]+)*\.config(\.[\w-]+)?|vitest\.(workspace|projects)|(babel|postcss)\.config|\.babelrc)\.([cm]?[jt]s|json)|bunfig\.toml)$/;

const SCRIPT = "{js,jsx,ts,tsx,mjs,cjs,mts,cts}";
const COMMON = [`**/*.{test,spec}.${SCRIPT}`];
const DEFAULT_TESTS = {
  bun: [...COMMON, `**/*_{test,spec}.${SCRIPT}`],
  jest: [...COMMON, `**/__tests__/**/*.${SCRIPT}`, `**/{test,spec}.${SCRIPT}`],
  vitest: COMMON,
  node: [`**/*{.,-,_}test.${SCRIPT}`, `**/test{,-*}.${SCRIPT}`, `**/test/**/*.${SCRIPT}`],
};
const USES = {
  bun: /\bbun test\b/,
  jest: /\b(jest|react-scripts test)\b/,
  vitest: /\bvitest\b/,
  node: /\b(node|tsx)\b[^&|;]* --test\b/,
};

/** Keys whose strings name code that is loaded, so that one which is computed could be any. */
const LOADED = /^(setupFiles|setupFilesAfterEnv|globalSetup|globalTeardown|preload|snapshotSerializers)$/;
/** Keys that change how modules or snapshots are found, in ways that only running them would show. */
const OPAQUE = /^(resolver|snapshotResolver|resolveSnapshotPath|haste)$/;
/** Keys whose strings name files without making every test depend on them. */
const INERT = [
  /^(coverage.*|collectCoverage.*|include|includeSource|exclude|testMatch|testRegex|.*IgnorePatterns)$/,
  /^(alias|moduleNameMapper|build|roots?|rootDir|dir|modulePaths|moduleDirectories)$/,
];

/** Keys that count in a file which settings import. Such a file may be any code, with strings of its own. */
const SHARED =
  /^(test|alias|moduleNameMapper|modulePaths|moduleDirectories|preset|transform|test(Match|Regex|Environment))$/;
const PRELOAD_FLAG = /^(-r|--(import|require|preload|(experimental-)?loader|test-reporter|test-global-setup))$/;

/** A file of settings, as it was read. */
interface Source {
  file: string;
  settings: Setting[];
}

/** The repository's own files that a specifier may name from a folder. */
type FindFiles = (specifier: string, folder: string) => string[];

export interface Project {
  folder: string;
  hasRunner: boolean;
  /** Scripts whose imports and effects count for every test. */
  settingsFiles: string[];
  /** Specifiers and paths that may be loaded before every test, with the file that names each. */
  preloads: { specifier: string; file: string; required: boolean }[];
  /** What the settings do that could not be read. */
  unknown: { file: string; what: string }[];
  /** Where mocks of packages may lie. */
  roots: string[];
  isTest(path: string): boolean;
  aliases(specifier: string): string[];
}

function textOf(tree: SourceTree, file: string): string {
  const text = tree.text(file) ?? "";
  try {
    return file.endsWith(".toml") ? JSON.stringify(Bun.TOML.parse(text)) : text;
  } catch {
    return "{ preload: unreadable }";
  }
}

/** The words of the scripts that `npm test` and its kin run, and of those that they run in turn. */
function testScripts(manifest: Record<string, unknown> | undefined): string {
  const scripts = new Map(
    Object.entries(isRecord(manifest?.scripts) ? manifest.scripts : {}).map(([name, text]) => [
      name,
      strings(text).join(" "),
    ]),
  );
  const names = new Set([...scripts.keys()].filter((name) => /^(pre)?test(:|$)/.test(name)));
  for (const name of names)
    for (const [, called = ""] of scripts.get(name)?.matchAll(/\b(?:npm run|yarn|pnpm|bun run)(?: run)? ([\w:.-]+)/g) ??
      [])
      names.add(called);
  return [...names].map((name) => scripts.get(name) ?? "").join(" && ");
}

const valuesUnder = (settings: readonly Setting[], key: string, passes = (_: string[]): boolean => true): string[] =>
  settings.filter(({ keys }) => keys.includes(key) && passes(keys)).flatMap(({ value }) => value);

/** The sources, and then those that they import or name as a preset. */
function withShared(tree: SourceTree, own: readonly Source[], folder: string, find: FindFiles): Source[] {
  const sources = new Map(own.map((source) => [source.file, source]));
  const counts = (key: string): boolean => SHARED.test(key) || LOADED.test(key);
  for (const { file, settings } of sources.values()) {
    const presets = valuesUnder(settings, "preset").flatMap((name) => [name, `${name}/jest-preset`]);
    const imports = SCRIPT_FILE.test(file) ? quotedSpecifiers(textOf(tree, file)) : [];
    const bases = valuesUnder(settings, "extends");
    for (const path of [...presets, ...bases, ...imports].flatMap((specifier) => find(specifier, dirname(file)))) {
      if (sources.has(path) || basename(path) === "package.json" || !/\.(json|[cm]?[jt]s)$/.test(path)) continue;
      const all = settingsIn(path, textOf(tree, path), folder);
      sources.set(path, { file: path, settings: all.some(({ keys }) => keys.some(counts)) ? all : [] });
    }
  }
  return [...sources.values()];
}

/** Fills in `<rootDir>` wherever an object around it sets that, as each of Jest's `projects` may. */
function withOwnRoots({ file, settings }: Source): Source {
  const roots = settings
    .filter(
      ({ keys, value }) =>
        keys.at(-1) === "rootDir" && !value.some((path) => path.includes(ANY) || path.includes("<rootDir>")),
    )
    .toSorted((a, b) => b.keys.length - a.keys.length);
  const fill = ({ keys, value }: Setting): Setting => {
    const root = roots.find((each) => each.keys.slice(0, -1).every((key, at) => keys[at] === key));
    const folders = root?.value.map((path) => resolve(dirname(file), path)) ?? ["<rootDir>"];
    return { keys, value: value.flatMap((text) => folders.map((each) => text.replaceAll("<rootDir>", () => each))) };
  };
  return { file, settings: settings.map(fill) };
}

function unknownIn({ file, settings }: Source): Project["unknown"] {
  return settings.flatMap(({ keys, value }) => {
    const isComputed = value.some((text) => text.includes(ANY));
    const key = keys.find((each) => OPAQUE.test(each) || (LOADED.test(each) && isComputed));
    return key === undefined ? [] : { file, what: `sets ${key} to something that only running it would show` };
  });
}

/** Any string may be a path from one of the `bases`. One that is surely loaded may name a package too. */
function preloadsIn({ file, settings }: Source, bases: readonly string[]): Project["preloads"] {
  return settings
    .filter(({ keys }) => !keys.some((key) => INERT.some((each) => each.test(key))))
    .flatMap(({ keys, value }) => {
      const required = keys.some((key) => LOADED.test(key));
      const mayBePackage = required || keys.some((key) => /^(preset|transform|(testE|e)nvironment)$/.test(key));
      return value
        .filter((text) => !text.includes(ANY) && text !== "")
        .flatMap((text) => [
          ...new Set([dirname(file), ...bases].map((base) => resolve(base, text.replace("<rootDir>", ".")))),
          ...(mayBePackage && /^[\w@]/.test(text) ? [text] : []),
        ])
        .filter((specifier) => !bases.includes(specifier))
        .map((specifier) => ({ specifier, file, required }));
    });
}

export function readProject(tree: SourceTree, folder: string, find: FindFiles): Project {
  const manifestFile = join(folder, "package.json");
  const manifest = tree.json(manifestFile);
  const scripts = testScripts(manifest);
  const words = [...scripts.matchAll(/"([^"]*)"|'([^']*)'|[^\s"'=&|;]+/g)].flatMap(([word, double, single]) =>
    (double ?? single ?? word).split(/[\s=]+/),
  );
  const after = (flag: RegExp): string[] => words.filter((_, at) => flag.test(words[at - 1] ?? ""));
  const settingsFiles = [
    ...new Set([
      ...[...tree.names(folder)].filter((name) => SETTINGS_FILE.test(name)).map((name) => join(folder, name)),
      ...after(/^(--config|-c)$/)
        .map((word) => resolve(folder, word))
        .filter((path) => tree.locate(path).kind === "file"),
    ]),
  ];
  const own = [
    ...(manifest?.jest ? [{ file: manifestFile, text: JSON.stringify({ jest: manifest.jest }) }] : []),
    ...settingsFiles.map((file) => ({ file, text: textOf(tree, file) })),
  ].map(({ file, text }) => ({ file, settings: settingsIn(file, text, folder) }));
  const sources = withShared(tree, own.map(withOwnRoots), folder, find);
  const settings = sources.flatMap((each) => each.settings);

  // Each project within the settings may have a root of its own, and any path may be meant from any of them.
  const rootsIn = ({ file, settings: each }: Source): string[] =>
    ["rootDir", "root", "dir"]
      .flatMap((key) => valuesUnder(each, key, (keys) => keys.at(-1) === key && !keys.includes("transform")))
      .filter((path) => !path.includes(ANY))
      .flatMap((path) => [folder, dirname(file)].map((base) => resolve(base, path.replace("<rootDir>", "."))));
  const bases = [...new Set([folder, ...settingsFiles.map(dirname), ...sources.flatMap(rootsIn)])];
  const rooted = (text: string): string[] =>
    text.includes("<rootDir>") ? bases.map((base) => text.replaceAll("<rootDir>", () => base)) : [text];

  const evidence = `${scripts} ${settingsFiles.map((file) => basename(file).replace("bunfig.toml", "bun test"))} ${manifest?.jest ? "jest" : ""}`;
  const runners = (Object.keys(USES) as (keyof typeof USES)[]).filter((name) => USES[name].test(evidence));
  const preloaded = after(PRELOAD_FLAG);
  const tested = [...scripts.matchAll(/ --test [^&|;]*/g)].join(" ");
  const globsUnder = (key: string): string[] => valuesUnder(settings, key, (keys) => keys.at(-3) === "test");
  const matcher = (globs: readonly string[]): ((path: string) => boolean) => {
    const relatives = globs
      .filter((glob) => glob !== "" && !glob.startsWith("!"))
      .flatMap(rooted)
      .flatMap((glob) => bases.map((base) => relative(folder, resolve(base, glob))));
    const fits = globMatcher([...new Set(relatives)].filter(Boolean), { dot: true });
    return (path) => fits(relative(folder, path));
  };
  const isGlobbed = matcher([
    ...runners.flatMap((name) => DEFAULT_TESTS[name]),
    ...valuesUnder(settings, "testMatch"),
    ...globsUnder("include"),
    ...words.filter(
      (word) =>
        (word.includes("*") && runners.includes("node")) ||
        (SCRIPT_FILE.test(word) && tested.includes(word) && !preloaded.includes(word)),
    ),
  ]);
  const mayHoldTests = matcher(globsUnder("includeSource"));
  const expressions = valuesUnder(settings, "testRegex").map((source) => regExp(source.replace(/^\/(.+)\/$/, "$1")));
  const isTest = (path: string): boolean =>
    SCRIPT_FILE.test(path) &&
    !/\.d\.[cm]?ts$/.test(path) &&
    (isGlobbed(path) ||
      expressions.some((each) => each?.test(path)) ||
      (mayHoldTests(path) && (tree.text(path) ?? "").includes("import.meta.vitest")));

  const scripted = [
    ...preloaded.flatMap((word) => [word, resolve(folder, word)]),
    ...words
      .filter((word) => /[./]/.test(word) && !word.includes("*") && !word.startsWith("-"))
      .map((word) => resolve(folder, word))
      .filter((path) => tree.locate(path).kind !== "directory" && !isTest(path)),
    ...(words.includes("react-scripts") ? [join(folder, "src/setupTests")] : []),
  ];
  return {
    folder,
    hasRunner: runners.length > 0,
    settingsFiles: [
      ...settingsFiles,
      ...sources.slice(own.length).flatMap((each) => (each.settings.length > 0 ? each.file : [])),
    ],
    preloads: [
      ...sources.flatMap((source) => preloadsIn(source, bases)),
      ...scripted.map((specifier) => ({ specifier, file: manifestFile, required: false })),
    ],
    unknown: sources.flatMap(unknownIn),
    roots: [
      ...new Set([
        ...bases,
        ...valuesUnder(settings, "roots")
          .flatMap(rooted)
          .map((path) => resolve(folder, path)),
      ]),
    ],
    isTest,
    aliases: aliasesIn(settings, rooted, folder),
  };
}

/** For a file that no runner is known to cover: any runner's usual names, but not the folders that hold helpers too. */
export const isLikelyTest = globMatcher([...DEFAULT_TESTS.bun, `**/*-test.${SCRIPT}`, `**/test-*.${SCRIPT}`], {
  dot: true,
});
