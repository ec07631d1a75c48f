/** Every kind of bundle, with the job that replays it and can run it again. A job is loaded only when it is needed. */
import { join } from "node:path";
import { repositoryPermissions } from "../lib/detect/request.ts";
import { AssayError } from "../lib/error.ts";
import type { Bundle, BundleKind } from "../lib/evidence/bundle.ts";
import type { Rerun } from "../lib/evidence/verification.ts";
import { combine, type Permissions } from "../lib/host/grants.ts";
import type { Host } from "../lib/host/host.ts";
import { realPath } from "../lib/host/paths.ts";
import { field, peek } from "../lib/host/peek.ts";
import { admissionPermissions } from "./admit.ts";
import { rerunBench, rerunPermissions } from "./bench-lifecycle.ts";
import { rerunPermissions as determinismPermissions } from "./determinism.ts";
import { PARSER_PERMISSIONS } from "./parser-permissions.ts";
import { triagePermissions } from "./reach-triage.ts";

interface Job {
  load(): Promise<BundleKind>;
  /** `inputs` is the folder that the run is repeated in. */
  rerunPermissions(inputs: string, bundle: string): Permissions | Promise<Permissions>;
  rerun(host: Host, inputs: string, bundle: Bundle): Promise<Rerun>;
}

/** The tests that these bundles record ran under trusted executables, which only their own command pins. */
function replayOnly(load: Job["load"]): Job {
  return {
    load,
    rerunPermissions: () => ({}),
    rerun(_host, _inputs, { manifest }) {
      throw new AssayError("no-rerun", {
        message: `a ${manifest.kind} bundle can be replayed, but not run again from here`,
        hint: "Leave out --rerun, or repeat the `assay pr-tests` command with a new --out.",
      });
    },
  };
}

export const JOBS = new Map<unknown, Job>([
  [
    "bench",
    {
      load: async () => (await import("../lib/bench/lifecycle/bundle.ts")).benchBundle,
      rerunPermissions,
      rerun: rerunBench,
    },
  ],
  [
    "determinism",
    {
      load: async () => (await import("../lib/determinism/bundle.ts")).determinismBundle,
      rerunPermissions: determinismPermissions,
      rerun: async (...args) => (await import("../lib/determinism/determinism.ts")).rerunDeterminism(...args),
    },
  ],
  [
    "trace",
    {
      load: async () => (await import("../lib/detect/bundle.ts")).traceBundle,
      rerunPermissions: (inputs) => combine(repositoryPermissions(inputs), PARSER_PERMISSIONS),
      rerun: async (...args) => (await import("../lib/detect/job.ts")).rerunTrace(...args),
    },
  ],
  [
    "admission",
    {
      load: async () => (await import("../lib/detect/admission/bundle.ts")).admissionBundle,
      rerunPermissions: (inputs, bundle) => admissionPermissions(inputs, join(bundle, "admission.json")),
      rerun: async (...args) => (await import("../lib/detect/admission/admit.ts")).rerunAdmission(...args),
    },
  ],
  [
    "triage",
    {
      load: async () => (await import("../lib/reach/triage/bundle.ts")).triageBundle,
      rerunPermissions: (inputs, bundle) =>
        triagePermissions(field(peek(join(bundle, "request.json"), JSON.parse), "request"), inputs),
      rerun: async (...args) => (await import("../lib/reach/triage/triage.ts")).rerunTriage(...args),
    },
  ],
  ["pr-tests-run", replayOnly(async () => (await import("../lib/selection/driver/bundles.ts")).runBundle)],
  ["pr-tests-row", replayOnly(async () => (await import("../lib/selection/driver/bundles.ts")).rowBundle)],
  [
    "pr-tests-qualification",
    replayOnly(async () => (await import("../lib/selection/driver/bundles.ts")).qualificationBundle),
  ],
]);

/** By the kind that a bundle claims. Opening it checks that claim. */
export function jobOf(folder: string): Job | undefined {
  return JOBS.get(field(field(peek(join(folder, "manifest.json"), JSON.parse), "predicate"), "kind"));
}

export async function openAnyBundle(host: Host, folder: string): Promise<Bundle> {
  const { openBundle } = await import("../lib/evidence/bundle.ts");
  const job = jobOf(folder);
  return openBundle(
    host.files,
    realPath(folder),
    await Promise.all((job ? [job] : [...JOBS.values()]).map(({ load }) => load())),
  );
}
