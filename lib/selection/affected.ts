/**
 * `assay affected`: which tests can a change break? It compares the working tree with a base commit, and runs nothing.
 *
 * A unit is skipped only when nothing that it is seen to depend on has changed. That includes every place where an
 * import looks and finds nothing, so a file that was deleted or renamed counts as it would in the base's own graph:
 * if no file that decides a unit's graph differs, the graph is the same at base and head.
 */
import { join, posix } from "node:path";
import { AssayError } from "../error.ts";
import { digestBytes, digestJson } from "../evidence/digest.ts";
import { EFFECT_FACT_PACK } from "../facts/effects.ts";
import { findCheckout, openRepository } from "../host/git.ts";
import type { Host } from "../host/host.ts";
import { realPath } from "../host/paths.ts";
import { SourceTree } from "../source/tree.ts";
import { ANALYZER_DIGEST } from "../trace/analyzer.ts";
import { PLAN_SCHEMA, type Plan } from "./plan.ts";
import { Changes } from "./planner/changes.ts";
import { planGo } from "./planner/go.ts";
import { Survey } from "./planner/survey.ts";
import { verdicts } from "./planner/verdicts.ts";

export interface AffectedRequest {
  root: string;
  base: string;
  /** Each `WHO=PATH`. */
  assumeReads: readonly string[];
  moduleCache: string | undefined;
}

function declarations(assumeReads: readonly string[]): Map<string, string[]> {
  const declared = new Map<string, string[]>();
  for (const text of assumeReads.toSorted()) {
    const [, who, path = ""] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
    if (who === undefined)
      throw new AssayError("bad-usage", {
        message: `--assume-reads ${text} is not WHO=PATH`,
        hint: "Leave PATH empty for code that reads nothing in the repository, as in express=.",
      });
    declared.getOrInsert(posix.normalize(who).replace(/\/$/, ""), []).push(path);
  }
  return declared;
}

export async function affected(host: Host, request: AffectedRequest): Promise<Plan> {
  const root = realPath(request.root);
  const top = host.files.kind(root) === "directory" ? findCheckout(root)?.top : undefined;
  if (top === undefined)
    throw new AssayError("not-a-checkout", {
      message: `${request.root} is not a folder of a git checkout`,
      hint: "Give --root the folder that the tests are run from.",
    });
  const declared = declarations(request.assumeReads);
  const repository = openRepository(host, top);
  const base = await repository.commitOf(request.base);
  if (!base)
    throw new AssayError("unknown-revision", {
      message: `${request.base} names no commit in ${top}`,
      hint: "Fetch it first; a shallow clone may lack it.",
    });
  const comparison = await repository.compareWith(base);

  const tree = new SourceTree(
    host.files,
    [...comparison.files].flatMap(([name, mode]) => (mode.startsWith("100") ? join(top, name) : [])),
  );
  const survey = new Survey(root, tree, new Changes(top, comparison, tree), declared);
  survey.requireUnchanged(EFFECT_FACT_PACK.environmentFiles);
  planGo(survey, request.moduleCache);
  // Its parser is native code, which a Go repository need not load.
  if (survey.changes.files.some((path) => /\.[cm]?[jt]sx?$/.test(path)))
    (await import("./planner/js.ts")).planJs(survey);
  if (survey.units.length === 0)
    survey.reasons.push({
      code: "no-units",
      message: "no Go package with tests, and no JavaScript or TypeScript test file, was found",
    });

  const contents = comparison.changed.map((name) => {
    const path = join(top, name);
    const kind = host.files.kind(path);
    return [
      name,
      kind === "file"
        ? digestBytes(host.files.read(path))
        : kind === "link"
          ? host.files.readLink(path)
          : (kind ?? null),
    ];
  });
  const digests = {
    analyzer: ANALYZER_DIGEST,
    facts: digestJson(EFFECT_FACT_PACK),
    configuration: digestJson([survey.changes.name(root), [...declared]]),
    input: digestJson([base, contents]),
  };
  return { schema: PLAN_SCHEMA, base, changed: comparison.changed, ...verdicts(survey, digests) };
}
