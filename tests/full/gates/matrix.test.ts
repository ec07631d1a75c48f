/**
 * Gates, dead branches and their near misses: both compilers, optimised and not, stripped, on two architectures.
 * Each build's own runs check the labels first. A dead sink never fires, a gated one fires only when the checks pass,
 * and a reachable one fires although they all fail.
 */
import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { mkdirSync } from "node:fs";
import { createHost } from "../../../lib/host/host.ts";
import type { ReachReport } from "../../../lib/reach/documents.ts";
import { reach } from "../../../lib/reach/reach.ts";
import { assay } from "../../support/assay.ts";
import { tempFolder } from "../../support/temp.ts";
import { outputOf } from "../native/binutils.ts";
import type { Toolchain } from "./programs.ts";
import { addressesIn, buildWorld, compile, firedIn, MACHINES, PROGRAMS, type Program } from "./programs.ts";

const { files } = createHost({ read: ["/"] });
const worlds = tempFolder();

beforeAll(async () => {
  for (const machine of MACHINES) {
    mkdirSync(worlds.join(machine.name));
    await buildWorld(machine, worlds.join(machine.name));
  }
}, 120_000);
afterAll(() => worlds[Symbol.dispose]());

/** In the words of an expectation. */
function wordsFor({ outcome, coverage, reasons, trace }: ReachReport["results"][number]): string {
  const gates = [...new Set(trace.guards.map(({ kind }) => kind))].sort().join(" and ");
  if (coverage === "complete") {
    if (outcome === "conditionally_reachable" && gates) return gates;
    if (outcome === "present_unreached") return "dead";
    if (outcome === "reachable" && !gates) return "reachable";
  }
  return `${outcome}, ${coverage}: ${[gates, ...reasons.map(({ code }) => code)].join(" ")}`;
}

async function ask(target: string, { machine, world }: Toolchain, sinks: string[], gates: string[]) {
  const { root } = machine;
  if (gates.length === 0) {
    const request = { target, sinks, all: false, root, libraryPath: [world], entries: [], assume: [] };
    return (await reach(request, files)).results.map(wordsFor);
  }
  const asked = [...sinks.flatMap((sink) => ["--sink", sink]), ...gates.flatMap((gate) => ["--gate", gate])];
  const { stdout, stderr } = await assay(["reach", target, "--root", root, ...asked, "--format", "json"]);
  if (!stdout) throw new Error(stderr);
  return JSON.parse(stdout).results.map(wordsFor);
}

async function checkLabels(program: Program, toolchain: Toolchain, path: string): Promise<void> {
  // What opens a CFI check is a build without it.
  const twin = program.usesCfi ? `${path}-twin` : path;
  if (program.usesCfi) await compile(program, toolchain, twin, "-fno-sanitize=cfi-icall");
  const [closed, open] = [await firedIn(path, toolchain, "closed"), await firedIn(twin, toolchain, "open")];
  const refuted = [...program.expectations].filter(([name, label]) => {
    const shown = closed.has(name) ? "reachable" : open.has(name) ? "gated" : "dead";
    return shown !== (label === "reachable" || label === "dead" ? label : "gated");
  });
  if (refuted.length > 0) throw new Error(`the program's own runs refute: ${refuted.join("; ")}`);
}

async function disagreements(program: Program, toolchain: Toolchain): Promise<string[]> {
  using folder = tempFolder();
  const [path, stripped] = [folder.join("main"), folder.join("stripped")];
  await compile(program, toolchain, path);
  const addressOf = await addressesIn(path, toolchain.machine);
  await outputOf([`${toolchain.machine.triple}-strip`, "-o", stripped, path]);
  await checkLabels(program, toolchain, stripped);

  const labels = [...program.expectations];
  const sinks = labels.map(([name]) => addressOf(name));
  const declared = (spell: (name: string) => string): string[] =>
    [...program.declarations].map(([name, flag]) => flag.replace("FUNCTION", spell(name)));
  const compare = (answers: string[], how = "", instead?: string): string[] =>
    labels.flatMap(([name, label], index) =>
      (instead ?? label).split(" or ").includes(answers[index])
        ? []
        : `${name} at ${sinks[index]}${how} is ${answers[index]}, not ${instead ?? label}`,
    );
  const found = compare(await ask(stripped, toolchain, sinks, declared(addressOf)));
  if (program.declarations.size === 0) return found;
  return [
    ...found,
    ...compare(await ask(path, toolchain, sinks, declared(String)), ", with gates declared by name,"),
    ...compare(await ask(path, toolchain, sinks, []), ", with no gate declared,", "reachable"),
  ];
}

for (const program of PROGRAMS) {
  describe(program.source, () => {
    for (const machine of MACHINES) {
      for (const compiler of program.usesCfi ? (["clang"] as const) : (["gcc", "clang"] as const)) {
        for (const level of program.levels) {
          test.concurrent(`${machine.name} ${compiler} ${level}`, async () => {
            const toolchain = { machine, compiler, level, world: worlds.join(machine.name) };
            expect(await disagreements(program, toolchain)).toEqual([]);
          });
        }
      }
    }
  });
}
