/** A Python project's files: parsed when they are first asked for, and never twice. */
import { dirname, join } from "node:path";
import type { Parser } from "web-tree-sitter";
import type { Module, Node, NodeOf } from "../ir.ts";
import { type Distribution, distributionsOf } from "./layout/distributions.ts";
import { type Start, sourceFolders } from "./layout/entries.ts";
import { type Environment, isPackage } from "./layout/environment.ts";
import { Finder, type Location } from "./layout/finder.ts";
import type { PythonModule } from "./lower/scopes.ts";
import { lowerModule } from "./lower/statements.ts";
import { textOf } from "./lower/strings.ts";
import { decode } from "./lower/syntax.ts";

const SETTINGS = /\.(?:ya?ml|toml|ini|cfg|conf|json|txt|properties)$|(?:^|\.)env(?:\.|$)/;
const MANIFESTS =
  /^(?:pyproject\.toml|setup\.cfg|tox\.ini|package(?:-lock)?\.json|.*(?:requirements|constraints).*|\.(?!env).*)$/;
const CHANGES_PATH = /\b__path__\s*(?:\+?=|\[|\.(?:append|insert|extend)\b)/;

export class Sources {
  readonly finder: Finder;
  private readonly modules = new Map<string, PythonModule>();
  private readonly pathChanges = new Map<Location, boolean>();
  private installed: Distribution[] | undefined;
  private needed: Set<Node> | undefined;
  private readonly scriptFolders: string[];

  constructor(
    private readonly parser: Parser,
    readonly environment: Environment,
    readonly starts: readonly Start[],
  ) {
    this.finder = new Finder(environment, sourceFolders(environment, starts));
    const folders = starts.flatMap((start) =>
      start.kind === "program" || start.kind === "declared" ? [dirname(start.file)] : [],
    );
    this.scriptFolders = [...new Set(folders)].filter((folder) => isPackage(environment.tree, folder));
  }

  module(path: string): PythonModule {
    return this.modules.getOrInsertComputed(path, () => {
      const text = this.text(path);
      // Of a `.pth` file, only the lines that import are code.
      const code = path.endsWith(".pth") ? text?.replace(/^(?!import[ \t]).*$/gm, "") : text;
      return lowerModule(this.parser, path, this.environment.nameOf(path), code);
    });
  }

  /** Text that a module evaluates. */
  snippet({ path, name }: Module, text: string): PythonModule {
    const module = lowerModule(this.parser, path, name, text);
    module.top.name = "<evaluated>";
    return module;
  }

  distributions(): Distribution[] {
    this.installed ??= distributionsOf(this.environment);
    return this.installed;
  }

  /**
   * A script inside a package finds its neighbours by their bare names when it is run by its path, and not with `-m`.
   */
  besideScripts(name: string): Location[] {
    return this.scriptFolders.flatMap((folder) =>
      this.finder.child({ name: "", folders: [folder] }, name).filter(({ file }) => file?.startsWith(folder)),
    );
  }

  changesPath(location: Location): boolean {
    return this.pathChanges.getOrInsertComputed(
      location,
      ({ file }) => file !== undefined && CHANGES_PATH.test(this.text(file) ?? ""),
    );
  }

  /** The words in the target's settings files. */
  configuredNames(): Set<string> {
    const { tree, folders } = this.environment;
    const files = folders.flatMap((folder) =>
      [...tree.names(folder)]
        .filter((name) => SETTINGS.test(name) && !MANIFESTS.test(name))
        .map((name) => join(folder, name)),
    );
    return new Set(files.flatMap((path) => tree.text(path)?.match(/[A-Za-z_][\w.]*/g) ?? []));
  }

  /** Whether an import statement runs whenever some program starts, by a chain of imports that nothing guards. */
  isNeededToStart(statement: Node): boolean {
    if (!this.needed) {
      const { finder } = this;
      const along = (from: Location[], parts: string[]): Location[] =>
        parts.length === 0
          ? from
          : [
              ...from,
              ...along(
                from.flatMap((each) => finder.child(each, parts[0] as string)),
                parts.slice(1),
              ),
            ];
      const absolute = ([first = "", ...rest]: string[]): Location[] => along(finder.top(first), rest);
      const files = new Set(
        this.starts.flatMap((start) => {
          if (start.kind === "script")
            return absolute(start.reference.module.split(".")).flatMap(({ file }) => file ?? []);
          return start.kind === "program" || start.kind === "declared" ? [start.file] : [];
        }),
      );
      this.needed = new Set();
      for (const file of files)
        for (const node of this.module(file).needs) {
          this.needed.add(node);
          const [, dots = "", name = ""] = /^(\.*)(.*)$/.exec(textOf((node as NodeOf<"import">).specifier) ?? "") ?? [];
          const parts = name.split(".").filter(Boolean);
          const found = dots
            ? along([finder.ofFolder(join(file, ...Array.from(dots, () => "..")))], parts)
            : absolute(parts);
          for (const each of found) if (each.file) files.add(each.file);
        }
    }
    return this.needed.has(statement);
  }

  private text(path: string): string | undefined {
    const bytes = this.environment.tree.bytes(path);
    return bytes && decode(bytes);
  }
}
