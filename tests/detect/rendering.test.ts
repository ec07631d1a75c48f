/** Text and SARIF for a report with a claim, an undecided operation and unread files, all awkwardly named. */
import { beforeAll, expect, test } from "bun:test";
import type { TraceReport } from "../../lib/detect/documents.ts";
import { statusOf } from "../../lib/detect/summary.ts";
import { renderTrace } from "../../lib/report/trace.ts";
import { changed, traced, UNSAFE, UNSURE } from "./project.ts";

const FILE = "my app/{é}#1.js";
let report: TraceReport;

beforeAll(async () => {
  const others = Object.fromEntries([1, 2, 3, 4, 5, 6, 7].map((n) => [`tool${n}.go`, `package p${n}`]));
  const hostile = UNSAFE.replace('"listed"));', '"listed")); // \x1b[2J\u202e').replaceAll("\n", "\r\n");
  using repository = changed({ [FILE]: hostile, "unsure.js": UNSURE, ...others });
  ({ report } = await traced(repository.path));
});

test("source lines stay text in a terminal", () => {
  const text = renderTrace(report, { format: "text" });
  expect(text).toContain('"listed")); // \\u001b[2J\\u202e\n');
  expect(text.replaceAll("\n", "")).not.toMatch(/\p{Cc}/u);
});

test("a long list is counted, and --verbose names the rest", () => {
  expect(renderTrace(report, { format: "text" })).toContain("and 2 more");
  expect(renderTrace(report, { format: "text", verbose: true })).toContain("tool7.go");
});

test("unread source alone is undecided, not clean", () => {
  const quiet = { ...report, operations: [] };
  expect([statusOf(quiet, "undecided"), statusOf(quiet, "finding")]).toEqual([3, 0]);
});

test("SARIF has a code flow that ends at the claim, an open result, and a notification for each unread file", () => {
  const [{ tool, results, invocations }] = JSON.parse(renderTrace(report, { format: "sarif" })).runs;
  expect(results).toMatchObject([
    { kind: "fail", level: "warning" },
    { kind: "open", level: "none" },
  ]);
  const [{ ruleIndex, locations, codeFlows }] = results;
  expect(tool.driver.rules[ruleIndex].id).toBe("command-injection");
  expect(locations[0].physicalLocation).toEqual({
    artifactLocation: { uri: "my%20app/%7B%C3%A9%7D%231.js", uriBaseId: "SRCROOT" },
    region: { startLine: 5 },
  });
  expect(codeFlows[0].threadFlows[0].locations.at(-1).location).toMatchObject(locations[0]);
  expect(invocations[0].toolExecutionNotifications).toHaveLength(7);
});
