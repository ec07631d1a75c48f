/**
 * How much a container used, and which of its limits it met. The kernel's counters are exact, but can be read only
 * while the container lives. The engine's samples come from outside, once a second, and can miss a short peak.
 */
import { createInterface } from "node:readline";
import type { Container } from "dockerode";
import { z } from "zod";
import type { Reason } from "../lib/trace/vocabulary.ts";
import type { Usage } from "./documents.ts";
import type { Engine } from "./engine.ts";
import type { ContainerProfile } from "./profile.ts";

const Figure = z.number().optional();
const Pages = z.object({ shmem: Figure, cache: Figure, active_file: Figure, inactive_file: Figure });
const Sample = z.object({
  memory_stats: z.object({ usage: Figure, max_usage: Figure, stats: Pages.optional() }),
  pids_stats: z.object({ current: Figure }),
});

/** Of cgroup v2, and then of v1. Those that are not there are passed over. */
const COUNTERS = [
  "memory.peak",
  "memory.events",
  "pids.peak",
  "pids.events",
  "memory/memory.max_usage_in_bytes",
  "memory/memory.oom_control",
  "pids/pids.events",
];
/** A file system is full a little before its last block. */
const FULL = 0.95;

/** Under cgroup v1 the engine gives no `shmem`. It is the part of the page cache that no disk backs. */
function tmpfsBytes({
  shmem,
  cache,
  active_file = 0,
  inactive_file = 0,
}: z.infer<typeof Pages> = {}): number | undefined {
  return shmem ?? (cache === undefined ? undefined : Math.max(0, cache - active_file - inactive_file));
}

export interface Measured {
  usage: Usage;
  incidents: Reason[];
}

/** Returns the function that ends the watch. */
export async function watchUsage(
  engine: Engine,
  container: Container,
  { limits }: ContainerProfile,
): Promise<() => Promise<Measured>> {
  const started = performance.now();
  const peaks: Omit<Usage, "seconds"> = { memoryBytes: null, tmpfsBytes: null, pids: null };
  const note = (name: keyof typeof peaks, value: number | undefined): void => {
    if (value !== undefined) peaks[name] = Math.max(peaks[name] ?? 0, value);
  };
  const stream = await engine.statistics(container);
  // The stream ends with the container, which is reported elsewhere.
  createInterface(stream)
    .on("error", () => {})
    .on("line", (line) => {
      const { memory_stats: memory, pids_stats: pids } =
        Sample.safeParse(Bun.JSONL.parseChunk(`${line}\n`).values[0]).data ?? {};
      note("memoryBytes", memory?.max_usage ?? memory?.usage);
      note("tmpfsBytes", tmpfsBytes(memory?.stats));
      note("pids", pids?.current);
    });

  return async () => {
    const seconds = Math.round(performance.now() - started) / 1000;
    const read = await engine
      .execute(container, {
        command: ["head", "--verbose", "--lines=20", ...COUNTERS.map((name) => `/sys/fs/cgroup/${name}`)],
      })
      .catch(() => undefined);
    const { State } = await engine.inspect(container);
    stream.destroy();
    const counter = (pattern: RegExp): number | undefined => Number(pattern.exec(`${read?.stdout}`)?.[1]) || undefined;
    note("memoryBytes", counter(/memory\.(?:peak|max_usage_in_bytes) <==\n(\d+)/));
    note("pids", counter(/pids\.peak <==\n(\d+)/));

    const isOutOfMemory = State.OOMKilled || counter(/^oom_kill (\d+)/m) !== undefined;
    // Files on the tmpfs are memory, so the smaller of the two limits is the one that they meet.
    const isFull =
      (peaks.tmpfsBytes ?? 0) >=
      Math.min(FULL * limits.tmpfsBytes, isOutOfMemory ? limits.memoryBytes / 2 : Number.POSITIVE_INFINITY);
    const met: [boolean, string, string][] = [
      [
        isOutOfMemory,
        "memory-limit",
        `the kernel ended a process at the limit of ${limits.memoryBytes} bytes, which counts files on the tmpfs`,
      ],
      [isFull, "tmpfs-limit", `files on the tmpfs grew to ${peaks.tmpfsBytes} bytes`],
      [
        counter(/pids\.events <==\nmax (\d+)/) !== undefined || (peaks.pids ?? 0) >= limits.pids,
        "pids-limit",
        `a process was refused at the limit of ${limits.pids}`,
      ],
    ];
    return {
      usage: { ...peaks, seconds },
      incidents: met.filter(([happened]) => happened).map(([, code, message]) => ({ code, message })),
    };
  };
}

/**
 * What shows only in what was printed. A refusal that tested code keeps quiet about is still a refusal, and leaves no record.
 * Honest tests print such errors too, so a path counts only from its root, and a full tmpfs only if memory could have held one.
 */
export function incidentsIn(output: string, { memoryBytes }: Usage, { limits }: ContainerProfile): Reason[] {
  const refusal = "(?:read-only file system|permission denied|operation not permitted|EROFS|EACCES)";
  const refused = (path: string): RegExp => {
    // Go's events are JSON, in which a path may follow an escaped line break or tab.
    const place = String.raw`/(?<=(?:^|[^\w.-]|\\[nt])/)${path}`;
    return new RegExp(`${place}[^\\n]{0,200}${refusal}|${refusal}[^\\n]{0,200}${place}`, "i");
  };
  const signs: [RegExp, string, string][] = [
    [refused("(?:trusted|input)/"), "write-refused", "the output says that a write to a trusted mount was refused"],
    [refused("work/out\\b"), "write-refused", "the output says that a write to the export was refused"],
  ];
  if (memoryBytes === null || memoryBytes >= limits.tmpfsBytes / 2)
    signs.unshift([/no space left on device|ENOSPC/i, "tmpfs-limit", "the output says that the tmpfs was full"]);
  return signs.filter(([sign]) => sign.test(output)).map(([, code, message]) => ({ code, message }));
}
