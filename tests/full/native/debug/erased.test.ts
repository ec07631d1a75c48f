/** Debug information that leaves copies out proves nothing. Execution is the referee. */
import { expect, test } from "bun:test";
import fc from "fast-check";
import { ask, EXPECTED, run, verdicts, workspace } from "./support.ts";

const SINKS = Object.keys(EXPECTED);

test.each([
  ["gcc -g1", "minimal"],
  ["clang -gline-tables-only", "minimal"],
  ["gcc -g -gsplit-dwarf", "split off"],
  ["clang -gdwarf-4 -gsplit-dwarf", "split off"],
  ["gcc -g -flto -Wl,-u,dead", "link time"],
  ["clang -g -flto -fuse-ld=lld -Wl,-u,dead", "link time"],
])("%s clears nothing", async (compiler, why) => {
  using folder = workspace();
  await run(folder, `${compiler} -O2 -c copies.c other.c`, `${compiler} -O2 copies.o other.o -o program`);
  expect(Object.values(verdicts(folder.join("program"), SINKS))).not.toContain("cleared");
  expect(ask(folder.join("program"), ["dead"])[0]?.reasons[0]?.message).toContain(why);
});

test.each(["gcc", "clang"])("%s: a live unit without debug information may hold any copy", async (compiler) => {
  using folder = workspace({ "extra.c": '#include "shared.h"\nvoid other(int count) { header_dead(count); }\n' });
  const printed = await run(
    folder,
    `${compiler} -O2 -c extra.c`,
    `${compiler} -O2 -g copies.c extra.o -o program`,
    "./program",
  );
  expect(printed).toContain("header_dead");
  const [result] = ask(folder.join("program"), ["header_dead"]);
  expect(result).toMatchObject({ outcome: "conditionally_reachable", reasons: [{ code: "may-be-inlined" }] });
  expect(result?.reasons[0]?.message).toContain("no debug information describes other");
});

test("so may a library, for a function in a header", async () => {
  using folder = workspace({ "extra.c": '#include "shared.h"\nvoid other(int count) { header_dead(count); }\n' });
  await run(folder, "gcc -O2 -shared -fPIC extra.c -o libextra.so", "gcc -O2 -g copies.c -L. -lextra -o program");
  const expected = { header_dead: "undecided", "program:header_dead": "cleared", only_in_dead: "cleared" };
  expect(verdicts(folder.join("program"), Object.keys(expected), { libraryPath: [folder.path] })).toEqual(expected);
});

test("an export that its library inlines is reachable, under any alias and whatever is assumed", async () => {
  using folder = workspace({
    "library.c": `#include <stdio.h>
      void real(int count) { printf("real %d\\n", count); }
      void alias(int count) __attribute__((alias("real")));
      void other(int count) { real(count); puts("other"); }`,
  });
  await run(
    folder,
    "gcc -O2 -g -shared -fPIC -fno-semantic-interposition library.c -o libx.so",
    "gcc -O2 copies.c -L. -lx -o program",
  );
  const request = { libraryPath: [folder.path], assume: ["system-boundary" as const, "no-inlined-copies" as const] };
  expect(verdicts(folder.join("program"), ["real", "alias"], request)).toEqual({
    real: "reachable",
    alias: "reachable",
  });
});

test.each([
  ["gcc -O0", "reachable", "cleared"],
  ["clang -O0", "reachable", "cleared"],
  ["gcc -O2", "undecided", "cleared"],
  ["clang -O2", "undecided", "undecided"],
])("%s: arithmetic that dissolves into its caller is not cleared", async (compiler, twice, unused) => {
  using folder = workspace({
    "small.c": `int twice(int count) { return 2 * count; }
      int unused(int count) { return 3 * count; }
      int dead(int count) { return twice(count); }
      int main(int argc, char **argv) { return twice(argc) / 2 - 1; }`,
  });
  await run(folder, `${compiler} -g small.c -o program`, "./program");
  expect(verdicts(folder.join("program"), ["twice", "unused"])).toEqual({ twice, unused });
});

/** Few and alike, so that optimisers and linkers merge them. Each has an effect. */
const BODIES = [
  "puts(text);",
  'puts("one");',
  'puts("two");',
  "total += count;",
  'for (int at = 0; at < count; at++) printf("%d %s\\n", at, text); puts(text); fputs(text, stdout);',
  'if (count > 1) { puts("many"); printf("%d\\n", count); puts(text); fputs(text, stdout); puts("done"); }',
];
const KINDS = ["", "static", "static inline", "__attribute__((noinline))", "__attribute__((noinline)) static"];
const COUNT = 10;
const callee = fc.nat(2 * COUNT);
const programs = fc.record({
  functions: fc.array(fc.record({ kind: fc.constantFrom(...KINDS), body: fc.constantFrom(...BODIES), callee }), {
    minLength: COUNT,
    maxLength: COUNT,
  }),
  branches: fc.array(fc.tuple(fc.nat(COUNT - 1), fc.nat(COUNT - 1)), { minLength: 1, maxLength: 3 }),
});

test.each([
  "gcc -O2",
  "gcc -Os",
  "gcc -O2 -ffunction-sections -fuse-ld=gold -Wl,--icf=all,--gc-sections",
  "clang -O2",
  "clang -O2 -ffunction-sections -fuse-ld=lld -Wl,--icf=all,--gc-sections",
])("%s: no function that runs in a generated program is cleared", async (compiler) => {
  using folder = workspace();
  let cleared = 0;
  for (const { functions, branches } of fc.sample(programs, { numRuns: 20, seed: 1 })) {
    const source = [
      "#include <stdio.h>\nint total;",
      ...functions.map(
        ({ kind, body, callee }, index) =>
          `${kind} void f${index}(const char *text, int count) {\n  RAN; ${body} ${callee < index ? `f${callee}(text, count);` : ""}\n}`,
      ),
      "int main(int argc, char **argv) {",
      ...branches.map(([a, b]) => `  if (argv[1][0] == 'y') f${a}(argv[0], argc);\n  else f${b}(argv[0], argc);`),
      "  return total < 0;\n}",
    ].join("\n");
    folder.write("made.c", source);
    await run(folder, "gcc -DRAN=puts(__func__) made.c -o traced", `${compiler} -g -DRAN= made.c -o program`);
    const ran = `${await run(folder, "./traced y")}${await run(folder, "./traced n")}`.split("\n");
    const said = verdicts(
      folder.join("program"),
      functions.map((_, index) => `f${index}`),
    );
    const proven = Object.keys(said).filter((name) => said[name] === "cleared");
    expect(
      proven.filter((name) => ran.includes(name)),
      source,
    ).toEqual([]);
    cleared += proven.length;
  }
  expect(cleared).toBeGreaterThan(10);
});
