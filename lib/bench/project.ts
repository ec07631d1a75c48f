/** `assay.toml`: a project's corpus, the analyzers to run on it, and what each of them may do. */
import { join } from "node:path";
import { z } from "zod";
import { COMMIT_ID } from "../commit-id.ts";
import { AssayError } from "../error.ts";
import { Digest } from "../evidence/digest.ts";
import { checkDocument, decodeText } from "../evidence/document.ts";
import type { FileView } from "../file-view.ts";
import { Identifier } from "./manifest.ts";
import { DEFAULT_BASELINE, PROJECT_FILE } from "./project-file.ts";

export const PROJECT_SCHEMA = "assay.project/v1";

export const Commit = z.string().regex(COMMIT_ID, "expected a full commit id in lower case");

const Text = z.string().min(1);
const Argv = z.tuple([Text], z.string(), { error: 'expected a list, such as ["./analyzer", "{target}"]' });

/** Relative paths start at the project's folder. */
const grants = {
  read: z.array(Text).default([]),
  run: z.array(Text).default([]),
  env: z.array(Text).default([]),
  net: z.boolean().default(false),
};

const seconds = (fallback: number) => z.number().positive().max(86_400).default(fallback);

const Build = z.strictObject({ command: Argv, timeout: seconds(1800), ...grants });
export type Build = z.infer<typeof Build>;

/** One way to invoke an analyzer. With neither `command` nor `replay`, it must be `builtin`: this Assay's own `reach`. */
const Binding = z
  .strictObject({
    name: Identifier,
    /** Bindings of one analyzer share this name. By default each is its own. */
    analyzer: Identifier.optional(),
    /** A peer is measured and shown, and decides nothing. */
    peer: z.boolean().default(false),
    /** All of the corpus's, by default. */
    cohorts: z.array(Identifier).min(1).optional(),
    builtin: z.literal(true).optional(),
    command: Argv.optional(),
    /** A pinned raw capture, in place of running the command. */
    replay: z.strictObject({ file: Text, digest: Digest }).optional(),
    format: z.enum(["json", "sarif", "osv-scanner", "semgrep"]).default("json"),
    /** The exit statuses after which its reply counts. */
    exits: z.array(z.int()).default([0, 1, 3]),
    timeout: seconds(60),
    ...grants,
  })
  .superRefine(({ builtin, command, replay, peer }, context) => {
    const refuse = (message: string): void => context.addIssue({ code: "custom", message });
    if (builtin ? command || replay : !command && !replay)
      refuse("give either builtin = true, or a command or a replay");
    if (replay && !peer) refuse("only a peer may be replayed");
  });
export type Binding = z.infer<typeof Binding>;

/** Lets one cell change from what one baseline recorded, so that a soundness fix can land. */
export const Exception = z.strictObject({
  /** `SAMPLE/SINK@BINDING`. */
  cell: Text,
  /** What the scorecard prints for the change. It covers the baseline, the cell's inputs and its new answer. */
  digest: Digest,
  reason: z.string().trim().min(1),
});
export type Exception = z.infer<typeof Exception>;

export const Settings = z
  .strictObject({
    schema: z.literal(PROJECT_SCHEMA),
    corpus: Text,
    /** Measure only these of its cohorts. Those that the baseline requires are still required. */
    cohorts: z.array(Identifier).min(1).optional(),
    baseline: Text.default(DEFAULT_BASELINE),
    build: Build.optional(),
    binding: z.array(Binding).min(1),
    exception: z.array(Exception).default([]),
    /** For the audited routes only: the repository's name, and the revision whose behaviour the baseline measures. */
    authority: z.strictObject({ repository: Text.max(200), "baseline-revision": Commit }).optional(),
  })
  .superRefine(({ binding }, context) => {
    const refuse = (message: string): void => context.addIssue({ code: "custom", path: ["binding"], message });
    if (new Set(binding.map(({ name }) => name.toLowerCase())).size < binding.length)
      refuse("two bindings share a name");
    if (binding.every(({ peer }) => peer)) refuse("every binding is a peer, so there is nothing to judge");
  });
export type Settings = z.infer<typeof Settings>;

export interface Project {
  /** The real folder that holds `assay.toml`. */
  folder: string;
  settings: Settings;
}

export function parseSettings(bytes: Uint8Array, name: string): Settings {
  const text = decodeText(bytes, { name });
  let value: unknown;
  try {
    value = Bun.TOML.parse(text);
  } catch (cause) {
    throw new AssayError("malformed-document", {
      message: `${name} is not TOML: ${(cause as Error).message}`,
      hint: "Correct the file.",
      cause,
    });
  }
  return checkDocument(Settings, value, { name });
}

export function readProject(files: FileView, folder: string): Project {
  const path = join(folder, PROJECT_FILE);
  return { folder, settings: parseSettings(files.read(path), path) };
}
