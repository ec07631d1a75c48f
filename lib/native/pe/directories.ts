/** The smaller directories of a PE image: thread-local storage, the load configuration and debug data. */
import type { Reason } from "../../trace/vocabulary.ts";
import type { Range } from "../sorted.ts";
import { Directory, type PeFile } from "./file.ts";

/** Offsets in the load configuration. The tables of Control Flow Guard each have a count after their address. */
const GUARD_TABLES = [128, 176, 264];
const GUARD_FLAGS = 144;
const HYBRID_METADATA = 200;
const VOLATILE_METADATA = 256;
const DEBUG_ENTRY_SIZE = 28;

/** What the loader calls for each thread that starts or ends. */
export function readThreadCallbacks(file: PeFile): number[] {
  const directory = file.directory(Directory.threadLocal);
  const callbacks: number[] = [];
  if (!directory) return callbacks;
  const list = file.u64(file.offsetOf(directory.start, 32, "the directory of thread-local storage") + 24);
  for (let address = list; file.wordAt(address) !== 0; address += 8) callbacks.push(file.wordAt(address));
  return callbacks;
}

/** A field of the load configuration. Older linkers write fewer. */
function configured(file: PeFile, field: number, size: 4 | 8 = 8): number {
  const start = file.directory(Directory.loadConfiguration)?.start;
  const at = start === undefined ? -1 : file.find(start, field + size);
  if (at < 0 || file.u32(at) < field + size) return 0;
  return size === 8 ? file.u64(at + field) : file.u32(at + field);
}

/** Tables that describe functions without being a way to them. */
export function descriptiveTables(file: PeFile): Range[] {
  const { exports, resources, exceptions, relocations, debug } = Directory;
  const tables = [exports, resources, exceptions, relocations, debug].flatMap((index) => file.directory(index) ?? []);
  const add = (start: number, size: number): void => {
    if (file.find(start, size) >= 0) tables.push({ start, end: start + size });
  };
  const stride = 4 + (configured(file, GUARD_FLAGS, 4) >>> 28);
  for (const field of GUARD_TABLES) add(configured(file, field), configured(file, field + 8) * stride);
  const volatile = file.find(configured(file, VOLATILE_METADATA), 24);
  for (const field of volatile < 0 ? [] : [8, 16])
    add(file.addressAt(volatile + field), file.u32(volatile + field + 4));
  const { start = 0, end = 0 } = file.directory(debug) ?? {};
  for (let entry = start; entry < end && file.find(entry, DEBUG_ENTRY_SIZE) >= 0; entry += DEBUG_ENTRY_SIZE) {
    const at = file.find(entry, DEBUG_ENTRY_SIZE);
    add(file.addressAt(at + 20), file.u32(at + 16));
  }
  return tables.filter((table) => file.find(table.start, table.end - table.start) >= 0);
}

/** An ARM64EC image says that it is for x86-64, and is mostly arm64. */
export function foreignCode(file: PeFile): Reason[] {
  const message = `${file.name} holds arm64 code beside its x86-64 code, and that is not read`;
  return configured(file, HYBRID_METADATA) === 0 ? [] : [{ code: "unknown-code", message }];
}
