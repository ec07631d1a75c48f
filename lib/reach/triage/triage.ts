/** Triage: which of a target's vulnerabilities can run in it, which cannot, and which are undecided. */
import { isAbsolute, sep } from "node:path";
import { type Bundle, documentIn } from "../../evidence/bundle.ts";
import type { Rerun } from "../../evidence/verification.ts";
import type { Host } from "../../host/host.ts";
import { publishOutput } from "../../host/output-folder.ts";
import { absolute } from "../../host/paths.ts";
import { countingReads } from "../../host/terminal.ts";
import { INSTALL_VARIABLES } from "../request.ts";
import { openSubject } from "../subjects/open.ts";
import { contentsOf, OBSERVATIONS_FILE, REQUEST_FILE, SCORING, triageBundle } from "./bundle.ts";
import { Observations, Publication, type TriageRequest } from "./documents.ts";
import { readKnowledge } from "./inputs.ts";
import { reportOf } from "./judge.ts";
import { observe } from "./observe.ts";

/** The request's relative paths start from `folder`. */
export async function triage(host: Host, request: TriageRequest, folder?: string): Promise<Observations> {
  const typed = (path: string): string => (folder === undefined || isAbsolute(path) ? path : folder + sep + path);
  const placed = (path: string): string => absolute(typed(path));
  const { target, root, libraryPath, entries, assume, mode, tags } = request;
  // These are quick to refuse, and the target is slow to analyse.
  host.progress("Reading advisories and findings");
  const knowledge = readKnowledge(
    {
      advisories: request.advisories.map(typed),
      findings: request.findings.map(typed),
      overlays: request.overlays.map(typed),
    },
    host.files,
  );
  const environment = Object.fromEntries(INSTALL_VARIABLES.map((name) => [name, host.env(name) || undefined]));
  const places = { target: placed(target), root: placed(root), libraryPath: libraryPath.map(placed) };
  const files = countingReads(host.files, host.progress, `Analysing ${target}`);
  return observe(await openSubject({ ...places, entries, assume, mode, tags, environment }, files), knowledge);
}

export function publishTriage(host: Host, output: string, publication: Publication, observations: Observations) {
  const contents = { kind: triageBundle.kind, scoring: SCORING, ...contentsOf(publication, observations) };
  return publishOutput(host, output, contents, triageBundle);
}

export async function rerunTriage(host: Host, folder: string, { documents, manifest }: Bundle): Promise<Rerun> {
  const publication = documentIn(documents, REQUEST_FILE, Publication);
  const again = await triage(host, publication.request, folder);
  const inputs: Record<string, string> = contentsOf(publication, again).inputs;
  const [before, after] = [documentIn(documents, OBSERVATIONS_FILE, Observations), again].map(
    (observations) =>
      new Map(
        reportOf(observations).findings.map(({ vulnerability, package: { name, version }, status, traces }) => [
          `${vulnerability.id} in ${name} ${version}`,
          { status, traces },
        ]),
      ),
  );
  const differences = [...new Set([...(before?.keys() ?? []), ...(after?.keys() ?? [])])].flatMap((key) => {
    const [was, is] = [before?.get(key), after?.get(key)];
    if (was?.status !== is?.status)
      return `${key} was ${was?.status ?? "not found"}, and is ${is?.status ?? "not found"}`;
    return Bun.deepEquals(was, is) ? [] : `${key} has another trace`;
  });
  return {
    changedInputs: Object.keys(manifest.inputs).filter((name) => inputs[name] !== manifest.inputs[name]),
    differences,
  };
}
