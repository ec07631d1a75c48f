/** Every script under one name. */
import { defineScript, type Script } from "../lib/host/script.ts";
import admit from "./admit.ts";
import affected from "./affected.ts";
import authority from "./authority.ts";
import bench from "./bench.ts";
import ci from "./ci.ts";
import completion from "./completion.ts";
import determinism from "./determinism.ts";
import prTests from "./pr-tests.ts";
import reach from "./reach.ts";
import report from "./report.ts";
import seal from "./seal.ts";
import select from "./select.ts";
import trace from "./trace.ts";
import verify from "./verify.ts";

export const assay: Script = defineScript({
  name: "assay",
  description: "Evidence for the claim that something may be skipped, and a benchmark for any tool that makes it.",
  examples: {
    "Start here: score Assay's own analyzer, which needs no input": "assay bench",
    "Can a vulnerable function run in this program?": "assay reach /usr/bin/curl --sink inflateGetHeader",
    "Does this branch add an unguarded operation?": 'assay trace --base "$(git merge-base main HEAD)"',
    "Which tests may this branch skip?": 'assay affected --base "$(git merge-base main HEAD)"',
    "Does someone's published result hold?": "assay verify BUNDLE",
  },
  notes:
    "Each command has its own --help, with examples.\n" +
    "Exit status: 0 clean, 1 a finding or a failed gate, 2 bad usage or input, 3 undecided, 4 an instrument failed or evidence was refused.",
  subcommands: [
    reach,
    determinism,
    trace,
    admit,
    affected,
    select,
    prTests,
    bench,
    verify,
    report,
    seal,
    authority,
    ci,
    completion(() => assay),
  ],
});
