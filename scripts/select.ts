/** `assay select`: audits a plan, and prints the units to run. */
import { findCheckout, gitPermissions } from "../lib/host/git-layout.ts";
import { combine } from "../lib/host/grants.ts";
import { defineScript, Exit, nonEmpty } from "../lib/host/script.ts";

export default defineScript<{ root: string; base: string; plan: string }>({
  name: "select",
  description: "Audit a plan of `assay affected`, and print the units to run.",
  examples: {
    "Plan, and then audit the plan":
      "assay affected --base main --format json > ../plan.json\nassay select --base main --plan ../plan.json",
  },
  notes: "Exit status: 0 the plan holds, 2 bad input, 4 the plan is refused.",
  flags: (command) =>
    command
      .requiredOption("--plan <file>", "the plan, as JSON", nonEmpty)
      .requiredOption("--base <revision>", "the commit that the plan must compare with", nonEmpty)
      .option("--root <folder>", "the folder that was planned", nonEmpty, "."),
  permissions: ({ root, plan }) => combine({ read: [plan] }, gitPermissions(findCheckout(root)?.top ?? root)),
  async run(request, host) {
    const { select } = await import("../lib/selection/audit.ts");
    const { renderSelection } = await import("../lib/report/selection.ts");
    const selection = await select(host, request);
    for (const { message } of selection.reasons) host.note(`Every unit is selected: ${message}`);
    host.stdout(renderSelection(selection, request.format));
    return Exit.clean;
  },
});
