/** Where an import path leads: into a module of the repository, its vendor folder, or the module cache. */
import { join, resolve } from "node:path";
import pack from "../../facts/go.json";
import { ancestors, isWithin, type SourceTree } from "../tree.ts";
import { stringValue } from "./tokens.ts";

const topOf = (path: string): string => path.split("/")[0] as string;
/** A later release may add packages beneath these. */
const STANDARD_TOPS = new Set(Object.keys(pack.packages).map(topOf));

/** The arguments of each directive of a `go.mod` or `go.work`, with blocks spelt out. */
export function directives(text: string, verb: string): string[][] {
  let block: string | undefined;
  return text.split("\n").flatMap((line) => {
    const words = (line.match(/"[^"]*"|`[^`]*`|\/\/.*|[()]|[^\s()]+/g) ?? [])
      .filter((word) => !word.startsWith("//"))
      .map((word) => stringValue(word) ?? word);
    if (words.at(-1) === "(" || words[0] === ")") block = words[0] === ")" ? undefined : words[0];
    else if (words.length > 0 && (block ?? words[0]) === verb) return [block ? words : words.slice(1)];
    return [];
  });
}

/** The cache spells a capital as `!` and its lower case. */
export const escaped = (text: string): string => text.replace(/[A-Z]/g, (letter) => `!${letter.toLowerCase()}`);

export class GoModules {
  /** The folders of the modules whose tests `go test` would run from the root. */
  readonly main: string[];
  /** The folder of each module that a build reads from the repository. */
  readonly local = new Set<string>();
  private readonly places: [path: string, folder: string][] = [];
  private readonly vendors: string[];

  /** `top` bounds the search for the module, or the workspace, that holds `root`. */
  constructor(
    private readonly tree: SourceTree,
    root: string,
    top: string,
    cache: string | undefined,
  ) {
    const nearest = (name: string): string | undefined =>
      ancestors(root, top).find((folder) => tree.names(folder).has(name));
    const [module, workspace] = [nearest("go.mod"), nearest("go.work")];
    const read = (folder: string, name: string): string => tree.text(join(folder, name)) ?? "";
    const used =
      workspace === undefined
        ? []
        : directives(read(workspace, "go.work"), "use").map(([path = ""]) => resolve(workspace, path));
    this.main = module === undefined ? used : [module];
    const manifests = [...new Set([...this.main, ...used])].map((folder) => ({ folder, text: read(folder, "go.mod") }));
    for (const { folder, text } of manifests) this.addLocal(directives(text, "module")[0]?.[0] ?? "", folder);
    const cached = (path = "", version = ""): string =>
      join(cache ?? "/dev/null", `${escaped(path)}@${escaped(version)}`);
    for (const { folder, text } of [
      ...(workspace === undefined ? [] : [{ folder: workspace, text: read(workspace, "go.work") }]),
      ...manifests,
    ]) {
      for (const words of directives(text, "replace")) {
        const [target = "", version] = words.slice(words.indexOf("=>") + 1);
        if (version === undefined) this.addLocal(words[0] ?? "", resolve(folder, target));
        else this.places.push([words[0] ?? "", cached(target, version)]);
      }
    }
    for (const [path = "", version] of manifests.flatMap(({ text }) => directives(text, "require"))) {
      if (!this.places.some(([known]) => known === path)) this.places.push([path, cached(path, version)]);
    }
    if (workspace !== undefined) this.local.add(workspace);
    this.vendors = [workspace ?? [], this.main].flat().map((folder) => join(folder, "vendor"));
  }

  /** Every folder that could hold the package. Undefined for the standard library. */
  candidates(path: string): string[] | undefined {
    const owners = this.places.filter(([module]) => isWithin(module, path));
    if (owners.length === 0 && STANDARD_TOPS.has(topOf(path))) return undefined;
    const folders = owners.map(([module, folder]) => join(folder, path.slice(module.length)));
    const vendored = this.vendors.map((vendor) => join(vendor, path));
    // A vendored copy stands in for the cache's, but a local replacement may be used instead of it.
    const isVendored = vendored.some((folder) => this.tree.names(folder).size > 0);
    return [
      ...vendored,
      ...folders.filter((folder) => !isVendored || this.local.values().some((each) => isWithin(each, folder))),
    ];
  }

  private addLocal(path: string, folder: string): void {
    this.places.push([path, folder]);
    this.local.add(folder);
  }
}
