/** What a fitted component is made of: its files, the examples that it is fitted on, and its evaluation pools. */
import { isAbsolute, normalize, sep } from "node:path";
import { z } from "zod";
import { AssayError } from "../../error.ts";
import { digestBytes } from "../../evidence/digest.ts";
import { type Case, commitCell, commitsOf, distinctRows, NamedRow, readRow, truthCell } from "./cases.ts";
import type { FittedInputs } from "./documents.ts";
import type { Component } from "./manifest.ts";
import { badTable, readTable } from "./table.ts";
import type { Workspace } from "./workspace.ts";

const TrainingRow = NamedRow.extend({ base: commitCell.optional(), commit: commitCell, verdict: truthCell });

const PoolRow = z.object({ vulnerable_commit: commitCell, fixed_commit: commitCell, commit: commitCell }).partial();

function pooledIn(workspace: Workspace, name: string): string[] {
  return readTable(workspace.read(name), name, ["id", "repository"]).rows.flatMap((row) => {
    const commits = Object.values(readRow(PoolRow, row));
    if (commits.length === 0) throw badTable(`${row.place} names no commit`);
    return commits;
  });
}

function requireBeneath(file: string): void {
  if (!isAbsolute(file) && normalize(file).split(sep)[0] !== "..") return;
  throw new AssayError("bad-component", {
    message: `the component's file ${file} is not beneath the manifest's folder`,
    hint: "Move it there, and name it by a relative path.",
  });
}

export async function fittedInputs(
  workspace: Workspace,
  { name, files, training: table, pools }: Component,
  population: readonly Case[],
): Promise<FittedInputs> {
  for (const file of files) requireBeneath(file);
  const rows = distinctRows(
    readTable(workspace.read(table), table, ["id", "repository", "commit", "verdict"]),
    (row) => readRow(TrainingRow, row),
    ({ id, base = "", commit }) => [`the id ${id}`, `the change ${base}..${commit}`],
  );
  const training: FittedInputs["training"] = [];
  for (const row of rows) {
    const change = await workspace.change(row, row.base, row.commit);
    const root = await workspace.root(row, row.commit);
    training.push({ ...change, repository: row.repository, root, verdict: row.verdict });
  }
  const roots = new Set<string>();
  for (const one of population) {
    for (const commit of commitsOf(one)) roots.add(await workspace.root(one, commit));
  }
  return {
    name,
    files: files.map((file) => [file, digestBytes(workspace.read(file))]),
    training,
    pooled: [...new Set(pools.flatMap((pool) => pooledIn(workspace, pool)))].sort(),
    populationRoots: [...roots].sort(),
  };
}
