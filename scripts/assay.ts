/** The `assay` command: every script under one name. */
import { defineScript, main } from "../lib/host/script.ts";
import { VERSION } from "../lib/version.ts";
import admit from "./admit.ts";
import affected from "./affected.ts";
import authority from "./authority.ts";
import bench from "./bench.ts";
import ci from "./ci.ts";
import determinism from "./determinism.ts";
import prTests from "./pr-tests.ts";
import reach from "./reach.ts";
import seal from "./seal.ts";
import select from "./select.ts";
import trace from "./trace.ts";
import verify from "./verify.ts";

const assay = defineScript({
  name: "assay",
  description: "Evidence for the claim that something may be skipped, and a benchmark for any tool that makes it.",
  subcommands: [reach, determinism, trace, admit, affected, select, prTests, bench, verify, seal, authority, ci],
});

await main(assay, VERSION);
