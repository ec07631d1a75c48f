/**
 * The two ways in which another program adds to a trace. Each is asked about one operation at a time.
 * A witness runs in a fresh checkout of head and then of base, with the same question, and is not told which is which.
 * A judge runs in an empty folder, and its reply has no room for an operation, a judgment or a verdict.
 * A program that breaks has shown nothing: a crash at the base is not the defect's absence there.
 */
import { join } from "node:path";
import { z } from "zod";
import { AssayError } from "../error.ts";
import { type Digest, digestBytes, digestJson } from "../evidence/digest.ts";
import { formatDocument, parseDocument } from "../evidence/document.ts";
import { ownCheckout } from "../host/git-checkout.ts";
import { grantedEnvironment } from "../host/grants.ts";
import type { Host } from "../host/host.ts";
import { realPath } from "../host/paths.ts";
import { describeEnding } from "../host/supervisor.ts";
import { Leaning, type Observations, Operation, type Sighting, type TraceReport } from "./documents.ts";
import { accessOf, type ExtensionAccess, type TraceOptions } from "./request.ts";

const EXTENSION_SCHEMA = "assay.trace-extension/v1";
const QUESTION_SCHEMA = "assay.trace-question/v1";
const BOUNDS = { maxStdoutBytes: 2 ** 16, maxStderrBytes: 2 ** 20 };

const Words = z.array(z.string().min(1));

export const Declaration = z.strictObject({
  schema: z.literal(EXTENSION_SCHEMA),
  role: z.enum(["witness", "judge"]),
  name: z.string().min(1),
  command: Words.min(1),
  /** It is asked about these alone. */
  families: Words.min(1).optional(),
  /** For each run. */
  timeoutMs: z.int().positive(),
  read: Words.optional(),
  run: Words.optional(),
  env: Words.optional(),
  net: z.boolean().optional(),
});
type Declaration = z.infer<typeof Declaration>;

export const Question = z.object({
  schema: z.literal(QUESTION_SCHEMA),
  ...Operation.pick({ family: true, file: true, line: true, function: true, trace: true, source: true }).shape,
});

const WitnessReply = z.strictObject({ shown: z.boolean(), detail: z.string().default("") });
const JudgeReply = z.strictObject({ leaning: Leaning, rationale: z.string() });

interface Extension {
  declared: Declaration;
  access: ExtensionAccess;
  /** Covers the declaration and the scripts that it names. */
  digest: Digest;
}

export type Extensions = Record<Declaration["role"], Extension[]>;

function load({ files }: Host, file: string, role: Declaration["role"]): Extension {
  const declared = parseDocument(Declaration, files.read(realPath(file)), { name: file });
  if (declared.role !== role) {
    throw new AssayError("wrong-role", {
      message: `${file} declares a ${declared.role}, not a ${role}`,
      hint: `Give it with --${declared.role}.`,
    });
  }
  const access = accessOf(file, declared);
  const scripts = access.scripts
    .map((path) => realPath(path))
    .flatMap((path) => (files.kind(path) === "directory" ? [] : digestBytes(files.read(path))));
  return { declared, access, digest: digestJson({ declared, scripts }) };
}

export function loadExtensions(host: Host, options: Pick<TraceOptions, "witness" | "judge">): Extensions {
  const witness = (options.witness ?? []).map((file) => load(host, file, "witness"));
  const judge = (options.judge ?? []).map((file) => load(host, file, "judge"));
  const interested = judge.find(({ declared, access }) =>
    witness.some((each) => each.declared.name === declared.name || Bun.deepEquals(each.access.command, access.command)),
  );
  if (!interested) return { witness, judge };
  throw new AssayError("judge-is-witness", {
    message: `${JSON.stringify(interested.declared.name)} would both bring evidence for a claim and judge it`,
    hint: "Use a judge whose name and command are no witness's.",
  });
}

/** Its reply, or why there is none. It may write in `folder` alone, whose random name is kept out of both. */
async function ask<Reply extends z.ZodType>(
  host: Host,
  { declared, access }: Extension,
  operation: Operation,
  folder: string,
  reply: Reply,
): Promise<{ reply: z.output<Reply> } | { failure: string }> {
  const [program = "", ...args] = access.command;
  const { ending, stdout, stderr } = await host.run({
    command: [program, ...args],
    env: { ...grantedEnvironment({ ...host.grants, env: [...access.env] }), HOME: folder, TMPDIR: folder },
    cwd: folder,
    stdin: formatDocument(Question, { schema: QUESTION_SCHEMA, ...operation }),
    timeoutMs: declared.timeoutMs,
    ...BOUNDS,
    permissions: { read: [folder, ...access.read], write: [folder], run: access.run, net: access.net },
  });
  const portable = (text: string): string => text.replaceAll(folder, ".");
  if (ending.kind !== "exited" || ending.code !== 0) {
    for (const line of Buffer.from(stderr).toString().split("\n").filter(Boolean).slice(-10))
      host.note(`${declared.name}: ${line}`);
    return { failure: portable(`it ${describeEnding(ending)}`) };
  }
  try {
    const text = portable(Buffer.from(stdout).toString());
    return { reply: parseDocument(reply, Buffer.from(text), { name: "its reply" }) };
  } catch (error) {
    if (error instanceof AssayError) return { failure: error.message };
    throw error;
  }
}

function sight(host: Host, top: string, commit: string, witness: Extension, operation: Operation): Promise<Sighting> {
  return host.files.withTemporaryFolder(async (folder) => {
    const workTree = join(folder, "checkout");
    await ownCheckout(host, top, { workTree, gitFolder: join(folder, "git"), excluded: [] }).reset(commit);
    const answer = await ask(host, witness, operation, workTree, WitnessReply);
    if ("failure" in answer) return { outcome: "failed", detail: answer.failure };
    return { outcome: answer.reply.shown ? "shown" : "not-shown", detail: answer.reply.detail };
  });
}

/** `top` is the repository. Witnesses need a base; without one they are not run. */
export async function consult(
  host: Host,
  top: string,
  { operations, revisions }: TraceReport,
  extensions: Extensions,
): Promise<Pick<Observations, "demonstrations" | "opinions">> {
  const demonstrations: Observations["demonstrations"] = [];
  const opinions: Observations["opinions"] = [];
  for (const [finding, operation] of operations.entries()) {
    const concerned = ({ declared }: Extension): boolean => declared.families?.includes(operation.family) ?? true;
    const by = ({ declared, digest }: Extension) => ({ finding, name: declared.name, declaration: digest });
    for (const witness of extensions.witness.filter(concerned)) {
      if (operation.judgment === "discharged" || !revisions.base) break;
      const head = await sight(host, top, revisions.head.commit, witness, operation);
      const base = head.outcome === "shown" ? await sight(host, top, revisions.base.commit, witness, operation) : null;
      demonstrations.push({ ...by(witness), head, base });
    }
    for (const judge of operation.judgment === "indeterminate" ? extensions.judge.filter(concerned) : []) {
      const answer = await host.files.withTemporaryFolder((folder) => ask(host, judge, operation, folder, JudgeReply));
      const opinion = "reply" in answer ? answer.reply : ({ leaning: "failed", rationale: answer.failure } as const);
      opinions.push({ ...by(judge), ...opinion });
    }
  }
  return { demonstrations, opinions };
}
