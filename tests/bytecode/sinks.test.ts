/** The ways in which people write a sink, on the corpus's frozen jars. */
import { expect, test } from "bun:test";
import { parseSink } from "../../lib/bytecode/sink-syntax.ts";
import { memoryView } from "../../lib/memory-view.ts";
import { analyseBytecode } from "../../lib/reach/bytecode.ts";
import { sample } from "../reach/samples.ts";
import { damagedText, fuzz } from "../support/damage.ts";

test.each(["a.jar:La/B;->c(Ljava/util/Map$Entry;[[J)Z", "static List<Map<K, V>> B`1.c(final int [] rows, T... rest)"])(
  "damage to %s still gives a name",
  (sink) => fuzz(damagedText(sink), (text) => expect(parseSink(text).name).toBeString()),
);

test.each([
  ["a.B#c", "a.B.c", undefined],
  ["a/B$C.class", "a.B.C", undefined],
  ["a.B.c()", "a.B.c", []],
  ["a/B.c:()V", "a.B.c", []],
  ["a.B.c(I)", "a.B.c", ["I"]],
  ["a.B.c(I)V", "a.B.c", ["int"]],
  ["La/B;->c(Ljava/util/Map$Entry;[[J)Z", "a.B.c", ["java.util.Map.Entry", "long[][]"]],
  ["static List<Map<K, V>> B.c(final Map<K, V> all, int [] [] rows, T... rest)", "B.c", ["Map", "int[][]", "T[]"]],
  ["at a.B.c(B.java:12)", "a.B.c", undefined],
  ["a.B.c(Unknown Source)", "a.B.c", undefined],
  ["B.c B.d", "B.c B.d", undefined],
])("%s", (sink, name, parameters) => {
  expect(parseSink(sink)).toEqual({ object: undefined, name, parameters });
  expect(parseSink(`g:lib:${sink}`)).toEqual({ object: "g:lib", name, parameters });
});

const files = new Map(["app.jar", "lib/records.jar"].map((name) => [name, sample(`jvm/jvm-semantic-06/app/${name}`)]));
const request = { target: "/app/app.jar", root: null, entries: [], libraryPath: [], mode: "semantic" } as const;
const analysis = analyseBytecode(request, memoryView("/app", files))?.analysis;

test("every listed method can be asked about as it is listed", () => {
  const listed = analysis?.functions() ?? [];
  expect(listed.some(({ name }) => name.includes("lambda$"))).toBe(true);
  for (const { object, name, parameters, outcome } of listed)
    expect([name, analysis?.answer(`${object}:${name}(${parameters})`).outcome]).toEqual([name, outcome]);
});

test.each([
  ["records", "records.*"],
  ["record.jar:Store.storeField", "records.jar:Store.storeField"],
])("%s is not guessed at, and %s is suggested", (sink, meant) => {
  expect(analysis?.answer(sink)).toMatchObject({
    outcome: "no_analysis",
    suggestions: expect.arrayContaining([meant]),
  });
});

test.each([
  ["Store.java:5", "reachable"],
  ["src/main/java/records/Store.java:3", "present_unreached"],
  ["Store.java:1", "no_analysis"],
  ["other/Store.java:3", "no_analysis"],
  ["tore.java:3", "no_analysis"],
])("the line %s is %s", (sink, outcome) => {
  expect<string | undefined>(analysis?.answer(sink).outcome).toBe(outcome);
});
