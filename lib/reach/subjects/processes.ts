/** Analyses each program that an image may start, and tells the search for commands what that program starts in turn. */
import { posix } from "node:path";
import { AssayError } from "../../error.ts";
import type { Command } from "../../image/command.ts";
import type { Contents } from "../../image/contents.ts";
import { perhapsUnset } from "../../image/loader-settings.ts";
import type { Launch } from "../../image/starts.ts";
import { NativeAnalysis } from "../../native/analysis.ts";
import { ElfObject } from "../../native/elf/object.ts";
import { identify } from "../../native/identify.ts";
import { ElfProcess } from "../../native/loader/elf-process.ts";
import { Root } from "../../native/loader/root.ts";
import { LibrarySearch } from "../../native/loader/search.ts";
import { type StartSite, startSites } from "../../native/references/starts.ts";
import type { Reason } from "../../trace/vocabulary.ts";
import { type Run, runOf, unknownLoads } from "./installed.ts";
import type { ImageLibraries } from "./surroundings.ts";

export class Processes {
  readonly runs: Run[] = [];
  /** Why a program may load or start anything. */
  readonly unknowns: Reason[] = [];

  readonly launches: Launch[] = [];
  private readonly root: Root;
  private readonly sites = new Map<string, StartSite[]>();

  constructor(
    private readonly contents: Contents,
    private readonly libraries: ImageLibraries,
    private readonly assumeNoInlinedCopies: boolean,
  ) {
    this.root = new Root(contents.files, "/");
  }

  readonly launch = (launch: Launch): Command[] => {
    const { path, command, preloads, libraryPath, isFollowed } = launch;

    this.launches.push(launch);
    const sites = this.sites.getOrInsertComputed(JSON.stringify([path, preloads, libraryPath]), () =>
      this.analyse(launch),
    );
    // It may have changed its working folder, and may pass on another environment.
    const variables = perhapsUnset(command.variables).set("PWD", [undefined]);
    return sites.flatMap(({ object, words: [name, ...rest], isOpen, searchesPath }) => {
      if (isFollowed && (!object || object.linkable.path === path)) return [];
      const first = name === undefined || searchesPath || name.includes("/") ? name : `./${name}`;
      const by =
        posix.basename(path) +
        (object?.linkable.path === path ? "" : `, through ${object?.linkable.name ?? "a plug-in"},`);
      return { words: [first, ...rest], isOpen, variables, by, isSuccessor: false };
    });
  };

  private analyse({ path, preloads, libraryPath }: Launch): StartSite[] {
    const { root, libraries } = this;
    const name = posix.basename(path);
    try {
      const bytes = this.contents.files.read(path);
      const identity = identify(bytes);
      if (identity.kind !== "supported") {
        this.unknowns.push({
          code: "unsupported-program",
          message: `${name} is ${identity.what}, and is not analysed`,
        });
        return [];
      }
      const folders = libraryPath.flatMap((folder) => root.inside(folder)?.path ?? []);
      if (libraryPath.some((folder) => folder.includes("$")))
        this.unknowns.push({ code: "loader-environment", message: `${name}'s LD_LIBRARY_PATH has a $ in it` });
      const search = new LibrarySearch(root, posix.dirname(path), folders);
      const process = new ElfProcess(new ElfObject(name, path, bytes), root, search, false, { ...libraries, preloads });
      const analysis = new NativeAnalysis(process, { entries: [], assumeNoInlinedCopies: this.assumeNoInlinedCopies });
      const run = runOf(name, analysis, (each) => each);
      this.runs.push(run);
      this.unknowns.push(...unknownLoads(run));
      return startSites(analysis.graph);
    } catch (error) {
      if (!(error instanceof AssayError)) throw error;
      this.unknowns.push({ code: "unreadable-program", message: `${name} could not be analysed: ${error.message}` });
      return [];
    }
  }
}
