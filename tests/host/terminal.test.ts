/** Colour, progress and hostile names, on a real terminal and in pipes. */
import { describe, expect, test } from "bun:test";
import { meter } from "../../lib/host/terminal.ts";
import { BUN, execute } from "../support/assay.ts";
import { expectInert, HOSTILE } from "../support/hostile.ts";
import { PROBE } from "../support/sandbox-suite.ts";

const WATCH = [...BUN, PROBE, "attempt", "watch", "Working"];
const PLAIN = { TERM: "xterm", NO_COLOR: undefined, FORCE_COLOR: undefined };
const RED = "\x1b[31mverdict\x1b[39m";

async function onTerminal(env: Record<string, string>, ...flags: string[]): Promise<string> {
  let screen = "";
  const closed = Promise.withResolvers<void>();
  const data = (_: unknown, bytes: Uint8Array): void => {
    screen += Buffer.from(bytes).toString();
  };
  const child = Bun.spawn([...WATCH, ...flags], {
    terminal: { data, exit: () => closed.resolve() },
    env: { ...PLAIN, ...env },
  });
  await Promise.all([child.exited, closed.promise]);
  return screen;
}

describe.concurrent("a terminal", () => {
  test("gets colour, and one line of progress that is erased before the result", async () => {
    const status = (line: string): string => `\r\x1b[K\x1b[?7l${line}\x1b[?7h`;
    expect(await onTerminal({})).toBe(`${status("Working: 0 of 2")}${status("Working: 2 of 2")}\r\x1b[K${RED}null`);
  });

  test("gets neither under NO_COLOR and --no-progress", async () => {
    expect(await onTerminal({ NO_COLOR: "1" }, "--no-progress")).toBe("verdictnull");
  });

  test("gets neither when it is dumb", async () => {
    expect(await onTerminal({ TERM: "dumb" })).toBe("verdictnull");
  });
});

describe.concurrent("a pipe", () => {
  test("gets neither", async () => {
    expect(await execute(WATCH, { env: PLAIN })).toEqual({ status: 0, stdout: "verdictnull", stderr: "" });
  });

  test("gets both when they are asked for, with progress as lines on standard error", async () => {
    expect(await execute([...WATCH, "--progress"], { env: { ...PLAIN, FORCE_COLOR: "1" } })).toEqual({
      status: 0,
      stdout: `${RED}null`,
      stderr: "Working: 0 of 2\nWorking: 2 of 2\n",
    });
  });
});

test("progress is shown at intervals, with the time left once that can be told", () => {
  const shown: string[] = [];
  let ms = 0;
  const progress = meter(
    (line) => shown.push(line),
    2000,
    () => ms,
  );
  for (let done = 0; done <= 5; done++, ms += 1000) progress("Counting", done, 5);
  progress("Reading \x1b", 7);
  expect(shown).toEqual([
    "Counting: 0 of 5",
    "Counting: 2 of 5",
    "Counting: 4 of 5, about 1 s left",
    "Counting: 5 of 5",
    "Reading \\u001b: 7",
  ]);
});

test("a hostile name stays text in notes, logs, errors and JSON, where it keeps its value", async () => {
  const { stdout, stderr } = await execute([...BUN, PROBE, "attempt", "say", HOSTILE, "--format", "json"]);
  expect(stderr).toContain("forged");
  expectInert(stdout + stderr);
  expect(JSON.parse(stdout)).toBe(HOSTILE);
});
