/**
 * Annotations mean nothing until something reads them, as validators and dependency injectors do. If live code does,
 * every annotation is evaluated, and what it names escapes. So do the defaults of parameters, which are read in the
 * same ways.
 */
import { PYTHON } from "../../../facts/python.ts";
import type { Cell } from "../../flow/values.ts";
import type { PythonMachine } from "./machine.ts";
import type { Place } from "./objects.ts";

export class Annotations {
  private reader: Place | undefined;
  private readonly waiting: (() => (Cell | undefined)[])[] = [];

  constructor(private readonly m: PythonMachine) {}

  note(cell: Cell | undefined): void {
    if (cell) this.postpone(() => [cell]);
  }

  postpone(evaluate: () => (Cell | undefined)[]): void {
    const { reader } = this;
    if (!reader) return void this.waiting.push(evaluate);
    this.m.soon(() => {
      for (const cell of evaluate()) this.m.escape(cell, reader);
    });
  }

  /** Live code reads an attribute of this name. */
  hear(name: string, place: Place): void {
    if (PYTHON.annotationAttributes.has(name)) this.read(place);
  }

  read(place: Place): void {
    if (this.reader) return;
    this.m.graph.minorBlind(
      { code: "annotations", site: place.site, what: "reads annotations, and could use whatever they name" },
      () => {
        this.reader ??= place;
        for (const evaluate of this.waiting.splice(0)) this.postpone(evaluate);
      },
    );
  }
}
