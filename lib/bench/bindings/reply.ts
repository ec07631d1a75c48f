/** From what a command printed, and how it ended, to an answer or a named failure. */
import { AssayError } from "../../error.ts";
import { digestJson } from "../../evidence/digest.ts";
import { parseDocument } from "../../evidence/document.ts";
import { describeEnding } from "../../host/supervisor.ts";
import { impliedCoverage } from "../../trace/vocabulary.ts";
import { type Answer, analyzerFailure, type FailureKind, type Said } from "../answer.ts";
import type { Question } from "../corpus.ts";
import type { Binding } from "../project.ts";
import type { RawCapture, RawReply } from "./documents.ts";
import { JsonReply, saidInJson } from "./json-reply.ts";
import { OsvScannerReply, saidByOsvScanner } from "./osv-scanner-reply.ts";
import { scrub } from "./places.ts";
import { SarifLog, saidInSarif } from "./sarif-reply.ts";
import { SemgrepReply, saidBySemgrep } from "./semgrep-reply.ts";

const FAILURES: Record<RawReply["ending"]["kind"], FailureKind> = {
  exited: "crashed",
  signalled: "crashed",
  "timed-out": "timed-out",
  overflowed: "flooded",
  "not-started": "not-started",
};

const SILENCE: Said = {
  outcome: "no_analysis",
  reasons: [{ code: "not-answered", message: "the reply says nothing of this sink" }],
};

function parse(reply: string, question: Question, format: Binding["format"]): Said | undefined {
  const [bytes, origin] = [Buffer.from(reply), { name: "the reply" }];
  switch (format) {
    case "json":
      return saidInJson(parseDocument(JsonReply, bytes, origin), question);
    case "sarif":
      return saidInSarif(parseDocument(SarifLog, bytes, origin), question);
    case "osv-scanner":
      return saidByOsvScanner(parseDocument(OsvScannerReply, bytes, origin));
    case "semgrep":
      return saidBySemgrep(parseDocument(SemgrepReply, bytes, origin));
  }
}

export function answerOf(
  { ending, reply }: RawReply,
  question: Question,
  { exits, format }: Binding,
  places: RawCapture["places"],
): Answer {
  const badEnding = (): Error => analyzerFailure(FAILURES[ending.kind], scrub(`it ${describeEnding(ending)}`, places));
  if (ending.kind !== "exited" || !exits.includes(ending.code)) throw badEnding();
  try {
    const {
      outcome,
      coverage = impliedCoverage(outcome),
      reasons = [],
      hops = [],
      gates = [],
      trace,
    } = scrub(parse(reply, question, format) ?? SILENCE, places);
    const answer = { outcome, coverage, reasons, hops, gates: [...new Set(gates)].sort() };
    return { ...answer, proofHash: digestJson(trace ?? answer), trace };
  } catch (error) {
    if (!(error instanceof AssayError) || error.fault !== "input") throw error;
    if (error.code !== "malformed-document") throw analyzerFailure("unparsable", scrub(error.message, places));
    // Many programs exit 1 both for a finding and when they die, so a status without a whole reply is a crash.
    // A parser's message quotes the reply, which is private.
    throw ending.code === 0 ? analyzerFailure("unparsable", "the reply is not JSON") : badEnding();
  }
}
