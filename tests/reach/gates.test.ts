/** Gates and dead branches as the command reports them. tests/full/gates holds the analysis to execution. */
import { expect, test } from "bun:test";
import { ReachReport } from "../../lib/reach/documents.ts";
import { assay } from "../support/assay.ts";
import { tempFolder } from "../support/temp.ts";
import { sample, withString } from "./samples.ts";

const ROOT_ONLY = sample("guarded/gt-0015/program");
const FILES = {
  impossible: sample("guarded/gt-0012/program"),
  setting: sample("guarded/gt-0014/program"),
  root: ROOT_ONLY,
  // An import that no fact names.
  licensed: withString(ROOT_ONLY, "geteuid", "license"),
  cgi: withString(sample("guarded/gt-0014/program"), "RECORD_FIELDS", "HTTP_X_FIELDS"),
};

async function ask(program, ...flags) {
  using folder = tempFolder(FILES);
  const common = ["--sink", "store_field", "--assume", "system-boundary", "--format", "json"];
  const { status, stdout, stderr } = await assay(["reach", program, ...common, ...flags], { cwd: folder.path });
  const result = stdout && ReachReport.parse(JSON.parse(stdout)).results[0];
  return { status, stderr, ...result, codes: result.reasons?.map(({ code }) => code) };
}

test.concurrent("a gated sink is a finding, with its gate's kind, source and place", async () => {
  const { status, outcome, coverage, codes, trace } = await ask("setting", "--fail-on", "finding");
  expect([status, outcome, coverage]).toEqual([1, "conditionally_reachable", "complete"]);
  expect(codes).toEqual(["config-disabled", "may-be-inlined"]);
  const place = { function: "parse_record", object: "setting", address: "0x11d3" };
  expect(trace.guards).toEqual([
    { kind: "config-disabled", effect: "branches", source: 'getenv("RECORD_FIELDS")', ...place },
  ]);
});

test.concurrent("a variable that carries a request is ordinary input", async () => {
  expect((await ask("cgi")).outcome).toBe("reachable");
});

test.concurrent("a dead branch clears a name only if it has no other copy", async () => {
  expect(await ask("impossible")).toMatchObject({ status: 3, codes: ["may-be-inlined", "dead-branch"] });
  const { status, codes, trace } = await ask("impossible", "--assume", "no-inlined-copies");
  expect([status, codes]).toEqual([0, ["dead-branch"]]);
  expect(trace.assumptions.map(({ code }) => code)).toContain("calling-convention");
});

test.concurrent("a check of one's own counts once declared, with its polarity, and changes the digest", async () => {
  const [plain, passing, failing] = await Promise.all(
    [[], ["--gate", "Privilege, zero=license"], ["--gate", "license"]].map((flags) => ask("licensed", ...flags)),
  );
  expect([plain.outcome, failing.outcome]).toEqual(["reachable", "reachable"]);
  expect(passing.trace.guards).toMatchObject([{ kind: "privilege-gate", source: "license" }]);
  expect(passing.trace.digests.configuration).not.toBe(plain.trace.digests.configuration);
});

test.concurrent.each([
  ["admin=parse_record", "KIND is one of auth, privilege, config"],
  ["auth=", "is not of the form"],
  ["parse_recrod", "Did you mean parse_record"],
])("--gate %s is refused", async (gate, message) => {
  const { status, stderr } = await ask("root", "--gate", gate);
  expect(status).toBe(2);
  expect(stderr).toContain(message);
});
