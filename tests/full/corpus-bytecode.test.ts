/** The JVM and .NET samples' labels against execution by OpenJDK and .NET, and their recipes against their bytes. */
import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { createHost } from "../../lib/host/host.ts";
import { TOOLCHAIN } from "../../scripts/dev/corpus-build.ts";
import { buildBytecodeSample } from "../../scripts/dev/corpus-bytecode.ts";
import { BYTECODE_SAMPLES, COHORTS, CORPUS, sample } from "../bench/samples.ts";
import { tempFolder } from "../support/temp.ts";
import { buildObservers, watch } from "./corpus/bytecode.ts";
import { expectLabels } from "./corpus/labels.ts";

const host = createHost({ ...TOOLCHAIN, read: [CORPUS] });
const tools = tempFolder();
let observers: Record<string, string>;
beforeAll(async () => {
  observers = await buildObservers(host, tools);
});
afterAll(() => tools[Symbol.dispose]());

describe("execution agrees with the labels", () => {
  for (const frozen of BYTECODE_SAMPLES) {
    const { sampleId, cohort, sinks } = frozen.manifest;
    const { mode } = COHORTS.find(({ id }) => id === cohort);
    test(sampleId, async () => {
      using scratch = tempFolder();
      await expectLabels(sinks, await watch(frozen, mode, observers, scratch));
    });
  }
});

// The recipes with the most kinds of step.
test.each(["jvm-imports-05", "jvm-imports-06", "dotnet-imports-07", "dotnet-semantic-04"])(
  "two builds of %s, in different folders, give the same bytes",
  async (id) => {
    const { folder, manifest } = sample(id);
    const [first, second] = await Promise.all([1, 2].map(() => buildBytecodeSample(host, folder, manifest)));
    expect(Object.keys(first.manifest.digests)).toEqual(Object.keys(manifest.digests));
    expect(second.manifest).toEqual(first.manifest);
  },
);
