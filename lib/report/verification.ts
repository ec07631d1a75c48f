/** What `assay verify` prints: three separate claims, each with what it does and does not show. */

import { formatDocument } from "../evidence/document.ts";
import { Verification } from "../evidence/verification.ts";
import { type Paint, unpainted } from "../paint.ts";
import { type Line, renderLines } from "./text.ts";

const SHOWN_DIFFERENCES = 20;

export function signed({ signed, sealedBy, missingSigners }: Verification): string {
  if (signed) return `yes, by every key given (sealed by ${sealedBy.join(", ")})`;
  if (signed === false)
    return `NO: ${sealedBy.length > 0 ? `it has no signature of ${missingSigners.join(", ")}` : "it is not sealed"}`;
  return sealedBy.length > 0
    ? "not checked: it is sealed, but that shows nothing until you give a key that you trust with --key"
    : "no: it is unsigned, so this shows consistency only, and not who made it";
}

function reproduced({ rerun }: Verification): string[] {
  if (!rerun) return ["not checked: --rerun measures it again"];
  const { changedInputs, differences } = rerun;
  const more = differences.length > SHOWN_DIFFERENCES ? [`and ${differences.length - SHOWN_DIFFERENCES} more`] : [];
  const verdict =
    changedInputs.length > 0
      ? `NO: these inputs changed: ${changedInputs.join(", ")}`
      : differences.length > 0
        ? "NO: equal inputs gave other results"
        : "yes: equal inputs gave equal results";
  return [verdict, ...[...differences.slice(0, SHOWN_DIFFERENCES), ...more].map((line) => `  ${line}`)];
}

/** An answer opens with its verdict. */
function claim(name: string, answer: string): Line {
  const end = answer.search(/[:,]/);
  return [name.padEnd(12), answer.slice(0, end), answer.slice(end)];
}

export function renderVerification(
  verification: Verification,
  format: "text" | "json",
  paint: Paint = unpainted,
): string {
  if (format === "json") return formatDocument(Verification, verification);
  const { kind, scoring, tool } = verification.manifest;
  const [verdict = "", ...differences] = reproduced(verification);
  const lines = [
    `${verification.bundle}: ${/^[aeiou]/.test(kind) ? "an" : "a"} ${kind} bundle of Assay ${tool.version}`,
    claim("consistent", `yes: its files are exact, and its report follows from its observations under ${scoring}`),
    claim("signed", signed(verification)),
    claim("reproduced", verdict),
    ...differences,
  ];
  return renderLines(lines, paint);
}
