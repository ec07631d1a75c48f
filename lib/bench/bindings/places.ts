/** Placeholders for this machine's folders, so that what is published is the same wherever it was measured. */
import { pathToFileURL } from "node:url";
import { mentionOf } from "../../host/publish.ts";
import type { RawCapture } from "./documents.ts";

/** Each folder as a path and as a URL spells it, with the first placeholder that it is given. */
export function placesOf(
  folders: (readonly [folder: string | undefined, placeholder: string])[],
): RawCapture["places"] {
  const places: RawCapture["places"] = {};
  for (const [folder, placeholder] of folders) {
    for (const spelling of folder ? [folder, pathToFileURL(folder).pathname] : []) places[spelling] ??= placeholder;
  }
  return places;
}

/** A JSON value with each of this machine's folders replaced by its placeholder, and its text well formed. */
export function scrub<Value>(value: Value, places: RawCapture["places"]): Value {
  let text = JSON.stringify(value, (_, item: unknown) => (typeof item === "string" ? item.toWellFormed() : item));
  for (const [folder, placeholder] of Object.entries(places)) {
    if (text.includes(JSON.stringify(folder).slice(1, -1)))
      text = text.replace(mentionOf(folder), () => JSON.stringify(placeholder).slice(1, -1));
  }
  return JSON.parse(text);
}
