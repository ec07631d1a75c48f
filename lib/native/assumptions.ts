/** What a proof that native code is unreached relies on. */
import type { Assumption } from "../trace/vocabulary.ts";
import { isElf } from "./loader/elf-process.ts";
import { FAR } from "./references/bounds.ts";
import type { DynamicLoading } from "./references/dynamic-loading.ts";
import type { ReferenceGraph } from "./references/graph.ts";

export function listAssumptions(graph: ReferenceGraph, { computed }: DynamicLoading, entries: string): Assumption[] {
  const { boundary, usedWorkingDirectory, target } = graph.process;
  const list = (items: Iterable<string>): string => [...items].sort().join(", ");
  const loadsModules = [...graph.specials].some(
    ([node, { kind }]) => kind === "glibc-module" && graph.solver.strengthOf(node) !== undefined,
  );
  const assumptions: [applies: boolean, code: string, message: string][] = [
    [true, "entry-points", `Execution starts only at ${entries}, and at what the loader runs.`],
    [
      true,
      "intact-control-flow",
      "Memory is not corrupted, and code is entered only at addresses that these files hold or compute in the usual ways.",
    ],
    [
      true,
      "loader-environment",
      `The environment changes nothing that is loaded: ${graph.process.conventions.overrides ?? "no LD_PRELOAD, LD_AUDIT or other library path"}.`,
    ],
    [true, "own-process", "Programs that the target starts are not covered."],
    [
      isElf(target) && target.elf.isProgram && target.elf.file.interpreter === undefined,
      "static-program",
      "Libraries that the static program opens, as glibc does for name services and character sets, are not covered: they bring their own C library.",
    ],
    [
      graph.images.some((image) => image.data.objectCount > 0),
      "data-bounds",
      `A table that a symbol bounds is used only through an address within ${FAR} bytes of it, and never through another symbol's.`,
    ],
    [
      usedWorkingDirectory,
      "working-directory",
      "The target is started in its own folder, since it names libraries by relative paths.",
    ],
    [
      boundary.size > 0,
      "system-boundary",
      `System libraries call only what is passed or exported to them: ${list(boundary)}.`,
    ],
    [
      loadsModules,
      "glibc-modules",
      "glibc loads only the modules installed in this root, and they load and look up nothing further.",
    ],
    [
      isElf(target) && computed.open.size > 0,
      "no-other-plug-ins",
      `Only the libraries that the program names, and plug-ins installed in its folders, are opened; ` +
        `they load nothing further and look up only names that they hold, at: ${list(computed.open)}.`,
    ],
    [
      isElf(target) && computed.lookup.size > 0,
      "no-computed-lookup",
      `No export of a linked system library is looked up by a computed name, at: ${list(computed.lookup)}.`,
    ],
  ];
  return assumptions.filter(([applies]) => applies).map(([, code, message]) => ({ code, message }));
}
