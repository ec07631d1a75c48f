/**
 * Translates grants into kernel rules, and adds what Bun and a granted program need in order to start.
 *
 * Rules attach to things that exist, so the kernel is in one respect wider than the checks in `host/`: creating or
 * replacing a file is a right over its folder. That folder is created here, which keeps the rule off its ancestors.
 */
import { mkdirSync, readFileSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import type { Grants } from "../documents.ts";
import { covers, inspect, OWN_SOURCE } from "../paths.ts";
import type { Policy } from "./confine.ts";
import { withInterpreters } from "./interpreters.ts";
import type { Rule } from "./landlock.ts";
import type { Allowed } from "./seccomp.ts";

/** What any runtime reads to size itself. */
const MACHINE = ["/dev/null", "/dev/urandom", "/etc/ld.so.cache", "/sys/devices/system/cpu", "/sys/fs/cgroup"];
const OWN_PROCESS = ["/proc/self", "/proc/cpuinfo", "/proc/stat", "/proc/sys/vm"];
const SYSTEM_LIBRARIES = ["/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib"];
/** A program that links OpenSSL, as Node does, stops when its configuration is there and cannot be read. */
const OPENSSL = ["/etc/ssl/openssl.cnf", "/etc/pki/tls/openssl.cnf"];
/** A child's `/proc/self` has no name yet. Landlock closes the private parts of processes outside the sandbox. */
const FOR_PROGRAMS = [...SYSTEM_LIBRARIES, ...OPENSSL, "/proc", "/dev/zero"];
const FOR_NETWORK = [
  ...SYSTEM_LIBRARIES,
  ...["gai.conf", "hosts", "nsswitch.conf", "resolv.conf", "ssl/certs", "pki/tls/certs"].map((name) => `/etc/${name}`),
];
/** What a run from source loads, and embeds as it loads. */
const SOURCES = ["lib", "scripts", "container", "corpus", "trusted", "package.json", "tsconfig.json"];

const each = (access: Rule[0], paths: readonly string[]): Rule[] => paths.map((path) => [access, path]);

/** Where the rule for a write grant goes. */
function writeAnchor(grant: string): string {
  const existing = inspect(grant);
  if (existing && !existing.isFile()) return grant;
  const folder = grant.endsWith(sep) ? grant : dirname(grant);
  try {
    mkdirSync(folder, { recursive: true });
  } catch {
    // The write itself will fail, and say why.
  }
  return folder;
}

/** A path that may be written can be made or replaced later, so the rule for reading it goes on a folder above. */
function readAnchor(grant: string, { write }: Grants): string {
  if (!write.some((written) => covers(written, grant))) return grant;
  let anchor = grant;
  while (!inspect(anchor)?.isDirectory()) anchor = dirname(anchor);
  return anchor;
}

export function allowedBy(grants: Grants): Allowed {
  return { net: grants.net, processes: grants.run.length > 0 };
}

/** The policy of a supervised child, and the larger part of a script's. */
export function policyFor(grants: Grants): Policy {
  const allowed = allowedBy(grants);
  const written = grants.write.map(writeAnchor);
  // The programs in a granted folder are not listed; most share the loader that Bun uses.
  const [, ...loader] = withInterpreters([process.execPath]);
  const rules = [
    ...each("write", [...written, "/dev/null"]),
    ...each("read", [...grants.read.map((grant) => readAnchor(grant, grants)), ...MACHINE]),
    ...each("read", allowed.processes ? FOR_PROGRAMS : OWN_PROCESS),
    ...each("read", allowed.net ? FOR_NETWORK : []),
    ...each("execute", [...withInterpreters(grants.run), ...loader]),
  ];
  return { ...allowed, rules };
}

/** The shared libraries that this process has loaded. */
function loadedLibraries(): string[] {
  return [...new Set(readFileSync("/proc/self/maps", "utf8").match(/\/.*\.so(\.\d+)*$/gm))];
}

function sourceRules(root: string): Rule[] {
  const packages: string[] = [];
  for (let folder = root; folder !== dirname(folder); folder = dirname(folder)) {
    packages.push(join(folder, "node_modules"));
  }
  // Bun resolves an import by listing folders, and an install's dependencies lie in the project that holds it.
  const projects = packages.filter((folder) => root.startsWith(folder + sep)).map(dirname);
  return [
    ...each("list", [root, dirname(Bun.main), ...projects]),
    ...each("read", [Bun.main, ...SOURCES.map((name) => join(root, name)), ...packages]),
  ];
}

/** The policy under which Assay starts itself again. `scratch` is its private temporary folder. */
export function scriptPolicyFor(grants: Grants, scratch: string | undefined): Policy {
  const policy = policyFor(grants);
  policy.rules.push(["execute", process.execPath], ...each("read", loadedLibraries()));
  if (OWN_SOURCE !== undefined) policy.rules.push(...sourceRules(OWN_SOURCE));
  if (scratch) policy.rules.push(["read", scratch], ["write", scratch]);
  if (scratch && policy.processes) policy.rules.push(["execute", scratch]);
  return policy;
}
