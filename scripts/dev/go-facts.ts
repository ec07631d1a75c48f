/**
 * Rewrites what lib/facts/go.json says of the standard library, from a Go distribution's source, for every platform.
 * Usage: bun scripts/dev/go-facts.ts "$(go env GOROOT)" && make format
 */
import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { GoFile } from "../../lib/source/go/file.ts";
import { child, children, parseGo, type Syntax } from "../../lib/source/go/read/syntax.ts";
import { isExported } from "../../lib/source/go/read/unit.ts";
import { parserFor } from "../../lib/source/tree-sitter.ts";

const PACK = join(import.meta.dir, "../../lib/facts/go.json");
const LEFT_OUT = /^(cmd|builtin)\/|(^|\/)(testdata\/|_)|_test\.go$/;

interface Found {
  imports: Set<string>;
  generics: Set<string>;
  /** The name of each list of methods, if an exported type has it. */
  interfaces: Map<string, string>;
}

function count(list: Syntax | undefined): number {
  if (list?.type !== "parameter_list") return list ? 1 : 0;
  return list.children.reduce((sum, each) => sum + Math.max(1, children(each, "name").length), 0);
}

function collect(root: Syntax, text: string, { generics, interfaces }: Found): void {
  const nameOf = (node: Syntax): string => text.slice(child(node, "name")?.start ?? 0, child(node, "name")?.end ?? 0);
  const pending = [root];
  for (const node of pending) {
    if (child(node, "type_parameters") && isExported(nameOf(node))) generics.add(nameOf(node));
    for (const inner of node.children) {
      pending.push(inner);
      const methods = inner.children
        .filter(({ type }) => type === "method_elem")
        .map((each) => `${nameOf(each)}/${count(child(each, "parameters"))}/${count(child(each, "result"))}`);
      if (!methods.some(isExported)) continue;
      const key = methods.sort().join(" ");
      const name = node.type === "type_spec" && isExported(nameOf(node)) ? nameOf(node) : "";
      interfaces.set(key, interfaces.get(key) || name);
    }
  }
}

const [goroot] = process.argv.slice(2);
if (!goroot) throw new Error("Give the folder that `go env GOROOT` prints.");
const parser = await parserFor("go");
const found = new Map<string, Found>();
for (const path of [...new Bun.Glob("**/*.go").scanSync(join(goroot, "src"))].sort()) {
  if (LEFT_OUT.test(path)) continue;
  const file = new GoFile(path, readFileSync(join(goroot, "src", path), "utf8"));
  if (file.isIgnored || file.packageName === "main") continue;
  const root = parseGo(parser, file.text);
  if (typeof root === "number") throw new Error(`${path}:${file.lineOf(root)} does not parse`);
  const facts = found.getOrInsert(dirname(path), { imports: new Set(), generics: new Set(), interfaces: new Map() });
  for (const { path: imported } of file.imports) facts.imports.add(imported.replace(/^(?=golang\.org)/, "vendor/"));
  collect(root, file.text, facts);
}

/** Platforms differ, so the union of their imports may have cycles. An import is dropped only while another path remains. */
function dropImplied({ imports }: Found): void {
  for (const path of [...imports].sort()) {
    imports.delete(path);
    const reached = new Set(imports);
    for (const each of reached) for (const next of found.get(each)?.imports ?? []) reached.add(next);
    if (!reached.has(path) && found.has(path)) imports.add(path);
  }
}
for (const facts of found.values()) dropImplied(facts);
// The compiler makes these generic, though their declarations do not say so.
for (const name of ["Slice", "SliceData"]) found.get("unsafe")?.generics.add(name);

const pack = JSON.parse(readFileSync(PACK, "utf8"));
const unlessEmpty = <Item>(items: Item[]): Item[] | undefined => (items.length > 0 ? items.sort() : undefined);
pack.release = Number(/^go1\.(\d+)/.exec(readFileSync(join(goroot, "VERSION"), "utf8"))?.[1]);
pack.packages = Object.fromEntries(
  [...found.keys()].sort().map((path) => {
    const { imports, generics, interfaces } = found.get(path) as Found;
    const listed = Array.from(interfaces, ([methods, name]) => [`${name}:`, ...methods.split(" ")]);
    return [
      path,
      { imports: unlessEmpty([...imports]), generics: unlessEmpty([...generics]), interfaces: unlessEmpty(listed) },
    ];
  }),
);
writeFileSync(PACK, JSON.stringify(pack));
