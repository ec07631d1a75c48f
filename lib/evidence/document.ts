/** Reading and writing typed documents. Each passes its schema on the way in and, but for `unchecked`, on the way out. */
import type { z } from "zod";
import { AssayError, type Fault } from "../error.ts";

const SHOWN_ISSUES = 3;

export const MAX_DOCUMENT_BYTES = 2 ** 29;
/** What walks a document may recurse this deep. */
export const MAX_DOCUMENT_DEPTH = 256;
/** Memory grows with values rather than bytes: an empty object is written in three, and held in dozens. */
export const MAX_DOCUMENT_VALUES = 2 ** 24;
/** A document with more values is checked only up to its first misfit, since each one costs memory too. */
const FULLY_CHECKED_VALUES = 2 ** 16;

const UTF8 = new TextDecoder("utf-8", { fatal: true });
const [QUOTE, BACKSLASH, COMMA, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\,[]{}');

/** Where a document came from, and whose fault it is when it is wrong. */
export interface Origin {
  /** The file's name, for messages. */
  name: string;
  fault?: Fault;
}

export function pastLimit({ name, fault }: Origin, excess: string): AssayError {
  return new AssayError("document-too-large", {
    message: `${name} ${excess}`,
    hint: "Check that it is the right file, or split it.",
    fault,
  });
}

/** UTF-8, without any byte-order mark. */
export function decodeText(bytes: Uint8Array, origin: Origin): string {
  if (bytes.length > MAX_DOCUMENT_BYTES)
    throw pastLimit(origin, `has ${bytes.length} bytes, and the limit is ${MAX_DOCUMENT_BYTES}`);
  try {
    return UTF8.decode(bytes);
  } catch (cause) {
    throw new AssayError("malformed-document", {
      message: `${origin.name} is not UTF-8 text`,
      hint: "Save it as UTF-8.",
      fault: origin.fault,
      cause,
    });
  }
}

/** How an editor or git changed a document that must stay byte-exact, to end a message. `isOriginal` knows the right text. */
export function resaving(bytes: Uint8Array, isOriginal: (text: string) => boolean): string {
  const undoings: [string, (text: string) => string][] = [
    ["a byte-order mark was added", (text) => text.replace(/^\ufeff/, "")],
    ["its line endings were converted", (text) => text.replaceAll("\r\n", "\n")],
    ["a final newline was added", (text) => text.replace(/\n$/, "")],
  ];
  let text = Buffer.from(bytes).toString();
  const changes: string[] = [];
  for (const [change, undo] of undoings) {
    if (undo(text) === text) continue;
    text = undo(text);
    changes.push(change);
    if (isOriginal(text)) return `: ${changes.join(", and ")}`;
  }
  return "";
}

/** About how many values JSON text holds. It refuses too many, or too deep, before any is built. */
function countValues(bytes: Uint8Array, origin: Origin): number {
  let [values, depth] = [0, 0];
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at];
    if (byte === QUOTE) {
      while (++at < bytes.length && bytes[at] !== QUOTE) if (bytes[at] === BACKSLASH) at++;
    } else if (byte === CLOSE_LIST || byte === CLOSE_OBJECT) {
      depth--;
    } else if (byte === COMMA || byte === OPEN_LIST || byte === OPEN_OBJECT) {
      if (++values > MAX_DOCUMENT_VALUES) throw pastLimit(origin, `holds more than ${MAX_DOCUMENT_VALUES} values`);
      if (byte !== COMMA && ++depth > MAX_DOCUMENT_DEPTH)
        throw pastLimit(origin, `is nested more than ${MAX_DOCUMENT_DEPTH} deep`);
    }
  }
  return values;
}

export function parseDocument<Schema extends z.ZodType>(
  schema: Schema,
  bytes: Uint8Array,
  origin: Origin,
): z.output<Schema> {
  const text = decodeText(bytes, origin);
  const abortEarly = countValues(bytes, origin) > FULLY_CHECKED_VALUES;
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (cause) {
    throw new AssayError("malformed-document", {
      message: `${origin.name} is not UTF-8 JSON: ${(cause as Error).message}`,
      hint: "Correct the file.",
      fault: origin.fault,
      cause,
    });
  }
  return checkDocument(schema, value, origin, { abortEarly });
}

export function checkDocument<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  origin: Origin,
  context?: z.core.ParseContextInternal<z.core.$ZodIssue>,
): z.output<Schema> {
  const result = schema.safeParse(value, context);
  if (result.success) return result.data;
  const { issues } = result.error;
  const shown = issues
    .slice(0, SHOWN_ISSUES)
    .map(({ path, message }) => (path.length ? `${path.join(".")}: ${message}` : message));
  const more = issues.length > SHOWN_ISSUES ? ` (and ${issues.length - SHOWN_ISSUES} more)` : "";
  throw new AssayError("invalid-document", {
    message: `${origin.name} does not fit its format: ${shown.join("; ")}${more}`,
    hint: issues.some(({ path }) => path[0] === "schema")
      ? "Check that it is the right kind of file, and that no later version of Assay wrote it."
      : "Correct the named fields.",
    fault: origin.fault,
    cause: result.error,
  });
}

/** A document as people read it: indented, with its fields in the schema's order. `unchecked` replaces some of them. */
export function formatDocument<Schema extends z.ZodType>(
  schema: Schema,
  value: z.input<Schema>,
  unchecked?: object,
): string {
  const checked = checkDocument(schema, value, { name: "a result", fault: "instrument" });
  return `${JSON.stringify(unchecked ? { ...(checked as object), ...unchecked } : checked, null, 2)}\n`;
}
