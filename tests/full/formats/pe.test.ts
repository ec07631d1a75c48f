/** The small programs as PE32+, held to their execution under wine. */
import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { execute } from "../../support/assay.ts";
import { tempFolder } from "../../support/temp.ts";
import { outputOf } from "../native/binutils.ts";
import { PROGRAMS, single } from "./programs.ts";
import { disagreements } from "./referee.ts";
import { MINGW_RUNTIME, microsoft, mingw } from "./toolchains.ts";

const prefix = tempFolder();
const env = {
  WINEPREFIX: prefix.path,
  WINEPATH: MINGW_RUNTIME,
  WINEDEBUG: "-all",
  WINEDLLOVERRIDES: "mscoree=;mshtml=;winedbg.exe=",
};

// What the first program starts would hold its output open, so the server is started apart and kept.
beforeAll(async () => {
  for (const command of [
    ["wineserver", "--persistent=60"],
    ["wineboot", "--init"],
  ])
    await Bun.spawn(command, { env: { ...process.env, ...env }, stdio: ["ignore", "ignore", "ignore"] }).exited;
}, 120_000);

afterAll(async () => {
  for (const flag of ["--kill", "--wait"]) await execute(["wineserver", flag], { env });
  prefix[Symbol.dispose]();
}, 60_000);

const run = (path: string): Promise<string> => outputOf(["wine", path], { env });

const TOOLCHAINS = [
  mingw("gcc", "-O0"),
  mingw("gcc", "-O2"),
  mingw("clang", "-O0"),
  mingw("clang", "-O2"),
  mingw("gcc", "-O2", "-Wl,--disable-dynamicbase,--disable-reloc-section"),
];

for (const program of PROGRAMS) {
  describe(program.name, () => {
    for (const toolchain of TOOLCHAINS) {
      test.concurrent(toolchain.name, async () => expect(await disagreements(program, toolchain, run)).toEqual([]));
    }
  });
}

for (const program of [single("closures.cpp"), single("exceptions.cpp")]) {
  test.concurrent(`${program.name}, with the C++ library linked in`, async () => {
    expect(await disagreements(program, mingw("gcc", "-O2", "-static"), run)).toEqual([]);
  });
}

for (const toolchain of [microsoft("-O0"), microsoft("-O2")]) {
  test.concurrent(toolchain.name, async () => {
    const program = single("formats/msvc/main.cpp", "formats/msvc/shapes.s");
    expect(await disagreements(program, toolchain, run)).toEqual([]);
  });
}
