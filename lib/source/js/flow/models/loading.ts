/** Models of what builds paths, and of what loads or makes code. */
import { dirname, isAbsolute } from "node:path";
import type { Site } from "../../../calls/graph.ts";
import { fixedText } from "../../../flow/keys.ts";
import { Cell, UNKNOWN } from "../../../flow/values.ts";
import type { Runtime } from "../runtime.ts";
import type { Models, Use } from "./model.ts";

const LOADS_MODULES = /\b(?:require|import|mainModule)\b/;
const URL_TEXTS: ReadonlySet<string | undefined> = new Set(["href", "pathname"]);

function joined(use: Use, parts: readonly (Cell | undefined)[]): Cell {
  const { cells } = use.runtime;
  return cells.only({
    kind: "joined",
    parts: parts.flatMap((part, at) => (at > 0 ? [cells.text("/"), part] : [part])),
  });
}

const pathParts = ({ invocation: { positional, rest }, runtime }: Use): (Cell | undefined)[] =>
  rest ? [...positional, runtime.cells.unknown] : [...positional];

/** `cut` takes the last step off a path. */
function folderOf({ runtime: { cells, keys } }: Use, paths: Cell | undefined, cut: (path: string) => string): Cell {
  const folders = new Cell();
  keys.spell(paths, (path) => {
    if (typeof path === "string") cells.flow(isAbsolute(path) ? cells.text(cut(path)) : cells.unknown, folders);
    else if (path.shape === undefined) cells.add(folders, UNKNOWN);
  });
  return folders;
}

/** It starts at the last absolute part, or else in the working directory. */
function resolved(use: Use, parts: (Cell | undefined)[]): Cell {
  const { cells, keys } = use.runtime;
  const starts = new Cell();
  const inWorkingDirectory = joined(use, [cells.unknown, ...parts]);
  for (const [at, part] of parts.entries()) {
    const fromHere = joined(use, parts.slice(at));
    keys.spell(part, (spelling) => {
      const start = typeof spelling === "string" ? spelling : spelling.prefix;
      if (typeof spelling !== "string" && spelling.shape !== undefined && start === "") return;
      if (isAbsolute(start) || (start === "" && spelling !== "")) cells.flow(fromHere, starts);
      else if (at === 0) cells.flow(inWorkingDirectory, starts);
    });
  }
  return starts;
}

/** Unlike text, a URL can be changed, and may then name any file. */
function asUrl({ runtime: { cells, properties } }: Use, paths: Cell): Cell {
  const urls = new Cell();
  cells.each(paths, (path) => {
    properties.urls.set(path, urls);
    cells.add(urls, path);
  });
  return urls;
}

/** How text is sure to start. */
function startOf(cell: Cell | undefined): string | undefined {
  const only = cell && cell.passed < 0 ? cell.values[0] : undefined;
  return only?.kind === "joined" ? fixedText(only.parts[0]) : fixedText(cell);
}

/** Reads a property. A file's URL is taken for its path, and so are its `href` and its `pathname`. */
export function readProperty(runtime: Runtime, objects: Cell | undefined, key: Cell | undefined, site: Site): Cell {
  const { cells, properties } = runtime;
  if (!URL_TEXTS.has(fixedText(key))) return properties.get(objects, key, site);
  const [result, others] = [new Cell(), new Cell()];
  cells.each(objects, (value) => cells.add(value.kind === "joined" ? result : others, value));
  return properties.get(others, key, site, result);
}

export const LOADING_MODELS = {
  "join-path": (use) => joined(use, pathParts(use)),
  "resolve-path": (use) => resolved(use, pathParts(use)),
  dirname: (use) => folderOf(use, use.at(0), dirname),
  url(use) {
    const isRelative =
      /^(?:\.|\w[^:]*\/)/.test(startOf(use.at(0)) ?? "") || /^\w[^:]*$/.test(fixedText(use.at(0)) ?? "");
    if (use.invocation.mode !== "new" || !isRelative || !use.at(1)) return use.escape(use.receiver, ...use.all());
    use.convert(...use.all());
    const folder = folderOf(use, use.at(1), (path) => path.slice(0, path.lastIndexOf("/")));
    const isFolder = /(?:^|\/)\.\.?$/.test(fixedText(use.at(0)) ?? "");
    return asUrl(use, joined(use, [folder, use.at(0), ...(isFolder ? [use.runtime.cells.text("")] : [])]));
  },
  "file-url": (use) => asUrl(use, resolved(use, [use.at(0)])),
  generate(use) {
    const { graph, loader, cells } = use.runtime;
    const { site } = use;
    graph.blind(
      { code: "generated-code", site, what: "makes code from text, which can use the globals and what it is given" },
      () => {
        const seen = new Set<Cell | undefined>();
        const search = (cell: Cell | undefined): void => {
          if (seen.size === seen.add(cell).size) return;
          cells.each(cell, (value) => {
            if (value.kind === "joined") for (const part of value.parts) use.runtime.soon(() => search(part));
            else if (value.kind === "text" && LOADS_MODULES.test(value.text))
              loader.onceLoading(site, () => use.escape(loader.requireAt(site)));
          });
        };
        for (const cell of use.all()) search(cell);
      },
    );
    return use.escape(use.receiver, ...use.all());
  },
  "create-require": (use) => use.runtime.loader.requireFrom(use.at(0), use.site),
  "load-any"(use) {
    use.escape(use.runtime.loader.requireAt(use.site));
    return use.escape(use.receiver, ...use.all());
  },
  builtin(use) {
    const name = fixedText(use.at(0));
    return name === undefined ? use.runtime.cells.only(UNKNOWN) : use.runtime.platform.module(name);
  },
  start(use) {
    use.runtime.loader.start(use.at(0), use.site, true);
    return use.escape(use.receiver, ...use.all());
  },
  spawn(use) {
    for (const cell of [use.at(0), use.iterate(use.at(1))]) use.runtime.loader.start(cell, use.site, false);
    return use.escape(...use.all());
  },
  cluster(use) {
    use.runtime.loader.start(use.get(use.at(0), "exec"), use.site, true);
    return use.escape(...use.all());
  },
  /** What starts a program still does once it is wrapped. */
  promisify(use) {
    const { cells, platform } = use.runtime;
    cells.each(use.at(0), (wrapped) => {
      if (wrapped.kind === "thing" && platform.modelOf(wrapped) === "spawn")
        cells.add(use.invocation.call.result, wrapped);
    });
    return use.escape(...use.all());
  },
  addon(use) {
    use.runtime.graph.blind(
      { code: "native-addon", site: use.site, what: "loads native code, which can call what it is given" },
      () => {},
    );
    return use.escape(...use.all());
  },
} satisfies Models;
