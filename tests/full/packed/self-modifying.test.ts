/**
 * Programs that run code which they make themselves, and ordinary ones that use the same functions. In each, `hidden`
 * has no reference. A run shows whether it fires; only where it cannot may anything be proven.
 */
import { afterAll, describe, expect, test } from "bun:test";
import { tempFolder } from "../../support/temp.ts";
import { stopWine } from "../corpus/wine.ts";
import { outputOf } from "../native/binutils.ts";
import { ask, build, DARWIN, MACHINES, summary, WINDOWS, X86_64 } from "./platforms.ts";

afterAll(stopWine, 60_000);

const HIDDEN = { outcome: "conditionally_reachable", reasons: ["writable-code"], suppresses: false };
const PROVEN = { outcome: "present_unreached", reasons: ["no-live-reference"], suppresses: true };

function holds(platform, source: string, flags: string[], isHidden: boolean): void {
  test.concurrent(flags.join(" "), async () => {
    using folder = tempFolder();
    const { path, hidden, distance } = await build(platform, source, flags, folder);
    if (platform.run) expect(await platform.run(path, [distance])).toMatch(isHidden ? /^fired/ : /^decoy/);
    expect(await summary(platform, path, hidden)).toEqual(isHidden ? HIDDEN : PROVEN);
  });
}

const WAYS = ["OWN_CODE", "OWN_DATA", "NEW_MEMORY", "WRAPPER", "POINTER", "BY_NUMBER", "RAW", "RAW_WRAPPER"];
const ORDINARY = ["GUARD_PAGE", "DEAD_REQUEST", "THREADS"];

for (const machine of MACHINES) {
  describe(machine.name, () => {
    for (const flags of machine === X86_64 ? [["-O2"], ["-O0", "-no-pie"]] : [["-O2"]]) {
      for (const way of WAYS) holds(machine, "posix.c", [`-D${way}`, ...flags], true);
      for (const use of ORDINARY) holds(machine, "posix.c", [`-D${use}`, ...flags], false);
    }
    // Here the C library's own requests are among the program's, and no name tells them apart.
    for (const way of ["WRAPPER", "NEW_MEMORY", "BY_NUMBER"])
      holds(machine, "posix.c", [`-D${way}`, "-O2", "-static"], true);
    holds(machine, "posix.c", ["-DTHREADS", "-O2", "-static"], false);
    holds(machine, "posix.c", ["-DRAW", "-O0", "-static"], true);
    holds(machine, "posix.c", ["-DLOOKED_UP", "-O2"], true);
    holds(machine, "posix.c", ["-DWRITABLE_SEGMENT", "-O2"], true);
    // An emulator does not pass writes through that file on to the code that it has translated.
    if (machine === X86_64) holds(machine, "posix.c", ["-DMEMORY_FILE", "-O2"], true);
  });
}

describe("PE", () => {
  for (const level of ["-O0", "-O2"]) {
    for (const way of ["OWN_CODE", "OWN_DATA", "NEW_MEMORY", "OWN_PROCESS"])
      holds(WINDOWS, "windows.c", [`-D${way}`, level], true);
    holds(WINDOWS, "windows.c", ["-DORDINARY", level], false);
  }
});

for (const platform of DARWIN) {
  describe(`${platform.name}, not run`, () => {
    holds(platform, "darwin.c", ["-DPROTECTION=7", "-O2"], true);
    holds(platform, "darwin.c", ["-DPROTECTION=1", "-O2"], false);
  });
}

test("a function that debug information proves absent is not, once the program can rewrite itself", async () => {
  using folder = tempFolder();
  const outcomeWith = async (way: string) => {
    const flags = [`-D${way}`, "-O2", "-g"];
    return (await summary(X86_64, (await build(X86_64, "posix.c", flags, folder)).path, "program:removed")).outcome;
  };
  expect([await outcomeWith("GUARD_PAGE"), await outcomeWith("OWN_CODE")]).toEqual(["absent", HIDDEN.outcome]);
});

test("no branch is dead and no gate holds, once the program can rewrite them", async () => {
  using folder = tempFolder();
  const answersWith = async (way: string) => {
    const { path } = await build(X86_64, "posix.c", [`-D${way}`, "-DBRANCHES", "-O0", "-g"], folder);
    const answers = await Promise.all(["behind_zero", "behind_root"].map((sink) => ask(X86_64, path, sink)));
    return answers.map(({ results: [{ outcome, coverage }] }) => `${outcome} ${coverage}`);
  };
  expect(await answersWith("GUARD_PAGE")).toEqual(["present_unreached complete", "conditionally_reachable complete"]);
  for (const answer of await answersWith("OWN_CODE")) expect(answer).toMatch(/^reachable|partial$/);
});

test("a Go executable that can change the protection of memory proves nothing absent", async () => {
  const blindSpotsWith = async (statement: string) => {
    using folder = tempFolder({ "main.go": `package main\nimport "syscall"\nfunc main() { ${statement} }\n` });
    await outputOf(["go", "build", "-o", "program", "main.go"], { cwd: folder.path, env: { CGO_ENABLED: "0" } });
    return (await ask(X86_64, folder.join("program"), "main.main")).blindSpots.map(({ code }) => code);
  };
  expect(await blindSpotsWith("syscall.Sync()")).toEqual([]);
  expect(await blindSpotsWith("syscall.Mprotect(make([]byte, 1), 7)")).toEqual(["writable-code"]);
});
