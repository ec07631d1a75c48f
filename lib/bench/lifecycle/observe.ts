/** Runs every binding over its cohorts in two passes, in an isolated workspace. It judges nothing. */
import { posix } from "node:path";
import type { Host } from "../../host/host.ts";
import { type Prepared, prepareBindings } from "../bindings/prepare.ts";
import type { Isolation } from "../bindings/workspace.ts";
import { type Capture, capture } from "../capture.ts";
import { type Case, cohortsAmong, requireSidecars } from "../corpus.ts";
import {
  OBSERVATIONS_SCHEMA,
  type Observation,
  Observations,
  type Plan,
  type PlannedCase,
  TIMINGS_SCHEMA,
  type Timings,
} from "./documents.ts";
import type { Source } from "./source.ts";

export interface Observed {
  plan: Pick<Plan, "corpusVersion" | "cohorts" | "cases" | "build" | "bindings" | "exceptions">;
  passes: [Observations, Observations];
  timings: Timings;
  /** By binding. Never published. */
  raw: Map<string, string>;
  /** Gone by now, but no published document may name it. */
  workspace: string;
}

export function observe(host: Host, { folder, settings, corpus }: Source, options: Isolation): Promise<Observed> {
  requireSidecars(corpus);
  const cohorts = new Map(
    settings.binding.map(({ name, cohorts }) => [name, cohortsAmong(corpus, cohorts, `the binding ${name}`)]),
  );
  return host.files.withTemporaryFolder(async (workspace) => {
    const { build, bindings } = await prepareBindings(
      host,
      { folder: folder ?? workspace, settings },
      workspace,
      options,
    );
    const work = bindings.map((prepared) => {
      const own = cohorts.get(prepared.settings.name) ?? [];
      return { prepared, cohorts: own, cases: corpus.cases.filter(({ cohort }) => own.includes(cohort)) };
    });
    const pass = async (number: number): Promise<{ observation: Observation; elapsedMs: number }[]> => {
      const seen = [];
      for (const { prepared, cases } of work) {
        const captures = await capture(
          cases.map(({ question }) => question),
          prepared.analyzer,
          1,
          host.clock.monotonic,
          (done, total) => host.progress(`Pass ${number} of 2, asking ${prepared.settings.name}`, done, total),
        );
        for (const [at, subject] of cases.entries())
          seen.push(observed(prepared, subject, captures[at]?.[0] as Capture));
      }
      return seen;
    };
    const [first, second] = [await pass(1), await pass(2)];
    // Parsing drops what the format does not keep, so the report rests on what is published.
    const document = (seen: typeof first): Observations =>
      Observations.parse({
        schema: OBSERVATIONS_SCHEMA,
        captures: seen.map(({ observation }) => observation),
      });
    return {
      plan: {
        corpusVersion: corpus.version,
        cohorts: corpus.cohorts,
        cases: corpus.cases.map(planned),
        build,
        bindings: work.map(
          ({
            prepared: {
              settings: { name, analyzer = name, peer, builtin = false },
              identity,
              confined,
            },
            cohorts,
          }) => ({
            name,
            analyzer,
            peer,
            builtin,
            cohorts,
            identity,
            confined: confined(),
          }),
        ),
        exceptions: settings.exception,
      },
      passes: [document(first), document(second)],
      timings: {
        schema: TIMINGS_SCHEMA,
        elapsedMs: first.map(({ elapsedMs }, at) => [elapsedMs, second[at]?.elapsedMs as number]),
      },
      raw: new Map(
        bindings.flatMap(({ settings, rawCapture }): [string, string][] => {
          const raw = rawCapture();
          return raw === undefined ? [] : [[settings.name, raw]];
        }),
      ),
      workspace,
    };
  });
}

function planned({
  sampleId,
  sinkId,
  cohort,
  cveId,
  question: { fixture, sink },
  label,
  landmarks,
  labelDigest,
}: Case): PlannedCase {
  const target = { name: posix.basename(fixture.target), digest: fixture.targetDigest };
  return {
    sampleId,
    sinkId,
    cohort,
    cveId,
    sink,
    target,
    fixtureDigest: fixture.digest,
    labelDigest,
    label,
    landmarks,
  };
}

function observed(
  { settings, identity }: Prepared,
  { sampleId, sinkId, question }: Case,
  taken: Capture,
): { observation: Observation; elapsedMs: number } {
  const { analyzer, configuration } = identity;
  const cell = {
    sampleId,
    sinkId,
    binding: settings.name,
    boundTo: { subject: question.sink, analyzer, configuration, input: question.fixture.digest },
  };
  const observation = taken.answer
    ? { ...cell, answer: taken.answer }
    : { ...cell, failure: { kind: taken.kind, message: taken.failure } };
  return { observation, elapsedMs: taken.elapsedMs };
}
