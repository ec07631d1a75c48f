/** The output of a configured command that has no format of its own: a list of findings, alone or under `findings`. */
import { z } from "zod";
import { parseDocument } from "../../evidence/document.ts";
import { VexStatus } from "../../inventory/vex.ts";
import type { Reported } from "../findings.ts";
import { OUTPUT } from "./adapter.ts";

const Plain = z.object({
  purl: z.string(),
  vulnerability: z.string(),
  score: z.number().min(0).max(10).nullish(),
  severity: z.string().nullish(),
  status: VexStatus.optional(),
});

const Output = z.preprocess(
  (value) => (Array.isArray(value) ? { findings: value } : value),
  z.object({ findings: z.array(Plain) }),
);

export function readPlain(output: Uint8Array): Reported[] {
  return parseDocument(Output, output, OUTPUT).findings;
}
