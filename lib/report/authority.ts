/** What the curator's commands print. */
import { Curation, SIGNING_BYTES_SCHEMA, SigningBytes } from "../authority/documents.ts";
import { formatDocument } from "../evidence/document.ts";
import { unpainted } from "../paint.ts";
import { renderLines } from "./text.ts";

export function renderCuration(curation: Curation, format: string): string {
  if (format === "json") return formatDocument(Curation, curation);
  const { destination, harness, files, awaiting } = curation;
  const listed = (paths: string[]): string[] => paths.map((path) => `  ${path}`);
  const next =
    awaiting.length > 0
      ? ["It is unsigned, and authorizes nothing until these are added:", ...listed(awaiting)]
      : ["Commit these as trusted/authority, beside assay.toml."];
  return renderLines([`Installed ${destination} at commit ${harness.commit}:`, ...listed(files), ...next], unpainted);
}

export function renderSigningBytes(bytes: Uint8Array, format: string): Uint8Array | string {
  if (format !== "json") return bytes;
  return formatDocument(SigningBytes, { schema: SIGNING_BYTES_SCHEMA, base64: bytes.toBase64() });
}
