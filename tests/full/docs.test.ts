/** Runs the examples of the README and the docs as they are printed. */
import { describe, expect, test } from "bun:test";
import { cpSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { DIST, execute, ROOT } from "../support/assay.ts";
import { runExample } from "../support/data.ts";
import { GIT_ENVIRONMENT } from "../support/repository.ts";
import { tempFolder } from "../support/temp.ts";

const read = (...path: string[]) => readFileSync(join(...path), "utf8");

/** A folder whose `app` is a repository, on a branch that has changed these files since `main`. */
async function branch(base: Record<string, string>, head: Record<string, string>) {
  const folder = tempFolder();
  const git = (...args: string[]) => execute(["git", ...args], { cwd: folder.join("app"), env: GIT_ENVIRONMENT });
  for (const [files, start] of [
    [base, ["init", "--initial-branch=main"]],
    [head, ["switch", "--create", "change"]],
  ] as const) {
    for (const [name, text] of Object.entries(files)) folder.write(`app/${name}`, text);
    for (const args of [start, ["add", "."], ["commit", "--message", "Change"]]) await git(...args);
  }
  return folder;
}

/** A finding is no reason for a reader to stop. */
async function follow(heading: string, cwd: string, page: string) {
  const { status, stdout, stderr } = await runExample("README.md", heading, cwd, GIT_ENVIRONMENT, false);
  expect({ status, stderr }).toEqual({ status: 0, stderr: expect.not.stringContaining("error") });
  expect(stdout).toMatch(/^consistent +yes/m);
  expect(read(cwd, page)).toMatch(/^<!doctype html>/i);
  return { stdout, page: read(cwd, page) };
}

describe("from the README to a verified bundle and its report", () => {
  test("a security engineer", async () => {
    using folder = tempFolder({
      "my-app/package.json": '{ "main": "index.js", "dependencies": { "@example/template": "2.0.0" } }',
      "my-app/index.js": 'console.log("hello");',
      "my-app/node_modules/@example/template/package.json": '{ "name": "@example/template", "version": "2.0.0" }',
      "my-app/node_modules/@example/template/index.js": "exports.render = (text) => eval(text);",
    });
    cpSync(join(ROOT, "examples/determinism/feed"), folder.join("osv"), { recursive: true });
    const { page } = await follow("Which findings can really run?", folder.path, "triage.html");
    expect(page).toContain("EXAMPLE-1");
  });

  test("a developer, who then reads the bundle with the library", async () => {
    const version = (name: string) => ({ "reports.js": read(ROOT, `examples/trace/reports.${name}.js`) });
    using folder = await branch(version("base"), version("head"));
    const { page } = await follow("Does this branch add an unguarded operation?", folder.join("app"), "../trace.html");
    expect(page).toContain("command-injection");

    mkdirSync(folder.join("node_modules"));
    symlinkSync(ROOT, folder.join("node_modules/assay"));
    const script = folder.write("example.mjs", /```js\n(.*?)```/s.exec(read(ROOT, "docs/install.md"))[1]);
    expect((await execute(["node", script, folder.join("trace")])).stdout).toMatch(
      /^trace sha256:\w{64}\nunguarded\ndischarged\n$/,
    );
  });

  test("a CI owner", async () => {
    const unit = (name: string) => `require("node:test")("${name}", () => void require("./${name}.js"));`;
    const base = { "package.json": "{}", "a.js": "", "b.js": "", "a.test.js": unit("a"), "b.test.js": unit("b") };
    using folder = await branch(base, { "a.js": "exports.a = 1;" });
    const { stdout, page } = await follow(
      "Which tests may this pull request skip?",
      folder.join("app"),
      "../tests.html",
    );
    expect(stdout).toContain("skip b.test.js");
    expect(page).toContain("a.test.js");
  });

  test("an analyzer's maintainer", async () => {
    using folder = tempFolder();
    const { stdout, page } = await follow("Did this commit make my analyzer better?", folder.path, "bench.html");
    expect(stdout).toContain("Decision: held");
    expect(page).toContain("jvm-semantic");
  });
});

test("the benchmark's commands", async () => {
  using folder = tempFolder();
  cpSync(join(ROOT, "corpus"), folder.join("corpus"), { recursive: true });
  expect(await runExample("docs/bench.md", "`assay bench`", folder.path)).toMatchObject({ status: 0 });
});

const TRANSCRIPTS = ["README.md", ...new Bun.Glob("docs/*.md").scanSync(ROOT)].flatMap((page) =>
  [...read(ROOT, page).matchAll(/^```console\n\$ assay (.*?)\n(.*?)^```/gms)].map(([, line, output]) => [line, output]),
);

test.each(TRANSCRIPTS)("the transcript of assay %s", async (line, output) => {
  expect((await execute([DIST, ...line.split(" ")])).stdout).toStartWith(output);
});
