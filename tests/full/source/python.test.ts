/** Execution is the referee: the fixture programs run under `sys.setprofile`, and their expectations must agree. */
import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { observe } from "../../../scripts/dev/referee/python-profile.ts";
import { PROGRAMS } from "../../source/python/programs.ts";
import { PRELUDE, TRICKS } from "../../source/python/tricks.ts";
import { analyse, expectationsIn } from "../../support/source.ts";
import { tempFolder } from "../../support/temp.ts";

const PROFILER = join(import.meta.dir, "../../../scripts/dev/referee/python-profile.py");

test.each(Object.entries(PROGRAMS))("%s", async (_, files) => {
  using folder = tempFolder(files);
  const env = {
    PATH: process.env.PATH,
    HOME: process.env.HOME,
    PYTHONPATH: folder.join(".venv/lib/python3.11/site-packages"),
  };
  const run = Bun.spawnSync(["python3", PROFILER, folder.join("ran"), folder.join("main.py")], { env });
  expect(run.stderr.toString()).toBe("");

  const { functions } = await analyse(files, { entries: ["main.py"] });
  const ran = observe(folder.path, functions, readFileSync(folder.join("ran"), "utf8")).filter((each) => each.ran);
  expect(ran.filter(({ outcome }) => outcome === "present_unreached")).toEqual([]);
  const idle = expectationsIn(files).filter(
    ({ file, line }) => !ran.some((each) => each.file === file && each.line === line),
  );
  expect(idle.filter(({ outcome }) => outcome !== "present_unreached")).toEqual([]);
});

test.each(TRICKS)("%j does call its function", (code) => {
  const counting = PRELUDE.replace(": pass", ': print("hit")');
  expect(Bun.spawnSync(["python3", "-c", `${counting}${code}\n`]).stdout.toString()).toContain("hit");
});
