/** Go packages, read when they are first needed, and which of their declarations can lead to which. */
import { dirname, join } from "node:path";
import type { SourceTree } from "../tree.ts";
import { GoEvaluator } from "./evaluate.ts";
import { type Declaration, GoFile } from "./file.ts";

/** What the go command compiles or links from a package's folder. */
export const BUILD_FILE = /^[^._].*\.(go|c|cc|cpp|cxx|m|h|hh|hpp|hxx|f|F|for|f90|s|S|sx|swig|swigcxx|syso)$/;

export interface GoPackage {
  folder: string;
  /** Under any build tags. */
  files: GoFile[];
  /** The paths of its C, C++ and assembly files. */
  native: string[];
  unreadable: string[];
  values: GoEvaluator;
}

export class GoPackages {
  private readonly byFolder = new Map<string, GoPackage>();
  /** The files that import each folder. */
  private readonly importers = new Map<string, Set<GoFile>>();
  private readonly users = new Map<string, Declaration[]>();

  /** Tests are read only where `hasUnit` says so. */
  constructor(
    private readonly tree: SourceTree,
    private readonly hasUnit: (folder: string) => boolean,
  ) {}

  at(folder: string): GoPackage {
    return this.byFolder.getOrInsertComputed(folder, () => {
      const names = [...this.tree.names(folder)].filter(
        (name) => BUILD_FILE.test(name) && (!name.endsWith("_test.go") || this.hasUnit(folder)),
      );
      const paths = names.map((name) => join(folder, name));
      const texts = paths.filter((path) => path.endsWith(".go")).map((path) => ({ path, text: this.tree.text(path) }));
      const files = texts
        .flatMap(({ path, text }) => (text === undefined ? [] : new GoFile(path, text)))
        .filter(({ isIgnored }) => !isIgnored);
      const unreadable = texts.filter(({ text }) => text === undefined).map(({ path }) => path);
      return {
        folder,
        files,
        native: paths.filter((path) => !path.endsWith(".go")),
        unreadable,
        values: new GoEvaluator(files),
      };
    });
  }

  noteImport(file: GoFile, folder: string): void {
    this.importers.getOrInsert(folder, new Set()).add(file);
    // A program that a test builds may be read after the first users were found.
    this.users.clear();
  }

  /**
   * The declarations that lead to this one, itself included. A declaration is used where its name is written, so this
   * errs toward more: a method runs only if its type is named, and then any of the type's methods may.
   */
  leadingTo(declaration: Declaration): Set<Declaration> {
    const found = new Set([declaration]);
    for (const { file, names } of found) {
      for (const name of names.filter((each) => each !== "_" && each !== "init"))
        for (const user of this.usersOf(dirname(file.path), name)) found.add(user);
    }
    return found;
  }

  private usersOf(folder: string, name: string): Declaration[] {
    return this.users.getOrInsertComputed(`${folder} ${name}`, () => {
      const own = new Set(this.at(folder).files);
      const candidates = [...own, ...(/^[a-z_]/.test(name) ? [] : (this.importers.get(folder) ?? []))];
      const word = new RegExp(`(?<!\\w)${RegExp.escape(name)}(?!\\w)`);
      return candidates
        .filter(({ text }) => word.test(text))
        .flatMap(({ declarations }) => declarations)
        .filter(({ file, tokens }) => {
          const isBare = own.has(file) || file.imports.some(({ alias }) => alias === ".");
          return tokens.some(
            ({ text }, at) =>
              text === name && (tokens[at - 1]?.text === "." ? this.importers.get(folder)?.has(file) : isBare),
          );
        });
    });
  }
}
