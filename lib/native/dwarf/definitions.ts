/** Source functions, each gathered from the entries that describe it: a copy, its abstract origin and its declaration. */

import { AT, TAG } from "./constants.ts";
import type { Contents, Copy, Subprogram } from "./contents.ts";
import type { Entry, Reference, Unit } from "./units.ts";

const MAX_LINKS = 32;
const POINTERS = new Set<number>([TAG.pointer_type, TAG.reference_type, TAG.rvalue_reference_type]);
const QUALIFIERS = new Set<number>([TAG.typedef, TAG.const_type, TAG.volatile_type, TAG.restrict_type]);

/** One unit's view of a function. A function in a header has one for each unit that uses it. */
export class Definition {
  /** Filled in by the catalogue. */
  readonly copies: Copy[] = [];
  /** The copies that are said to call it. */
  readonly callers: Copy[] = [];
  /** The linker's names for it. A C++ constructor has several, and a C function none. */
  readonly symbols = new Set<string>();
  /** Whether an entry stands for code of its own and gives no address, as when gcc removes or merges a function. */
  lostItsCode = false;
  /** Its own entry, and then the declarations that complete it. */
  private readonly parts: Subprogram[];

  constructor(subprogram: Subprogram, contentsOf: (unit: Unit) => Contents) {
    this.parts = follow(subprogram, AT.specification, contentsOf);
    for (const { entry } of this.parts) this.addSymbol(entry);
  }

  get unit(): Unit {
    return this.parts[0]!.entry.unit;
  }

  /** With its namespaces and types. Empty if it has none. */
  get name(): string {
    const name = this.holderOf(AT.name)?.string(AT.name);
    if (name === undefined) return "";
    const names = [name];
    for (let { scope } = this.parts.at(-1)!; scope; scope = scope.outer)
      names.unshift(scope.entry.string(AT.name) ?? "(anonymous namespace)");
    return names.join("::");
  }

  get isExternal(): boolean {
    return this.holderOf(AT.external) !== undefined;
  }

  /** The compiler says that it inlined or cloned the function somewhere. */
  get wasInlined(): boolean {
    return ((this.parts[0]!.entry.number(AT.inline) ?? 0) & 1) === 1;
  }

  /** Equal for any two functions that gcc could merge: which of its result and parameters are pointers. */
  get shape(): string {
    const parameters = this.parts[0]!.parameters.map((offset) => this.unit.entryAt(offset));
    return [this.holderOf(AT.type), ...parameters].map(kindOfType).join();
  }

  /** The nearest of its entries that has the attribute. */
  holderOf(attribute: number): Entry | undefined {
    return this.parts.find(({ entry }) => entry.form(attribute) !== undefined)?.entry;
  }

  addSymbol(entry: Entry): void {
    const symbol = entry.string(AT.linkage_name) ?? entry.string(AT.MIPS_linkage_name);
    if (symbol) this.symbols.add(symbol);
  }
}

export function subprogramAt({ unit, offset }: Reference, contentsOf: (unit: Unit) => Contents): Subprogram {
  const subprogram = contentsOf(unit).subprograms.get(offset);
  if (subprogram) return subprogram;
  throw unit.dwarf.info.damaged("an entry is said to be a function, and is none");
}

/** A function's entry, and those that the attribute leads to from there. */
export function follow(first: Subprogram, attribute: number, contentsOf: (unit: Unit) => Contents): Subprogram[] {
  const chain = [first];
  for (let next = first.entry.reference(attribute); next; next = chain.at(-1)!.entry.reference(attribute)) {
    if (chain.push(subprogramAt(next, contentsOf)) > MAX_LINKS)
      throw next.unit.dwarf.info.damaged("its entries refer to each other in a circle");
  }
  return chain;
}

function kindOfType(typed: Entry | undefined): "none" | "pointer" | "value" {
  for (let entry = typed, links = 0; links < MAX_LINKS; links++) {
    if (entry?.form(AT.type) === undefined) return "none";
    const type = entry.reference(AT.type);
    entry = type?.unit.entryAt(type.offset);
    if (!entry || !QUALIFIERS.has(entry.tag)) return entry && POINTERS.has(entry.tag) ? "pointer" : "value";
  }
  return "value";
}
