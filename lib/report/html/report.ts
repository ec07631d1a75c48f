/** `assay report`: the page of any bundle that was opened, and what the command says about it. */
import { z } from "zod";
import { AssayError } from "../../error.ts";
import type { Bundle, Documents } from "../../evidence/bundle.ts";
import { Digest, digestBytes } from "../../evidence/digest.ts";
import { formatDocument } from "../../evidence/document.ts";
import { Verification } from "../../evidence/verification.ts";
import { printable } from "../text.ts";
import { admissionView } from "./admission.ts";
import { benchView } from "./bench.ts";
import { qualificationView } from "./campaign.ts";
import { determinismView } from "./determinism.ts";
import { renderPage } from "./page.ts";
import { rowView, runView } from "./pr-tests.ts";
import { traceView } from "./trace.ts";
import { triageView } from "./triage.ts";
import type { View } from "./view.ts";

const PAGE_SCHEMA = "assay.report-page/v1";

export const WrittenPage = z.object({
  schema: z.literal(PAGE_SCHEMA),
  /** The file that was written, and the digest of its bytes. */
  page: z.string(),
  digest: Digest,
  /** The page's headline. */
  verdict: z.string(),
  verification: Verification,
});

const VIEWS = new Map<string, (documents: Documents) => View>([
  ["bench", benchView],
  ["determinism", determinismView],
  ["trace", traceView],
  ["admission", admissionView],
  ["triage", triageView],
  ["pr-tests-run", runView],
  ["pr-tests-row", rowView],
  ["pr-tests-qualification", qualificationView],
]);

export interface Page {
  text: string;
  verdict: string;
  verification: Verification;
}

/** Refuses a bundle that lacks the seal of a key that was given. */
export function pageOf(bundle: Bundle, verification: Verification): Page {
  if (verification.signed === false) {
    throw new AssayError("signer-missing", {
      message: `${verification.bundle} has no signature of ${verification.missingSigners.join(", ")}`,
      hint: "Check the key, or leave out --key for a page that vouches for no signer.",
      fault: "instrument",
    });
  }
  const view = VIEWS.get(bundle.manifest.kind)?.(bundle.documents);
  if (!view) throw new Error(`a ${bundle.manifest.kind} bundle has no view`);
  return { text: renderPage(view, verification, bundle), verdict: view.verdict, verification };
}

export function renderWritten({ text, verdict, verification }: Page, page: string, format: "text" | "json"): string {
  if (format === "text") return `${printable(page)}\n`;
  return formatDocument(WrittenPage, { schema: PAGE_SCHEMA, page, digest: digestBytes(text), verdict, verification });
}
