/** Objects' fields: what is stored, what is inherited, and which names exist. What a read or a write calls is the language's. */
import type { Cells } from "./cells.ts";
import { fits, idOf, type Pattern } from "./spelling.ts";
import { Cell, Field, Thing, UNKNOWN } from "./values.ts";

/** What a watcher is given in place of a field whose name is not known. */
export const ANY_FIELD = new Field("");

const MAX_PATTERNS = 16;

const newField = (name: string): Field => new Field(name);

export class Heap {
  /** Is told when a name is looked up in something unknown that an object inherits from. */
  onUnknownParent: (name: string) => void = () => {};

  /** `nativeField` gives what the platform has in a field of one of its own objects. */
  constructor(
    private readonly cells: Cells,
    private readonly nativeField: (thing: Thing, name: string) => Cell | undefined,
  ) {}

  create(origin?: Cell): Thing {
    const thing = new Thing();
    thing.origin = origin;
    return thing;
  }

  /** What it inherits from, now or later. Whatever flows into this cell it inherits from too. */
  parentsOf(thing: Thing): Cell {
    if (!thing.parents) {
      thing.parents = new Cell();
      this.cells.flow(thing.origin, thing.parents);
    }
    return thing.parents;
  }

  field(thing: Thing, name: string): Field {
    thing.fields ??= new Map();
    return thing.fields.getOrInsertComputed(name, newField);
  }

  /** Stores in its own field. */
  store(thing: Thing, name: string, value: Cell | undefined): Field {
    const field = this.field(thing, name);
    this.cells.flow(value, field.cell);
    if (!field.isWritten) {
      field.isWritten = true;
      if (thing.written) thing.written.push(field);
      else thing.written = [field];
      for (let at = 0, end = thing.watchers?.length ?? 0; at < end; at++) thing.watchers?.[at]?.(field);
    }
    return field;
  }

  /** Stores under every name that fits. */
  storeMatching(thing: Thing, pattern: Pattern, value: Cell | undefined): void {
    if ((!pattern.prefix && !pattern.suffix && !pattern.shape) || (thing.patterned?.length ?? 0) >= MAX_PATTERNS)
      return void this.cells.flow(value, this.anyField(thing));
    const field = this.field(thing, idOf(pattern));
    if (!field.pattern) {
      field.pattern = pattern;
      field.isDeclared = true;
      thing.patterned = [...(thing.patterned ?? []), field];
      for (const { name, found } of thing.fields?.values() ?? [])
        if (fits(pattern, name)) this.cells.flow(field.cell, found);
    }
    this.store(thing, field.name, value);
  }

  /** Stores in a field that is there from the start, and so hides what is inherited. */
  declare(thing: Thing, name: string, value: Cell | undefined, isHidden = false): void {
    const field = this.field(thing, name);
    field.isDeclared = field.found === undefined;
    field.isHidden = isHidden && !field.isWritten;
    this.store(thing, name, value);
  }

  /** A declared field may be deleted, so that what it hid shows again. */
  undeclare(thing: Thing, name: string): void {
    const field = thing.fields?.get(name);
    if (!field?.isDeclared) return;
    field.isDeclared = false;
    if (field.found) this.link(field, this.parentsOf(thing));
  }

  /** A hidden field may be enumerated from now on, so its watchers are told of it again. */
  reveal(thing: Thing, field: Field): void {
    if (!field.isHidden) return;
    field.isHidden = false;
    for (const watcher of [...(thing.watchers ?? [])]) watcher(field);
  }

  /** What was stored under names that are not known. Every read of the object sees it. */
  anyField(thing: Thing): Cell {
    if (thing.anyField) return thing.anyField;
    const cell = new Cell();
    thing.anyField = cell;
    for (const field of thing.fields?.values() ?? []) this.cells.flow(cell, field.found);
    for (const watcher of [...(thing.watchers ?? [])]) watcher(ANY_FIELD);
    return cell;
  }

  /** Everything that looking a name up may find, in the object or in what it inherits from. */
  find(thing: Thing, name: string): Cell {
    const field = this.field(thing, name);
    if (field.found) return field.found;
    const found = new Cell();
    field.found = found;
    this.cells.flow(field.cell, found);
    this.cells.flow(thing.anyField, found);
    if (thing.patterned)
      for (const { pattern, cell } of thing.patterned) if (pattern && fits(pattern, name)) this.cells.flow(cell, found);
    if (thing.native !== undefined) this.cells.flow(this.nativeField(thing, name), found);
    if (!field.isDeclared) this.link(field, this.parentsOf(thing));
    return found;
  }

  /** Tells `watcher` of each own field that is written, now or later, and gives it `ANY_FIELD` if one has no known name. */
  watch(thing: Thing, watcher: (field: Field) => void): void {
    const { written = [], anyField } = thing;
    if (thing.watchers) thing.watchers.push(watcher);
    else thing.watchers = [watcher];
    for (let at = 0, end = written.length; at < end; at++) watcher(written[at] as Field);
    if (anyField) watcher(ANY_FIELD);
  }

  /** Calls `visit` once for the object and for each that it inherits from, and with nothing if one is not known. */
  lineage(thing: Thing, visit: (each: Thing | undefined) => void, seen = new Set<Thing>()): void {
    if (seen.has(thing)) return;
    seen.add(thing);
    visit(thing);
    this.cells.each(this.parentsOf(thing), (parent) => {
      if (parent.kind === "thing") this.lineage(parent, visit, seen);
      else if (parent === UNKNOWN) visit(undefined);
    });
  }

  private link({ name, found }: Field, parents: Cell): void {
    this.cells.each(parents, (parent) => {
      if (parent.kind === "thing") this.cells.flow(this.find(parent, name), found);
      else if (parent === UNKNOWN) {
        this.cells.add(found as Cell, UNKNOWN);
        this.onUnknownParent(name);
      }
    });
  }
}
