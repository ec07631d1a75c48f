/** Spells out what a value may be as text, for where it names a field or a module. */
import type { Cells } from "./cells.ts";
import { ANY_FIELD, type Heap } from "./heap.ts";
import { type Cell, ELEMENT, type Joined, type Names, type Thing, type Value } from "./values.ts";

/** Text that is known only by how it starts and ends. */
export interface Pattern {
  prefix: string;
  suffix: string;
  /** Set when what lies between was written from numbers, booleans or nulls: an expression for the whole text. */
  shape?: string;
}

export type Spelling = string | Pattern;

export const ANY_TEXT: Pattern = { prefix: "", suffix: "" };

/** Past these, joined text is known only by its ends. */
const MAX_SPELLINGS = 256;
const MAX_NESTING = 4;

/** How any language writes what cells leave out. */
const SCALAR = "(?:-?\\d[\\d.e+-]*|[Tt]rue|[Ff]alse|null|undefined|None|NaN|nan|-?Infinity|-?inf)";
const ANY_SCALAR: Pattern = { prefix: "", suffix: "", shape: SCALAR };
const WHOLE_SCALAR = new RegExp(`^${SCALAR}$`);

/** The field that a key names: those that a number, a boolean or a null could name are one. */
export const fieldName = (key: string): string => (WHOLE_SCALAR.test(key) ? ELEMENT : key);

export function fits({ prefix, suffix, shape }: Pattern, text: string): boolean {
  if (text.length < prefix.length + suffix.length || !text.startsWith(prefix) || !text.endsWith(suffix)) return false;
  return shape === undefined || new RegExp(`^${shape}$`).test(text);
}

function join(left: Spelling, right: Spelling): Spelling {
  if (typeof left === "string" && typeof right === "string") return left + right;
  const [first, second] = [left, right].map((each) => (typeof each === "string" ? RegExp.escape(each) : each.shape));
  return {
    prefix: typeof left === "string" ? left + (right as Pattern).prefix : left.prefix,
    suffix: typeof right === "string" ? (left as Pattern).suffix + right : right.suffix,
    shape: first === undefined || second === undefined ? undefined : first + second,
  };
}

export class Keys {
  constructor(
    private readonly cells: Cells,
    private readonly heap: Heap,
    /** The names that one of the platform's objects has. */
    private readonly nativeNames: (thing: Thing, hidden: boolean) => readonly Spelling[],
  ) {}

  /** Tells `listener` each thing that the cell may be as text, once. An object may be any text. */
  spell(cell: Cell | undefined, listener: (spelling: Spelling) => void, nesting = 0): void {
    const fixed = fixedText(cell);
    if (fixed !== undefined) listener(fixed);
    if (fixed !== undefined || !cell) return;
    const seen = new Set<string>();
    const once = (spelling: Spelling): void => {
      const id =
        typeof spelling === "string"
          ? `=${spelling}`
          : `~${spelling.shape ?? `${spelling.prefix}\0${spelling.suffix}`}`;
      if (seen.has(id)) return;
      seen.add(id);
      listener(spelling);
    };
    this.cells.each(cell, (value) => this.spellValue(value, once, nesting));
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
        else if (hidden || !field.isHidden) listener(field.name === ELEMENT ? ANY_SCALAR : field.name);
      });
    };
    if (inherited) this.heap.lineage(of, own);
    else own(of);
  }

  /** A part that is not constant may also be a number, of which cells say nothing, so that is always tried too. */
  private spellJoined({ parts }: Joined, listener: (spelling: Spelling) => void, nesting: number): void {
    const seen: Spelling[][] = parts.map(() => []);
    let budget = MAX_SPELLINGS;
    const combine = (at: number, fixed: number, spelling: Spelling, text: Spelling): void => {
      if (at === parts.length) return void (budget-- > 0 && listener(text));
      for (const each of at === fixed ? [spelling] : [...(seen[at] as Spelling[])])
        if (budget >= 0) combine(at + 1, fixed, spelling, join(text, each));
    };
    parts.forEach((part, at) => {
      const hear = (spelling: Spelling): void => {
        if (budget < 0) return;
        seen[at]?.push(spelling);
        combine(0, at, spelling, "");
        if (budget < 0) listener(parts.map((each) => fixedText(each) ?? ANY_TEXT).reduce(join, ""));
      };
      this.spell(part, hear, nesting);
      if (!part || part.passed >= 0) hear(ANY_SCALAR);
    });
  }
}

/** The text of a cell that can hold no other. */
export function fixedText(part: Cell | undefined): string | undefined {
  const only = part && part.passed < 0 ? part.values[0] : undefined;
  return only?.kind === "text" ? only.text : undefined;
}
