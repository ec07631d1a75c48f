/** `assay trace pre-push`: git's pre-push hook. */
import { Option } from "commander";
import type { StopOn } from "../lib/detect/push.ts";
import { combine } from "../lib/host/grants.ts";
import { ownProgram } from "../lib/host/machine.ts";
import { defineScript } from "../lib/host/script.ts";
import { duration } from "./numbers.ts";
import { passedOn, type SharedFlags, sharedFlags, sharedPermissions } from "./trace-flags.ts";

interface Flags extends SharedFlags {
  remote: string;
  deadline: number;
  stopOn: StopOn;
  allowRead?: string[];
}

export default defineScript<Flags>({
  name: "pre-push",
  description: "Trace each ref that git is about to push, within a deadline.",
  examples: {
    "In .git/hooks/pre-push, after #!/bin/sh": 'exec assay trace pre-push --deadline 10000 -- "$@"',
  },
  notes: "A ref that misses the deadline is reported as unchecked. By default only a blocking verdict stops the push.",
  flags: (command) =>
    sharedFlags(command)
      .argument("[remote]", "the remote's name, as git passes it", "origin")
      .argument("[url]", "its address, which is not used")
      .requiredOption("--deadline <ms>", "for the whole push", duration)
      .addOption(
        new Option("--stop-on <level>", "what stops the push")
          .choices(["blocking", "finding", "undecided"])
          .default("blocking"),
      ),
  permissions: (flags) => combine(sharedPermissions(flags), { run: [ownProgram()[0]], env: ["PATH"] }),
  async run(flags, host) {
    const deadlineMs = host.clock.monotonic() + flags.deadline;
    const { pushStatus, tracePush } = await import("../lib/detect/push.ts");
    const { renderPush } = await import("../lib/report/trace.ts");
    const { repo, remote, stopOn, allowRead = [] } = flags;
    const passed = [...passedOn(flags), ...allowRead.map((path) => `--allow-read=${path}`)];
    const push = await tracePush(host, { repo, remote, updates: await Bun.stdin.text(), deadlineMs, flags: passed });
    host.stdout(renderPush(push, flags, host.paint));
    return pushStatus(push, stopOn);
  },
});
