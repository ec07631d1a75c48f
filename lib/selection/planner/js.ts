/**
 * Plans for JavaScript and TypeScript. A unit is a test file. It depends on the modules that it loads, on what any of
 * them reads or starts, on the settings above each, and on what its runner loads first. Imports of types count.
 */
import { basename, dirname, join, relative } from "node:path";
import { JS_EFFECTS } from "../../facts/effects.ts";
import type { Step } from "../../graph/solver.ts";
import { InstalledPackages } from "../../source/js/installed.ts";
import { strings } from "../../source/js/packages.ts";
import { SCRIPT_FILE } from "../../source/js/parse.ts";
import { referencesOf } from "../../source/js/references.ts";
import type { Resolution } from "../../source/js/resolution.ts";
import { isPlatformModule, packageName, Resolver } from "../../source/js/resolver.ts";
import { TS_CONFIG } from "../../source/js/tsconfig.ts";
import { ANY, type Effect, type Value, WORKING, workingIn } from "../../source/patterns.ts";
import { ancestors, isWithin } from "../../source/tree.ts";
import { anchor, expressionOf } from "./changes.ts";
import { Steps } from "./dependencies.ts";
import { startedBy } from "./js-commands.ts";
import { isLikelyTest, type Project, readProject, SETTINGS_FILE } from "./runners.ts";
import { isHarmless, type Origin, type Survey } from "./survey.ts";

/** Files that load nothing more. */
const DATA_FILE =
  /\.(json[5c]?|txt|md|html?|ya?ml|toml|csv|xml|svg|png|jpe?g|gif|webp|ico|woff2?|ttf|snap|env)$|\/\.env\.[\w.-]+$(?<!\.[cm]?[jt]sx?)/;
const STYLE_FILE = /\.(css|s[ac]ss|less)$/;

const isRunner = (specifier: string): boolean =>
  JS_EFFECTS.runners.some((name) =>
    name.endsWith("/") ? specifier.startsWith(name) : packageName(specifier) === name,
  );

class JsPlanner {
  private readonly resolver: Resolver;
  private readonly installed: InstalledPackages;
  private readonly resolutions = new Map<string, Resolution & { changed: string | undefined }>();
  /** Files to explore, in order. It grows as it is walked. */
  private readonly reached = new Set<string>();
  private readonly explored = new Set<string>();
  private readonly reads: { node: number; path: Value; origin: Origin }[] = [];
  private readonly climbers: number[] = [];
  /** Where a test, or a program that one starts, may be working. */
  private readonly workingFolders: Set<string>;
  private readonly settingsFiles: Set<string>;
  /** Jest takes a mock of a package from any of them. */
  private readonly mockFolders: string[];
  /** The projects that have tests. */
  private readonly running: Project[];

  constructor(
    private readonly survey: Survey,
    private readonly projects: ReadonlyMap<string, Project>,
    private readonly units: ReadonlySet<string>,
    workspaces: ReadonlyMap<string, readonly string[]>,
  ) {
    const { tree } = survey;
    const homes = [...new Set([...units].map(dirname))].flatMap((folder) => this.projectsOver(folder));
    const running = [...new Set(homes)];
    for (const { folder } of running) tree.settings(join(folder, "package.json"));
    // A runner's aliases apply to all that its tests load, wherever that lies.
    this.resolver = new Resolver(tree, workspaces, (specifier) =>
      running.flatMap((project) => project.aliases(specifier)).filter((target) => !target.includes(ANY)),
    );
    this.installed = new InstalledPackages(tree, new Resolver(tree));
    this.workingFolders = new Set([survey.root, ...running.map(({ folder }) => folder)]);
    this.settingsFiles = new Set(running.flatMap(({ settingsFiles }) => settingsFiles));
    this.running = running;
    this.mockFolders = survey.changes.foldersNamed("__mocks__");
  }

  test(file: string): number {
    const { graph, changes } = this.survey;
    const node = graph.node("test", file);
    const site = { file, line: 1 };
    graph.add(node, this.module(file), Steps.source, site);
    for (const path of [join(dirname(file), "__snapshots__", `${basename(file)}.snap`), `${file}.snapshot`])
      graph.touch(node, changes.at(path), Steps.convention, site);
    for (const project of this.projectsOver(dirname(file))) graph.add(node, this.runner(project), Steps.settings, site);
    return node;
  }

  /** Explores all that the tests lead to, and then charges the reads, whose working folders are known by then. */
  finish(tests: readonly number[]): void {
    const { survey } = this;
    for (const file of this.reached) this.explore(file);
    const partial = this.reads.flatMap(({ node, path, origin }) => {
      const folders = this.foldersFor(origin.file);
      return survey.read(node, workingIn(path, folders), folders, origin).map((pattern) => ({ node, pattern, origin }));
    });
    if (partial.length === 0 || this.climbers.length === 0) return;
    const climbing = tests.filter(survey.graph.search(undefined, this.climbers).reaches);
    for (const [node, reads] of climbing.length > 0 ? Map.groupBy(partial, (read) => read.node) : []) {
      for (const test of climbing.filter(survey.graph.search(undefined, [node]).reaches))
        for (const { pattern, origin } of reads) survey.widen(test, pattern, origin);
    }
  }

  private projectsOver(folder: string): Project[] {
    return ancestors(folder, this.survey.changes.top).flatMap((each) => this.projects.get(each) ?? []);
  }

  private module(file: string): number {
    this.reached.add(file);
    return this.survey.graph.node("module", file);
  }

  /** A node that is filled in the first time that it is asked for. */
  private once(kind: string, path: string, fill: (node: number) => void): number {
    const node = this.survey.graph.node(kind, path);
    if (!this.explored.has(`${kind} ${path}`)) {
      this.explored.add(`${kind} ${path}`);
      fill(node);
    }
    return node;
  }

  private runner({ folder, settingsFiles, preloads, unknown, roots }: Project): number {
    const { survey } = this;
    return this.once("runner", folder, (node) => {
      survey.graph.touch(
        node,
        survey.changes.among(folder, (name) => SETTINGS_FILE.test(name)),
        Steps.settings,
        { file: folder, line: 1 },
      );
      for (const file of settingsFiles) survey.graph.add(node, this.module(file), Steps.settings, { file, line: 1 });
      for (const { specifier, file, required } of preloads)
        this.load(node, specifier, folder, { file, line: 1 }, Steps.settings, required ? "if-found" : "if-tracked");
      for (const { file, what } of unknown) survey.uncertain(node, { file, line: 1 }, "unknown-settings", what);
      // A mock of a package or a built-in replaces it in every test, unasked.
      for (const root of roots)
        this.loadAll(node, `${root}/__mocks__/${ANY}`, { file: folder, line: 1 }, Steps.convention);
    });
  }

  /** The manifests and compiler settings at and above a folder. */
  private settings(folder: string): number {
    const { graph, changes } = this.survey;
    return this.once("settings", folder, (node) => {
      const site = { file: folder, line: 1 };
      graph.touch(
        node,
        changes.among(folder, (name) => TS_CONFIG.test(name)),
        Steps.settings,
        site,
      );
      if (changes.within(folder))
        for (const name of JS_EFFECTS.manifests)
          graph.touch(
            node,
            name === "patches" && !this.projects.has(folder) ? undefined : changes.within(join(folder, name)),
            Steps.settings,
            site,
          );
      for (const probe of this.resolver.tsConfigs.extended(folder))
        graph.touch(node, changes.probed(probe), Steps.settings, site);
      if (folder !== changes.top) graph.add(node, this.settings(dirname(folder)), Steps.settings, site);
    });
  }

  private explore(file: string): void {
    const { survey } = this;
    const { graph, changes, tree } = survey;
    const node = graph.node("module", file);
    const at = (line: number): Origin => ({ file, line });
    graph.touch(node, changes.at(file), Steps.source, at(1));
    // A test that is a link runs where it leads.
    const real = tree.locate(file).path;
    if (real !== file) this.reach(node, real, at(1), Steps.source, file);
    if (real !== file || DATA_FILE.test(file) || file.endsWith("/bunfig.toml")) return;
    graph.add(node, this.settings(dirname(file)), Steps.settings, at(1));
    const mock = join(dirname(file), "__mocks__");
    if (tree.names(dirname(file)).has("__mocks__") || changes.within(mock))
      this.load(node, join(mock, basename(file).replace(SCRIPT_FILE, "")), mock, at(1), Steps.convention, "if-found");

    const text = tree.text(file);
    if (text === undefined) survey.uncertain(node, at(1), "unreadable", "could not be read");
    else if (SCRIPT_FILE.test(file) || !basename(file).includes(".") || this.isNodeScript(file))
      this.exploreScript(node, file, text);
    else if (!STYLE_FILE.test(file) || /@(import|use|forward)\b|\bcomposes\b/.test(text)) {
      survey.uncertain(node, at(1), "unsupported-file", "is in a language whose references are not read");
    }
  }

  private exploreScript(node: number, file: string, text: string): void {
    const { survey } = this;
    const { graph, changes } = survey;
    const at = (line: number): Origin => ({ file, line });
    const { imports, effects, climbs } = referencesOf(file, text);
    if (climbs) this.climbers.push(node);
    for (const { specifier, line } of imports) {
      if (specifier.includes(WORKING)) this.loadFromWorkingFolder(node, specifier, at(line));
      else this.load(node, specifier, dirname(file), at(line), Steps.import);
      for (const folder of /^[\w@]/.test(specifier) ? this.mockFolders : [])
        this.load(node, join(folder, specifier), folder, at(line), Steps.convention, "if-found");
    }
    for (const effect of effects) {
      if (effect.kind === "read") this.reads.push({ node, path: effect.path, origin: at(effect.line) });
      else if (effect.kind === "start") this.start(node, effect, at(effect.line));
      else survey.uncertain(node, at(effect.line), "unknown-effect", effect.what);
    }
    // What it was declared to read, it may also run.
    for (const path of effects.length > 0 ? (survey.declaredFor(at(1)) ?? []) : []) {
      for (const each of changes.files.filter(
        (other) => isWithin(path, other) && (SCRIPT_FILE.test(other) || this.isNodeScript(other)),
      ))
        graph.add(node, this.module(each), Steps.declared, at(1));
    }
  }

  /** It need be found in only one of the folders. */
  private loadFromWorkingFolder(node: number, specifier: string, origin: Origin): void {
    const { root } = this.survey;
    const paths = workingIn([specifier], this.foldersFor(origin.file));
    const isFound = paths.some((path) => this.resolver.resolve(path, root).files.length > 0);
    for (const path of paths) this.load(node, path, root, origin, Steps.import, isFound ? "if-found" : undefined);
  }

  private isNodeScript(file: string): boolean {
    return /^#!.*\b(node|bun|tsx)\b/.test(this.survey.tree.text(file) ?? "");
  }

  /** `if-found` minds no missing file, and `if-tracked` no file but the repository's own. */
  private load(
    node: number,
    specifier: string,
    folder: string,
    origin: Origin,
    step: Step,
    mode?: "if-found" | "if-tracked",
  ): void {
    const { survey } = this;
    const { graph, changes } = survey;
    if (specifier.includes(ANY)) {
      if (/^(\.\.?)?\//.test(specifier)) this.loadAll(node, anchor(specifier, folder), origin, Steps.computed);
      else survey.uncertain(node, origin, "computed-import", "loads a module whose name it computes");
      return;
    }
    const { files, packages, changed } = this.resolutions.getOrInsertComputed(`${folder} ${specifier}`, () => {
      const resolution = this.resolver.resolve(specifier, folder);
      return {
        ...resolution,
        changed: resolution.probes
          .values()
          .map((probe) => changes.probed(probe))
          .find(Boolean),
      };
    });
    if (changed !== undefined && !files.includes(changed))
      graph.touch(node, changed, step === Steps.import ? Steps.lookup : step, origin);
    // The plug-ins that a runner's settings import are part of the runner.
    const isBoundary =
      isPlatformModule(specifier) ||
      isRunner(specifier) ||
      ((step === Steps.settings || this.settingsFiles.has(origin.file)) && !/^[./]/.test(specifier));
    const own = files.filter((file) => changes.isTracked(file));
    for (const file of own) graph.add(node, this.module(file), step, origin);
    if (this.running.some((project) => project.aliases(specifier).some((target) => target.includes(ANY))))
      survey.uncertain(node, origin, "computed-import", `imports ${specifier}, whose alias is computed`);
    if (isBoundary || mode === "if-tracked") return;

    const workspaces = packages.filter((home) => this.projects.has(home));
    const others = files.filter((file) => !changes.isTracked(file));
    // A workspace's entry may be a build's product, or not built yet.
    const built = workspaces.filter(
      (home) => others.some((file) => isWithin(home, file)) || !own.some((file) => isWithin(home, file)),
    );
    for (const home of built) graph.add(node, this.sourcesOf(home), Steps.built, origin);
    for (const file of others.filter((each) => !built.some((home) => isWithin(home, each))))
      this.reach(node, file, origin, step, specifier);
    if (files.length + built.length === 0 && mode === undefined) {
      const what = /^[./]/.test(specifier)
        ? `imports ${specifier.startsWith("/") ? survey.show(specifier) : specifier}, which does not exist`
        : `imports ${specifier}, which is not installed`;
      survey.uncertain(node, { ...origin, owner: packageName(specifier) }, "missing-dependency", what);
    }
  }

  /** A file that is known to exist, wherever it lies. */
  private reach(node: number, file: string, origin: Origin, step: Step, specifier: string): void {
    const { survey } = this;
    if (survey.changes.isTracked(file)) {
      survey.graph.add(node, this.module(file), step, origin);
      return;
    }
    const isPackage =
      file.includes("/node_modules/") || (!/^[./]/.test(specifier) && !isWithin(survey.changes.top, file));
    const means = isPackage ? this.installed.meansOf(file) : undefined;
    if (means)
      survey.uncertain(
        node,
        { ...origin, owner: packageName(specifier) },
        "dependency-reads",
        `imports ${packageName(specifier)}, which ${means}`,
      );
    else if (!isPackage)
      survey.uncertain(
        node,
        origin,
        "generated-file",
        `loads ${survey.show(file)}, which git does not track, so what it is made from is not known`,
      );
  }

  /** All of a workspace but its tests. */
  private sourcesOf(home: string): number {
    const { graph, changes } = this.survey;
    return this.once("workspace", home, (node) => {
      const site = { file: join(home, "package.json"), line: 1 };
      graph.touch(
        node,
        changes.matching((path) => isWithin(home, path) && !this.units.has(path)),
        Steps.built,
        site,
      );
      for (const file of changes.files)
        if (isWithin(home, file) && SCRIPT_FILE.test(file) && !this.units.has(file) && !/\.config\.\w+$/.test(file))
          graph.add(node, this.module(file), Steps.built, site);
    });
  }

  /** Every module that a computed path could name. */
  private loadAll(node: number, pattern: string, origin: Origin, step: Step): void {
    const { survey } = this;
    const { graph, changes } = survey;
    if (pattern.startsWith(ANY)) {
      survey.uncertain(node, origin, "computed-import", "loads a module whose path it computes");
      return;
    }
    // The name may lack its ending, or have that of a TypeScript file's output.
    const expression = expressionOf(pattern.replace(/\.[cm]?js$/, ""), "(/|\\.|$)");
    const reason = {
      code: "computed-import",
      message: `${survey.show(origin.file)}:${origin.line} may load ${survey.show(pattern)}`,
    };
    graph.touch(
      node,
      changes.matching((path) => expression.test(path)),
      step,
      origin,
      reason,
    );
    for (const file of changes.files)
      if (SCRIPT_FILE.test(file) && expression.test(file)) graph.add(node, this.module(file), step, origin, reason);
    if (step === Steps.computed) this.reads.push({ node, path: [pattern], origin });
  }

  private start(node: number, { command, folder = ["."] }: Extract<Effect, { kind: "start" }>, origin: Origin): void {
    const { survey } = this;
    if (isHarmless(command[0] ?? [ANY])) return;
    const own = this.foldersFor(origin.file);
    const folders = [...new Set(own.flatMap((each) => workingIn(folder, [each]).map((path) => anchor(path, each))))];
    const started = startedBy(
      command.map((word) => workingIn(word, own)),
      folders,
    );
    for (const path of started ? folders : []) this.workingFolders.add(path);
    const followed = started?.scripts.map((paths) => {
      for (const path of paths) {
        if (path.includes(ANY)) this.loadAll(node, path, origin, Steps.computed);
        else this.load(node, path, survey.root, origin, Steps.start, "if-found");
      }
      const found = paths.flatMap((path) =>
        path.includes(ANY) ? path : this.resolver.resolve(path, survey.root).files,
      );
      return found.length > 0 && (started.isInterpreted || found.every((file) => this.isNodeScript(file)));
    });
    if (!followed?.every(Boolean)) survey.unknownProgram(node, origin, command);
  }

  /** Where the code of a file may be working. A test is in its own project; other code, in any test's. */
  private foldersFor(file: string): string[] {
    return this.units.has(file)
      ? [...new Set([this.survey.root, ...this.projectsOver(dirname(file)).map(({ folder }) => folder)])]
      : [...this.workingFolders];
  }
}

export function planJs(survey: Survey): void {
  const { root, tree, changes } = survey;
  const files = changes.files.filter((path) => !path.includes("/node_modules/", changes.top.length));
  const homes = files
    .filter((path) => basename(path) === "package.json" || SETTINGS_FILE.test(basename(path)))
    .map(dirname);
  const folders = [...new Set([root, ...homes])];
  const workspaces = Map.groupBy(folders, (folder) => strings(tree.json(join(folder, "package.json"))?.name).join());
  const resolver = new Resolver(tree, workspaces);
  const find = (specifier: string, folder: string): string[] =>
    resolver.resolve(specifier, folder).files.filter((file) => changes.isTracked(file));
  const projects = new Map(folders.map((folder) => [folder, readProject(tree, folder, find)]));
  const governing = new Map<string, Project[]>();
  const units = files.filter((path) => {
    if (!SCRIPT_FILE.test(path) || !isWithin(root, path)) return false;
    const over = governing.getOrInsertComputed(dirname(path), (folder) =>
      ancestors(folder, changes.top).flatMap((each) => projects.get(each) ?? []),
    );
    if (over.some((project) => project.isTest(path))) return true;
    if (over.some(({ hasRunner }) => hasRunner)) return false;
    // Without a manifest that names the runner, a file in a test folder is a test if it imports one.
    return (
      isLikelyTest(relative(root, path)) ||
      (/\/(tests?|__tests__)[./]/.test(path.slice(root.length)) &&
        /["'](node:test|bun:test|vitest|@jest\/globals)["']|^\s*(test|it|describe)\(/m.test(tree.text(path) ?? ""))
    );
  });
  if (units.length === 0) return;
  survey.requireUnchanged(JS_EFFECTS.manifests);
  const planner = new JsPlanner(survey, projects, new Set(units), workspaces);
  const nodes = units.map((path) => planner.test(path));
  survey.units.push(
    ...units.map((path, at) => ({ unit: relative(root, path), language: "js" as const, node: nodes[at] as number })),
  );
  planner.finish(nodes);
  for (const path of tree.damaged)
    survey.reasons.push({
      code: "bad-manifest",
      message: `${survey.show(path)} is no JSON object in UTF-8, so what tests load is not known`,
    });
}
