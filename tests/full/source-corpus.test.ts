/** The source samples' labels against execution by Node, Python and Go. */
import { describe, expect, test } from "bun:test";
import { truthOf } from "../../lib/bench/labels.ts";
import { COHORTS, SOURCE_SAMPLES } from "../bench/samples.ts";
import { tempFolder } from "../support/temp.ts";
import { instrument } from "./corpus/probes.ts";

describe("execution agrees with the labels", () => {
  for (const sample of SOURCE_SAMPLES) {
    const { sampleId, cohort, sinks } = sample.manifest;
    const { language, mode } = COHORTS.find(({ id }) => id === cohort);
    test(sampleId, async () => {
      using scratch = tempFolder();
      const run = await instrument(sample, language, mode, scratch);
      for (const { inputs = [], ...sink } of sinks) {
        const truth = truthOf(sink);
        expect(inputs.length).toBeGreaterThan(0);
        expect(inputs.some(({ fires }) => fires)).toBe(truth !== "dead");
        if (truth === "opaque") expect(inputs.some(({ fires }) => !fires)).toBe(true);

        const paths: string[][] = [];
        for (const input of inputs) {
          const path = await run(input);
          expect({ ...input, fires: path !== undefined }).toEqual(input);
          if (path && truth === "live") paths.push(path);
        }
        expect(paths).toEqual(sink.expectedPaths ?? []);
      }
    });
  }
});
