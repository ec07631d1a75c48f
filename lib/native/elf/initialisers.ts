/** Where an object lists the functions that run when it is loaded and unloaded. */
import type { Range } from "../sorted.ts";
import { DT, type Dynamic } from "./dynamic.ts";
import { type ElfFile, SHT } from "./file.ts";

export interface Routines {
  functions: number[];
  /** Arrays of pointers to further functions. */
  arrays: Range[];
}

export function readInitialisers(file: ElfFile, dynamic: Dynamic): Routines {
  return read(file, dynamic, DT.INIT, [
    [DT.PREINIT_ARRAY, DT.PREINIT_ARRAYSZ, SHT.PREINIT_ARRAY],
    [DT.INIT_ARRAY, DT.INIT_ARRAYSZ, SHT.INIT_ARRAY],
  ]);
}

export function readFinalisers(file: ElfFile, dynamic: Dynamic): Routines {
  return read(file, dynamic, DT.FINI, [[DT.FINI_ARRAY, DT.FINI_ARRAYSZ, SHT.FINI_ARRAY]]);
}

/** A static program has no dynamic section, so its arrays are found by their sections. */
function read(
  file: ElfFile,
  dynamic: Dynamic,
  tag: number,
  arrays: [tag: number, sizeTag: number, type: number][],
): Routines {
  const address = dynamic.value(tag);
  return {
    functions: address ? [address] : [],
    arrays: arrays.flatMap(([arrayTag, sizeTag, type]): Range[] => {
      const start = dynamic.value(arrayTag);
      if (start === undefined) return file.sections.filter((section) => section.type === type);
      const size = dynamic.value(sizeTag) ?? 0;
      dynamic.table(arrayTag, "an array of initialisers", size);
      return [{ start, end: start + size }];
    }),
  };
}
