/** One experiment, from the files that it names to its observations. Every input is read, and checked, before a scanner starts. */
import { isAbsolute, relative, resolve } from "node:path";
import pLimit from "p-limit";
import { AssayError } from "../error.ts";
import type { Digest } from "../evidence/digest.ts";
import { describeHardware, type Host } from "../host/host.ts";
import { covers } from "../host/paths.ts";
import { Feed, readAdvisories } from "../inventory/feed.ts";
import { byText } from "../order.ts";
import { baselineOf } from "./baseline.ts";
import type { Evidence } from "./bundle.ts";
import { classify } from "./classify.ts";
import { readDataset } from "./dataset.ts";
import { type Baseline, OBSERVATIONS_SCHEMA, type ObservedCell, PLAN_SCHEMA, TIMINGS_SCHEMA } from "./documents.ts";
import { Inputs, requireUnchanged } from "./inputs.ts";
import { Laboratory } from "./laboratory.ts";
import { probeAdvisories, probeSubjects } from "./probes.ts";
import type { Request } from "./request.ts";
import { ExternalScanner } from "./scanners/external.ts";
import { referenceScanner, type Scanner } from "./scanners/scanner.ts";
import { chooseScanners, type ScannerSettings } from "./settings.ts";
import { shrink } from "./shrink.ts";
import { pair, type Subject, sbomSource, vexSource } from "./subject.ts";

/** Two subjects at a time keep the cores busy while one drains, and bound the shuffled copies on disk. */
const SUBJECTS_AT_ONCE = 2;

export interface Conditions {
  /** Where the request's paths start. */
  folder: string;
  jobs: number;
  /** Called with every input's digest, before anything is parsed. It throws to stop the experiment. */
  check(digests: ReadonlyMap<string, Digest>): void;
}

function hashDatabases(inputs: Inputs, folder: string, scanners: readonly ScannerSettings[]): void {
  for (const { database } of scanners) {
    if (database !== undefined)
      inputs.hashAll(isAbsolute(database) && covers(resolve(folder), database) ? relative(folder, database) : database);
  }
}

function readFeed({ feed, sboms, probes }: Request, files: [string, Uint8Array][]): Feed {
  const advisories = readAdvisories(files);
  if (advisories.length === 0 && (feed !== undefined || sboms.length > 0)) {
    throw new AssayError("no-feed", {
      message: feed === undefined ? "the SBOMs need a feed to be matched against" : `${feed} holds no OSV record`,
      hint: "Give --feed a folder of OSV records, as JSON files or zip archives.",
    });
  }
  return new Feed([...advisories, ...(probes ? probeAdvisories() : [])]);
}

export async function experiment(host: Host, request: Request, { folder, jobs, check }: Conditions): Promise<Evidence> {
  const [inputs, dataset, databases] = [1, 2, 3].map(() => new Inputs(host.files, folder)) as [Inputs, Inputs, Inputs];
  const named = (from: Inputs, names: readonly string[]) => names.map((name) => [name, from.read(name)] as const);
  const [sboms, vex, graphs, traces] = [
    named(inputs, request.sboms),
    named(inputs, request.vex),
    named(dataset, request.graphs),
    named(dataset, request.runtime),
  ];
  const feedFiles = request.feed === undefined ? [] : inputs.readAll(request.feed);
  const config = request.config === undefined ? undefined : inputs.read(request.config);
  const settings = sboms.length > 0 || request.probes ? chooseScanners(folder, request, config) : [];
  for (const name of request.extra) inputs.hashAll(name);
  hashDatabases(databases, folder, settings);
  const digests = new Map([...inputs.digests, ...databases.digests]);
  check(new Map([...digests, ...dataset.digests]));

  const feed = readFeed(request, feedFiles);
  const given = pair(
    sboms.map((file) => sbomSource(...file)),
    vex.map((file) => vexSource(...file)),
  );
  const subjects = [...given, ...(request.probes ? probeSubjects() : [])];
  const rows = readDataset(graphs, traces);
  const baselines = subjects.map((subject) => baselineOf(subject, feed));

  return host.files.withTemporaryFolder(async (root) => {
    const scanners = settings.map((each) => ({
      each,
      scanner:
        each.adapter === "reference" ? referenceScanner(each.name, feed) : new ExternalScanner(host, each, feed, root),
    }));
    const laboratory = new Laboratory(host, root, jobs, feed);
    const probing = settings.filter(({ database }) => database === undefined);
    const total = given.length * settings.length + (subjects.length - given.length) * probing.length;
    let scanned = 0;
    host.progress("Scanning", scanned, total);
    const measureSubject = (subject: Subject, at: number) =>
      laboratory.withOrders(subject, (order) => {
        // A vendor's database has no advisory about a probe.
        const fit = scanners.filter(({ each }) => at < given.length || each.database === undefined);
        return Promise.all(
          fit.map(async ({ each: { name }, scanner }) =>
            observe(name, scanner, at, await laboratory.measure(scanner, order, request)),
          ),
        );
      });

    async function observe(
      name: string,
      scanner: Scanner,
      at: number,
      measured: Awaited<ReturnType<Laboratory["measure"]>>,
    ) {
      const [subject, baseline] = [subjects[at] as Subject, baselines[at] as Baseline];
      const classified = classify(measured, baseline, await scanner.identity);
      const shrinks = request.shrink && ["flaky", "order-dependent", "suspiciously-empty"].includes(classified.status);
      const reproducer = shrinks
        ? await shrink(laboratory, { scanner, subject, baseline, measured, classified })
        : undefined;
      host.progress("Scanning", ++scanned, total);
      const unreadVex = subject.vex.filter((each) => !scanner.takes(subject, each)).map((each) => each.name);
      const cell: ObservedCell = {
        scanner: name,
        subject: at,
        unreadVex,
        results: measured.results,
        runs: measured.runs,
        reproducer,
      };
      return { cell, elapsedMs: measured.elapsedMs };
    }

    const [observed, identities] = await Promise.all([
      pLimit(SUBJECTS_AT_ONCE).map(subjects, measureSubject),
      Promise.all(scanners.map(({ scanner }) => scanner.identity)),
    ]);
    const after = new Inputs(host.files, folder);
    hashDatabases(after, folder, settings);
    requireUnchanged(databases.digests, after.digests, "when the run began");
    const inOrder = (files: ReadonlyMap<string, Digest>): [string, Digest][] =>
      [...files].sort(([a], [b]) => byText(a, b));
    return {
      plan: {
        schema: PLAN_SCHEMA,
        request,
        scanners: identities,
        inputs: inOrder(digests),
        dataset: inOrder(dataset.digests),
      },
      observations: {
        schema: OBSERVATIONS_SCHEMA,
        baselines,
        cells: observed.flat().map(({ cell }) => cell),
        dataset: rows,
      },
      timings: {
        schema: TIMINGS_SCHEMA,
        hardware: describeHardware(host),
        elapsedMs: observed.flat().map(({ elapsedMs }) => elapsedMs),
      },
    };
  });
}
