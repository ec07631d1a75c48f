/** The SDK's C# compiler, held to the methods that run while it compiles. */
import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Assembly } from "../../../lib/bytecode/dotnet/assembly.ts";
import { readMetadata } from "../../../lib/bytecode/dotnet/metadata.ts";
import { DOTNET } from "../../../lib/facts/dotnet.ts";
import { tempFolder } from "../../support/temp.ts";
import { CSC, compilerFlags, keyOf, methodsRun, REFERENCES, reach } from "./sdk.ts";

test("every method that the C# compiler runs has a witness", async () => {
  using folder = tempFolder();
  const source = join(import.meta.dir, "programs/Dispatch.cs");
  const [run, { functions, blindSpots }] = await Promise.all([
    methodsRun(CSC, ...compilerFlags(folder.join("out.dll")), "-debug:portable", "-optimize+", source),
    reach(CSC),
  ]);
  // The runtime's list cannot tell overloads of as many parameters apart.
  const ran = [...Map.groupBy(functions, keyOf)].filter(([key]) => run.has(key));
  expect(ran.length).toBeGreaterThan(10_000);
  expect(ran.flatMap(([key, all]) => (all.some(({ outcome }) => outcome === "reachable") ? [] : key))).toEqual([]);
  expect(blindSpots.filter(({ code }) => code === "damaged-assembly")).toEqual([]);
});

test("the fact pack lists every method of its interfaces", () => {
  const byName = new Map<string, Assembly>();
  const find = (name: string): Assembly => byName.get(name) ?? new Assembly({ name }, find);
  for (const name of REFERENCES) {
    const assembly = new Assembly({ name, metadata: readMetadata(name, readFileSync(name)) }, find);
    byName.set(assembly.identity, assembly);
    expect(assembly.identity).toMatch(DOTNET.framework);
  }
  for (const [name, listed] of DOTNET.interfaces) {
    const type = [...byName.values()].map((each) => each.classNamed(name)).find(Boolean);
    const declared = type?.ancestors.flatMap((each) => each.type.methods.map((method) => method.name));
    expect([name, new Set(listed)]).toEqual([name, new Set(declared)]);
  }
});
