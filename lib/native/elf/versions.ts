/** GNU symbol versions: which version each dynamic symbol defines or requires. */
import { DT, type Dynamic } from "./dynamic.ts";
import type { ElfFile } from "./file.ts";

const HIDDEN = 0x8000;
const VER_FLG_BASE = 1;

export class Versions {
  private readonly table: number | undefined;
  private readonly names = new Map<number, string>();
  private readonly providers = new Map<number, string>();

  constructor(
    private readonly file: ElfFile,
    dynamic: Dynamic,
  ) {
    this.table = dynamic.table(DT.VERSYM, "the symbol version table");
    const text = (at: number): string => file.string(dynamic.strings + file.u32(at));
    for (const definition of this.chain(dynamic.table(DT.VERDEF, "the version definitions"), 16)) {
      if (file.u16(definition + 2) & VER_FLG_BASE) continue;
      this.names.set(file.u16(definition + 4) & ~HIDDEN, text(definition + file.u32(definition + 12)));
    }
    for (const library of this.chain(dynamic.table(DT.VERNEED, "the version requirements"), 12)) {
      for (const requirement of this.chain(library + file.u32(library + 8), 12)) {
        const number = file.u16(requirement + 6) & ~HIDDEN;
        this.names.set(number, text(requirement + 8));
        this.providers.set(number, text(library + 4));
      }
    }
  }

  /** 0 and 1 mean no version; 2 is the oldest that the object defines. */
  number(symbol: number): number {
    return this.entry(symbol) & ~HIDDEN;
  }

  /** Set on `name@VERSION`, clear on the default `name@@VERSION`. */
  isHidden(symbol: number): boolean {
    return (this.entry(symbol) & HIDDEN) !== 0;
  }

  name(symbol: number): string | undefined {
    return this.names.get(this.number(symbol));
  }

  /** The library that held an imported symbol at link time. */
  provider(symbol: number): string | undefined {
    return this.providers.get(this.number(symbol));
  }

  private entry(symbol: number): number {
    return this.table === undefined ? 1 : this.file.u16(this.table + symbol * 2);
  }

  /** Records linked by a forward distance, which lies at `next` in each. */
  private *chain(first: number | undefined, next: number): Generator<number> {
    if (first === undefined) return;
    for (let at = first, distance = 1; distance !== 0; at += distance) {
      yield at;
      distance = this.file.u32(at + next);
    }
  }
}
