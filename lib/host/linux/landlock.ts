/**
 * Landlock: file access, TCP, UDP and signals, using every right that the running kernel knows.
 * It binds the calling thread and what that starts. It does not govern `stat`, `chmod` or descriptors already open.
 */
import { AT_FDCWD, Errno, type Kernel } from "./kernel.ts";

const EXECUTE = 1 << 0;
const WRITE_FILE = 1 << 1;
const READ_FILE = 1 << 2;
const READ_DIR = 1 << 3;
const REMOVE_DIR = 1 << 4;
const REMOVE_FILE = 1 << 5;
const MAKE_DIR = 1 << 7;
const MAKE_REG = 1 << 8;
const MAKE_SOCK = 1 << 9;
const MAKE_FIFO = 1 << 10;
const MAKE_SYM = 1 << 12;
const REFER = 1 << 13;
const TRUNCATE = 1 << 14;
const IOCTL_DEV = 1 << 15;
const RESOLVE_UNIX = 1 << 16;

/** The rights that mean something for a file; the kernel refuses the others there. */
const FILE_RIGHTS = EXECUTE | WRITE_FILE | READ_FILE | TRUNCATE;

/** No grant allows making a device, or controlling one. */
const RIGHTS = {
  read: READ_FILE | READ_DIR,
  list: READ_DIR,
  execute: EXECUTE | READ_FILE,
  write:
    WRITE_FILE | TRUNCATE | REFER | REMOVE_DIR | REMOVE_FILE | MAKE_DIR | MAKE_REG | MAKE_SOCK | MAKE_FIFO | MAKE_SYM,
};

/** Access to a path and to all beneath it. */
export type Rule = [access: keyof typeof RIGHTS, path: string];

/** The fields of `landlock_ruleset_attr`: what is refused unless a rule allows it. */
export interface Handled {
  fs: number;
  net: number;
  scoped: number;
}

/** What each ABI version added. Rows marked `network` are left out under the net grant. */
const ADDITIONS: readonly (Partial<Handled> & { abi: number; network?: true })[] = [
  { abi: 1, fs: REFER - 1 },
  { abi: 2, fs: REFER },
  { abi: 3, fs: TRUNCATE },
  { abi: 4, net: 0b0011, network: true }, // TCP bind and connect
  { abi: 5, fs: IOCTL_DEV },
  { abi: 6, scoped: 0b01, network: true }, // abstract Unix sockets
  { abi: 6, scoped: 0b10 }, // signals
  { abi: 9, fs: RESOLVE_UNIX, network: true },
  { abi: 10, net: 0b1100, network: true }, // UDP bind, and connect or send
];

const CREATE_RULESET_VERSION = 1;
const RULE_PATH_BENEATH = 1;
const O_PATH = 0o10000000;
/** The modes of `access`, each with the matching flags of `open`. */
const READING = { mode: 4, flags: 0 };
const WRITING = { mode: 2, flags: 1 };

export function handledBy(abi: number, net: boolean): Handled {
  const handled = { fs: 0, net: 0, scoped: 0 };
  for (const addition of ADDITIONS) {
    if (addition.abi > abi || (addition.network && net)) continue;
    handled.fs |= addition.fs ?? 0;
    handled.net |= addition.net ?? 0;
    handled.scoped |= addition.scoped ?? 0;
  }
  return handled;
}

/** Zero when the kernel has no Landlock, or has it turned off. */
export function landlockAbi(kernel: Kernel): number {
  return Math.max(0, kernel.call("landlock_create_ruleset", 0, 0, CREATE_RULESET_VERSION));
}

/** A path that is missing, or that takes no rule, such as a pipe, only leaves the sandbox narrower. */
function addRule({ call }: Kernel, ruleset: number, handled: Handled, [access, path]: Rule): void {
  const descriptor = call("openat", AT_FDCWD, path, O_PATH);
  if (descriptor < 0) return;
  // `landlock_path_beneath_attr` is packed: 64 bits of rights, then a descriptor.
  const add = (rights: number): number =>
    call("landlock_add_rule", ruleset, RULE_PATH_BENEATH, Int32Array.of(rights & handled.fs, 0, descriptor), 0);
  if (add(RIGHTS[access]) === -Errno.EINVAL) add(RIGHTS[access] & FILE_RIGHTS);
  call("close", descriptor);
}

/** Returns its descriptor. Nothing is restricted until that is passed to `landlock_restrict_self`. */
export function createRuleset(kernel: Kernel, rules: readonly Rule[], net: boolean): number {
  const handled = handledBy(landlockAbi(kernel), net);
  // An older kernel accepts the longer structure, since the fields that it does not know are zero.
  const attributes = [handled.fs, handled.net, handled.scoped];
  const ruleset = kernel.insist("landlock_create_ruleset", attributes, 8 * attributes.length, 0);
  for (const rule of rules) addRule(kernel, ruleset, handled, rule);
  return ruleset;
}

/** Whether opening is refused although the file's mode allows it. Landlock governs `open`, and not `access`. */
function refusedBeyondMode({ call }: Kernel, path: string, { mode, flags }: typeof READING): boolean {
  const opened = call("openat", AT_FDCWD, path, flags);
  if (opened >= 0) call("close", opened);
  return opened === -Errno.EACCES && call("faccessat", AT_FDCWD, path, mode) === 0;
}

/** Tries two harmless opens. A script that may both read and write `/` passes neither, and counts as unconfined. */
export function landlockInForce(kernel: Kernel): boolean {
  return refusedBeyondMode(kernel, "/", READING) || refusedBeyondMode(kernel, "/proc/self/comm", WRITING);
}
