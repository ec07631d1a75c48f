import { expect, test } from "bun:test";
import { analyse, expectOutcomes } from "../../support/source.ts";
import { LOADS } from "./loads.ts";
import { entryOf, PROGRAMS } from "./programs.ts";
import { PRELUDE, TRICKS } from "./tricks.ts";

test.each(Object.entries(PROGRAMS))("%s", async (_, files) => {
  await expectOutcomes(files, { entries: [entryOf(files)] });
});

test.each(TRICKS)("never suppresses %s", async (code) => {
  const { functions } = await analyse({ "main.js": `${PRELUDE}${code}\n`, "package.json": '{"bin": "main.js"}' });
  expect(functions[0]).toMatchObject({ name: "hit", outcome: expect.stringMatching(/reachable$/) });
});

test.each(LOADS)("%s may run %s", async (_, file, entry, files) => {
  for (const mode of ["semantic", "imports"]) {
    const { results } = await analyse(files, { entries: [entry], sinks: [`${file}:hit`], all: false, mode });
    expect(results[0].outcome).toMatch(/reachable$/);
  }
});
