/** Finds the functions that a sink names in one language's project. It may name several, and any of them counts. */
import { extname, isAbsolute, join, normalize } from "node:path";
import type { Reason } from "../trace/vocabulary.ts";
import type { Project } from "./front-end.ts";
import type { Module, Routine } from "./ir.ts";
import type { SourceTree } from "./tree.ts";

export interface Located {
  routines: readonly Routine[];
  /** Set for a sink in a package: all of its files. If none is loaded, the sink cannot run whatever it is. */
  files?: readonly string[];
  /** The sink is the package itself. */
  isWhole?: true;
  /** Why it may also be something else. */
  doubt?: Reason;
  /** Names that the user may have meant. */
  nearby: readonly string[];
}

export const ANONYMOUS = "<anonymous>";

const lastPart = (name: string): string => name.slice(name.lastIndexOf(".") + 1);

/** A name may be qualified by what encloses it, and then by its file or its folder. */
function isNamed({ name, module }: Routine, wanted: string): boolean {
  if (lastPart(name) !== lastPart(wanted)) return false;
  const file = module.name.slice(0, module.name.length - extname(module.name).length);
  const folder = file.slice(0, Math.max(0, file.lastIndexOf("/"))).replace(/@v\d[^/]*/, "");
  const dotted = (text: string): string => `.${text.replaceAll("/", ".")}`;
  return [file, folder].some((place) => dotted(`${place}.${name}`).endsWith(dotted(wanted)));
}

const unparsed = ({ name, fault }: Module): Reason => ({ code: "unparsed-file", message: `${name} ${fault}` });

function named(modules: readonly Module[], wanted: string): Located {
  const functions = modules.flatMap((module) => module.functions);
  const faulty = modules.find(({ fault }) => fault !== undefined);
  return {
    routines: functions.filter((routine) => isNamed(routine, wanted)),
    doubt: faulty && unparsed(faulty),
    nearby: functions.map(({ name }) => lastPart(name)),
  };
}

/**
 * The functions that are declared on a line, or else the innermost one around it. An anonymous function shares its
 * first line with the code that it is passed to, so there both count.
 */
function atLine(module: Module, line: number): Located {
  if (module.fault !== undefined) return { routines: [], doubt: unparsed(module), nearby: [] };
  const around = [module.top, ...module.functions].filter((each) => each.line <= line && line <= each.endLine);
  const declared = around.filter((each) => each.line === line && each !== module.top);
  const isAnonymous = ({ name }: Routine): boolean => name.endsWith(ANONYMOUS);
  const outer = around.filter((each) => !declared.includes(each));
  const enclosing = outer.slice(
    Math.max(
      0,
      outer.findLastIndex((each) => line < each.endLine || !isAnonymous(each)),
    ),
  );
  return { routines: [...declared, ...(declared.every(isAnonymous) ? enclosing : [])], nearby: [] };
}

export function locate(sink: string, project: Project, tree: SourceTree, root: string, version?: string): Located {
  const colon = sink.lastIndexOf(":");
  if (colon < 0) {
    const word = lastPart(sink);
    const mentions = project.files().filter((path) => tree.text(path)?.includes(word) ?? true);
    return named(
      mentions.map((path) => project.module(path)),
      sink,
    );
  }
  const [place, what] = [sink.slice(0, colon), sink.slice(colon + 1)];
  const isLine = /^\d+$/.test(what);
  const exported =
    isLine || /^[./]/.test(place) ? undefined : project.exported(place, what === "*" ? undefined : what, version);
  if (exported) return { ...exported, nearby: exported.names, ...(what === "*" && { isWhole: true }) };
  const modules = filesNamed(place.replaceAll("\\", "/"), project, tree, root).map((path) => project.module(path));
  if (what === "*") return { routines: modules.map(({ top }) => top), nearby: [] };
  if (!isLine) return named(modules, what);
  const found = modules.map((module) => atLine(module, Number(what)));
  return {
    routines: found.flatMap(({ routines }) => routines),
    doubt: found.find(({ doubt }) => doubt)?.doubt,
    nearby: [],
  };
}

/** The file at that path from the target, or else those whose paths end so. */
function filesNamed(place: string, project: Project, tree: SourceTree, root: string): readonly string[] {
  const { path, kind } = tree.locate(isAbsolute(place) ? normalize(place) : join(root, place));
  if (kind === "file") return project.owns(path) ? [path] : [];
  return project.files().filter((each) => each.endsWith(`/${place}`));
}
