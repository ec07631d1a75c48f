/** Names come from untrusted files, and must stay text in a terminal and in the log of a CI runner. */

/** Controls beyond those that JSON escapes, and characters that reorder or break a line. */
const DISTURBING = String.raw`\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069`;

/** A runner obeys `##[` and `##vso[` anywhere in a line, and `::` at its start. A match ends in the character to escape. */
const IN_JSON = new RegExp(String.raw`[${DISTURBING}]|##(?:vso)?\[`, "g");
const IN_TEXT = new RegExp(String.raw`[\0-\x1f]|${IN_JSON.source}|^[^\S\0-\x1f\u2028\u2029]*:(?=:)`, "g");

function escapeLast(match: string): string {
  const code = match.charCodeAt(match.length - 1);
  return `${match.slice(0, -1)}\\u${code.toString(16).padStart(4, "0")}`;
}

/** As one line. */
export function printable(text: string): string {
  return text.replace(IN_TEXT, escapeLast);
}

/** For another program's log, which keeps its lines. */
export function printableLines(text: string): string {
  return text.replaceAll("\t", "  ").split(/\r?\n/).map(printable).join("\n");
}

/** JSON text with the same value. */
export function printableJson(json: string): string {
  return json.replace(IN_JSON, escapeLast);
}
