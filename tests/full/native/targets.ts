/** The architectures that are built for with Debian's cross compilers, and run under qemu-user. */
import type { Architecture } from "../../../lib/native/binary.ts";

export interface Target {
  architecture: Architecture;
  triple: string;
  /** Holds its loader and libraries, under `lib`. */
  root: string;
  emulator: string;
  /** The processor to emulate, if not the one with every extension. */
  processor?: string;
  /** Its name in Debian. */
  debian: string;
}

function target(
  architecture: Architecture,
  processor: string,
  emulator: string,
  debian: string = architecture,
): Target {
  return { architecture, triple: `${processor}-linux-gnu`, root: `/usr/${processor}-linux-gnu`, emulator, debian };
}

export const ARM64 = target("arm64", "aarch64", "qemu-aarch64");
export const RISCV64 = target("riscv64", "riscv64", "qemu-riscv64");
export const X86 = target("x86", "i686", "qemu-i386", "i386");
export const TARGETS = [ARM64, RISCV64, X86];

/** One of binutils or gcc, for the target or else for this machine. */
export function tool(name: string, target?: Target): string {
  return target ? `${target.triple}-${name}` : name;
}

/**
 * The start of a command that runs a program of the target. Its own libraries precede any that this machine's cache
 * lists.
 */
export function emulated({ emulator, root, processor }: Target, libraryPath: readonly string[] = []): string[] {
  return [
    emulator,
    ...(processor ? ["-cpu", processor] : []),
    "-L",
    root,
    "-E",
    `LD_LIBRARY_PATH=${[...libraryPath, `${root}/lib`].join(":")}`,
  ];
}
