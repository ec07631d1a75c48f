/**
 * The harness for a repository in which every known cause of a missed break has a unit of its own, and the edit
 * that breaks that unit. Beside them are units that nothing breaks.
 */
import { afterAll, expect, test } from "bun:test";
import { mkdirSync, rmSync, symlinkSync } from "node:fs";
import { dirname } from "node:path";
import { gitPermissions } from "../../lib/host/git.ts";
import { createHost } from "../../lib/host/host.ts";
import { affected } from "../../lib/selection/affected.ts";
import { Plan } from "../../lib/selection/plan.ts";
import { type ScratchRepository, scratchRepository } from "../support/repository.ts";

/** A text, `null` to delete, or a link. */
export type Edits = Record<string, string | null | { link: string }>;

export interface Cause {
  unit: string;
  files: Edits;
  change: Edits;
  /** The unit can see any change, or the change bears on every unit. */
  scope?: "any" | "full";
}

export function edit(repository: ScratchRepository, edits: Edits): void {
  for (const [name, content] of Object.entries(edits)) {
    rmSync(repository.join(name), { force: true });
    mkdirSync(dirname(repository.join(name)), { recursive: true });
    if (typeof content === "string") repository.write(name, content, content.startsWith("#!") ? 0o755 : 0o644);
    else if (content) symlinkSync(content.link, repository.join(name));
  }
}

export function repositoryOf(...all: Edits[]): ScratchRepository {
  const repository = scratchRepository();
  for (const edits of all) edit(repository, edits);
  repository.commit();
  return repository;
}

export async function planOf(
  { path }: { path: string },
  { root = path, assumeReads = [], moduleCache = undefined } = {},
): Promise<Plan> {
  const host = createHost({ ...gitPermissions(path), read: ["/"] });
  return Plan.parse(await affected(host, { root, base: "HEAD", assumeReads, moduleCache }));
}

export const unitsOf = (list: { unit: string }[]): string[] => list.map(({ unit }) => unit);

export const PLAIN = Array.from({ length: 10 }, (_, at) => `plain${at}`);

/** A file that says "ok", and the edit that spoils it. */
export const data = (path: string): [Edits, Edits] => [{ [path]: "ok" }, { [path]: "no" }];

/** Applies each cause's change in turn, sees the unit break if `passes` can run it, and holds the plan to that. */
export function causeTests(
  common: Edits,
  causes: Record<string, Cause>,
  passes?: (repository: ScratchRepository, unit: string) => Promise<boolean>,
): void {
  const all = Object.values(causes);
  const repository = repositoryOf(common, ...all.map(({ files }) => files));
  afterAll(() => repository[Symbol.dispose]());
  const seeAnything = all.filter(({ scope }) => scope === "any").map(({ unit }) => unit);

  test.each(Object.entries(causes))("%s", async (_, { unit, change, scope }) => {
    repository.git("reset", "--quiet", "--hard");
    repository.git("clean", "--quiet", "--force", "-d");
    if (passes) expect(await passes(repository, unit)).toBe(true);
    edit(repository, change);
    if (passes) expect(await passes(repository, unit)).toBe(false);

    const { selected, skipped } = await planOf(repository);
    expect(unitsOf(selected)).toContain(unit);
    const others = unitsOf(selected).filter((each) => each !== unit);
    if (scope === "full") expect(skipped).toEqual([]);
    else expect(others.filter((each) => !seeAnything.includes(each))).toEqual([]);
    if (scope !== "full") expect(others.length / (others.length + skipped.length)).toBeLessThanOrEqual(0.15);
  });
}
