/** The compiled `assay trace`: the examples of its page, and its SARIF against the OASIS schema. */
import { expect, test } from "bun:test";
import { cpSync } from "node:fs";
import { changed, example, UNSAFE, UNSURE } from "../detect/project.ts";
import { distAssay } from "../support/assay.ts";
import { runExample } from "../support/data.ts";
import { GIT_ENVIRONMENT } from "../support/repository.ts";
import { sarifErrors } from "../support/schemas.ts";
import { tempFolder } from "../support/temp.ts";

test("SARIF fits the published schema", async () => {
  using repository = changed({ "my app/{é}#1.js": UNSAFE, "unsure.js": UNSURE, "tool.go": "package main\n" });
  const flags = ["--base", "HEAD~1", "--judge", example("judge.json"), "--format", "sarif"];
  const log = JSON.parse((await distAssay(["trace", "--repo", repository.path, ...flags])).stdout);
  expect([sarifErrors(log), log.runs[0].results.length]).toEqual([null, 2]);
});

test("the page's witness blocks its example, through the hook", async () => {
  using folder = tempFolder();
  cpSync(example("."), folder.join("examples/trace"), { recursive: true });
  const { status, stdout } = await runExample("docs/trace.md", "Try it", folder.path, GIT_ENVIRONMENT);
  expect([status, stdout]).toEqual([1, expect.stringContaining("(1 blocking)")]);
});
