/**
 * A script that declares nothing and attempts one thing, so that tests can watch the sandbox from inside.
 * The `raw-` attempts go around `host/`, which leaves only the kernel to stop them.
 */
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { AssayError } from "../../lib/error.ts";
import { withInterruption } from "../../lib/host/cleanup.ts";
import type { Host } from "../../lib/host/host.ts";
import { defineScript, Exit, main } from "../../lib/host/script.ts";
import type { RunRequest } from "../../lib/host/supervisor.ts";

const text = (bytes: Uint8Array): string => Buffer.from(bytes).toString();

async function supervised(host: Host, request: Partial<RunRequest> & Pick<RunRequest, "command">) {
  const bounds = { timeoutMs: 600_000, maxStdoutBytes: 65_536, maxStderrBytes: 65_536 };
  const { ending, stdout, confined } = await host.run({ env: {}, cwd: "/", ...bounds, ...request });
  return { ending, stdout: text(stdout), confined };
}

const ATTEMPTS: Record<string, (subject: string, host: Host) => unknown> = {
  "raw-read": (path) => fs.readFileSync(path, "utf8"),
  "raw-read-async": (path) => fs.promises.readFile(path, "utf8"),
  "raw-read-bun": (path) => Bun.file(path).text(),
  "raw-list": (path) => fs.readdirSync(path),
  "raw-write": (path) => fs.writeFileSync(path, "written"),
  "raw-write-async": (path) => fs.promises.writeFile(path, "written"),
  "raw-truncate": (path) => fs.truncateSync(path),
  "raw-remove": (path) => fs.unlinkSync(path),
  "raw-run": (program) => execFileSync(program, { encoding: "utf8" }),
  "raw-connect": async (port) => (await fetch(`http://127.0.0.1:${port}/`)).text(),
  "raw-listen": () => Bun.listen({ hostname: "127.0.0.1", port: 0, socket: { data() {} } }).stop(),
  "raw-udp": async () => (await Bun.udpSocket({ hostname: "127.0.0.1" })).close(),
  "raw-env": () => ({ ...process.env }),
  read: (path, host) => text(host.files.read(path)),
  write: (path, host) => host.files.write(path, "written"),
  "write-and-read": (path, host) => {
    host.files.write(path, "written");
    return text(host.files.read(path));
  },
  env: (name, host) => host.env(name),
  run: (request, host) => supervised(host, JSON.parse(request)),
  "run-in-temp": (request, host) =>
    host.files.withTemporaryFolder((cwd) => supervised(host, { ...JSON.parse(request), cwd })),
  spin: (_, host) =>
    host.files.withTemporaryFolder((folder) => {
      host.files.write(`${folder}/file`, "written");
      host.stdout(`${process.pid}`);
      for (;;);
    }),
  patient: (_, host) =>
    withInterruption(async (signal) => {
      host.stdout("waiting");
      await Promise.race([once(signal, "abort"), Bun.sleep(600_000)]);
      await Bun.sleep(100);
      host.stdout(", cleaned up");
    }),
  watch: (name, host) => {
    host.progress(name, 0, 2);
    host.progress(name, 2, 2);
    host.stdout(host.paint("red", "verdict"));
  },
  say: (name, host) => {
    host.note(name);
    host.stderr(Buffer.from(`${name}\n`));
    host.stdout(JSON.stringify(name));
    throw new AssayError("probe", { message: name, hint: name });
  },
  enforcement: (_, host) => host.enforcement(),
  hardware: (_, host) => host.hardware(),
  flood: (megabytes, host) => host.stdout(Buffer.alloc(Number(megabytes) * 2 ** 20, "x")),
  fail: (fault) => {
    throw new AssayError("probe", {
      message: "it broke",
      hint: "Mend it.",
      fault: fault === "input" ? fault : "instrument",
    });
  },
};

const attempt = defineScript<{ what: string; subject: string; temp?: true }>({
  name: "attempt",
  description: "Prints the attempt's value as JSON, or the system's refusal with status 1.",
  flags: (command) => command.argument("<what>").argument("[subject]").option("--temp"),
  permissions: ({ temp }) => ({ temp }),
  async run({ what, subject }, host) {
    try {
      host.stdout(JSON.stringify((await ATTEMPTS[what]?.(subject, host)) ?? null));
      return Exit.clean;
    } catch (error) {
      if (error instanceof AssayError) throw error;
      host.stdout(JSON.stringify({ refused: (error as NodeJS.ErrnoException).code }));
      return Exit.finding;
    }
  },
});

const crash = defineScript<{ late?: true }>({
  name: "crash",
  description: "Has a bug.",
  flags: (command) => command.option("--late"),
  permissions: () => ({}),
  async run({ late }) {
    if (!late) throw new TypeError("a bug");
    void Promise.reject(new TypeError("a bug"));
    await Bun.sleep(600_000);
    return Exit.clean;
  },
});

/** A command that prints its name and options, and may read what `--input` names. */
function echo(name: string, ...subcommands: ReturnType<typeof defineScript>[]) {
  return defineScript<{ input?: string }, "markdown">({
    name,
    description: "Prints its options.",
    subcommands,
    formats: ["markdown"],
    flags: (command) => command.option("--input <path>"),
    permissions: ({ input }) => ({ read: input ? [input] : [], env: [name.toUpperCase()] }),
    run(options, host) {
      host.stdout(JSON.stringify({ name, ...options }));
      return Exit.undecided;
    },
  });
}

const group = defineScript({ name: "group", description: "Only groups.", subcommands: [echo("leaf")] });
const subcommands = [attempt, crash, echo("parent", echo("child"), group)];
await main(defineScript({ name: "probe", description: "Probes the sandbox.", subcommands }), "1.2.3");
