/** Suggestions for a dotted name that was not found. */
import { distance } from "fastest-levenshtein";
import { byText } from "./order.ts";

export const MAX_SUGGESTIONS = 5;
const MAX_EDITS = 2;

/** The names nearest to the one that was typed, whatever their case, best first. */
export function nearMatches(typed: string, names: Iterable<string>): string[] {
  const wanted = typed.toLowerCase();
  return [...new Set(names)]
    .map((name) => ({ name, edits: distance(wanted, name.toLowerCase()) }))
    .filter(({ edits }) => edits <= MAX_EDITS && edits < wanted.length)
    .sort((a, b) => a.edits - b.edits || byText(a.name, b.name))
    .slice(0, MAX_SUGGESTIONS)
    .map(({ name }) => name);
}
