/**
 * One run, from identity to publication. A rejection is published like any other result, so the caller fails only
 * after its evidence is in place. Raw replies go to a private folder, and only typed documents are published.
 */
import { join } from "node:path";
import { AssayError } from "../../error.ts";
import { findCheckout, openRepository } from "../../host/git.ts";
import { describeHardware, type Host } from "../../host/host.ts";
import { OWN_SOURCE } from "../../host/paths.ts";
import { publishBundle } from "../../host/publish.ts";
import { SOURCE_COMMIT } from "../../version.ts";
import { benchBundle, documentsOf, inputsOf } from "./bundle.ts";
import type { Checkpoint } from "./checkpoint.ts";
import { PLAN_SCHEMA, type Plan, type Publication, SCORING } from "./documents.ts";
import { hostedRunKey, type Locations, localRunKey } from "./locations.ts";
import { observe } from "./observe.ts";
import { derive } from "./report.ts";
import type { Route } from "./route.ts";
import type { Evidence } from "./samples.ts";
import type { Source } from "./source.ts";

export interface Request {
  source: Source;
  route: Route;
  /** What a local run is judged against. An audited route brings its own, or none. */
  baseline: Checkpoint | undefined;
  locations: Locations;
}

export async function runLifecycle(host: Host, request: Request): Promise<Publication> {
  const { source, route, locations } = request;
  const audited = route.name === "local" ? undefined : route;
  if (audited) requireTrustworthyRunner(host, source, audited.harness.commit);
  const now = host.clock.now();
  const runKey = hostedRunKey(host.env("GITHUB_RUN_ID"), host.env("GITHUB_RUN_ATTEMPT")) ?? localRunKey(now);
  const bundle = join(locations.published, runKey);
  if (host.files.kind(bundle)) {
    throw new AssayError("destination-exists", {
      message: `${bundle} was already published`,
      hint: "An attempt is published once. Start another.",
      fault: "instrument",
    });
  }
  const identity = await identify(host, source, route);

  const controller = audited ? [audited.controller] : [];
  const { plan, passes, timings, raw, workspace } = await observe(host, source, {
    hidden: [locations.runs, ...controller],
    audited: audited !== undefined,
  });
  const evidence: Evidence = {
    plan: {
      schema: PLAN_SCHEMA,
      runKey,
      timestamp: now.toISOString(),
      hardware: describeHardware(host),
      route: identity,
      ...plan,
    },
    baseline: route.name === "local" ? request.baseline : route.name === "candidate" ? route.checkpoint : undefined,
    passes,
    timings,
  };
  keepPrivately(host, join(locations.private, runKey), raw);

  const derived = derive(evidence);
  const contents = {
    kind: benchBundle.kind,
    scoring: SCORING,
    inputs: inputsOf(plan),
    enforcement: host.enforcement(),
    documents: documentsOf(evidence, derived),
  };
  const checkout = source.folder === undefined ? [] : [findCheckout(source.folder)?.top ?? source.folder];
  await publishBundle(host.files, bundle, contents, benchBundle, {
    forbidden: [...checkout, workspace, locations.runs, ...controller],
    beforeInstall: audited?.revalidate,
  });
  return { ...derived.report, bundle };
}

async function identify(host: Host, { folder }: Source, route: Route): Promise<Plan["route"]> {
  if (route.name !== "local")
    return {
      name: route.name,
      analyzer: route.analyzer,
      harness: route.harness,
      dirty: false,
      reviewed: route.reviewed,
    };
  const top = folder === undefined ? undefined : findCheckout(folder)?.top;
  const repository = top === undefined ? undefined : openRepository(host, top);
  const [head = null, dirty = false] = await Promise.all([repository?.head(), repository?.isDirty()]);
  return { name: "local", analyzer: head, harness: head, dirty, reviewed: {} };
}

function keepPrivately(host: Host, folder: string, raw: ReadonlyMap<string, string>): void {
  if (raw.size === 0) return;
  host.files.makeFolder(folder);
  for (const [binding, capture] of raw) host.files.write(join(folder, `${binding}.json`), capture);
  host.stderr(`raw replies are kept in ${folder}\n`);
}

function requireTrustworthyRunner(host: Host, { folder, settings }: Source, commit: string): void {
  const refuse = (code: string, message: string, hint: string): never => {
    throw new AssayError(code, { message, hint, fault: "instrument" });
  };
  const { platform } = host.hardware();
  if (platform !== "linux-x64")
    refuse("unsupported-platform", `an audited run needs Linux x86-64, not ${platform}`, "Use such a runner.");
  if (host.enforcement().level !== "kernel") {
    refuse(
      "not-enforced",
      "an audited run needs the kernel to enforce its sandbox",
      "Use a kernel with Landlock and seccomp.",
    );
  }
  // A built-in subject is this very program, so it must be the checkout's.
  const isCheckedOut = OWN_SOURCE === undefined ? SOURCE_COMMIT === commit : OWN_SOURCE === folder;
  if (settings.binding.some(({ builtin, peer }) => builtin && !peer) && !isCheckedOut) {
    refuse(
      "foreign-analyzer",
      "the built-in analyzer is the subject, but this Assay was not built from the checked-out commit",
      "Build it there with make dist, or mark that binding as a peer.",
    );
  }
}
