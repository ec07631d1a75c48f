/**
 * Plans for Go. A unit is a package with tests. It depends on the files of every package that it imports under any
 * build tags, on what those embed and include, and on what the declarations that it can reach read or start.
 */
import { basename, dirname, join, relative, resolve } from "node:path";
import { GO_EFFECTS } from "../../facts/effects.ts";
import { effectsOf, mayHaveEffects } from "../../source/go/effects.ts";
import type { Declaration, GoFile } from "../../source/go/file.ts";
import { GoModules } from "../../source/go/modules.ts";
import { nativeReferences } from "../../source/go/native.ts";
import { BUILD_FILE, GoPackages } from "../../source/go/packages.ts";
import { ANY, climbsElsewhere, type Effect, TEMPORARY } from "../../source/patterns.ts";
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

/** A test, or a program that a test builds: the packages in it, and the declarations that run in it unasked. */
interface Program {
  packages: Set<string>;
  isRoot(declaration: Declaration): boolean;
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
    const programs: (Program & { cwds: string[] })[] = [
      { packages, cwds: [folder], isRoot: ({ file }) => isOwnTest(file) },
    ];
    const built = new Set<string>();
    const partial: [string, Origin][] = [];
    const files = new Set<GoFile>();
    for (const program of programs) {
      const own = [...program.packages]
        .flatMap((each) => this.packages.at(each).files)
        .filter((file) => !file.isTest || isOwnTest(file));
      for (const file of own) files.add(file);
      const live = own
        .flatMap((file) => this.effectsIn(file))
        .filter(({ declaration }) => this.runsIn(program, declaration));
      const builds = live.some(({ effect }) => effect.kind === "start" && effect.command[0]?.includes("go"));
      for (const { declaration, effect } of live) {
        const origin = {
          file: declaration.file.path,
          line: effect.line,
          owner: this.owners.get(dirname(declaration.file.path)),
        };
        if (effect.kind === "read")
          partial.push(
            ...this.survey
              .read(node, effect.path, program.cwds, origin)
              .map((pattern): [string, Origin] => [pattern, origin]),
          );
        else if (effect.kind === "unknown") this.survey.uncertain(node, origin, "unknown-effect", effect.what);
        else {
          const cwds = program.cwds.flatMap((cwd) => (effect.folder ?? ["."]).map((each) => anchor(each, cwd)));
          for (const target of this.start(node, effect, cwds, origin, builds)) {
            this.survey.graph.add(node, this.package(target), Steps.start, origin);
            const key = `${target} ${cwds}`;
            if (!built.has(key) && built.add(key).size < 100) {
              programs.push({
                packages: this.closure([target]),
                cwds,
                isRoot: ({ file, names }) => dirname(file.path) === target && names.includes("main"),
              });
            }
          }
        }
      }
    }
    if (
      partial.length > 0 &&
      files.values().some(
        ({ path, text, understood }) =>
          isWithin(this.survey.changes.top, path) &&
          climbsElsewhere(
            text.replace(/^\s*\/\/.*/gm, (line) => " ".repeat(line.length)),
            understood,
          ),
      )
    ) {
      for (const [pattern, origin] of partial) this.survey.widen(node, pattern, origin);
    }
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
      for (const { pattern, line } of file.embeds()) {
        const glob = new Bun.Glob(pattern.replace(/[{}]|^!/g, "\\$&"));
        const isEmbedded = (path: string): boolean =>
          isWithin(folder, path) && ancestors(path, folder).some((each) => glob.match(relative(folder, each)));
        graph.touch(node, changes.matching(isEmbedded), Steps.embed, at(line));
        const named = resolve(folder, pattern.replace(/\/?[^/]*[*?[].*$/, ""));
        if (named !== folder && survey.isGenerated(named))
          survey.uncertain(node, at(line), "generated-file", `embeds ${pattern}, which git ignores`);
      }
    }
    for (const reference of tests ? [] : nativeReferences(tree, whole)) {
      if (reference.kind === "path") survey.read(node, [reference.path], [folder], reference, Steps.include);
      else survey.uncertain(node, { ...reference, owner }, "unknown-effect", reference.what);
    }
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
    const runsUnasked = ({ file, keyword, names, isMethod }: Declaration): boolean =>
      !file.isTest &&
      packages.has(dirname(file.path)) &&
      (keyword === "var" || (!isMethod && names.includes("init")) || file.text.includes(`//export ${names[0]}`));
    return (
      isRoot(declaration) ||
      this.packages
        .leadingTo(declaration)
        .values()
        .some((each) => isRoot(each) || runsUnasked(each))
    );
  }

  /** Returns the packages that the command builds. With `builds`, a program in a temporary folder is taken for one of them. */
  private start(
    node: number,
    { command }: Extract<Effect, { kind: "start" }>,
    cwds: string[],
    origin: Origin,
    builds: boolean,
  ): string[] {
    const [program = [ANY], verb = [ANY], ...rest] = command;
    if (isHarmless(program) || (builds && program.every((path) => path.startsWith(TEMPORARY)))) return [];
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
