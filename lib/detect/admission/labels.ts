/** Every access to the labels' file: before the freeze, before the spending, and after it. */
import { AssayError } from "../../error.ts";
import { digestJson } from "../../evidence/digest.ts";
import { type Case, commitsOf, type Label, readLabels } from "./cases.ts";
import type { Frozen } from "./manifest.ts";
import { refusal } from "./refusal.ts";
import { requireFrozen } from "./subject.ts";
import { badTable } from "./table.ts";
import type { Workspace } from "./workspace.ts";

function labelsIn(workspace: Workspace, population: readonly Case[]): Label[] {
  return readLabels(workspace.read(workspace.manifest.labels), workspace.manifest.labels, population);
}

/** A label that points at no line could never be met, and that must show while it can still be corrected. */
export async function labelsToFreeze(workspace: Workspace, population: readonly Case[]): Promise<Label[]> {
  const labels = labelsIn(workspace, population);
  for (const one of population) {
    const [commit = ""] = commitsOf(one);
    for (const { file, line } of labels.filter(({ id }) => id === one.id)) {
      const bytes = await workspace.open(one).readFile(commit, file);
      if (bytes && new TextDecoder().decode(bytes).split(/\r\n?|\n/).length >= line) continue;
      throw badTable(
        `${workspace.manifest.labels} puts a defect of ${one.id} at ${file}:${line}, which ${commit} does not have`,
        "Name the file from the repository's top, and the line as it is in that commit.",
      );
    }
  }
  return labels;
}

/** Looks for the labels without opening them, so that a wrong path does not cost the population. */
export function requireLabelsFile(workspace: Workspace): void {
  const path = workspace.path(workspace.manifest.labels);
  if (workspace.host.files.kind(path) === "file") return;
  throw new AssayError("file-missing", {
    message: `the labels are not at ${path}`,
    hint: "Put them there. Nothing was spent.",
  });
}

/** Labels that do not parse are not the frozen ones, which did. */
export function frozenLabels(workspace: Workspace, population: readonly Case[], frozen: Frozen): Label[] {
  try {
    const labels = labelsIn(workspace, population);
    requireFrozen(frozen, { labels: digestJson(labels) });
    return labels;
  } catch (cause) {
    throw cause instanceof AssayError ? refusal("admission-labels-changed", cause.message) : cause;
  }
}
