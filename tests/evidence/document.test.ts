import { expect, test } from "bun:test";
import { z } from "zod";
import { formatDocument, parseDocument } from "../../lib/evidence/document.ts";
import { thrownBy } from "../support/errors.ts";

const Sample = z.object({ schema: z.literal("sample/v1"), counts: z.array(z.int()) });
const SAMPLE: z.infer<typeof Sample> = { schema: "sample/v1", counts: [1] };
const TEXT = '{\n  "schema": "sample/v1",\n  "counts": [\n    1\n  ]\n}\n';

const parse = (content: string | Buffer) => parseDocument(Sample, Buffer.from(content), { name: "a.json" });

test("a document is read as editors save it", () => {
  for (const text of [TEXT, `\ufeff${TEXT}`, TEXT.replaceAll("\n", "\r\n")]) expect(parse(text)).toEqual(SAMPLE);
});

test("what is not UTF-8 JSON is refused by name", () => {
  const latin1 = Buffer.from('{"schema":"sample/v1","counts":[],"note":"é"}', "latin1");
  for (const content of ["", TEXT.slice(0, -3), Buffer.from(`\ufeff${TEXT}`, "utf16le"), latin1]) {
    const { code, fault, message } = thrownBy(() => parse(content));
    expect([code, fault]).toEqual(["malformed-document", "input"]);
    expect(message).toStartWith("a.json ");
  }
});

test("a misfit names its first fields and counts the rest", () => {
  const { code, message } = thrownBy(() => parse('{"schema":"sample/v1","counts":["a","b","c","d","e"]}'));
  expect(code).toBe("invalid-document");
  expect(message).toMatch(/counts\.0: .*counts\.2: .*\(and 2 more\)$/);
});

test("another version is told apart from a wrong field", () => {
  expect(thrownBy(() => parse('{"schema":"sample/v2","counts":[]}')).hint).toContain("later version");
});

test("the caller says whose fault a bad document is", () => {
  for (const text of ["{", "{}"]) {
    const origin = { name: "a.json", fault: "instrument" } as const;
    expect(thrownBy(() => parseDocument(Sample, Buffer.from(text), origin)).fault).toBe("instrument");
  }
});

test("a document is written in its schema's order, and only if it fits", () => {
  expect(formatDocument(Sample, { counts: [1], schema: "sample/v1" })).toBe(TEXT);
  expect(thrownBy(() => formatDocument(Sample, { ...SAMPLE, counts: [0.5] })).fault).toBe("instrument");
});
