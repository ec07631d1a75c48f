/** One commit's source files: summarised when they are first needed, with what their imports name. */
import { posix } from "node:path";
import type { Parser } from "web-tree-sitter";
import { memoryView } from "../../memory-view.ts";
import { lowerScript } from "../../source/js/lower/lower.ts";
import { Packages } from "../../source/js/packages.ts";
import { quotedSpecifiers } from "../../source/js/parse.ts";
import { packageName, Resolver } from "../../source/js/resolver.ts";
import { lowerModule } from "../../source/python/lower/statements.ts";
import { decode } from "../../source/python/lower/syntax.ts";
import { LINE_END } from "../../source/text.ts";
import { ancestors, SourceTree } from "../../source/tree.ts";
import type { Reason } from "../../trace/vocabulary.ts";
import { languageOf, type Snapshot, whyUnread } from "./files.ts";
import { summarise } from "./summarise.ts";
import type { Language, Summary } from "./terms.ts";

const PYTHON_IMPORT = /^[ \t]*(?:from[ \t]+([\w.]+)[ \t]+import[ \t]+(\([^)]*\)|.*)|import[ \t]+(.*))/gm;
const TOP_CLASS = /^(?:export )?class (\w+).*(?:\r?\n(?:[ \t].*)?$)*/gm;
const NO_JSX = { factories: [], sources: [] };

/** What is kept of files from one commit to another, by their content and path. */
export type Shared = Map<Uint8Array, Map<string, Summary | string>>;

export class Tree {
  /** The files that are judged, sorted. */
  readonly sources = new Map<string, Language>();
  readonly unread = new Map<string, Reason>();
  readonly view: SourceTree;
  readonly packages: Packages;
  private readonly resolver: Resolver;
  private readonly texts = new Map<string, string>();
  private readonly split = new Map<string, string[]>();
  private readonly located = new Map<string, string | undefined>();
  private readonly resolved = new Map<string, string[]>();
  /** Python's modules and packages, by path without an ending, and those paths by their last part. */
  private readonly pythonPaths = new Set<string>();
  private readonly pythonTops = new Map<string, string[]>();
  private classes: Map<string, string[]> | undefined;
  private reverse: Map<string, Set<string>> | undefined;

  constructor(
    readonly snapshot: Snapshot,
    private readonly parser: Parser | undefined,
    private readonly shared: Shared,
  ) {
    for (const path of [...snapshot.keys()].sort()) {
      const bytes = snapshot.get(path) as Uint8Array;
      const [language, reason] = [languageOf(path, bytes), whyUnread(path, bytes)];
      if (reason) this.unread.set(path, reason);
      else if (language) this.sources.set(path, language);
      if (language === "python" && !reason) this.notePython(`/${path.replace(/\.py$/, "")}`);
    }
    this.view = new SourceTree(memoryView("/", snapshot));
    this.packages = new Packages(this.view, "/", []);
    this.resolver = new Resolver(this.view, this.packages.workspaces);
  }

  text(file: string): string {
    return this.texts.getOrInsertComputed(file, () => {
      const bytes = this.snapshot.get(file) ?? new Uint8Array();
      return (this.sources.get(file) === "python" ? decode(bytes) : undefined) ?? new TextDecoder().decode(bytes);
    });
  }

  lines(file: string): readonly string[] {
    return this.split.getOrInsertComputed(file, () => this.text(file).split(LINE_END));
  }

  /** Undefined for a file that is not judged. One that does not parse becomes so. */
  summary(file: string): Summary | undefined {
    const [language, bytes] = [this.sources.get(file), this.snapshot.get(file)];
    if (!language || !bytes) return undefined;
    const known = this.shared.getOrInsertComputed(bytes, () => new Map());
    const summary = known.getOrInsertComputed(file, () => this.read(file, language));
    if (typeof summary !== "string") return summary;
    this.unread.set(file, { code: "unparsed-file", message: summary });
    return undefined;
  }

  /** The repository's scripts that a specifier may name. */
  scriptsAt(specifier: string, folder: string): string[] {
    return this.resolved.getOrInsertComputed(`${folder}\0${specifier}`, () => {
      const { files, probes } = this.resolver.resolve(specifier, folder);
      const found = files.length > 0 ? files : probes.flatMap(({ stem }) => this.packages.sourcesOf(stem));
      const own = found.flatMap((path) => [...this.packages.sourcesOf(path), path]).map((path) => path.slice(1));
      const scripts = own.filter((path) => this.sources.get(path) === "javascript");
      return (
        scripts.length > 0 || !specifier.startsWith(".") ? scripts : this.inAnyCase(posix.join(folder, specifier))
      ).slice(0, 1);
    });
  }

  /** The Python module or package that a dotted name means in a file. */
  pythonAt(specifier: string, file: string): string | undefined {
    return this.located.getOrInsertComputed(`${file}\0${specifier}`, () => this.findPython(specifier, file));
  }

  private findPython(specifier: string, file: string): string | undefined {
    const dots = /^\.*/.exec(specifier)?.[0].length ?? 0;
    const parts = specifier.slice(dots).split(".").filter(Boolean);
    const folders = ancestors(posix.dirname(`/${file}`));
    if (dots > 0) return this.pythonChild(folders[dots - 1] ?? "/", ...parts);
    // A package's own folder is not searched, since Python 3 has no implicit relative import.
    const roots = folders.filter((folder) => !this.pythonPaths.has(posix.join(folder, "__init__")));
    const elsewhere = (this.pythonTops.get(parts[0] ?? "") ?? []).flatMap((top) =>
      this.pythonPaths.has(`${top}/__init__`) && !this.pythonPaths.has(`${posix.dirname(top)}/__init__`)
        ? [posix.dirname(top)]
        : [],
    );
    // So may a folder that is put on the path at run time, if only one has a module of that name.
    const isOnPath = parts.length > 1 || this.text(file).includes("sys.path");
    const holders = (isOnPath ? (this.pythonTops.get(parts[0] ?? "") ?? []) : []).map(posix.dirname);
    const added = holders.filter((root) => !this.pythonPaths.has(posix.join(root, "__init__")));
    return [...roots, ...elsewhere, ...(added.length === 1 ? added : [])]
      .map((root) => this.pythonChild(root, ...parts))
      .find(Boolean);
  }

  pythonChild(path: string, ...parts: string[]): string | undefined {
    const child = posix.join(path, ...parts);
    return this.pythonPaths.has(child) || child === "/" ? child : undefined;
  }

  pythonFile(path: string): string | undefined {
    return [`${path}/__init__.py`, `${path}.py`]
      .map((each) => each.replace(/^\/+/, ""))
      .find((each) => this.sources.has(each));
  }

  /** The files whose text seems to import a file or, by its name, a package. */
  importersOf(file: string): ReadonlySet<string> {
    if (!this.reverse) {
      this.reverse = new Map();
      for (const importer of this.sources.keys())
        for (const each of this.importsOf(importer))
          this.reverse.getOrInsertComputed(each, () => new Set()).add(importer);
    }
    return this.reverse.get(file) ?? new Set();
  }

  /** The text of each class of a name that stands at the top of a file. */
  classesNamed(name: string): string[] {
    if (!this.classes) {
      this.classes = new Map();
      for (const file of this.sources.keys())
        for (const [text, each = ""] of this.text(file).matchAll(TOP_CLASS))
          this.classes.getOrInsertComputed(each, () => []).push(text);
    }
    return this.classes.get(name) ?? [];
  }

  /** Code that is written on macOS or Windows may name a file in another letter case. */
  private inAnyCase(path: string): string[] {
    const folder = posix.dirname(path);
    const wanted = posix.basename(path).toLowerCase();
    const names = [...this.view.names(folder)].filter((name) =>
      [wanted, `${wanted}.js`, `${wanted}.ts`].includes(name.toLowerCase()),
    );
    return names.map((name) => posix.join(folder, name).slice(1)).filter((file) => this.sources.has(file));
  }

  private importsOf(file: string): string[] {
    const text = this.text(file);
    if (this.sources.get(file) === "javascript")
      return quotedSpecifiers(text).map(
        (specifier) => this.scriptsAt(specifier, posix.dirname(`/${file}`))[0] ?? packageName(specifier),
      );
    return [...text.matchAll(PYTHON_IMPORT)].flatMap(([, from, names = "", plain = ""]) => {
      const inner = (names.match(/\w+/g) ?? []).map((name) => `${from}${from?.endsWith(".") ? "" : "."}${name}`);
      const specifiers = from === undefined ? (plain.match(/[\w.]+/g) ?? []) : [from, ...inner];
      return specifiers.map(
        (specifier) => this.pythonFile(this.pythonAt(specifier, file) ?? "\0") ?? specifier.replace(/\..*/, ""),
      );
    });
  }

  private notePython(module: string): void {
    for (const path of ancestors(module).slice(0, -1)) {
      if (this.pythonPaths.size === this.pythonPaths.add(path).size) return;
      this.pythonTops.getOrInsertComputed(posix.basename(path), () => []).push(path);
    }
  }

  private read(file: string, language: Language): Summary | string {
    const text = this.text(file);
    const module =
      language === "python"
        ? lowerModule(this.parser as Parser, `/${file}`, file, text)
        : lowerScript(`/${file}`, file, text, () => NO_JSX);
    try {
      return module.fault ?? summarise(file, language, module);
    } catch (error) {
      if (error instanceof RangeError) return "is nested too deeply to read";
      throw error;
    }
  }
}
