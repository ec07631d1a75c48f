/**
 * Generated programs whose branches depend on arithmetic in every width, held to their own runs on each architecture.
 * The compiler is kept from knowing the constants, so that the branches stay for Assay to decide.
 */
import { expect, test } from "bun:test";
import { writeFileSync } from "node:fs";
import fc from "fast-check";
import { createHost } from "../../../lib/host/host.ts";
import { reach } from "../../../lib/reach/reach.ts";
import { tempFolder } from "../../support/temp.ts";
import { outputOf } from "../native/binutils.ts";
import { ARM64, RISCV64, X86 } from "../native/targets.ts";
import { addressesIn, MACHINES } from "./programs.ts";

const SEED = Number(process.env.ASSAY_TEST_SEED ?? 1);
const FUNCTIONS = 60;
const VARIABLES = ["a", "b", "c", "d"];
const EDGES = [0n, 1n, 2n, 3n, 7n, 127n, 128n, 255n, 256n, 32767n, 32768n, 65535n, 2n ** 31n, 2n ** 32n, 2n ** 63n];
const INPUTS = EDGES.flatMap((edge) => [edge - 1n, edge, -edge]).map((each) => `${BigInt.asUintN(64, each)}ull`);

const type = fc
  .tuple(fc.constantFrom("signed", "unsigned"), fc.constantFrom("char", "short", "int", "long"))
  .map((words) => words.join(" "));
const variable = fc.constantFrom(...VARIABLES);
const literal = fc.tuple(type, fc.constantFrom(...INPUTS)).map(([cast, value]) => `(${cast})${value}`);
const relation = fc.constantFrom("==", "!=", "<", "<=", ">", ">=");
const joined = (...parts: fc.Arbitrary<unknown>[]) => fc.tuple(...parts).map((words) => `(${words.join(" ")})`);
const word = fc.constant;
const { value, condition } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 2 },
    variable,
    variable,
    joined(tie("value"), fc.constantFrom("+", "-", "*", "&", "|", "^"), fc.oneof(literal, tie("value"))),
    joined(tie("value"), fc.constantFrom("<<", ">>"), fc.integer({ min: 1, max: 31 })),
    joined(fc.oneof(fc.constantFrom("-", "~", "!"), joined(type)), tie("value")),
    joined(variable, relation, variable, word("?"), tie("value"), word(":"), tie("value")),
  ),
  comparison: joined(tie("value"), relation, fc.oneof(literal, tie("value"))),
  condition: fc.oneof(tie("comparison"), joined(tie("comparison"), fc.constantFrom("&&", "||"), tie("comparison"))),
}));
const assignment = fc.tuple(variable, value).map(([into, from]) => `${into} = ${from};`);

/** `@` stands for a call of a sink of its own. */
const statement = fc.oneof(
  assignment,
  fc.tuple(condition, assignment).map(([when, then]) => `if ${when} ${then}`),
  fc.tuple(condition, condition).map(([outer, inner]) => `if ${outer} { if ${inner} { @ } }`),
  condition.map((when) => `if ${when} { @ }`),
  fc.tuple(condition, assignment).map(([when, then]) => `for (int i = 0; i < 3; i++) { if ${when} { @ } ${then} }`),
  fc.tuple(value, fc.array(assignment, { minLength: 6, maxLength: 6 })).map(([subject, cases]) => {
    return `switch ((int)${subject}) { ${cases.map((each, index) => `case ${index}: ${each} break;`).join(" ")} }`;
  }),
);
const shape = fc.record({
  starts: fc.array(fc.tuple(type, literal), { minLength: 4, maxLength: 4 }),
  statements: fc.array(statement, { minLength: 2, maxLength: 5 }),
  last: fc.tuple(condition, condition),
});

/** In every second function, `a` is input. */
function generate(): { text: string; sinks: { name: string; isConstant: boolean }[] } {
  const sinks: { name: string; isConstant: boolean }[] = [];
  const functions = fc.sample(shape, { seed: SEED, numRuns: FUNCTIONS }).map(({ starts, statements, last }, index) => {
    const isConstant = index % 2 === 0;
    const variables = VARIABLES.map((name, rank) => {
      const [cast, start] = starts[rank];
      return `${cast} ${name} = ${rank === 0 && !isConstant ? "input" : start}; __asm__ volatile("" : "+r"(${name}));`;
    });
    const code = [...variables, ...statements, `if ${last[0]} { @ } else if ${last[1]} { @ }`].join("\n");
    const call = () => `${sinks[sinks.push({ name: `sink${sinks.length}`, isConstant }) - 1].name}(); return;`;
    return `APART void case${index}(unsigned long long input) {\n${code.replaceAll("@", call)}\n}`;
  });
  const text = `#include <stdio.h>
#define APART __attribute__((noinline))
${sinks.map(({ name }) => `APART void ${name}(void) { puts("${name}"); }`).join("\n")}
${functions.join("\n")}
const unsigned long long inputs[] = {${INPUTS}};
int main(void) {
  for (int i = 0; i < ${INPUTS.length}; i++) { ${functions.map((_, index) => `case${index}(inputs[i]);`).join(" ")} }
}`;
  return { text, sinks };
}

const { text, sinks } = generate();
const { files } = createHost({ read: ["/"] });

for (const machine of [MACHINES[0], ARM64, RISCV64, X86]) {
  const { triple, root, emulator } = machine;
  for (const driver of [[`${triple}-gcc`], ["clang", `--target=${triple}`, "-fuse-ld=bfd"]]) {
    for (const level of ["-O0", "-O2"]) {
      test.concurrent(`${driver.slice(0, 2).join(" ")} ${level}`, async () => {
        using folder = tempFolder();
        const target = folder.join("main");
        writeFileSync(folder.join("main.c"), text);
        await outputOf([...driver, level, "-w", "-fwrapv", "-o", target, folder.join("main.c")]);
        const fired = new Set((await outputOf([...(emulator ? [emulator, "-L", root] : []), target])).split("\n"));
        const addressOf = await addressesIn(target, machine);
        const asked = sinks.map(({ name }) => addressOf(name));
        const assume = ["system-boundary"];
        const { results } = reach(
          { target, sinks: asked, all: false, root, libraryPath: [], entries: [], assume },
          files,
        );
        const isDead = (index: number) => results[index].outcome === "present_unreached";
        expect(sinks.filter(({ name }, index) => fired.has(name) && isDead(index))).toEqual([]);

        // Of the calls that the compiler left, and that no input bears on.
        const idle = sinks.flatMap(({ name, isConstant }, index) =>
          isConstant && !fired.has(name) && results[index].reasons[0]?.code !== "no-live-reference" ? index : [],
        );
        expect(idle.filter(isDead).length / idle.length).toBeGreaterThan(0.5);
      });
    }
  }
}
