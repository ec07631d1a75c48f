import { digestJson } from "../evidence/digest.ts";
import { VERSION } from "../version.ts";

/** What a trace names as its analyzer. */
export const ANALYZER_DIGEST = digestJson({ name: "assay", version: VERSION });
