/** `assay trace` on a generated web application: the whole tree, and a series of pushes that each add a defect. */
import { join } from "node:path";
import { TraceReport } from "../../../lib/detect/documents.ts";
import { parseDocument } from "../../../lib/evidence/document.ts";
import { budgetGate, countGate, milliseconds } from "../../../lib/measure/gates.ts";
import { percentile } from "../../../lib/measure/runtime.ts";
import { ANSWERED, ASSAY, gitAt, outputOf } from "./commands.ts";
import { numbers } from "./generated.ts";
import type { Probe } from "./probe.ts";
import { linesOf, webApplication } from "./web-application.ts";

const LINES = 100_000;
const PUSHES = 20;
const PUSH_LIMIT_MS = 3000;
const WHOLE_LIMIT_MS = 10_000;

/** In turn: a guard is dropped in each language, and a query loses its parameter. */
const EDITS: readonly [file: (at: number) => string, from: string, to: string][] = [
  [(at) => `web/routes/r${at}.js`, "  if (!/^[a-z]+$/.test(name)) return res.sendStatus(400);\n", ""],
  [(at) => `api/views/v${at}.py`, '    if kind not in ("daily", "weekly"):\n        abort(400)\n', ""],
  [(at) => `web/services/s${at}.js`, '$1", [id]', '" + id'],
];

export const detection: Probe = {
  name: "detection",
  description: "assay trace, on a web application and on pushes to it",
  measure: (host) =>
    host.files.withTemporaryFolder(async (folder) => {
      const git = gitAt(host, folder);
      const { files, modules, defects } = webApplication(LINES);
      const texts = new Map(files);

      async function commit(changed: Iterable<[string, string]>): Promise<void> {
        for (const [name, text] of changed) host.files.write(join(folder, name), text, { scratch: true });
        await git("add", "--all");
        await git("commit", "--message", "Change");
      }

      async function trace(...scope: string[]): Promise<{ ms: number; operations: number; claims: number }> {
        const started = host.clock.monotonic();
        const output = await outputOf(host, [ASSAY, "trace", "--repo", folder, ...scope, "--format", "json"], ANSWERED);
        const ms = host.clock.monotonic() - started;
        const { operations } = parseDocument(TraceReport, output, { name: "the report", fault: "instrument" });
        const claims = operations.filter(({ judgment }) => judgment === "unguarded").length;
        return { ms, operations: operations.length, claims };
      }

      await git("init");
      await commit(files);
      const whole = await trace("--all");
      const pushes = [];
      for (const push of numbers(PUSHES)) {
        const [file, from, to] = EDITS[push % EDITS.length] ?? [String, "", ""];
        const name = file(Math.floor((push * modules) / PUSHES));
        await commit([[name, texts.get(name)?.replace(from, () => to) ?? ""]]);
        pushes.push(await trace("--base", "HEAD~1"));
      }
      const times = pushes.map(({ ms }) => ms);
      return {
        notes: [
          `${linesOf(files)} lines in ${files.length} files, with ${whole.operations} operations`,
          `${PUSHES} pushes: p50 ${milliseconds(percentile(times, 50) ?? 0)}`,
        ],
        // A run that found nothing would be fast for no good reason.
        gates: [
          budgetGate("--all", whole.ms, WHOLE_LIMIT_MS),
          countGate("defects found by --all", whole.claims, defects),
          budgetGate("a push's p95", percentile(times, 95), PUSH_LIMIT_MS),
          countGate("pushes with a claim", pushes.filter(({ claims }) => claims > 0).length, PUSHES),
        ],
      };
    }),
};
