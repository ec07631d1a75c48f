/**
 * Seeded damage, for the tests of parsers. A reader may return, or throw an `AssayError`. Anything else that it throws, a failed
 * `expect` included, fails the test with the smallest edits that cause it.
 * `ASSAY_FUZZ_RUNS` replaces each test's number of runs, and `ASSAY_FUZZ_SEED` draws other damage.
 */
import fc from "fast-check";
import { AssayError } from "../../lib/error.ts";

/** What a length, a count or an offset should never be, in either byte order and as LEB128. */
const EXTREMES = [
  "00000000",
  "ffffffff",
  "ffffff7f",
  "7fffffff",
  "00000080",
  "ffff",
  "ffffffffffffffff",
  "ffffffff0f",
  "80808080808080808080",
];
const TOKENS = [
  ..."{}[]()<>\"'`\\/*#$&|;:,.=-@%? \t\n\r\0é\ufeff",
  "..",
  "${",
  "-1",
  "1e999",
  "9".repeat(24),
  "null",
  "__proto__",
  "constructor",
];
const VALUES = [
  undefined,
  null,
  true,
  0,
  -1,
  0.5,
  2 ** 53,
  "",
  " ",
  "..",
  "%",
  "*",
  "(",
  "\0",
  "\ud800",
  "__proto__",
  "constructor",
  [],
  [null],
  [[]],
  {},
];

const anyOf = <T>(choices: ArrayLike<T>) => fc.nat(choices.length - 1).map((index) => choices[index] as T);
const some = <T>(edit: fc.Arbitrary<T>, most: number) => fc.noBias(fc.array(edit, { minLength: 1, maxLength: most }));

/** A binary file with a few bytes overwritten, now and then cut short. By default, only its head and the bytes that are not zero are hit. */
export function damagedBytes(original: Uint8Array, offsets?: number[]): fc.Arbitrary<Buffer> {
  const used = offsets ?? [...original.keys()].filter((offset) => original[offset] !== 0 || offset < 1024);
  const byte = fc.nat(255).map((value) => Buffer.of(value).toString("hex"));
  const edits = some(fc.tuple(anyOf(used), fc.oneof(byte, byte, anyOf(EXTREMES))), 6);
  const length = fc.oneof(
    { weight: 19, arbitrary: fc.constant(original.length) },
    { weight: 1, arbitrary: anyOf(used) },
  );
  return derived(fc.noBias(fc.tuple(edits, length)), ([changes, kept]) => {
    const bytes = Buffer.from(original);
    for (const [offset, hex] of changes) bytes.write(hex, offset, "hex");
    return bytes.subarray(0, kept);
  });
}

/** Text with a few stretches removed, copied from elsewhere in it or replaced by punctuation, now and then cut short. */
export function damagedText(original: string): fc.Arbitrary<string> {
  const place = fc.nat(original.length);
  const copied = fc.tuple(place, fc.nat(40)).map(([from, length]) => original.slice(from, from + length));
  const edit = fc.tuple(
    place,
    anyOf([0, 0, 0, 1, 1, 1, 2, 3, 8, 30, original.length]),
    fc.oneof(fc.constant(""), anyOf(TOKENS), anyOf(TOKENS), copied),
  );
  return derived(some(edit, 4), (edits) =>
    edits.reduce((text, [at, removed, added]) => text.slice(0, at) + added + text.slice(at + removed), original),
  );
}

/** Valid JSON text of a document with a few values removed, given another type, taken from elsewhere in it or damaged as text. */
export function damagedJson(original: unknown): fc.Arbitrary<string> {
  const places = [...placesIn(original, [])];
  const edit = anyOf(places).chain(({ path, value }) => {
    const others = [anyOf(VALUES), anyOf(places).map((other) => other.value)];
    return fc.tuple(fc.constant(path), fc.oneof(...others, ...(typeof value === "string" ? [damagedText(value)] : [])));
  });
  return derived(some(edit, 3), (edits) => {
    const copy = structuredClone(original);
    for (const [path, value] of edits) {
      const parent = path.slice(0, -1).reduce((node, key) => node?.[key], copy);
      if (typeof parent === "object" && parent !== null) parent[path.at(-1)] = structuredClone(value);
    }
    return JSON.stringify(copy);
  });
}

/** Gives `read` each damaged input in turn. */
export async function fuzz<T>(inputs: fc.Arbitrary<T>, read: (input: T) => unknown, runs = 200): Promise<void> {
  const property = fc.asyncProperty(inputs, async (input) => {
    try {
      await read(input);
    } catch (error) {
      if (!(error instanceof AssayError)) throw error;
    }
  });
  const { ASSAY_FUZZ_SEED = 1, ASSAY_FUZZ_RUNS = runs } = process.env;
  await fc.assert(property, {
    seed: Number(ASSAY_FUZZ_SEED),
    numRuns: Number(ASSAY_FUZZ_RUNS),
    includeErrorInReport: true,
  });
}

/** A failure shows a binary file as its edits, and text as it is. */
function derived<Edits, T extends Buffer | string>(
  edits: fc.Arbitrary<Edits>,
  apply: (edits: Edits) => T,
): fc.Arbitrary<T> {
  return edits.map((each) => {
    const input = apply(each);
    return typeof input === "string"
      ? input
      : Object.assign(input, { [fc.toStringMethod]: () => JSON.stringify(each) });
  });
}

function* placesIn(node: unknown, above: string[]): Generator<{ path: string[]; value: unknown }> {
  if (typeof node !== "object" || node === null) return;
  for (const [key, value] of Object.entries(node)) {
    yield { path: [...above, key], value };
    yield* placesIn(value, [...above, key]);
  }
}
