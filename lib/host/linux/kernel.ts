/** Raw system calls on x86-64 and arm64, through the C library's `syscall`. */
import { dlopen, ptr, read } from "bun:ffi";
import { AssayError } from "../../error.ts";
import { errorName } from "../system-error.ts";

/** Calls added since Linux 5.1 have one number on every architecture. */
const UNIFIED = {
  io_uring_setup: 425,
  clone3: 435,
  landlock_create_ruleset: 444,
  landlock_add_rule: 445,
  landlock_restrict_self: 446,
};

const X64_CALLS = {
  ...UNIFIED,
  close: 3,
  socket: 41,
  socketpair: 53,
  clone: 56,
  execve: 59,
  wait4: 61,
  fcntl: 72,
  getsid: 124,
  capget: 125,
  capset: 126,
  prctl: 157,
  waitid: 247,
  openat: 257,
  faccessat: 269,
  prlimit64: 302,
  renameat2: 316,
  memfd_create: 319,
};
type Call = keyof typeof X64_CALLS;

export interface Architecture {
  /** `EM_X86_64` or `EM_AARCH64`. */
  machine: 62 | 183;
  /** `AUDIT_ARCH_*`, by which seccomp tells calling conventions apart. */
  audit: number;
  calls: Record<Call, number>;
  /** `fork` and `vfork`, where they exist beside `clone`. */
  forks: number[];
}

export const ARCHITECTURES: Partial<Record<string, Architecture>> = {
  x64: { machine: 62, audit: 0xc000003e, calls: X64_CALLS, forks: [57, 58] },
  arm64: {
    machine: 183,
    audit: 0xc00000b7,
    calls: {
      ...UNIFIED,
      fcntl: 25,
      faccessat: 48,
      openat: 56,
      close: 57,
      capget: 90,
      capset: 91,
      waitid: 95,
      getsid: 156,
      prctl: 167,
      socket: 198,
      socketpair: 199,
      clone: 220,
      execve: 221,
      wait4: 260,
      prlimit64: 261,
      renameat2: 276,
      memfd_create: 279,
    },
    forks: [],
  },
};

export const Errno = { EINTR: 4, EACCES: 13, EFAULT: 14, EEXIST: 17, EINVAL: 22, ENOSYS: 38 } as const;

/** In place of a folder's descriptor: the working directory. */
export const AT_FDCWD = -100;

/** Anything but a number is passed by address: text with a final NUL, and a list as one 64-bit word for each item. */
type Argument = number | string | NodeJS.TypedArray | Argument[];

export type SystemCall = [name: Call, ...args: Argument[]];

/** The register's value for an argument. `place` puts bytes in memory, and says where. */
export function toWord(argument: Argument, place: (bytes: Uint8Array) => number): number {
  if (typeof argument === "number") return argument;
  if (typeof argument === "string") {
    if (argument.includes("\0")) throw new TypeError(`${JSON.stringify(argument)} holds a NUL`);
    return place(Buffer.from(`${argument}\0`));
  }
  const array = Array.isArray(argument)
    ? BigInt64Array.from(argument, (item) => BigInt(toWord(item, place)))
    : argument;
  return place(new Uint8Array(array.buffer, array.byteOffset, array.byteLength));
}

export interface Kernel {
  readonly architecture: Architecture;
  /** The call's result, or its error number negated. */
  call(...call: SystemCall): number;
  /** The result of a call that the sandbox cannot do without. */
  insist(...call: SystemCall): number;
}

function openLibc() {
  try {
    // musl's loader answers to glibc's name too.
    return dlopen("libc.so.6", {
      syscall: { args: ["i64", "i64", "i64", "i64", "i64", "i64"], returns: "i32" },
      __errno_location: { args: [], returns: "ptr" },
    }).symbols;
  } catch {
    return undefined;
  }
}

/** Undefined on another system or architecture, or when the C library cannot be opened. */
export function openKernel(): Kernel | undefined {
  const architecture = process.platform === "linux" ? ARCHITECTURES[process.arch] : undefined;
  const libc = architecture && openLibc();
  const errno = libc?.__errno_location();
  if (!architecture || !libc || !errno) return undefined;

  // The collector does not see addresses, so what they point to is held until the call returns.
  const held: Uint8Array[] = [];
  const place = (bytes: Uint8Array): number => {
    held.push(bytes);
    return ptr(bytes);
  };
  const call: Kernel["call"] = (name, ...args) => {
    const [a = 0, b = 0, c = 0, d = 0, e = 0] = args.map((argument) => toWord(argument, place));
    const returned = libc.syscall(architecture.calls[name], a, b, c, d, e);
    const result = returned === -1 ? -read.i32(errno) : returned;
    held.length = 0;
    return result;
  };
  const insist: Kernel["insist"] = (name, ...args) => {
    const result = call(name, ...args);
    if (result >= 0) return result;
    throw new AssayError("sandbox-failed", {
      message: `the kernel refused to set up the sandbox: ${name} gave ${errorName(-result)}`,
      hint: "Check whether Assay runs inside another sandbox that forbids this call.",
      fault: "instrument",
    });
  };
  return { architecture, call, insist };
}
