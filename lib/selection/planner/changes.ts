/** What differs from the base, under every name by which it can be reached, and which of it a path could touch. */
import { dirname, join, normalize, relative } from "node:path";
import type { Comparison } from "../../host/git-work-tree.ts";
import type { Probe } from "../../source/js/resolution.ts";
import { ANY } from "../../source/patterns.ts";
import { ancestors, isWithin, type SourceTree } from "../../source/tree.ts";

const LINK = "120000";
const SUBMODULE = "160000";

/** Paths are absolute. Each question is answered by the changed path that decides it, or by undefined. */
export class Changes {
  /** Any one, for what could be touched by anything. */
  readonly some: string | undefined;
  /** Tracked, or new and not ignored; sorted. */
  readonly files: string[];
  private readonly known: ReadonlySet<string>;
  private readonly submodules: string[];
  private readonly byName = new Map<string, string>();
  /** The names that are links to folders, or submodules, so that anything beneath them may differ. */
  private readonly wholeFolders: [path: string, changed: string][];
  private readonly byFolder = new Map<string, [name: string, changed: string][]>();
  private readonly beneathFolder = new Map<string, string>();
  private readonly aboveCache = new Map<string, string | undefined>();

  constructor(
    readonly top: string,
    { files, changed }: Comparison,
    tree: SourceTree,
  ) {
    const withMode = (wanted: string): string[] =>
      [...files].filter(([, mode]) => mode === wanted).map(([path]) => join(top, path));
    this.files = [...files.keys()].sort().map((path) => `${top}/${path}`);
    this.known = new Set(this.files);
    this.submodules = withMode(SUBMODULE);
    for (const path of changed) this.byName.set(join(top, path), join(top, path));
    this.some = this.byName.values().next().value;
    this.addAliases(withMode(LINK).map((link) => [link, tree.linkTarget(link)] as const));
    this.wholeFolders = [...this.byName].filter(([path]) => tree.locate(path).kind === "directory");
    for (const [path, change] of this.byName) {
      this.byFolder.getOrInsert(dirname(path), []).push([path.slice(dirname(path).length + 1), change]);
      for (const folder of ancestors(dirname(path))) this.beneathFolder.getOrInsert(folder, change);
    }
  }

  /** From the top of the repository. */
  name(path: string): string {
    return relative(this.top, path) || ".";
  }

  /** Whether git would have noticed a change to this file. */
  isTracked(path: string): boolean {
    return this.known.has(path) || this.submodules.some((folder) => isWithin(folder, path));
  }

  /** The folders of this name that hold a file, or held one at the base. */
  foldersNamed(name: string): string[] {
    const paths = [...this.files, ...this.byName.keys()].filter((path) => path.includes(`/${name}/`));
    return [...new Set(paths.map((path) => path.slice(0, path.lastIndexOf(`/${name}/`) + name.length + 1)))];
  }

  /** The path itself, or a link or submodule on the way to it. */
  at(path: string): string | undefined {
    return this.byName.get(path) ?? this.above(dirname(path));
  }

  /** The same, or anything beneath it. */
  within(path: string): string | undefined {
    return this.at(path) ?? this.beneathFolder.get(path);
  }

  /** An entry of the folder whose name passes. */
  among(folder: string, passes: (name: string) => boolean): string | undefined {
    return this.byFolder.get(folder)?.find(([name]) => passes(name))?.[1] ?? this.above(folder);
  }

  probed({ stem, endings }: Probe): string | undefined {
    const folder = dirname(stem);
    if (!this.beneathFolder.has(folder)) return this.above(folder);
    return this.above(folder) ?? endings.map((ending) => this.byName.get(stem + ending)).find(Boolean);
  }

  matching(passes: (path: string) => boolean): string | undefined {
    return this.byName.entries().find(([path]) => passes(path))?.[1];
  }

  /** What a path with computed parts could be, or lie above. The parts are taken not to climb out of what precedes them. */
  fitting(pattern: string): string | undefined {
    const expression = expressionOf(pattern);
    const start = pattern.slice(0, pattern.indexOf(ANY));
    return (
      (start && this.above(dirname(`${start}x`))) ||
      (this.matching((path) => expression.test(path)) ??
        this.wholeFolders.find(([path]) => path.startsWith(start))?.[1])
    );
  }

  private above(folder: string): string | undefined {
    if (folder.length <= this.top.length) return undefined;
    return this.aboveCache.getOrInsertComputed(folder, () => this.byName.get(folder) ?? this.above(dirname(folder)));
  }

  /** A change has an exact name through one link. Through more, names could multiply, so the whole link counts. */
  private addAliases(links: readonly (readonly [link: string, target: string])[]): void {
    const originals = new Set(this.byName.keys());
    for (const [path, change] of this.byName) {
      for (const [link, target] of links) {
        if (isWithin(path, target)) this.byName.getOrInsert(link, change);
        else if (isWithin(target, path) && !isWithin(link, path))
          this.byName.getOrInsert(originals.has(path) ? link + path.slice(target.length) : link, change);
      }
    }
  }
}

/** An absolute pattern in one spelling. One that climbs after a computed part keeps only its last name. */
export function anchor(pattern: string, folder: string): string {
  if (folder.includes(ANY) && !pattern.startsWith("/")) return anchor(`${folder}/${pattern}`, "/");
  const at = pattern.indexOf(ANY);
  if (at < 0) return normalize(pattern.startsWith("/") ? pattern : `${folder}/${pattern}`).replace(/(?<=.)\/$/, "");
  const [head, tail] = [
    pattern.slice(0, at),
    normalize(`x${pattern.slice(at)}`)
      .slice(1)
      .replace(/\/$/, ""),
  ];
  if (at === 0 || /(^|\/)\.\.(\/|$)/.test(pattern.slice(at))) return loosen(pattern);
  const cut = head.lastIndexOf("/") + 1;
  return `${anchor(`${head.slice(0, cut)}.`, folder).replace(/\/$/, "")}/${head.slice(cut)}${tail}`;
}

/** What is left of a pattern if its computed parts may lead anywhere. */
export function loosen(pattern: string): string {
  const tail = pattern.slice(pattern.lastIndexOf(ANY) + 1).replace(/\/+$/, "");
  return /(^|\/)\.\.?$/.test(tail) ? ANY : ANY + tail.slice(tail.lastIndexOf("/") + 1);
}

/** Matches a path that fits, and what lies beneath one. A computed part may be empty, and then so may the step before it. */
export function expressionOf(pattern: string, ending = "(/|$)"): RegExp {
  const pieces = pattern.replaceAll(`/${ANY}/`, `/${ANY}`).split(ANY);
  return new RegExp(`^${pieces.map((piece) => RegExp.escape(piece)).join(".*")}${ending}`, "s");
}
