import { describe, expect, test } from "bun:test";
import { analyse, expectOutcomes } from "../../support/source.ts";
import { program } from "./programs.ts";

const USES_DEP = 'import "example.com/Dep"\nfunc main() { dep.Used() }\n';
const manifest = (rest: string, go = "1.22"): string => `module example.com/app\ngo ${go}\n${rest}\n`;
const dep = (outcome = "reachable"): string =>
  `package dep\nfunc Used() {} // expect: ${outcome}\nfunc Spare() {} // expect: present_unreached\n`;
const REQUIRES = manifest("require example.com/Dep v1.2.0");
const CACHED = "../cache/example.com/!dep@v1.2.0/a.go";
const environment = { GOMODCACHE: "/cache" };

describe("dependencies", () => {
  test("an import path may be written with escapes", async () => {
    const main = USES_DEP.replace("/Dep", "/\\x44\\145p");
    await expectOutcomes(program(main, { "go.mod": REQUIRES, [CACHED]: dep() }), { environment });
  });

  test("vendor comes before the cache", async () => {
    const files = {
      "go.mod": REQUIRES,
      "vendor/modules.txt": "",
      "vendor/example.com/Dep/a.go": dep(),
      [CACHED]: "package dep",
    };
    await expectOutcomes(program(USES_DEP, files), { environment });
  });

  test.each([
    ["../cache", { environment }],
    ["../cache", { libraryPath: ["/cache"] }],
    ["../gopath/pkg/mod", { environment: { GOPATH: "/gopath" } }],
    ["../home/go/pkg/mod", { environment: { HOME: "/home" } }],
  ])("the cache at %s gives the required version, under a name without its place", async (cache, request) => {
    const files = {
      "go.mod": REQUIRES,
      [CACHED.replace("../cache", cache)]: dep(),
      [`${cache}/example.com/!dep@v1.3.0/a.go`]: "package dep",
    };
    const report = await expectOutcomes(program(USES_DEP, files), { ...request, sinks: ["example.com/Dep:Used"] });
    expect(report.results[0]?.trace.hops.at(-1)).toMatchObject({ file: "example.com/Dep@v1.2.0/a.go" });
  });

  test("a replacement applies to its version alone", async () => {
    const text = `${REQUIRES}replace (\nexample.com/Dep v1.2.0 => ./fork\nexample.com/Dep v1.0.0 => ./old\n)`;
    const files = {
      "go.mod": text,
      "fork/go.mod": "module example.com/Dep",
      "fork/a.go": dep(),
      "old/a.go": dep("present_unreached"),
    };
    await expectOutcomes(program(USES_DEP, files));
  });

  test("before Go 1.17, the highest version that anything requires is selected", async () => {
    const files = {
      "go.mod": manifest("require (\nexample.com/Dep v1.1.0\nexample.com/other v1.0.0\n)", "1.16"),
      "../cache/cache/download/example.com/other/@v/v1.0.0.mod":
        "module example.com/other\nrequire example.com/Dep v1.2.0",
      "../cache/example.com/!dep@v1.1.0/a.go": "package dep",
      [CACHED]: dep(),
    };
    await expectOutcomes(program(USES_DEP, files), { environment });
  });

  test("a workspace joins its modules", async () => {
    await expectOutcomes({
      "go.work": "go 1.22\nuse (\n./app\n./dep\n)",
      "app/go.mod": manifest(""),
      "app/main.go": `package main\n${USES_DEP}`,
      "dep/go.mod": "module example.com/Dep",
      "dep/a.go": dep(),
    });
  });

  test("a nested module has its own versions", async () => {
    const files = {
      "go.mod": REQUIRES,
      [CACHED]: dep(),
      "second/go.mod": "module example.com/second\ngo 1.22\nrequire example.com/Dep v1.3.0",
      "second/main.go": `package main\n${USES_DEP}`,
      "../cache/example.com/!dep@v1.3.0/a.go": dep(),
    };
    await expectOutcomes(program(USES_DEP, files), { environment });
  });

  test("a module inside the target's folder is not the version that it requires", async () => {
    const files = {
      "go.mod": manifest("require example.com/app/dep v1.0.0"),
      "dep/go.mod": "module example.com/app/dep",
      "dep/a.go": dep("present_unreached"),
      "../cache/example.com/app/dep@v1.0.0/a.go": dep(),
    };
    await expectOutcomes(program(USES_DEP.replace("Dep", "app/dep"), files), { environment });
  });

  test("a library path may hold packages by import path, and no module is needed", async () => {
    await expectOutcomes(
      { "main.go": `package main\n${USES_DEP}`, "../code/src/example.com/Dep/a.go": dep() },
      { libraryPath: ["/code"] },
    );
  });

  const lacking = (outcome: string, more: Record<string, string> = {}) =>
    program(
      `import ( "example.com/gone"; _ "example.com/app/own" )
type T int
func (T) Exported() {} // expect: conditionally_reachable
func (T) hidden() {} // expect: present_unreached
func main() { gone.Take(T(0)) }`,
      {
        "go.mod": `${REQUIRES}require example.com/gone v1.0.0`,
        "own/a.go": "package own\nfunc Spare() {} // expect: present_unreached\n",
        [CACHED]: `package dep\nfunc Used() {} // expect: ${outcome}\nfunc spare() {} // expect: present_unreached\n`,
        "../cache/example.com/gone@v0.9.0/a.go": "package gone",
        ...more,
      },
    );

  test("a missing one may use what escapes, and other dependencies' exports", async () => {
    const report = await expectOutcomes(lacking("conditionally_reachable"), {
      environment,
      sinks: ["example.com/gone:Take", "example.com/gone:*"],
    });
    for (const result of report.results)
      expect(result).toMatchObject({ outcome: "no_analysis", reasons: [{ code: "missing-dependency" }] });
  });

  test("one that only another platform lacks reaches no other dependency", async () => {
    const files = { "go.mod": REQUIRES, [CACHED]: dep(), "a_windows.go": 'package main\nimport _ "example.com/gone"' };
    await expectOutcomes(program(USES_DEP, files), { environment });
    const { results } = await analyse(program(USES_DEP, files), { environment, tags: ["windows"], sinks: ["Spare"] });
    expect(results[0]?.outcome).toBe("conditionally_reachable");
  });

  test("a missing one may be a folder of the target that no go.mod leads to", async () => {
    const copy = "package dep\nfunc Used() {} // expect: conditionally_reachable\n";
    await expectOutcomes({ "main.go": `package main\n${USES_DEP}`, "Dep/a.go": copy });
    await expectOutcomes(program(USES_DEP, { "Dep/go.mod": "module example.com/Dep", "Dep/a.go": copy }));
  });

  test("a missing one whose go.mod is cached reaches only what that requires", async () => {
    const more = { "../cache/cache/download/example.com/gone/@v/v1.0.0.mod": "module example.com/gone\ngo 1.22" };
    await expectOutcomes(lacking("present_unreached", more), { environment });
  });
});

describe("build constraints", () => {
  const [YES, MAYBE, NO] = ["reachable", "conditionally_reachable", "present_unreached"];
  test.each<[string, string, string[], string]>([
    ["a_windows.go", "", [], MAYBE],
    ["a_windows.go", "", ["windows"], YES],
    ["a_windows.go", "", ["linux"], NO],
    ["a_windows.go", "", ["extra"], MAYBE],
    ["a_linux.go", "", ["android"], YES],
    ["a_linux_arm64.go", "", ["linux"], MAYBE],
    ["a_linux_arm64.go", "", ["linux", "amd64"], NO],
    ["windows.go", "", ["linux"], YES],
    ["a.go", "//go:build extra\n\n", [], MAYBE],
    ["a.go", "//go:build extra\n\n", ["extra"], YES],
    ["a.go", "//go:build extra\n\n", ["linux"], NO],
    ["a.go", "//go:build !extra && (unix || js)\n\n", [], YES],
    ["a.go", "//go:build !cgo\n\n", ["linux"], MAYBE],
    ["a.go", "//go:build !go1.18\n\n", ["linux"], MAYBE],
    ["a.go", "//go:build (extra\n\n", ["linux"], YES],
    ["a.go", "// +build darwin linux,extra\n\n", ["linux"], NO],
    ["a.go", "// +build darwin\n", ["linux"], YES],
    ["a.go", "/*\n//go:build ignore\n*/\n", [], YES],
  ])("%s with %j under %j is %s", async (name, header, tags, outcome) => {
    await expectOutcomes(
      program("func main() {}", { [name]: `${header}package main\nfunc init() {} // expect: ${outcome}\n` }),
      { tags },
    );
  });
});

describe("entries", () => {
  const commands = (second: string) => ({
    "go.mod": manifest(""),
    "cmd/a/main.go": "package main\nfunc main() {} // expect: reachable\n",
    "cmd/b/main.go": `package main\nfunc main() {} // expect: ${second}\n`,
    "lib/a.go": "package lib\nfunc Spare() {} // expect: present_unreached\n",
  });

  test("every program is one, unless some are named", async () => {
    await expectOutcomes(commands("reachable"));
    for (const entry of ["cmd/a", "cmd/a/main.go"])
      await expectOutcomes(commands("present_unreached"), { entries: [entry] });
  });

  test("a library's exports are, even beside an example", async () => {
    await expectOutcomes({
      "go.mod": manifest(""),
      "examples/main.go": "package main\nfunc main() {} // expect: reachable\n",
      "internal/a/a.go": "package a\nfunc Spare() {} // expect: present_unreached\n",
      "lib.go": `package app
type made struct{}
func New() *made { return nil } // expect: reachable
func (*made) Use() {} // expect: reachable
func (*made) spare() {} // expect: present_unreached
type held struct{}
func Any() any { return held{} }
func (held) Asserted() {} // expect: conditionally_reachable
var Hook = hook
func hook() {} // expect: reachable
`,
    });
  });

  test("a test or an ignored file may be named", async () => {
    const files = (test: string, generator: string) =>
      program(`func main() {} // expect: present_unreached\nfunc tested() {} // expect: ${test}\n`, {
        "a_test.go": 'package main\nimport "testing"\nfunc TestIt(t *testing.T) { tested() }\n',
        "gen.go": `//go:build ignore\n\npackage main\nfunc main() {} // expect: ${generator}\n`,
      });
    await expectOutcomes(files("reachable", "present_unreached"), { entries: ["a_test.go"] });
    await expectOutcomes(files("present_unreached", "reachable"), { entries: ["gen.go"] });
  });
});

test("in imports mode, a function has the answer of its file", async () => {
  const files = program('import _ "example.com/app/a"\nfunc main() {}', {
    "a/a.go": 'package a\nimport _ "example.com/app/b"',
    "b/a.go": "package b\nfunc spare() {} // expect: reachable\n",
    "c/a.go": "package c\nfunc init() {} // expect: present_unreached\n",
  });
  await expectOutcomes(files, { mode: "imports" });
  const { results } = await analyse(files, { mode: "imports", sinks: ["example.com/app/b:*"] });
  expect(results[0]?.trace.hops).toMatchObject([{ file: "main.go" }, { file: "a/a.go" }, { file: "b/a.go" }]);
});
