/** `assay reach` for a Go executable. Its tables answer for the Go code; any C code and libraries are left to the native analysis. */
import { AssayError } from "../error.ts";
import type { Answer } from "../graph/answer.ts";
import type { NativeAnalysis } from "../native/analysis.ts";
import { ElfObject } from "../native/elf/object.ts";
import { GoAnalysis } from "../native/go/analysis.ts";
import { isGo } from "../native/go/build-info.ts";
import { type Unread, withProgram } from "../native/go/program.ts";
import { identify } from "../native/identify.ts";

/** The native analysis's blind spots over the executable's own code, for which `cgo` stands. */
const SUBSUMED = ["runtime-tables", "undecodable-instruction", "unknown-code", "data-bounds"];

/** What a report needs of an analysis. */
export type Answers = Pick<
  NativeAnalysis,
  "entries" | "assumptions" | "blindSpots" | "functions" | "witnessEdges" | "answer"
>;

/** Undefined for a file that is no Go executable in ELF. */
export function analyseGo(
  name: string,
  path: string,
  bytes: Uint8Array,
  entries: readonly string[],
): GoAnalysis | Unread | undefined {
  if (identify(bytes).kind !== "supported") return undefined;
  const elf = new ElfObject(name, path, bytes);
  return elf.dynamic.isProgram && isGo(elf.file)
    ? withProgram(elf, (program) => new GoAnalysis(program, entries))
    : undefined;
}

export function requireEntries({ otherEntries: [unknown], locator, program }: GoAnalysis): void {
  if (unknown === undefined) return;
  const near = locator.suggestions(unknown);
  throw new AssayError("unknown-entry", {
    message: `the entry ${unknown} was not found in the tables of ${program.elf.name}`,
    hint: near.length > 0 ? `Did you mean ${near.join(", ")}?` : "List the functions with --all.",
  });
}

/** `native` takes all of the executable's own code to be live, so what it proves of the libraries holds for the Go code too. */
export function goAnswers(go: GoAnalysis, native: Answers | undefined): Answers {
  const { elf, functions } = go.program;
  if (!native) requireEntries(go);
  const isGoCode = (address: string): boolean => functions.functionAt(Number(address)) >= 0;
  const isOwnNode = (id: string): boolean => id.startsWith(`${elf.name}:`) && isGoCode(id.slice(elf.name.length + 1));
  const isReplaced = ({ code, message }: { code: string; message: string }): boolean =>
    SUBSUMED.includes(code) && message.startsWith(`${elf.name} `);

  const answer = (sink: string): Answer => {
    const own = go.answer(sink);
    if (own && (own.outcome === "reachable" || !/^\w+$/.test(sink) || sink.startsWith("0x"))) return own;
    // A bare name may mean a C function as well.
    const other = native?.answer(sink);
    if (own) return other?.outcome === "reachable" ? other : own;
    if (other?.outcome === "conditionally_reachable") {
      const cgo = go.blindSpots.filter(({ code }) => code === "cgo");
      return {
        ...other,
        reasons: [...new Set(other.reasons.flatMap((reason) => (isReplaced(reason) ? cgo : [reason])))],
      };
    }
    // No C function has a dot in its name, and what a user types for Go code is never absent.
    if (other && other.outcome !== "no_analysis" && (other.outcome !== "absent" || !sink.includes("."))) return other;
    const message = `the tables of ${elf.name} hold no ${sink}; it may be misspelt or not linked, and only an advisory can tell which`;
    const elsewhere = other?.outcome === "no_analysis" ? other : undefined;
    return {
      outcome: "no_analysis",
      reasons: [
        { code: "not-located", message },
        ...(elsewhere?.reasons.filter(({ code }) => code !== "not-located") ?? []),
      ],
      suggestions: [...new Set([...go.locator.suggestions(sink), ...(elsewhere?.suggestions ?? [])])],
    };
  };
  return {
    entries: [...go.entries, ...(go.otherEntries.length > 0 ? (native?.entries ?? []) : [])],
    assumptions: native?.assumptions ?? [],
    blindSpots: () => [...go.blindSpots, ...(native?.blindSpots().filter((reason) => !isReplaced(reason)) ?? [])],
    functions: () => [
      ...go.functions(),
      ...(native?.functions().filter(({ object, start }) => object !== elf.path || !isGoCode(start)) ?? []),
    ],
    witnessEdges: () => [
      ...go.witnessEdges(),
      ...(native?.witnessEdges().filter(({ from, to }) => !isOwnNode(from) && !isOwnNode(to)) ?? []),
    ],
    answer,
  };
}
