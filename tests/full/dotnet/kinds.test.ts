/** Ways in which the framework reflects for a program, each analysed alone and held to its execution. */
import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { memoryView } from "../../../lib/memory-view.ts";
import { analyseBytecode } from "../../../lib/reach/bytecode.ts";
import { tempFolder } from "../../support/temp.ts";
import { compile, keyOf, methodsRun, RUNTIME_CONFIG } from "./sdk.ts";

const SOURCE = join(import.meta.dir, "programs/Kinds.cs");
const KINDS = readFileSync(SOURCE, "utf8").match(/(?<=^namespace )\w+/gm) ?? [];

describe.each(["-optimize-", "-optimize+"])("with %s", (flag) => {
  const folder = tempFolder({ "Kinds.runtimeconfig.json": RUNTIME_CONFIG });
  const program = folder.join("Kinds.dll");
  let run = new Set<string>();
  beforeAll(async () => {
    await compile(program, flag, SOURCE);
    run = await methodsRun(program);
  });
  afterAll(() => folder[Symbol.dispose]());

  test.each(KINDS)("%s agrees with its run", (kind) => {
    const files = memoryView("/app", new Map([["Kinds.dll", readFileSync(program)]]));
    for (const mode of ["semantic", "imports"] as const) {
      const request = { target: "/app/Kinds.dll", root: null, entries: [`${kind}.Case.Run`], libraryPath: [], mode };
      const all = analyseBytecode(request, files)?.analysis.functions() ?? [];
      const own = all.filter(({ name }) => name.startsWith(`${kind}.`));
      const cleared = own.filter(({ outcome }) => outcome === "present_unreached").map(keyOf);
      expect(run).toContain(`Kinds:${kind}.Case.Run/0`);
      expect([mode, cleared.filter((key) => run.has(key))]).toEqual([mode, []]);
      const dead = own.filter(({ name }) => name.includes("Dead")).map(keyOf);
      if (mode === "semantic") expect(cleared).toEqual(expect.arrayContaining(dead));
    }
  });
});
