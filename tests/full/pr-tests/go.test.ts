/** The compiled driver, with real Go as the referee. */
import { expect, test } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { zipSync } from "fflate";
import { execute, ROOT } from "../../support/assay.ts";
import { codesOf, driverProject, readJson } from "../../support/pr-tests.ts";
import { isAlive, recordedPid } from "../../support/processes.ts";

const MODULE = "module example.com/m\n\ngo 1.24\n";
const COMPILED = { compiled: true };

/** A test file whose one test has this body. Its imports are the standard packages that it names. */
function testFile(body: string, rest = ""): string {
  const used = ["fmt", "os", "syscall", "time"].filter((name) => `${body}${rest}`.includes(`${name}.`));
  const imports = ["testing", ...used].map((name) => `import "${name}"\n`).join("");
  return `package p\n${imports}func TestIt(t *testing.T) { ${body} }\n${rest}\n`;
}

const RACE = "n := 0; done := make(chan bool); go func() { n++; done <- true }(); n++; <-done";

/** A package, its one file, and how it must end. Null is no ending at all. */
const TABLE: [name: string, file: string, result: string | null][] = [
  ["passes", testFile('fmt.Println("signal: killed")'), "passed"],
  ["assertion", testFile('t.Fatal("signal: killed")'), "failed"],
  ["race", testFile(RACE), "failed"],
  ["panics", testFile('panic("no")'), "failed"],
  ["initialiser", testFile("", 'func init() { panic("no") }'), "failed"],
  ["benchmarks", 'package p\nimport "testing"\nfunc BenchmarkIt(b *testing.B) {}\n', "passed"],
  ["compile", testFile("undefined()"), "build-failed"],
  ["vet", testFile('fmt.Printf("%d", "text")'), "build-failed"],
  ["goroutine", testFile('go func() { panic("no") }(); time.Sleep(time.Hour)'), "truncated"],
  ["timeout", testFile("time.Sleep(time.Hour)"), "truncated"],
  ["killed", testFile("syscall.Kill(os.Getpid(), syscall.SIGKILL); time.Sleep(time.Hour)"), "invalid"],
  ["earlymain", testFile("", "func TestMain(m *testing.M) { os.Exit(0) }"), "invalid"],
  ["discards", testFile("t.Fail()", "func TestMain(m *testing.M) { m.Run(); os.Exit(0) }"), "invalid"],
  ["exits", testFile("syscall.Exit(0)"), null],
];

test("every way in which a package ends is classified", async () => {
  const files = Object.fromEntries(TABLE.map(([name, file]) => [`${name}/p_test.go`, file]));
  const profile = { runner: "go", arguments: ["-race", "-timeout", "10s"] };
  using project = driverProject({ "go.mod": MODULE, "p.go": "package p\n", ...files }, profile, COMPILED);
  const { status, json } = await project.run();
  const expected = TABLE.flatMap(([name, , result]) => (result ? [[`./${name}`, result]] : []));
  expect(Object.fromEntries(json.results.map(({ unit, result }) => [unit, result]))).toEqual({
    ".": "no-tests",
    ...Object.fromEntries(expected),
  });
  expect(json.problems.map(({ message }) => message)).toEqual([
    "./discards passed although one of its tests failed",
    "./earlymain passed without running its tests",
    "./killed was killed",
    "./exits reported no ending",
  ]);
  expect(status).toBe(4);
});

test("under the default profile's command, an interrupted group is invalid and leaves no process", async () => {
  const interrupts = 'os.WriteFile("pid", []byte(fmt.Sprint(os.Getpid())), 0o666); syscall.Kill(0, syscall.SIGINT)';
  const files = { "a/p_test.go": testFile(`${interrupts}; time.Sleep(time.Hour)`), "b/p_test.go": testFile("") };
  using project = driverProject({ "go.mod": MODULE, ...files }, { runner: "go" }, COMPILED);
  const { status, json, out } = await project.run("--profile", "go-race");
  const { command, ending } = readJson(join(out, "execution.json")).test;
  expect(command.slice(1).join(" ")).toBe("test -json -p 1 -count=1 -race -timeout 50m ./...");
  expect([ending, status, json.status]).toEqual([{ kind: "exited", code: 1 }, 4, "invalid"]);
  expect(json.problems).toContainEqual({ code: "no-ending", message: expect.stringContaining("./b") });
  expect(isAlive(await recordedPid(project.repository.join("a/pid")))).toBe(false);
  expect(existsSync(project.work.join("runtime"))).toBe(false);
});

const source = (value: number, edition = 0): string =>
  `package p\n\n// Edition ${edition}.\nfunc Value() int {\n\treturn ${value}\n}\n`;
const CHECK = testFile("if Value() != 1 { t.Fail() }");

test("a module with a supplied dependency goes from its freeze to a narrowed run that also compiles", async () => {
  const files = {
    "go.mod": `${MODULE}\nrequire example.com/one v1.0.0\n`,
    "a/p.go": source(1),
    "a/p_test.go": CHECK,
    "b/p.go": 'package p\n\nimport "example.com/one"\n\nfunc Value() int { return one.One }\n',
    "b/p_test.go": CHECK,
    "tool/main.go": 'package main\n\nimport p "example.com/m/a"\n\nfunc main() { println(p.Value()) }\n',
  };
  using project = driverProject(files, { runner: "go", policy: { rows: 1, informative: 1 } }, COMPILED);
  const { repository, work } = project;
  const definition = work.write("proxy/example.com/one/@v/v1.0.0.mod", "module example.com/one\n");
  const archive = { "go.mod": readFileSync(definition), "one.go": Buffer.from("package one\n\nconst One = 1\n") };
  const entries = Object.entries(archive).map(([name, bytes]) => [`example.com/one@v1.0.0/${name}`, bytes]);
  work.write("proxy/example.com/one/@v/v1.0.0.zip", zipSync(Object.fromEntries(entries)));
  const env = { GOPROXY: `file://${work.join("proxy")}`, GOSUMDB: "off", GOMODCACHE: work.join("modules") };
  expect((await execute(["go", "mod", "tidy"], { cwd: repository.path, env })).status).toBe(0);
  repository.commit();
  repository.commit({ "a/p.go": source(1, 1), "a/other.go": `//go:build other\n\n${source(1)}` });

  const supplied = ["--dependencies", work.join("modules")];
  const { json: corpus } = await project.campaign("freeze", "--inject", ...supplied);
  expect(corpus).toMatchObject({ injection: { asked: 2, discarded: 1 }, rows: [{}, { fault: { path: "a/p.go" } }] });
  expect((await project.campaign("shadow", "--rows", "1", ...supplied)).status).toBe(0);
  expect((await project.campaign("qualify")).json).toMatchObject({ verdict: "PASS", injected: { informative: 1 } });
  const event = project.pullRequest({
    "a/p.go": "package p\n\nfunc Other() int { return 1 }\n",
    "a/p_test.go": testFile(""),
  });
  expect(await project.run(...event, ...project.pins(), ...supplied)).toMatchObject({
    status: 1,
    json: { scope: "narrowed", selected: ["./a", "./tool"], failed: ["./tool"] },
  });
});

test("a stale header hides no failure, an omitted package is missed, and a broken commit is an invalid row", async () => {
  const files = {
    "go.mod": MODULE,
    "include/value.h": "#define VALUE 1\n",
    "a/p.go": 'package p\n\n// #include "../include/value.h"\nimport "C"\n\nfunc Value() int { return C.VALUE }\n',
    "a/p_test.go": CHECK,
  };
  using project = driverProject(files, { runner: "go", policy: { rows: 3, informative: 0 } }, COMPILED);
  project.repository.commit();
  project.repository.commit({ "include/value.h": "#define VALUE 2\n" });
  project.repository.commit({ "a/p_test.go": testFile("undefined()") });
  const planner = ["--planner", project.editingPlanner("if (plan.changed[0]?.endsWith(`.h`)) plan.selected = []")];
  await project.campaign("freeze", ...planner);
  const { status, json } = await project.campaign("shadow", ...planner);
  const [first, second, third] = json.rows.map(({ result }) => result);
  expect([first.status, second.status, third.status, status]).toEqual(["passed", "failed", "invalid", 4]);
  expect(codesOf(third.problems)).toEqual(["build-failed"]);
  expect((await project.campaign("qualify")).json).toMatchObject({
    verdict: "FAIL",
    real: { invalid: 1 },
    misses: [{ row: 2, unit: "./a", cause: "broken-by-change" }],
  });
});

test("the executables all name one source commit", async () => {
  const names = ["assay", "assay-pr-tests", "assay-affected", "assay-select"];
  const said = await Promise.all(names.map((name) => execute([join(ROOT, "dist", name), "--source-commit"])));
  expect([...new Set(said.map(({ stdout }) => stdout))]).toEqual([expect.stringMatching(/^([0-9a-f]{40}|unknown)\n$/)]);
});
