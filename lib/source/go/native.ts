/**
 * What cgo and assembly bring into a Go package from beyond its folder. The preprocessor is not run, so every branch
 * counts.
 */
import { dirname, resolve } from "node:path";
import { Lines } from "../text.ts";
import type { SourceTree } from "../tree.ts";
import type { GoPackage } from "./packages.ts";

export type NativeReference = {
  file: string;
  line: number;
} /** A place where an include was looked for, or a file or folder that a flag names. */ & (
  | { kind: "path"; path: string }
  | { kind: "unknown"; what: string }
);

const INCLUDE =
  /^[ \t/*]*(?:#\s*(?:include|include_next|import|embed)|.*\.(?:incbin|include))\s*(?:\\?["<]([^">\\\n]+)|(\w+))/gm;
const FLAGS = /^[ \t/*]*#cgo\b[^:\n]*:(.*)$/gm;
const FILE_ACCESS =
  /\b(f?open(at|64)?|freopen|opendir|dlopen|l?stat|access|system|popen|exec[lv]p?e?|posix_spawnp?|i?fstream)\s*[( ]/;

export function nativeReferences(tree: SourceTree, { folder, files, native }: GoPackage): NativeReference[] {
  const preambles = files.filter(({ imports }) => imports.some(({ path }) => path === "C"));
  const references: NativeReference[] = [];
  const searched = [folder];
  for (const { path: file, text, lineOf } of preambles) {
    for (const { 1: flags = "", index } of text.matchAll(FLAGS)) {
      const words = flags
        .replace(/\$\{SRCDIR\}/g, ".")
        .replace(/(-I|-L|-isystem|-iquote|-include)\s+/g, "$1")
        .replaceAll('"', "")
        .split(/\s+/);
      for (const word of words) {
        const [, flag, path = ""] = /^(-I|-isystem|-iquote|-L|-include|(?!-))(.+)$/.exec(word) ?? [];
        if (flag === "-I" || flag === "-isystem" || flag === "-iquote") searched.push(resolve(folder, path));
        else if (flag === "-include") native = [...native, resolve(folder, path)];
        if (flag === "-include" || flag === "-L" || flag === "")
          references.push({ kind: "path", path: resolve(folder, path), file, line: lineOf(index) });
        if (/^-l(?!(m|c|dl|rt|pthread|stdc\+\+)$)/.test(word))
          references.push({
            kind: "unknown",
            what: `links ${word}, which may read anything`,
            file,
            line: lineOf(index),
          });
      }
    }
  }
  const sources = new Set([...preambles.map(({ path }) => path), ...native.filter((path) => !path.endsWith(".syso"))]);
  for (const file of sources) {
    const whole = tree.text(file) ?? "";
    const text = file.endsWith(".go") ? `${whole.slice(0, whole.lastIndexOf('"C"'))}` : whole;
    const lineOf = new Lines(whole).lineAt;
    const access =
      FILE_ACCESS.exec(text) ?? (file.endsWith(".go") ? new RegExp(`C\\.${FILE_ACCESS.source}`).exec(whole) : null);
    if (access) references.push({ kind: "unknown", what: `calls ${access[1]} in C`, file, line: lineOf(access.index) });
    for (const { 1: name, 2: macro, index } of text.matchAll(INCLUDE)) {
      if (name === undefined)
        references.push({ kind: "unknown", what: `includes whatever ${macro} stands for`, file, line: lineOf(index) });
      for (const path of name === undefined ? [] : [dirname(file), ...searched].map((each) => resolve(each, name))) {
        references.push({ kind: "path", path, file, line: lineOf(index) });
        if (tree.locate(path).kind === "file") sources.add(path);
      }
    }
  }
  return references;
}
