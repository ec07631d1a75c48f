/** What would decide an open finding, by the reasons for which it is open. */
import type { Reason } from "../../trace/vocabulary.ts";
import type { Case } from "./documents.ts";

const NAME_FUNCTIONS = "name the vulnerable functions with --overlay";
const SUPPLY = "supply what is missing, with --root or --library-path";

const STEPS = new Map([
  ["not-in-target", "scan this very target, or triage the one that was scanned"],
  ["unsupported-package-database", "use a target whose packages are dpkg's or apk's"],
  ["damaged-package-database", "build or unpack the target again"],
  ["no-package-database", "give --root the file system that the program is installed in"],
  ["version-undecided", "compare the version with the advisory by hand"],
  ["package-in-use", NAME_FUNCTIONS],
  ["not-only-libraries", NAME_FUNCTIONS],
  ["not-located", "check the function's spelling, or install its debug information"],
  ["may-be-inlined", "install debug information, or pass --assume no-inlined-copies"],
  ["missing-library", SUPPLY],
  ["missing-dependency", "install the target's dependencies"],
  ["read-denied", "grant what was denied with --allow-read"],
  ["system-boundary", "leave out --assume system-boundary"],
  ["computed-start", "pass --assume no-other-programs, if it starts none, or name what it starts with --entry"],
  ["unknown-program", "name the programs that it starts with --entry"],
  ["missing-program", "name the program with --entry"],
  ["interpreter", "triage the interpreter by itself, with --root, and name the vulnerable functions with --overlay"],
  [
    "unlisted-packages",
    "name the command with --entry, such as 'node FILE' or 'java -jar FILE', or triage the application's own folder",
  ],
  ["unnamed-package", "find out by hand which package the jar is"],
  ["go-tables-unread", "triage the program's source"],
  ["go-tables-incomplete", "triage the program's source"],
  ["go-plugin", "triage the source of the program and of its plug-ins"],
  ["kept-by-linker", "triage the program's source, where calls are known more exactly"],
  ["no-debug-information", "install debug information"],
  ["no-entry", "say where the target starts with --entry"],
  ["platform-boundary", "triage the built executable, which holds the standard library's code"],
]);

export function nextSteps(level: Case["level"], reasons: readonly Reason[]): string[] {
  const steps = [...new Set(reasons.flatMap(({ code }) => STEPS.get(code) ?? []))];
  if (steps.length > 0) return steps;
  return [level === "package" ? NAME_FUNCTIONS : "check by hand whether what was not followed leads there"];
}
