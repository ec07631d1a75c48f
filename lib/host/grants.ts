/**
 * Turns declared permissions into grants, and checks requests against them on every platform.
 * Checks compare real paths, so a link cannot lead out of a grant. They bind only code that goes through `host/`,
 * and a link swapped between check and use is left to the kernel.
 */
import { basename, dirname, join, sep } from "node:path";
import { AssayError } from "../error.ts";
import type { Grants } from "./documents.ts";
import { covers, findProgram, realPath } from "./paths.ts";

/** What a script declares. Paths may be relative, and need not exist. */
export interface Permissions {
  read?: readonly string[];
  /** Does not imply `read`. End a folder with `/` to have it created, and the kernel grant nothing beside it. */
  write?: readonly string[];
  /** Names on `PATH`, paths of programs, or folders of programs. */
  run?: readonly string[];
  /** Variable names. A final `*` matches any ending. */
  env?: readonly string[];
  net?: boolean;
  /** Whether the script uses `files.withTemporaryFolder`. */
  temp?: boolean;
}

/** Everything that any of them permits. */
export function combine(...parts: readonly Permissions[]): Permissions {
  const all = (kind: "read" | "write" | "run" | "env"): string[] => parts.flatMap((part) => part[kind] ?? []);
  const any = (kind: "net" | "temp"): boolean => parts.some((part) => part[kind]);
  return {
    read: all("read"),
    write: all("write"),
    run: all("run"),
    env: all("env"),
    net: any("net"),
    temp: any("temp"),
  };
}

export type PathAccess = "read" | "write" | "run";

/** Variables that take over Bun, its native modules or the dynamic loader. No grant passes them on. */
const NEVER_PASSED = /^(BUN_|NAPI_RS_|LD_|DYLD_)/;

const sorted = (items: readonly string[]): string[] => [...new Set(items)].sort();

/** A program that is not installed grants nothing; running it ends as `not-started`. */
export function resolveGrants({ read = [], write = [], run = [], env = [], net, temp }: Permissions): Grants {
  const programs = run.flatMap((program) => findProgram(program, process.env.PATH) ?? []);
  return {
    read: sorted(read.map((path) => realPath(path))),
    write: sorted(write.map((path) => (path.endsWith("/") ? join(realPath(path), sep) : realPath(path)))),
    run: sorted(programs.map((path) => realPath(path))),
    env: sorted(env),
    net: net ?? false,
    temp: temp ?? false,
  };
}

function coversVariable(grants: Grants, name: string): boolean {
  return grants.env.some((grant) => (grant.endsWith("*") ? name.startsWith(grant.slice(0, -1)) : name === grant));
}

/** The part of this process's environment that the grants let a script see. */
export function grantedEnvironment(grants: Grants): Record<string, string> {
  const granted: Record<string, string> = {};
  for (const [name, value] of Object.entries(process.env)) {
    if (value !== undefined && coversVariable(grants, name) && !NEVER_PASSED.test(name)) granted[name] = value;
  }
  return granted;
}

/** `subject` as one word of a shell command. */
function quote(subject: string): string {
  return /^[\w@%+=:,./-]+$/.test(subject) ? subject : `'${subject.replaceAll("'", "'\\''")}'`;
}

function denial(kind: PathAccess | "env", action: string, subject: string): AssayError {
  return new AssayError(`${kind}-denied`, {
    message: `no permission to ${action} ${subject}`,
    hint: `Pass --allow-${kind} ${quote(subject)} to allow it.`,
  });
}

/** Answers "may the script do this?" by returning, or by throwing an error that names the flag to pass. */
export class Gatekeeper {
  /** The temporary folders that exist now. */
  readonly temporaryFolders = new Set<string>();

  constructor(readonly grants: Grants) {}

  /** A script that may start programs may also start what it put in its temporary folders. */
  allows(access: PathAccess, real: string): boolean {
    const temporary = access === "run" && this.grants.run.length === 0 ? [] : this.temporaryFolders;
    return [...this.grants[access], ...temporary].some((grant) => covers(grant, real));
  }

  /** Returns the real path, which is the one to use. */
  checkPath(access: PathAccess, path: string): string {
    const real = realPath(path);
    if (!this.allows(access, real)) throw denial(access, access, real);
    return real;
  }

  /** The same for a directory entry itself: a final link is not followed. */
  checkEntry(access: PathAccess, path: string): string {
    const entry = join(realPath(dirname(path)), basename(path));
    if (!this.allows(access, entry)) throw denial(access, access, entry);
    return entry;
  }

  checkVariable(name: string): void {
    if (!coversVariable(this.grants, name)) throw denial("env", "read the variable", name);
  }

  /** A child's grants may only be narrower than the script's. */
  checkSubset(child: Grants): void {
    for (const access of ["read", "write", "run"] as const) {
      for (const path of child[access]) this.checkPath(access, path);
    }
    if (child.net && !this.grants.net) {
      throw new AssayError("net-denied", {
        message: "no permission to use the network",
        hint: "Pass --allow-net to allow it.",
      });
    }
  }
}
