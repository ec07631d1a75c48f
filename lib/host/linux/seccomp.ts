/**
 * The seccomp filter: no sockets without the net grant, and no new processes without a run grant.
 * It lists what is refused, so it is no defence against flaws in the kernel.
 * Call numbers differ between calling conventions, so a 32-bit or x32 call kills the process.
 */
import { type Architecture, Errno, type Kernel, type SystemCall } from "./kernel.ts";

export interface Allowed {
  net: boolean;
  processes: boolean;
}

/** A classic BPF instruction. Jumps count the instructions to skip. */
export type Instruction = [code: number, ifTrue: number, ifFalse: number, operand: number];

const load = (offset: number): Instruction => [0x20, 0, 0, offset];
const and = (mask: number): Instruction => [0x54, 0, 0, mask];
const answer = (action: number): Instruction => [0x06, 0, 0, action];
const ifEqual = (value: number, ...body: Instruction[]): Instruction[] => [[0x15, 0, body.length, value], ...body];
const unlessEqual = (value: number, ...body: Instruction[]): Instruction[] => [[0x15, body.length, 0, value], ...body];
const ifAnyBit = (bits: number, ...body: Instruction[]): Instruction[] => [[0x45, 0, body.length, bits], ...body];

/** Offsets in `seccomp_data`. Only an argument's low half is read, which is all that these calls use. */
const NUMBER = 0;
const ARCH = 4;
const argument = (index: number): number => 16 + 8 * index;

const ALLOW = answer(0x7fff0000);
const KILL = answer(0x80000000);
const REFUSE = answer(0x00050000 | Errno.EACCES);
const NOT_IMPLEMENTED = answer(0x00050000 | Errno.ENOSYS);

const X32_BIT = 0x40000000;
const SOCKET_TYPE_MASK = 0xf;
const SOCK_STREAM = 1;
const SOCK_SEQPACKET = 5;
const CLONE_SIGHAND = 0x800;
const CLONE_THREAD = 0x10000;
const PR_SET_SECCOMP = 22;
const SECCOMP_MODE_FILTER = 2;

function withoutNetwork({ calls }: Architecture): Instruction[] {
  return [
    ...ifEqual(calls.socket, REFUSE),
    // A ring can open sockets without the call above. Its users fall back when it seems to be missing.
    ...ifEqual(calls.io_uring_setup, NOT_IMPLEMENTED),
    // Connected pairs carry a child's standard streams. A datagram pair could be aimed at another address.
    ...ifEqual(
      calls.socketpair,
      load(argument(1)),
      and(SOCKET_TYPE_MASK),
      ...ifEqual(SOCK_STREAM, ALLOW),
      ...ifEqual(SOCK_SEQPACKET, ALLOW),
      REFUSE,
    ),
  ];
}

function withoutProcesses({ calls, forks }: Architecture): Instruction[] {
  return [
    ...forks.flatMap((fork) => ifEqual(fork, REFUSE)),
    // Its flags lie in memory that a filter cannot read. The C library falls back to `clone`.
    ...ifEqual(calls.clone3, NOT_IMPLEMENTED),
    ...ifEqual(calls.clone, load(argument(0)), ...ifAnyBit(CLONE_THREAD, ALLOW), REFUSE),
  ];
}

export function buildFilter(architecture: Architecture, allowed: Allowed): Instruction[] {
  return [
    load(ARCH),
    ...unlessEqual(architecture.audit, KILL),
    load(NUMBER),
    ...ifAnyBit(X32_BIT, KILL),
    ...(allowed.net ? [] : withoutNetwork(architecture)),
    ...(allowed.processes ? [] : withoutProcesses(architecture)),
    ALLOW,
  ];
}

export function needsFilter({ net, processes }: Allowed): boolean {
  return !net || !processes;
}

/** A kernel that has filters gets as far as finding that none was given. */
export function seccompAvailable(kernel: Kernel): boolean {
  return kernel.call("prctl", PR_SET_SECCOMP, SECCOMP_MODE_FILTER, 0) === -Errno.EFAULT;
}

export function seccompCalls(architecture: Architecture, allowed: Allowed): SystemCall[] {
  if (!needsFilter(allowed)) return [];
  const filter = buildFilter(architecture, allowed);
  const words = filter.flatMap(([code, ifTrue, ifFalse, operand]) => [
    code | (ifTrue << 16) | (ifFalse << 24),
    operand,
  ]);
  return [["prctl", PR_SET_SECCOMP, SECCOMP_MODE_FILTER, [filter.length, Uint32Array.from(words)]]];
}

/** Makes calls so malformed that they can do nothing: only the filter answers them with `EACCES`. */
export function seccompInForce(kernel: Kernel, allowed: Allowed): boolean {
  return (
    needsFilter(allowed) &&
    (allowed.net || kernel.call("socket", -1) === -Errno.EACCES) &&
    (allowed.processes || kernel.call("clone", CLONE_SIGHAND) === -Errno.EACCES)
  );
}
