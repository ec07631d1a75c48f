/**
 * Turns a staged controller into an audited route, or refuses. The envelope only names the route: the signatures must
 * verify under the outside trust policy, and every other file must be what the curator would make from this checkout
 * now. Whoever can write the controller chooses the trust policy, so protecting it is the runner's part.
 */
import { posix, resolve, sep } from "node:path";
import { Checkpoint } from "../bench/lifecycle/checkpoint.ts";
import type { Route } from "../bench/lifecycle/route.ts";
import type { Project } from "../bench/project.ts";
import { digestBytes } from "../evidence/digest.ts";
import { gitPermissions } from "../host/git.ts";
import type { Host } from "../host/host.ts";
import { realPath } from "../host/paths.ts";
import { type Checkout, curateCandidate, currentCorpus, openCheckout, termsOf } from "./checkout.ts";
import { controllerOf } from "./controller-paths.ts";
import { decode, Envelope } from "./documents.ts";
import {
  type AuditedRoute,
  bytesOf,
  CHECKPOINT,
  envelopeOf,
  inBundle,
  type Material,
  parseEnvelopePath,
  provisionedInventory,
  REVIEW,
  readController,
  requireOutside,
  SIGNED,
} from "./inventory.ts";
import { baselineController, requireDerived } from "./material.ts";
import { failingClosed, refusal } from "./refusal.ts";
import { checkSignatures } from "./trust.ts";

/** A trust policy or signature that the commit under test carries is its own word, wherever it was copied to. */
async function requireUncommitted({ git, head }: Checkout, route: AuditedRoute, staged: Material): Promise<void> {
  const tree = await git.listTree(head.commit);
  for (const path of provisionedInventory(route)) {
    const namesakes = tree.filter((entry) => posix.basename(entry.path) === posix.basename(path));
    const blobs = await git.readBlobs(namesakes.map(({ object }) => object));
    const copy = namesakes[blobs.findIndex((blob) => Buffer.compare(blob, bytesOf(staged, path)) === 0)];
    if (copy) throw refusal("authority-self-supplied", `${path} is committed in this repository, as ${copy.path}`);
  }
}

async function auditedRoute(host: Host, project: Project, envelopePath: string): Promise<Route> {
  const asked = parseEnvelopePath(resolve(envelopePath).replaceAll(sep, "/"));
  if (!asked) throw refusal("authority-malformed", `${envelopePath} is not named envelopes/ROUTE-COMMIT.json`);
  const { route } = asked;
  const checkout = await openCheckout(host, project.folder);
  const { head } = checkout;
  if (!Bun.deepEquals(project.settings, checkout.settings)) {
    throw refusal("checkout-changed", `${checkout.project} was read with other settings than the commit holds`);
  }

  const root = controllerOf(envelopePath);
  requireOutside(root, gitPermissions(checkout.top).read ?? []);
  const staged = readController(host.files, root, route, asked.commit);
  await requireUncommitted(checkout, route, staged);
  checkSignatures(route, staged);

  const envelope = decode(Envelope, bytesOf(staged, envelopeOf(route, asked.commit)), envelopePath);
  if (envelope.repository !== checkout.authority.repository || envelope.route !== route) {
    throw refusal("authority-foreign", `${envelopePath} is for the ${envelope.route} of ${envelope.repository}`);
  }
  if (asked.commit !== head.commit) {
    throw refusal("authority-stale", `${envelopePath} is for another commit than the checkout's, ${head.commit}`);
  }
  const corpus = currentCorpus(host.files, checkout);
  const expected =
    route === "baseline"
      ? baselineController(await termsOf(checkout, head.commit, corpus), bytesOf(staged, REVIEW))
      : await curateCandidate(checkout, corpus);
  requireDerived(expected, staged, root);

  const verified = [...SIGNED[route], ...provisionedInventory(route)];
  const audited = {
    analyzer: envelope.analyzer,
    harness: head,
    reviewed: Object.fromEntries(verified.map((path) => [posix.basename(path), digestBytes(bytesOf(staged, path))])),
    controller: realPath(root),
    revalidate: () =>
      failingClosed(async () => {
        await checkout.revalidate();
        if (currentCorpus(host.files, checkout) !== corpus) throw refusal("checkout-changed", "the corpus changed");
      }),
  };
  if (route === "baseline") return { name: route, ...audited };
  return { name: route, ...audited, checkpoint: decode(Checkpoint, bytesOf(staged, inBundle(CHECKPOINT)), CHECKPOINT) };
}

/** Never returns the local route: an envelope that does not authorize is an instrument failure. */
export function authorize(host: Host, project: Project, envelopePath: string): Promise<Route> {
  return failingClosed(() => auditedRoute(host, project, envelopePath));
}
