/** Runs scanners on subjects, as many at once as there are cores, and records what each run gave. It judges nothing. */
import { join } from "node:path";
import pLimit from "p-limit";
import type { Host } from "../host/host.ts";
import type { Feed } from "../inventory/feed.ts";
import { roundMs } from "../measure/runtime.ts";
import { novelShuffles } from "./classify.ts";
import type { ObservedCell, Run } from "./documents.ts";
import type { Finding } from "./findings.ts";
import type { Request } from "./request.ts";
import type { Scan, Scanner, Staged } from "./scanners/scanner.ts";
import { shuffle } from "./shuffle.ts";
import { filesOf, type Subject, textsOf } from "./subject.ts";

/** A flake of one in two passes for order dependence once in 32 times, and only if canonical order hid it too. */
const REPEATS = 5;
/** A cell is given up after this many failures and no result, so that a hang costs three time limits and not twenty. */
const PATIENCE = 3;

export type Measured = Pick<ObservedCell, "runs" | "results"> & { elapsedMs: number[] };

export class Laboratory {
  private readonly limit;
  private folders = 0;

  constructor(
    private readonly host: Host,
    private readonly root: string,
    readonly jobs: number,
    readonly feed: Feed,
  ) {
    this.limit = pLimit(jobs);
  }

  /** Lends the subject in each order that is asked for. A null seed is the order of the files themselves. */
  async withOrders<Result>(
    subject: Subject,
    use: (order: (seed: number | null) => Staged) => Promise<Result>,
  ): Promise<Result> {
    const folder = join(this.root, `subject-${this.folders++}`);
    const orders = new Map<number | null, Staged>();
    const stage = (seed: number | null): Staged => {
      const texts = (): Staged["texts"] => (seed === null ? textsOf(subject) : shuffle(subject, seed, this.feed));
      let paths: string[] | undefined;
      const write = ([name, text]: [string, string]): string => {
        const path = join(folder, `${seed}`, name);
        this.host.files.write(path, text, { scratch: true });
        return path;
      };
      return {
        subject,
        get texts() {
          return texts();
        },
        paths: () => (paths ??= filesOf(subject, texts()).map(write)),
      };
    };
    try {
      return await use((seed) => orders.getOrInsertComputed(seed, stage));
    } finally {
      this.host.files.remove(folder);
    }
  }

  scan(scanner: Scanner, staged: Staged): Promise<Scan & { elapsedMs: number }> {
    return this.limit(async () => {
      const start = this.host.clock.monotonic();
      return { ...(await scanner.scan(staged)), elapsedMs: roundMs(this.host.clock.monotonic() - start) };
    });
  }

  async measure(
    scanner: Scanner,
    order: (seed: number | null) => Staged,
    { runs: count, shuffle, seed: first }: Request,
  ): Promise<Measured> {
    const measured: Measured = { runs: [], results: [], elapsedMs: [] };
    const positions = new Map<string, number>();
    const positionOf = (findings: Finding[]): number =>
      positions.getOrInsertComputed(JSON.stringify(findings), () => measured.results.push(findings) - 1);
    const perform = async (planned: Omit<Run, "result">[]): Promise<void> => {
      const scans = await Promise.all(planned.map(({ seed }) => this.scan(scanner, order(seed))));
      for (const [at, scan] of scans.entries()) {
        measured.runs.push({
          ...(planned[at] as Run),
          result: "failure" in scan ? scan.failure : positionOf(scan.findings),
        });
        measured.elapsedMs.push(scan.elapsedMs);
      }
    };
    const planned = [
      ...Array.from({ length: count }, () => ({ mode: "canonical" as const, seed: null })),
      ...Array.from({ length: shuffle ? count : 0 }, (_, run) => ({ mode: "shuffled" as const, seed: first + run })),
    ];
    await perform(planned.slice(0, PATIENCE));
    if (measured.results.length === 0) return measured;
    await perform(planned.slice(PATIENCE));
    await perform(
      novelShuffles(measured.runs).flatMap(({ seed }) =>
        Array.from({ length: REPEATS }, () => ({ mode: "repeat" as const, seed })),
      ),
    );
    return measured;
  }
}
