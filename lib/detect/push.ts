/**
 * The pre-push transaction: each ref of a push is traced in a process of its own, which the deadline ends.
 * The analysis itself knows no clock, so a report is whole or absent. A ref without one is unchecked, never clean.
 */
import { z } from "zod";
import { AssayError } from "../error.ts";
import { parseDocument } from "../evidence/document.ts";
import type { Repository } from "../host/git.ts";
import { grantedEnvironment } from "../host/grants.ts";
import type { Host } from "../host/host.ts";
import { ownInvocation } from "../host/machine.ts";
import { Exit, type ExitStatus } from "../host/status.ts";
import { describeEnding } from "../host/supervisor.ts";
import { Reason } from "../trace/vocabulary.ts";
import { TraceReport } from "./documents.ts";
import { repositoryAt } from "./repository.ts";
import { coverageOf, isClaim } from "./summary.ts";

const PUSH_SCHEMA = "assay.trace-push/v1";
const BOUNDS = { maxStdoutBytes: 2 ** 30, maxStderrBytes: 2 ** 24 };

const Outcome = z.discriminatedUnion("status", [
  z.object({ status: z.literal("checked"), report: TraceReport }),
  /** The push sends no code for it. */
  z.object({ status: z.literal("nothing-new"), reason: Reason }),
  z.object({ status: z.literal("unchecked"), reason: Reason }),
]);
type Outcome = z.infer<typeof Outcome>;

export const PushReport = z.object({
  schema: z.literal(PUSH_SCHEMA),
  /** By their names on the remote. */
  refs: z.array(z.object({ ref: z.string(), outcome: Outcome })),
});
export type PushReport = z.infer<typeof PushReport>;

export interface PushRequest {
  repo: string;
  remote: string;
  /** What git wrote to the hook's standard input. */
  updates: string;
  /** When every ref must be done, by the host's clock. */
  deadlineMs: number;
  /** Passed on to each `assay trace`, as `--name=value`. A ref without a base gets no witness. */
  flags: readonly string[];
}

const nothingNew = (code: string, message: string): Outcome => ({ status: "nothing-new", reason: { code, message } });
const unchecked = (code: string, message: string): Outcome => ({ status: "unchecked", reason: { code, message } });
const LATE = unchecked("deadline", "the deadline passed before it was done");

const isNull = (object: string): boolean => /^0+$/.test(object);

/** The local name comes first, as it was typed, so it may hold spaces. */
function parseUpdate(line: string): { local: string; ref: string; remote: string } {
  const [, local, ref, remote] = /^.+ ([0-9a-f]{40,64}) (\S+) ([0-9a-f]{40,64})$/s.exec(line) ?? [];
  if (local && ref && remote) return { local, ref, remote };
  throw new AssayError("bad-push", {
    message: `standard input is not what git gives a pre-push hook: ${JSON.stringify(line)}`,
    hint: "Run this from .git/hooks/pre-push, or use `assay trace --base REV`.",
  });
}

/** What the ref held, if that is here; else the latest of head's history that the remote is known to have. */
async function baseOf(repository: Repository, head: string, held: string, remote: string): Promise<string | undefined> {
  const known = isNull(held) ? undefined : await repository.commitOf(held);
  if (known) return known;
  let latest: string | undefined;
  for (const commit of await repository.boundary(head, await repository.tips(`refs/remotes/${remote}/`))) {
    if (latest === undefined || (await repository.isAncestor(latest, commit))) latest = commit;
  }
  return latest;
}

function traceApart(host: Host, args: readonly string[], deadlineMs: number): Promise<Outcome> {
  return host.files.withTemporaryFolder(async (folder) => {
    const timeoutMs = deadlineMs - host.clock.monotonic();
    if (timeoutMs <= 0) return LATE;
    const visible = { ...grantedEnvironment(host.grants), TMPDIR: folder };
    const { argv, env } = ownInvocation(["trace", "--format=json", ...args], visible);
    const { ending, stdout, stderr } = await host.run({ command: argv, env, cwd: ".", timeoutMs, ...BOUNDS });
    host.stderr(stderr);
    if (ending.kind === "timed-out") return LATE;
    if (ending.kind !== "exited" || stdout.length === 0)
      return unchecked("trace-failed", `assay trace ${describeEnding(ending)}`);
    const report = parseDocument(TraceReport, stdout, { name: "the report", fault: "instrument" });
    return { status: "checked", report };
  });
}

export async function tracePush(host: Host, request: PushRequest): Promise<PushReport> {
  const { top, repository } = repositoryAt(host, request.repo);
  const done = new Map<string, Outcome>();

  async function check(local: string, held: string): Promise<Outcome> {
    if (isNull(local)) return nothingNew("deleted", "it is being deleted");
    if (host.clock.monotonic() >= request.deadlineMs) return LATE;
    const head = await repository.commitOf(local);
    if (head === undefined) return unchecked("not-a-commit", "it names no commit");
    const base = await baseOf(repository, head, held, request.remote);
    if (base === head) return nothingNew("already-pushed", "the remote has this commit already");
    const range = [`--head=${head}`, base === undefined ? "--all" : `--base=${base}`];
    const flags = request.flags.filter((flag) => base !== undefined || !flag.startsWith("--witness="));
    const outcome =
      done.get(range.join()) ?? (await traceApart(host, [`--repo=${top}`, ...range, ...flags], request.deadlineMs));
    done.set(range.join(), outcome);
    return outcome;
  }

  const refs: PushReport["refs"] = [];
  for (const { local, ref, remote } of request.updates.split(/\r?\n/).filter(Boolean).map(parseUpdate)) {
    const outcome = await check(local, remote).catch((error: unknown) => {
      if (error instanceof AssayError) return unchecked(error.code, error.message);
      throw error;
    });
    refs.push({ ref, outcome });
  }
  return { schema: PUSH_SCHEMA, refs };
}

export type StopOn = "blocking" | "finding" | "undecided";

/** Git stops the push on any status but 0. */
export function pushStatus({ refs }: PushReport, stopOn: StopOn): ExitStatus {
  const reports = refs.flatMap(({ outcome }) => (outcome.status === "checked" ? outcome.report : []));
  const claims = reports.flatMap(({ operations }) => operations.filter(isClaim));
  if (claims.some(({ verdict }) => stopOn !== "blocking" || verdict === "blocking")) return Exit.finding;
  const isOpen =
    refs.some(({ outcome }) => outcome.status === "unchecked") ||
    reports.some((report) => coverageOf(report) !== "complete");
  return stopOn === "undecided" && isOpen ? Exit.undecided : Exit.clean;
}
