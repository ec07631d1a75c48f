/** One loaded object as nodes of the graph: its ranges of code, then its slots, then its data objects. */
import { ELF_FACTS, type GlibcModule, type LoadingFunction } from "../../facts/elf.ts";
import { PROGRAM_FACTS, type Starter } from "../../facts/programs.ts";
import { PROTECTION_FACTS, type Protector } from "../../facts/protection.ts";
import type { Binary } from "../binary.ts";
import type { ExceptionTable } from "../elf/exception-table.ts";
import { Fill } from "../elf/relocations.ts";
import { type CodeMap, RangeKind } from "../layout/code-map.ts";
import type { DataMap } from "../layout/data-map.ts";
import type { Definition, Loaded, Process } from "../loader/process.ts";
import { RecentReferences } from "./recent.ts";
import { Sweeper, Use } from "./sweep.ts";

export function loadingFunction({ conventions }: Process, name: string): LoadingFunction | undefined {
  return Object.hasOwn(conventions.dynamicLoading, name) ? conventions.dynamicLoading[name] : undefined;
}

export type Watched = LoadingFunction | Starter | Protector;

export class Image {
  readonly name: string;
  readonly file: Binary;
  readonly code: CodeMap;
  readonly data: DataMap;
  readonly sweeper: Sweeper;
  readonly recent: RecentReferences;
  readonly firstRange: number;
  readonly firstSlot: number;
  readonly firstObject: number;
  readonly sectionStarts: Float64Array;
  /** The base of distances in the medium and large code models. */
  readonly offsetTable: number | undefined;
  /**
   * The stubs and slots through which it reaches `dlopen`, `mprotect`, in an image `execve`, and their kin, by node.
   */
  readonly watched = new Map<number, Watched>();
  /** Their addresses. Each use of one counts, since its arguments differ. */
  readonly watchedAddresses: number[] = [];
  /** The strings whose use makes glibc load a module, by address. */
  readonly triggers = new Map<number, GlibcModule>();
  /** The blind spots over runs of its data objects. */
  readonly neighbourhoods = new Map<number, number>();
  /** The nodes of its own routines that finish the loader's work, whose uses of what is watched are accounted for. */
  readonly loaderRoutines: ReadonlySet<number>;
  /** Bindings hold for as long as the process has this many objects. */
  private boundAmong = 0;
  private readonly bindings = new Map<number, Definition[]>();

  constructor(
    readonly loaded: Loaded,
    private readonly process: Process,
    allocate: (count: number) => number,
    wantsEveryReference = false,
  ) {
    ({ name: this.name, file: this.file } = loaded.linkable);
    ({ code: this.code, data: this.data } = loaded.layout);
    this.sweeper = new Sweeper(
      this.file,
      this.code,
      loaded.linkable.offsetTable,
      wantsEveryReference ? undefined : this.data,
    );
    this.recent = new RecentReferences(this.code.count);
    this.firstRange = allocate(this.code.count + this.data.slotCount + this.data.objectCount);
    this.firstSlot = this.firstRange + this.code.count;
    this.firstObject = this.firstSlot + this.data.slotCount;
    this.offsetTable = loaded.linkable.offsetTable;
    this.sectionStarts = new Float64Array(
      this.file.sections.flatMap(({ mapped, start }) => (mapped ? start : [])),
    ).sort();
    const routines = (loaded.layout.loaderRoutines ?? []).map((address) => this.code.rangeAt(address));
    this.loaderRoutines = new Set(routines.flatMap((range) => (range < 0 ? [] : this.firstRange + range)));
    this.watch();
    for (const module of this.glibcModules()) {
      const text = `${module.trigger}\0`;
      for (const { start, end, offset } of this.file.loads) {
        const bytes = this.file.bytes.subarray(offset, offset + end - start);
        for (let at = bytes.indexOf(text); at >= 0; at = bytes.indexOf(text, at + 1))
          this.triggers.set(start + at, module);
      }
    }
  }

  get end(): number {
    return this.firstObject + this.data.objectCount;
  }

  glibcModules(): GlibcModule[] {
    return ELF_FACTS.glibcModules.filter((module) => module.loadedBy.includes(this.loaded.linkable.soname ?? ""));
  }

  /** What a slot's symbol binds to. */
  definitions(slot: number): Definition[] {
    const [symbol, fill] = [this.data.symbols[slot]!, this.data.fills[slot] as Fill];
    if (this.boundAmong !== this.process.objects.length) this.bindings.clear();
    this.boundAmong = this.process.objects.length;
    const key = symbol * 4 + (fill === Fill.call ? 1 : fill === Fill.copy ? 2 : 0);
    return this.bindings.getOrInsertComputed(key, () => this.process.bind(this.loaded, symbol, fill));
  }

  /** The name of a slot's symbol, if it has one. */
  symbolName(slot: number): string | undefined {
    const symbol = this.data.symbols[slot];
    return symbol ? this.loaded.linkable.symbols.table.name(symbol) : undefined;
  }

  /** The C name of what the import slot at an address is bound to. */
  importAt(address: number): string | undefined {
    const slot = this.data.slotAt(address);
    const symbol = slot < 0 ? 0 : this.data.symbols[slot]!;
    return symbol === 0 ? undefined : this.process.importOf(this.loaded, symbol).name;
  }

  /** Whether the loader writes any of these bytes, so that the file does not show them. */
  isRelocated(address: number, size: number = this.file.wordSize): boolean {
    const { addresses, fills } = this.data;
    for (let slot = this.data.slotFrom(address - this.file.wordSize + 1); addresses[slot]! < address + size; slot++) {
      if (fills[slot] !== Fill.guess) return true;
    }
    return false;
  }

  /** A range's landing pads, with the code that each guards. */
  exceptionTables(range: number): ExceptionTable[] {
    const { code, loaded } = this;
    return code.framesOf(range).flatMap((frame) => (frame.exceptionTable ? loaded.linkable.exceptionTable(frame) : []));
  }

  /** The slot through which a stub jumps, or -1. */
  slotOfStub(range: number): number {
    const [use, , target] = this.sweeper.sweep(range).references;
    return use === Use.jumpThrough ? this.data.slotAt(target!) : -1;
  }

  private watch(): void {
    const { table } = this.loaded.linkable.symbols;
    const starters = this.process.surroundings && PROGRAM_FACTS.starters;
    const initials = new Set(
      [
        ...Object.keys(this.process.conventions.dynamicLoading),
        ...PROTECTION_FACTS.functions.keys(),
        ...(starters?.keys() ?? []),
      ].map((name) => name.charCodeAt(0)),
    );
    for (let slot = 0; slot < this.data.slotCount; slot++) {
      const symbol = this.data.symbols[slot]!;
      if (symbol === 0 || !initials.has(table.initial(symbol))) continue;
      const fact =
        loadingFunction(this.process, table.name(symbol)) ??
        starters?.get(table.name(symbol)) ??
        PROTECTION_FACTS.functions.get(table.name(symbol));
      if (fact) this.addWatch(this.firstSlot + slot, this.data.addresses[slot]!, fact);
    }
    if (this.watched.size === 0) return;
    for (let range = 0; range < this.code.count; range++) {
      const slot = this.code.kinds[range] === RangeKind.stub ? this.slotOfStub(range) : -1;
      const fact = slot < 0 ? undefined : this.watched.get(this.firstSlot + slot);
      if (fact) this.addWatch(this.firstRange + range, this.code.starts[range]!, fact);
    }
  }

  addWatch(node: number, address: number, fact: Watched): void {
    this.watched.set(node, fact);
    this.watchedAddresses.push(address);
  }
}
