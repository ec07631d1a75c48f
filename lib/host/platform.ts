/** What the host asks of the operating system beyond portable calls, and what it does where there is nothing more. */
import { lstatSync, renameSync } from "node:fs";
import type { Enforcement } from "../evidence/manifest.ts";
import type { Grants } from "./documents.ts";

/** A program ready to start: `argv[0]` is a path. */
export interface Invocation {
  argv: [string, ...string[]];
  env: Record<string, string>;
}

/** A launcher that confines itself and becomes the program. If it cannot, it writes an error number to descriptor 3. */
export interface Launch extends Invocation {
  /** To be passed as descriptors 4 and up, and then closed. */
  descriptors: number[];
}

/** The processes that descend from one supervised child. */
export interface Family<Child> {
  child: Child;
  /** Kills the descendants that left the child's process group. Call it once the child itself has been killed. */
  reap(): void;
}

export interface Platform {
  /** Whether the kernel can hold a process to its grants. */
  canConfine(): boolean;
  /** Starts this program afresh, in this process, under the grants. `scratch` is its private temporary folder. */
  restartConfined(grants: Grants, env: Record<string, string>, scratch: string | undefined): never;
  /** Has the kernel kill this process, whatever it executes later, when its parent dies. */
  dieWithParent(): void;
  confined(target: Invocation, grants: Grants): Launch;
  enforcement(grants: Grants): Enforcement;
  /** Renames, unless something lies at `to`, even an empty folder. Says whether it did. */
  renameToNew(from: string, to: string): boolean;
  /** Calls `start`, which starts one child in a session of its own, and follows that child's descendants. */
  follow<Child extends { pid: number }>(start: () => Child): Family<Child>;
}

function cannotConfine(): never {
  throw new Error("this platform cannot confine a process");
}

/** Host checks only. A descendant that leaves its process group is not found. */
export const portable: Platform = {
  canConfine: () => false,
  restartConfined: cannotConfine,
  dieWithParent: cannotConfine,
  confined: cannotConfine,
  enforcement: () => ({ level: "host", landlock: null, seccomp: false }),
  renameToNew(from, to) {
    // An empty folder that appears between the two calls is replaced.
    if (lstatSync(to, { throwIfNoEntry: false })) return false;
    renameSync(from, to);
    return true;
  },
  follow: (start) => ({ child: start(), reap() {} }),
};
