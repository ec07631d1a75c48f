import { test } from "bun:test";
import { expectOutcomes } from "../../support/source.ts";
import { PROGRAMS } from "./programs.ts";

test.each(Object.entries(PROGRAMS))("%s", async (_, files) => {
  await expectOutcomes(files, { entries: ["main.py"] });
});
