/** Models of what builds paths, and of what loads or makes code. */
import { dirname, isAbsolute } from "node:path";
import { fixedText } from "../../../flow/keys.ts";
import { Cell, UNKNOWN } from "../../../flow/values.ts";
import type { Models, Use } from "./model.ts";

const LOADS_MODULES = /\b(?:require|import|mainModule)\b/;

function joined(use: Use, parts: readonly (Cell | undefined)[]): Cell {
  const { cells } = use.runtime;
  return cells.only({
    kind: "joined",
    parts: parts.flatMap((part, at) => (at > 0 ? [cells.text("/"), part] : [part])),
  });
}

const pathParts = ({ invocation: { positional, rest }, runtime }: Use): (Cell | undefined)[] =>
  rest ? [...positional, runtime.cells.unknown] : [...positional];

function folderOf(use: Use, paths: Cell | undefined): Cell {
  const { cells, keys } = use.runtime;
  const folders = new Cell();
  keys.spell(
    paths,
    (path) =>
      (typeof path === "string" || path.shape === undefined) &&
      cells.flow(typeof path === "string" && isAbsolute(path) ? cells.text(dirname(path)) : cells.unknown, folders),
  );
  return folders;
}

export const LOADING_MODELS = {
  "join-path": (use) => joined(use, pathParts(use)),
  "resolve-path"(use) {
    const { cells } = use.runtime;
    // It starts at the last absolute part, or else in the working directory.
    const parts = pathParts(use);
    const starts = new Cell();
    const paths = [...parts.map((_, at) => joined(use, parts.slice(at))), joined(use, [cells.unknown, ...parts])];
    for (const [at, part] of parts.entries())
      use.runtime.keys.spell(part, (spelling) => {
        const start = typeof spelling === "string" ? spelling : spelling.prefix;
        if (typeof spelling !== "string" && spelling.shape !== undefined && start === "") return;
        if (isAbsolute(start) || (start === "" && spelling !== "")) cells.flow(paths[at], starts);
        else if (at === 0) cells.flow(paths.at(-1), starts);
      });
    return starts;
  },
  dirname: (use) => folderOf(use, use.at(0)),
  /** A file's URL is taken for its path. */
  url(use) {
    const isRelative = /^[\w.][^:]*$/.test(fixedText(use.at(0)) ?? "");
    if (use.invocation.mode !== "new" || !isRelative || !use.at(1)) return use.escape(use.receiver, ...use.all());
    return joined(use, [folderOf(use, use.at(1)), use.at(0)]);
  },
  "file-url": (use) => use.runtime.cells.only({ kind: "joined", parts: [use.at(0)] }),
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
            else if (value.kind === "text" && LOADS_MODULES.test(value.text)) use.escape(loader.requireAt(site));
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
  addon(use) {
    use.runtime.graph.blind(
      { code: "native-addon", site: use.site, what: "loads native code, which can call what it is given" },
      () => {},
    );
    return use.escape(...use.all());
  },
} satisfies Models;
