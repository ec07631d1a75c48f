/**
 * Runs a fitted component. It is handed its training examples on every run, so that Assay decides what is held out,
 * and the changes to judge in the order of their digests, so that their order tells it nothing.
 * It runs in a copy of its files. Blind to whatever was learned beforehand and written into those.
 */
import { basename, join } from "node:path";
import { z } from "zod";
import { AssayError } from "../../error.ts";
import { digestJson } from "../../evidence/digest.ts";
import { parseDocument } from "../../evidence/document.ts";
import { describeEnding } from "../../host/supervisor.ts";
import { acquire } from "../acquire.ts";
import { Answer, type Trial } from "./documents.ts";
import type { Component } from "./manifest.ts";
import type { PlannedTrial } from "./plan.ts";
import type { Located, Workspace } from "./workspace.ts";

const REQUEST_SCHEMA = "assay.fitted-request/v1";
const BOUNDS = { timeoutMs: 600_000, maxStdoutBytes: 2 ** 26, maxStderrBytes: 2 ** 24 };
const SHOWN_LOG_BYTES = 2000;

/** The files that differ, as the core would be given them. Null is a file that is not there. */
async function filesOf(workspace: Workspace, row: Located, before: string | undefined, after: string) {
  const { head, base } = await acquire(workspace.open(row), after, before);
  const text = (bytes?: Uint8Array): string | null => (bytes ? new TextDecoder().decode(bytes) : null);
  return [...new Set([...head.snapshot.keys(), ...(base?.snapshot.keys() ?? [])])]
    .filter((path) => head.snapshot.get(path) !== base?.snapshot.get(path))
    .sort()
    .map((path) => ({ path, before: text(base?.snapshot.get(path)), after: text(head.snapshot.get(path)) }));
}

function ask(workspace: Workspace, { command: [program, ...args], files }: Component, request: string) {
  const { host } = workspace;
  return host.files.withTemporaryFolder((folder) => {
    for (const file of files)
      host.files.write(join(folder, file), workspace.read(file), { executable: true, scratch: true });
    return host.run({
      command: [program, ...args],
      env: { HOME: folder, TMPDIR: folder },
      cwd: folder,
      stdin: request,
      ...BOUNDS,
      permissions: { read: [folder], write: [folder] },
    });
  });
}

export async function runTrial(workspace: Workspace, component: Component, planned: PlannedTrial): Promise<Trial> {
  const training = [];
  for (const example of planned.training) {
    const files = await filesOf(workspace, example, example.before.commit, example.after.commit);
    training.push({ files, verdict: example.verdict });
  }
  const questions = [];
  for (const question of planned.questions) {
    const files = await filesOf(workspace, question, question.base, question.head);
    questions.push({ files, digest: digestJson(files) });
  }
  const asked = new Map(
    questions.toSorted((a, b) => (a.digest < b.digest ? -1 : 1)).map(({ digest, files }) => [digest, { files }]),
  );
  const request = JSON.stringify({ schema: REQUEST_SCHEMA, training, changes: [...asked.values()] });
  const { ending, stdout, stderr, confined } = await ask(workspace, component, request);

  const trial = { component: component.name, heldOut: planned.heldOut, confined };
  if (ending.kind !== "exited" || ending.code !== 0) {
    workspace.host.stderr(stderr.subarray(-SHOWN_LOG_BYTES));
    const message = `${basename(component.command[0])} ${describeEnding(ending)}`;
    return { ...trial, result: { status: "failed", message } };
  }
  try {
    const reply = parseDocument(z.object({ answers: z.array(Answer).length(asked.size) }), stdout, {
      name: "its reply",
    });
    const order = [...asked.keys()];
    const answers = questions.flatMap(({ digest }) => reply.answers[order.indexOf(digest)] ?? []);
    return { ...trial, result: { status: "answered", answers } };
  } catch (cause) {
    if (!(cause instanceof AssayError)) throw cause;
    return { ...trial, result: { status: "failed", message: cause.message } };
  }
}
