/** What each kind of bundle gives the page, and the sections that several of them share. */
import { blocks, type Gate } from "../../measure/gates.ts";
import type { Assumption, Reason } from "../../trace/vocabulary.ts";
import type { Content } from "./markup.ts";
import { code, number, paragraph, type Tone, words } from "./parts.ts";
import { statusCell, table } from "./table.ts";

/** Left out when its content is empty. */
export interface Section {
  id: string;
  title: string;
  /** A sentence on how to read it. */
  lead?: Content;
  content: Content;
}

/** A count on the first screen. It takes its tone only when it is not zero. */
export interface Tally {
  label: string;
  value: number;
  tone: Tone;
  section: string;
}

/** Something to fix or to decide. `target` is the id of the row or section that tells more. */
export interface Action {
  tone: "bad" | "open";
  label: string;
  content: Content;
  target: string;
}

export interface View {
  title: string;
  /** What was measured. */
  subject: Content;
  tone: Exclude<Tone, "plain">;
  verdict: string;
  /** What the verdict does and does not say. */
  meaning: Content;
  tallies: Tally[];
  actions: Action[];
  sections: Section[];
}

/** How many rows that need action have their details open at first. */
export const OPEN_ROWS = 3;

export function reasonTable(name: string, reasons: readonly Reason[]): Content {
  const rows = reasons.map((reason) => ({ cells: [code(reason.code), reason.message] }));
  return table(name, [name, "Detail"], rows, { facet: 0 });
}

/** `proofs` holds the assumptions of each proof. */
export function assumptionSection(proofs: readonly (readonly Assumption[])[]): Section {
  const key = ({ code, message }: Assumption): string => `${code} ${message}`;
  const uses = proofs.flatMap((own) => [...new Map(own.map((each) => [key(each), each])).values()]);
  const rows = [...Map.groupBy(uses, key).values()]
    .sort((a, b) => b.length - a.length)
    .map((same) => ({
      cells: [code(same[0]?.code ?? ""), same[0]?.message, { content: number(same.length), order: same.length }],
    }));
  return {
    id: "assumptions",
    title: "What the proofs assume",
    lead: "These were relied on, and not checked. Where one is false, the proofs that name it do not hold.",
    content: table("Assumptions", ["Assumption", "Statement", "Proofs"], rows, { facet: 0 }),
  };
}

/** The names of one proof's assumptions, which `assumptionSection` spells out. */
export function assumes(assumptions: readonly Assumption[] = []): Content {
  const codes = [...new Set(assumptions.map((each) => each.code))];
  return codes.length > 0 && paragraph("Assumes ", code(codes.join(", ")), ".");
}

export function gateTable(gates: readonly Gate[]): Content {
  const toneOf = (gate: Gate): Tone => (blocks(gate) ? "bad" : gate.status === "passed" ? "good" : "open");
  const rows = gates.map((gate) => ({ cells: [gate.name, statusCell(toneOf(gate), words(gate.status)), gate.detail] }));
  return table("Gates", ["Gate", "Result", "Detail"], rows, { facet: 1 });
}

export function gateActions(gates: readonly Gate[]): Action[] {
  return gates
    .filter(blocks)
    .map(({ name, detail }) => ({ tone: "bad", label: "gate", content: `${name}: ${detail}`, target: "gates" }));
}
