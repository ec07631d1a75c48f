/** All that the engine needs to know of a processor. The rest of it is the same for every architecture and format. */

import { ARM64 } from "./arm64/machine.ts";
import type { Architecture, Binary } from "./binary.ts";
import type { FrameRule } from "./elf/call-frame.ts";
import type { InstructionDecoder } from "./instruction.ts";
import type { CodeMap } from "./layout/code-map.ts";
import type { DataMap } from "./layout/data-map.ts";
import type { Scan } from "./references/scan.ts";
import { RISCV64 } from "./riscv64/machine.ts";
import { X86_32, X86_64 } from "./x86/machine.ts";

/** `number` is an immediate, `address` was computed from the program counter, and `load` is what lies at `value`. */
export interface Constant {
  kind: "number" | "address" | "load";
  value: number;
}

/** A range of code, as the file offsets from `first` up to `limit`. An address is an offset plus `bias`. */
export interface Stretch {
  range: number;
  first: number;
  limit: number;
  bias: number;
  /** A sweep sets bit `offset + firstBit` for each instruction. */
  marks: Uint8Array;
  firstBit: number;
}

export type Ranges = Pick<CodeMap, "count" | "hull" | "starts" | "ends"> & Partial<Pick<CodeMap, "framesOf" | "kinds">>;

/** Where the pointers lie. A reader that knows leaves out references that cannot make code live. */
export type Tables = Pick<DataMap, "addresses" | "holders" | "objectStarts" | "objectEnds" | "symbolStarts">;

/** Reads one object's code. References go to the shared list, with the instruction that completes each as its site. */
export interface CodeReader {
  readonly decoder: InstructionDecoder;
  /**
   * Reads every instruction in turn. Returns `limit`, or the offset at which decoding failed. With `allLabels` it also
   * reports what cannot make code live: every jump's target, and every use of a variable through a section anchor.
   */
  sweep(scan: Scan, stretch: Stretch, allLabels: boolean): number;
  /** Reads the instruction that `decoder` has just decoded, in the range between two addresses. */
  record(scan: Scan, site: number, next: number, start: number, end: number): void;
  /** The addresses that instructions could name, wherever in the stretch they start. */
  possibleTargets(stretch: Stretch): number[];
  /** The integer arguments of the call at offset `site`. No jump may enter between offset `start` and it. */
  constantArguments(start: number, site: number, bias: number): (Constant | undefined)[];
}

export interface Machine {
  /** Shared, so its fields last only until the next use. */
  readonly decoder: InstructionDecoder;
  /** The unwind rule at a function's first instruction, in DWARF's numbering. */
  readonly emptyFrame: FrameRule;
  /** Whether compilers keep that rule true through an epilogue, so that it tells a tail call from other jumps. */
  readonly describesEpilogues: boolean;
  /** Whether every `switch` table is read, so that code without bounds need not stay whole around each. */
  readonly hasReadableTables: boolean;
  /** `offsetTable` is the address of the global offset table. */
  reader(file: Binary, code: Ranges, offsetTable: number | undefined, tables: Tables | undefined): CodeReader;
}

const MACHINES: Record<Architecture, Machine> = { "x86-64": X86_64, x86: X86_32, arm64: ARM64, riscv64: RISCV64 };

export function machineOf({ architecture }: Pick<Binary, "architecture">): Machine {
  return MACHINES[architecture];
}
