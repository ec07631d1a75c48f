/**
 * Microsoft's tables for C++ exceptions, as `ehdata.h` and `ehdata4.h` lay them out for `__CxxFrameHandler3` and
 * `__CxxFrameHandler4`. They name funclets: the destructors and `catch` blocks of a function, each a function itself.
 */
import { Cursor } from "../elf/dwarf-cursor.ts";
import type { Range } from "../sorted.ts";
import type { PeFile } from "./file.ts";

const WHAT = "a table of C++ exceptions";
const MAGIC = { first: 0x19930520, last: 0x19930522, mask: 0x1fffffff };
const Info = { separated: 2, flags: 4, unwindMap: 8, tryMap: 16, reserved: 128 } as const;
const Catch = { adjectives: 1, type: 2, object: 4, continuesAtAddress: 8, reserved: 0xc0 } as const;
/** An action that calls a funclet. The two below it call a destructor on an object. */
const FUNCLET = 3;
/** Tables may be shared, so a small file could ask for endless work. No function comes near this. */
const MAX_ENTRIES = 2 ** 18;

export interface CxxTables {
  funclets: number[];
  /** Where the tables lie. */
  parts: Range[];
}

/** Throws for bytes that are no such tables. */
export function readCxxTables(file: PeFile, address: number): CxxTables {
  const walk = new Walk(file);
  const magic = file.u32(file.offsetOf(address, 4, WHAT)) & MAGIC.mask;
  walk.part(address, (info) => (magic >= MAGIC.first && magic <= MAGIC.last ? readPlain : readPacked)(walk, info));
  return { funclets: [...walk.funclets], parts: walk.parts };
}

class Fields extends Cursor<PeFile> {
  /** An image-relative pointer. Zero stays null. */
  pointer(): number {
    const distance = this.u32();
    return distance && this.file.base + distance;
  }

  /** The lowest bits that are set count the bytes that follow the first. */
  packed(): number {
    const first = this.file.u8(this.offset);
    if ((first & 15) === 15) return this.file.u32(this.take(5) + 1);
    const size = (first & 1) === 0 ? 1 : (first & 2) === 0 ? 2 : (first & 4) === 0 ? 3 : 4;
    return this.file.bytes.readUIntLE(this.file.need(this.take(size), size), size) >>> size;
  }
}

class Walk {
  readonly funclets = new Set<number>();
  readonly parts: Range[] = [];
  private entries = 0;

  constructor(readonly file: PeFile) {}

  part(start: number, read: (fields: Fields) => void): void {
    const first = this.file.offsetOf(start, 1, WHAT);
    const fields = new Fields(this.file, first);
    read(fields);
    this.file.offsetOf(start, fields.offset - first, WHAT);
    this.parts.push({ start, end: start + fields.offset - first });
  }

  /** Without a `count`, the list begins with one. */
  list(start: number, count: number | undefined, read: (fields: Fields) => void): void {
    if (start === 0 || count === 0) return;
    this.part(start, (fields) => {
      const length = count ?? fields.packed();
      this.entries += length;
      this.expect(this.entries <= MAX_ENTRIES);
      for (let index = 0; index < length; index++) read(fields);
    });
  }

  funclet(address: number): void {
    this.expect(address === 0 || this.file.isCode(address));
    if (address !== 0) this.funclets.add(address);
  }

  expect(holds: boolean): void {
    if (!holds) throw this.file.damaged(`${WHAT} makes no sense`);
  }
}

function readPlain(walk: Walk, info: Fields): void {
  const counted = (fields: Fields, read: (entry: Fields) => void): void => {
    const count = fields.u32();
    walk.list(fields.pointer(), count, read);
  };
  info.take(4);
  counted(info, (state) => {
    state.take(4);
    walk.funclet(state.pointer());
  });
  counted(info, (block) => {
    block.take(12);
    counted(block, (handler) => {
      handler.take(12);
      walk.funclet(handler.pointer());
      handler.take(4);
    });
  });
  counted(info, (place) => place.take(8));
}

function readPacked(walk: Walk, info: Fields): void {
  const header = info.u8();
  walk.expect((header & Info.reserved) === 0);
  if (header & Info.flags) info.packed();
  const map = (): number => {
    const address = info.pointer();
    walk.expect(address !== 0);
    return address;
  };
  if (header & Info.unwindMap) {
    walk.list(map(), undefined, (state) => {
      const action = state.packed() & 3;
      if (action !== 0) walk.funclet(state.pointer());
      if (action !== 0 && action !== FUNCLET) state.packed();
    });
  }
  if (header & Info.tryMap) {
    walk.list(map(), undefined, (block) => {
      for (let field = 0; field < 3; field++) block.packed();
      walk.list(block.pointer(), undefined, (handler) => readPackedCatch(walk, handler));
    });
  }
  walk.list(map(), undefined, (place) => (header & Info.separated ? place.take(8) : place.packed() + place.packed()));
}

/** A place to continue at that is not an address lies in the function itself. */
function readPackedCatch(walk: Walk, handler: Fields): void {
  const header = handler.u8();
  walk.expect((header & Catch.reserved) === 0);
  if (header & Catch.adjectives) handler.packed();
  if (header & Catch.type) handler.take(4);
  if (header & Catch.object) handler.packed();
  walk.funclet(handler.pointer());
  for (let places = (header >> 4) & 3; places > 0; places--) {
    if (header & Catch.continuesAtAddress) walk.funclet(handler.pointer());
    else handler.packed();
  }
}
