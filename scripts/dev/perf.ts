/** `make perf`: holds `dist/assay` to its budgets. Arguments name the measurements to take; the default is all. */
import { AssayError } from "../../lib/error.ts";
import { createHost } from "../../lib/host/host.ts";
import { writeError } from "../../lib/host/output.ts";
import { Exit, type ExitStatus } from "../../lib/host/status.ts";
import { blocks } from "../../lib/measure/gates.ts";
import { detection } from "./perf/detection.ts";
import { harness, reference } from "./perf/determinism.ts";
import { firstPath } from "./perf/first-path.ts";
import { help } from "./perf/help.ts";
import { jvm } from "./perf/jvm.ts";
import { lifecycle } from "./perf/lifecycle.ts";
import { planning } from "./perf/planning.ts";
import type { Probe } from "./perf/probe.ts";
import { jelly, sourceGrowth } from "./perf/source.ts";
import { triage } from "./perf/triage.ts";
import { foreignPrograms, wholeProgram } from "./perf/whole-program.ts";

const PROBES: readonly Probe[] = [
  help,
  wholeProgram,
  ...foreignPrograms,
  firstPath,
  lifecycle,
  harness,
  reference,
  planning,
  jelly,
  sourceGrowth,
  jvm,
  detection,
  triage,
];

const host = createHost({ read: ["/"], run: ["/"], env: ["PATH"], temp: true });

function probeNamed(name: string): Probe {
  const probe = PROBES.find((candidate) => candidate.name === name);
  if (probe) return probe;
  throw new AssayError("unknown-measurement", {
    message: `no measurement is named ${name}`,
    hint: `Choose from: ${PROBES.map((known) => known.name).join(", ")}.`,
  });
}

async function measure(probes: readonly Probe[]): Promise<ExitStatus> {
  const { cpu, cores, platform } = host.hardware();
  host.stdout(`${cpu}, ${cores} cores, ${platform}\n`);
  let status: ExitStatus = Exit.clean;
  for (const probe of probes) {
    host.stdout(`\n${probe.name}: ${probe.description}\n`);
    const { notes, gates } = await probe.measure(host);
    for (const note of notes) host.stdout(`  ${note}\n`);
    for (const gate of gates) host.stdout(`  ${gate.status}  ${gate.name}: ${gate.detail}\n`);
    if (gates.some(blocks)) status = Exit.finding;
  }
  return status;
}

try {
  const names = process.argv.slice(2);
  process.exitCode = await measure(names.length > 0 ? names.map(probeNamed) : PROBES);
} catch (error) {
  if (!(error instanceof AssayError)) throw error;
  writeError(error);
  process.exitCode = error.fault === "input" ? Exit.usage : Exit.instrument;
}
