/** Programs packed by UPX, with and without its marks, and by a stub that starts its payload from memory. */
import { afterAll, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { suppresses } from "../../../lib/trace/vocabulary.ts";
import { tempFolder } from "../../support/temp.ts";
import { stopWine } from "../corpus/wine.ts";
import { outputOf } from "../native/binutils.ts";
import { ask, build, MACHINES, type Platform, summary, WINDOWS, X86_64 } from "./platforms.ts";

afterAll(stopWine, 60_000);

async function expectPacked(platform: Platform, path: string): Promise<void> {
  const { results, functions, blindSpots } = await ask(platform, path, "hidden");
  expect(blindSpots.map(({ code }) => code)).toContain("packed-code");
  expect(results[0].outcome).toBe("no_analysis");
  expect(results[0].reasons.map(({ code }) => code)).toContain("packed-code");
  expect(functions.filter(({ outcome }) => suppresses(outcome))).toEqual([]);
}

/** Its name and its banner, wherever they stand. */
function withoutMarks(bytes: Buffer): Buffer {
  const marks = /\$(Info|Id): .*? \$|UPX/g;
  return Buffer.from(
    bytes.toString("latin1").replace(marks, (mark) => "-".repeat(mark.length)),
    "latin1",
  );
}

// This UPX does not pack for RISC-V.
const BUILDS: [string, Platform, string[], string[]][] = [
  ...MACHINES.flatMap((each) => (each.name === "riscv64" ? [] : [[each.name, each, ["-DGUARD_PAGE"], []]])),
  ["static x86-64, by LZMA", X86_64, ["-DGUARD_PAGE", "-static"], ["--lzma"]],
  ["PE", WINDOWS, ["-DORDINARY"], []],
];

test.concurrent.each(BUILDS)("UPX: %s", async (_, platform, flags, method) => {
  using folder = tempFolder();
  const { path } = await build(platform, platform === WINDOWS ? "windows.c" : "posix.c", ["-O2", ...flags], folder);
  await outputOf(["upx-ucl", "-1", ...method, path]);
  const unmarked = folder.write(platform === WINDOWS ? "other.exe" : "other", withoutMarks(readFileSync(path)), 0o755);
  expect(readFileSync(unmarked).includes("UPX")).toBe(false);
  for (const each of [path, unmarked]) {
    expect(await platform.run(each, ["0"])).toMatch(/^decoy/);
    await expectPacked(platform, each);
  }
});

test("UPX: one of Debian's programs", async () => {
  using folder = tempFolder();
  await outputOf(["upx-ucl", "-1", "-o", folder.join("xz"), "/usr/bin/xz"]);
  expect(await outputOf([folder.join("xz"), "--version"])).toContain("liblzma");
  await expectPacked(X86_64, folder.join("xz"));
});

test("opaque data is a payload only in a program that has the means to run it", async () => {
  using folder = tempFolder({ "payload.gz": gzipSync(readFileSync("/usr/bin/xz")) });
  const carrier = (...flags: string[]) => build(X86_64, "carrier.c", ["-O2", `-Wa,-I${folder.path}`, ...flags], folder);

  const ordinary = await carrier();
  expect(await X86_64.run(ordinary.path, [])).toMatch(/^decoy/);
  expect(await summary(X86_64, ordinary.path, ordinary.hidden)).toMatchObject({ outcome: "present_unreached" });

  const stub = await carrier("-DSTARTS");
  expect(await X86_64.run(stub.path, ["--version"])).toContain("liblzma");
  await expectPacked(X86_64, stub.path);
});
