/** `assay determinism`: do equal inputs give a scanner equal findings, and where do scanners disagree? */
import { join } from "node:path";
import { type Command, InvalidArgumentError, Option } from "commander";
import {
  ADAPTER_NAMES,
  KIT_CHECKSUMS,
  KIT_CONFIG,
  type Request,
  requestPermissions,
} from "../lib/determinism/request.ts";
import { combine, type Permissions } from "../lib/host/grants.ts";
import { outputPermissions } from "../lib/host/output-folder.ts";
import { inspect } from "../lib/host/paths.ts";
import { field, peek } from "../lib/host/peek.ts";
import { collect, defineScript, nonEmpty } from "../lib/host/script.ts";
import { proportion, wholeNumber } from "./numbers.ts";

const THRESHOLD_VARIABLE = "ASSAY_BENCH_DETERMINISM_THRESHOLD";
const EXTRA_VARIABLE = "ASSAY_DET_EXTRA_INPUTS";

type Flags = Pick<Request, "feed" | "config" | "runs" | "seed" | "threshold"> &
  Partial<Record<"sboms" | "vex" | "graphs" | "runtime" | "scanner" | "extraInputs" | "expect", string[]>> &
  Partial<Record<"shuffle" | "probes" | "shrink", boolean>> & {
    database?: Record<string, string>;
    inputs?: string;
    jobs?: number;
    output: string;
  };

function database(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, name, folder] = /^([^=]+)=(.+)$/s.exec(text) ?? [];
  if (!name || !folder) throw new InvalidArgumentError("Give SCANNER=FOLDER.");
  return { ...earlier, [name]: folder };
}

function flags(command: Command): void {
  command
    .option("--sboms <files...>", "CycloneDX or SPDX documents")
    .option("--vex <files...>", "OpenVEX, CycloneDX VEX or CSAF; one that is named after an SBOM applies to it alone")
    .option("--feed <folder>", "frozen OSV records, from which each scanner's database is built", nonEmpty)
    .option("--scanner <name>", `${ADAPTER_NAMES.join(", ")} or a configured one (repeatable)`, collect)
    .option("--config <file>", "describes other scanners, or other ways to run these", nonEmpty)
    .option("--database <scanner=folder>", "use a vendor's frozen database instead (repeatable)", database)
    .option("--runs <n>", "runs in each order", wholeNumber(1, 10_000), 10)
    .option("--shuffle", "also run in shuffled order (the default)")
    .option("--no-shuffle", "run in canonical order only")
    .option("--seed <n>", "the first shuffle's seed", wholeNumber(0, 2 ** 31), 1)
    .option("--probes", "add generated hard cases")
    .option("--shrink", "cut each misbehaving input down to a reproducer")
    .option("--graphs <files...>", "reachability graphs, as `assay reach --graph` writes them")
    .option("--runtime <files...>", "runtime traces of those programs, as gzipped NDJSON")
    .addOption(
      new Option("--threshold <proportion>", "the least determinism rate of any cell")
        .argParser(proportion)
        .env(THRESHOLD_VARIABLE)
        .default(0.95),
    )
    .option("--extra-inputs <paths...>", `also hash these files or folders (env: ${EXTRA_VARIABLE})`)
    .option("--expect <file>", "refuse inputs that differ from this inputs.sha256 (repeatable)", collect)
    .addOption(
      new Option("--inputs <folder>", "take the inputs from an offline kit, and check its digests").conflicts([
        "sboms",
        "vex",
        "feed",
        "config",
        "graphs",
        "runtime",
      ]),
    )
    .option("--jobs <n>", "runs at once (default: one for each core)", wholeNumber(1, 1024))
    .requiredOption("--output <folder>", "a new or empty folder, for the bundle", nonEmpty);
}

function requestOf(given: Flags): Request {
  const {
    feed,
    config,
    runs,
    seed,
    threshold,
    shuffle = true,
    probes = false,
    shrink = false,
    database: databases = {},
  } = given;
  const list = (names: readonly string[] = []): string[] => [...new Set(names)];
  const extra = given.extraInputs ?? process.env[EXTRA_VARIABLE]?.split(/\s+/).filter(Boolean);
  const files = {
    sboms: list(given.sboms),
    vex: list(given.vex),
    feed,
    config,
    extra: list(extra),
    graphs: list(given.graphs),
    runtime: list(given.runtime),
  };
  return { ...files, scanners: list(given.scanner), databases, runs, shuffle, seed, probes, shrink, threshold };
}

export function rerunPermissions(inputs: string, bundle: string): Permissions {
  return requestPermissions(inputs, field(peek(join(bundle, "plan.json"), JSON.parse), "request"));
}

export default defineScript<Flags, "markdown">({
  name: "determinism",
  description: "Measure whether vulnerability scanners give equal findings for equal inputs, and explain where not.",
  examples: {
    "Are two scanners stable on your SBOMs?":
      "assay determinism --sboms sboms/*.json --vex vex/*.json --feed osv \\\n  --scanner grype --scanner trivy --output results",
    "Try generated hard cases, and cut each failure down":
      "assay determinism --probes --shrink --scanner trivy --output results",
    "Repeat a measurement from an offline kit": "assay determinism --inputs offline-kit --output results",
  },
  notes:
    "Exit status: 0 every cell reaches the threshold, 1 one does not, 2 bad input, 4 a scanner failed or an input changed.",
  formats: ["markdown"],
  flags,
  permissions(given) {
    const { inputs, expect = [], output } = given;
    const own = { read: [inputs ?? [], expect].flat(), env: [THRESHOLD_VARIABLE, EXTRA_VARIABLE] };
    return combine(
      own,
      requestPermissions(inputs ?? ".", { ...requestOf(given), ...(inputs && { config: KIT_CONFIG }) }),
      outputPermissions(output),
    );
  },
  async run(given, host) {
    const { determinism } = await import("../lib/determinism/determinism.ts");
    const { kitInputs } = await import("../lib/determinism/inputs.ts");
    const { statusOf } = await import("../lib/determinism/summary.ts");
    const { renderDeterminism } = await import("../lib/report/determinism.ts");
    const { inputs, output, jobs, expect = [] } = given;
    const request = inputs === undefined ? requestOf(given) : kitInputs(host.files, inputs, requestOf(given));
    const [required, optional] = inputs === undefined ? [] : KIT_CHECKSUMS.map((name) => join(inputs, name));
    const lists = [required ?? [], optional && inspect(optional) ? optional : []].flat();
    const summary = await determinism(host, request, {
      folder: inputs ?? ".",
      output,
      jobs,
      expect: [...expect, ...lists],
    });
    host.stdout(renderDeterminism(summary, output, given.format, host.paint));
    return statusOf(summary);
  },
});
