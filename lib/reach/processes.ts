/** The processes that a target makes, by its format: one, or for a universal Mach-O file one for each slice. */
import { dirname } from "node:path";
import type { Format } from "../native/binary.ts";
import { ElfObject } from "../native/elf/object.ts";
import { ElfProcess } from "../native/loader/elf-process.ts";
import type { Process } from "../native/loader/process.ts";
import { LibrarySearch } from "../native/loader/search.ts";
import type { Places } from "../native/loader/two-level.ts";
import { MachObject } from "../native/macho/object.ts";
import { MachProcess } from "../native/macho/process.ts";
import { readSlices } from "../native/macho/slices.ts";
import { PeObject } from "../native/pe/object.ts";
import { PeProcess } from "../native/pe/process.ts";
import { Reader } from "../reader.ts";
import type { Reason } from "../trace/vocabulary.ts";

export interface Processes {
  /** Only a slice among several has a label. */
  loaded: { process: Process; label?: string }[];
  /** The slices that cannot be analysed. */
  unread: Reason[];
}

export function loadProcesses(
  format: Format,
  { name, path, bytes }: { name: string; path: string; bytes: Uint8Array },
  places: Places,
): Processes {
  const one = (process: Process): Processes => ({ loaded: [{ process }], unread: [] });
  if (format === "pe") return one(new PeProcess(new PeObject(name, path, bytes), places));
  if (format === "elf") {
    const search = new LibrarySearch(places.root, dirname(path), places.libraryPath);
    return one(new ElfProcess(new ElfObject(name, path, bytes), places.root, search, places.leavesOutSystem));
  }
  const slices = readSlices(new Reader(name, bytes));
  const [only] = slices.length === 1 ? slices : [];
  if (only) return one(new MachProcess(new MachObject(name, path, only.bytes), places));
  const processes: Processes = { loaded: [], unread: [] };
  for (const { label, architecture, bytes } of slices) {
    const message = `${name} has a slice for ${label}, which is not analysed`;
    if (!architecture) processes.unread.push({ code: "unsupported-slice", message });
    else
      processes.loaded.push({
        label,
        process: new MachProcess(new MachObject(`${name}@${label}`, path, bytes), places),
      });
  }
  return processes;
}
