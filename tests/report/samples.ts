/**
 * Bundles of any size in which everything goes wrong at least once. Each takes a stored bundle, replaces its
 * observations with made-up ones, and lets its job derive the rest, so it replays. `name` is set into every name.
 */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as bench from "../../lib/bench/lifecycle/bundle.ts";
import { checkpointOf } from "../../lib/bench/lifecycle/checkpoint.ts";
import { derive } from "../../lib/bench/lifecycle/report.ts";
import * as admission from "../../lib/detect/admission/bundle.ts";
import { reportOf as admissionReport } from "../../lib/detect/admission/score.ts";
import * as trace from "../../lib/detect/bundle.ts";
import { reportOf } from "../../lib/detect/report.ts";
import * as determinism from "../../lib/determinism/bundle.ts";
import { summaryOf } from "../../lib/determinism/summary.ts";
import { bundleFiles } from "../../lib/evidence/bundle.ts";
import { digestJson } from "../../lib/evidence/digest.ts";
import { SinkResult } from "../../lib/reach/documents.ts";
import { traceDigest } from "../../lib/reach/openvex.ts";
import * as triage from "../../lib/reach/triage/bundle.ts";
import { toResult } from "../../lib/reach/verdict.ts";
import { qualificationContents } from "../../lib/selection/driver/bundles.ts";
import { ROOT } from "../support/assay.ts";

export const stored = (...names: string[]): string => join(ROOT, "tests/fixtures/stored/0.1.0", ...names);

export const STORED = {
  bench: stored("bundles/bench-candidate"),
  determinism: stored("bundles/determinism"),
  trace: stored("bundles/trace"),
  admission: stored("bundles/admission"),
  triage: stored("bundles/triage"),
  "pr-tests-run": stored("bundles/pr-tests-run"),
  "pr-tests-row": stored("campaign/row-002"),
  "pr-tests-qualification": stored("campaign/qualification"),
};

export const HOSTILE = [
  `"'></code></title></style></script><script>window.ran=1</script>`,
  "<img src=//example.invalid/x onerror=window.ran=1><!--&amp;\u202e\u0000",
].join("");

const times = <Item>(length: number, make: (at: number) => Item): Item[] => Array.from({ length }, (_, at) => make(at));
const cycle = <Item>(items: readonly Item[], at: number): Item => items[at % items.length];

function source(folder: string) {
  const documents = new Map(readdirSync(folder).map((name) => [name, readFileSync(join(folder, name))]));
  const json = (name: string) => JSON.parse(`${documents.get(name)}`);
  const { kind, scoring, enforcement } = json("manifest.json").predicate;
  const files = (contents): Record<string, string> =>
    Object.fromEntries(bundleFiles({ kind, scoring, enforcement, ...contents }));
  return { documents, json, files };
}

const LONG_NAME =
  "std::_Function_handler<void (std::basic_string_view<char, std::char_traits<char>>), " +
  "archive::Reader<archive::Inflate<4096ul>>::entries()::{lambda(auto:1 const&)#2}>::_M_invoke(std::_Any_data const&)";

/** In turn: exact, long and indirect, gated, blind, and proven. */
export function triageSample(
  size: number,
  { name = "", only = [0, 1, 2, 3, 4], unlisted = [] as object[], isShared = false } = {},
) {
  const { json, files } = source(STORED.triage);
  const observations = json("observations.json");
  const { digests, assumptions } = observations.results[0].trace;
  const hop = (text: string, via = "call", target = "complete") => ({
    ...{ function: text + name, via, target },
    ...{ object: `libarchive${name}.so`, address: `0x${(0x4010 + 16 * text.length).toString(16)}` },
  });
  const path = (...hops) => ({
    entry: { ...hop("_start"), kind: "program" },
    hops: [hop("_start"), hop("main", "startup"), ...hops],
  });
  const reason = (code: string, message: string) => ({ reasons: [{ code, message: message + name }] });
  const gate = { kind: "privilege-gate", effect: "branches", source: `geteuid${name}`, ...hop("restore_owner") };
  const answers = [
    (sink) => ({ outcome: "reachable", path: path(hop("read_header"), hop(sink)) }),
    (sink) => ({
      outcome: "reachable",
      path: path(...times(20, (at) => hop(`stage_${at}`)), hop(LONG_NAME, "address-taken", "incomplete"), hop(sink)),
    }),
    (sink) => ({
      outcome: "conditionally_reachable",
      ...{ path: path(hop("restore_owner"), hop(sink)), gates: [gate] },
      ...reason("privilege-gate", "only with privileges"),
    }),
    (sink) => ({
      outcome: "conditionally_reachable",
      path: path(hop("load_plugin"), hop(sink, "blind-spot", "unresolved")),
      ...reason("computed-dlopen", "load_plugin opens a library by a computed name"),
    }),
    () => ({ outcome: "present_unreached", assumptions, ...reason("no-caller", "nothing refers to it") }),
  ];
  const results = times(size, (at) =>
    SinkResult.parse(toResult(`parse_${at}${name}`, answers[cycle(only, at)](`parse_${at}`), digests)),
  );
  const cases = results.map((result, at) => ({
    vulnerability: {
      id: `EXAMPLE-${at}${name}`,
      aliases: [],
      summary: `Overflow in field ${at}${name}`,
      score: ((at * 37) % 101) / 10,
    },
    package: { name: `archive-${at % 7}${name}`, version: "1.0.0", purls: [`pkg:generic/archive-${at % 7}@1.0.0`] },
    ...{
      level: "function",
      traces: [traceDigest((isShared ? results[0] : result).trace)],
      obstacles: [],
      doubts: [],
      assumptions: [],
    },
  }));
  return files(triage.contentsOf(json("request.json"), { ...observations, cases, results, unlisted }));
}

/** The baseline is the stored analyzer's. This one suppresses the first live sink, crashes once and decides one more. */
export function benchSample(size: number, { name = "" } = {}) {
  const { documents, files } = source(STORED.bench);
  const { plan: old, passes } = bench.evidenceIn(documents);
  const sampleId = (at: number): string => `sample-${Math.floor(at / old.cases.length)}${name}`;
  const cases = times(size, (at) => ({ ...cycle(old.cases, at), sampleId: sampleId(at) }));
  const plan = { ...old, route: { ...old.route, name: "local" }, cases, corpusVersion: `2.0${name}` };
  const captures = times(size, (at) => ({ ...cycle(passes[0].captures, at), sampleId: sampleId(at) }));
  const evidenceOf = (captures, baseline?) => {
    const pass = { ...passes[0], captures };
    return {
      plan,
      baseline,
      passes: [pass, pass],
      timings: { schema: "assay.bench-timings/v1", elapsedMs: times(size, () => [3, 4]) },
    };
  };
  const [dead, , live, opaque, second] = captures;
  const { answer: _, ...asked } = opaque;
  const changed = captures
    .with(2, { ...live, answer: dead.answer })
    .with(3, { ...asked, failure: { kind: "crashed", message: `it exited with status 139${name}` } })
    .with(4, {
      ...second,
      answer: { ...live.answer, hops: live.answer.hops.with(1, { function: "second", target: "incomplete" }) },
    });
  const evidence = evidenceOf(changed, checkpointOf({ plan, report: derive(evidenceOf(captures)).report }));
  return files({ documents: bench.documentsOf(evidence, derive(evidence)), inputs: bench.inputsOf(plan) });
}

/** `behaviours` are what the scanners do in turn, on each of `size` SBOMs. The first scanner is always steady. */
export function determinismSample(
  size: number,
  { name = "", behaviours = ["flaky", "steady", "ordered", "empty", "broken"], threshold = 0.95 } = {},
) {
  const { documents, files } = source(STORED.determinism);
  const { plan: old, observations: seen, timings } = determinism.evidenceIn(documents);
  const sboms = times(size, (at) => `sboms/service-${at}${name}.cdx.json`);
  const scanners = ["reference", `alpha${name}`, `beta${name}`].map((each) => ({ ...old.scanners[0], name: each }));
  const [usual] = seen.cells[0].results;
  const failure = (kind: string) => ({ kind, message: `it exited with status 2${name}` });
  const resultOf = {
    steady: () => 0,
    flaky: (at) => Number(at % 7 === 3),
    ordered: (at) => Number(at > 9 && at % 3 === 0),
    empty: () => 2,
    broken: (at) => (at === 4 ? failure("error") : 0),
    unsupported: () => failure("unsupported"),
  };
  const cells = sboms.flatMap((_, subject) =>
    scanners.map((scanner, column) => ({
      ...{ scanner: scanner.name, subject, unreadVex: [], results: [usual, usual.slice(1), []] },
      runs: times(20, (at) => ({
        ...(at < 10 ? { mode: "canonical", seed: null } : { mode: "shuffled", seed: at }),
        result: resultOf[column === 0 ? "steady" : cycle(behaviours, 2 * subject + column - 1)](at),
      })),
    })),
  );
  const plan = { ...old, scanners, request: { ...old.request, sboms, runs: 10, threshold } };
  const observations = { ...seen, baselines: sboms.map((sbom) => ({ ...seen.baselines[0], sbom })), cells };
  const evidence = {
    plan,
    observations,
    timings: { ...timings, elapsedMs: cells.map(({ runs }) => runs.map(() => 5)) },
  };
  return files({
    documents: determinism.documentsOf(evidence, summaryOf(plan, observations)),
    inputs: determinism.inputsOf(plan),
  });
}

/** In turn: unguarded, undecided, and discharged by a guard. */
export function traceSample(size: number, { name = "", only = [0, 1, 2], unread = "unparsable" } = {}) {
  const { documents, files } = source(STORED.trace);
  const old = trace.evidenceIn(documents);
  const [unguarded, undecided] = ["unguarded", "indeterminate"].map((each) =>
    old.observations.findings.find(({ judgment }) => judgment === each),
  );
  const guard = { kind: `allowList${name}`, effect: "throws" };
  const discharged = {
    ...{
      ...unguarded,
      judgment: "discharged",
      guards: [guard],
      reasons: [{ code: "guarded", message: "every path is guarded" }],
    },
    assumptions: [{ code: "fact-packs", message: `The packs name every source${name}.` }],
  };
  const findings = times(size, (at) => ({
    ...[unguarded, undecided, discharged][cycle(only, at)],
    file: `routes/${at}${name}.js`,
    function: `handle${name}`,
  }));
  const coverage = {
    ...old.observations.coverage,
    unread: [{ file: `legacy${name}.js`, reason: { code: unread, message: "was not read" } }],
  };
  const lines = old.observations.source.map((line) => ({ ...line, text: line.text + name }));
  const evidence = { ...old, observations: { ...old.observations, findings, coverage, source: lines } };
  const report = reportOf(evidence.provenance, evidence.observations);
  return files({ documents: trace.documentsOf(evidence, report), inputs: report.digests });
}

/** A NO-GO: the analysis of the pair fails, and the ordinary commit raises `size` alarms. */
export function admissionSample(size: number, { name = "" } = {}) {
  const { documents, files } = source(STORED.admission);
  const old = admission.evidenceIn(documents);
  const resultOf = (wanted: string) => old.observations.analyses.find(({ step }) => step === wanted).result;
  const claim = resultOf("vulnerable").operations.find(({ family }) => family === "command-injection");
  const results = {
    vulnerable: { status: "failed", message: `it ran out of memory${name}` },
    commit: { ...resultOf("commit"), operations: times(size, (at) => ({ ...claim, file: `routes/${name}${at}.js` })) },
  };
  const analyses = old.observations.analyses.map((each) => ({ ...each, result: results[each.step] ?? each.result }));
  const evidence = { ...old, observations: { ...old.observations, analyses } };
  return files(admission.contentsOf(evidence, admissionReport(evidence)));
}

/** Every fifth row has a fault. Row 10 misses it, row 7 is refused, and the last two have not run. */
export function campaignSample(size: number, { name = "" } = {}) {
  const { json, files } = source(STORED["pr-tests-qualification"]);
  const [corpus, campaign] = [json("corpus.json"), json("campaign.json")];
  const rows = times(size, (at) => {
    const { result, ...rest } = campaign.rows[Number(at % 5 === 4)];
    const missed = at === 9 ? [{ unit: `store${name}.test.js`, cause: "broken-by-change" }] : [];
    const fault = result.fault && { ...result.fault, path: `lib/${at}${name}.js` };
    return { ...rest, result: { ...result, row: at + 1, head: digestJson(at).slice(-40), fault, missed } };
  });
  const pairs = rows.map(({ result: { row, base, head, fault } }) => ({ row, base, head, fault }));
  const found = {
    ...campaign,
    rows: rows.slice(0, -2).toSpliced(6, 1),
    refused: [{ row: 7, message: `it changed after it was published${name}` }],
  };
  return files(qualificationContents({ ...corpus, rows: pairs }, found));
}

export const SAMPLES = {
  triage: triageSample,
  bench: benchSample,
  determinism: determinismSample,
  trace: traceSample,
  campaign: campaignSample,
  admission: admissionSample,
};
