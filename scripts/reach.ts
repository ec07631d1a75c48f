/** `assay reach`: can this function run in this program? */
import { dirname, resolve, sep } from "node:path";
import { InvalidArgumentError, Option } from "commander";
import { AssayError } from "../lib/error.ts";
import { realPath } from "../lib/host/paths.ts";
import { collect, defineScript, Exit } from "../lib/host/script.ts";
import { DECLARABLE, type Declared } from "../lib/reach/request.ts";

interface Options {
  target: string;
  sink?: string[];
  all?: true;
  graph?: string;
  root: string;
  libraryPath?: string[];
  entry?: string[];
  assume?: Declared[];
  failOn: "finding" | "undecided";
}

const EXAMPLES = `
Examples:
  assay reach /usr/bin/curl --sink inflateGetHeader --sink libcrypto.so.3:BN_mod_sqrt
  assay reach rootfs/usr/sbin/nginx --root rootfs --all --format json

Exit status: 0 every sink is proven unreached, 1 one has a witness, 2 bad input, 3 one is undecided.`;

export default defineScript<Options>({
  name: "reach",
  description: "Say whether a function can run in a program, with a witness or a proof",
  flags(command) {
    command
      .argument("<target>", "an x86-64 ELF program or shared library", nonEmpty)
      .option("--sink <sink>", "NAME, 0xADDRESS, OBJECT:NAME or OBJECT:0xADDRESS (repeatable)", collect)
      .option("--all", "list every function with its outcome")
      .option("--graph <file>", "also write every function and its witness's last step, for `assay determinism`")
      .option("--root <folder>", "the file system in which libraries are looked up", nonEmpty, "/")
      .option("--library-path <folder>", "also look here, as LD_LIBRARY_PATH would (repeatable)", collect)
      .option("--entry <entry>", "start here instead of at the target's own entry points (repeatable)", collect)
      .addOption(repeatableChoice("--assume <assumption>", "declare what cannot be checked (repeatable)", DECLARABLE))
      .addOption(
        new Option("--fail-on <level>", "what makes the exit status non-zero")
          .choices(["finding", "undecided"])
          .default("undecided"),
      )
      .addHelpText("after", EXAMPLES);
  },
  // The target's folder is its $ORIGIN.
  permissions: ({ target, root, libraryPath = [], graph }) => ({
    read: [dirname(realPath(target)), root, ...libraryPath],
    write: graph === undefined ? [] : [graph],
  }),
  async run({ target, sink = [], all, graph, root, libraryPath = [], entry = [], assume = [], failOn, format }, host) {
    if (sink.length === 0 && !all && graph === undefined) {
      throw new AssayError("no-sink", {
        message: "nothing was asked",
        hint: "Name a function with --sink, or list them all with --all.",
      });
    }
    const [{ reach }, { summarise }, { ReachReport }, { formatDocument }, { renderReach }] = await Promise.all([
      import("../lib/reach/reach.ts"),
      import("../lib/reach/verdict.ts"),
      import("../lib/reach/documents.ts"),
      import("../lib/evidence/document.ts"),
      import("../lib/report/reach.ts"),
    ]);
    const report = reach(
      {
        target: absolute(target),
        sinks: sink,
        all: all ?? false,
        root: absolute(root),
        libraryPath: libraryPath.map(absolute),
        entries: entry,
        assume,
      },
      host.files,
    );
    if (graph !== undefined) {
      const { GraphFile } = await import("../lib/reach/graph-file.ts");
      host.files.write(realPath(graph), formatDocument(GraphFile, report.graph()));
    }
    host.stdout(format === "json" ? formatDocument(ReachReport, report) : renderReach(report));
    const { finding, undecided } = summarise(report);
    return finding ? Exit.finding : undecided && failOn === "undecided" ? Exit.undecided : Exit.clean;
  },
});

/** An unset shell variable would otherwise name the working directory. */
function nonEmpty(value: string): string {
  if (value === "") throw new InvalidArgumentError("It must not be empty.");
  return value;
}

/** Resolves `..` as the kernel does, and leaves the links after the last one for the root to resolve. */
function absolute(path: string): string {
  const parts = path.split(sep);
  const climbed = parts.lastIndexOf("..") + 1;
  return climbed === 0 ? resolve(path) : resolve(realPath(parts.slice(0, climbed).join(sep)), ...parts.slice(climbed));
}

/** commander collects choices only for a variadic flag, which would swallow a target that follows it. */
function repeatableChoice(flags: string, description: string, choices: readonly string[]): Option {
  const option = new Option(flags, description).choices(choices);
  const check = option.parseArg as (value: string) => string;
  return option.argParser((value, earlier?: string[]) => collect(check(value), earlier));
}
