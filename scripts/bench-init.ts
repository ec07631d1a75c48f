/** `assay bench init`: starts a benchmark for any analyzer. */
import { join } from "node:path";
import { PROJECT_FILE } from "../lib/bench/project-file.ts";
import { realPath } from "../lib/host/paths.ts";
import { defineScript, Exit } from "../lib/host/script.ts";

export default defineScript<{ folder: string; allSamples?: true }>({
  name: "init",
  description: "Write an assay.toml and a corpus with a first sample.",
  examples: {
    "Start with one sample": "assay bench init my-benchmark",
    "Start here, with the whole starter corpus": "assay bench init --all-samples",
  },
  flags: (command) =>
    command.argument("[folder]", "where to write them", ".").option("--all-samples", "copy the whole starter corpus"),
  permissions: ({ folder }) => ({ read: [join(folder, PROJECT_FILE)], write: [`${folder}/`] }),
  async run({ folder, allSamples = false, format }, host) {
    const { initProject } = await import("../lib/bench/init.ts");
    const { corpusFiles } = await import("./corpus-files.ts");
    const { renderInit } = await import("../lib/report/lifecycle.ts");
    host.stdout(renderInit(await initProject(host.files, realPath(folder), corpusFiles(), allSamples), format));
    return Exit.clean;
  },
});
