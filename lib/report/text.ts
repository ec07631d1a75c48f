/** What every text renderer shares. Only outcomes and verdicts are coloured, and never a word from a file. */
import type { Colour, Paint } from "../paint.ts";
import { printable } from "../printable.ts";

export { printable };

/** A line that may hold users' names, or one with an outcome or a verdict of ours in it. */
export type Line = string | readonly [before: string, verdict: string, after: string];

const coloured = (colour: Colour, ...words: string[]) => words.map((word) => [word, colour] as const);

const VERDICTS = new Map([
  ...coloured("green", "passed", "PASS", "held", "accepted", "met", "GO", "deterministic", "stable"),
  ...coloured("red", "failed", "FAILED", "FAIL", "rejected", "NO-GO", "NO", "MISS", "invalid", "broken", "error"),
  ...coloured("red", "flaky", "order-dependent", "suspiciously-empty", "UNSTABLE"),
  ...coloured("yellow", "missed", "unsupported", "NOT APPLICABLE"),
]);

/** A table leaves these plain: in a scorecard, `reachable` may be the right answer. */
const OUTCOMES = new Map([
  ...coloured("green", "present_unreached", "absent", "not_affected", "skip", "yes"),
  ...coloured("red", "reachable", "affected", "blocking"),
  ...coloured("yellow", "conditionally_reachable", "no_analysis", "under_investigation"),
  ...coloured("yellow", "advisory", "Undecided", "Not checked", "UNCHECKED"),
]);

/** `words` are ours. They are a verdict if they are one alone, or before a colon. */
export function paintVerdict(words: string, paint: Paint): string {
  const [verdict = ""] = words.split(":", 1);
  const colour = VERDICTS.get(verdict);
  return colour ? paint(colour, verdict) + words.slice(verdict.length) : words;
}

export function renderLines(lines: readonly Line[], paint: Paint): string {
  const render = (line: Line): string => {
    if (typeof line === "string") return printable(line);
    const [before, verdict, after] = line;
    const colour = OUTCOMES.get(verdict) ?? VERDICTS.get(verdict);
    return printable(before) + (colour ? paint(colour, verdict) : printable(verdict)) + printable(after);
  };
  return `${lines.map(render).join("\n")}\n`;
}

export function count(number: number, noun: string, plural = `${noun}s`): string {
  return `${number.toLocaleString("en-US")} ${number === 1 ? noun : plural}`;
}
