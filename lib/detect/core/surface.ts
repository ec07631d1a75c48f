/** The functions that a library offers to callers who are not in the repository. */
import { posix } from "node:path";
import { strings } from "../../source/js/packages.ts";
import { ancestors } from "../../source/tree.ts";
import type { Links } from "./links.ts";
import { type Fn, instanceOf, type Term } from "./terms.ts";

const MAX_DEPTH = 4;
const NO_LIBRARY =
  /(?:^|\/)(?:examples?|docs?|scripts?|tools?|bin|benchmarks?|migrations|management)\/|(?:^|\/)setup\.py$/;
const isPrivate = (name: string): boolean => /^(?:_(?!_init__$|_call__$)|#)/.test(name);

export class Surface {
  private readonly offered = new Map<string, ReadonlySet<Fn>>();

  constructor(private readonly links: Links) {}

  has(fn: Fn): boolean {
    const { file, language } = fn.summary;
    if (!fn.parent) return false;
    if (language === "python") return this.isPublicPython(fn);
    const home = this.homeOf(file, ["package.json"]);
    return home !== undefined && this.offered.getOrInsertComputed(home, () => this.exportsOf(home)).has(fn);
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
      NO_LIBRARY.test(file) ||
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
    return this.links.callers(fn).length === 0 && this.links.handings(fn).length === 0;
  }

  private exportsOf(home: string): Set<Fn> {
    const { resolver } = this.links;
    const { tree } = resolver;
    const manifest = tree.packages.manifest(home);
    const found = new Set<Fn>();
    if (manifest.private === true) return found;
    const written = [manifest.main, manifest.module, manifest.exports].flatMap(strings);
    const files = (written.length > 0 ? written : ["index"]).flatMap((each) =>
      tree.scriptsAt(posix.resolve(home, each), home),
    );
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
