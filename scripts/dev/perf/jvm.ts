/** A whole analysis of checkstyle and its libraries, against merely listing what the classes of the same jars name. */
import { parseDocument } from "../../../lib/evidence/document.ts";
import { BytecodeReport } from "../../../lib/reach/documents.ts";
import { JAVA_APPLICATIONS, targetOf } from "../java-applications.ts";
import { ANSWERED, ASSAY, type Command, type Cost, costOf, outputOf } from "./commands.ts";
import type { Probe } from "./probe.ts";

const RUNS = 3;
const MEGABYTES_LIMIT = 1000;

const median = (runs: readonly Cost[]): number => runs.map((run) => run.seconds).sort((a, b) => a - b)[RUNS >> 1] ?? 0;

export const jvm: Probe = {
  name: "jvm",
  description: "assay reach checkstyle --all, against jdeps -v",
  async measure(host) {
    const analysis: Command = [ASSAY, "reach", ...targetOf(JAVA_APPLICATIONS.checkstyle), "--all", "--format", "json"];
    // This untimed run also brings every file into the page cache, for both sides.
    const printed = await outputOf(host, analysis, ANSWERED);
    const { objects, functions = [] } = parseDocument(BytecodeReport, printed, { name: "report", fault: "instrument" });
    const listing: Command = ["jdeps", "-v", "--multi-release", "17", ...objects.map(({ path }) => path)];

    const [ours, theirs]: [Cost[], Cost[]] = [[], []];
    for (let run = 0; run < RUNS; run++) {
      ours.push(await costOf(host, analysis, ANSWERED));
      theirs.push(await costOf(host, listing));
    }
    const speedUp = median(theirs) / median(ours);
    const megabytes = Math.max(...ours.map((run) => run.megabytes));
    return {
      notes: [
        `${objects.length} jars, ${functions.length} methods`,
        `assay ${median(ours).toFixed(2)} s, jdeps ${median(theirs).toFixed(2)} s (medians of ${RUNS})`,
      ],
      gates: [
        {
          name: "speed-up",
          status: speedUp > 1 ? "passed" : "failed",
          detail: `${speedUp.toFixed(2)} times; needs over 1`,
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
