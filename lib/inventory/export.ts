/** What the readers of other tools' documents share. */
import { z } from "zod";
import { checkDocument, type Origin, pastLimit } from "../evidence/document.ts";

const MAX_LIST_ITEMS = 2 ** 20;

/** Go's encoder writes `null` for an empty list. */
export const listOf = <Item extends z.ZodType>(item: Item) =>
  z
    .array(item)
    .nullish()
    .transform((items) => items ?? []);

/** Blank text is none. */
export const Text = z
  .string()
  .nullish()
  .transform((text) => text?.trim() || undefined);

/** Checks up to the first misfit: a tool that writes one may have written millions. */
export function checkExport<Schema extends z.ZodType>(
  schema: Schema,
  document: unknown,
  origin: Origin,
): z.output<Schema> {
  if (Object.values(document ?? {}).some((part) => Array.isArray(part) && part.length > MAX_LIST_ITEMS))
    throw pastLimit(origin, `has a list of more than ${MAX_LIST_ITEMS} items`);
  return checkDocument(schema, document, origin, { abortEarly: true });
}
