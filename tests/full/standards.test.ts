/** Published vectors, from the folder that `ASSAY_TEST_DATA` names. */
import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { canonicalJson } from "../../lib/evidence/canonical.ts";
import { testData } from "../support/data.ts";

function vector(side: "input" | "output", name: string): Buffer {
  return readFileSync(testData("standards/rfc8785", side, `${name}.json`));
}

test.each(["arrays", "french", "structures", "unicode", "values", "weird"])("the RFC 8785 vector %s", (name) => {
  const canonical = canonicalJson(JSON.parse(vector("input", name).toString()));
  expect(Buffer.from(canonical).toHex()).toBe(vector("output", name).toHex());
});
