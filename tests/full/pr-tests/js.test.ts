/** The compiled driver under each JavaScript runner that Assay does not itself need. */
import { expect, test } from "bun:test";
import { join } from "node:path";
import { ROOT } from "../../support/assay.ts";
import { BROKEN_MODULE, driverProject, jsModule, jsProject } from "../../support/pr-tests.ts";

const PACKAGES = ["--dependencies", join(ROOT, "tests/fixtures/js-runners/node_modules")];

const RUNNERS = [
  { runner: "node", header: 'import { test } from "node:test";', manifest: {}, flags: [] },
  { runner: "vitest", header: 'import { test } from "vitest";', manifest: { vitest: "*" }, flags: PACKAGES },
  { runner: "jest", header: "", manifest: { jest: "*" }, flags: PACKAGES },
];

test.each(RUNNERS)("$runner goes from a freeze to a narrowed run", async ({ runner, header, manifest, flags }) => {
  const files = {
    ...jsProject(header),
    ".gitignore": "node_modules\n",
    "package.json": JSON.stringify({ type: "module", devDependencies: manifest }),
  };
  const environment = runner === "jest" ? { NODE_OPTIONS: "--experimental-vm-modules" } : {};
  const profile = { runner, environment, policy: { rows: 1, informative: 1 } };
  using project = driverProject(files, profile, { compiled: true, flags });
  project.repository.commit({ "b.js": jsModule(1) });
  for (const args of [["freeze", "--inject"], ["shadow"], ["qualify"]] as const)
    expect(await project.campaign(...args)).toMatchObject({ status: 0 });
  expect(await project.run(...project.pullRequest({ "a.js": BROKEN_MODULE }), ...project.pins())).toMatchObject({
    status: 1,
    json: { scope: "narrowed", counts: { tested: 2 }, results: [{ unit: "a.test.js", result: "failed" }] },
  });
});
