/**
 * Where precision is given up for time. A value that is no longer followed has escaped, so no call is lost by it.
 * Containers are the first to go, since parsers and serialisers pass every one of them through the same few variables.
 */
import type { CallGraph, Site } from "../../calls/graph.ts";
import type { Cells } from "../../flow/cells.ts";
import type { Cell, Thing, Value } from "../../flow/values.ts";
import { Container, ModuleGroup, ModuleObject, Native } from "./objects.ts";

/** How many values are passed on before cells become smaller. A small program never gets there. */
const GENEROUS_WORK = 150_000;
const MAX_CONTAINERS = 6;
const MAX_OBJECTS = 24;
/** Beside `UNKNOWN`, which stands for any text anyway. */
const MAX_TEXTS = 3;

/** What imports go through is always followed, or the modules beneath it would not be found. */
const isPartOfImports = (thing: Thing): boolean =>
  thing instanceof ModuleObject ||
  thing instanceof ModuleGroup ||
  thing instanceof Native ||
  (thing instanceof Container && thing.facade !== undefined);

/** Rules look for `__getattr__` and its like, and do not take something unknown for one. */
const isHook = ({ closure }: Thing): boolean =>
  /__(?:getattr|getattribute|setattr|delattr|init_subclass|new|dir)__$/.test(closure?.routine.name ?? "");

export class Widening {
  /** Set past the indirect paths, where no function is copied for a call any more. */
  sharesCalls = false;
  private isPastExact = false;
  private work = 0;

  constructor(cells: Cells) {
    cells.isSpent = (thing) =>
      (this.isPastExact || this.work > GENEROUS_WORK) && !isPartOfImports(thing) && !isHook(thing);
    cells.isFull = (cell, value) => this.work++ > GENEROUS_WORK && isCrowded(cell, value);
  }

  /** Follows the search from strong paths to weak ones. The site is any live one. */
  watch(graph: CallGraph, site: Site): void {
    graph.later(site, () => {
      this.isPastExact = true;
    });
    graph.minorBlind({ code: "", site, what: "" }, () => {
      this.sharesCalls = true;
    });
  }
}

function isCrowded(cell: Cell, value: Value): boolean {
  if (value.kind !== "thing") return cell.hasUnknown && cell.values.length - cell.things > MAX_TEXTS;
  if (cell.things < MAX_CONTAINERS || isPartOfImports(value)) return false;
  return value instanceof Container || cell.things >= MAX_OBJECTS;
}
