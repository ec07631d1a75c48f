/** Builds a program for each format and architecture, runs it there if that is possible, and asks about it. */
import { join } from "node:path";
import { createHost } from "../../../lib/host/host.ts";
import { reach } from "../../../lib/reach/reach.ts";
import { suppresses } from "../../../lib/trace/vocabulary.ts";
import type { TempFolder } from "../../support/temp.ts";
import { underWine } from "../corpus/wine.ts";
import { outputOf, toHex } from "../native/binutils.ts";
import { emulated, TARGETS, type Target, tool } from "../native/targets.ts";

export interface Platform {
  name: string;
  compiler: string[];
  /** Where its C library lies. Without one, system libraries are a boundary. */
  root: string | null;
  run?(path: string, args: string[]): Promise<string>;
}

function linux(target?: Target): Platform {
  const start = target ? emulated(target) : [];
  return {
    name: target?.architecture ?? "x86-64",
    compiler: [tool("gcc", target)],
    root: target?.root ?? "/",
    run: (path, args) => outputOf([...start, path, ...args]),
  };
}

export const X86_64 = linux();
export const MACHINES = [X86_64, ...TARGETS.map(linux)];

export const WINDOWS: Platform = {
  name: "PE",
  compiler: ["x86_64-w64-mingw32-gcc"],
  root: null,
  run: async (path, args) => (await underWine([path, ...args])).stdout,
};

export const DARWIN: Platform[] = ["x86_64", "arm64"].map((processor) => ({
  name: `Mach-O ${processor}`,
  compiler: [
    "clang",
    `--target=${processor}-apple-macos11`,
    "-fuse-ld=lld",
    "-nostdlib",
    join(import.meta.dir, "programs/libSystem.tbd"),
  ],
  root: null,
}));

/** A stripped program, the address of its `hidden`, and how far that lies from `decoy`. */
export async function build({ compiler }: Platform, source: string, flags: string[], folder: TempFolder) {
  const path = folder.join(source === "windows.c" ? "program.exe" : "program");
  await outputOf([...compiler, "-w", "-pipe", ...flags, "-o", path, join(import.meta.dir, "programs", source)]);
  const listing = await outputOf(["llvm-nm", "--defined-only", path]);
  const [hidden, decoy] = ["hidden", "decoy"].map((name) =>
    Number(`0x${new RegExp(`^(\\w+) T _?${name}$`, "m").exec(listing)?.[1]}`),
  );
  if (!flags.includes("-g"))
    await outputOf([compiler[0].replace(/gcc$/, "strip").replace("clang", "llvm-strip"), path]);
  return { path, hidden: toHex(hidden), distance: String(hidden - decoy) };
}

const { files } = createHost({ read: ["/"] });

export async function ask({ root }: Platform, target: string, sink: string) {
  const assume = root === null ? ["system-boundary" as const] : [];
  return reach({ target, sinks: [sink], all: true, root, libraryPath: [], entries: [], assume }, files);
}

/** The answer for the sink, and whether any function of the process is suppressed. */
export async function summary(platform: Platform, target: string, sink: string) {
  const { results, functions } = await ask(platform, target, sink);
  return {
    outcome: results[0].outcome,
    reasons: results[0].reasons.map(({ code }) => code),
    suppresses: functions.some(({ outcome }) => suppresses(outcome)),
  };
}
