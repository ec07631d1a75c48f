/**
 * The entries that no Python manifest declares: what a server or a hosting platform looks up by convention, and what
 * the files that deploy or launch the project name. Those files are searched as text, so they may name too much.
 */
import { basename, join } from "node:path";
import type { Environment } from "./environment.ts";

type Deployed = { kind: "program"; file: string } | { kind: "served"; file: string; attribute: string };

const isLauncher = (name: string): boolean =>
  /^(?:Procfile|(?:Docker|Container)file.*|.*\.(?:[Dd]ockerfile|sh|service)|crontab)$/.test(name) ||
  /^(?:(?:.*compose.*|serverless|template|app)\.ya?ml|(?:supervisord?|uwsgi)\.(?:conf|ini))$/.test(name);
const CONVENTIONAL =
  /^(?:(app|application)\b[^=\n(.[]*=(?!=)|(?:async +)?def +(app|application|create_app|make_app|lambda_handler)\b)/gm;
const SCRIPT = /(?<![\w./-])[\w./-]+\.py\b/g;
/** `package.module:name`, or a serverless platform's `handler: folder/module.name`. */
const REFERENCE = /(?<![\w.])([A-Za-z_][\w.]*):([A-Za-z_]\w*)|\b[Hh]andler: *["']?([\w./]+)\.(\w+)/g;

/** `conventional` are the files in which a server may look, and `own` those that a launcher may name. */
export function deployedStarts(
  { tree, folders }: Environment,
  conventional: readonly string[],
  own: readonly string[],
): Deployed[] {
  const found = new Map<string, Deployed>();
  const add = (start: Deployed): void => void found.set(Object.values(start).join("\0"), start);
  for (const file of conventional)
    for (const [, value, defined] of (tree.text(file) ?? "").matchAll(CONVENTIONAL))
      add({ kind: "served", file, attribute: (value ?? defined) as string });

  const byName = Map.groupBy(own, (path) => basename(path));
  // A launcher's paths are those of another machine, so the files count that agree with the most of one's end.
  const filesAt = (path: string): string[] => {
    const parts = path.split("/");
    const ends = parts.map((_, at) => `/${parts.slice(at).join("/")}`);
    const named = byName.get(basename(path)) ?? [];
    return ends.map((end) => named.filter((file) => file.endsWith(end))).find(({ length }) => length > 0) ?? [];
  };
  const launchers = folders.flatMap((folder) =>
    [...tree.names(folder)].filter(isLauncher).map((name) => join(folder, name)),
  );
  for (const text of launchers.map((path) => tree.text(path) ?? "")) {
    for (const [path] of text.matchAll(SCRIPT))
      for (const file of filesAt(path)) if (!/\/(?:setup|__init__)\.py$/.test(file)) add({ kind: "program", file });
    for (const [, dotted, name, handlerModule, handler] of text.matchAll(REFERENCE)) {
      const stem = ((dotted ?? handlerModule) as string).replaceAll(".", "/");
      const files = [...filesAt(`${stem}.py`), ...own.filter((file) => file.endsWith(`/${stem}/__init__.py`))];
      for (const file of files) add({ kind: "served", file, attribute: (name ?? handler) as string });
    }
  }
  return [...found.values()];
}
