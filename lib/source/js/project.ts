/** A JavaScript or TypeScript application, for source reachability. */
import type { LibraryLoader } from "../../facts/javascript.ts";
import type { Assumption } from "../../trace/vocabulary.ts";
import type { CallGraph } from "../calls/graph.ts";
import { Steps } from "../calls/steps.ts";
import type { Dependency, EntryPoint, Exported, Project, Workspace } from "../front-end.ts";
import type { Module } from "../ir.ts";
import { findStarts, type Start } from "./entries.ts";
import { findExport } from "./exports.ts";
import { isSource, NATIVE } from "./file-kinds.ts";
import { JavaScriptMachine } from "./flow/machine.ts";
import { Installation } from "./installation.ts";

const SHOWN_ENTRIES = 5;

export class JavaScriptProject implements Project {
  readonly entries: EntryPoint[];
  private readonly installation: Installation;
  private readonly unbuilt: readonly string[];
  private machine: JavaScriptMachine | undefined;
  /** A file that is loaded is source, whatever its name and wherever it lies. */
  private loaded: ReadonlySet<string> = new Set();
  private relied: LibraryLoader[] = [];

  constructor(private readonly workspace: Workspace) {
    const installation = new Installation(workspace);
    this.installation = installation;
    const declared = workspace.entries.flatMap((entry) =>
      installation.resolve(entry, workspace.root, "require").map((path): Start => ({ path, kind: "declared" })),
    );
    const { starts, unbuilt } =
      workspace.entries.length > 0 ? { starts: declared, unbuilt: [] } : findStarts(installation);
    this.unbuilt = unbuilt;
    this.entries = starts.map(({ path, kind }) => ({ kind, routine: installation.script(path).top }));
  }

  files(): readonly string[] {
    return [...new Set([...this.installation.files(), ...this.loaded])].sort();
  }

  owns(path: string): boolean {
    return isSource(path) || this.loaded.has(path) || this.installation.packages.programs().has(path);
  }

  module(path: string, isGlance = false): Module {
    return isGlance ? this.installation.glance(path) : this.installation.script(path);
  }

  /** What an entry exports is public, unless a manifest says that the file is only run. */
  solve(graph: CallGraph): void {
    const machine = new JavaScriptMachine(graph, this.workspace.mode, this.installation);
    for (const { kind, routine } of this.entries) {
      const exports = machine.loader.load(routine.module.path, Steps.entry);
      if (kind === "export" || kind === "declared")
        machine.escapes.escape(exports, { site: { routine, line: 1 }, step: Steps.export });
    }
    if (this.unbuilt.length > 0) this.admitUnbuilt(machine);
    machine.solve();
    this.admitDamaged(graph);
    this.machine = machine;
    this.loaded = new Set(graph.live().flatMap(({ module }) => (NATIVE.test(module.path) ? [] : [module.path])));
    this.relied = [...machine.loader.computed.relied];
  }

  /** A manifest that was needed and could not be read may have led an import to any file. */
  private admitDamaged(graph: CallGraph): void {
    const [path] = this.workspace.tree.damaged;
    if (path === undefined) return;
    graph.everything ??= {
      code: "bad-manifest",
      site: { routine: (this.entries[0] as EntryPoint).routine, line: 1 },
      what: `starts a program whose imports depend on ${this.installation.printable(path)}, which is no JSON object in UTF-8`,
    };
  }

  /** An entry whose source is not known could be made of any file, and use any export. */
  private admitUnbuilt(machine: JavaScriptMachine): void {
    const { graph, cells, loader } = machine;
    const spot = {
      code: "missing-entry",
      site: { routine: (this.entries[0] as EntryPoint).routine, line: 1 },
      what: `is not the only entry: ${this.unbuilt[0]} was not found. Name its source with --entry`,
    };
    graph.blind(spot, () => {
      graph.unloaded ??= spot;
      machine.escape(cells.only(loader.allExports), spot.site);
    });
  }

  exported(specifier: string, name: string | undefined, version?: string): Exported | undefined {
    return findExport(this.installation, this.machine, specifier, name, version);
  }

  dependencies(): Dependency[] {
    const { packages } = this.installation;
    return packages.all().flatMap(({ name, folder }) => {
      const { name: declared = name, version, bin } = packages.manifest(folder);
      const known = typeof version === "string" ? version : "";
      // Under an alias, a package is listed by its own name too.
      return declared === name ? { ecosystem: "npm", name, version: known, sink: name, hasPrograms: Boolean(bin) } : [];
    });
  }

  assumptions(): Assumption[] {
    const names = this.entries.map(({ routine }) => routine.module.name);
    const more = names.length > SHOWN_ENTRIES ? ` and ${names.length - SHOWN_ENTRIES} more` : "";
    const resolution = this.installation.isBundled
      ? "to the files that Node or a bundler could choose"
      : "as Node resolves them";
    return [
      {
        code: "entry-points",
        message: `JavaScript is entered only at ${names.slice(0, SHOWN_ENTRIES).join(", ")}${more}.`,
      },
      {
        code: "javascript-boundary",
        message:
          "Built-ins and compilers' module helpers call only what is handed to them, and are not changed " +
          "through a computed name. Such a name never means __proto__ or a built-in method of a collection. " +
          "No function is taken from the call stack, or from an arguments object that is no longer followed.",
      },
      {
        code: "javascript-resolution",
        message:
          `Imports resolve ${resolution}, with no hook in the loader. ` +
          'The computed part of a path does not climb out with "..", or pick a file whose ending is not that of ' +
          "code. Only code that is followed changes a file's URL.",
      },
      {
        code: "javascript-generated-code",
        message:
          "Code from Function, vm or an indirect eval, a native add-on and an optional package that is " +
          "missing load no installed module of their own accord.",
      },
      {
        code: "no-other-programs",
        message: "Other programs that this one starts are not covered, unless it names their script.",
      },
      ...this.relied.map(({ packages, loads }) => ({
        code: "javascript-libraries",
        message: `As the fact pack says, by a computed name ${packages[0]} loads ${loads}.`,
      })),
      ...(this.installation.assumesLocalImports
        ? [
            {
              code: "local-imports",
              message: "As declared, the computed part of an import's name never leads into an installed package.",
            },
          ]
        : []),
    ];
  }
}
