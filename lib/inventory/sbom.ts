/** Reads an SBOM. Its format is told by its content, never by its name. */
import { z } from "zod";
import { AssayError } from "../error.ts";
import { decodeText, MAX_DOCUMENT_DEPTH, parseDocument, pastLimit } from "../evidence/document.ts";
import type { Sbom } from "./component.ts";
import { CycloneDx, cycloneDxFromXml, fromCycloneDx, isElement, type XmlElement } from "./cyclonedx.ts";
import { checkExport } from "./export.ts";
import { fromSpdx2, fromSpdx3, Spdx2, Spdx3 } from "./spdx.ts";

export const JsonObject = z.record(z.string(), z.unknown());

/** Each `<` counts. */
const MAX_XML_TAGS = 2 ** 22;

export function parseXml(text: string, name: string): XmlElement {
  for (let tags = 0, at = text.indexOf("<"); at >= 0; at = text.indexOf("<", at + 1))
    if (++tags > MAX_XML_TAGS) throw pastLimit({ name }, `has more than ${MAX_XML_TAGS} tags`);
  let root: XmlElement;
  try {
    root = Bun.XML.parse(text, { compact: false });
  } catch (cause) {
    throw new AssayError("malformed-document", {
      message: `${name} is not well-formed XML: ${(cause as Error).message}`,
      hint: "Correct the file, or generate it again.",
      cause,
    });
  }
  for (
    let level = [root], depth = 1;
    level.length > 0;
    level = level.flatMap(({ children }) => children.filter(isElement))
  )
    if (depth++ > MAX_DOCUMENT_DEPTH) throw pastLimit({ name }, `is nested more than ${MAX_DOCUMENT_DEPTH} deep`);
  return root;
}

export function readSbom(bytes: Uint8Array, name: string): Sbom {
  const origin = { name };
  const unknown = (): AssayError =>
    new AssayError("not-an-sbom", {
      message: `${name} is not an SBOM that Assay reads`,
      hint: "Give CycloneDX 1.2 to 1.6 as JSON or XML, or SPDX 2.3 or 3.0.1 as JSON.",
    });
  const start = new TextDecoder().decode(bytes.subarray(0, 1024)).trimStart();
  if (start.startsWith("SPDXVersion:")) throw unknown();
  if (start.startsWith("<")) {
    const document = cycloneDxFromXml(parseXml(decodeText(bytes, origin), name));
    if (!document) throw unknown();
    return { format: "cyclonedx-xml", ...fromCycloneDx(checkExport(CycloneDx, document, origin)) };
  }
  const document = parseDocument(JsonObject, bytes, origin);
  if (document.bomFormat === "CycloneDX")
    return { format: "cyclonedx-json", ...fromCycloneDx(checkExport(CycloneDx, document, origin)) };
  if ("spdxVersion" in document) return { format: "spdx-2", ...fromSpdx2(checkExport(Spdx2, document, origin)) };
  if (JSON.stringify(document["@context"] ?? "").includes("spdx.org/rdf/3."))
    return { format: "spdx-3", ...fromSpdx3(checkExport(Spdx3, document, origin)) };
  throw unknown();
}
