/** `assay affected`: which tests can a change break? */
import type { Command } from "commander";
import { GO_VARIABLES, goModuleCache, nodeModulesOf } from "../lib/host/dependency-folders.ts";
import { findCheckout, gitPermissions } from "../lib/host/git-layout.ts";
import { combine, type Permissions } from "../lib/host/grants.ts";
import type { Host } from "../lib/host/host.ts";
import { collect, defineScript, Exit, type ExitStatus, type Invoked, nonEmpty } from "../lib/host/script.ts";

interface Flags {
  root: string;
  base: string;
  assumeReads?: string[];
}

export default defineScript<Flags>({
  name: "affected",
  description: "Say which tests a change can break, and which it provably cannot.",
  examples: {
    "Which tests can this branch break?": 'assay affected --base "$(git merge-base origin/main HEAD)"',
    "The same for one folder, given that express reads no file of the project":
      "assay affected --root web --base HEAD~1 --assume-reads express= --format json",
  },
  notes: "It compares the working tree with the base, runs nothing, and exits 0 whatever it selects.",
  flags: (command: Command): Command =>
    command
      .requiredOption("--base <revision>", "the commit at which the tests pass", nonEmpty)
      .option("--root <folder>", "the folder that the tests are run from", nonEmpty, ".")
      .option(
        "--assume-reads <who=path>",
        "declare what a file, folder or dependency reads by computed paths (repeatable)",
        collect,
      ),
  permissions({ root }: Flags): Permissions {
    const { top = root } = findCheckout(root) ?? {};
    // A compiled executable unpacks its parser into the temporary folder.
    const own = {
      read: [goModuleCache() ?? [], nodeModulesOf(root), nodeModulesOf(top)].flat(),
      env: GO_VARIABLES,
      temp: true,
    };
    return combine(gitPermissions(top), own);
  },
  async run({ root, base, assumeReads = [], format }: Invoked<Flags>, host: Host): Promise<ExitStatus> {
    const job = await import("../lib/selection/affected.ts");
    const { renderPlan } = await import("../lib/report/affected.ts");
    host.stdout(
      renderPlan(
        await job.affected(host, { root, base, assumeReads, moduleCache: goModuleCache() }),
        format,
        host.paint,
      ),
    );
    return Exit.clean;
  },
});
