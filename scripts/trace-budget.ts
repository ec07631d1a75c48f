/** `assay trace budget`: derives a time budget for each class of workload from recorded replies. */
import { defineScript, Exit, nonEmpty } from "../lib/host/script.ts";
import { duration, factor, named, wholeNumber } from "./numbers.ts";

interface Flags {
  records: string[];
  workload: string;
  percentile: number;
  headroom: number;
  class?: Record<string, number>;
  limit?: Record<string, number>;
}

const DEFAULT_BOUNDS = { small: 50, medium: 500 };

export default defineScript<Flags>({
  name: "budget",
  description: "Derive a time budget for each class of workload from recorded replies.",
  examples: {
    "From what `assay trace --record timings` kept":
      'assay trace budget timings --workload "the last 50 commits" --format json > budget.json',
    "With classes of your own":
      "assay trace budget timings --workload shop --class tiny=10 --class usual=300 --limit all=20000",
  },
  notes: "The classes are small (50 changed lines at most), medium (500), large (any more) and all (no base).",
  flags: (command) =>
    command
      .argument("<records...>", "folders that --record filled, single records, or bundles")
      .requiredOption("--workload <text>", "what the replies were of, for the derivation", nonEmpty)
      .option("--percentile <n>", "of each class's times", wholeNumber(1, 100), 95)
      .option("--headroom <factor>", "by which that time is multiplied", factor, 1.5)
      .option(
        "--class <name=lines>",
        "a class of changes, in place of small and medium (repeatable)",
        named(wholeNumber(0, 2 ** 31)),
      )
      .option("--limit <class=ms>", "set a class's budget outright (repeatable)", named(duration)),
  permissions: ({ records }) => ({ read: records }),
  async run(flags, host) {
    const { deriveBudget } = await import("../lib/detect/budget.ts");
    const { readTimings } = await import("../lib/detect/records.ts");
    const { renderBudget } = await import("../lib/report/trace.ts");
    const { workload, percentile, headroom, class: bounds = DEFAULT_BOUNDS, limit: limitsMs = {} } = flags;
    const policy = { workload, percentile, headroom, bounds, limitsMs };
    host.stdout(renderBudget(deriveBudget(readTimings(host.files, flags.records), policy), flags.format));
    return Exit.clean;
  },
});
