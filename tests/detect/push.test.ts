/** The example hook, run by git itself against a remote on this disk. */
import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { ASSAY, execute } from "../support/assay.ts";
import { GIT_ENVIRONMENT, scratchRepository } from "../support/repository.ts";
import { tempFolder } from "../support/temp.ts";
import { example, SAFE, UNSAFE } from "./project.ts";

/** A checkout whose `main` and `old` are on its remote. `flags` follow the hook's own. */
function withHook(flags: string) {
  const repository = scratchRepository({ "reports.js": SAFE });
  const outside = tempFolder();
  repository.git("init", "--quiet", "--bare", outside.join("remote.git"));
  repository.git("remote", "add", "origin", outside.join("remote.git"));
  repository.git("push", "--quiet", "origin", "main", "main:old");
  outside.write("assay", `#!/bin/sh\nexec '${ASSAY.join("' '")}' "$@"\n`, 0o755);
  const hook = readFileSync(example("pre-push"), "utf8").replace(" -- ", ` --deadline 50000 ${flags} -- `);
  repository.write(".git/hooks/pre-push", hook, 0o755);
  const env = { ...GIT_ENVIRONMENT, PATH: `${outside.path}:${process.env.PATH}` };
  return {
    ...repository,
    push: (...refs: string[]) => execute(["git", "push", "--quiet", "origin", ...refs], { cwd: repository.path, env }),
    pushed: () => repository.git("-C", outside.join("remote.git"), "rev-parse", "main"),
    [Symbol.dispose]() {
      for (const each of [repository, outside]) each[Symbol.dispose]();
    },
  };
}

const headlines = (text: string): string[] => text.split("\n").filter((line) => line.startsWith("refs/"));

test.concurrent("an update, a new branch, a tag and a deletion: a claim is shown, and the push goes on", async () => {
  using checkout = withHook("");
  const base = checkout.pushed().slice(0, 12);
  checkout.git("tag", "--annotate", "--message", "First", "v1");
  const head = checkout.commit({ "reports.js": UNSAFE });
  const { status, stdout } = await checkout.push("main", "main:topic", "v1", ":old");
  const found = `${base}..${head.slice(0, 12)}: 1 unguarded operation, 0 undecided, 0 files not checked`;
  expect(headlines(stdout).sort()).toEqual([
    `refs/heads/main ${found}`,
    "refs/heads/old: nothing to check: it is being deleted",
    `refs/heads/topic ${found}`,
    "refs/tags/v1: nothing to check: the remote has this commit already",
  ]);
  expect([status, checkout.pushed()]).toEqual([0, head]);
});

test.concurrent("a blocking verdict stops the push, even if its time cannot be recorded", async () => {
  using checkout = withHook(`--witness '${example("witness.json")}' --record reports.js/timings`);
  const before = checkout.pushed();
  checkout.commit({ "reports.js": UNSAFE });
  const { status, stdout } = await checkout.push("main");
  expect(stdout).toContain("1 unguarded operation (1 blocking)");
  expect([status, checkout.pushed()]).toEqual([1, before]);
});

test.concurrent.each([
  ["--deadline 1000 --witness endless.json", 0],
  ["--deadline 0 --stop-on undecided", 1],
])("with %s, the ref is unchecked", async (flags, status) => {
  using checkout = withHook(flags);
  const command = ["/bin/sh", "-c", "while :; do :; done"];
  const endless = { schema: "assay.trace-extension/v1", role: "witness", name: "endless", command, timeoutMs: 50_000 };
  checkout.commit({ "reports.js": UNSAFE, "endless.json": JSON.stringify(endless) });
  expect(await checkout.push("main")).toMatchObject({
    status,
    stdout: "refs/heads/main: UNCHECKED: the deadline passed before it was done\n",
  });
});
