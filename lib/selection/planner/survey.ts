/** What the planners share: the repository, the graph that they fill, and how a read or an uncertainty is charged. */
import { basename, relative, resolve } from "node:path";
import { HARMLESS_PROGRAMS } from "../../facts/effects.ts";
import type { Step } from "../../graph/solver.ts";
import { ANY, SELF, showPattern, type Value } from "../../source/patterns.ts";
import { ancestors, isWithin, type SourceTree } from "../../source/tree.ts";
import type { Reason } from "../../trace/vocabulary.ts";
import { anchor, type Changes, loosen } from "./changes.ts";
import { Dependencies, type Site, Steps } from "./dependencies.ts";

export interface Unit {
  unit: string;
  language: "go" | "js";
  node: number;
}

/** Where a step is made, and by whom as `--assume-reads` would name them, if that is not only the file. */
export type Origin = Site & { owner?: string };

export class Survey {
  readonly graph = new Dependencies();
  readonly units: Unit[] = [];
  /** Packages without tests. */
  readonly untested: Unit[] = [];
  /** Why every unit must run. */
  readonly reasons: Reason[] = [];

  /** `declared` holds what each file, folder or dependency was declared to read. */
  constructor(
    readonly root: string,
    readonly tree: SourceTree,
    readonly changes: Changes,
    readonly declared: ReadonlyMap<string, readonly string[]>,
  ) {}

  /** For messages. A file outside the repository goes by its place in a package or the module cache. */
  show(path: string): string {
    return showPattern(
      path.startsWith(ANY)
        ? path
        : isWithin(this.changes.top, path)
          ? this.changes.name(path)
          : (/(?:node_modules\/|[^/]+@v).*$/.exec(path)?.[0] ?? basename(path)),
    );
  }

  /** What the user declared for the code at `origin`, as absolute paths. */
  declaredFor({ file, owner }: Origin): string[] | undefined {
    const names = [
      owner ?? [],
      ancestors(file, this.changes.top).map((path) => relative(this.root, path) || "."),
    ].flat();
    const paths = names.map((name) => this.declared.get(name)).filter((each) => each !== undefined);
    return paths.length === 0
      ? undefined
      : paths
          .flat()
          .filter(Boolean)
          .map((path) => resolve(this.root, path));
  }

  /** Something that could see any change, unless the user has declared what it reads. */
  uncertain(from: number, origin: Origin, code: string, what: string, changed = this.changes.some): void {
    const declared = this.declaredFor(origin);
    for (const path of declared ?? []) this.graph.touch(from, this.changes.within(path), Steps.declared, origin);
    if (!declared)
      this.graph.touch(from, changed, Steps.blind, origin, {
        code,
        message: `${this.show(origin.file)}:${origin.line} ${what}`,
      });
  }

  unknownProgram(from: number, origin: Origin, [program = [ANY]]: readonly Value[]): void {
    const names = showPattern(program.map((path) => basename(path)).join(" or "));
    this.uncertain(from, origin, "unknown-program", `starts ${names}, which may read anything`);
  }

  /** Returns the patterns that have a computed part within a known folder, for `widen`. */
  read(from: number, value: Value, folders: readonly string[], origin: Origin, step: Step = Steps.read): string[] {
    const { changes, graph } = this;
    const patterns = new Set(value.flatMap((pattern) => folders.map((folder) => anchor(pattern, folder))));
    for (const pattern of patterns) {
      if (!pattern.includes(ANY)) {
        // A link that git ignores, as an installed workspace is, gives a change no further name.
        graph.touch(from, changes.within(pattern) ?? changes.within(this.tree.locate(pattern).path), step, origin);
        if (this.isGenerated(pattern))
          this.uncertain(
            from,
            origin,
            "generated-file",
            `reads ${this.show(pattern)}, which git ignores, so what it is made from is not known`,
          );
      } else if (pattern.startsWith(ANY)) {
        this.anywhere(from, pattern, origin, "reads a path that it computes");
      } else {
        graph.touch(from, changes.fitting(pattern), Steps.computed, origin, {
          code: "computed-path",
          message: `${this.show(origin.file)}:${origin.line} reads ${this.show(pattern)}`,
        });
      }
    }
    return [...patterns].filter((pattern) => pattern.indexOf(ANY) > 0);
  }

  /** Charges a read again, as if its computed part climbed out of its folder. */
  widen(from: number, pattern: string, origin: Origin): void {
    this.anywhere(
      from,
      loosen(pattern),
      origin,
      "reads a path with a computed part, and the unit's code holds a `..` that could be in it",
    );
  }

  /** On the disk, in the repository, and not under git: it may have been made from anything. */
  isGenerated(path: string): boolean {
    const { changes, tree } = this;
    if (!isWithin(changes.top, path) || path.includes("/node_modules/")) return false;
    const found = tree.locate(path);
    if (found.kind === "directory")
      return (
        !changes.files.some((file) => isWithin(found.path, file)) &&
        tree.names(found.path).size > 0 &&
        isWithin(changes.top, found.path)
      );
    return found.kind === "file" && isWithin(changes.top, found.path) && !changes.isTracked(found.path);
  }

  /** The same, of the path or anything beneath it. */
  holdsGenerated(path: string): boolean {
    const { path: real, kind } = this.tree.locate(path);
    return kind === "directory" && real === path
      ? this.tree
          .names(path)
          .values()
          .some((name) => this.holdsGenerated(`${path}/${name}`))
      : this.isGenerated(path);
  }

  /** Marks a change to any of these files, in a folder at or above the root, as one that no unit is safe from. */
  requireUnchanged(
    names: readonly string[],
    folders: readonly string[] = ancestors(this.root, this.changes.top),
  ): void {
    for (const changed of new Set(
      folders.flatMap((folder) => names.flatMap((name) => this.changes.within(resolve(folder, name)) ?? [])),
    )) {
      this.reasons.push({
        code: "shared-settings",
        message: `${this.show(changed)} changed, and it bears on every test`,
      });
    }
  }

  private anywhere(from: number, pattern: string, origin: Origin, what: string): void {
    const changed = this.changes.fitting(pattern);
    if (changed !== undefined) this.uncertain(from, origin, "computed-path", what, changed);
  }
}

/** A program that reads no file, or the test itself again. */
export const isHarmless = (program: Value): boolean =>
  program.every((path) => path === SELF || HARMLESS_PROGRAMS.has(path.replace(/^\/(usr\/)?bin\//, "")));
