/**
 * Rewrites what lib/facts/jvm.json says of the platform's packages and hierarchy, from a JDK's modules.
 * Usage: bun scripts/dev/jvm-facts.ts "$JAVA_HOME" && make format
 */
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Access, ClassFile } from "../../lib/bytecode/jvm/class-file.ts";
import { packageOf, slashed } from "../../lib/bytecode/jvm/descriptors.ts";
import { Budget, readZip } from "../../lib/zip.ts";

const PACK = join(import.meta.dir, "../../lib/facts/jvm.json");
/** These types are many and seldom extended, so their methods are left out, and any may be called back. */
const UNLISTED = /^javax\/(swing|print|sound|accessibility|management|naming|lang|sql|security|xml\/crypto)\//;
const VISIBLE = Access.public | Access.protected;

const [home = ""] = process.argv.slice(2);
const java = (...args: string[]): string => execFileSync(join(home, "bin/java"), args, { encoding: "utf8" });
const modules = java("--list-modules").match(/^java\.[\w.]+/gm) ?? [];
const exported = modules.flatMap((module) =>
  Array.from(java("--describe-module", module).matchAll(/^exports (\S+)$/gm), ([, name = ""]) => slashed(name)),
);

const files = new Map(
  modules
    .flatMap((module) => readZip(readFileSync(join(home, `jmods/${module}.jmod`)), new Budget()))
    .filter(({ name }) => name.endsWith(".class"))
    .map((entry) => new ClassFile(entry.read()))
    .map((file) => [file.name, file]),
);
const supertypesOf = ({ parent, interfaces }: ClassFile): string[] => [...(parent ? [parent] : []), ...interfaces];
const canBeExtended = ({ name, access, methods }: ClassFile): boolean =>
  exported.includes(packageOf(name)) &&
  (access & (Access.public | Access.final)) === Access.public &&
  (!!(access & Access.interface) || methods.some((method) => method.name === "<init>" && method.access & VISIBLE));

const kept = new Set([...files.values()].filter(canBeExtended));
for (const file of kept)
  for (const above of supertypesOf(file).flatMap((name) => files.get(name) ?? [])) kept.add(above);

const types = Array.from(kept, (file): [string, string] => {
  const overridable = file.methods.filter(
    ({ name, access }) => access & VISIBLE && !(access & (Access.static | Access.final)) && name !== "<init>",
  );
  const names =
    UNLISTED.test(file.name) && overridable.length > 0 ? ["*"] : [...new Set(overridable.map(({ name }) => name))];
  return [file.name, `${supertypesOf(file).join(" ")}|${names.join(" ")}`];
}).sort(([a], [b]) => (a < b ? -1 : 1));

const derived = { packages: exported.sort().join(" "), types: Object.fromEntries(types) };
writeFileSync(PACK, `${JSON.stringify({ ...JSON.parse(readFileSync(PACK, "utf8")), ...derived }, null, 2)}\n`);
