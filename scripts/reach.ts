/** `assay reach`: can this function run in this program? */
import { dirname } from "node:path";
import { Option } from "commander";
import { AssayError } from "../lib/error.ts";
import { combine } from "../lib/host/grants.ts";
import type { Host } from "../lib/host/host.ts";
import { absolute, isFolder, realPath } from "../lib/host/paths.ts";
import { collect, defineScript, nonEmpty } from "../lib/host/script.ts";
import { DECLARABLE, type Declared, INSTALL_VARIABLES, MODES, type SourceRequest } from "../lib/reach/request.ts";
import { type FailOn, failOnOption, statusOf } from "./fail-on.ts";
import { PARSER_PERMISSIONS } from "./parser-permissions.ts";
import { runTriage, type TriageFlags, triageFlags, triagePermissions } from "./reach-triage.ts";

interface Options extends TriageFlags {
  target: string;
  sink?: string[];
  all?: true;
  graph?: string;
  root: string;
  libraryPath?: string[];
  entry?: string[];
  gate?: string[];
  assume?: Declared[];
  mode?: SourceRequest["mode"];
  tags?: string[];
  failOn: FailOn;
}

export default defineScript<Options, "openvex" | "sarif">({
  name: "reach",
  description: "Say whether a function can run in a program, with a witness or a proof.",
  examples: {
    "Can these functions run in a program or its libraries?":
      "assay reach /usr/bin/curl --sink inflateGetHeader --sink libcrypto.so.3:BN_mod_sqrt",
    "List every function of a program in another file system":
      "assay reach rootfs/usr/sbin/nginx --root rootfs --all --format json",
    "Ask about a package's export and a line of source":
      "assay reach my-app --sink lodash:template --sink src/legacy.js:40",
    "Is a Go package even imported?":
      "assay reach my-service --entry cmd/server --mode imports --sink 'golang.org/x/net/html:*'",
    "Turn a scanner's findings into VEX":
      "assay reach image.tar --findings grype.json --advisories osv --format openvex",
  },
  notes:
    "Exit status: 0 every sink is proven unreached, 1 one has a witness, gated or not, 2 bad input, 3 one is undecided.",
  formats: ["openvex", "sarif"],
  flags(command) {
    command
      .argument(
        "<target>",
        "an ELF, PE or Mach-O program or library, a jar or .NET assembly, or a folder of JavaScript, TypeScript, Python or Go; " +
          "for triage, also an image or a root",
      )
      .option(
        "--sink <sink>",
        "NAME, 0xADDRESS, OBJECT:NAME, OBJECT:0xADDRESS, FILE:LINE or PACKAGE:EXPORT (repeatable)",
        collect,
      )
      .option("--all", "list every function with its outcome")
      .option(
        "--graph <file>",
        "also write every function and its witness's last step, for `assay determinism`",
        nonEmpty,
      )
      .option("--root <folder>", "the file system in which libraries are looked up", nonEmpty, "/")
      .option("--library-path <folder>", "also look for libraries or dependencies here (repeatable)", collect)
      .option("--entry <entry>", "start here instead of at the target's own entry points (repeatable)", collect)
      .option(
        "--gate <check>",
        "for native code: a check of the program's own, as [auth|privilege|config[,zero]=]FUNCTION (repeatable)",
        collect,
      )
      .addOption(
        new Option(
          "--mode <mode>",
          "for source, JVM and .NET: whether a function can run (default), or its module be loaded",
        ).choices(MODES),
      )
      .option("--tags <tags>", "for Go: build tags, with commas (repeatable)", collect)
      .addOption(repeatableChoice("--assume <assumption>", "declare what cannot be checked (repeatable)", DECLARABLE))
      .addOption(failOnOption());
    triageFlags(command);
  },
  // The target's folder is its $ORIGIN.
  permissions(options) {
    if (isTriage(options)) return triagePermissions(triageRequest(options), ".", options.output);
    const { target, root, libraryPath = [], graph } = options;
    return combine(
      { read: [dirname(realPath(target)), root, ...libraryPath], write: graph === undefined ? [] : [graph] },
      isFolder(target) ? { ...PARSER_PERMISSIONS, env: INSTALL_VARIABLES } : {},
    );
  },
  async run(options, host) {
    const { sink = [], all, graph, failOn, format } = options;
    refuseMixedFlags(options);
    if (isTriage(options)) return runTriage(host, triageRequest(options), options);
    if (sink.length === 0 && !all && graph === undefined) {
      throw new AssayError("no-sink", {
        message: "nothing was asked",
        hint: "Name a function with --sink, list them all with --all, or triage with --advisories or --findings.",
      });
    }
    const [report, { summarise }, { formatReport }, { formatDocument }, { renderReach }] = await Promise.all([
      analyse(options, host),
      import("../lib/reach/verdict.ts"),
      import("../lib/reach/documents.ts"),
      import("../lib/evidence/document.ts"),
      import("../lib/report/reach.ts"),
    ]);
    if (graph !== undefined) {
      const { GraphFile } = await import("../lib/reach/graph-file.ts");
      host.files.write(realPath(graph), formatDocument(GraphFile, report.graph()));
    }
    host.stdout(format === "json" ? formatReport(report) : renderReach(report, host.paint));
    return statusOf(summarise(report), failOn);
  },
});

const isTriage = ({ advisories, findings }: Options): boolean => Boolean(advisories ?? findings);

const tagsOf = ({ tags = [] }: Options): string[] => tags.flatMap((list) => list.split(/[\s,]+/)).filter(Boolean);

function triageRequest(options: Options) {
  const { target, root, libraryPath = [], entry: entries = [], assume = [], mode = "semantic" } = options;
  const { advisories = [], findings = [], overlay: overlays = [] } = options;
  return { target, advisories, findings, overlays, root, libraryPath, entries, assume, mode, tags: tagsOf(options) };
}

function refuseMixedFlags(options: Options & { format: string }): void {
  const { sink, all, graph, gate, overlay, unscoped, author, output, format } = options;
  const forTriage = { overlay, unscoped, author, output, [`format ${format}`]: !["text", "json"].includes(format) };
  const [flag] =
    Object.entries(isTriage(options) ? { sink, all, graph, gate } : forTriage).find(([, value]) => value) ?? [];
  if (flag === undefined) return;
  throw new AssayError("flag-not-applicable", {
    message: `--${flag} ${isTriage(options) ? "does not go with" : "needs"} --advisories or --findings`,
    hint: "Either ask about functions with --sink or --all, or triage with --advisories or --findings.",
  });
}

async function analyse(options: Options, host: Host) {
  const { target, sink = [], all, root, libraryPath = [], entry = [], assume = [], mode, tags, gate } = options;
  const isSource = isFolder(target);
  const request = {
    target: absolute(target),
    sinks: sink,
    all: all ?? false,
    root: absolute(root),
    libraryPath: libraryPath.map(absolute),
    entries: entry,
    assume,
    gates: gate,
    mode,
    tags: tags && tagsOf(options),
    environment: Object.fromEntries(
      isSource ? INSTALL_VARIABLES.map((name) => [name, host.env(name) || undefined]) : [],
    ),
  };
  const { countingReads } = await import("../lib/host/terminal.ts");
  const files = countingReads(host.files, host.progress, `Analysing ${target}`);
  return (await import("../lib/reach/target.ts")).reachTarget(request, isSource, files);
}

/** commander collects choices only for a variadic flag, which would swallow a target that follows it. */
function repeatableChoice(flags: string, description: string, choices: readonly string[]): Option {
  const option = new Option(flags, description).choices(choices);
  const check = option.parseArg as (value: string) => string;
  return option.argParser((value, earlier?: string[]) => collect(check(value), earlier));
}
