/**
 * Raw system calls on x86-64 and arm64, through the C library's `syscall`.
 * The launcher uses them in place of Node's modules, which take longer to load than the rest of its life.
 */
import { dlopen, ptr, read } from "bun:ffi";
import { AssayError } from "../../error.ts";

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
  rt_sigaction: 13,
  socket: 41,
  socketpair: 53,
  clone: 56,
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
};
type Call = keyof typeof X64_CALLS;

export interface Architecture {
  /** `AUDIT_ARCH_*`, by which seccomp tells calling conventions apart. */
  audit: number;
  calls: Record<Call, number>;
  /** `fork` and `vfork`, where they exist beside `clone`. */
  forks: number[];
}

export const ARCHITECTURES: Partial<Record<string, Architecture>> = {
  x64: { audit: 0xc000003e, calls: X64_CALLS, forks: [57, 58] },
  arm64: {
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
      rt_sigaction: 134,
      getsid: 156,
      prctl: 167,
      socket: 198,
      socketpair: 199,
      clone: 220,
      wait4: 260,
      prlimit64: 261,
    },
    forks: [],
  },
};

export const Errno = { EINTR: 4, EACCES: 13, EFAULT: 14, EINVAL: 22, ENOSYS: 38 } as const;

/** Text and arrays are passed by address. */
type Argument = number | string | NodeJS.TypedArray;

export interface Kernel {
  readonly architecture: Architecture;
  /** The call's result, or its error number negated. */
  call(name: Call, ...args: Argument[]): number;
  /** The result of a call that the sandbox cannot do without. */
  insist(name: Call, ...args: Argument[]): number;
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

  const call: Kernel["call"] = (name, ...args) => {
    const values = args.map((arg) => (typeof arg === "string" ? Buffer.from(`${arg}\0`) : arg));
    const [a = 0, b = 0, c = 0, d = 0, e = 0] = values.map((arg) => (typeof arg === "number" ? arg : ptr(arg)));
    const result = libc.syscall(architecture.calls[name], a, b, c, d, e);
    return result === -1 ? -read.i32(errno) : result;
  };
  const insist: Kernel["insist"] = (name, ...args) => {
    const result = call(name, ...args);
    if (result >= 0) return result;
    const { getSystemErrorName } = process.getBuiltinModule("node:util");
    throw new AssayError("sandbox-failed", {
      message: `the kernel refused to set up the sandbox: ${name} gave ${getSystemErrorName(result)}`,
      hint: "Check whether Assay runs inside another sandbox that forbids this call.",
      fault: "instrument",
    });
  };
  return { architecture, call, insist };
}
