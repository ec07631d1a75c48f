/**
 * Answers about a distribution's packages, from the processes that may run and the files that each package owns.
 * That a package is never loaded clears its libraries. Its scripts and data may still be read, and so clear nothing.
 */
import { basename } from "node:path";
import { AssayError } from "../../error.ts";
import { PROGRAM_FACTS } from "../../facts/programs.ts";
import type { Answer } from "../../graph/answer.ts";
import { advisedAs } from "../../inventory/system/distribution.ts";
import type { Installed, InstalledPackage as SystemPackage } from "../../inventory/system/installed.ts";
import type { NativeAnalysis } from "../../native/analysis.ts";

import { ElfObject } from "../../native/elf/object.ts";
import { identify } from "../../native/identify.ts";
import type { RootedView } from "../../rooted-view.ts";
import type { Assumption, Reason } from "../../trace/vocabulary.ts";
import type { InstalledPackage } from "../subject.ts";
import { weakest } from "../verdict.ts";

export const LIBRARY = /\.(?:so(?:\.[\w.]+)?|node)$/;

/** Blind spots behind which any library may be loaded. */
const LOADS_ANYTHING = new Set([
  "packed-code",
  "writable-code",
  "read-denied",
  "unreadable-library",
  "unknown-loader",
  "audit-library",
]);

/** Those of a process's assumptions that bear on what it loads. */
const ABOUT_LOADING = new Set([
  "entry-points",
  "intact-control-flow",
  "loader-environment",
  "own-process",
  "static-program",
  "working-directory",
  "glibc-modules",
  "no-other-plug-ins",
]);

const PACKAGE_FILES: Assumption = {
  code: "package-files",
  message:
    "A package's code lies only in the files that its database lists: nothing was linked statically, copied, or read as data.",
};

const NO_COPY: Assumption = {
  code: "no-inlined-copies",
  message: "The function has no unnamed copy in the package's other files.",
};

export interface Run {
  name: string;
  analysis: NativeAnalysis;
  /** By their real paths in the root, the objects that were analysed, each with the path that the analysis knows. */
  loaded: Map<string, string>;
  /** What it may load by a computed name. That is not analysed. */
  modules: Set<string>;
}

/** `inRoot` is undefined for a file outside the root. */
export function runOf(name: string, analysis: NativeAnalysis, inRoot: (path: string) => string | undefined): Run {
  const paths = analysis.graph.process.objects.map(({ linkable }) => linkable.path);
  return {
    name,
    analysis,
    loaded: new Map(paths.map((path) => [inRoot(path) ?? "", path])),
    modules: new Set([...analysis.possibleModules()].flatMap((path) => inRoot(path) ?? [])),
  };
}

/** Why a process may load libraries that are not known. One that it may open, and that is not there, is no such reason. */
export function unknownLoads({ name, analysis }: Run): Reason[] {
  const { objects, boundary } = analysis.graph.process;
  const interpreter = objects
    .map(({ linkable }) => basename(linkable.path))
    .find((each) => PROGRAM_FACTS.interpreters.test(each));
  return [
    ...objects.flatMap(({ unavailable }) => unavailable),
    ...analysis.blindSpots().filter(({ code }) => LOADS_ANYTHING.has(code)),
    ...(boundary.size > 0
      ? [{ code: "system-boundary", message: `${name}'s system libraries were left out, with what they load` }]
      : []),
    ...(interpreter
      ? [
          {
            code: "interpreter",
            message: `${interpreter} runs code that is not analysed, and that may load any library`,
          },
        ]
      : []),
  ];
}

export interface Usage {
  runs: readonly Run[];
  /** Other files that are run, read or passed through, each with who does it. */
  used: ReadonlyMap<string, string>;
  /** Why anything else may be run or loaded too. */
  unknowns: Reason[];
  /** Whether a program that is not seen to start is thereby proven not to. */
  coversPrograms: boolean;
  /** What that, or any proof, relies on. */
  assumptions: Assumption[];
  /** Applied to the assumptions of one process. */
  restate(assumptions: readonly Assumption[]): Assumption[];
}

/** Undefined for a file that is no ELF object of a known architecture, is smaller than `least` bytes, or cannot be read. */
export function objectIn(root: RootedView, path: string, least = 0): ElfObject | undefined {
  try {
    const bytes = root.read(path);
    return bytes.length >= least && identify(bytes).kind === "supported"
      ? new ElfObject(basename(path), path, bytes)
      : undefined;
  } catch (error) {
    if (error instanceof AssayError) return undefined;
    throw error;
  }
}

const open = (code: string, message: string): Answer => ({
  outcome: "conditionally_reachable",
  reasons: [{ code, message }],
});

export class InstalledCode {
  readonly packages: Map<InstalledPackage, SystemPackage>;
  private readonly users = new Map<string, string>();
  private readonly exporters = new Map<readonly string[], Map<string, string>>();
  private readonly objects = new Map<string, ElfObject | undefined>();
  private readonly holdings = new Map<
    SystemPackage,
    { runs: [Run, Set<string>][]; modules: string[]; idle: string[] }
  >();
  private readonly assumptions: Assumption[];
  /** What is in use and belongs to no package. */
  private readonly strays: string[];
  private readonly copies = new Map<SystemPackage, Answer | undefined>();

  constructor(
    private readonly root: RootedView,
    { packages, distribution, ownersOf }: Installed,
    private readonly usage: Usage,
    /** Whether only the packages that are in use belong to the target. */
    isShared: boolean,
  ) {
    for (const { name, loaded } of usage.runs)
      for (const path of loaded.keys())
        this.users.getOrInsert(path, basename(path) === name ? "is run" : `is loaded by ${name}`);
    for (const [path, by] of usage.used) this.users.getOrInsert(path, `is used by ${by}`);
    for (const { name, modules } of usage.runs)
      for (const path of modules) this.users.getOrInsert(path, `may be loaded by ${name}, under a computed name`);
    const loaded = new Set(isShared ? [] : usage.runs.flatMap((run) => [...run.loaded.keys(), ...run.modules]));
    this.strays = [...loaded].filter((path) => path !== "" && ownersOf(path).length === 0);
    const names = new Set([...this.users.keys()].map((path) => basename(path)));
    this.packages = new Map(
      packages.map((own) => {
        const { name, version, purl, source } = own;
        const isBeside = isShared && !(own.mayHold(names) && own.files()?.some((path) => this.users.has(path)));
        return [{ ecosystem: advisedAs(purl, distribution), name, version, purl, source, isBeside }, own];
      }),
    );
    const relied = usage.runs.flatMap(({ analysis }) =>
      analysis.assumptions.filter(({ code }) => ABOUT_LOADING.has(code)),
    );
    this.assumptions = [...usage.assumptions, PACKAGE_FILES, ...usage.restate(relied)];
  }

  answerPackage(installed: InstalledPackage): Answer {
    const own = this.packages.get(installed);
    const files = own?.files();
    if (!own || !files) return unlisted(installed);
    const userOf = (path: string): string | undefined => this.users.get(path) ?? this.users.get(this.target(path));
    const used = files.find((path) => this.users.has(path)) ?? files.find(userOf);
    if (used) return open("package-in-use", `${basename(used)} ${userOf(used)}, and no function is named`);
    const copied = this.copied(own);
    if (copied) return copied;
    if (this.usage.unknowns.length > 0) return { outcome: "conditionally_reachable", reasons: this.usage.unknowns };
    const other = files.find((path) => !this.isCleared(path));
    const what = this.usage.coversPrograms ? "scripts or data" : "programs, scripts or data";
    if (other)
      return open("not-only-libraries", `none of its libraries is loaded, but it also holds ${what}, such as ${other}`);
    const message = `no file of ${installed.name} is ever loaded${this.usage.coversPrograms ? " or started" : ""}`;
    return {
      outcome: "present_unreached",
      reasons: [{ code: "never-loaded", message }],
      assumptions: this.assumptions,
    };
  }

  answerFunction(installed: InstalledPackage, name: string): Answer {
    const own = this.packages.get(installed);
    if (!own?.files()) return unlisted(installed);
    const { runs, modules, idle } = this.holdings.getOrInsertComputed(own, () => this.holdingsOf(own.files() ?? []));
    const answers = runs.map(([{ analysis }, within]) => askWithin(analysis, name, within));
    const located = answers.filter((answer) => !isMissing(answer));
    const isAnalysed = (path: string): boolean => runs.some(([{ loaded }]) => loaded.has(path));
    const module = this.exporter(modules, name) ?? (located.length > 0 ? modules.find(isAnalysed) : undefined);
    if (module)
      located.push(
        open("computed-dlopen", `${basename(module)} may be loaded under a computed name, and is then not analysed`),
      );
    const unloaded = located.length === 0 ? this.exporter(idle, name) : undefined;
    if (unloaded) {
      const reasons = [{ code: "never-loaded", message: `${basename(unloaded)}, which exports it, is never loaded` }];
      located.push({ outcome: "present_unreached", reasons, assumptions: [NO_COPY] });
    }
    const copied = this.copied(own);
    if (copied) located.push(copied);
    // A program that does not load the library may have been linked with the same code, and stripped.
    const [apart] =
      runs.find(
        ([{ analysis }, within], at) =>
          within.has(analysis.graph.process.target.linkable.path) && isMissing(answers[at] as Answer),
      ) ?? [];
    if (apart && located.length > 0)
      located.push(
        open("may-be-inlined", `${apart.name} is of the same package, and may hold a copy of ${name} that has no name`),
      );
    const answer = weakest(located);
    if (!answer) {
      const suggestions = [...new Set(answers.flatMap((each) => ("suggestions" in each && each.suggestions) || []))];
      return {
        outcome: "no_analysis",
        reasons: [{ code: "not-located", message: `no function named ${name} was found in ${installed.name}` }],
        suggestions,
      };
    }
    if (!("assumptions" in answer)) return answer;
    const { unknowns, coversPrograms, restate } = this.usage;
    // One process's answer allows for what that process loads. In an image, another may be started.
    if ((coversPrograms || unloaded) && unknowns.length > 0)
      return { outcome: "conditionally_reachable", reasons: unknowns };
    const relied = restate(located.flatMap((each) => ("assumptions" in each ? each.assumptions : [])));
    return {
      ...answer,
      assumptions: [...new Map([...this.assumptions, ...relied].map((each) => [each.message, each])).values()],
    };
  }

  /** A hard link or a copy has the bytes of one of its files, and a file that was moved has the name of a missing one. */
  private copied(own: SystemPackage): Answer | undefined {
    return this.copies.getOrInsertComputed(own, () => {
      const files = own.files() ?? [];
      const stray = this.strays.find((path) => {
        const name = basename(path);
        if (own.mayHold(new Set([name])) && !files.some((each) => basename(each) === name)) return true;
        const bytes = this.objectAt(path)?.file.bytes;
        return bytes && files.some((each) => this.objectAt(this.target(each))?.file.bytes.equals(bytes));
      });
      return stray
        ? open("package-in-use", `${stray}, a copy of one of its files, ${this.users.get(stray)}`)
        : undefined;
    });
  }

  private holdingsOf(files: readonly string[]) {
    const { runs } = this.usage;
    const within = ({ loaded }: Run): Set<string> => new Set(files.flatMap((path) => loaded.get(path) ?? []));
    return {
      runs: runs.map((run): [Run, Set<string>] => [run, within(run)]).filter(([, paths]) => paths.size > 0),
      modules: files.filter((path) => runs.some(({ modules }) => modules.has(path))),
      idle: files.filter((path) => LIBRARY.test(path) && !this.users.has(this.target(path))),
    };
  }

  private target(path: string): string {
    return this.root.paths.follow(path)?.path ?? path;
  }

  /** For a file that nothing is seen to use. A link that leads nowhere is nothing. */
  private isCleared(path: string): boolean {
    const found = this.root.paths.follow(path);
    if (!found || PROGRAM_FACTS.documentation.test(path)) return true;
    return (this.usage.coversPrograms || LIBRARY.test(found.path)) && this.objectAt(found.path) !== undefined;
  }

  /** One of these files that exports a name. */
  private exporter(paths: readonly string[], name: string): string | undefined {
    const exportsOf = (path: string): [string, string][] => {
      const symbols = this.objectAt(this.target(path))?.symbols;
      return Array.from(symbols?.exports() ?? [], (symbol) => [symbols?.table.name(symbol) ?? "", path]);
    };
    return this.exporters
      .getOrInsertComputed(paths, () => new Map(paths.flatMap(exportsOf)))
      .get(name.replace(/@.*/, ""));
  }

  private objectAt(path: string): ElfObject | undefined {
    return this.objects.getOrInsertComputed(path, () => objectIn(this.root, path));
  }
}

const isMissing = (answer: Answer): boolean =>
  answer.outcome === "no_analysis" && answer.reasons[0]?.code === "not-located";

/** An advisory's text is a name, even where a sink of that form would be something else. */
function askWithin(analysis: NativeAnalysis, name: string, within: ReadonlySet<string>): Answer {
  try {
    return analysis.answer(name, within);
  } catch (error) {
    if (!(error instanceof AssayError)) throw error;
    return { outcome: "no_analysis", reasons: [{ code: error.code, message: error.message }] };
  }
}

const unlisted = ({ name }: InstalledPackage): Answer => ({
  outcome: "no_analysis",
  reasons: [{ code: "files-unlisted", message: `the package database does not list the files of ${name}` }],
});
