/**
 * The data of exception handlers. Only its handler knows its layout, and in a stripped program that has no name, so
 * each known layout is tried and all that fit count: GCC's, the scopes of `__try`, and Microsoft's two for C++.
 */
import { AssayError } from "../../error.ts";
import { type ExceptionTable, readExceptionTable } from "../elf/exception-table.ts";
import type { Frame } from "../elf/unwind.ts";
import { ceilingIndex, type Range, SpanSet } from "../sorted.ts";
import { type CxxTables, readCxxTables } from "./cxx-tables.ts";
import type { PeFile } from "./file.ts";
import type { Unwinding } from "./unwind.ts";

const SCOPE_SIZE = 16;
/** In place of a filter's address, this accepts every exception. */
const ALWAYS = 1;
/** No base for landing pads, and then no types, or types by relative or by plain pointers. */
const GCC_OPENING = /^ff(ff0[13]|9b|00)/;

export class Handlers {
  /** The bytes that were understood. The addresses of functions there are not pointers that any other code uses. */
  readonly understood: Range[] = [];
  private readonly tables = new Map<Frame, ExceptionTable>();
  private readonly cxx = new Map<number, CxxTables | undefined>();
  private readonly recordStarts: Float64Array;
  private readonly functions: SpanSet;

  constructor(
    private readonly file: PeFile,
    { frames, functions, records }: Unwinding,
  ) {
    this.functions = new SpanSet(functions, file.base);
    this.recordStarts = Float64Array.from(records, ({ start }) => start).sort();
    const handled = frames.filter(({ exceptionTable }) => exceptionTable !== 0);
    for (const group of Map.groupBy(handled, ({ common }) => common.personality).values()) {
      const tables = group.map((frame) => this.read(frame));
      // The handler that checks stack cookies takes an offset, which in a large frame looks like a pointer.
      const takesPointer = group.every((frame, index) => tables[index] || this.pointsToData(frame.exceptionTable));
      group.forEach((frame, index) => {
        this.tables.set(frame, tables[index] ?? { ...emptyTable(), isUnknown: takesPointer });
      });
    }
  }

  tableOf(frame: Frame): ExceptionTable {
    return this.tables.get(frame) ?? emptyTable();
  }

  /** A linker may be told to put data in the section of code. */
  private pointsToData(data: number): boolean {
    const { file } = this;
    const at = this.nextRecord(data) === data ? -1 : file.find(data, 4);
    const load = at < 0 ? undefined : file.loadAt(file.addressAt(at));
    return load !== undefined && load !== file.loads[0] && !this.functions.holds(file.addressAt(at));
  }

  private nextRecord(address: number): number | undefined {
    return this.recordStarts[ceilingIndex(this.recordStarts, address)];
  }

  private read(frame: Frame): ExceptionTable | undefined {
    const at = this.file.find(frame.exceptionTable, 4);
    if (at < 0) return undefined;
    const fitting = [this.readGcc(frame, at), this.readScopes(frame, at), this.readCxx(frame, at)].filter(
      (table) => table !== undefined,
    );
    if (fitting.length < 2) return fitting[0];
    const guarded = fitting.flatMap((table) => table.guarded);
    return tableFor(
      guarded,
      fitting.flatMap((table) => table.types),
    );
  }

  private readGcc(frame: Frame, at: number): ExceptionTable | undefined {
    const { file } = this;
    if (!GCC_OPENING.test(file.bytes.toString("hex", at, at + 3))) return undefined;
    const table = attempt(() => readExceptionTable(file, frame));
    if (!table?.guarded.every(({ pad }) => file.isCode(pad))) return undefined;
    const start = frame.exceptionTable;
    const end = this.nextRecord(start);
    if (end !== undefined && file.find(start, end - start) >= 0) this.understood.push({ start, end });
    return table;
  }

  /** Each scope has its bounds, a filter or a `__finally` block, and the `__except` block that may follow. */
  private readScopes({ exceptionTable: data }: Frame, at: number): ExceptionTable | undefined {
    const { file } = this;
    const size = 4 + file.u32(at) * SCOPE_SIZE;
    if (size === 4 || file.find(data, size) < 0) return undefined;
    const guarded: ExceptionTable["guarded"] = [];
    for (let scope = at + 4; scope < at + size; scope += SCOPE_SIZE) {
      const [start, end] = [file.addressAt(scope), file.addressAt(scope + 4)];
      const pads = [8, 12].flatMap((field) => (file.u32(scope + field) > ALWAYS ? file.addressAt(scope + field) : []));
      if (end < start || ![start, ...pads].every((address) => file.isCode(address))) return undefined;
      for (const pad of pads) guarded.push({ start, end, pad });
    }
    this.understood.push({ start: data, end: data + size });
    return tableFor(guarded);
  }

  private readCxx({ start, end, exceptionTable: data }: Frame, at: number): ExceptionTable | undefined {
    if (!this.pointsToData(data)) return undefined;
    const tables = this.cxx.getOrInsertComputed(this.file.addressAt(at), (address) => {
      const read = attempt(() => readCxxTables(this.file, address));
      for (const part of read?.parts ?? []) this.understood.push(part);
      return read;
    });
    return tables && tableFor(tables.funclets.map((pad) => ({ start, end, pad })));
  }
}

function tableFor(guarded: ExceptionTable["guarded"], types: number[] = []): ExceptionTable {
  return { landingPads: new Set(guarded.map(({ pad }) => pad)), guarded, types };
}

function emptyTable(): ExceptionTable {
  return tableFor([]);
}

/** Bytes that are damaged in one layout may be sound in another. */
function attempt<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof AssayError) return undefined;
    throw error;
  }
}
