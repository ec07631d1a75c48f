/** `assay completion`: teaches a shell the commands, their flags and their choices. */
import { Argument } from "commander";
import type { Shell } from "../lib/host/completion.ts";
import { defineScript, Exit, programOf, type Script } from "../lib/host/script.ts";
import { VERSION } from "../lib/version.ts";

/** `root` is asked for late, since it holds this command. */
export default function completion(root: () => Script): Script {
  return defineScript<{ shell: Shell }>({
    name: "completion",
    description: "Print the script that completes Assay's commands in a shell.",
    examples: {
      "In ~/.bashrc": 'eval "$(assay completion bash)"',
      "In ~/.zshrc, after compinit": 'eval "$(assay completion zsh)"',
      "Once for fish, and again after an upgrade": "assay completion fish > ~/.config/fish/completions/assay.fish",
    },
    flags: (command) => command.addArgument(new Argument("<shell>", "the shell").choices(["bash", "zsh", "fish"])),
    permissions: () => ({}),
    async run({ shell, format }, host) {
      const { renderCompletion } = await import("../lib/host/completion.ts");
      host.stdout(renderCompletion(programOf(root(), VERSION), shell, format));
      return Exit.clean;
    },
  });
}
