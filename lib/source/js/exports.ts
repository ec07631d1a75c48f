/**
 * Finds the functions behind `PACKAGE:EXPORT`, by following the package's own start-up apart from the application.
 * A function of the same name in a loaded file of the package counts too, since that may be reached another way.
 */
import { basename, dirname } from "node:path";
import { CallGraph } from "../calls/graph.ts";
import { Steps } from "../calls/steps.ts";
import { type Cell, UNKNOWN } from "../flow/values.ts";
import type { Exported } from "../front-end.ts";
import type { Routine } from "../ir.ts";
import { isWithin } from "../tree.ts";
import { JavaScriptMachine } from "./flow/machine.ts";
import { Behaviour } from "./flow/things.ts";
import type { Installation } from "./installation.ts";
import { packageName } from "./resolver.ts";

/** `entered` are the files that the application imports from outside their packages. */
export function findExport(
  installation: Installation,
  entered: ReadonlySet<string>,
  specifier: string,
  name: string | undefined,
): Exported | undefined {
  const wanted = packageName(specifier);
  const homes = installation.packages.all().flatMap((each) => (each.name === wanted ? [each.folder] : []));
  if (homes.length === 0) return undefined;
  const isInside = (path: string): boolean =>
    homes.some((home) => isWithin(home, path) && !path.includes("/node_modules/", home.length));
  const mains = homes.flatMap((home) => installation.exposedBy(home, `.${specifier.slice(wanted.length)}`));
  if (specifier !== wanted && mains.length === 0) return undefined;
  const files = [...new Set([...installation.filesUnder(homes).filter(isInside), ...mains])];
  if (name === undefined) return { files: specifier === wanted ? files : mains, routines: [], names: [] };

  const machine = new JavaScriptMachine(new CallGraph(), "semantic", installation, false);
  const { cells, properties, loader } = machine;
  const parts = name.replace(/[.#]prototype\.|#/, ".").split(".");
  const routines = new Set<Routine>();
  const names = new Set<string>();
  let isUnsure = false;
  for (const path of new Set([...mains, ...(specifier === wanted ? [...entered].filter(isInside) : [])])) {
    const exports = loader.load(path, Steps.entry);
    const site = { routine: installation.script(path).top, line: 1 };
    const member = (objects: Cell | undefined, key: string): Cell | undefined =>
      cells.union(properties.named(objects, key, site), properties.named(own(objects, "prototype"), key, site));
    const own = (objects: Cell | undefined, key: string): Cell | undefined => properties.named(objects, key, site);
    const collect = (cell: Cell | undefined, depth: number): void =>
      cells.each(cell, (value) => {
        if (
          value === UNKNOWN ||
          (value.kind === "thing" && value.native !== undefined && machine.platform.modelOf(value))
        )
          isUnsure ||= depth === 0;
        if (value.kind !== "thing" || value.native !== undefined || depth > 2) return;
        if (value.closure) routines.add(value.closure.routine);
        if (value instanceof Behaviour) collect(value.holds[0], depth + 1);
        // A class or an object stands for its members too.
        if (depth === 0 || (depth === 1 && !value.closure))
          machine.heap.watch(
            value,
            (field) => field.name !== "constructor" && collect(field.cell, field.name === "prototype" ? 1 : 2),
          );
      });
    const isWhole =
      parts[0] === "default" ||
      [basename(path).replace(/\.\w+$/, ""), basename(dirname(path))].includes(parts[0] ?? "");
    const callable = cells.unbounded();
    cells.each(
      cells.union(exports, own(exports, "default")),
      (value) => value.kind === "thing" && value.closure && cells.add(callable, value),
    );
    const starts = [
      member(exports, parts[0] ?? ""),
      member(ownDefault(machine, exports), parts[0] ?? ""),
      isWhole ? callable : undefined,
    ];
    collect(parts.slice(1).reduce(member, cells.union(...starts)), 0);
    machine.keys.spell(properties.names(exports, false, false), (each) => typeof each === "string" && names.add(each));
  }
  machine.solve();

  const last = parts.at(-1) as string;
  const loaded = new Set(machine.graph.live().map(({ module }) => module.path));
  const declared = (path: string): Routine[] =>
    installation.tree.text(path)?.includes(last)
      ? installation.script(path).functions.filter((each) => `.${each.name}`.endsWith(`.${parts.join(".")}`))
      : [];
  if (routines.size === 0) for (const routine of files.flatMap(declared)) routines.add(routine);
  else if (![...routines].some((each) => `.${each.name}`.endsWith(`.${last}`)))
    for (const routine of files.filter((path) => loaded.has(path)).flatMap(declared))
      if (!routine.name.includes(".")) routines.add(routine);
  const message = `${specifier} may also export something as ${name} that could not be followed`;
  return {
    files,
    routines: [...routines],
    names: [...names],
    doubt: isUnsure ? { code: "export-not-resolved", message } : undefined,
  };
}

/** The default export, if it is one of the program's own objects. */
function ownDefault({ cells, heap }: JavaScriptMachine, exports: Cell): Cell {
  const result = cells.unbounded();
  cells.each(exports, (value) => {
    if (value.kind === "thing")
      cells.each(heap.field(value, "default").cell, (each) => each.kind === "thing" && cells.add(result, each));
  });
  return result;
}
