/** Lints a small tree of wrong and right imports under the project's own `biome.json`. */
import { beforeAll, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { BUN, execute, ROOT } from "./support/assay.ts";
import { tempFolder } from "./support/temp.ts";

const from = (path: string): string => `export { value } from "${path}";`;
const IMPORT = "noRestrictedImports";

/** A file, its text, and the rule that must reject it. */
const CASES: [path: string, text: string, rule: string | null][] = [
  ["lib/evidence/up.ts", from("../host/x.ts"), IMPORT],
  ["lib/measure/up.ts", from("../bench/x.ts"), IMPORT],
  ["lib/trace/type.ts", 'import type { T } from "../reach/x.ts"; export type U = T;', IMPORT],
  ["lib/host/deep/up.ts", from("../../native/x.ts"), IMPORT],
  ["lib/graph/sideways.ts", from("../native/x.ts"), IMPORT],
  ["lib/native/up.ts", from("../host/x.ts"), IMPORT],
  ["lib/native/late.ts", 'export const job = await import("../reach/x.ts");', IMPORT],
  ["lib/native/files.ts", from("node:fs"), IMPORT],
  ["lib/native/bare.ts", from("fs"), "useNodejsImportProtocol"],
  ["lib/native/global.ts", "export const pid = process.pid;", "noRestrictedGlobals"],
  ["lib/reach/up.ts", from("../bench/x.ts"), IMPORT],
  ["lib/bench/up.ts", from("../report/x.ts"), IMPORT],
  ["lib/bench/approval.ts", from("../authority/x.ts"), IMPORT],
  ["lib/authority/up.ts", from("../report/x.ts"), IMPORT],
  ["lib/authority/files.ts", from("node:fs"), IMPORT],
  ["lib/inventory/up.ts", from("../host/x.ts"), IMPORT],
  ["lib/determinism/sideways.ts", from("../reach/x.ts"), IMPORT],
  ["lib/detect/sideways.ts", from("../selection/x.ts"), IMPORT],
  ["lib/detect/core/files.ts", from("node:fs"), IMPORT],
  ["lib/report/up.ts", from("../../scripts/x.ts"), IMPORT],
  ["lib/native/a.ts", 'import { b } from "./b.ts"; export const a = () => b;', "noImportCycles"],
  ["lib/native/b.ts", 'import { a } from "./a.ts"; export const b = () => a;', "noImportCycles"],
  ["lib/native/down.ts", from("../graph/x.ts"), null],
  ["lib/reach/down.ts", from("../host/x.ts"), null],
  ["lib/bench/down.ts", from("../reach/x.ts"), null],
  ["lib/authority/down.ts", from("../bench/x.ts"), null],
  ["lib/detect/down.ts", from("../source/x.ts"), null],
  ["lib/host/files.ts", from("node:fs"), null],
];

let errors: string[];

beforeAll(async () => {
  using folder = tempFolder({ "biome.json": readFileSync(join(ROOT, "biome.json")), ".gitignore": "dist/" });
  for (const [path, text] of CASES) folder.write(path, text);
  const biome = [...BUN, join(ROOT, "node_modules/.bin/biome"), "lint", "--reporter=github", "--max-diagnostics=none"];
  const { stdout } = await execute(biome, { cwd: folder.path });
  errors = stdout.split("\n").filter((line) => line.startsWith("::error"));
});

test.each(CASES)("%s: %s", (path, _, rule) => {
  expect(errors.filter((line) => line.includes(`${path},`))).toEqual(
    rule ? [expect.stringContaining(`/${rule},`)] : [],
  );
});
