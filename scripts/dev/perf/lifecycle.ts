/**
 * The lifecycle over the whole embedded matrix; and what it adds to an outside analyzer that does next to nothing,
 * beside starting that analyzer bare.
 */
import { join } from "node:path";
import { MANIFEST_FILE } from "../../../lib/bench/manifest.ts";
import { PROJECT_SCHEMA } from "../../../lib/bench/project.ts";
import { PROJECT_FILE } from "../../../lib/bench/project-file.ts";
import type { Host } from "../../../lib/host/host.ts";
import { budgetGate, ratioGate } from "../../../lib/measure/gates.ts";
import { ASSAY, bestOf, type Command, outputOf } from "./commands.ts";
import type { Probe } from "./probe.ts";

const CELLS = [100, 1000] as const;
const OVERHEAD_LIMIT_MS = 20;
const GROWTH_LIMIT = 11;
const MATRIX_LIMIT_MS = 30_000;

const ANALYZER = `#!/bin/sh\necho '{"results": [{"sink": "f", "outcome": "reachable", "path": ["main", "f"]}]}'\n`;
const SETTINGS = `schema = "${PROJECT_SCHEMA}"\ncorpus = "corpus"\n[[binding]]\nname = "quick"\ncommand = ["./analyzer"]\n`;

/** Each cell has a fixture of its own, which is the costly case. */
function writeProject({ files }: Host, folder: string, cells: number): void {
  files.write(join(folder, PROJECT_FILE), SETTINGS);
  files.write(join(folder, "analyzer"), ANALYZER, { executable: true });
  for (let cell = 0; cell < cells; cell++) {
    const manifest = {
      sampleId: `s${cell}`,
      binary: "program",
      sinks: [{ sinkId: "s", signature: "f", expected: "reachable" }],
    };
    files.write(join(folder, `corpus/${cell}`, MANIFEST_FILE), JSON.stringify(manifest), { scratch: true });
    files.write(join(folder, `corpus/${cell}/program`), `${cell}`.padEnd(16_384), { scratch: true });
  }
}

function timeLifecycle(host: Host, cells: number): Promise<{ whole: number; bare: number }> {
  return host.files.withTemporaryFolder(async (folder) => {
    const project = join(folder, "project");
    writeProject(host, project, cells);
    const bench: Command = ["env", "--chdir", project, `RUNNER_TEMP=${folder}`, ASSAY, "bench"];
    const whole = await bestOf(host, () => outputOf(host, bench));
    const bare = await bestOf(host, () => {
      for (let capture = 0; capture < 2 * cells; capture++) Bun.spawnSync([join(project, "analyzer")]);
    });
    return { whole, bare };
  });
}

/** Outside any project, so that it measures the embedded corpus. A run that is rejected is no measurement. */
function timeMatrix(host: Host): Promise<number> {
  return host.files.withTemporaryFolder((folder) =>
    bestOf(host, () => outputOf(host, ["env", "--chdir", folder, `RUNNER_TEMP=${folder}`, ASSAY, "bench"])),
  );
}

export const lifecycle: Probe = {
  name: "lifecycle",
  description: "assay bench from start to publication: the whole matrix, and beside an analyzer alone",
  async measure(host) {
    const [few, many] = [await timeLifecycle(host, CELLS[0]), await timeLifecycle(host, CELLS[1])];
    return {
      notes: [few, many].map(
        ({ whole, bare }, at) => `${CELLS[at]} cells: ${whole.toFixed(0)} ms, the analyzer alone ${bare.toFixed(0)} ms`,
      ),
      gates: [
        budgetGate("the whole matrix", await timeMatrix(host), MATRIX_LIMIT_MS),
        budgetGate("added to a capture", (few.whole - few.bare) / (2 * CELLS[0]), OVERHEAD_LIMIT_MS),
        ratioGate("ten times the cells", many.whole / few.whole, GROWTH_LIMIT),
      ],
    };
  },
};
