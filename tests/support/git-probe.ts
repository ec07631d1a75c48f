/** A script that reads a checkout with no grants but the git reader's own. */
import { gitPermissions, openRepository } from "../../lib/host/git.ts";
import { defineScript, Exit, main } from "../../lib/host/script.ts";

const probe = defineScript<{ top: string }>({
  name: "git-probe",
  description: "Prints a checkout's commit, whether it is dirty, and its committed `file`.",
  flags: (command) => command.argument("<top>"),
  permissions: ({ top }) => gitPermissions(top),
  async run({ top }, host) {
    const git = openRepository(host, top);
    const file = new TextDecoder().decode(await git.readFile("HEAD", "file"));
    host.stdout(JSON.stringify({ commit: (await git.head())?.commit, dirty: await git.isDirty(), file }));
    return Exit.clean;
  },
});

await main(probe, "0");
