/** What execution must show of a source or bytecode sample's labels. */
import { expect } from "bun:test";
import { truthOf } from "../../../lib/bench/labels.ts";
import type { RecordedInput, Sink } from "../../../lib/bench/manifest.ts";

/** `run` gives the path to the sink, or undefined when it did not fire. */
export async function expectLabels(
  sinks: readonly Sink[],
  run: (input: RecordedInput) => Promise<string[] | undefined>,
): Promise<void> {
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
}
