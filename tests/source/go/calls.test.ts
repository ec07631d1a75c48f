import { describe, expect, test } from "bun:test";
import { analyse, expectOutcomes } from "../../support/source.ts";
import { PROGRAMS, program } from "./programs.ts";

const resultOf = async (files: Record<string, string>, sink: string) =>
  (await analyse(files, { sinks: [sink] })).results[0];
const repeat = (count: number, text: (at: number) => string): string =>
  Array.from({ length: count }, (_, at) => text(at)).join("");

for (const [name, files] of Object.entries(PROGRAMS)) test(name, async () => void (await expectOutcomes(files)));

test("a method of an inferred receiver has an exact witness, and one behind an interface an indirect one", async () => {
  const files = program(`
type store struct{ rows map[string][]*row }
type row struct{}
func (*row) save() {}
func (*row) load() {}
func open() (*store, error) { return nil, nil }
func main() {
	s, _ := open()
	for _, r := range s.rows[""] { r.save(); interface{ load() }(r).load() }
}`);
  expect((await resultOf(files, "example.com/app:(*row).save"))?.trace).toMatchObject({
    judgment: "unguarded",
    hops: [{ function: "main" }, { function: "row.save", target: "complete", site: "main.go:10" }],
  });
  expect((await resultOf(files, "row.load"))?.trace.hops.at(-1)).toMatchObject({
    via: "dispatch",
    target: "incomplete",
  });
});

describe("sinks", () => {
  const files = program(
    'import ( "net/http"; "example.com/app/lib" )\nfunc main() { (&http.Server{}).Close(); http.Get(""); lib.Outer{}.M() }',
    {
      "lib/a.go":
        "package lib\ntype inner int\nfunc (inner) M() {}\nfunc (inner) N() {}\ntype Outer struct{ inner }\ntype I interface{ M() }\nvar F = func() {}\n",
      "idle/a.go": "package idle\nvar F = func() {}\n",
    },
  );
  test.each([
    ["example.com/app/lib:Outer.M", "reachable"],
    ["example.com/app/lib:Outer.N", "present_unreached"],
    ["example.com/app/lib:I.M", "no_analysis"],
    ["example.com/app/lib:F", "no_analysis"],
    ["example.com/app/lib:Nothing", "no_analysis"],
    ["example.com/app/lib:*", "reachable"],
    ["example.com/app/idle:*", "present_unreached"],
    ["example.com/app/idle:F", "present_unreached"],
    ["net/http:Get", "reachable"],
    ["net/http:Server.Close", "reachable"],
    ["net/http:*", "reachable"],
    ["net/http:NewRequest", "no_analysis"],
    ["crypto/tls:*", "no_analysis"],
    ["archive/zip:OpenReader", "no_analysis"],
  ])("%s is %s", async (sink, outcome) => expect<unknown>((await resultOf(files, sink))?.outcome).toBe(outcome));
});

describe("blind spots", () => {
  test("a file that does not parse reaches what it names", async () => {
    const report = await expectOutcomes(
      program(
        "func main() { broken() }\nfunc named() {} // expect: conditionally_reachable\nfunc spare() {} // expect: present_unreached\n",
        {
          "broken.go": 'package main\nimport "example.com/app/lib"\nfunc broken() { named(; lib.Used() }\n',
          "lib/a.go":
            "package lib\nfunc Used() {} // expect: conditionally_reachable\nfunc Spare() {} // expect: present_unreached\n",
        },
      ),
      { sinks: ["broken"] },
    );
    expect(report.results[0]).toMatchObject({ outcome: "no_analysis", reasons: [{ code: "unparsed-file" }] });
  });

  test("a plug-in may use any export", async () => {
    await expectOutcomes(
      program('import "plugin"\nfunc main() { plugin.Open("a.so") }\n', {
        "lib/a.go":
          "package lib\nfunc Any() {} // expect: conditionally_reachable\nfunc spare() {} // expect: present_unreached\n",
      }),
    );
  });

  test("net/rpc calls the methods of what is registered", async () => {
    await expectOutcomes(
      program(`import "net/rpc"
type S int
func (*S) Add(int, *int) error { return nil } // expect: conditionally_reachable
func (*S) spare() {} // expect: present_unreached
func main() { rpc.Register(new(S)) }`),
    );
  });

  test("a field called Method is no reflection", async () => {
    const report = await analyse(
      program('import ( "net/http"; _ "reflect" )\nfunc main() { var r http.Request; _ = r.Method }'),
    );
    expect(report.blindSpots).toEqual([]);
  });

  test("a newer Go may declare interfaces that are not known", async () => {
    const body = "type T int\nfunc (T) Novel() {} // expect: conditionally_reachable\nfunc main() { panic(T(0)) }";
    await expectOutcomes(program(body, { "go.mod": "module example.com/app\ngo 1.99\n" }));
  });
});

describe("size", () => {
  const ENDS = "func last() int { return 0 } // expect: reachable\nfunc spare() {} // expect: present_unreached\n";

  test("long chains of operators, cases, variables and aliases are followed", async () => {
    const variables = repeat(3000, (at) => `var v${at} = v${at + 1}\ntype a${at} = a${at + 1}\n`);
    await expectOutcomes(
      program(`${ENDS}${variables}var v3000 T\ntype a3000 = U
type T int
func (T) M() {} // expect: reachable
type U int
func (U) N() {} // expect: reachable
func main() { v0.M(); a0(0).N(); switch ${repeat(20_000, () => "1 + ")} last() { ${repeat(5000, (at) => `case ${at}:\n`)} } }`),
    );
  });

  test.each([
    ["parentheses", `_ = ${"(".repeat(20_000)}last()${")".repeat(20_000)}`],
    ["blocks", `${"{".repeat(20_000)}last()${"}".repeat(20_000)}`],
    ["closures", `${"func() {".repeat(3000)}last()${"}()".repeat(3000)}`],
  ])("deep %s make a blind spot", async (_, text) => {
    const ends = ENDS.replace("reachable", "conditionally_reachable");
    await expectOutcomes(
      program(`${ends}func main() { deep() }`, { "deep.go": `package main\nfunc deep() { ${text} }` }),
    );
  });
});
