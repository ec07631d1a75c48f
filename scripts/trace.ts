/** `assay trace`: does this change add an unguarded operation, and what was not checked? */
import { Option } from "commander";
import { AssayError } from "../lib/error.ts";
import { combine } from "../lib/host/grants.ts";
import { outputPermissions } from "../lib/host/output-folder.ts";
import { defineScript, Exit, nonEmpty, worstStatus } from "../lib/host/script.ts";
import { type FailOn, failOnOption } from "./fail-on.ts";
import budget from "./trace-budget.ts";
import { type SharedFlags, sharedFlags, sharedPermissions } from "./trace-flags.ts";
import prePush from "./trace-push.ts";

interface Flags extends SharedFlags {
  head: string;
  base?: string;
  all?: true;
  output?: string;
  failOn: FailOn;
}

function requireScope({ base, all, witness }: Flags): void {
  if (base === undefined && !all) {
    throw new AssayError("no-scope", {
      message: "nothing says what to judge",
      hint: "Give --base REV for what a change adds, or --all for the whole tree.",
    });
  }
  if (base === undefined && witness) {
    throw new AssayError("witness-needs-base", {
      message: "a differential witness compares head with a base",
      hint: "Give --base REV instead of --all.",
    });
  }
}

const review = defineScript<{ pack: string }>({
  name: "review",
  description: "Check a fact pack, and print the bytes that its reviewer signs.",
  examples: {
    "Sign a pack as its reviewer":
      "assay trace review ldap.json > message\nopenssl pkeyutl -sign -rawin -inkey reviewer.key -in message -out ldap.sig",
  },
  flags: (command) => command.argument("<pack>", "a pack's file, or the name of a built-in family"),
  permissions: ({ pack }) => ({ read: [pack] }),
  async run({ pack, format }, host) {
    const { packNamed } = await import("../lib/detect/packs.ts");
    const { reviewBytes } = await import("../lib/detect/review.ts");
    const { digestJson } = await import("../lib/evidence/digest.ts");
    const { renderSigningBytes } = await import("../lib/report/authority.ts");
    host.stdout(renderSigningBytes(reviewBytes(digestJson(packNamed(host.files, pack))), format));
    return Exit.clean;
  },
});

export default defineScript<Flags, "sarif">({
  name: "trace",
  description: "Find the unguarded operations that a change adds, and say what was not checked.",
  examples: {
    "What does this branch add?": 'assay trace --base "$(git merge-base origin/main HEAD)"',
    "Judge a whole release, for code scanning": "assay trace --repo service.git --head v2.1 --all --format sarif",
    "Add a family and a witness of your own, and keep a bundle":
      "assay trace --base HEAD~1 --pack ldap.json --witness replay.json --output evidence",
  },
  notes:
    "It reads commits, never the working tree.\n" +
    "Exit status: 0 nothing unguarded or undecided, 1 an unguarded operation or a failed budget, 2 bad input, " +
    "3 something is undecided or unread, 4 an instrument failed.",
  formats: ["sarif"],
  subcommands: [prePush, budget, review],
  flags(command) {
    command
      .option("--head <revision>", "the commit to judge", nonEmpty, "HEAD")
      .option("--base <revision>", "judge only what the difference from this commit affects", nonEmpty)
      .addOption(new Option("--all", "judge every operation").conflicts("base"));
    sharedFlags(command)
      .option("--output <folder>", "a new or empty folder, for a bundle", nonEmpty)
      .addOption(failOnOption());
  },
  permissions: (flags) => combine(sharedPermissions(flags), flags.output ? outputPermissions(flags.output) : {}),
  async run(flags, host) {
    const started = host.clock.monotonic();
    requireScope(flags);
    const { trace } = await import("../lib/detect/job.ts");
    const { statusOf } = await import("../lib/detect/summary.ts");
    const { blocks } = await import("../lib/measure/gates.ts");
    const { describeReply, renderTrace } = await import("../lib/report/trace.ts");
    const { report, timing, gate } = await trace(host, flags, started);
    host.stdout(renderTrace(report, flags, host.paint));
    for (const line of describeReply(report, timing, gate)) host.note(line);
    // Last, so that a folder that cannot be written costs the hook no verdict.
    if (flags.record) (await import("../lib/detect/records.ts")).recordTiming(host.files, flags.record, timing);
    return worstStatus([statusOf(report, flags.failOn), gate && blocks(gate) ? Exit.finding : Exit.clean]);
  },
});
