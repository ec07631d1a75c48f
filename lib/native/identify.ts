/** Tells from a file's first bytes whether it can be analysed, and if not, what it is. */
import { AssayError } from "../error.ts";
import { Reader } from "../reader.ts";
import { architectureOf } from "./elf/file.ts";
import { FILE_TYPES } from "./macho/file.ts";
import { MAGIC_64, MAX_SLICES, readSlices, type Slice } from "./macho/slices.ts";
import { MANAGED, otherKindOfPe } from "./pe/file.ts";

export type Identity =
  /** ELF, which is all that Linux runs. */
  | { kind: "supported" }
  /** It is analysed as a target, and is no part of a Linux process or image. */
  | { kind: "other-system"; format: "pe" | "macho"; what: string }
  /** A real program, of a kind that has no front end. */
  | { kind: "unsupported"; what: string; isManaged?: boolean }
  | { kind: "not-a-program"; what: string };

const ELF_MAGIC = "7f454c46";

const MACHINES: Record<number, string> = {
  8: "MIPS",
  20: "PowerPC",
  21: "64-bit PowerPC",
  22: "s390",
  40: "32-bit Arm",
  62: "x32",
  183: "big-endian or 32-bit arm64",
  243: "32-bit or big-endian RISC-V",
  258: "LoongArch",
};

const ELF_TYPES: Record<number, string> = { 1: "an object file that has not been linked", 4: "a core dump" };

const MACH_TYPES: Record<number, string | undefined> = { 1: ELF_TYPES[1], 4: ELF_TYPES[4], 10: "debug information" };

const OTHER_FORMATS: [magic: RegExp, Identity][] = [
  [/^(cefaedfe|feedfac[ef])/, { kind: "unsupported", what: "a 32-bit or big-endian Mach-O program" }],
  [/^0061736d/, { kind: "unsupported", what: "a WebAssembly module" }],
  [/^504b0304/, { kind: "unsupported", what: "a zip or jar archive" }],
  [/^213c6172/, { kind: "not-a-program", what: "a static library or package archive" }],
  [/^2321/, { kind: "not-a-program", what: "a script" }],
  [/^$/, { kind: "not-a-program", what: "empty" }],
];

export function identify(bytes: Uint8Array): Identity {
  const magic = bytes.subarray(0, 4).toHex();
  if (magic.startsWith("4d5a")) return identifyPe(new Reader("", bytes));
  if (/^(cffaedfe|cafebab[ef])/.test(magic)) return identifyMachO(new Reader("", bytes));
  if (magic !== ELF_MAGIC) {
    const known = OTHER_FORMATS.find(([pattern]) => pattern.test(magic));
    return known?.[1] ?? { kind: "not-a-program", what: "not an ELF, PE or Mach-O file" };
  }
  const [elfClass, byteOrder] = [bytes[4], bytes[5]];
  // What is too short or too odd to classify is left to the ELF reader, which says how it is damaged.
  if (bytes.length < 20 || (elfClass !== 1 && elfClass !== 2) || (byteOrder !== 1 && byteOrder !== 2)) {
    return { kind: "supported" };
  }
  const header = new DataView(bytes.buffer, bytes.byteOffset, 20);
  const type = ELF_TYPES[header.getUint16(16, byteOrder === 1)];
  const machine = header.getUint16(18, byteOrder === 1);
  if (type) return { kind: "not-a-program", what: type };
  if (architectureOf(bytes)) return { kind: "supported" };
  return { kind: "unsupported", what: `an ELF file for ${MACHINES[machine] ?? `machine ${machine}`}` };
}

function identifyPe(file: Reader): Identity {
  const what = otherKindOfPe(file);
  if (what === undefined) return { kind: "other-system", format: "pe", what: "a Windows (PE) program" };
  return { kind: "unsupported", what, isManaged: what === MANAGED };
}

function identifyMachO(file: Reader): Identity {
  const readable = { kind: "other-system", format: "macho", what: "a Mach-O program" } as const;
  if (file.bytes.length >= 8 && file.u32(0) !== MAGIC_64 && file.bytes.readUInt32BE(4) >= MAX_SLICES)
    return { kind: "unsupported", what: "a Java class" };
  let slices: Slice[];
  try {
    slices = readSlices(file);
  } catch (error) {
    // The Mach-O reader will say how it is damaged.
    if (error instanceof AssayError) return readable;
    throw error;
  }
  const first = slices.find(({ architecture }) => architecture);
  if (!first)
    return { kind: "unsupported", what: `a Mach-O file for ${slices.map(({ label }) => label).join(" and ")}` };
  const header = new Reader("", first.bytes);
  if (header.bytes.length < 16 || header.u32(0) !== MAGIC_64) {
    const inner =
      file.bytes.length > header.bytes.length &&
      OTHER_FORMATS.find(([magic]) => magic.test(header.bytes.toString("hex", 0, 4)));
    return inner && header.bytes.length > 0 ? inner[1] : readable;
  }
  const type = header.u32(12);
  if (Object.values<number>(FILE_TYPES).includes(type)) return readable;
  return { kind: "not-a-program", what: MACH_TYPES[type] ?? `a Mach-O file of type ${type}` };
}

/** For a file that lies where the loader expects a library of its own format. */
export function notALibrary(name: string, identity: Identity): AssayError {
  return new AssayError("damaged-file", {
    message: `${name} is ${identity.kind === "supported" ? "an ELF file" : identity.what}`,
    hint: "Install the library again.",
  });
}
