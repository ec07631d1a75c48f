/** What an entry point is, and what its parameters hold. */
import type { Term } from "./terms.ts";

export type Trust = "request-input" | "library-input" | "command-line";

export interface Input {
  provenance: Trust;
  /** It is a request, of which only some members are input. These names come before those that are read of it. */
  as?: string[];
  /** Only these members of it are. */
  within?: string[];
  /** The class that validates it, field by field. */
  model?: Term | undefined;
  /** What the framework lets through: a number, text without a slash, or what some validation accepts. */
  limit?: "number" | "segment" | "unknown" | undefined;
}

export const REQUEST: Input = { provenance: "request-input", as: [] };

export interface Entry {
  /** The framework, `handler` or `router` for a shape, `export` or `command`. */
  kind: string;
  trust: Trust;
  inputs: ReadonlyMap<Term, Input>;
  /** The parameters that answer the request, by the name that packs know them by. */
  answers: ReadonlyMap<Term, string>;
  /** For each way in: the middleware, decorators and options that come before it. */
  earlier: Term[][];
  /** `METHOD /path`, where it is declared with the function. */
  route?: string;
  /** What the path of every request that it answers starts with. */
  start?: string | undefined;
}

export const entryWith = (kind: string, inputs: [Term, Input][], trust: Trust = "request-input"): Entry => ({
  kind,
  trust,
  inputs: new Map(inputs),
  answers: new Map(),
  earlier: [],
});
