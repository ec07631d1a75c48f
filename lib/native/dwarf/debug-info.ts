/**
 * One object's debug information, placed on its code. Each part is decoded when it is first needed: a witness reads
 * the units on its path, and only a search by name or line reads all. Damage is thrown, and `attempt` names it.
 */
import type { Reason } from "../../trace/vocabulary.ts";
import { readFullSymbols, type SymbolTable } from "../elf/symbols.ts";
import type { CodeMap } from "../layout/code-map.ts";
import type { Loaded } from "../loader/process.ts";
import type { Root } from "../loader/root.ts";
import type { Range } from "../sorted.ts";
import { AT, TAG } from "./constants.ts";
import { type Contents, type Copy, readContents } from "./contents.ts";
import type { DebugFile } from "./debug-file.ts";
import { Definition, follow, subprogramAt } from "./definitions.ts";
import { findDebugFiles, unreadableDebug } from "./find.ts";
import { LineTable, type Row, type SourceFile } from "./lines.ts";
import { spansOf } from "./spans.ts";
import { Dwarf, type Entry, type Reference, type Unit } from "./units.ts";

export interface SourceLine {
  file: SourceFile;
  line: number;
}

export type Attempt<Value> = { value: Value; failure?: undefined } | { value?: undefined; failure: Reason };

/** Computes once. What is thrown is kept too, so that damage costs no more the second time. */
export function lazily<Value>(make: () => Value): () => Value {
  let get = (): Value => {
    try {
      const value = make();
      get = () => value;
    } catch (error) {
      get = () => {
        throw error;
      };
    }
    return get();
  };
  return () => get();
}

export class Debug {
  private readonly info: DebugInfo | Reason;

  /** Reads the files, so that the input's digest covers them whatever is asked. */
  private constructor(
    root: Root,
    private readonly loaded: Loaded,
  ) {
    const files = findDebugFiles(root, loaded.linkable);
    this.info = "missing" in files ? files.missing : new DebugInfo(loaded.layout.code, files.file, files.shared);
  }

  static of(root: Root, loaded: Loaded): Debug {
    return root.once(`debug ${loaded.linkable.name} ${loaded.linkable.path}`, () => new Debug(root, loaded));
  }

  attempt<Value>(use: (info: DebugInfo) => Value): Attempt<Value> {
    if (!(this.info instanceof DebugInfo)) return { failure: this.info };
    try {
      return { value: use(this.info) };
    } catch (error) {
      return { failure: unreadableDebug(error, this.loaded.linkable.name) };
    }
  }
}

export class DebugInfo {
  private readonly contents = new Map<Unit, Contents>();
  private readonly tables = new Map<Unit, LineTable>();
  private readonly definitions = new Map<Entry, Definition>();
  private readonly copiesByRange = new Map<number, Copy[]>();
  private readonly rowsByRange = new Map<number, Row[]>();

  constructor(
    readonly code: CodeMap,
    private readonly file: DebugFile,
    private readonly shared: DebugFile | undefined,
  ) {}

  /** One for each source file that was compiled. What dwz shares among them is left out. */
  readonly units = lazily(() =>
    new Dwarf(this.file, this.shared && new Dwarf(this.shared)).units.filter(
      ({ root }) => root.tag !== TAG.partial_unit,
    ),
  );

  /** The full symbol table, which moves to a separate debug file. */
  readonly symbols = lazily((): SymbolTable | undefined => readFullSymbols(this.file));

  private readonly unitsByRange = lazily(() => {
    const units = new Map<number, Unit[]>();
    for (const unit of this.units())
      for (const range of this.rangesOf(spansOf(unit.root) ?? []))
        units.getOrInsertComputed(range, () => []).push(unit);
    return units;
  });

  readonly contentsOf = (unit: Unit): Contents =>
    this.contents.getOrInsertComputed(unit, () => readContents(unit, this.isCode));

  /** Whether a word occurs anywhere that a name could. It costs far less than reading every unit. */
  mentions(word: string): boolean {
    const files = this.shared ? [this.file, this.shared] : [this.file];
    return ["str", "line_str", "info"].some((kind) => files.some((file) => file.debug(kind).bytes.includes(word)));
  }

  linesOf(unit: Unit): LineTable {
    return this.tables.getOrInsertComputed(unit, () => new LineTable(unit, this.isCode));
  }

  definitionOf(reference: Reference): Definition {
    const origin = follow(subprogramAt(reference, this.contentsOf), AT.abstract_origin, this.contentsOf).at(-1)!;
    return this.definitions.getOrInsertComputed(origin.entry, () => new Definition(origin, this.contentsOf));
  }

  /** The ranges of code that the spans touch. An empty span lies in the range that holds its address. */
  rangesOf(spans: readonly Range[]): number[] {
    const ranges = new Set<number>();
    for (const { start, end } of spans) {
      const first = start === end ? this.code.rangeAt(start) : this.code.rangeFrom(start);
      let range = first;
      for (; range >= 0 && this.code.starts[range]! < Math.max(end, start + 1); range++) ranges.add(range);
      this.file.spend(range - first);
    }
    return [...ranges];
  }

  /** Where a copy's code lies. An inlined one that kept no instruction counts as part of its caller. */
  rangesOfCopy({ spans, host }: Copy): number[] {
    const own = this.rangesOf(spans.filter(({ start, end }) => end > start));
    return own.length > 0 ? own : this.rangesOf((host ?? { spans }).spans);
  }

  /** The innermost copy at an address, in each function that claims it. Linkers fold several into one place. */
  copiesAt(address: number): Copy[] {
    const range = this.code.rangeAt(address);
    const nearby = this.copiesByRange.getOrInsertComputed(range, () => {
      const [start, end] = [this.code.starts[range]!, this.code.ends[range]!];
      const copies = this.unitsIn(range).flatMap((unit) => this.contentsOf(unit).copies);
      return copies.filter(({ spans }) => spans.some((span) => span.start < end && span.end > start));
    });
    const holders = nearby.filter(({ spans }) => spans.some(({ start, end }) => address >= start && address < end));
    return [...new Map(holders.map((copy) => [copy.host ?? copy, copy])).values()];
  }

  lineAt(address: number): SourceLine | undefined {
    const range = this.code.rangeAt(address);
    const rows = this.rowsByRange.getOrInsertComputed(range, () => {
      const [start, end] = [this.code.starts[range]!, this.code.ends[range]!];
      return this.unitsIn(range).flatMap((unit) =>
        this.linesOf(unit).rows.filter((row) => row.start < end && row.end > start),
      );
    });
    const row = rows.find(({ start, end }) => address >= start && address < end);
    return sourceLine(row?.file, row?.line);
  }

  declarationOf(definition: Definition): SourceLine | undefined {
    const line = definition.holderOf(AT.decl_line)?.number(AT.decl_line);
    return sourceLine(this.fileOf(definition.holderOf(AT.decl_file), AT.decl_file), line);
  }

  /** The call that an inlined copy stands in for. */
  callOf({ entry }: Copy): SourceLine | undefined {
    return sourceLine(this.fileOf(entry, AT.call_file), entry.number(AT.call_line));
  }

  private unitsIn(range: number): Unit[] {
    return this.unitsByRange().get(range) ?? [];
  }

  private fileOf(entry: Entry | undefined, attribute: number): SourceFile | undefined {
    return entry && this.linesOf(entry.unit).files[entry.number(attribute) ?? -1];
  }

  private readonly isCode = (address: number): boolean =>
    address !== 0 && (this.code.holds(address) || this.code.holds(address - 1));
}

function sourceLine(file: SourceFile | undefined, line: number | undefined): SourceLine | undefined {
  return file && line !== undefined && line > 0 && Number.isSafeInteger(line) ? { file, line } : undefined;
}
