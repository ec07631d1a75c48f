/**
 * A witness path as a picture, from its entry down to its sink. It is a list that the style sheet draws, so names wrap
 * and can be searched and copied. The line into a step is solid if it is exact, dashed if indirect and dotted if blind,
 * and a gate is a bar across the line.
 */
import type { Guard, Hop, Trace } from "../../trace/trace.ts";
import { place, STEPS, verbsOf } from "../reach.ts";
import { count } from "../text.ts";
import { type Content, html, type Markup } from "./markup.ts";
import { aside, code } from "./parts.ts";

/** In a longer path, runs of plain exact steps are folded away, but for those at either end. */
const WHOLE_UP_TO = 12;
const KEPT_AT_ENDS = 3;
const SHORTEST_FOLD = 3;

const CERTAINTY = {
  complete: { style: "exact", tag: undefined },
  incomplete: { style: "indirect", tag: "indirect" },
  unresolved: { style: "blind", tag: "blind spot" },
} as const;

export interface Step {
  verb: string;
  name: string;
  target: Hop["target"];
  place?: string;
  /** The line of source at that place. */
  text?: string;
}

export interface Path {
  steps: readonly Step[];
  /** `after` is the step in which it decides. At -1 it comes before the first. */
  gates: readonly { name: string; note: string; after: number }[];
  /** What a gate is called here. */
  gateWord?: string;
}

function describeGuard({ effect, source, function: within, file, line, object, address }: Guard): string {
  const where = file ? `${file}:${line}` : object && `${object}:${address}`;
  return [source ? `${source} decides` : effect, within && `in ${within}`, where && `at ${where}`]
    .filter(Boolean)
    .join(" ");
}

/** Where a gate is drawn when none of the steps is known to hold it. */
export const beforeSink = (hops: readonly unknown[]): number => Math.max(-1, hops.length - 2);

export function pathOf(trace: Pick<Trace, "entry" | "hops" | "guards">, vocabulary = STEPS): Path {
  const { hops, guards } = trace;
  const verbs = verbsOf(trace, vocabulary);
  // A value may take several steps within one function, and its guard lies between two of them.
  const precedes = (guard: Guard) => (hop: Hop) =>
    hop.function === guard.function && ("object" in hop || hop.line <= (guard.line ?? hop.line));
  return {
    steps: hops.map((hop, at) => ({
      verb: verbs[at] ?? "",
      name: hop.function,
      target: hop.target,
      place: place(hop),
    })),
    gates: guards.map((guard) => {
      const within = hops.slice(0, -1).findLastIndex(precedes(guard));
      return { name: guard.kind, note: describeGuard(guard), after: within < 0 ? beforeSink(hops) : within };
    }),
  };
}

/** Such as "5 steps, 1 indirect, 1 gate". */
export function describePath({ steps, gates, gateWord = "gate" }: Path): string {
  const having = (target: Step["target"]): number => steps.filter((step) => step.target === target).length;
  const [indirect, blind] = [having("incomplete"), having("unresolved")];
  return [
    ...(steps.length > 0 ? [count(steps.length, "step")] : []),
    ...(steps.length > 0 && indirect + blind === 0 ? ["exact"] : []),
    ...(indirect > 0 ? [`${indirect} indirect`] : []),
    ...(blind > 0 ? [`${blind} through a blind spot`] : []),
    ...(gates.length > 0 ? [count(gates.length, gateWord)] : []),
  ].join(", ");
}

function stepItem({ verb, name, target, place, text }: Step): Markup {
  const { style, tag } = CERTAINTY[target];
  return html`<li class="${style}"><span>${verb}</span><div>
    ${code(name)}${tag && html` <em>${tag}</em>`}${place && html` ${aside(place)}`}
    ${text && html`<samp>${text.replaceAll("\t", " ").trim()}</samp>`}</div></li>`;
}

export function drawPath({ steps, gates, gateWord = "gate" }: Path): Content {
  if (steps.length + gates.length === 0) return undefined;
  const gatesAfter = Map.groupBy(gates, ({ after }) => after);
  const gateItems = (at: number): Markup[] =>
    (gatesAfter.get(at) ?? []).map(
      ({ name, note }) => html`<li class="gate"><span>${gateWord}</span><div><b>${name}</b> ${aside(note)}</div></li>`,
    );
  const isPlain = (at: number): boolean =>
    steps.length > WHOLE_UP_TO &&
    Math.min(at, steps.length - 1 - at) >= KEPT_AT_ENDS &&
    !gatesAfter.has(at) &&
    steps.slice(at, at + 2).every(({ target }) => target === "complete");

  const items: Content[] = gateItems(-1);
  let run: Markup[] = [];
  for (const [at, step] of steps.entries()) {
    if (isPlain(at)) {
      run.push(stepItem(step));
      continue;
    }
    const folded = html`<li class="fold"><details><summary>${count(run.length, "exact step")}</summary><ol>${run}</ol></details></li>`;
    items.push(run.length >= SHORTEST_FOLD ? folded : run, stepItem(step), gateItems(at));
    run = [];
  }
  return html`<ol class="path">${items}</ol>`;
}

export const PATH_KEY = html`<ul class="key lines" aria-label="How paths are drawn">
  <li class="exact">exact step</li><li class="indirect">indirect: may never be taken</li>
  <li class="blind">through a blind spot</li><li class="gate">gate or guard</li></ul>`;
