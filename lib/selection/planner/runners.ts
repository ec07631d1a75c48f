/**
 * The test runners of a JavaScript repository, from its manifests and settings: which files are tests, what is loaded
 * before each of them, and which aliases apply. Settings are read and never run, so what they compute is not known.
 */
import { basename, dirname, join, relative, resolve } from "node:path";
import picomatch from "picomatch";
import { SCRIPT_FILE } from "../../source/js/parse.ts";
import { type Setting, settingsIn } from "../../source/js/settings.ts";
import { ANY } from "../../source/patterns.ts";
import { isRecord, type SourceTree } from "../../source/tree.ts";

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
const INERT =
  /^(coverage.*|collectCoverage.*|include|includeSource|exclude|test(Match|Regex|PathIgnorePatterns)|.*IgnorePatterns|alias|moduleNameMapper|build|roots?|rootDir|dir|modulePaths|moduleDirectories)$/;

export interface Project {
  folder: string;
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

function regExp(source: string): RegExp | undefined {
  try {
    return new RegExp(source);
  } catch {
    return undefined;
  }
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
    Object.entries(isRecord(manifest?.scripts) ? manifest.scripts : {}).map(([name, text]) => [name, `${text}`]),
  );
  const names = new Set([...scripts.keys()].filter((name) => /^(pre)?test(:|$)/.test(name)));
  for (const name of names)
    for (const [, called = ""] of scripts.get(name)?.matchAll(/\b(?:npm run|yarn|pnpm|bun run)(?: run)? ([\w:.-]+)/g) ??
      [])
      names.add(called);
  return [...names].map((name) => scripts.get(name) ?? "").join(" && ");
}

function aliasesIn(
  settings: readonly Setting[],
  rooted: (text: string) => string,
  folder: string,
): (specifier: string) => string[] {
  const valuesUnder = (key: string): string[] =>
    settings.filter(({ keys }) => keys.includes(key)).flatMap(({ value }) => value);
  const rules = settings.flatMap(({ keys, value }) => {
    const [mapper, alias] = [keys.lastIndexOf("moduleNameMapper"), keys.lastIndexOf("alias")];
    const targets = value.map(rooted);
    if (mapper >= 0) return { pattern: regExp(keys[mapper + 1] ?? "(?!)"), targets, whole: true };
    if (alias < 0 || keys.at(-1) === "find") return [];
    const sibling = settings.find((other) => `${other.keys}` === `${[...keys.slice(0, -1), "find"]}`);
    const name = (keys.at(-1) === "replacement" ? sibling?.value[0] : keys[alias + 1]) ?? "(?!)";
    return {
      pattern: regExp(/^\/.+\/$/.test(name) ? name.slice(1, -1) : `^${RegExp.escape(name)}(?=/|$)`),
      targets,
      whole: false,
    };
  });
  const bases = [...valuesUnder("modulePaths"), ...valuesUnder("moduleDirectories")]
    .filter((path) => path !== "node_modules")
    .map((path) => resolve(folder, rooted(path)));
  return (specifier) => [
    ...rules.flatMap(({ pattern, targets, whole }) => {
      const match = pattern?.exec(specifier);
      if (!pattern || !match) return [];
      const replaced = targets.map((target) =>
        whole
          ? target.replace(/\$(\d)/g, (_, group: string) => match[Number(group)] ?? "")
          : specifier.replace(pattern, target),
      );
      // Vite reads a path from the project's folder too.
      return replaced.flatMap((target) => (whole || !/^[./]/.test(target) ? [target] : [target, join(folder, target)]));
    }),
    ...(/^[./]/.test(specifier) ? [] : bases.map((base) => join(base, specifier))),
  ];
}

export function readProject(tree: SourceTree, folder: string): Project & { hasRunner: boolean } {
  const manifestFile = join(folder, "package.json");
  const manifest = tree.json(manifestFile);
  const scripts = testScripts(manifest);
  const words = [...scripts.matchAll(/"([^"]*)"|'([^']*)'|[^\s"'=&|;]+/g)].flatMap(([word, double, single]) =>
    (double ?? single ?? word).split(/[\s=]+/),
  );
  const named = words
    .filter((_, at) => /^(--config|-c)$/.test(words[at - 1] ?? ""))
    .map((word) => resolve(folder, word));
  const settingsFiles = [
    ...new Set([
      ...[...tree.names(folder)].filter((name) => SETTINGS_FILE.test(name)).map((name) => join(folder, name)),
      ...named.filter((path) => tree.locate(path).kind === "file"),
    ]),
  ];
  const read = [
    ...(manifest?.jest
      ? [{ file: manifestFile, settings: settingsIn(manifestFile, JSON.stringify({ jest: manifest.jest }), folder) }]
      : []),
    ...settingsFiles.map((file) => ({ file, settings: settingsIn(file, textOf(tree, file), folder) })),
  ];
  const settings = read.flatMap((each) => each.settings);
  const under = (key: string, within = (_: string[]): boolean => true): string[] =>
    settings.filter(({ keys }) => keys.includes(key) && within(keys)).flatMap(({ value }) => value);
  const rootDir = resolve(
    folder,
    under("rootDir", (keys) => !keys.includes("transform")).find((path) => !path.includes(ANY)) ?? ".",
  );
  const rooted = (text: string): string => text.replaceAll("<rootDir>", () => rootDir);

  const evidence = `${scripts} ${settingsFiles.map((file) => basename(file).replace("bunfig.toml", "bun test"))} ${manifest?.jest ? "jest" : ""}`;
  const runners = (Object.keys(USES) as (keyof typeof USES)[]).filter((name) => USES[name].test(evidence));
  const globs = [
    ...under("testMatch"),
    ...under("include", (keys) => keys.at(-3) === "test"),
    ...words.filter((word) => word.includes("*") && runners.includes("node")),
  ].map(rooted);
  const isGlobbed = picomatch(
    [
      ...(runners.length > 0 ? runners.flatMap((name) => DEFAULT_TESTS[name]) : []),
      ...globs
        .filter((glob) => !glob.startsWith("!"))
        .map((glob) => (glob.startsWith("/") ? relative(folder, glob) : glob)),
    ],
    { dot: true },
  );
  const expressions = under("testRegex").map((source) => regExp(source.replace(/^\/(.+)\/$/, "$1")));
  const isTest = (path: string): boolean =>
    SCRIPT_FILE.test(path) &&
    !/\.d\.[cm]?ts$/.test(path) &&
    (isGlobbed(relative(folder, path)) || expressions.some((each) => each?.test(path)));

  const preloads = read.flatMap(({ file, settings: own }) =>
    own
      .filter(({ keys }) => !keys.some((key) => INERT.test(key)))
      .flatMap(({ keys, value }) =>
        value
          .filter((text) => !text.includes(ANY) && text !== "")
          .flatMap((text) => {
            const required = keys.some((key) => LOADED.test(key));
            const places = [dirname(file), rootDir].map((base) => resolve(base, rooted(text)));
            return [...new Set(places)]
              .filter((path) => path !== folder)
              .map((specifier) => ({ specifier, file, required }));
          }),
      ),
  );
  const scripted = words
    .filter((word) => /[./]/.test(word) && !word.includes("*") && !word.startsWith("-"))
    .map((word) => resolve(folder, word));
  const unknown = read.flatMap(({ file, settings: own }) =>
    own.flatMap(({ keys, value }) => {
      const key = keys.find(
        (each) => OPAQUE.test(each) || (LOADED.test(each) && value.some((text) => text.includes(ANY))),
      );
      return key === undefined ? [] : { file, what: `sets ${key} to something that only running it would show` };
    }),
  );
  return {
    folder,
    hasRunner: runners.length > 0,
    settingsFiles,
    preloads: [
      ...preloads,
      ...scripted
        .filter(
          (path) =>
            tree.locate(path).kind !== "directory" &&
            !(
              isTest(path) &&
              !/^(-r|--(import|require|preload))$/.test(
                words[words.findIndex((word) => resolve(folder, word) === path) - 1] ?? "",
              )
            ),
        )
        .map((specifier) => ({ specifier, file: manifestFile, required: false })),
    ],
    unknown,
    roots: [...new Set([folder, rootDir, ...under("roots").map((path) => resolve(rootDir, rooted(path)))])],
    isTest,
    aliases: aliasesIn(settings, rooted, folder),
  };
}

/** For a file that no runner is known to cover: any runner's usual names, but not the folders that hold helpers too. */
export const isLikelyTest = picomatch([...DEFAULT_TESTS.bun, `**/*-test.${SCRIPT}`, `**/test-*.${SCRIPT}`], {
  dot: true,
});
