/** The small programs as PE32+, held to their execution under wine. */
import { afterAll, describe, expect, test } from "bun:test";
import { stopWine, underWine } from "../corpus/wine.ts";
import { PROGRAMS, single } from "./programs.ts";
import { disagreements } from "./referee.ts";
import { MINGW_RUNTIME, microsoft, mingw } from "./toolchains.ts";

afterAll(stopWine, 60_000);

async function run(path: string): Promise<string> {
  const { status, stdout, stderr } = await underWine([path], { env: { WINEPATH: MINGW_RUNTIME } });
  if (status !== 0) throw new Error(`${path} exited with ${status}\n${stderr}`);
  return stdout;
}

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

const MICROSOFT = single("formats/msvc/main.cpp", "formats/msvc/shapes.s");

for (const toolchain of [microsoft("-O0"), microsoft("-O2")]) {
  test.concurrent(toolchain.name, async () => expect(await disagreements(MICROSOFT, toolchain, run)).toEqual([]));
}

test.concurrent("with data in the section of code, nothing that runs is unreached", async () => {
  const found = await disagreements(MICROSOFT, microsoft("-O2", "/merge:.rdata=.text"), run);
  expect(found.filter((sentence) => / ran, but |, not reachable/.test(sentence))).toEqual([]);
});
