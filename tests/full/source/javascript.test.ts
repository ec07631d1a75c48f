/** Execution is the referee: the fixture programs run under Node with V8's coverage, and the analysis must agree. */
import { expect, test } from "bun:test";
import { observe } from "../../../scripts/dev/referee/v8-coverage.ts";
import { LOADS } from "../../source/javascript/loads.ts";
import { entryOf, PROGRAMS } from "../../source/javascript/programs.ts";
import { PRELUDE, TRICKS } from "../../source/javascript/tricks.ts";
import { analyse, expectationsIn } from "../../support/source.ts";
import { tempFolder } from "../../support/temp.ts";

/** The functions that ran. None of them may be called unreached. */
async function run(files, entry) {
  using folder = tempFolder(files);
  using coverage = tempFolder();
  const env = { PATH: process.env.PATH, NODE_V8_COVERAGE: coverage.path, NODE_NO_WARNINGS: "1" };
  const { stderr, exitCode } = Bun.spawnSync(["node", entry], { cwd: folder.path, env });
  expect([stderr.toString(), exitCode]).toEqual(["", 0]);

  const { functions } = await analyse(files, { entries: [entry] });
  const { observed, unlisted } = observe(folder.path, functions, coverage.path);
  const ran = observed.filter((each) => each.ran);
  expect(unlisted).toEqual([]);
  expect(ran.filter(({ outcome }) => outcome === "present_unreached")).toEqual([]);
  return ran;
}

test.each(TRICKS)("%s", async (code) => {
  expect(await run({ "main.js": `${PRELUDE}${code}\n` }, "main.js")).toContainEqual(
    expect.objectContaining({ name: "hit", line: 1 }),
  );
});

test.each(LOADS)("%s runs %s", async (_, file, entry, files) => {
  expect(await run(files, entry)).toContainEqual(expect.objectContaining({ name: "hit", file }));
});

test.each(Object.entries(PROGRAMS))("%s", async (_, files) => {
  const ran = await run(files, entryOf(files));
  const idle = expectationsIn(files).filter(
    ({ file, line }) => !ran.some((each) => each.file === file && each.line === line),
  );
  expect(idle.filter(({ outcome }) => outcome !== "present_unreached")).toEqual([]);
});
