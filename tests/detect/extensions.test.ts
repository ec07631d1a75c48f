/** Only a differential witness blocks, and a judge changes nothing. The examples are run as they ship. */
import { expect, test } from "bun:test";
import { statusOf } from "../../lib/detect/summary.ts";
import { type TempFolder, tempFolder } from "../support/temp.ts";
import { changed, example, traced, UNSURE } from "./project.ts";

/** Declares a shell script as an extension. */
function declare(folder: TempFolder, role: string, script: string, more = {}): string[] {
  const command = ["/bin/sh", "-c", script];
  const declaration = { schema: "assay.trace-extension/v1", role, name: role, command, timeoutMs: 20_000, ...more };
  return [folder.write(`${role}.json`, JSON.stringify(declaration))];
}

const SHOWN = `echo '{"shown": true}'`;

test.concurrent("the example witness shows the defect at head and not at base, and that blocks", async () => {
  using repository = changed();
  using folder = tempFolder();
  const { report } = await traced(repository.path, { witness: [example("witness.json")], output: folder.join("out") });
  expect(report.operations).toMatchObject([
    { verdict: "blocking", demonstrations: [{ head: { outcome: "shown" }, base: { outcome: "not-shown" } }] },
  ]);
  expect(report.operations[0].trace).toEqual((await traced(repository.path)).report.operations[0].trace);
  expect(repository.git("status", "--porcelain")).toBe("");
});

test.concurrent.each([
  ["shows it at both", SHOWN, {}, 1],
  ["shows it at neither", `echo '{"shown": false}'`, {}, 1],
  ["crashes at the base", `test -f added.txt && ${SHOWN}`, {}, 4],
  ["gives no reply", "echo yes", {}, 4],
  ["never ends", "while :; do :; done", { timeoutMs: 50 }, 4],
  ["is for another family", "exit 1", { families: ["ssrf"] }, 1],
])("a witness that %s does not block", async (_, script, more, status) => {
  using repository = changed();
  repository.commit({ "added.txt": "" });
  using folder = tempFolder();
  const { report } = await traced(repository.path, {
    base: "HEAD~2",
    witness: declare(folder, "witness", script, more),
  });
  expect([report.operations.map(({ verdict }) => verdict), statusOf(report, "finding")]).toEqual([
    ["advisory"],
    status,
  ]);
});

test.concurrent("the example judge is asked about the indeterminate trace alone", async () => {
  using repository = changed();
  repository.commit({ "unsure.js": UNSURE });
  const { report } = await traced(repository.path, { base: "HEAD~2", judge: [example("judge.json")] });
  expect(report.operations).toMatchObject([
    { file: "reports.js", verdict: "advisory", opinions: undefined },
    { file: "unsure.js", verdict: "undecided", opinions: [{ name: "by-provenance", leaning: "unsure" }] },
  ]);
});

test.concurrent.each([
  ['{"leaning": "likely-safe", "rationale": ""}', 3],
  ['{"leaning": "likely-defect", "rationale": ""}', 3],
  ['{"leaning": "unsure", "rationale": "", "verdict": "clear"}', 4],
])("after the opinion %s, the operation is still undecided", async (reply, status) => {
  using repository = changed({ "reports.js": UNSURE });
  using folder = tempFolder();
  const { report } = await traced(repository.path, { judge: declare(folder, "judge", `echo '${reply}'`) });
  expect(report.operations).toMatchObject([{ judgment: "indeterminate", verdict: "undecided" }]);
  expect(statusOf(report, "undecided")).toBe(status);
});

test("one program cannot be both, and none takes the other's role", async () => {
  using repository = changed();
  using folder = tempFolder();
  const [witness, judge] = [declare(folder, "witness", SHOWN), declare(folder, "judge", SHOWN)];
  const refusal = (options: object) => traced(repository.path, options).catch(({ code }) => code);
  expect(await refusal({ witness, judge })).toBe("judge-is-witness");
  expect(await refusal({ witness: judge })).toBe("wrong-role");
});
