/** Spells out what a value may be as text, for where it names a field or a module. */
import type { Cells } from "./cells.ts";
import { ANY_FIELD, type Heap } from "./heap.ts";
import { ANY_SCALAR, ANY_TEXT, idOf, join, type Spelling, WHOLE_SCALAR } from "./spelling.ts";
import { type Cell, ELEMENT, type Joined, type Names, type Thing, type Value } from "./values.ts";

export { ANY_TEXT, fits, isScalar, type Pattern, type Spelling } from "./spelling.ts";

/** Past these, joined text is known only by its ends. */
const MAX_SPELLINGS = 128;
const MAX_NESTING = 12;
const MAX_HEARD = 4096;

/** The field that a key names: those that a number, a boolean or a null could name are one. */
export const fieldName = (key: string): string => (WHOLE_SCALAR.test(key) ? ELEMENT : key);

export class Keys {
  /** Joined text is spelt out once, however many ask, and may be a part of itself. */
  private readonly spelt = new Map<Joined, { found: Spelling[]; listeners: ((spelling: Spelling) => void)[] }>();

  constructor(
    private readonly cells: Cells,
    private readonly heap: Heap,
    /** The names that one of the platform's objects has. */
    private readonly nativeNames: (thing: Thing, hidden: boolean) => readonly Spelling[],
  ) {}

  /** Tells `listener` each thing that the cell may be as text, once. An object may be any text, as is all past `most`. */
  spell(cell: Cell | undefined, listener: (spelling: Spelling) => void, nesting = 0, most = MAX_HEARD): void {
    const fixed = fixedText(cell);
    if (fixed !== undefined) listener(fixed);
    if (fixed !== undefined || !cell) return;
    let seen: Set<string> | undefined;
    let left = most;
    const once = (heard: Spelling): void => {
      if (left < 0) return;
      const spelling = left === 0 ? ANY_TEXT : heard;
      seen ??= new Set();
      const isNew = seen.size < seen.add(idOf(spelling)).size;
      if (isNew || left === 0) left--;
      if (left < 0) seen = undefined;
      if (isNew) listener(spelling);
    };
    this.cells.each(cell, (value) => left >= 0 && this.spellValue(value, once, nesting));
  }

  spellValue(value: Value, listener: (spelling: Spelling) => void, nesting = 0): void {
    if (value.kind === "text") listener(value.text);
    else if (value.kind === "names") this.spellNames(value, listener);
    else if (value.kind === "joined" && nesting < MAX_NESTING) this.spellJoined(value, listener, nesting + 1);
    else listener(ANY_TEXT);
  }

  private spellNames({ of, hidden, inherited }: Names, listener: (spelling: Spelling) => void): void {
    const own = (thing: Thing | undefined): void => {
      if (!thing) return void listener(ANY_TEXT);
      if (thing.native !== undefined) for (const name of this.nativeNames(thing, hidden)) listener(name);
      this.heap.watch(thing, (field) => {
        if (field === ANY_FIELD) listener(ANY_TEXT);
        else if (hidden || !field.isHidden)
          listener(field.pattern ?? (field.name === ELEMENT ? ANY_SCALAR : field.name));
      });
    };
    if (inherited) this.heap.lineage(of, own);
    else own(of);
  }

  private spellJoined(joined: Joined, listener: (spelling: Spelling) => void, nesting: number): void {
    const known = this.spelt.get(joined);
    const { found, listeners } = known ?? this.spelt.getOrInsert(joined, { found: [], listeners: [] });
    listeners.push(listener);
    for (const spelling of [...found]) listener(spelling);
    if (known) return;
    const seen = new Set<string>();
    this.combine(joined.parts, nesting, (spelling) => {
      if (seen.size === seen.add(idOf(spelling)).size) return;
      found.push(spelling);
      for (const each of [...listeners]) each(spelling);
    });
  }

  /** A part that is not constant may also be a number, of which cells say nothing, so that is always tried too. */
  private combine(parts: Joined["parts"], nesting: number, listener: (spelling: Spelling) => void): void {
    const seen: Spelling[][] = parts.map(() => []);
    let total = 0;
    parts.forEach((part, at) => {
      const hear = (spelling: Spelling): void => {
        if (total > MAX_SPELLINGS) return;
        seen[at]?.push(spelling);
        const options = seen.map((each, other) => (other === at ? [spelling] : each));
        total += options.reduce((product, { length }) => length && product * length, 1);
        if (total > MAX_SPELLINGS)
          return void listener(parts.map((each) => fixedText(each) ?? ANY_TEXT).reduce(join, ""));
        if (options.some(({ length }) => length === 0)) return;
        for (const text of options.reduce(
          (starts, ends) => starts.flatMap((start) => ends.map((end) => join(start, end))),
          [""],
        ))
          listener(text);
      };
      this.spell(part, hear, nesting, MAX_SPELLINGS);
      if (!part || part.passed >= 0) hear(ANY_SCALAR);
    });
  }
}

/** Whether it is sure to hold a name that no number could stand for. */
export const holdsName = (cell: Cell | undefined): boolean =>
  cell?.isName === true || fieldName(fixedText(cell) ?? ELEMENT) !== ELEMENT;

/** The text of a cell that can hold no other. */
export function fixedText(part: Cell | undefined): string | undefined {
  const only = part && part.passed < 0 ? part.values[0] : undefined;
  return only?.kind === "text" ? only.text : undefined;
}
