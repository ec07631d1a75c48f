/** A project, baseline, capture, bundle and results file, as Assay 0.1.0 stored them before it took source fixtures. */
import { expect, test } from "bun:test";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { assay, ROOT } from "../support/assay.ts";
import { NOT_HOSTED } from "../support/bench-project.ts";
import { tempFolder } from "../support/temp.ts";

const STORED = join(ROOT, "tests/fixtures/stored/bench-0.1.0");
const UNCHANGED = { shared: 2, new: [], changed: [], removed: [] };

async function inCopy(...args: string[]) {
  using folder = tempFolder();
  cpSync(STORED, folder.path, { recursive: true });
  // On the hardware that it names, the stored time would be a limit.
  const results = readFileSync(folder.join("results.json"), "utf8");
  folder.write("results.json", results.replaceAll("AMD EPYC", "Another processor"));
  const env = { ...NOT_HOSTED, RUNNER_TEMP: folder.path };
  const { status, stdout } = await assay([...args, "--format", "json"], { cwd: folder.join("project"), env });
  expect(status).toBe(0);
  return JSON.parse(stdout);
}

test("its project holds against its baseline, with a native cohort whose mode is called semantic", async () => {
  const { decision, baseline, samples, sidecar } = await inCopy("bench");
  expect([decision, sidecar[0].conforms]).toEqual(["held", true]);
  expect(baseline).toMatchObject({ ...UNCHANGED, moved: [] });
  expect(samples.map(({ binding, verdict }) => `${binding} ${verdict}`)).toEqual([
    "assay correct",
    "assay correct",
    "peer correct",
    "peer false-positive",
  ]);
});

test("its bundle replays, and is of the same population as a run today", async () => {
  const [stored, today] = await Promise.all([inCopy("bench", "report", "--results", "../bundle"), inCopy("bench")]);
  const populations = ({ bindings }) => bindings.map(({ measurement }) => measurement.population);
  expect(populations(stored)).toEqual(populations(today));
  expect((await assay(["verify", join(STORED, "bundle")])).stdout).toMatch(/^consistent +yes/m);
});

test("its results file is still a baseline for bench run", async () => {
  const { baseline, regressions } = await inCopy("bench", "run", "--corpus", "corpus", "--baseline", "../results.json");
  expect(baseline).toMatchObject(UNCHANGED);
  expect(regressions).toEqual([]);
});
