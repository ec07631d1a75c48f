/** The flag of the commands whose answer can be undecided. */
import { Option } from "commander";

export function failOnOption(): Option {
  return new Option("--fail-on <level>", "what makes the exit status non-zero")
    .choices(["finding", "undecided"])
    .default("undecided");
}
