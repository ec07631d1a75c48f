/** Tells from a file's first bytes whether it can be analysed, and if not, what it is. */

export type Identity =
  | { kind: "supported" }
  /** A real program, of a kind that has no front end. */
  | { kind: "unsupported"; what: string }
  | { kind: "not-a-program"; what: string };

const ELF_MAGIC = "7f454c46";
const EM_X86_64 = 62;

const MACHINES: Record<number, string> = {
  3: "32-bit x86",
  8: "MIPS",
  20: "PowerPC",
  21: "64-bit PowerPC",
  22: "s390",
  40: "32-bit Arm",
  62: "x32",
  183: "arm64",
  243: "RISC-V",
  258: "LoongArch",
};

const ELF_TYPES: Record<number, string> = { 1: "an object file that has not been linked", 4: "a core dump" };

const OTHER_FORMATS: [magic: RegExp, Identity][] = [
  [/^4d5a/, { kind: "unsupported", what: "a Windows (PE) program" }],
  [/^c[ef]faedfe/, { kind: "unsupported", what: "a Mach-O program" }],
  [/^cafebab[ef]/, { kind: "unsupported", what: "a universal Mach-O program or a Java class" }],
  [/^0061736d/, { kind: "unsupported", what: "a WebAssembly module" }],
  [/^504b0304/, { kind: "unsupported", what: "a zip or jar archive" }],
  [/^213c6172/, { kind: "not-a-program", what: "a static library or package archive" }],
  [/^2321/, { kind: "not-a-program", what: "a script" }],
  [/^$/, { kind: "not-a-program", what: "empty" }],
];

export function identify(bytes: Uint8Array): Identity {
  const magic = bytes.subarray(0, 4).toHex();
  if (magic !== ELF_MAGIC) {
    const known = OTHER_FORMATS.find(([pattern]) => pattern.test(magic));
    return known?.[1] ?? { kind: "not-a-program", what: "not an ELF file" };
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
  if (machine === EM_X86_64 && elfClass === 2 && byteOrder === 1) return { kind: "supported" };
  return { kind: "unsupported", what: `an ELF file for ${MACHINES[machine] ?? `machine ${machine}`}` };
}
