/** Reading and writing typed documents. Every one passes its schema on the way in and on the way out. */
import type { z } from "zod";
import { AssayError, type Fault } from "../error.ts";

const SHOWN_ISSUES = 3;

/** Where a document came from, and whose fault it is when it is wrong. */
export interface Origin {
  /** The file's name, for messages. */
  name: string;
  fault?: Fault;
}

/** UTF-8, without any byte-order mark. */
export function decodeText(bytes: Uint8Array, origin: Origin): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch (cause) {
    throw new AssayError("malformed-document", {
      message: `${origin.name} is not UTF-8 text`,
      hint: "Save it as UTF-8.",
      fault: origin.fault,
      cause,
    });
  }
}

export function parseDocument<Schema extends z.ZodType>(
  schema: Schema,
  bytes: Uint8Array,
  origin: Origin,
): z.output<Schema> {
  let value: unknown;
  try {
    value = JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes));
  } catch (cause) {
    throw new AssayError("malformed-document", {
      message: `${origin.name} is not UTF-8 JSON: ${(cause as Error).message}`,
      hint: "Correct the file, and save it as UTF-8.",
      fault: origin.fault,
      cause,
    });
  }
  return checkDocument(schema, value, origin);
}

export function checkDocument<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  origin: Origin,
): z.output<Schema> {
  const result = schema.safeParse(value);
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
