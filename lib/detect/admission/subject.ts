/** Gathers what a manifest freezes, and derives its digests. Nothing here reads the labels. */
import { AssayError } from "../../error.ts";
import { type Digest, digestJson } from "../../evidence/digest.ts";
import { parseDocument } from "../../evidence/document.ts";
import { digestTree } from "../../evidence/tree.ts";
import type { FactPack } from "../../facts/families.ts";
import { ownProgram } from "../../host/machine.ts";
import { covers } from "../../host/paths.ts";
import { populationOf } from "../../measure/measurement.ts";
import { Budget, requireDerived } from "../budget.ts";
import { readPack, withBuiltIn } from "../packs.ts";
import { digestFrozen, frozenRecords } from "../provenance.ts";
import { type Case, readPopulation } from "./cases.ts";
import { type Change, SUBJECT_SCHEMA, type Subject } from "./documents.ts";
import { fittedInputs } from "./fitted-inputs.ts";
import type { Stake } from "./ledger.ts";
import type { Frozen } from "./manifest.ts";
import { refusal } from "./refusal.ts";
import type { Workspace } from "./workspace.ts";

/** Each digest, in the order in which they are checked, with the refusal that its change brings. */
const REFUSALS = {
  analyzer: "admission-analyzer-changed",
  program: "admission-analyzer-changed",
  configuration: "admission-configuration-changed",
  budget: "admission-configuration-changed",
  facts: "admission-facts-changed",
  population: "admission-population-changed",
  acquisition: "admission-acquisition-changed",
  revisions: "admission-acquisition-changed",
  fitted: "admission-fitted-changed",
  labels: "admission-labels-changed",
} as const;
type FrozenName = keyof typeof REFUSALS;

export function digestsOf(subject: Subject): Record<Exclude<FrozenName, "labels">, Digest> {
  return {
    ...digestFrozen(subject),
    program: subject.program,
    budget: digestJson(subject.budget),
    population: populationOf(subject.population).digest,
    revisions: digestJson(subject.changes),
    fitted: digestJson(subject.fitted),
  };
}

export function changedDigests(frozen: Frozen, derived: Partial<Record<FrozenName, Digest>>): FrozenName[] {
  return (Object.keys(REFUSALS) as FrozenName[]).filter((name) => derived[name] && derived[name] !== frozen[name]);
}

export function requireFrozen(frozen: Frozen, derived: Partial<Record<FrozenName, Digest>>): void {
  const [name] = changedDigests(frozen, derived);
  if (name) throw refusal(REFUSALS[name], `frozen.${name} is ${frozen[name]}, but what is here gives ${derived[name]}`);
}

/** An ordinary commit's parent is not judged, and so not spent. */
export function stakeOf({ population, changes }: Subject): Stake {
  return new Map(
    changes.map(({ id, before, after }, at) => [
      id,
      (population[at]?.kind === "pair" ? [before, after] : [after]).flatMap(({ commit, tree }) => [commit, tree]),
    ]),
  );
}

export function packsOf(workspace: Workspace): FactPack[] {
  const { packs = [] } = workspace.manifest;
  return withBuiltIn(packs.map((name) => readPack(workspace.host.files, workspace.path(name))));
}

/** Refuses a manifest under which the labels would be read, or handed on, as something else. */
function requireLabelsApart(workspace: Workspace): void {
  const { population, labels, budget, packs = [], fitted = [] } = workspace.manifest;
  const others = [population, budget, ...packs, ...fitted.flatMap((one) => [one.training, ...one.files, ...one.pools])];
  const alias = others.find((name) => covers(workspace.path(name), workspace.path(labels)));
  if (alias) throw refusal("admission-labels-exposed", `${alias} is read before the spending, and holds the labels`);
}

export function populationIn(workspace: Workspace): Case[] {
  requireLabelsApart(workspace);
  return readPopulation(workspace.read(workspace.manifest.population), workspace.manifest.population);
}

async function changeOf(workspace: Workspace, one: Case): Promise<Change> {
  if (one.kind === "ordinary") return workspace.change(one, undefined, one.commit);
  const change = await workspace.change(one, one.vulnerable, one.fixed);
  if (!(await workspace.open(one).isAncestor(one.fixed, one.vulnerable))) return change;
  throw new AssayError("pair-reversed", {
    message: `the fix of ${one.id} does not come after its vulnerable commit`,
    hint: "Check that vulnerable_commit and fixed_commit differ, and are not swapped.",
  });
}

export async function gather(workspace: Workspace, population: Case[], packs: readonly FactPack[]): Promise<Subject> {
  const { budget: name } = workspace.manifest;
  const budget = requireDerived(parseDocument(Budget, workspace.read(name), { name }), name);
  const changes: Change[] = [];
  for (const one of population) changes.push(await changeOf(workspace, one));
  const fitted: Subject["fitted"] = [];
  for (const component of workspace.manifest.fitted ?? []) {
    fitted.push(await fittedInputs(workspace, component, population));
  }
  const [executable, ...sources] = ownProgram();
  const program = digestJson(
    (sources.length > 0 ? sources : [executable]).map((path) => digestTree(workspace.host.files, path)),
  );
  return { schema: SUBJECT_SCHEMA, ...frozenRecords(packs), program, budget, population, changes, fitted };
}
