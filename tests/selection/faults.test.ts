import { expect, test } from "bun:test";
import { applyFault, faultsIn, isSource, isTest, parses } from "../../lib/selection/driver/faults.ts";

/** The line that each fault leaves. */
async function faultedLines(path: string, text: string): Promise<string[]> {
  return (await faultsIn(path, text)).map((fault) => applyFault(text, fault).split("\n")[fault.line - 1].trim());
}

test("Go faults lie in code, and never in a comment or a string", async () => {
  const text = [
    "package p // é",
    "var s = `",
    "func quoted() {",
    "`",
    "func f(x string) {",
    '\tif x == "a; b" {',
    "\t} else if n := len(x); n > 1 {",
    "\t}",
    "\t// if commented {",
    "}",
  ].join("\n");
  expect(await faultedLines("p.go", text)).toEqual([
    'func f(x string) { panic("injected fault");',
    'if !(x == "a; b") {',
    "} else if n := len(x); !(n > 1) {",
  ]);
});

test("TypeScript faults are placed by the parser, after text that is not ASCII too", async () => {
  const text =
    "// 😀\ndeclare function g(): void;\nconst f = (x: number) => {\n  if (x > 1) g();\n};\nconst h = () => 1;";
  expect(await faultedLines("f.ts", text)).toEqual([
    'const f = (x: number) => { throw new Error("injected fault");',
    "if (!(x > 1)) g();",
  ]);
  expect([await parses("f.ts", text), await parses("f.js", text)]).toEqual([true, false]);
});

test("declarations and other people's code take no fault, and tests come last", () => {
  expect(["a.ts", "a.d.ts", "node_modules/a.js", "a.go"].filter((path) => isSource(path, "js"))).toEqual(["a.ts"]);
  expect(["a_test.go", "tests/help.js", "latest.js"].filter(isTest)).toEqual(["a_test.go", "tests/help.js"]);
});
