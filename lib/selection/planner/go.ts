/**
 * Plans for Go. A unit is a package with tests. It depends on the files of every package that it imports under any
 * build tags, on what those embed and include, and on what the declarations that it can reach read or start.
 */
import { basename, dirname, join, relative } from "node:path";
import { GO_EFFECTS } from "../../facts/effects.ts";
import { effectsOf, mayHaveEffects } from "../../source/go/effects.ts";
import type { Declaration, GoFile } from "../../source/go/file.ts";
import { GoModules } from "../../source/go/modules.ts";
import { nativeReferences } from "../../source/go/native.ts";
import { BUILD_FILE, GoPackages } from "../../source/go/packages.ts";
import { ANY, climbsElsewhere, type Effect, SELF, TEMPORARY } from "../../source/patterns.ts";
import { ancestors, isWithin } from "../../source/tree.ts";
import { anchor } from "./changes.ts";
import { type Site, Steps } from "./dependencies.ts";
import { isHarmless, type Origin, type Survey } from "./survey.ts";

/** Flags of the go command that take the next word, and name no input. */
const VALUED_FLAGS = new Set([
  "-o",
  "-tags",
  "-ldflags",
  "-gcflags",
  "-run",
  "-bench",
  "-count",
  "-timeout",
  "-mod",
  "-buildmode",
  "-p",
  "-coverprofile",
  "-covermode",
]);

const MAX_PROGRAMS = 100;

/** A test, or a program that a test builds: the packages in it, and the declarations that run in it unasked. */
interface Program {
  packages: Set<string>;
  /** Where it may be working. */
  cwds: string[];
  isRoot(declaration: Declaration): boolean;
}

type Start = Extract<Effect, { kind: "start" }>;

const isTemporary = ({ command: [program = [ANY]] }: Start): boolean =>
  program.every((path) => path.startsWith(TEMPORARY));

const foldersOf = ({ folder = ["."] }: Start, { cwds }: Program): string[] => [
  ...new Set(cwds.flatMap((cwd) => folder.map((each) => anchor(each, cwd)))),
];

/** Such as `var _ io.Reader = (*T)(nil)`, which names a type and runs nothing. */
function isAssertion({ names, tokens }: Declaration): boolean {
  if (names.some((name) => name !== "_")) return false;
  const text = tokens
    .slice(2)
    .map((token) => token.text)
    .join("");
  return !text.replace(/\(\*[\w.]+\)\(nil\)|=new\([\w.]+\)/g, "").includes("(");
}

class GoPlanner {
  private readonly packages: GoPackages;
  /** The folders that each package imports, and under `test FOLDER` those that its tests do. */
  private readonly imports = new Map<string, Set<string>>();
  private readonly owners = new Map<string, string>();
  private readonly effects = new Map<GoFile, { declaration: Declaration; effect: Effect }[]>();

  constructor(
    private readonly survey: Survey,
    private readonly modules: GoModules,
    tested: ReadonlySet<string>,
  ) {
    this.packages = new GoPackages(survey.tree, (folder) => tested.has(folder));
  }

  /** The node of a package without its tests. */
  package(folder: string): number {
    const node = this.survey.graph.node("package", folder);
    if (!this.imports.has(folder)) this.explore(node, folder, false);
    return node;
  }

  test(folder: string): number {
    const { graph, changes } = this.survey;
    const node = graph.node("test", folder);
    const site = { file: folder, line: 1 };
    graph.add(node, this.package(folder), Steps.source, site);
    graph.touch(node, changes.within(join(folder, "testdata")), Steps.convention, site);
    this.explore(node, folder, true);
    return node;
  }

  /** Call it once every package is explored, since who uses a declaration depends on them all. */
  chargeEffects(node: number, folder: string): void {
    const packages = this.closure([folder, ...(this.imports.get(`test ${folder}`) ?? [])]);
    const isOwnTest = (file: GoFile): boolean => file.isTest && dirname(file.path) === folder;
    const test: Program = { packages, cwds: [folder], isRoot: ({ file }) => isOwnTest(file) };
    const programs = new Map([[`test ${folder}`, test]]);
    const partial: [string, Origin][] = [];
    const files = new Set<GoFile>();
    for (const program of programs.values()) {
      const own = [...program.packages]
        .flatMap((each) => this.packages.at(each).files)
        .filter((file) => !file.isTest || isOwnTest(file));
      for (const file of own) files.add(file);
      const live = own
        .flatMap((file) => this.effectsIn(file))
        .filter(({ declaration }) => this.runsIn(program, declaration));
      const starts = live.flatMap(({ effect }) => (effect.kind === "start" ? effect : []));
      const builds = starts.some(
        ({ command }) => command[0]?.includes("go") && /^(build|install)$/.test(`${command[1]}`),
      );
      // What is built in one folder may be run in another.
      const runFolders = starts.filter(isTemporary).flatMap((start) => foldersOf(start, program));
      for (const { declaration, effect } of live) {
        const { path } = declaration.file;
        const origin = { file: path, line: effect.line, owner: this.owners.get(dirname(path)) };
        if (effect.kind === "read") {
          for (const pattern of this.survey.read(node, effect.path, program.cwds, origin))
            partial.push([pattern, origin]);
        } else if (effect.kind === "unknown") {
          this.survey.uncertain(node, origin, "unknown-effect", effect.what);
        } else if (!(builds && isTemporary(effect))) {
          const cwds = foldersOf(effect, program);
          if (program === test && effect.command[0]?.includes(SELF))
            programs.getOrInsert(`test ${cwds}`, { ...test, cwds });
          for (const target of this.start(node, effect, cwds, origin)) {
            this.survey.graph.add(node, this.package(target), Steps.start, origin);
            const all = [...new Set([...cwds, ...runFolders])];
            if (programs.size < MAX_PROGRAMS) programs.getOrInsert(`${target} ${all}`, this.program(target, all));
            else this.survey.unknownProgram(node, origin, effect.command);
          }
        }
      }
    }
    if (partial.length > 0 && files.values().some((file) => this.climbs(file)))
      for (const [pattern, origin] of partial) this.survey.widen(node, pattern, origin);
  }

  private program(folder: string, cwds: string[]): Program {
    return {
      packages: this.closure([folder]),
      cwds,
      isRoot: ({ file, names }) => dirname(file.path) === folder && names.includes("main"),
    };
  }

  /** Whether a file of the repository holds a `..`, comments aside, that could end up in a computed path. */
  private climbs({ path, text, understood }: GoFile): boolean {
    const blank = (line: string): string => " ".repeat(line.length);
    return (
      isWithin(this.survey.changes.top, path) && climbsElsewhere(text.replace(/^[ \t]*\/\/.*/gm, blank), understood)
    );
  }

  private explore(node: number, folder: string, tests: boolean): void {
    const { survey } = this;
    const { graph, changes, tree } = survey;
    const imported = new Set<string>();
    this.imports.set(tests ? `test ${folder}` : folder, imported);
    const whole = this.packages.at(folder);
    const own = (name: string): boolean => BUILD_FILE.test(name) && name.endsWith("_test.go") === tests;
    const owner = this.owners.get(folder);
    graph.touch(node, changes.among(folder, own), Steps.source, { file: folder, line: 1 });
    // A manifest that comes or goes above a package moves it to another module.
    for (const above of ancestors(folder, changes.top))
      graph.touch(node, changes.at(join(above, "go.mod")), Steps.settings, { file: folder, line: 1 });
    for (const file of whole.unreadable)
      survey.uncertain(node, { file, line: 1, owner }, "unreadable", "could not be read");
    for (const file of whole.files.filter(({ isTest }) => isTest === tests)) {
      const at = (line: number): Origin => ({ file: file.path, line, owner });
      if (file.isMalformed) survey.uncertain(node, at(1), "unparsable", "has no package clause");
      if (survey.isGenerated(file.path))
        survey.uncertain(node, at(1), "generated-file", "is ignored by git, so what it is made from is not known");
      if (/^\/\/go:linkname \S+ (os|syscall|io\/ioutil|path\/filepath|[\w-]+\.[\w.-]+\/)/m.test(file.text))
        survey.uncertain(node, at(1), "unknown-effect", "links to a function by its name");
      for (const { path, line } of file.imports)
        for (const each of this.follow(node, file, path, at(line))) imported.add(each);
      for (const { pattern, line } of file.embeds()) this.embed(node, pattern, at(line));
    }
    for (const reference of tests ? [] : nativeReferences(tree, whole)) {
      if (reference.kind === "path") survey.read(node, [reference.path], [folder], reference, Steps.include);
      else survey.uncertain(node, { ...reference, owner }, "unknown-effect", reference.what);
    }
  }

  private embed(node: number, pattern: string, origin: Origin): void {
    const { survey } = this;
    const folder = dirname(origin.file);
    const globOf = (text: string): Bun.Glob => new Bun.Glob(text.replace(/[{}]|^!/g, "\\$&"));
    const whole = globOf(pattern);
    const isEmbedded = (path: string): boolean =>
      isWithin(folder, path) && ancestors(path, folder).some((each) => whole.match(relative(folder, each)));
    survey.graph.touch(node, survey.changes.matching(isEmbedded), Steps.embed, origin);

    let present = [folder];
    for (const step of pattern.split("/").map(globOf))
      present = present.flatMap((each) =>
        [...survey.tree.names(each)].filter((name) => step.match(name)).map((name) => join(each, name)),
      );
    if (present.some((path) => survey.holdsGenerated(path)))
      survey.uncertain(node, origin, "generated-file", `embeds ${pattern}, where there are files that git ignores`);
  }

  /** Returns the folders that the import leads to. */
  private follow(node: number, file: GoFile, path: string, site: Site): string[] {
    const { graph, changes, tree } = this.survey;
    const candidates = path === "C" ? undefined : this.modules.candidates(path);
    if (!candidates) return [];
    const found = candidates.filter((folder) =>
      tree
        .names(folder)
        .values()
        .some((name) => name.endsWith(".go")),
    );
    for (const folder of candidates)
      if (!found.includes(folder))
        graph.touch(
          node,
          changes.among(folder, (name) => name.endsWith(".go")),
          Steps.lookup,
          site,
        );
    if (found.length === 0)
      this.survey.uncertain(
        node,
        { ...site, owner: this.declaredOwner(path) },
        "missing-dependency",
        `imports ${path}, which is not in the repository or the module cache`,
      );
    for (const folder of found) {
      this.owners.set(folder, this.declaredOwner(path));
      this.packages.noteImport(file, folder);
      graph.add(node, this.package(folder), Steps.import, site);
    }
    return found;
  }

  /** A declaration about a module covers its packages. */
  private declaredOwner(path: string): string {
    return this.survey.declared.keys().find((name) => isWithin(name, path)) ?? path;
  }

  private closure(start: readonly string[]): Set<string> {
    const folders = new Set(start);
    for (const folder of folders) for (const each of this.imports.get(folder) ?? []) folders.add(each);
    return folders;
  }

  private effectsIn(file: GoFile): { declaration: Declaration; effect: Effect }[] {
    return this.effects.getOrInsertComputed(file, () => {
      const { values } = this.packages.at(dirname(file.path));
      return mayHaveEffects(file)
        ? file.declarations.flatMap((declaration) =>
            effectsOf(declaration, values).map((effect) => ({ declaration, effect })),
          )
        : [];
    });
  }

  /** Variables and `init` run in every program that holds their package, and C may call what is exported to it. */
  private runsIn({ packages, isRoot }: Program, declaration: Declaration): boolean {
    const runsUnasked = (each: Declaration): boolean => {
      const { file, keyword, names, isMethod } = each;
      if (file.isTest || !packages.has(dirname(file.path))) return false;
      if (keyword === "var") return !isAssertion(each);
      return (!isMethod && names.includes("init")) || file.text.includes(`//export ${names[0]}`);
    };
    return (
      isRoot(declaration) ||
      this.packages
        .leadingTo(declaration)
        .values()
        .some((each) => isRoot(each) || runsUnasked(each))
    );
  }

  /** Returns the packages that the command builds. */
  private start(node: number, { command }: Start, cwds: string[], origin: Origin): string[] {
    const [program = [ANY], verb = [ANY], ...rest] = command;
    if (isHarmless(program)) return [];
    const named = rest.filter(
      (word, at) =>
        !word.every((each) => each.startsWith("-")) && !rest[at - 1]?.every((each) => VALUED_FLAGS.has(each)),
    );
    const words = (`${verb}` === "run" ? named.slice(0, 1) : named).flat();
    const isUnderstood =
      `${program}` === "go" &&
      /^(build|run|install|vet|version|env)$/.test(`${verb}`) &&
      ![...cwds, ...words].some((each) => each.includes(ANY) || each.includes("...") || each.startsWith(TEMPORARY)) &&
      !rest.flat().some((flag) => /^--?(C|overlay|modfile|toolexec|exec|pgo)\b/.test(flag));
    if (!isUnderstood) {
      this.survey.unknownProgram(node, origin, command);
      return [];
    }
    if (/^(version|env)$/.test(`${verb}`)) return [];
    const folders = (words.length > 0 ? words : ["."]).flatMap((word) =>
      /^[./]|\.go$/.test(word) ? cwds.map((cwd) => anchor(word, cwd)) : (this.modules.candidates(word) ?? []),
    );
    // A file that is named is built whatever its tags say, so its imports were perhaps not read.
    if (
      folders.some(
        (path) => path.endsWith(".go") && !this.packages.at(dirname(path)).files.some((file) => file.path === path),
      ) ||
      folders.some((path) => this.isOtherModule(path))
    ) {
      this.survey.uncertain(node, origin, "unknown-program", "builds a program outside the module's own packages");
    }
    return folders.map((path) => (path.endsWith(".go") ? dirname(path) : path));
  }

  private isOtherModule(path: string): boolean {
    const module = ancestors(path).find((folder) => this.survey.tree.names(folder).has("go.mod"));
    return module === undefined || !this.modules.local.has(module);
  }
}

/** `cache` is the module cache. */
export function planGo(survey: Survey, cache: string | undefined): void {
  const { root, tree, changes } = survey;
  const modules = new GoModules(tree, root, changes.top, cache);
  if (modules.main.length === 0) return;
  survey.requireUnchanged(GO_EFFECTS.manifests, [...new Set([...ancestors(root, changes.top), ...modules.local])]);

  const isListed = (folder: string): boolean => {
    const path = ancestors(folder, changes.top);
    const home = path.findIndex((each) => tree.names(each).has("go.mod"));
    return (
      modules.main.includes(path[home] ?? "") &&
      !path.slice(0, home).some((each) => /^([._]|testdata$|vendor$)/.test(basename(each)))
    );
  };
  const sources = changes.files.filter(
    (path) => path.endsWith(".go") && isWithin(root, path) && BUILD_FILE.test(basename(path)),
  );
  const folders = [...Map.groupBy(sources, dirname)].filter(([folder]) => isListed(folder));
  const tested = new Set(
    folders.filter(([, paths]) => paths.some((path) => path.endsWith("_test.go"))).map(([folder]) => folder),
  );
  const planner = new GoPlanner(survey, modules, tested);
  const all = folders.map(([folder]) => {
    const unit = {
      unit: folder === root ? "." : `./${relative(root, folder)}`,
      language: "go",
      node: tested.has(folder) ? planner.test(folder) : planner.package(folder),
    } as const;
    (tested.has(folder) ? survey.units : survey.untested).push(unit);
    return { folder, ...unit };
  });
  for (const { folder, node } of all) if (tested.has(folder)) planner.chargeEffects(node, folder);
}
