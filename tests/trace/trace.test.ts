import { expect, test } from "bun:test";
import { digestBytes } from "../../lib/evidence/digest.ts";
import { type Hop, TRACE_SCHEMA, Trace } from "../../lib/trace/trace.ts";
import { Outcome, suppresses } from "../../lib/trace/vocabulary.ts";

const digest = digestBytes("");
const reason = { code: "why", message: "Because." };
const hop: Hop = { function: "main", object: "app", address: "0x1000", target: "complete", via: "entry" };

const PATH: Trace = {
  schema: TRACE_SCHEMA,
  job: "reach",
  judgment: "unguarded",
  entry: { kind: "program", function: "main", object: "app", address: "0x1000" },
  hops: [hop],
  operation: { kind: "execute", resource: "main", authority: "process" },
  witnesses: [],
  guards: [],
  reasons: [],
  digests: { analyzer: digest, facts: digest, configuration: digest, target: digest, input: digest },
};
const NO_PATH = { entry: null, hops: [] };

const problems = (changes: object): string[] =>
  Trace.safeParse({ ...PATH, ...changes }).error?.issues.map(({ message }) => message) ?? [];

test("each judgment has a valid form", () => {
  expect(Trace.parse(PATH)).toEqual(PATH);
  expect(problems({ ...NO_PATH, judgment: "discharged", assumptions: [reason] })).toEqual([]);
  expect(problems({ ...NO_PATH, judgment: "indeterminate", reasons: [reason] })).toEqual([]);
});

test("a discharged trace, and no other, lists its assumptions", () => {
  for (const changes of [{ ...NO_PATH, judgment: "discharged" }, { assumptions: [] }]) {
    expect(problems(changes)).toEqual([expect.stringContaining("assumptions")]);
  }
});

test("an indeterminate trace names its reasons", () => {
  expect(problems({ judgment: "indeterminate" })).toEqual([expect.stringContaining("reasons")]);
});

test("an unguarded trace is a path of exact hops", () => {
  for (const hops of [[], [hop, { ...hop, target: "incomplete" }], [hop, { ...hop, target: "unresolved" }]]) {
    expect(problems({ hops })).toEqual([expect.stringContaining("exact hops")]);
  }
});

test("a hop is placed in an object or in a file", () => {
  const unplaced = { function: "main", target: "complete", via: "entry" };
  expect(problems({ hops: [{ ...unplaced, file: "a.ts", line: 1 }] })).toEqual([]);
  for (const place of [{}, { file: "a.ts", line: 0 }, { object: "app", line: 1 }, { object: "app", address: "0xA" }]) {
    expect(problems({ hops: [{ ...unplaced, ...place }] })).not.toEqual([]);
  }
});

test("another version or job is refused", () => {
  expect(problems({ schema: "assay.trace/v0" })).toHaveLength(1);
  expect(problems({ job: "other" })).toHaveLength(1);
});

test("only the two proven outcomes suppress a finding", () => {
  expect(Outcome.options.filter(suppresses)).toEqual(["present_unreached", "absent"]);
});
