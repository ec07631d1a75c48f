/** The parts of JavaScript's rules, as each sees the others. */
import type { Site } from "../../calls/graph.ts";
import type { Machine } from "../../flow/machine.ts";
import type { Cell, Thing, Value } from "../../flow/values.ts";
import type { Routine } from "../../ir.ts";
import type { Calls } from "./calls.ts";
import type { Conversions } from "./conversions.ts";
import type { Platform } from "./platform.ts";
import type { Properties } from "./properties.ts";
import type { Invocation } from "./things.ts";
import type { Widening } from "./widening.ts";

export interface Loading {
  /** What a method of this name on an unknown object may be, if that could load code. */
  byName(name: string, site: Site): Value | undefined;
  /** The `require` function of the file at a site. */
  requireAt(site: Site): Cell;
  /** Does something, unless the fact pack says that the library at a site loads no script by a computed name. */
  onceLoading(site: Site, action: () => void): void;
  /** `import.meta` at a site. */
  metaAt(site: Site): Cell;
  /** A `require` function for the file that a cell names. */
  requireFrom(file: Cell | undefined, site: Site): Cell;
  /** Runs the scripts that a value may name, as a thread or a process would. With `isSure` it does name one. */
  start(script: Cell | undefined, site: Site, isSure: boolean): void;
}

export interface Runtime extends Machine {
  readonly platform: Platform;
  readonly properties: Properties;
  readonly calls: Calls;
  readonly conversions: Conversions;
  readonly widening: Widening;
  readonly loader: Loading;
  readonly models: {
    run(builtin: Thing, invocation: Invocation): void;
    /** Whether unseen code could reach more through it than it was given. */
    isDangerous(builtin: Thing): boolean;
  };
  /** Hands what a cell holds to unseen code. */
  escape(cell: Cell | undefined, site: Site): void;
  /** `this` in a call that has no receiver. */
  plainThis(routine: Routine): Cell | undefined;
}
