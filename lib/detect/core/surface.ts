/** The functions that a library offers to callers who are not in the repository. */
import { posix } from "node:path";
import { FRAMEWORKS } from "../../facts/frameworks.ts";
import { strings } from "../../source/js/packages.ts";
import { ancestors } from "../../source/tree.ts";
import type { Links } from "./links.ts";
import { type Fn, instanceOf, type Term } from "./terms.ts";

const MAX_DEPTH = 4;
/** By a file's path from its package's folder. */
const isNoLibrary = (path: string): boolean =>
  /^(?:docs?|scripts?|tools?|bin|public|static)\/|(?:^|\/)(?:examples?|demos?|benchmarks?|migrations|management)\//.test(
    path,
  ) || /^(?:setup|noxfile|tasks|fabfile)\.py$|^[gG](?:runt|ulp)file|\.config\./.test(path);
/** Where a package's source may start when the file that it names is built, and is not in the repository. */
const USUAL_MAINS = ["src/index", "lib/index", "source/index", "src/main", "index"];
const isPrivate = (name: string): boolean => /^(?:_(?!_init__$|_call__$)|#)/.test(name);

export class Surface {
  private readonly offered = new Map<string, ReadonlySet<Fn>>();

  constructor(private readonly links: Links) {}

  has(fn: Fn): boolean {
    const { file, language } = fn.summary;
    if (!fn.parent) return false;
    if (language === "python") return this.isPublicPython(fn);
    const home = this.homeOf(file, ["package.json"]);
    if (home === undefined || this.links.resolver.tree.packages.manifest(home).private === true) return false;
    return this.offered.getOrInsertComputed(home, () => this.exportsOf(home)).has(fn) || this.isLeftToUsers(fn, home);
  }

  /** A public member in a package that is no web application, which nothing in the repository is seen to use. */
  private isLeftToUsers(fn: Fn, home: string): boolean {
    const { term, summary } = fn;
    const { dependencies } = this.links.resolver.tree.packages.manifest(home);
    if (!term.home || isNoLibrary(posix.relative(home, `/${summary.file}`))) return false;
    if (Object.keys(dependencies ?? {}).some((name) => FRAMEWORKS.applications.test(name))) return false;
    const holder = term.home;
    // The members of a literal that is passed on are callbacks, and so are those that are set in a call's result.
    const isCallback = holder.kind === "call" || (holder.kind === "object" && holder.passed && !holder.prototypeOf);
    const name = holder.stores?.find((store) => store.term === term)?.name ?? "";
    return !isCallback && !isPrivate(name) && !/^on/.test(name) && this.isUnused(fn);
  }

  private isUnused(fn: Fn): boolean {
    return this.links.callers(fn).length === 0 && this.links.handings(fn).length === 0;
  }

  private homeOf(file: string, manifests: readonly string[]): string | undefined {
    const { view } = this.links.resolver.tree;
    return ancestors(posix.dirname(`/${file}`)).find((folder) =>
      manifests.some((name) => view.names(folder).has(name)),
    );
  }

  /** A public name in a distribution, which its package's own file mentions or which nothing in the repository calls. */
  private isPublicPython(fn: Fn): boolean {
    const { tree } = this.links.resolver;
    const { file } = fn.summary;
    const names = fn.routine.name.split(".");
    const home = this.homeOf(file, ["setup.py", "setup.cfg", "pyproject.toml"]);
    if (
      home === undefined ||
      fn.parent?.parent ||
      isNoLibrary(posix.relative(home, `/${file}`)) ||
      names.some(isPrivate) ||
      names.includes("<anonymous>")
    )
      return false;
    if (tree.view.names(home).has("manage.py")) return false;
    const packages = ancestors(posix.dirname(`/${file}`), home).map((folder) =>
      `${folder}/__init__.py`.replace(/^\/+/, ""),
    );
    const imported = new RegExp(`\\bimport\\b[\\s\\w,(]*\\b${RegExp.escape(names[0] as string)}\\b`);
    if (packages.some((each) => each === file || (tree.sources.has(each) && imported.test(tree.text(each)))))
      return true;
    return this.isUnused(fn);
  }

  private exportsOf(home: string): Set<Fn> {
    const { resolver } = this.links;
    const { tree } = resolver;
    const manifest = tree.packages.manifest(home);
    const found = new Set<Fn>();
    const written = [manifest.main, manifest.module, manifest.exports].flatMap(strings);
    const scriptsAt = (paths: string[]): string[] =>
      paths.flatMap((each) => tree.scriptsAt(posix.resolve(home, each), home));
    const named = scriptsAt(written.length > 0 ? written : ["index"]);
    const files = named.length > 0 || written.length === 0 ? named : scriptsAt(USUAL_MAINS);
    const seen = new Set<Term>();
    const offer = (term: Term, depth: number): void => {
      for (const thing of depth > MAX_DEPTH ? [] : resolver.meanings(term).flatMap((each) => resolver.lineage(each))) {
        if (seen.size === seen.add(thing).size) continue;
        if (thing.kind === "function" || thing.kind === "class") {
          for (const fn of resolver.functions(thing)) found.add(fn);
          offer(instanceOf(thing), depth);
        }
        if (thing.kind === "function") for (const each of thing.fn.returns) offer(each.term, depth + 1);
        // What a method stores in its instance is that instance's own affair.
        for (const { name, term: value, fn } of thing.stores ?? [])
          if (
            !isPrivate(name) &&
            (thing.kind !== "instance" || !fn.parent || value.kind === "function" || fn.term.home !== thing)
          )
            offer(value, depth + 1);
      }
    };
    for (const file of files) {
      const exports = tree.summary(file)?.scope.stores?.filter(({ name }) => name === "exports") ?? [];
      for (const { term } of exports) offer(term, 0);
    }
    return found;
  }
}
