/**
 * Finds the descendants that a group kill misses. Assay is their subreaper, so each becomes its child when orphaned.
 *
 * To tell whose an orphan is, each supervised child is born with a distinct soft `RLIMIT_LOCKS`: Linux has ignored
 * that limit since 2.4, yet hands it down through `fork`, `setsid` and `execve`. An orphan that changed it is killed
 * when the last supervised child ends. One that this user may not signal is left.
 */
import { readdirSync } from "node:fs";
import type { Family } from "../platform.ts";
import { Errno, type Kernel } from "./kernel.ts";

const PR_SET_CHILD_SUBREAPER = 36;
const RLIMIT_LOCKS = 10;
const P_ALL = 0;
const P_PID = 1;
const WALL = 0x40000000;
/** `WNOHANG | WEXITED | WNOWAIT`: asks whether there is such a child, and leaves it as it is. */
const PEEK = 0x1 | 0x4 | 0x1000000 | WALL;

export class Reaper {
  readonly #kernel: Kernel;
  /** Holds the process id, so that the marks of an Assay run by Assay differ from its parent's. */
  #lastMark = BigInt(process.pid) << 32n;
  #running = 0;

  constructor(kernel: Kernel) {
    this.#kernel = kernel;
  }

  follow<Child extends { pid: number }>(start: () => Child): Family<Child> {
    this.#kernel.call("prctl", PR_SET_CHILD_SUBREAPER, 1);
    const mark = ++this.#lastMark;
    const own = this.#limits(0);
    this.#kernel.call("prlimit64", 0, RLIMIT_LOCKS, own.with(0, mark), 0);
    try {
      const child = start();
      this.#running++;
      return { child, reap: () => this.#reap(mark) };
    } finally {
      this.#kernel.call("prlimit64", 0, RLIMIT_LOCKS, own, 0);
    }
  }

  /** The soft limit, then the hard one. */
  #limits(pid: number): BigUint64Array {
    const limits = new BigUint64Array(2);
    this.#kernel.call("prlimit64", pid, RLIMIT_LOCKS, 0, limits);
    return limits;
  }

  /** Our children in other sessions. A supervised child's descendants can never rejoin ours. */
  #strays(): number[] {
    const { call } = this.#kernel;
    if (call("waitid", P_ALL, 0, 0, PEEK) < 0) return [];
    const session = call("getsid", 0);
    return readdirSync("/proc")
      .map(Number)
      .filter((pid) => pid > 0 && call("waitid", P_PID, pid, 0, PEEK) === 0 && call("getsid", pid) !== session);
  }

  /** Each death orphans the next generation, so this repeats until a round finds nothing to kill. */
  #reap(mark: bigint): void {
    const last = --this.#running === 0;
    for (let killed = true; killed; ) {
      const dying = this.#strays()
        .filter((pid) => last || this.#limits(pid)[0] === mark)
        .filter((pid) => this.#kill(pid));
      for (const pid of dying) while (this.#kernel.call("wait4", pid, 0, WALL) === -Errno.EINTR);
      killed = dying.length > 0;
    }
  }

  /** A child's id cannot be reused before we wait for it, so this never hits a stranger. */
  #kill(pid: number): boolean {
    try {
      return process.kill(pid, "SIGKILL");
    } catch {
      return false;
    }
  }
}
