/** The source samples' labels against execution by Node, Python and Go. */
import { describe, test } from "bun:test";
import { COHORTS, SOURCE_SAMPLES } from "../bench/samples.ts";
import { tempFolder } from "../support/temp.ts";
import { expectLabels } from "./corpus/labels.ts";
import { instrument } from "./corpus/probes.ts";

describe("execution agrees with the labels", () => {
  for (const sample of SOURCE_SAMPLES) {
    const { sampleId, cohort, sinks } = sample.manifest;
    const { language, mode } = COHORTS.find(({ id }) => id === cohort);
    test(sampleId, async () => {
      using scratch = tempFolder();
      await expectLabels(sinks, await instrument(sample, language, mode, scratch));
    });
  }
});
