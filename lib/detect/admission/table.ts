/**
 * Reads a table as a spreadsheet or an editor saves it: split by tabs, commas or semicolons, under any title rows,
 * with its columns in any order and spelling. Spaces around a cell and empty rows mean nothing.
 */
import { parse } from "csv-parse/sync";
import { AssayError } from "../../error.ts";
import { decodeText } from "../../evidence/document.ts";
import { printable } from "../../printable.ts";

export interface Row {
  /** The file and line, for messages. */
  place: string;
  /** By column. Empty cells are left out. */
  cells: Record<string, string>;
}

export interface Table {
  name: string;
  /** In lower case, with `_` between words. */
  columns: string[];
  rows: Row[];
}

interface Line {
  number: number;
  cells: string[];
}

export function badTable(message: string, hint = "Correct the row, or remove it."): AssayError {
  return new AssayError("bad-table", { message: printable(message), hint });
}

const columnOf = (cell: string): string => cell.toLowerCase().replace(/[\s-]+/g, "_");

/** `problem` says why it stopped early. */
function split(text: string, delimiter: string): { lines: Line[]; problem?: string } {
  const lines: Line[] = [];
  try {
    parse(text, {
      delimiter,
      record_delimiter: ["\r\n", "\n", "\r"],
      relax_column_count: true,
      relax_quotes: true,
      on_record(record, { lines: number }) {
        const cells = record.map((cell) => cell.trim());
        if (cells.some(Boolean)) lines.push({ number, cells });
        return null;
      },
    });
    return { lines };
  } catch (cause) {
    return { lines, problem: (cause as Error).message };
  }
}

function rowOf(name: string, columns: readonly string[], { number, cells }: Line): Row {
  const place = `${name}:${number}`;
  if (cells.slice(columns.length).some(Boolean)) {
    throw badTable(`${place} has more cells than the header`, "Put a cell that holds the separator in quotes.");
  }
  const named = columns.map((column, at) => [column, cells[at] ?? ""] as const);
  return { place, cells: Object.fromEntries(named.filter(([column, cell]) => column && cell)) };
}

/** The header is the first row that names every `required` column. */
export function readTable(bytes: Uint8Array, name: string, required: readonly string[]): Table {
  const text = decodeText(bytes, { name });
  for (const delimiter of ["\t", ",", ";"]) {
    const { lines, problem } = split(text, delimiter);
    const header = lines.findIndex(({ cells }) => required.every((column) => cells.map(columnOf).includes(column)));
    const columns = lines[header]?.cells.map(columnOf);
    if (!columns) continue;
    if (problem) throw badTable(`${name} cannot be split into cells: ${problem}`, "Close each quotation mark.");
    const twice = columns.find((column, at) => column && columns.indexOf(column) < at);
    if (twice) throw badTable(`${name} has two columns named ${twice}`, "Remove one of them.");
    return { name, columns, rows: lines.slice(header + 1).map((line) => rowOf(name, columns, line)) };
  }
  throw badTable(
    `${name} has no header row with the columns ${required.join(", ")}`,
    "Save it as tab- or comma-separated text, with the columns that docs/admit.md lists.",
  );
}
