/** Judges what came out of a container, and puts it in the output folder only once it has replayed. */
import { join } from "node:path";
import { AssayError } from "../lib/error.ts";
import { openBundle } from "../lib/evidence/bundle.ts";
import { digestBytes } from "../lib/evidence/digest.ts";
import { parseDocument } from "../lib/evidence/document.ts";
import type { Files } from "../lib/host/files.ts";
import { memoryView } from "../lib/memory-view.ts";
import { byText } from "../lib/order.ts";
import { Corpus } from "../lib/selection/driver/documents.ts";
import type { Reason } from "../lib/trace/vocabulary.ts";
import { EXPORT_SCHEMA, type Export } from "./documents.ts";
import type { ContainerProfile } from "./profile.ts";
import type { Session } from "./session.ts";
import { incidentsIn } from "./usage.ts";
import type { Work } from "./work.ts";

/** Where a bundle goes when the container met a limit, so that no campaign takes it for a row. */
export const CONTAINED = "contained";
/** A run that never planned has neither. */
const OPTIONAL = ["plan.stdout", "selection.stdout"];

function refusals(files: ReadonlyMap<string, Uint8Array>, { bundle }: Work): Reason[] {
  if (files.size === 0) return [{ code: "export-empty", message: "the driver left nothing to export" }];
  try {
    if (!bundle) parseDocument(Corpus, files.get("corpus.json") ?? new Uint8Array(), { name: "corpus.json" });
    else openBundle(memoryView("/export", files), `/export/${bundle.folder}`, [bundle.kind]);
    const [copy, original] = [files.get("qualification.json"), files.get("qualification/qualification.json")];
    return Bun.deepEquals(copy, original)
      ? []
      : [{ code: "export-refused", message: "qualification.json is not the one that its bundle holds" }];
  } catch (error) {
    if (!(error instanceof AssayError)) throw error;
    return [{ code: "export-refused", message: error.message }];
  }
}

export async function retain(
  files: Files,
  out: string,
  profile: ContainerProfile,
  work: Work,
  session: Session,
): Promise<Export> {
  const { driver, usage } = session;
  const printed = [
    driver?.stderr,
    ...[...session.files].flatMap(([name, bytes]) => (/\.std(out|err)$/.test(name) ? [bytes] : [])),
  ];
  const all = [
    ...session.incidents,
    ...printed.flatMap((bytes) => incidentsIn(new TextDecoder().decode(bytes), usage, profile)),
  ];
  const incidents = [...Map.groupBy(all, ({ code }) => code).values()].map(([first]) => first as Reason);
  const errors = session.errors.length > 0 ? session.errors : refusals(session.files, work);
  const folder = work.bundle?.folder;
  const kept = errors.length > 0 ? [] : [...session.files];
  const prefix = incidents.some(({ code }) => code.endsWith("-limit")) ? `${CONTAINED}/` : "";

  const inBundle = ([name]: (typeof kept)[number]): boolean => name.startsWith(`${folder}/`);
  if (folder !== undefined && kept.length > 0) {
    await files.install(join(out, prefix, folder), (staged) => {
      for (const [name, bytes] of kept.filter(inBundle)) files.write(join(staged, name.slice(folder.length)), bytes);
    });
  }
  for (const [name, bytes] of kept.filter((file) => !inBundle(file))) files.write(join(out, prefix, name), bytes);

  const isTested = folder !== undefined && folder !== "qualification" && kept.length > 0;
  const missing = isTested ? OPTIONAL.filter((name) => !session.files.has(`${folder}/${name}`)) : [];
  return {
    schema: EXPORT_SCHEMA,
    status: driver?.status ?? null,
    usage,
    incidents,
    files: kept
      .map(([name, bytes]) => ({ path: prefix + name, bytes: bytes.length, digest: digestBytes(bytes) }))
      .sort((a, b) => byText(a.path, b.path)),
    errors: [
      ...errors,
      ...missing.map((name) => ({
        code: "optional-missing",
        message: `${folder} has no ${name}, since that step did not run`,
      })),
    ],
  };
}
