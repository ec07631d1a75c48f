/** Runs, rows and qualifications as bundles, and the replays that derive each result from what was retained. */
import { type BundleContents, type BundleKind, type Documents, documentIn, refusal } from "../../evidence/bundle.ts";
import { digestJson } from "../../evidence/digest.ts";
import { formatDocument } from "../../evidence/document.ts";
import {
  Campaign,
  Corpus,
  Pair,
  Qualification,
  Row,
  RowExecution,
  Run,
  RunExecution,
  SCORING,
  type Step,
} from "./documents.ts";
import type { RawFiles } from "./outcome.ts";
import { qualificationOf } from "./qualification.ts";
import { rowOf, runOf } from "./results.ts";

export const EXECUTION_FILE = "execution.json";
export const ROW_FILE = "row.json";
export const QUALIFICATION_FILE = "qualification.json";

type Contents = Omit<BundleContents, "enforcement">;

const STEPS = ["plan", "selection", "test", "base", "head"] as const;

/** Both streams of each step that ran, and its report if it wrote one. */
function rawFilesIn(documents: Documents, steps: Partial<Record<(typeof STEPS)[number], Step | null>>): RawFiles {
  const raw = new Map<string, string>();
  for (const step of STEPS.filter((name) => steps[name])) {
    for (const name of [`${step}.stdout`, `${step}.stderr`, `${step}.report`]) {
      const bytes = documents.get(name);
      if (bytes) raw.set(name, Buffer.from(bytes).toString());
      else if (!name.endsWith(".report")) throw refusal("file-missing", `the bundle has no ${name}`);
    }
  }
  return raw;
}

export function runContents(execution: RunExecution, raw: RawFiles, run = runOf(execution, raw)): Contents {
  const { identity, event, qualification } = execution;
  return {
    kind: runBundle.kind,
    scoring: SCORING,
    inputs: { identity: digestJson(identity), event: digestJson(event), ...(qualification && { qualification }) },
    documents: new Map([
      ...raw,
      [EXECUTION_FILE, formatDocument(RunExecution, execution)],
      ["run.json", formatDocument(Run, run)],
    ]),
  };
}

export function rowInputs({ identity, corpus, pair }: Pick<RowExecution, "identity" | "corpus" | "pair">) {
  return { identity: digestJson(identity), corpus, pair: digestJson(pair) };
}

export function rowContents(execution: RowExecution, raw: RawFiles, row = rowOf(execution, raw)): Contents {
  return {
    kind: rowBundle.kind,
    scoring: SCORING,
    inputs: rowInputs(execution),
    documents: new Map([
      ...raw,
      [EXECUTION_FILE, formatDocument(RowExecution, execution)],
      [ROW_FILE, formatDocument(Row, row)],
    ]),
  };
}

export function qualificationContents(corpus: Corpus, campaign: Campaign): Contents {
  return {
    kind: qualificationBundle.kind,
    scoring: SCORING,
    inputs: { identity: digestJson(corpus.identity), corpus: digestJson(corpus) },
    documents: new Map([
      ["corpus.json", formatDocument(Corpus, corpus)],
      ["campaign.json", formatDocument(Campaign, campaign)],
      [QUALIFICATION_FILE, formatDocument(Qualification, qualificationOf(corpus, campaign))],
    ]),
  };
}

export const runBundle: BundleKind = {
  kind: "pr-tests-run",
  scoring: [SCORING],
  replay(documents) {
    const execution = documentIn(documents, EXECUTION_FILE, RunExecution);
    return runContents(execution, rawFilesIn(documents, execution));
  },
};

export const rowBundle: BundleKind = {
  kind: "pr-tests-row",
  scoring: [SCORING],
  replay(documents) {
    const execution = documentIn(documents, EXECUTION_FILE, RowExecution);
    return rowContents(execution, rawFilesIn(documents, execution));
  },
};

export const qualificationBundle: BundleKind = {
  kind: "pr-tests-qualification",
  scoring: [SCORING],
  replay(documents) {
    const corpus = documentIn(documents, "corpus.json", Corpus);
    const campaign = documentIn(documents, "campaign.json", Campaign);
    let previous = 0;
    for (const { result } of campaign.rows) {
      if (result.row <= previous || !Bun.deepEquals(Pair.parse(result), corpus.rows[result.row - 1]))
        throw refusal("replay-mismatch", `row ${result.row} is repeated, or is not the corpus's`);
      previous = result.row;
    }
    return qualificationContents(corpus, campaign);
  },
};
