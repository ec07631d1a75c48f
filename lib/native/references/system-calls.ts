/**
 * Finds the system calls that code makes without the C library, by their bytes, so that nothing need be decoded.
 * A match may lie inside another instruction. Its number is the last constant put in the number's register just before.
 */
import type { Architecture, Binary } from "../binary.ts";
import type { Range } from "../sorted.ts";

export interface SystemCall {
  site: number;
  number: number | undefined;
  /** Constants that may have come to that register another way, as through the stack in unoptimised code. */
  candidates: number[];
}

interface Convention {
  instructions: Buffer[];
  alignment: number;
  /** The constant that an instruction at this offset puts in the number's register. */
  numberAt(bytes: Buffer, at: number): number | undefined;
  /** The same, on its way to a local variable. */
  candidateAt(bytes: Buffer, at: number): number | undefined;
}

/** How many bytes may lie between the number and the call. */
const REACH = 64;
const CANDIDATE_REACH = 192;

/** `mov eax`, in both encodings; `push` and `pop eax`; and `mov al`, as stubs written for size have it. */
function x86Number(bytes: Buffer, at: number): number | undefined {
  const isSmall = (value: number): boolean => (value & 0xfcfffc00) === 0;
  const isMove = bytes[at] === 0xb8 || (bytes[at - 1] === 0xc7 && bytes[at] === 0xc0);
  if (isMove && at + 5 <= bytes.length && isSmall(bytes.readInt32LE(at + 1))) return bytes.readInt32LE(at + 1);
  const isCleared = bytes[at - 2] === 0x31 && bytes[at - 1] === 0xc0;
  return (bytes[at] === 0x6a && bytes[at + 2] === 0x58) || (bytes[at] === 0xb0 && isCleared)
    ? bytes[at + 1]
    : undefined;
}

/** `mov DISPLACEMENT(%rbp), NUMBER`. */
function x86Candidate(bytes: Buffer, at: number): number | undefined {
  return bytes[at] === 0xc7 && bytes[at + 1] === 0x45 && at + 7 <= bytes.length ? bytes.readInt32LE(at + 3) : undefined;
}

/** For a fixed-width instruction that loads a constant: `mask` picks the bits that must be one of `forms`. */
function loading(mask: number, forms: number[], shift: number, width: number): Convention["numberAt"] {
  return (bytes, at) => {
    const word = bytes.readInt32LE(at);
    return forms.includes(word & mask) ? (word >>> shift) % 2 ** width : undefined;
  };
}

const patterns = (...texts: string[]): Buffer[] => texts.map((text) => Buffer.from(text, "hex"));

const CONVENTIONS: Record<Architecture, Convention> = {
  "x86-64": { instructions: patterns("0f05"), alignment: 1, numberAt: x86Number, candidateAt: x86Candidate },
  // `int $0x80`; `call *%gs:0x10`; and glibc's mmap2, whose sixth argument needs a helper.
  x86: {
    instructions: patterns("cd80", "65ff1510000000", "b8c0000000e8"),
    alignment: 1,
    numberAt: x86Number,
    candidateAt: x86Candidate,
  },
  // `svc` and `movz`: x8 on Linux, x16 on macOS.
  arm64: {
    instructions: patterns("010000d4", "011000d4"),
    alignment: 4,
    numberAt: loading(0x7fe0001f, [0x52800008, 0x52800010], 5, 16),
    candidateAt: loading(0x7fe00000, [0x52800000], 5, 16),
  },
  // `ecall` and `li a7`.
  riscv64: {
    instructions: patterns("73000000"),
    alignment: 2,
    numberAt: loading(0xfffff, [0x893], 20, 12),
    candidateAt: loading(0xff07f, [0x13], 20, 12),
  },
};

export function systemCallsIn(file: Binary, regions: readonly Range[]): SystemCall[] {
  const { instructions, alignment, numberAt, candidateAt } = CONVENTIONS[file.architecture];
  const calls: SystemCall[] = [];
  for (const { start, end } of regions) {
    const load = file.loadAt(start);
    if (!load) continue;
    const offset = start - load.start + load.offset;
    const bytes = file.bytes.subarray(offset, offset + Math.min(end, load.end) - start);
    for (const instruction of instructions) {
      for (let at = bytes.indexOf(instruction); at >= 0; at = bytes.indexOf(instruction, at + 1)) {
        if ((start + at) % alignment !== 0) continue;
        const before = (reach: number, read: Convention["numberAt"]): number[] => {
          const found: number[] = [];
          for (let back = 0; back <= Math.min(reach, at); back += alignment) {
            const constant = read(bytes, at - back);
            if (constant !== undefined) found.push(constant);
          }
          return found;
        };
        // Zero is far more often the count of vector arguments to an earlier call.
        const number = before(REACH, numberAt)[0] || undefined;
        calls.push({ site: start + at, number, candidates: number ? [] : before(CANDIDATE_REACH, candidateAt) });
      }
    }
  }
  return calls;
}
