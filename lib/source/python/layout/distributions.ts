/**
 * Installed distributions, from their `.dist-info` and `.egg-info` records: the modules and entry points that each has.
 */
import { join } from "node:path";
import { LINE_END } from "../../text.ts";
import type { Environment } from "./environment.ts";

export interface Distribution {
  /** Normalised, as in PEP 503. */
  name: string;
  /** Empty when it is not known. */
  version: string;
  /** Whether it installs commands. */
  hasPrograms: boolean;
  /** The names by which it is imported. They have dots where it lies in a namespace package. */
  modules: string[];
  entryPoints: Reference[];
}

/** An entry point: `module:attribute`, in a group such as `console_scripts`. */
export interface Reference {
  group: string;
  module: string;
  attribute: string | undefined;
}

export const normalised = (name: string): string => name.toLowerCase().replace(/[-_.]+/g, "-");

export function referenceOf(group: string, text: string): Reference[] {
  const [, module, attribute] =
    /^(?:[^=]*=)?\s*([\p{ID_Continue}.]+)\s*(?::\s*([\p{ID_Continue}.]+))?/u.exec(text) ?? [];
  return module ? [{ group, module, attribute }] : [];
}

/** The lines of each section of an INI file. */
export function sectionsOf(text: string | undefined): Map<string, string[]> {
  const sections = new Map<string, string[]>();
  let lines: string[] = [];
  for (const line of (text ?? "").split(LINE_END)) {
    const title = /^\s*\[(.*)\]\s*$/.exec(line)?.[1];
    if (title !== undefined) lines = sections.getOrInsert(title.trim(), []);
    else if (!/^\s*(?:[#;]|$)/.test(line)) lines.push(line);
  }
  return sections;
}

export function distributionsOf({ tree, sites, added, root }: Environment): Distribution[] {
  return [...new Set([...sites, ...added, root])].flatMap((site) =>
    [...tree.names(site)]
      .filter((record) => /\.(?:dist|egg)-info$/.test(record))
      .map((record) => {
        const text = (file: string): string =>
          (tree.names(join(site, record)).has(file) && tree.text(join(site, record, file))) || "";
        const [name = "", version = ""] = record.replace(/\.(?:dist|egg)-info$/, "").split("-");
        const moduleOf = (parts: string[]): string => {
          const end = parts.findIndex((_, at) => tree.names(join(site, ...parts.slice(0, at + 1))).has("__init__.py"));
          return parts.slice(0, end < 0 ? undefined : end + 1).join(".");
        };
        const recorded = Array.from(text("RECORD").matchAll(/^(\w[\w/]*)(?:\.py|\.[^,/]*(?:so|pyd)),/gm), ([, path]) =>
          moduleOf((path as string).split("/")),
        );
        const listed = text("top_level.txt").match(/\S+/g) ?? [name];
        return {
          name: normalised(name),
          version: /^Version: *(\S+)/m.exec(text("METADATA") || text("PKG-INFO"))?.[1] ?? version,
          hasPrograms:
            /^\s*\[(?:console|gui)_scripts\]/m.test(text("entry_points.txt")) ||
            /^(?:\.\.\/)*(?:bin|Scripts)\//m.test(text("RECORD")),
          modules: [...new Set(recorded.length > 0 ? recorded : listed.map((each) => each.replaceAll("/", ".")))],
          entryPoints: [...sectionsOf(text("entry_points.txt"))].flatMap(([group, lines]) =>
            lines.flatMap((line) => referenceOf(group, line)),
          ),
        };
      }),
  );
}
