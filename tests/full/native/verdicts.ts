/** Looks up, by address, what a report of every function says. */

import { createHost } from "../../../lib/host/host.ts";
import type { ReachReport } from "../../../lib/reach/documents.ts";
import { reach } from "../../../lib/reach/reach.ts";
import type { ReachRequest } from "../../../lib/reach/request.ts";
import type { Outcome } from "../../../lib/trace/vocabulary.ts";
import { type Range, rangeAt } from "./binutils.ts";

export interface Verdict extends Range {
  name: string;
  outcome: Outcome;
}

export class Verdicts {
  readonly #byObject = new Map<string, Verdict[]>();

  constructor({ objects, functions = [] }: ReachReport) {
    for (const { path } of objects) this.#byObject.set(path, []);
    for (const { object, name, outcome, start, end } of functions) {
      const verdicts = this.#byObject.get(object);
      if (!verdicts) throw new Error(`${name} lies in ${object}, which the report's objects leave out`);
      verdicts.push({ name, outcome, start: Number(start), end: Number(end) });
    }
    for (const [object, verdicts] of this.#byObject) {
      verdicts.sort((a, b) => a.start - b.start);
      const overlapping = verdicts.find(({ start }, index) => start < (verdicts[index - 1]?.end ?? 0));
      if (overlapping) throw new Error(`${overlapping.name} overlaps the function before it in ${object}`);
    }
  }

  covers(object: string): boolean {
    return this.#byObject.has(object);
  }

  at(object: string, address: number): Verdict | undefined {
    return rangeAt(this.#byObject.get(object) ?? [], address);
  }
}

const { files } = createHost({ read: ["/"] });

/** `assay reach TARGET --all`, without the cost of starting a process. */
export async function reachAll(target: string, request: Partial<ReachRequest> = {}): Promise<ReachReport> {
  return reach(
    { target, sinks: [], all: true, root: "/", libraryPath: [], entries: [], assume: [], ...request },
    files,
  );
}
