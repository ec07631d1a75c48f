/**
 * The population and its labels, from their tables. Both come out sorted and in one spelling, so that their digests
 * depend on what they say and not on how they were saved.
 */
import { posix } from "node:path";
import { z } from "zod";
import { COMMIT_ID } from "../../commit-id.ts";
import { checkDocument } from "../../evidence/document.ts";
import { refusal } from "./refusal.ts";
import { badTable, type Row, readTable, type Table } from "./table.ts";

const CommitId = z.string().regex(COMMIT_ID, "expected a full commit id");

const named = { id: z.string().min(1), repository: z.string().min(1) };
export const Case = z.discriminatedUnion("kind", [
  z.strictObject({ kind: z.literal("pair"), ...named, vulnerable: CommitId, fixed: CommitId }),
  z.strictObject({ kind: z.literal("ordinary"), ...named, commit: CommitId }),
]);
export type Case = z.infer<typeof Case>;

export const Label = z.strictObject({
  id: z.string().min(1),
  family: z.string().min(1),
  file: z.string().min(1),
  line: z.int().positive(),
  /** Whether a defect of that family lies there. */
  verdict: z.boolean(),
});
export type Label = z.infer<typeof Label>;

/** Names of columns and fields that say what or where a defect is. */
export const LABEL_NAMES = ["family", "cwe", "file", "line", "entry", "verdict", "label", "label_source"];

const cell = z.string({ error: "the cell is empty" });
export const commitCell = cell.toLowerCase().pipe(CommitId);
export const truthCell = cell.pipe(z.stringbool({ error: "expected true or false" }));
const nameCell = cell.normalize();

export const NamedRow = z.object({ id: nameCell, repository: cell });
const PairRow = NamedRow.extend({
  vulnerable_commit: commitCell,
  fixed_commit: commitCell,
  commit: z.never({ error: "a row is a pair or an ordinary commit, never both" }).optional(),
});
const OrdinaryRow = NamedRow.extend({ commit: commitCell });

const LabelRow = z.object({
  id: nameCell,
  family: cell.toLowerCase().transform((family) => family.replace(/[\s_]+/g, "-")),
  file: cell.transform((file) => posix.normalize(file.replaceAll("\\", "/"))),
  // "1.000" could be a thousand, so only what no locale reads as a group of digits passes for a fraction.
  line: cell
    .regex(/^\d+(\.00?|(\.\d+)?e\+?\d+)?$/i, "expected one line number, without separators")
    .transform(Number)
    .pipe(Label.shape.line),
  verdict: truthCell.optional(),
});

export function readRow<Schema extends z.ZodType>(schema: Schema, { place, cells }: Row): z.output<Schema> {
  return checkDocument(schema, cells, { name: place });
}

function caseOf(row: Row): Case {
  if (!row.cells.vulnerable_commit && !row.cells.fixed_commit)
    return { kind: "ordinary", ...readRow(OrdinaryRow, row) };
  const { id, repository, vulnerable_commit: vulnerable, fixed_commit: fixed } = readRow(PairRow, row);
  return { kind: "pair", id, repository, vulnerable, fixed };
}

export const commitsOf = (one: Case): string[] => (one.kind === "pair" ? [one.vulnerable, one.fixed] : [one.commit]);

/** Reads each row, refuses two that share any key, and sorts by the first key. */
export function distinctRows<Item>(table: Table, read: (row: Row) => Item, keysOf: (item: Item) => string[]): Item[] {
  const seen = new Map<string, string>();
  const items = table.rows.map((row) => {
    const item = read(row);
    for (const key of keysOf(item)) {
      if (seen.has(key)) throw badTable(`${row.place} repeats ${key} from ${seen.get(key)}`);
      seen.set(key, row.place);
    }
    return { item, order: keysOf(item)[0] ?? "" };
  });
  return items.sort((a, b) => (a.order < b.order ? -1 : 1)).map(({ item }) => item);
}

export function readPopulation(bytes: Uint8Array, name: string): Case[] {
  const table = readTable(bytes, name, ["id", "repository"]);
  const exposed = table.columns.filter((column) => LABEL_NAMES.includes(column));
  if (exposed.length > 0) {
    throw refusal("admission-labels-exposed", `the population ${name} has columns of labels: ${exposed.join(", ")}`);
  }
  if (table.rows.length === 0) throw badTable(`${name} lists no case`, "Add a row for each pair and ordinary commit.");
  return distinctRows(table, caseOf, (one) => [`the id ${one.id}`, `the change ${commitsOf(one).join("..")}`]);
}

/** A pair has exactly one label. An ordinary commit has any number, each with a verdict. */
export function readLabels(bytes: Uint8Array, name: string, population: readonly Case[]): Label[] {
  const kinds = new Map(population.map(({ id, kind }) => [id, kind]));
  function labelOf(row: Row): Label {
    const { verdict, ...label } = readRow(LabelRow, row);
    const kind = kinds.get(label.id);
    if (!kind) throw badTable(`${row.place} labels ${label.id}, which is not in the population`);
    if (kind === "pair" && verdict === false) throw badTable(`${row.place} calls the defect of a pair false`);
    if (kind === "ordinary" && verdict === undefined) {
      throw badTable(`${row.place} labels an ordinary commit without a verdict`, "Write true or false under verdict.");
    }
    return { ...label, verdict: verdict ?? true };
  }
  const keyOf = ({ id, file, line, family }: Label): string[] => [
    kinds.get(id) === "pair" ? `the label of ${id}` : `the label of ${id} at ${file}:${line} (${family})`,
  ];
  const labels = distinctRows(readTable(bytes, name, ["id", "family", "file", "line"]), labelOf, keyOf);
  const bare = population.find(({ id, kind }) => kind === "pair" && !labels.some((label) => label.id === id));
  if (bare) throw badTable(`${name} has no label for the pair ${bare.id}`, "Add its row.");
  return labels;
}
