/** Reads an SBOM. Its format is told by its content, never by its name. */
import { z } from "zod";
import { AssayError } from "../error.ts";
import { checkDocument, decodeText, parseDocument } from "../evidence/document.ts";
import type { Sbom } from "./component.ts";
import { CycloneDx, cycloneDxFromXml, fromCycloneDx, type XmlElement } from "./cyclonedx.ts";
import { fromSpdx2, fromSpdx3, Spdx2, Spdx3 } from "./spdx.ts";

export const JsonObject = z.record(z.string(), z.unknown());

export function parseXml(text: string, name: string): XmlElement {
  try {
    return Bun.XML.parse(text, { compact: false });
  } catch (cause) {
    throw new AssayError("malformed-document", {
      message: `${name} is not well-formed XML: ${(cause as Error).message}`,
      hint: "Correct the file, or generate it again.",
      cause,
    });
  }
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
    return { format: "cyclonedx-xml", ...fromCycloneDx(checkDocument(CycloneDx, document, origin)) };
  }
  const document = parseDocument(JsonObject, bytes, origin);
  if (document.bomFormat === "CycloneDX")
    return { format: "cyclonedx-json", ...fromCycloneDx(checkDocument(CycloneDx, document, origin)) };
  if ("spdxVersion" in document) return { format: "spdx-2", ...fromSpdx2(checkDocument(Spdx2, document, origin)) };
  if (JSON.stringify(document["@context"] ?? "").includes("spdx.org/rdf/3."))
    return { format: "spdx-3", ...fromSpdx3(checkDocument(Spdx3, document, origin)) };
  throw unknown();
}
