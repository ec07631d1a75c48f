import { expect, test } from "bun:test";
import { analyse, expectOutcomes } from "../../support/source.ts";
import { PROGRAMS } from "./programs.ts";
import { PRELUDE, TRICKS } from "./tricks.ts";

test.each(Object.entries(PROGRAMS))("%s", async (_, files) => {
  await expectOutcomes(files, { entries: ["main.py"] });
});

test.each(TRICKS)("never suppresses %j", async (code) => {
  const { functions } = await analyse({ "main.py": `${PRELUDE}${code}\n` }, { entries: ["main.py"] });
  expect(functions[0]).toMatchObject({ name: "hit", outcome: expect.stringMatching(/reachable$/) });
});
