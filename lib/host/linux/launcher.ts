/**
 * The step between Assay and a child with narrower grants: a static program, written for the occasion, that makes a
 * list of system calls. The last is `execve`. When one fails, it writes the error number to descriptor 3 and exits.
 *
 * A second Bun would do the same in some 19 ms, and a confined thread would share Assay's memory with the child's
 * sandbox. This one is executed from memory, so it does not start where `vm.memfd_noexec` is 2.
 */
import { writeFileSync } from "node:fs";
import type { Invocation, Launch } from "../platform.ts";
import type { Confinement } from "./confine.ts";
import { type Architecture, type Kernel, type SystemCall, toWord } from "./kernel.ts";

/** A row of the table holds a call's number and five arguments. */
const ROW_WORDS = 6;
/** The table follows the code, which finds it at this distance from its own start. */
const CODE_BYTES = 0x80;

/** By ELF machine. */
const CODE: Record<Architecture["machine"], string[]> = {
  62: [
    "488d1d79000000", //       lea rbx, [table]
    "488b03", //         next: mov rax, [rbx]
    "488b7b08", //             mov rdi, [rbx + 8]
    "488b7310", //             mov rsi, [rbx + 16]
    "488b5318", //             mov rdx, [rbx + 24]
    "4c8b5320", //             mov r10, [rbx + 32]
    "4c8b4328", //             mov r8, [rbx + 40]
    "0f05", //                 syscall
    "4883c330", //             add rbx, 48
    "4885c0", //               test rax, rax
    "79de", //                 jns next
    "f7d8", //                 neg eax
    "50", //                   push rax
    "bf03000000", //           mov edi, 3
    "4889e6", //               mov rsi, rsp
    "ba01000000", //           mov edx, 1
    "b801000000", //           mov eax, SYS_write
    "0f05", //                 syscall
    "b83c000000", //           mov eax, SYS_exit
    "0f05", //                 syscall
  ],
  183: [
    "13040010", //       adr x19, table
    "6802c1a8", // next: ldp x8, x0, [x19], 16
    "610ac1a8", //       ldp x1, x2, [x19], 16
    "6312c1a8", //       ldp x3, x4, [x19], 16
    "010000d4", //       svc 0
    "80ffffb6", //       tbz x0, 63, next
    "e00300cb", //       neg x0, x0
    "e00f1ff8", //       str x0, [sp, -16]!
    "600080d2", //       mov x0, 3
    "e1030091", //       mov x1, sp
    "220080d2", //       mov x2, 1
    "080880d2", //       mov x8, SYS_write
    "010000d4", //       svc 0
    "a80b80d2", //       mov x8, SYS_exit
    "010000d4", //       svc 0
  ],
};

const LOAD_ADDRESS = 0x400000;
const ELF_HEADER_BYTES = 64;
const PROGRAM_HEADER_BYTES = 56;
const CODE_OFFSET = ELF_HEADER_BYTES + PROGRAM_HEADER_BYTES;

/** An executable whose one segment, readable and executable, is the whole file. Fields left out are zero. */
function elfHeaders(machine: number, size: number): Buffer {
  const bytes = Buffer.alloc(CODE_OFFSET);
  bytes.write("\x7fELF\x02\x01\x01", "latin1");
  bytes.writeUInt16LE(2, 0x10); // e_type: ET_EXEC
  bytes.writeUInt16LE(machine, 0x12); // e_machine
  bytes.writeUInt32LE(1, 0x14); // e_version
  bytes.writeUInt32LE(LOAD_ADDRESS + CODE_OFFSET, 0x18); // e_entry
  bytes.writeUInt32LE(ELF_HEADER_BYTES, 0x20); // e_phoff
  bytes.writeUInt16LE(ELF_HEADER_BYTES, 0x34); // e_ehsize
  bytes.writeUInt16LE(PROGRAM_HEADER_BYTES, 0x36); // e_phentsize
  bytes.writeUInt16LE(1, 0x38); // e_phnum
  const segment = bytes.subarray(ELF_HEADER_BYTES);
  segment.writeUInt32LE(1, 0x00); // p_type: PT_LOAD
  segment.writeUInt32LE(5, 0x04); // p_flags: PF_R | PF_X
  segment.writeUInt32LE(LOAD_ADDRESS, 0x10); // p_vaddr
  segment.writeUInt32LE(size, 0x20); // p_filesz
  segment.writeUInt32LE(size, 0x28); // p_memsz
  return bytes;
}

/** The headers, the code, the table of calls, then what their arguments point to. */
export function launcherImage({ machine, calls: numbers }: Architecture, calls: readonly SystemCall[]): Buffer {
  const code = Buffer.alloc(CODE_BYTES);
  code.write(CODE[machine].join(""), "hex");
  const table = new BigInt64Array(ROW_WORDS * calls.length);
  const data: Uint8Array[] = [];
  let size = CODE_OFFSET + CODE_BYTES + table.byteLength;
  const place = (bytes: Uint8Array): number => {
    const address = LOAD_ADDRESS + size;
    const padding = new Uint8Array(-bytes.length & 7);
    data.push(bytes, padding);
    size += bytes.length + padding.length;
    return address;
  };
  for (const [row, [name, ...args]] of calls.entries()) {
    const words = [numbers[name], ...args].map((argument) => BigInt(toWord(argument, place)));
    table.set(words, ROW_WORDS * row);
  }
  return Buffer.concat([elfHeaders(machine, size), code, new Uint8Array(table.buffer), ...data]);
}

/** The launcher's descriptors. None reaches the child. */
const REPORT = 3;
const RULESET = 4;
const IMAGE = 5;

const MFD_CLOEXEC = 0x1;
/** Linux knows it since 6.3, and may then require it. */
const MFD_EXEC = 0x10;
const F_SETFD = 2;
const FD_CLOEXEC = 1;
const F_DUPFD_CLOEXEC = 1030;

export function prepareLaunch(kernel: Kernel, { argv, env }: Invocation, confinement: Confinement): Launch {
  const { call, insist } = kernel;
  const variables = Object.entries(env).map(([name, value]) => `${name}=${value}`);
  const image = launcherImage(kernel.architecture, [
    ...confinement.calls(RULESET),
    ...[REPORT, RULESET, IMAGE].map((descriptor): SystemCall => ["fcntl", descriptor, F_SETFD, FD_CLOEXEC]),
    ["execve", argv[0], [...argv, 0], [...variables, 0]],
  ]);
  const created = call("memfd_create", "assay-launcher", MFD_CLOEXEC | MFD_EXEC);
  const file = created >= 0 ? created : insist("memfd_create", "assay-launcher", MFD_CLOEXEC);
  try {
    writeFileSync(file, image);
    // Copies above the numbers that they will be given, so that moving one into place cannot overwrite the other.
    const descriptors = [confinement.ruleset, file].map((source) =>
      insist("fcntl", source, F_DUPFD_CLOEXEC, IMAGE + 1),
    );
    return { argv: [`/proc/self/fd/${IMAGE}`], env: {}, descriptors };
  } finally {
    call("close", file);
  }
}
