/**
 * The closed inventory of each route, and the only way that authority material is read from disk.
 * It settles which files there are and that each is bounded JSON without a private key. What they say is for
 * `authorize`. A private key is told by its PEM label or a field's name; bare key bytes look like any others.
 */
import { dirname, join, posix, resolve } from "node:path";
import type { FileView } from "../file-view.ts";
import type { Files } from "../host/files.ts";
import { covers, inspect, realPath } from "../host/paths.ts";
import { AUTHORITY_FOLDER, BUNDLE_FOLDER, ENVELOPES_FOLDER } from "./controller-paths.ts";
import { failingClosed, refusal } from "./refusal.ts";

export type AuditedRoute = "baseline" | "candidate";

/** Files by their path from a controller's root, or from the fixed authority path. */
export type Material = ReadonlyMap<string, Uint8Array>;

export const MAX_JSON_BYTES = 16 * 2 ** 20;

/** Where the curator's output is committed, from the folder of `assay.toml`. */
export const AUTHORITY_PATH = "trusted/authority";

export const TRUST = `${AUTHORITY_FOLDER}/review-trust.json`;
export const REVIEW = `${AUTHORITY_FOLDER}/baseline-review-evidence.json`;
export const DISPOSITION = `${AUTHORITY_FOLDER}/baseline-disposition-evidence.json`;
export const SUBJECT = `${AUTHORITY_FOLDER}/candidate-review-subject.json`;
export const PROVENANCE = `${AUTHORITY_FOLDER}/candidate-assets-provenance.json`;
export const CONTRACT = "contract.json";
export const ALLOWLIST = "allowlist.json";
export const CHECKPOINT = "baseline-checkpoint.json";
export const PUBLICATION = "baseline-manifest.json";

/** What is committed at the fixed authority path. */
export const ASSETS = [CONTRACT, ALLOWLIST, CHECKPOINT, PUBLICATION, REVIEW, DISPOSITION, PROVENANCE] as const;

export const SIGNED = { baseline: [REVIEW], candidate: [REVIEW, DISPOSITION, SUBJECT] } as const;

const BUNDLED = { baseline: [CONTRACT, ALLOWLIST], candidate: ASSETS } as const;
const ENVELOPE_NAME = /^(baseline|candidate)-([0-9a-f]{40}|[0-9a-f]{64})\.json$/;
const PRIVATE_KEY = /PRIVATE KEY-----|"(d|seed|(private|secret)[-_]?key)"\s*:/i;

export const inBundle = (path: string): string => `${BUNDLE_FOLDER}/${path}`;
export const signatureOf = (path: string): string => path.replace(/\.json$/, ".signature.json");

export function envelopeOf(route: AuditedRoute, commit: string): string {
  const name = `${route}-${commit}.json`;
  if (!ENVELOPE_NAME.test(name)) throw refusal("authority-malformed", `${commit} is not a full commit id`);
  return `${ENVELOPES_FOLDER}/${name}`;
}

/** The inverse of `envelopeOf`. */
export function parseEnvelopePath(path: string): { route: AuditedRoute; commit: string } | undefined {
  const [, route, commit] = posix.basename(path).match(ENVELOPE_NAME) ?? [];
  if (commit === undefined || posix.basename(posix.dirname(path)) !== ENVELOPES_FOLDER) return undefined;
  return { route: route === "baseline" ? route : "candidate", commit };
}

/** What the curator makes for a route. */
export function curatedInventory(route: AuditedRoute, commit: string): string[] {
  return [...BUNDLED[route].map(inBundle), ...SIGNED[route], envelopeOf(route, commit)];
}

/** What only an outside process provides. */
export function provisionedInventory(route: AuditedRoute): string[] {
  return [TRUST, ...SIGNED[route].map(signatureOf)];
}

export function routeInventory(route: AuditedRoute, commit: string): string[] {
  return [...curatedInventory(route, commit), ...provisionedInventory(route)];
}

export function bytesOf(material: Material, path: string): Uint8Array {
  const bytes = material.get(path);
  if (!bytes) throw refusal("authority-missing", `${path} is missing`);
  return bytes;
}

function requireBounded(name: string, size: number): void {
  if (size > MAX_JSON_BYTES) {
    throw refusal("authority-oversized", `${name} has ${size} bytes, and the limit is ${MAX_JSON_BYTES}`);
  }
}

/** Returns the bytes, unless they are too many or hold a private key. */
export function screen(name: string, bytes: Uint8Array): Uint8Array {
  requireBounded(name, bytes.length);
  if (PRIVATE_KEY.test(Buffer.from(bytes).toString("latin1"))) {
    throw refusal("authority-private-key", `${name} holds a private key`);
  }
  return bytes;
}

/** Reads an ordinary file within the size bound. */
export function readOrdinary(files: FileView, path: string): Uint8Array {
  const kind = files.kind(path);
  if (!kind) throw refusal("authority-missing", `${path} is missing`);
  if (kind !== "file") throw refusal("authority-irregular", `${path} is not an ordinary file`);
  requireBounded(path, inspect(path)?.size ?? 0);
  return screen(path, files.read(path));
}

function readJson(files: FileView, path: string): Uint8Array {
  const bytes = readOrdinary(files, path);
  try {
    JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes));
    return bytes;
  } catch {
    // The parser's message would quote the file, which may be a secret.
    throw refusal("authority-malformed", `${path} is not UTF-8 JSON`);
  }
}

/** Reads exactly `inventory` beneath `root`. An ordinary file that is `tolerated` may be there too, and is not read. */
export function readClosed(
  files: FileView,
  root: string,
  inventory: readonly string[],
  tolerated: (path: string) => boolean,
): Material {
  function requireClosed(folder: string, prefix: string): void {
    const kind = files.kind(folder);
    if (!kind) throw refusal("authority-missing", `${folder} is missing`);
    if (kind !== "directory") throw refusal("authority-irregular", `${folder} is not an ordinary folder`);
    for (const name of files.list(folder)) {
      const [path, place] = [prefix + name, join(folder, name)];
      if (inventory.some((wanted) => wanted.startsWith(`${path}/`))) requireClosed(place, `${path}/`);
      else if (!inventory.includes(path) && !(tolerated(path) && files.kind(place) === "file")) {
        throw refusal("authority-extra", `${place} is not in the route's inventory`);
      }
    }
  }
  requireClosed(root, "");
  return new Map(inventory.map((path) => [path, readJson(files, join(root, path))]));
}

/** A provisioned controller. Envelopes of other commits may lie beside the one that is asked for. */
export function readController(files: FileView, root: string, route: AuditedRoute, commit: string): Material {
  const isEnvelope = (path: string): boolean => dirname(path) === ENVELOPES_FOLDER && !!parseEnvelopePath(path);
  return readClosed(files, root, routeInventory(route, commit), isEnvelope);
}

export function requireOutside(root: string, repositoryFolders: readonly string[]): void {
  const inside = repositoryFolders.find((folder) => covers(realPath(folder), realPath(root)));
  if (inside) throw refusal("authority-self-supplied", `the controller ${root} lies inside ${inside}`);
}

/** Installs the files all at once, without replacing anything. `lastCheck` runs just before they appear. */
export async function installMaterial(
  files: Files,
  destination: string,
  material: Material,
  lastCheck?: () => Promise<void>,
): Promise<void> {
  await files.install(destination, async (folder) => {
    for (const [path, bytes] of material) files.write(join(folder, path), bytes);
    await lastCheck?.();
  });
}

export interface Staging {
  controllerRoot: string;
  /** Must not exist. */
  destination: string;
  route: AuditedRoute;
  commit: string;
  /** The top of the checkout under test, which may not hold the controller. */
  checkout?: string;
}

/** Copies the very bytes that were validated, and nothing else. Returns the path of the staged envelope. */
export function stageController(files: Files, staging: Staging): Promise<string> {
  const { controllerRoot, destination, route, commit, checkout } = staging;
  return failingClosed(async () => {
    const root = resolve(controllerRoot);
    requireOutside(root, checkout === undefined ? [] : [checkout]);
    await installMaterial(files, destination, readController(files, root, route, commit));
    return resolve(destination, envelopeOf(route, commit));
  });
}
