/** Dead branches and gates as a trace states them. */

import { hex } from "../../reader.ts";
import type { Guard } from "../../trace/trace.ts";
import { type Assumption, distinctReasons, type Reason } from "../../trace/vocabulary.ts";
import { described } from "../names/described.ts";
import type { ReferenceGraph } from "../references/graph.ts";
import { describeRange } from "../witness.ts";
import type { Decision, Gate } from "./sites.ts";

export const CALLING_CONVENTION: Assumption = {
  code: "calling-convention",
  message:
    "A call leaves its caller's frame pointer as it was, and the caller's variables too unless their addresses were " +
    "given away. Read-only data stays as the file has it.",
};

const UNSEEN_COPY: Reason = {
  code: "may-be-inlined",
  message: "no debug information rules out a copy that was inlined elsewhere, and that may have no gate",
};

const CONDITIONS: Record<Gate["kind"], string> = {
  "auth-gate": "only after a login succeeds",
  "cfi-prevented": "only if a CFI type check, which refuses it, is got round",
  "config-disabled": "only when a setting turns it on",
  "exception-only": "only when an exception is thrown",
  "privilege-gate": "only with privileges",
};

type Placed = Required<Pick<Guard, "function" | "object" | "address">> & Pick<Guard, "file" | "line">;

function placeOf({ process }: ReferenceGraph, { image, address }: Decision): Placed {
  const object = described(image, process.root);
  const range = image.code.rangeAt(address);
  const source = object.debug.attempt((info) => info.lineAt(address)).value;
  return {
    function: describeRange(image, range, object.nameOf(range)).function,
    object: image.name,
    address: hex(address),
    ...(source && { file: source.file.shown, line: source.line }),
  };
}

function spell({ function: name, object, address, file, line }: Placed): string {
  return `in ${name} at ${object}:${address}${file ? ` (${file}:${line})` : ""}`;
}

export function explainDead(graph: ReferenceGraph, decisions: Decision[]): Reason[] {
  return distinctReasons(
    decisions.map((decision) => ({
      code: "dead-branch",
      message: `the branch ${spell(placeOf(graph, decision))} leads there, and never goes that way`,
    })),
  );
}

/** Each once, in the order given. */
export function explainGates(
  graph: ReferenceGraph,
  gates: Gate[],
  mayHideCopies: boolean,
): { gates: Guard[]; reasons: Reason[] } {
  const distinct = new Map(gates.map((gate) => [`${gate.kind} ${gate.image.name} ${gate.address}`, gate]));
  const placed = [...distinct.values()].map((gate) => ({ ...gate, place: placeOf(graph, gate) }));
  return {
    gates: placed.map(({ kind, effect, source, place }) => ({ kind, effect, ...(source && { source }), ...place })),
    reasons: placed
      .map(
        ({ kind, source, place }): Reason => ({
          code: kind,
          message: `${CONDITIONS[kind]}: ${source ? `${source} decides` : `the ${kind === "exception-only" ? "handler" : "check"} is`} ${spell(place)}`,
        }),
      )
      .concat(mayHideCopies ? UNSEEN_COPY : []),
  };
}
