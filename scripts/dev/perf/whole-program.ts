/** A whole analysis of gcc's `cc1` and its libraries, against merely disassembling the same files. */
import { parseDocument } from "../../../lib/evidence/document.ts";
import { ReachReport } from "../../../lib/reach/documents.ts";
import { ANSWERED, ASSAY, type Command, type Cost, costOf, outputOf } from "./commands.ts";
import type { Probe } from "./probe.ts";

const LEAST_SPEED_UP = 8;
const AIMED_SPEED_UP = 25;
const MEGABYTES_LIMIT = 400;

export const wholeProgram: Probe = {
  name: "whole-program",
  description: "assay reach cc1 --all, against objdump -d",
  async measure(host) {
    const cc1 = new TextDecoder().decode(await outputOf(host, ["gcc", "-print-prog-name=cc1"])).trim();
    const analysis: Command = [ASSAY, "reach", cc1, "--all", "--format", "json"];
    // This untimed run also brings every file into the page cache, for both sides.
    const printed = await outputOf(host, analysis, ANSWERED);
    const { objects, functions = [] } = parseDocument(ReachReport, printed, { name: "report", fault: "instrument" });

    const analyse = (): Promise<Cost> => costOf(host, analysis, ANSWERED);
    const runs: [Cost, Cost, Cost] = [await analyse(), await analyse(), await analyse()];
    const [, median] = runs.sort((a, b) => a.seconds - b.seconds);
    const megabytes = Math.max(...runs.map((run) => run.megabytes));
    const objdump = await costOf(host, ["objdump", "-d", ...objects.map(({ path }) => path)]);
    const speedUp = objdump.seconds / median.seconds;

    return {
      notes: [
        `${objects.length} objects, ${functions.length} functions`,
        `assay ${median.seconds.toFixed(2)} s (median of ${runs.length}), objdump ${objdump.seconds.toFixed(2)} s`,
      ],
      gates: [
        {
          name: "speed-up",
          status: speedUp >= LEAST_SPEED_UP ? "passed" : "failed",
          detail: `${speedUp.toFixed(1)} times; needs ${LEAST_SPEED_UP}, aims for ${AIMED_SPEED_UP}`,
        },
        {
          name: "peak RSS",
          status: megabytes < MEGABYTES_LIMIT ? "passed" : "failed",
          detail: `${megabytes.toFixed(0)} MB; needs under ${MEGABYTES_LIMIT} MB`,
        },
      ],
    };
  },
};
