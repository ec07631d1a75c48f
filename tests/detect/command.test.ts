/** Transcripts of `assay trace`. After a deliberate change, renew them with `bun test --update-snapshots`. */
import { afterAll, beforeAll, expect, test } from "bun:test";
import { TraceReport } from "../../lib/detect/documents.ts";
import { assay } from "../support/assay.ts";
import { changed, PACK, UNSAFE, UNSURE } from "./project.ts";

const repository = changed({ "reports.js": UNSAFE, "unsure.js": UNSURE, "tool.go": "package main\n" });
repository.write("bad.json", JSON.stringify({ ...PACK, cwe: 90, operations: [{}] }));
afterAll(() => repository[Symbol.dispose]());

const run = (line: string) => assay(line.split(" "), { cwd: repository.path });

const LINES = [
  "trace --base HEAD~1",
  "trace --head HEAD~1 --all --family ssrf",
  "trace --head HEAD",
  "trace --base HEAD~2",
  "trace --all --repo nowhere",
  "trace --all --pack bad.json",
];
const transcripts = new Map<string, string>();

beforeAll(() =>
  Promise.all(
    LINES.map(async (line) => {
      const { status, stdout, stderr } = await run(line);
      transcripts.set(line, `${stdout}${stderr.replace(/[\d.]+ ms/, "… ms")}exit ${status}`);
    }),
  ),
);

test.each(LINES)("assay %s", (line) => {
  expect(transcripts.get(line)).toMatchSnapshot();
});

test("a base that is the head says that uncommitted work was not judged", async () => {
  const { status, stderr } = await run("trace --base HEAD");
  expect([status, stderr]).toEqual([0, expect.stringContaining("Uncommitted changes are not read")]);
});

test("JSON is the bundle's report, which verifies, and gives a budget that a later reply can fail", async () => {
  const first = await run("trace --base HEAD~1 --format json --output evidence");
  expect([first.status, first.stdout]).toEqual([1, await Bun.file(repository.join("evidence/report.json")).text()]);
  expect(TraceReport.parse(JSON.parse(first.stdout)).coverage.operations.unguarded).toBe(1);

  const [verified, budget] = await Promise.all([
    run("verify evidence --rerun --format json"),
    run("trace budget evidence --workload example --limit small=0 --format json"),
  ]);
  expect(JSON.parse(verified.stdout)).toMatchObject({ consistent: true, reproduced: true });
  repository.write("budget.json", budget.stdout);
  const late = await run("trace --base HEAD~1 --family ssrf --fail-on finding --budget budget.json");
  expect(late).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/failed {2}budget \(small\): \w+\.\.\w+ took/),
  });
});
