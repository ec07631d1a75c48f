/** Bundles against outside tools, and the docs' examples as a new user would type them. */
import { expect, test } from "bun:test";
import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { toOpenVex } from "../../lib/reach/openvex.ts";
import { COHORTS } from "../bench/samples.ts";
import { CLAIMS } from "../reach/claims.ts";
import { DIST, distAssay, execute } from "../support/assay.ts";
import { NOT_HOSTED } from "../support/bench-project.ts";
import { runExample } from "../support/data.ts";
import { scratchRepository } from "../support/repository.ts";
import { openVexErrors } from "../support/schemas.ts";
import { tempFolder } from "../support/temp.ts";

async function bench(cwd: string, runner: string) {
  const { stdout, stderr } = await distAssay(["bench", "--format", "json"], {
    cwd,
    env: { ...NOT_HOSTED, RUNNER_TEMP: runner },
  });
  if (!stdout) throw new Error(stderr);
  return JSON.parse(stdout);
}

test("sha256sum passes a bundle, and cosign verifies one that openssl sealed", async () => {
  using folder = tempFolder();
  const { bundle } = await bench(folder.path, folder.path);
  expect(await runExample("docs/evidence.md", "Sealing", folder.path, { BUNDLE: bundle })).toMatchObject({ status: 0 });
  const outside = () => runExample("docs/evidence.md", "Checking without Assay", folder.path, { BUNDLE: bundle });
  expect(await outside()).toMatchObject({ status: 0, stderr: expect.stringContaining("Verified OK") });

  await execute(["sh", "-c", "openssl genpkey -algorithm ed25519 | openssl pkey -pubout -out my.pub"], {
    cwd: folder.path,
  });
  expect((await outside()).status).not.toBe(0);
});

test("the sidecar's export, and every kind of statement, fit OpenVEX's schema", async () => {
  using folder = tempFolder();
  const { bundle } = await bench(folder.path, folder.path);
  const every = toOpenVex({ author: "a", timestamp: "2030-01-02T03:04:05Z", claims: CLAIMS.map(([, claim]) => claim) });
  for (const document of [every, JSON.parse(readFileSync(join(bundle, "sidecar.openvex.json"), "utf8"))]) {
    expect(openVexErrors(document)).toBeNull();
  }
  expect(openVexErrors({ ...every, statements: [] })).not.toBeNull();
});

test("the objdump script of the docs is benchmarked beside Assay, and its unsafe suppressions show", async () => {
  using repository = scratchRepository({ "README.md": "Someone else's analyzer." });
  using runner = tempFolder();
  const { status, stdout } = await runExample("docs/analyzers.md", "A worked example", repository.path, {
    RUNNER_TEMP: runner.path,
  });
  expect([status, stdout]).toEqual([1, expect.stringContaining("Decision: rejected")]);
  const compared = await distAssay(["bench", "compare", stdout.match(/^Bundle: (.*)$/m)[1], "--format", "json"]);
  const [own, direct] = JSON.parse(compared.stdout).tables[0];
  expect(own.unsafe).toEqual([]);
  expect(direct.unsafe.map(({ sampleId }) => sampleId)).toEqual(
    expect.arrayContaining(["gt-0002", "gt-0004", "gt-0008", "gt-0010"]),
  );
  expect(direct.measurement.rates.recall.k).toBeGreaterThan(2);
});

test("assay reach, bound as an outside command, gives the built-in answers and passes the sidecar", async () => {
  using folder = tempFolder();
  await distAssay(["bench", "init", "--all-samples", "project"], { cwd: folder.path });
  const of = (...languages: string[]) => COHORTS.filter(({ language }) => languages.includes(language));
  const kinds = [
    ["outside-native", of("native"), ["--root", "{fixture}", "--assume", "system-boundary"]],
    ["outside-source", of("javascript", "python", "go"), ["--mode", "{mode}", "--tags", "linux,amd64"]],
    ["outside-bytecode", of("jvm", "dotnet"), ["--mode", "{mode}"]],
  ] as const;
  for (const [name, cohorts, flags] of kinds) {
    const command = JSON.stringify([DIST, "reach", "{target}", "--sink", "{sink}", ...flags, "--format", "json"]);
    const ids = JSON.stringify(cohorts.map(({ id }) => id));
    appendFileSync(
      folder.join("project/assay.toml"),
      `\n[[binding]]\nname = "${name}"\ncohorts = ${ids}\ncommand = ${command}\n`,
    );
  }
  const { decision, samples, sidecar } = await bench(folder.join("project"), folder.path);
  const isOutside = ({ binding }): boolean => binding !== "assay";
  const verdicts = (rows) =>
    rows.map(({ sampleId, verdict, suppression }) => `${sampleId} ${verdict} ${suppression}`).sort();
  expect(decision).toBe("held");
  expect(verdicts(samples.filter(isOutside))).toEqual(verdicts(samples.filter((row) => !isOutside(row))));
  expect(sidecar.filter((control) => isOutside(control) && control.conforms)).toHaveLength(sidecar.length / 2);
});
