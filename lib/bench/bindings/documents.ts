/** What is recorded of a build and a binding, and the raw capture from which a peer can be replayed. */
import { z } from "zod";
import { Digest } from "../../evidence/digest.ts";
import { Count } from "../../measure/count.ts";
import { Ending } from "../../measure/runtime.ts";

export const RAW_CAPTURE_SCHEMA = "assay.raw-capture/v1";

export const BuildRecord = z.object({
  command: z.array(z.string()),
  /** Of the project's files that the build was given. */
  source: Digest,
  /** Of every file that it made or changed, and how many those were. */
  outputs: Digest,
  outputCount: Count,
});
export type BuildRecord = z.infer<typeof BuildRecord>;

export const BindingIdentity = z.object({
  /** Covers the project's files, the build's recipe and the `programs` that it did not make; for a replay, the capture. */
  analyzer: Digest,
  /** Covers the binding's command, grants and limits. */
  configuration: Digest,
  /** Each file that its command or its grants name. */
  programs: z.record(z.string(), Digest),
  replayed: z.boolean(),
});
export type BindingIdentity = z.infer<typeof BindingIdentity>;

export const RawReply = z.object({
  /** The question: the fixture's digest and the sink as it was asked. */
  fixture: Digest,
  sink: z.string(),
  ending: Ending.default({ kind: "exited", code: 0 }),
  reply: z.string(),
  stderr: z.string().default(""),
});
export type RawReply = z.infer<typeof RawReply>;

export const RawCapture = z.object({
  schema: z.literal(RAW_CAPTURE_SCHEMA),
  /** Folders of the machine that it ran on, each with the placeholder that stands for it in what is published. */
  places: z.record(z.string(), z.string()).default({}),
  replies: z.array(RawReply),
});
export type RawCapture = z.infer<typeof RawCapture>;
