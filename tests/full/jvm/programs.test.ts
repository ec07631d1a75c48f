/** Small Java programs, held to their execution. */
import { afterAll, beforeAll, expect, test } from "bun:test";
import { mkdirSync, readdirSync, renameSync } from "node:fs";
import type { ListedMethod } from "../../../lib/bytecode/analysis.ts";
import { createHost } from "../../../lib/host/host.ts";
import { analyseBytecode } from "../../../lib/reach/bytecode.ts";
import { DEAD, LIVE } from "../../support/bytecode.ts";
import { tempFolder } from "../../support/temp.ts";
import { BLIND } from "./blind-programs.ts";
import { javac, keyOf, methodsRun } from "./jdk.ts";
import { behindLongChain, EXACT, type JavaProgram } from "./programs.ts";

const PACKAGES = "io lang.annotation lang.invoke lang.reflect util util.concurrent.atomic util.function util.stream";
const IMPORTS = PACKAGES.replace(/\S+/g, "import java.$&.*;");
const CONTAINERS = ["app", "Lib", "Other"];
const SKIMMED = Object.fromEntries(
  Object.entries(EXACT).map(([name, program]) => [`${name}Skimmed`, behindLongChain(program)]),
);
const PROGRAMS: Record<string, JavaProgram> = { ...EXACT, ...BLIND, ...SKIMMED };

const folder = tempFolder();
const { files } = createHost({ read: [folder.path] });
afterAll(() => folder[Symbol.dispose]());
beforeAll(async () => {
  const sources = Object.entries(PROGRAMS).map(([name, { main, types }]) => {
    const text = `package PACKAGE; ${IMPORTS} class Main { public static void main(String[] args) throws Throwable { ${main} } } ${types}`;
    return folder.write(`src/${name}/Main.java`, text.replaceAll("PACKAGE", `sample.${name}`));
  });
  await javac(folder.join("classes"), ...sources);
});

/** Gives the class path. */
function install(name: string, program: JavaProgram): string[] {
  const fill = (text: string): string => text.replaceAll("PACKAGE", `sample.${name}`);
  for (const each of CONTAINERS) mkdirSync(folder.join(name, each, "sample", name), { recursive: true });
  for (const file of readdirSync(folder.join("classes/sample", name))) {
    const container = CONTAINERS.find((prefix) => file.startsWith(prefix)) ?? "app";
    renameSync(folder.join("classes/sample", name, file), folder.join(name, container, "sample", name, file));
  }
  for (const [file, text] of Object.entries(program.files ?? {})) folder.write(`${name}/app/${fill(file)}`, fill(text));
  return CONTAINERS.map((each) => folder.join(name, each));
}

for (const [name, program] of Object.entries(PROGRAMS))
  test(`${name} agrees with its run`, async () => {
    const path = install(name, program);
    const [target = "", ...libraryPath] = path;
    const argument = (program.argument ?? "").replace("PACKAGE", `sample.${name}`);
    const ran = await methodsRun("-cp", path.join(":"), `sample.${name}.Main`, argument);
    const hasRun = (method: ListedMethod): boolean => ran.has(keyOf(method));
    const analyse = (mode: "semantic" | "imports"): ListedMethod[] =>
      analyseBytecode({ target, libraryPath, mode, root: null, entries: [] }, files)?.analysis.functions() ?? [];
    const semantic = analyse("semantic");

    const isDead = (method: ListedMethod): boolean => /dead/i.test(method.name);
    const hits = semantic.filter((method) => /\.hit\w*$/.test(method.name) && !isDead(method));
    expect(hits.length).toBeGreaterThan(0);
    expect(hits.filter((method) => !hasRun(method)).map(keyOf)).toEqual([]);
    const isWrong = ({ outcome }: ListedMethod): boolean => (name in EXACT ? outcome !== LIVE : outcome === DEAD);
    for (const listed of [semantic, analyse("imports")])
      expect(listed.filter(hasRun).filter(isWrong).map(keyOf)).toEqual([]);
    if (name in SKIMMED) return;
    expect(semantic.filter((method) => isDead(method) && method.outcome !== DEAD).map(keyOf)).toEqual([]);
  });
