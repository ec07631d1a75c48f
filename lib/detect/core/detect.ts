/** The detection core: pure, and bounded by counts alone, so that equal inputs give equal findings. */

import type { FactPack } from "../../facts/families.ts";
import { byText } from "../../order.ts";
import type { Detection, DetectionCoverage, Finding } from "../findings.ts";
import { Change } from "./change.ts";
import { type Family, familiesOf } from "./family.ts";
import { LANGUAGES, languageOf, type Snapshot } from "./files.ts";
import { distinct, entryOf, type Judged, judge } from "./judge.ts";
import { Operations } from "./operations.ts";
import { Program } from "./program.ts";
import { judgeRoute, routesIn } from "./routes.ts";
import type { Fn } from "./terms.ts";
import { type Shared, Tree } from "./tree.ts";

export { isRead, type Snapshot } from "./files.ts";

/** Without a base, every operation is judged. A file that has not changed should be the same array in both. */
export async function detect(
  head: Snapshot,
  base: Snapshot | undefined,
  packs: readonly FactPack[],
): Promise<Detection> {
  const hasPython = [head, base ?? head].some((files) =>
    [...files].some(([path, bytes]) => languageOf(path, bytes) === "python"),
  );
  const parser = hasPython ? await (await import("../../source/tree-sitter.ts")).parserFor("python") : undefined;
  const shared: Shared = new Map();
  const families = familiesOf(packs);
  const program = new Program(new Tree(head, parser, shared));
  return base
    ? detectChange(program, new Program(new Tree(base, parser, shared)), families)
    : detectAll(program, families);
}

function detectAll(program: Program, families: readonly Family[]): Detection {
  const { tree, links } = program;
  links.linkAll();
  const functions = [...tree.sources.keys()].flatMap((file) => tree.summary(file)?.functions ?? []);
  const findings = [...judgeOperations(program, families, functions), ...judgeRoutes(program, families, functions)].map(
    ({ finding }) => finding,
  );
  const scope = { mode: "all" as const, files: filesOf(functions), changed: [], changedLines: 0, preexisting: 0 };
  return {
    findings: sorted(findings),
    coverage: coverageOf(program, families, functions, findings, () => true),
    scope,
  };
}

/** A claim is tied to the change if the base does not have it. Any other judgment is, if it rests on a changed function. */
function detectChange(program: Program, earlier: Program, families: readonly Family[]): Detection {
  const change = new Change(program.tree, earlier.tree);
  const functions = [...change.affected(program)];
  const keysOf = (at: Program, { finding, claims }: Judged): [string, Finding][] => {
    const line = at.tree.lines(finding.file)[finding.line - 1]?.replace(/[\s;'"`,]/g, "");
    return Array.from(claims, ([key, claim]) => [`${finding.family} ${line} ${key}`, claim]);
  };
  const known = new Map<string, string[]>();
  const claimsAtBase = (file: string): string[] =>
    known.getOrInsertComputed(file, () => {
      const old = earlier.tree.summary(change.moved.get(file) ?? file)?.functions ?? [];
      const judged = [...judgeOperations(earlier, families, old), ...judgeRoutes(earlier, families, old)];
      return judged.flatMap((each) => keysOf(earlier, each).map(([key]) => key));
    });
  let preexisting = 0;
  const judged = [
    ...judgeOperations(program, families, functions),
    ...judgeRoutes(program, families, functions, earlier, change),
  ];
  const isChanged = ({ finding }: Judged): number => Number(change.has(finding.file, finding.line));
  // Where the base has one of two like claims, the one on a line that has not changed is the old one.
  const findings = judged
    .sort((a, b) => isChanged(a) - isChanged(b))
    .flatMap((each): Finding[] => {
      const fresh = keysOf(program, each).filter(([key]) => {
        const old = claimsAtBase(each.finding.file);
        return !old.includes(key) || !old.splice(old.indexOf(key), 1);
      });
      const finding = fresh[0]?.[1] ?? each.finding;
      if (each.claims.size > 0 && fresh.length === 0) {
        preexisting++;
        return [];
      }
      const places = [finding, ...finding.hops.flatMap((hop) => ("file" in hop ? [hop] : []))].filter(
        ({ file, line }) => change.has(file, line),
      );
      const nearby = [each.fn, ...each.touched].flatMap((fn) => {
        const line = fn.parent || fresh.length > 0 ? change.lineIn(fn) : undefined;
        return line === undefined ? [] : [{ file: fn.summary.file, line }];
      });
      const anywhere =
        fresh.length > 0
          ? [...change.regions].flatMap(([file, [region]]) => (region ? [{ file, line: region[0] }] : []))
          : [];
      const [place] = [...places, ...nearby, ...anywhere.filter(({ file }) => file === finding.file), ...anywhere];
      return place
        ? [{ ...finding, change: { file: place.file, line: place.line } }]
        : fresh.length > 0
          ? [finding]
          : [];
    });
  const differs = (file: string): boolean => program.tree.snapshot.get(file) !== earlier.tree.snapshot.get(file);
  const scope = { mode: "change" as const, files: filesOf(functions), ...change.summary(), preexisting };
  return { findings: sorted(findings), coverage: coverageOf(program, families, functions, findings, differs), scope };
}

function judgeOperations(program: Program, families: readonly Family[], functions: readonly Fn[]): Judged[] {
  const operations = new Operations(program, families);
  return functions.flatMap((fn) => operations.in(fn).map((operation) => judge(program, operation)));
}

function judgeRoutes(
  program: Program,
  families: readonly Family[],
  functions: readonly Fn[],
  earlier?: Program,
  change?: Change,
): Judged[] {
  const judging = families.filter(({ routes }) => routes);
  return [...new Set(judging.length > 0 ? functions.map(({ summary }) => summary) : [])].flatMap((summary) => {
    const routes = routesIn(program, summary);
    const before =
      routes.length > 0 ? earlier?.tree.summary(change?.moved.get(summary.file) ?? summary.file) : undefined;
    const old = Map.groupBy(earlier && before ? routesIn(earlier, before) : [], ({ name }) => name);
    return routes.flatMap((route) => {
      const same = old.get(route.name)?.shift();
      return judging.map((family) =>
        judgeRoute(program, family, route, routes, earlier && same && { program: earlier, route: same }),
      );
    });
  });
}

const filesOf = (functions: readonly Fn[]): string[] =>
  [...new Set(functions.map(({ summary }) => summary.file))].sort();

const sorted = (findings: Finding[]): Finding[] =>
  findings.sort(
    (a, b) => byText(a.file, b.file) || a.line - b.line || byText(a.family, b.family) || byText(a.resource, b.resource),
  );

function coverageOf(
  { tree, links, entries }: Program,
  families: readonly Family[],
  functions: readonly Fn[],
  findings: readonly Finding[],
  isInScope: (file: string) => boolean,
): DetectionCoverage {
  const calls = { total: 0, own: 0, external: 0, callback: 0, unresolved: 0 };
  for (const call of functions.flatMap((fn) => fn.calls)) {
    calls.total++;
    calls[links.bucketOf(call)]++;
  }
  const operations = { unguarded: 0, discharged: 0, indeterminate: 0 };
  const undecided: Record<string, number> = {};
  for (const { judgment, reasons } of findings) {
    operations[judgment]++;
    const code = judgment === "indeterminate" ? reasons[0]?.code : undefined;
    if (code) undecided[code] = (undecided[code] ?? 0) + 1;
  }
  const recognised = functions.flatMap((fn) => {
    const entry = entries.of(fn);
    return entry ? [{ ...entryOf({ kind: entry.kind, fn }), trust: entry.trust as string }] : [];
  });
  const started = findings.flatMap(({ entry, witnesses }) =>
    entry?.kind === "command" && "file" in entry
      ? [{ ...entry, trust: witnesses[0]?.provenance ?? "command-line" }]
      : [],
  );
  const all = distinct([...recognised, ...started]) as DetectionCoverage["entries"];
  return {
    families: families.map(({ name }) => name),
    languages: LANGUAGES,
    entries: all.sort((a, b) => byText(a.file, b.file) || a.line - b.line),
    calls,
    operations,
    undecided: Object.fromEntries(Object.entries(undecided).sort(([a], [b]) => byText(a, b))),
    unread: [...tree.unread]
      .filter(([file]) => isInScope(file))
      .sort(([a], [b]) => byText(a, b))
      .map(([file, reason]) => ({ file, reason })),
  };
}
