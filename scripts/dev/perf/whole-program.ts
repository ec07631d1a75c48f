/** A whole analysis of gcc's `cc1` and its libraries, against merely disassembling the same files. */
import { parseDocument } from "../../../lib/evidence/document.ts";
import type { Host } from "../../../lib/host/host.ts";
import type { Gate } from "../../../lib/measure/gates.ts";
import { ReachReport } from "../../../lib/reach/documents.ts";
import { ANSWERED, ASSAY, type Command, type Cost, costOf, outputOf } from "./commands.ts";
import type { Probe } from "./probe.ts";

const LEAST_SPEED_UP = { own: 15, foreign: 8 };
const AIMED_SPEED_UP = 25;
const MEGABYTES_LIMIT = 400;

export const wholeProgram: Probe = {
  name: "whole-program",
  description: "assay reach cc1 --all, against objdump -d",
  async measure(host) {
    const cc1 = new TextDecoder().decode(await outputOf(host, ["gcc", "-print-prog-name=cc1"])).trim();
    return compare(host, [cc1], "objdump", LEAST_SPEED_UP.own, MEGABYTES_LIMIT);
  },
};

/** Debian's own `cc1` for each other architecture, from the roots that `make perf` unpacks. */
export const foreignPrograms: Probe[] = [
  { architecture: "arm64", triple: "aarch64-linux-gnu", cc1: "usr/lib/gcc/aarch64-linux-gnu/12/cc1" },
  { architecture: "riscv64", triple: "riscv64-linux-gnu", cc1: "usr/libexec/gcc/riscv64-linux-gnu/14/cc1" },
  { architecture: "i386", triple: "i686-linux-gnu", cc1: "usr/lib/gcc/i686-linux-gnu/12/cc1" },
].map(({ architecture, triple, cc1 }) => {
  const root = `out/roots/${architecture}`;
  return {
    name: `whole-program-${architecture}`,
    description: `assay reach cc1 --all for ${architecture}, against objdump -d`,
    measure: (host) => compare(host, [`${root}/${cc1}`, "--root", root], `${triple}-objdump`, LEAST_SPEED_UP.foreign),
  };
});

async function compare(
  host: Host,
  target: string[],
  disassembler: string,
  least: number,
  megabytesLimit?: number,
): ReturnType<Probe["measure"]> {
  const analysis: Command = [ASSAY, "reach", ...target, "--all", "--format", "json"];
  // This untimed run also brings every file into the page cache, for both sides.
  const printed = await outputOf(host, analysis, ANSWERED);
  const { objects, functions = [] } = parseDocument(ReachReport, printed, { name: "report", fault: "instrument" });

  const analyse = (): Promise<Cost> => costOf(host, analysis, ANSWERED);
  const runs: [Cost, Cost, Cost] = [await analyse(), await analyse(), await analyse()];
  const [, median] = runs.sort((a, b) => a.seconds - b.seconds);
  const megabytes = Math.max(...runs.map((run) => run.megabytes));
  const objdump = await costOf(host, [disassembler, "-d", ...objects.map(({ path }) => path)]);
  const speedUp = objdump.seconds / median.seconds;

  const gates: Gate[] = [
    {
      name: "speed-up",
      status: speedUp >= least ? "passed" : "failed",
      detail: `${speedUp.toFixed(1)} times; needs ${least}, aims for ${AIMED_SPEED_UP}`,
    },
  ];
  if (megabytesLimit !== undefined) {
    const detail = `${megabytes.toFixed(0)} MB; needs under ${megabytesLimit} MB`;
    gates.push({ name: "peak RSS", status: megabytes < megabytesLimit ? "passed" : "failed", detail });
  }
  const notes = [
    `${objects.length} objects, ${functions.length} functions, ${megabytes.toFixed(0)} MB`,
    `assay ${median.seconds.toFixed(2)} s (median of ${runs.length}), objdump ${objdump.seconds.toFixed(2)} s`,
  ];
  return { notes, gates };
}
