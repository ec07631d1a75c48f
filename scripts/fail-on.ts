/** The flag of the commands whose answer can be undecided. */
import { Option } from "commander";
import { Exit, type ExitStatus } from "../lib/host/status.ts";

export type FailOn = "finding" | "undecided";

export function failOnOption(): Option {
  return new Option("--fail-on <level>", "what makes the exit status non-zero")
    .choices(["finding", "undecided"])
    .default("undecided");
}

export function statusOf({ finding, undecided }: { finding: boolean; undecided: boolean }, failOn: FailOn): ExitStatus {
  if (finding) return Exit.finding;
  return undecided && failOn === "undecided" ? Exit.undecided : Exit.clean;
}
