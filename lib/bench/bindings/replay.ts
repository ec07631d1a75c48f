/** A peer that cannot run here, answering from a pinned raw capture. Its replies are parsed afresh. */
import { AssayError } from "../../error.ts";
import { type Digest, digestBytes } from "../../evidence/digest.ts";
import { parseDocument } from "../../evidence/document.ts";
import type { FileView } from "../../file-view.ts";
import { analyzerFailure } from "../answer.ts";
import type { Analyzer } from "../capture.ts";
import type { Question } from "../corpus.ts";
import type { Binding } from "../project.ts";
import { RawCapture, type RawReply } from "./documents.ts";
import { answerOf } from "./reply.ts";

export function replayAnalyzer(files: FileView, path: string, pinned: Digest, binding: Binding): Analyzer {
  const bytes = files.read(path);
  if (digestBytes(bytes) !== pinned) {
    throw new AssayError("digest-mismatch", {
      message: `${path} is ${digestBytes(bytes)}, and the binding ${binding.name} pins ${pinned}`,
      hint: "Restore the capture byte for byte, or pin the new one.",
      fault: "instrument",
    });
  }
  const { places, replies } = parseDocument(RawCapture, bytes, { name: path });
  const byQuestion = Map.groupBy(replies, ({ fixture, sink }) => `${fixture} ${sink}`);
  const asked = new Map<Question, number>();
  return (question) => {
    const recorded = byQuestion.get(`${question.fixture.digest} ${question.sink}`);
    if (!recorded) throw analyzerFailure("stale-capture", "the pinned capture has no reply for this fixture and sink");
    // The first pass gets the first reply and the second the last, so a peer that was unstable still is.
    const pass = asked.get(question) ?? 0;
    asked.set(question, pass + 1);
    return answerOf(recorded.at(pass === 0 ? 0 : -1) as RawReply, question, binding, places);
  };
}
