/** The constant arguments of a call, where no other way into the code before it could change them. */
import type { Constant } from "../machine.ts";
import type { Image } from "./image.ts";
import { REFERENCE_WORDS, Use } from "./sweep.ts";
import { distantCases, offsetTableTargets, switchTables } from "./tables.ts";

export function argumentsAt(image: Image, site: number): (Constant | undefined)[] {
  const { code, sweeper, data } = image;
  const range = code.rangeAt(site);
  const scan = sweeper.sweep(range, true);
  if (!sweeper.isSwept(range, site)) return [];

  const labels = [code.starts[range]!, ...scan.labels];
  const others = new Set<number>();
  for (let at = 0; at < scan.references.length; at += REFERENCE_WORDS) {
    const [use, target] = [scan.references[at], scan.references[at + 2]!];
    if (use === Use.jump) others.add(code.rangeAt(target));
    else if (use === Use.address || use === Use.number || use === Use.tableAddress)
      labels.push(target, ...offsetTableTargets(image, target, range));
  }
  // The cases of a table of pointers, and cold parts that jump back.
  if (scan.dispatches) for (const value of data.values) if (code.rangeAt(value) === range) labels.push(value);
  for (const [base, { length }] of switchTables(image, range, scan)) {
    for (let index = 0; index < length; index++) labels.push(image.file.wordAt(base + index * image.file.wordSize));
  }
  for (const { cases } of code.switchesIn(range)) for (const label of cases) labels.push(label);
  if (scan.dispatches) for (const { target } of distantCases(image, range, scan, true)) labels.push(target);
  for (const label of labels) others.add(code.rangeAt(label));
  for (const other of others) {
    const references = other < 0 || other === range ? [] : sweeper.sweep(other).references;
    for (let at = 0; at < references.length; at += REFERENCE_WORDS) labels.push(references[at + 2]!);
  }

  const start = labels.reduce((latest, label) => (label > latest && label <= site ? label : latest));
  return sweeper.constantArguments(range, start, site);
}

/** The address that an argument holds, if it is one of this object's. */
export function addressIn(image: Image, argument: Constant | undefined): number | undefined {
  if (argument?.kind === "address" || (argument?.kind === "number" && image.file.fixed)) return argument.value;
  return undefined;
}
