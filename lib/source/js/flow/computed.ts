/**
 * Imports whose specifier is computed. Each may load every file that fits what is known of the name, unless the fact
 * pack bounds what that library loads. Where that is too much to read, nothing that is not loaded otherwise is proven.
 */
import { JS_LIBRARIES, type LibraryLoader } from "../../../facts/javascript.ts";
import type { BlindSpot, Site } from "../../calls/graph.ts";
import { Steps } from "../../calls/steps.ts";
import type { Pattern } from "../../flow/keys.ts";
import { Cell, UNKNOWN } from "../../flow/values.ts";
import { isRecord } from "../../tree.ts";
import type { Installation } from "../installation.ts";
import { filesMatching } from "../specifiers.ts";
import type { Loader } from "./loader.ts";
import type { Runtime } from "./runtime.ts";
import { OneOf } from "./things.ts";

/** How many nodes are read, in all, of modules that only a blind spot could load. */
const MAX_BLIND_NODES = 400_000;
/** Whole packages bring their tests and bundles, which use nearly all else, so that reading many proves little. */
const MAX_PACKAGES = 12;

const HINT = "--assume local-imports keeps it out of installed packages";

export class ComputedImports {
  /** The facts that have bounded one, and that proofs therefore rely on. */
  readonly relied = new Set<LibraryLoader>();
  private readonly groups = new Map<string, OneOf>();
  /** Each holds something once code outside the library may have told it what to load. */
  private readonly woken = new Map<LibraryLoader, Cell>();
  private nodesLeft = MAX_BLIND_NODES;

  constructor(
    private readonly runtime: Runtime,
    private readonly installation: Installation,
    private readonly loader: Loader,
  ) {}

  /** What the fact pack says of the library that a file is in. */
  factsOf(path: string): LibraryLoader | undefined {
    return JS_LIBRARIES.loaders.get(this.libraryOf(path));
  }

  /** Whether a method named `require` is known not to be a module's here. */
  hasOwnRequire({ routine }: Site): boolean {
    const facts = JS_LIBRARIES.ownRequire.get(this.libraryOf(routine.module.path));
    if (facts) this.relied.add(facts);
    return facts !== undefined;
  }

  /** Does something now, or else once the library here is woken. */
  onceLoading({ routine }: Site, action: () => void): void {
    const facts = this.factsOf(routine.module.path);
    if (facts) this.runtime.cells.once(this.wakingOf(facts), action);
    else action();
  }

  /** Gives the exports of any module that fits. */
  matching(pattern: Pattern, folder: string | undefined, found: BlindSpot): Cell {
    const { cells, graph } = this.runtime;
    const isBoundable = /^[./]*$/.test(pattern.prefix) && !this.installation.assumesLocalImports;
    const spot = isBoundable ? { ...found, what: `${found.what} (${HINT})` } : found;
    const result = new Cell();
    const facts = this.factsOf(spot.site.routine.module.path);
    const load = (): void => {
      const key = JSON.stringify([pattern, pattern.prefix === "" ? "" : folder, facts?.onlyDeclared]);
      const files = (): string[] =>
        facts?.onlyDeclared ? this.declaredDependencies() : filesMatching(this.installation, pattern, folder);
      const group = this.groups.getOrInsertComputed(key, () => this.loadAll(files(), spot));
      cells.add(result, group);
    };
    if (pattern.shape !== undefined && !facts) graph.minorBlind(spot, load);
    if (pattern.shape !== undefined) return result;
    // It may also be data, a built-in, or a file that is not there yet.
    graph.minorBlind(spot, () => cells.add(result, UNKNOWN));
    this.onceLoading(spot.site, () => graph.blind(spot, load));
    return result;
  }

  /** Gives the exports of any of these. If they are too many to read, they may use every export of the others. */
  loadAll(files: readonly string[], spot: BlindSpot): OneOf {
    const { cells, heap, graph } = this.runtime;
    const any = new OneOf(cells);
    const fits = (file: string): boolean => {
      if (!this.loader.has(file)) this.nodesLeft -= this.installation.sizeOf(file);
      return this.nodesLeft >= 0 || this.loader.has(file);
    };
    const homes = new Set(files.map((file) => this.installation.homeOf(file)));
    const isBroad = homes.size > MAX_PACKAGES && files.length > 4 * homes.size;
    if (graph.unloaded || isBroad || !files.every(fits)) {
      graph.unloaded ??= spot;
      const why = `${spot.what}, and that could use any export of any module`;
      this.runtime.escapes.thing(this.loader.allExports, { site: spot.site, step: Steps.callback, why });
      return any;
    }
    for (const file of files) {
      const exports = this.loader.load(file, Steps.blind, spot.site);
      if (exports !== cells.unknown) cells.flow(exports, heap.parentsOf(any));
    }
    return any;
  }

  /** Empty for the target's own files. */
  private libraryOf(path: string): string {
    const home = this.installation.homeOf(path);
    return home === this.installation.root ? "" : home.replace(/.*node_modules\//, "");
  }

  private wakingOf(facts: LibraryLoader): Cell {
    return this.woken.getOrInsertComputed(facts, () => {
      const cell = new Cell();
      const { wokenBy, onlyDeclared } = facts;
      this.relied.add(facts);
      if (!wokenBy) return cell;
      this.loader.onLoad((path) => {
        if (cell.hasUnknown || this.factsOf(path) === facts) return;
        if (!wokenBy.test(this.installation.tree.text(path) ?? "")) return;
        if (!onlyDeclared) this.relied.delete(facts);
        this.runtime.cells.add(cell, UNKNOWN);
      });
      return cell;
    });
  }

  private declaredDependencies(): string[] {
    const { installation } = this;
    return installation.packages.own.flatMap((folder) => {
      const { dependencies } = installation.packages.manifest(folder);
      const names = isRecord(dependencies) ? Object.keys(dependencies) : [];
      return names.flatMap((name) => installation.resolve(name, folder, "require"));
    });
  }
}
