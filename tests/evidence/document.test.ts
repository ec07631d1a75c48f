import { expect, test } from "bun:test";
import { z } from "zod";
import {
  formatDocument,
  MAX_DOCUMENT_BYTES,
  MAX_DOCUMENT_DEPTH,
  MAX_DOCUMENT_VALUES,
  parseDocument,
} from "../../lib/evidence/document.ts";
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

test("the reader keeps no state: a mark is dropped each time, after a failure too", () => {
  thrownBy(() => parse(Buffer.of(0xe2, 0x82)));
  for (const _ of [1, 2]) expect(parse(`\ufeff${TEXT}`)).toEqual(SAMPLE);
});

test("nesting is limited, and brackets in text do not count", () => {
  const read = (text: string) => parseDocument(z.unknown(), Buffer.from(text), { name: "a.json" });
  const nested = (depth: number): string => "[".repeat(depth) + "]".repeat(depth);
  expect(JSON.stringify(read(nested(MAX_DOCUMENT_DEPTH)))).toBe(nested(MAX_DOCUMENT_DEPTH));
  expect(thrownBy(() => read(nested(MAX_DOCUMENT_DEPTH + 1))).message).toBe("a.json is nested more than 256 deep");
  const texts = ["\\", `"${"[".repeat(1000)}`];
  expect(read(JSON.stringify(texts))).toEqual(texts);
  expect(thrownBy(() => read(`["\\\\", ${nested(1000)}]`)).code).toBe("document-too-large");
});

test("too many bytes or values are refused unparsed", () => {
  for (const bytes of [Buffer.alloc(MAX_DOCUMENT_BYTES + 1), Buffer.alloc(MAX_DOCUMENT_VALUES + 1, ",")])
    expect(thrownBy(() => parseDocument(Sample, bytes, { name: "a.json" })).code).toBe("document-too-large");
});

test("a large document is checked up to its first misfit", () => {
  const { message } = thrownBy(() => parse(JSON.stringify({ ...SAMPLE, counts: Array(100_000).fill(null) })));
  expect(message).toEndWith("counts.0: Invalid input: expected number, received null");
});
