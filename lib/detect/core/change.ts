/** What differs between two trees, and which functions that can affect. */
import { diffArrays } from "diff";
import type { Scope } from "../findings.ts";
import type { Program } from "./program.ts";
import type { Fn } from "./terms.ts";
import type { Tree } from "./tree.ts";

/** Past this many edits, a file counts as changed throughout. */
const MAX_EDITS = 2000;
/** How many calls away a change is followed, up to callers and down to callees. */
const MAX_DISTANCE = 6;

type Region = [number, number];

export class Change {
  /** By file, the runs of lines at head. A removal is the line that follows it. */
  readonly regions = new Map<string, Region[]>();
  /** For a file that has moved, where it was. */
  readonly moved = new Map<string, string>();
  private lines = 0;

  constructor(
    private readonly head: Tree,
    base: Tree,
  ) {
    const isSame = (file: string, other = file): boolean => {
      const [now, then] = [head.snapshot.get(file), base.snapshot.get(other)];
      return now === then || (now !== undefined && then !== undefined && Buffer.compare(now, then) === 0);
    };
    const gone = [...base.sources.keys()].filter((file) => !head.snapshot.has(file));
    const stem = (file: string): string => file.replace(/^.*\/|\.\w+$/g, "");
    for (const file of head.sources.keys()) {
      if (isSame(file)) continue;
      const from = base.snapshot.has(file)
        ? file
        : (gone.find((each) => isSame(file, each)) ?? gone.find((each) => stem(each) === stem(file)));
      if (from !== undefined && from !== file) this.moved.set(file, from);
      this.regions.set(file, this.compare(from === undefined ? [] : linesOf(base, from), linesOf(head, file)));
    }
    for (const file of gone) if (![...this.moved.values()].includes(file)) this.lines += linesOf(base, file).length;
  }

  summary(): Pick<Scope, "changed" | "changedLines"> {
    return { changed: Array.from(this.regions, ([file, regions]) => ({ file, regions })), changedLines: this.lines };
  }

  /** The first changed line of a function, outside the functions within it. Its decorators count. */
  lineIn(fn: Fn): number | undefined {
    const { line, endLine } = fn.routine;
    const regions = this.regions.get(fn.summary.file) ?? [];
    const first = Math.min(line, ...fn.decorators.flatMap((each) => (each.kind === "call" ? [each.line] : [])));
    for (const [from, to] of regions) {
      const [start, end] = [Math.max(from, first - fn.decorators.length), Math.min(to, endLine)];
      const isInner = fn.children.some(({ routine }) => routine.line < start && end <= routine.endLine);
      if (start <= end && !isInner) return start;
    }
    return undefined;
  }

  has(file: string, line: number): boolean {
    return this.regions.get(file)?.some(([from, to]) => from <= line && line <= to) ?? false;
  }

  /** The changed functions, their callers, and what any of those call. A changed top level brings its file and its importers. */
  affected({ links, resolver }: Program): Set<Fn> {
    const functionsOf = (file: string): Fn[] => this.head.summary(file)?.functions ?? [];
    const changed = [...this.regions.keys()].flatMap(functionsOf).filter((fn) => this.lineIn(fn) !== undefined);
    const all = new Set(changed);
    const spread = (next: (fn: Fn) => Fn[]): void => {
      let front = [...all];
      for (let distance = 0; distance < MAX_DISTANCE; distance++)
        front = front.flatMap(next).filter((fn) => all.size < all.add(fn).size);
    };
    for (const { parent, summary } of changed) {
      // The methods of one object share its fields, and the functions of one file its variables.
      const files = [summary.file, ...(parent ? [] : this.head.importersOf(summary.file))];
      for (const fn of files.flatMap((file) =>
        file === summary.file || this.offersData(summary.file) ? functionsOf(file) : [],
      ))
        all.add(fn);
    }
    const roots = new Set(changed);
    spread((fn) => {
      if (!roots.has(fn) || !fn.parent) return [];
      const users = [...links.callers(fn), ...links.handings(fn).map(({ call }) => call)].map((call) => call.fn);
      for (const user of [...users, fn.parent]) roots.add(user);
      return [...users, fn.parent];
    });
    spread((fn) => [
      ...(fn.parent ? fn.children : []),
      ...fn.calls.flatMap(({ callee, given }) =>
        given.some(({ term }) => term.kind !== "constant")
          ? [...resolver.functions(callee), ...given.flatMap(({ term }) => links.functionsIn(term))]
          : [],
      ),
    ]);
    return all;
  }

  /** Whether a file exports values that are no functions, which others may use or check against. */
  private offersData(file: string): boolean {
    const { scope, language } = this.head.summary(file) ?? {};
    const exported = language === "python" ? scope?.stores : scope?.stores?.flatMap(({ term }) => term.stores ?? []);
    return exported?.some(({ term }) => /^(?:constant|text|object|operator|call|choice)$/.test(term.kind)) ?? false;
  }

  private compare(before: string[], after: string[]): Region[] {
    const parts = diffArrays(before, after, { maxEditLength: MAX_EDITS }) ?? [
      { count: before.length, removed: true, added: false },
      { count: after.length, removed: false, added: true },
    ];
    const regions: Region[] = [];
    let line = 1;
    for (const { count, added, removed } of parts) {
      const last = regions.at(-1);
      const end = Math.max(1, Math.min(after.length, added ? line + count - 1 : line));
      if (added || removed) this.lines += count;
      if ((added || removed) && last && last[1] >= line) last[1] = Math.max(last[1], end);
      else if (added || removed) regions.push([Math.min(line, end), end]);
      if (!removed) line += count;
    }
    return regions;
  }
}

function linesOf(tree: Tree, file: string): string[] {
  const lines = tree.lines(file);
  return lines.slice(0, lines.at(-1) === "" ? -1 : undefined);
}
