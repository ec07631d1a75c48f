/**
 * Loads modules as live code asks for them, and only then parses them. What is missing, native or unparsable is
 * unseen code.
 */
import { dirname, isAbsolute } from "node:path";
import type { Step } from "../../../graph/solver.ts";
import type { BlindSpot, Site } from "../../calls/graph.ts";
import { Steps } from "../../calls/steps.ts";
import { ANY_FIELD } from "../../flow/heap.ts";
import { fixedText, type Pattern } from "../../flow/keys.ts";
import { Cell, type Thing, UNKNOWN, type Value } from "../../flow/values.ts";
import type { Installation, Way } from "../installation.ts";
import type { Script } from "../lower/lower.ts";
import { isPlatformModule } from "../resolver.ts";
import { withoutUrlParts } from "../specifiers.ts";
import { ComputedImports } from "./computed.ts";
import type { Loading, Runtime } from "./runtime.ts";
import { argument, Behaviour, Container, type Invocation, OneOf, VALUE } from "./things.ts";

/** Built-ins that load code, by a name that says so whatever object it is asked of. */
const LOADING_NAMES = new Map([
  ["createRequire", "node:module.createRequire"],
  ["_load", "node:module._load"],
  ["_compile", "node:module._load"],
]);

interface Loaded {
  script: Script;
  /** `module.exports`. */
  exports: Cell;
  require: Cell;
}

export class Loader implements Loading {
  /** Files that were named from outside their own package. */
  readonly entered = new Set<string>();
  readonly computed: ComputedImports;
  readonly allExports: OneOf;
  private readonly loaded = new Map<string, Loaded>();
  private readonly listeners: ((path: string) => void)[] = [];
  /** What `module.parent`, `require.main` and `require.cache` hold. */
  private readonly anyModule: Thing;
  private readonly cache: Thing;
  /** Holds something once the program may have put its own object in a module's place. */
  private readonly replaced = new Cell();

  constructor(
    private readonly runtime: Runtime,
    private readonly installation: Installation,
    private readonly isWhole: boolean,
  ) {
    const { heap, cells, platform } = runtime;
    this.computed = new ComputedImports(runtime, installation, this);
    this.allExports = new OneOf(cells);
    this.anyModule = platform.object();
    this.cache = platform.object();
    platform.anyModule = cells.only(this.anyModule);
    this.anyModule.parents = cells.unbounded();
    cells.flow(platform.objects, this.anyModule.parents);
    cells.flow(platform.anyModule, heap.anyField(this.cache));
    this.describeModule(this.anyModule, cells.unknown, cells.only(this.makeRequire(undefined)));
    heap.declare(this.anyModule, "exports", cells.only(this.allExports));
    heap.watch(this.cache, (field) => this.noteReplacements(field === ANY_FIELD ? this.cache.anyField : field.cell));
    this.noteReplacements(heap.field(this.anyModule, "exports").cell);
  }

  /** Gives its exports. */
  load(path: string, step: Step, site?: Site): Cell {
    const { graph, cells } = this.runtime;
    if (path.endsWith(".json")) return cells.unknown;
    if (site && this.installation.homeOf(path) !== this.installation.homeOf(site.routine.module.path))
      this.entered.add(path);
    const known = this.loaded.get(path);
    const script = known?.script ?? this.installation.script(path);
    graph.reach(script.top, step, site);
    if (known) return known.exports;
    for (const listener of this.listeners) listener(path);
    return this.instantiate(script).exports;
  }

  has(path: string): boolean {
    return this.loaded.has(path);
  }

  /** Undefined for a file that is not loaded. */
  exportsOf(path: string): Cell | undefined {
    return this.loaded.get(path)?.exports;
  }

  /** Tells `listener` of each file that is loaded, now or later. */
  onLoad(listener: (path: string) => void): void {
    this.listeners.push(listener);
    for (const path of this.loaded.keys()) listener(path);
  }

  onceLoading(site: Site, action: () => void): void {
    this.computed.onceLoading(site, action);
  }

  import(specifier: Cell | undefined, form: string, site: Site): Cell {
    const { cells, heap, platform, properties, conversions } = this.runtime;
    const result = new Cell();
    const give = (exports: Cell, isEsm: boolean): void => {
      if (form === "default")
        cells.flow(
          exports.values[0]?.kind === "thing" && exports.values[0].native !== undefined
            ? undefined
            : properties.named(exports, "default", site),
          result,
        );
      if (form !== "default" || !isEsm) cells.flow(exports, result);
      if (isEsm || (form !== "namespace" && form !== "dynamic")) return;
      const view = heap.create();
      heap.declare(view, "default", exports);
      cells.add(result, view);
    };
    this.resolve(specifier, dirname(site.routine.module.path), form === "jsx" ? "optional" : "import", site, give);
    if (form === "jsx")
      return cells.union(
        ...["jsx", "jsxs", "jsxDEV", "Fragment"].map((name) => properties.named(result, name, site)),
      ) as Cell;
    if (form !== "dynamic") return result;
    const promise = platform.container("Promise");
    heap.store(promise, VALUE, conversions.awaited(result, site));
    return cells.only(promise);
  }

  requireAt(site: Site): Cell {
    return (this.loaded.get(site.routine.module.path) as Loaded).require;
  }

  requireFrom(file: Cell | undefined, site: Site): Cell {
    const { cells, keys } = this.runtime;
    const result = new Cell();
    keys.spell(file, (path) => {
      if (typeof path !== "string" && path.shape !== undefined) return;
      const isKnown = typeof path === "string" && isAbsolute(path);
      const folder = isKnown ? (path.endsWith("/") ? path : dirname(path)) : undefined;
      cells.flow(
        path === site.routine.module.path ? this.requireAt(site) : cells.only(this.makeRequire(folder)),
        result,
      );
    });
    return result;
  }

  metaAt(site: Site): Cell {
    const { cells, heap } = this.runtime;
    const { path } = site.routine.module;
    // What only some runtimes have is inherited, so that it does not escape with the rest.
    const hidden = heap.create();
    hidden.native = "import.meta";
    const meta = new Container(hidden);
    const require = this.requireAt(site);
    for (const name of ["url", "filename", "path"]) heap.declare(meta, name, cells.text(path));
    for (const name of ["dirname", "dir"]) heap.declare(meta, name, cells.text(dirname(path)));
    for (const name of ["env", "hot"]) heap.declare(meta, name, cells.unknown);
    heap.declare(meta, "resolve", cells.only(this.makeResolve(dirname(path), "import")));
    // Bun has `require` here, and bundlers have a way to load all that fits a pattern.
    const glob = this.behaviour(({ call }) => {
      this.runtime.escape(require, call.site);
      cells.add(call.result, UNKNOWN);
    });
    heap.declare(hidden, "require", require);
    heap.declare(hidden, "glob", cells.only(glob));
    meta.origin = cells.only(hidden);
    return cells.only(meta);
  }

  byName(name: string, site: Site): Value | undefined {
    if (name === "require") return this.computed.hasOwnRequire(site) ? undefined : this.anyRequire();
    const path = LOADING_NAMES.get(name);
    return path === undefined ||
      (name !== "createRequire" && !this.installation.mentionsLoader(site.routine.module.path))
      ? undefined
      : this.runtime.platform.native(path);
  }

  start(script: Cell | undefined, site: Site, isSure: boolean): void {
    const { runtime, installation } = this;
    runtime.keys.spell(script, (spelling) => {
      const known = typeof spelling === "string" ? [spelling] : isSure ? [] : [spelling.prefix, spelling.suffix];
      const named = known.flatMap((text) => installation.scriptsIn(text, dirname(site.routine.module.path)));
      for (const path of named) this.load(path, Steps.load, site);
      if (named.length > 0 || !isSure || (typeof spelling !== "string" && spelling.shape !== undefined)) return;
      const pattern = typeof spelling === "string" ? { prefix: "", suffix: spelling.replace(/^[./]+/, "") } : spelling;
      // A thread may also be given its code as text.
      if (typeof spelling === "string" && /[\n;(]/.test(spelling)) runtime.escape(this.requireAt(site), site);
      else
        this.loadMatching({ ...pattern, prefix: isAbsolute(pattern.prefix) ? pattern.prefix : "" }, undefined, {
          code: "computed-import",
          site,
          what: "starts a script whose name is computed",
        });
    });
  }

  /** What is put in `require.cache` may be what any import gives. */
  private noteReplacements(stored: Cell | undefined): void {
    const { cells, graph, escapes } = this.runtime;
    cells.each(stored, (value) => {
      const site = this.runtime.here;
      if (!site || value.kind !== "thing" || value === this.anyModule || value === this.allExports) return;
      graph.minorBlind({ code: "replaced-module", site, what: "may replace what a module exports" }, () => {
        escapes.thing(value, { site, step: Steps.blind });
        cells.add(this.replaced, UNKNOWN);
      });
    });
  }

  private anyRequire(): Value | undefined {
    return this.anyModule.fields?.get("require")?.cell.values[0];
  }

  private instantiate(script: Script): Loaded {
    const { runtime } = this;
    const { cells, heap, platform, properties, graph } = runtime;
    const { top, path, fault } = script;
    const site = { routine: top, line: 1 };
    const require = cells.only(this.makeRequire(dirname(path)));
    if (fault !== undefined) {
      const loaded = this.loaded.getOrInsert(path, { script, exports: cells.unknown, require });
      const code = /\.(?:node|wasm)$/.test(path) ? "native-addon" : "unparsed-file";
      graph.blind({ code, site, what: `${fault}, so it can call whatever it is given or could load` }, () => {
        for (const specifier of this.installation.guessImports(path))
          this.resolve(
            specifier === undefined ? cells.unknown : cells.text(specifier),
            dirname(path),
            "optional",
            site,
            (exports) => runtime.escape(exports, site),
          );
      });
      return loaded;
    }
    const [module, first] = [platform.object(), cells.only(platform.object())];
    this.describeModule(module, cells.text(path), require);
    heap.declare(module, "exports", first);
    const exports = properties.read(module, "exports", site);
    cells.flow(this.replaced, exports);
    cells.add(heap.parentsOf(this.anyModule), module);
    // What is written to `require.main` or `module.parent` may have been written to this module.
    heap.watch(this.anyModule, (field) => {
      if (field === ANY_FIELD) cells.flow(this.anyModule.anyField, heap.anyField(module));
      else if (field.pattern) heap.storeMatching(module, field.pattern, field.cell);
      else if (!field.isDeclared) heap.store(module, field.name, field.cell);
    });
    cells.flow(exports, heap.parentsOf(this.allExports));
    const frame = runtime.activate(top);
    runtime.widening.grant(top.size);
    const given = [first, first, require, cells.only(module), cells.text(path), cells.text(dirname(path))];
    for (const [at, { variable }] of top.parameters.entries()) cells.flow(given[at], runtime.cellOf(variable, frame));
    if (top.receiver) cells.flow(first, runtime.cellOf(top.receiver, frame));
    return this.loaded.getOrInsert(path, { script, exports, require });
  }

  private describeModule(module: Thing, file: Cell, require: Cell): void {
    const { cells, heap, platform } = this.runtime;
    const children = platform.container("Array");
    heap.store(children, "[]", platform.anyModule);
    const fields = {
      require,
      parent: platform.anyModule,
      children: cells.only(children),
      constructor: platform.cell("node:module"),
      filename: file,
    };
    for (const [name, value] of Object.entries(fields)) heap.declare(module, name, value, true);
    for (const name of ["id", "path", "paths"]) heap.declare(module, name, cells.unknown);
    heap.declare(module, "_compile", platform.cell("node:module._load"), true);
  }

  private behaviour(run: (invocation: Invocation) => void): Behaviour {
    const thing = new Behaviour(run);
    thing.origin = this.runtime.platform.functions;
    return thing;
  }

  /** Without a folder, it is the `require` of any module. */
  private makeRequire(folder: string | undefined): Thing {
    const { cells, heap, platform } = this.runtime;
    const require = this.behaviour((invocation) => {
      const { site, result } = invocation.call;
      this.resolve(argument(invocation, 0), folder, "require", site, (exports) => cells.flow(exports, result));
    });
    heap.declare(require, "cache", cells.only(this.cache));
    heap.declare(require, "main", platform.anyModule);
    heap.declare(require, "extensions", cells.unknown);
    heap.declare(require, "resolve", cells.only(this.makeResolve(folder, "require")));
    heap.declare(
      require,
      "context",
      cells.only(
        this.behaviour(({ call }) =>
          this.runtime.calls.unseen({ call, receiver: cells.only(require), positional: [], mode: "call", nesting: 1 }),
        ),
      ),
    );
    return require;
  }

  private makeResolve(folder: string | undefined, way: Way): Thing {
    const { cells, keys, heap } = this.runtime;
    const resolve = this.behaviour((invocation) => {
      const { result } = invocation.call;
      const specifier = argument(invocation, 0);
      if (folder === undefined || argument(invocation, 1)) return void cells.add(result, UNKNOWN);
      keys.spell(specifier, (spelling) => {
        if (typeof spelling !== "string") return void cells.flow(specifier, result);
        const files = isPlatformModule(spelling) ? [spelling] : this.installation.resolve(spelling, folder, way);
        // A URL need not name a file.
        if (way === "import" && spelling.startsWith(".")) cells.flow(cells.text(`${folder}/${spelling}`), result);
        for (const file of files) cells.flow(cells.text(file), result);
      });
    });
    heap.declare(resolve, "paths", cells.unknown);
    return resolve;
  }

  private resolve(
    specifier: Cell | undefined,
    folder: string | undefined,
    way: Way | "optional",
    site: Site,
    give: (exports: Cell, isEsm: boolean) => void,
  ): void {
    const { cells, keys, platform, graph } = this.runtime;
    const computed: BlindSpot = { code: "computed-import", site, what: "loads a module whose name is computed" };
    keys.spell(specifier, (written) => {
      const spelling = withoutUrlParts(written);
      if (typeof spelling !== "string") return void give(this.loadMatching(spelling, folder, computed), false);
      if (spelling === "") return;
      if (spelling.startsWith("data:")) this.runtime.escape(this.requireAt(site), site);
      if (isPlatformModule(spelling)) return void give(platform.module(spelling), false);
      if (folder === undefined && !isAbsolute(spelling))
        return void give(
          this.loadMatching({ prefix: "", suffix: spelling.replace(/^[./]+/, "") }, undefined, computed),
          false,
        );
      const from = site.routine.module.path;
      const files = this.installation.resolve(spelling, folder ?? "/", way === "optional" ? "import" : way, from);
      for (const file of files) give(this.load(file, Steps.import, site), this.loaded.get(file)?.script.isEsm === true);
      if (files.length > 0 || way === "optional") return;
      give(cells.unknown, false);
      if (this.installation.isTypesOnly(spelling, folder ?? "/")) return;
      const missing = {
        code: "missing-dependency",
        site,
        what: `imports ${this.installation.printable(spelling)}, which is not installed`,
      };
      graph.blind(missing, () => {
        const needed =
          this.isWhole && fixedText(specifier) !== undefined ? this.installation.neededByMissing(spelling, from) : [];
        if (needed.length > 0) this.runtime.escape(cells.only(this.computed.loadAll(needed, missing)), site);
      });
    });
  }

  private loadMatching(pattern: Pattern, folder: string | undefined, spot: BlindSpot): Cell {
    // No module's name starts with a number or with `undefined` by design.
    if (pattern.shape !== undefined && (pattern.prefix === "" || !this.isWhole)) return new Cell();
    return this.isWhole ? this.computed.matching(pattern, folder, spot) : this.runtime.cells.unknown;
  }
}
