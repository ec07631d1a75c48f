/**
 * What `PACKAGE:EXPORT` stands for. The package is a distribution or a name that is imported. Its top level is run on a
 * machine of its own, so re-exports and aliases are followed as they are for calls, and the answer changes no verdict.
 */
import { CallGraph } from "../calls/graph.ts";
import { Steps } from "../calls/steps.ts";
import { type Cell, type Thing, UNKNOWN } from "../flow/values.ts";
import type { Exported } from "../front-end.ts";
import type { Routine } from "../ir.ts";
import { normalised } from "./layout/distributions.ts";
import type { Location } from "./layout/finder.ts";
import { PythonMachine } from "./rules/machine.ts";
import { Bound, Class, Descriptor, Instance, ModuleObject, Native } from "./rules/objects.ts";
import type { Sources } from "./sources.ts";

function locate(sources: Sources, packageName: string): Location[] {
  const { finder } = sources;
  const names = sources
    .distributions()
    .flatMap(({ name, modules }) => (name === normalised(packageName) ? modules : []));
  const found = [packageName, ...names].flatMap((dotted) => {
    const [first = "", ...rest] = dotted.split(".");
    const tops = [
      ...finder.known(first),
      ...finder.top(first),
      ...finder.strays(first).filter(({ file }) => file && !sources.environment.isOwn(file)),
    ];
    return rest.reduce((parents, part) => parents.flatMap((each) => finder.child(each, part)), tops);
  });
  return [...new Set(found)];
}

export function exportedBy(sources: Sources, packageName: string, name: string | undefined): Exported | undefined {
  if (
    /\.pyw?$|[/\\]/.test(packageName) &&
    !sources.distributions().some((each) => each.name === normalised(packageName))
  )
    return undefined;
  const roots = locate(sources, packageName);
  const modules = roots.flatMap((root) => [root, ...sources.finder.beneath(root)]);
  const files = [...new Set(modules.flatMap(({ file }) => file ?? []))].sort();
  const compiled = modules.find(({ binary }) => binary !== undefined);
  if (files.length === 0 && !compiled) return undefined;
  const opaque = { code: "native-extension", message: `${packageName}:${name ?? "*"} may be in compiled code` };
  // Nothing says whether a package without source is loaded.
  if (files.length === 0) return { routines: [], names: [], doubt: opaque };
  if (name === undefined) return { files, routines: [], names: [] };

  const last = name.slice(name.lastIndexOf(".") + 1);
  // A distribution's private packages count only for what its public ones do not define.
  const open = roots.filter((root) => !root.name.startsWith("_"));
  const offered = evaluate(sources, open, name.split("."));
  const { routines, isUnknown } =
    offered.routines.length > 0 || open.length === roots.length ? offered : evaluate(sources, roots, name.split("."));
  const mentions = files
    .filter((path) => sources.environment.tree.text(path)?.includes(last) ?? true)
    .map((path) => sources.module(path));
  const dotted = ({ name: own, module }: Routine): string => `.${sources.finder.ofFile(module.path).name}.${own}`;
  const declared = mentions.flatMap(({ functions }) => functions).filter((each) => dotted(each).endsWith(`.${name}`));
  const found = routines.length === 0 || isUnknown ? [...new Set([...routines, ...declared])] : routines;
  const faulty = mentions.find(({ fault }) => fault !== undefined);
  const unresolved = {
    code: "not-located",
    message: `${packageName}:${name} is something that the analysis does not follow`,
  };
  const doubt = faulty
    ? { code: "unparsed-file", message: `${faulty.name} ${faulty.fault}` }
    : isUnknown && compiled
      ? opaque
      : isUnknown && found.length === 0
        ? unresolved
        : undefined;
  const names = roots.flatMap(({ file }) => (file ? [...sources.module(file).globals.keys()] : []));
  return { files, routines: found, doubt, names };
}

/** Stops short of the blind spots, where every name may be anything. */
function evaluate(
  sources: Sources,
  roots: readonly Location[],
  path: readonly string[],
): { routines: Routine[]; isUnknown: boolean } {
  const graph = new CallGraph();
  graph.minorBlind = () => {};
  const m = new PythonMachine(graph, "semantic", sources);
  const [routines, seen] = [new Set<Routine>(), new Set<Thing>()];
  let isUnknown = false;
  const take = (cell: Cell | undefined): void =>
    m.cells.each(cell, (value) => {
      isUnknown ||= value === UNKNOWN || value instanceof Native;
      if (value.kind !== "thing" || seen.size === seen.add(value).size) return;
      const members = (holder: Thing | undefined): void => {
        if (holder)
          m.heap.watch(holder, ({ cell: each }) =>
            m.cells.each(
              each,
              (member) =>
                member.kind === "thing" &&
                (member.closure || member instanceof Descriptor) &&
                take(m.cells.only(member)),
            ),
          );
      };

      if (value instanceof Bound) take(m.cells.only(value.target));
      else if (value instanceof Class) m.heap.lineage(value, members);
      else if (value instanceof Instance) take(m.cells.only(value.type));
      else if (value instanceof ModuleObject)
        for (const each of value.source ? [value.source.top, ...value.source.functions] : []) routines.add(each);
      else members(value);
    });
  for (const root of roots) {
    const anchor = root.file ? root : sources.finder.beneath(root).find(({ file }) => file);
    const source = anchor && m.imports.load(anchor, undefined, Steps.entry).source;
    if (!source) continue;
    const place = { site: { routine: source.top, line: 1 }, depth: 0 };
    graph.later(place.site, () => {
      const start: Cell | undefined = m.cells.only(m.imports.load(root, place.site));
      take(
        path.reduce<Cell | undefined>(
          (owner, part) =>
            m.cells.union(m.attributes.read(owner, part, place), m.imports.submodule(owner, part, place, false)),
          start,
        ),
      );
    });
  }
  m.solve();
  for (const thing of seen) for (const each of unwrapped(thing, path.at(-1) as string)) routines.add(each);
  return { routines: [...routines], isUnknown };
}

/** A decorator's wrapper serves many functions, so the one that it wraps says more, where that is plain. */
function unwrapped({ closure, fields }: Thing, name: string): Routine[] {
  if (!closure) return [];
  const functionsIn = (cell: Cell | undefined): Routine[] =>
    (cell?.values ?? []).flatMap((value) => (value.kind === "thing" && value.closure?.routine) || []);
  const held = closure.frame.parent
    ? [...functionsIn(fields?.get("__wrapped__")?.cell), ...closure.frame.cells.flatMap(functionsIn)]
    : [];
  const named = held.filter((each) => each.name === name || each.name.endsWith(`.${name}`));
  return named.length > 0 && !named.includes(closure.routine) ? named : [closure.routine];
}
