/**
 * Gates in Debian's own stripped programs. Each sink is the stub of an imported function, found by name with objdump,
 * so an update moves nothing here. gdb runs the program on both sides of the check, and ends it at the stub.
 * It must be run as root.
 */
import { afterAll, expect, test } from "bun:test";
import { chmodSync } from "node:fs";
import { ReachReport } from "../../../lib/reach/documents.ts";
import { assay } from "../../support/assay.ts";
import { tempFolder } from "../../support/temp.ts";
import { outputOf } from "../native/binutils.ts";

interface Gated {
  program: string;
  imported: string;
  args: string[];
  /** What opens an environment check. Without it, the check is of the user. */
  env?: Record<string, string>;
  /** An import that every user's run calls, whatever the environment. */
  ungated: string;
}

const folder = tempFolder();
const SOCKET = folder.join("log");
const log = Bun.listen({ unix: SOCKET, socket: { data() {} } });
chmodSync(folder.path, 0o755);
chmodSync(SOCKET, 0o777);
afterAll(() => {
  log.stop(true);
  folder[Symbol.dispose]();
});

const GATED: Gated[] = [
  // Only root may log in another process's name, and first sees whether that exists.
  {
    program: "/usr/bin/logger",
    imported: "kill",
    args: [`--id=${process.pid}`, `--socket=${SOCKET}`, "--socket-errors=on", "text"],
    ungated: "getopt_long",
  },
  // It refuses anyone else before it reads its options.
  { program: "/usr/bin/login", imported: "getopt", args: ["-Z"], ungated: "bindtextdomain" },
  {
    program: "/usr/bin/ischroot",
    imported: "strstr",
    args: [],
    env: { FAKECHROOT: "true", FAKECHROOT_BASE: "/", LD_PRELOAD: "libc.so.6" },
    ungated: "getopt_long",
  },
  // It splits the variable's value at white space.
  { program: "/usr/bin/xz", imported: "__ctype_b_loc", args: ["-V"], env: { XZ_OPT: "-1" }, ungated: "getopt_long" },
];

const AS_NOBODY = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"];

async function stubOf(program: string, imported: string): Promise<string> {
  const listing = await outputOf([
    "objdump",
    "--disassemble",
    "-j",
    ".plt",
    "-j",
    ".plt.got",
    "-j",
    ".plt.sec",
    program,
  ]);
  const address = new RegExp(`^0*(\\w+) <${imported}@plt>:`, "m").exec(listing)?.[1];
  if (!address) throw new Error(`${program} no longer imports ${imported}`);
  return `0x${address}`;
}

async function calls({ program, args, env }: Gated, imported: string, isOpen: boolean): Promise<boolean> {
  const settings = Object.entries(isOpen ? (env ?? {}) : {}).map(([name, value]) => `set environment ${name}=${value}`);
  const commands = [
    ...["set startup-with-shell off", "unset environment", ...settings],
    ...[`break *'${imported}@plt'`, "run", "info breakpoints"],
  ];
  const gdb = ["gdb", "-batch", "-nx", "-readnever", ...commands.flatMap((each) => ["-ex", each]), "--args", program];
  const printed = await outputOf([...(env || isOpen ? [] : AS_NOBODY), ...gdb, ...args], { cwd: folder.path });
  const isHit = printed.includes("breakpoint already hit");
  if (!isHit) expect(printed).toMatch(/\[Inferior 1 .* exited/);
  return isHit;
}

async function answers(program: string, imports: string[]) {
  const sinks = await Promise.all(imports.map((name) => stubOf(program, name)));
  const { stdout } = await assay(["reach", program, ...sinks.flatMap((sink) => ["--sink", sink]), "--format", "json"]);
  return ReachReport.parse(JSON.parse(stdout)).results.map(({ outcome, coverage, trace }) => [
    outcome,
    coverage,
    [...new Set(trace.guards.map((guard) => guard.kind))],
  ]);
}

for (const gated of GATED) {
  const { program, imported, env, ungated } = gated;
  const kind = env ? "config-disabled" : "privilege-gate";

  test.concurrent(`${program} calls ${imported} only ${env ? "with its variables set" : "for root"}`, async () => {
    expect(process.getuid()).toBe(0);
    expect({
      open: await calls(gated, imported, true),
      closed: await calls(gated, imported, false),
      ungated: await calls(gated, ungated, false),
    }).toEqual({ open: true, closed: false, ungated: true });
  });

  test.concurrent(`${program}: ${imported} is reported as ${kind}, and ${ungated} as reachable`, async () => {
    expect(await answers(program, [imported, ungated])).toEqual([
      ["conditionally_reachable", "complete", [kind]],
      ["reachable", "complete", []],
    ]);
  });
}

test("pam_timestamp_check complains of any user but root and goes on, which is no gate", async () => {
  const program = "/usr/sbin/pam_timestamp_check";
  expect(await calls({ program, args: [] }, "ttyname", false)).toBe(true);
  expect(await answers(program, ["ttyname"])).toEqual([["reachable", "complete", []]]);
});
