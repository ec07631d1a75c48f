/** Where an application starts, by its manifests: its programs, what its scripts run, and what it exports. */
import { basename, join, resolve } from "node:path";
import { JS_PLATFORM } from "../../facts/javascript.ts";
import { fits } from "../flow/keys.ts";
import { isRecord } from "../tree.ts";
import { isSource } from "./file-kinds.ts";
import type { Installation } from "./installation.ts";
import { strings } from "./packages.ts";

export interface Start {
  path: string;
  kind: "program" | "script" | "export" | "declared";
}

const PRELOADS = new Set(["-r", "--require", "--import", "--loader", "--experimental-loader", "--preload"]);
/** The scripts that run the application itself, so that the tool they start it with is part of it. */
const SERVES = /^(?:start|serve)(?::|$)/;

function filesAt(installation: Installation, folder: string, written: string): string[] {
  const path = resolve(folder, written.replaceAll("\\", "/"));
  const [prefix = "", suffix] = path.split("*");
  if (suffix !== undefined || (written.endsWith("/") && written.length > 2))
    return installation
      .files()
      .filter(
        (file) =>
          fits({ prefix, suffix: suffix ?? "" }, file) && installation.homeOf(file) === installation.homeOf(folder),
      );
  const found = installation.resolve(path, folder, "require");
  return (found.length > 0 ? found : installation.packages.sourcesOf(path)).filter(
    (file) => !/\.(?:json|css)$/.test(file),
  );
}

function scriptStarts(installation: Installation, folder: string, name: string, command: string): string[] {
  return command.split(/&&|\|\||[;|&]/).flatMap((simple) => {
    const words = (simple.match(/"[^"]*"|'[^']*'|[^\s=]+/g) ?? []).map((word) => word.replace(/^["']|["']$/g, ""));
    const runtime = words.findIndex((word) => JS_PLATFORM.runtimes.has(basename(word)));
    const tools = words.flatMap((word) => {
      const { path, kind } = installation.tree.locate(join(installation.root, "node_modules/.bin", word));
      return SERVES.test(name) && runtime < 0 && kind === "file" && /^[\w-]+$/.test(word) ? [path] : [];
    });
    const own = words
      .slice(0, 1)
      .flatMap((word) => (word.includes("/") ? filesAt(installation, folder, word).filter(isSource) : []));
    const run = runtime < 0 ? [] : words.slice(runtime + 1);
    const named = run.flatMap((word, at) => {
      if (word.startsWith("-") || word === "") return [];
      if (word.includes(" ")) return scriptStarts(installation, folder, name, word);
      const preloaded = PRELOADS.has(run[at - 1] ?? "") ? installation.resolve(word, folder, "require") : [];
      return preloaded.length > 0 ? preloaded : filesAt(installation, folder, word);
    });
    return [...tools, ...own, ...named];
  });
}

function programsOf(installation: Installation, folder: string): Start[] {
  const { bin, directories, scripts } = installation.packages.manifest(folder);
  const shelf = isRecord(directories) ? strings(directories.bin) : [];
  const programs = [
    ...strings(bin).flatMap((each) => filesAt(installation, folder, each)),
    ...shelf.flatMap((each) => installation.tree.filesUnder(resolve(folder, each)).filter(isSource)),
  ];
  // npm runs `server.js` where there is no start script.
  const commands = Object.entries({ start: "node server.js", ...(isRecord(scripts) && scripts) });
  return [
    ...programs.map((path): Start => ({ path, kind: "program" })),
    ...commands.flatMap(([name, command]) =>
      scriptStarts(installation, folder, name, `${command}`).map((path): Start => ({ path, kind: "script" })),
    ),
  ];
}

function surfaceOf(installation: Installation, folder: string): Start[] {
  const { main, module, browser, exports } = installation.packages.manifest(folder);
  const written = [
    ...strings(exports),
    ...strings(main),
    ...strings(module),
    ...(typeof browser === "string" ? [browser] : []),
  ];
  const files = written
    .filter((each) => !/\.d\.[cm]?ts$/.test(each))
    .flatMap((each) => filesAt(installation, folder, each));
  return (files.length > 0 || exports ? files : filesAt(installation, folder, "index")).map((path) => ({
    path,
    kind: "export",
  }));
}

/** A workspace that another one depends on is a dependency, and its exports are no entry. */
export function findStarts(installation: Installation): Start[] {
  const { packages, root } = installation;
  const isSurface = (folder: string): boolean => {
    const { name } = packages.manifest(folder);
    return folder === root || !packages.own.some((other) => other !== folder && packages.declares(other, `${name}`));
  };
  const starts = packages.own.flatMap((folder) => [
    ...programsOf(installation, folder),
    ...(isSurface(folder) ? surfaceOf(installation, folder) : []),
  ]);
  // A file that is both run and exported counts as exported.
  const kinds = new Map<string, Start>();
  for (const start of starts) if (start.kind === "export" || !kinds.has(start.path)) kinds.set(start.path, start);
  return [...kinds.values()];
}
