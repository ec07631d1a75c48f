/** Replies in JSON and SARIF, read as answers. */
import { expect, test } from "bun:test";
import { answerOf } from "../../lib/bench/bindings/reply.ts";
import { thrownBy } from "../support/errors.ts";
import { PROOF } from "./fixtures.ts";

const fixture = { target: "bin/program", files: new Map(), digest: PROOF };
const question = { fixture, sink: "0x1130", name: "ns::sink", object: "program", address: "0x1130" };

const read = (format, reply) =>
  answerOf(
    { ending: { kind: "exited", code: 0 }, reply: JSON.stringify(reply) },
    question,
    { exits: [0], format },
    { "/home/me": "{project}" },
  );
const json = (...results) => read("json", { results });
const sarif = (results, more = {}) =>
  read("sarif", { version: "2.1.0", runs: [{ tool: { driver: { name: "t" } }, results, ...more }] });
const at = (name: string) => ({ logicalLocations: [{ fullyQualifiedName: name }] });
const flow = (...names: string[]) => [{ threadFlows: [{ locations: names.map((name) => ({ location: at(name) })) }] }];

test.each(["0x1130", "0X01130", "program:0x1130", "ns::sink", "void ns::sink(char*)", "program:ns::sink"])(
  "%s names the sink",
  (sink) => {
    expect(json({ sink, outcome: "absent" })).toMatchObject({ outcome: "absent", coverage: "complete" });
  },
);

test.each(["0x1131", "other.so:0x1130", "sink", "other.so:ns::sink"])("%s does not", (sink) => {
  expect(json({ sink, outcome: "absent" })).toMatchObject({
    outcome: "no_analysis",
    reasons: [{ code: "not-answered" }],
  });
});

test("a reply that contradicts itself is unparsable", () => {
  expect(
    thrownBy(() => json({ sink: "0x1130", outcome: "absent" }, { sink: "ns::sink", outcome: "reachable" })).code,
  ).toBe("unparsable");
});

test("folders of the machine become placeholders, and lone surrogates become text", () => {
  const { reasons } = json({
    sink: "0x1130",
    outcome: "no_analysis",
    reasons: ["in\n/home/me/a.c, not /home/mean or x/home/me \ud800"],
  });
  expect(reasons[0]?.message).toBe("in\n{project}/a.c, not /home/mean or x/home/me \ufffd");
});

test.each([
  ["no result", [], "no_analysis"],
  ["a result about another function", [{ locations: [at("other")] }], "no_analysis"],
  ["a flow that only passes through it", [{ codeFlows: flow("ns::sink", "other") }], "no_analysis"],
  ["a result that is gone", [{ locations: [at("ns::sink")], baselineState: "absent" }], "no_analysis"],
  ["a finding", [{ locations: [at("ns::sink")] }], "reachable"],
  [
    "a finding by address",
    [{ locations: [{ physicalLocation: { address: { absoluteAddress: 0x1130 } } }] }],
    "reachable",
  ],
  ["a suppressed finding", [{ locations: [at("ns::sink")], suppressions: [{ kind: "external" }] }], "reachable"],
  ["an open question", [{ kind: "open", locations: [at("ns::sink")] }], "conditionally_reachable"],
  ["a pass", [{ kind: "pass", locations: [at("ns::sink")] }], "present_unreached"],
  [
    "a pass and a finding",
    [{ kind: "pass", locations: [at("ns::sink")] }, { locations: [at("ns::sink")] }],
    "reachable",
  ],
  ["a stated outcome", [{ properties: { sink: "0x1130", outcome: "absent" } }], "absent"],
])("SARIF with %s", (_, results, outcome) => {
  expect(sarif(results).outcome).toBe(outcome);
});

test("a code flow is the witness, with shared locations looked up", () => {
  const codeFlows = flow("main", "main", "parse");
  codeFlows[0].threadFlows[0].locations.push({ location: { logicalLocations: [{ index: 0 }] } });
  const { hops } = sarif([{ codeFlows }], { logicalLocations: [{ name: "sink", fullyQualifiedName: "ns::sink" }] });
  expect(hops.map((hop) => hop.function)).toEqual(["main", "parse", "ns::sink"]);
});

test("a log of a failed run is a crash, whatever it holds", () => {
  const failed = () =>
    sarif([{ kind: "pass", locations: [at("ns::sink")] }], { invocations: [{ executionSuccessful: false }] });
  expect(thrownBy(failed).code).toBe("crashed");
});

test.each([
  [[true], "reachable"],
  [[false], "present_unreached"],
  [[false, true], "reachable"],
  [[false, undefined], "no_analysis"],
  [[], "no_analysis"],
])("osv-scanner's groups, called %j, are %s", (called, outcome) => {
  const groups = called.map((each) => (each === undefined ? {} : { experimental_analysis: { id: { called: each } } }));
  expect(read("osv-scanner", { results: [{ packages: [{ groups }] }] }).outcome).toBe(outcome);
});

test("a Semgrep match is a finding with no path, no match is no proof, and an error is a crash", () => {
  const match = (line: number) => ({ path: "main.go", start: { line } });
  expect(read("semgrep", { results: [match(9), match(3)], errors: [{ level: "warn" }] })).toMatchObject({
    outcome: "reachable",
    hops: [],
    reasons: [{ message: "main.go:3" }, { message: "main.go:9" }],
  });
  expect(read("semgrep", { results: [], errors: [] }).outcome).toBe("no_analysis");
  expect(thrownBy(() => read("semgrep", { results: [], errors: [{ level: "error" }] })).code).toBe("crashed");
  expect(thrownBy(() => read("semgrep", { results: [] })).code).toBe("unparsable");
});
