/** The compiled `assay trace`: the examples of its page, and its SARIF against the OASIS schema. */
import { expect, test } from "bun:test";
import { cpSync, readFileSync } from "node:fs";
import Ajv from "ajv";
import addFormats from "ajv-formats";
import { changed, example, UNSAFE, UNSURE } from "../detect/project.ts";
import { distAssay } from "../support/assay.ts";
import { runExample, testData } from "../support/data.ts";
import { GIT_ENVIRONMENT } from "../support/repository.ts";
import { tempFolder } from "../support/temp.ts";

test("SARIF fits the published schema", async () => {
  using repository = changed({ "my app/{é}#1.js": UNSAFE, "unsure.js": UNSURE, "tool.go": "package main\n" });
  const flags = ["--base", "HEAD~1", "--judge", example("judge.json"), "--format", "sarif"];
  const log = JSON.parse((await distAssay(["trace", "--repo", repository.path, ...flags])).stdout);
  // The schema is of draft 4, which differs here in these two keywords alone.
  const {
    $schema: _,
    id: __,
    ...schema
  } = JSON.parse(readFileSync(testData("standards/sarif/sarif-schema-2.1.0.json"), "utf8"));
  const validate = addFormats(new Ajv({ strict: false, unicodeRegExp: false })).compile(schema);
  expect([validate(log), validate.errors, log.runs[0].results.length]).toEqual([true, null, 2]);
});

test("the page's witness blocks its example, through the hook", async () => {
  using folder = tempFolder();
  cpSync(example("."), folder.join("examples/trace"), { recursive: true });
  const { status, stdout } = await runExample("docs/trace.md", "Try it", folder.path, GIT_ENVIRONMENT);
  expect([status, stdout]).toEqual([1, expect.stringContaining("(1 blocking)")]);
});
