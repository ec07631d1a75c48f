/** The `assay` command: every script under one name. */
import { defineScript, main } from "../lib/host/script.ts";
import { VERSION } from "../lib/version.ts";
import bench from "./bench.ts";
import reach from "./reach.ts";

const assay = defineScript({
  name: "assay",
  description: "Evidence for the claim that something may be skipped, and a benchmark for any tool that makes it.",
  subcommands: [reach, bench],
});

await main(assay, VERSION);
