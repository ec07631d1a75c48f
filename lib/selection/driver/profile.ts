/** A profile: the test command, its bounds, and the evidence that narrowing needs. It is part of the identity. */
import { z } from "zod";
import { AssayError } from "../../error.ts";
import { parseDocument } from "../../evidence/document.ts";
import type { FileView } from "../../file-view.ts";
import { DEFAULT_PROFILE, isBuiltIn, PROFILE_NAMES, RUNNER_NAMES } from "./request.ts";

export const PROFILE_SCHEMA = "assay.pr-tests.profile/v1";

/** Variables that keep tests within the runtime folder, on the pinned toolchain, and off the network. */
const OWNED = /^(PATH|HOME|TMPDIR|CC|CXX|GO(CACHE|CACHEPROG|ENV|MODCACHE|PROXY|ROOT|SUMDB|TMPDIR|TOOLCHAIN|WORK))$/;

const Variable = z
  .string()
  .regex(/^[A-Za-z_]\w*$/)
  .refine((name) => !OWNED.test(name), { error: "the driver sets this variable" });

/** A profile may lower a bound, and never raise it. */
const atMost = (limit: number) => z.int().positive().max(limit).default(limit);

export const Profile = z.strictObject({
  schema: z.literal(PROFILE_SCHEMA),
  runner: z.enum(RUNNER_NAMES),
  /** Flags for the runner. The driver adds those for its report, and the units. */
  arguments: z.array(z.string().min(1)).default([]),
  environment: z.record(Variable, z.string()).default({}),
  /** Whether tests may open sockets, loopback included. */
  network: z.boolean().default(true),
  timeoutSeconds: atMost(70 * 60),
  maxStdoutBytes: atMost(128 * 2 ** 20),
  maxStderrBytes: atMost(8 * 2 ** 20),
  /** The planner's `--assume-reads`. */
  assumeReads: z.array(z.string().regex(/^[^-=][^=]*=/, "expected WHO=PATH")).default([]),
  policy: z
    .strictObject({ rows: z.int().positive().default(200), informative: z.int().nonnegative().default(30) })
    .prefault({}),
});
export type Profile = z.infer<typeof Profile>;

const ARGUMENTS: Record<string, string[]> = {
  [DEFAULT_PROFILE]: ["-p", "1", "-count=1", "-race", "-timeout", "50m"],
  go: ["-count=1", "-timeout", "50m"],
  bun: ["--isolate"],
};

/** A built-in profile by its name, or else a file. */
export function loadProfile(files: FileView, name: string = DEFAULT_PROFILE): Profile {
  if (!isBuiltIn(name) && !files.kind(name)) {
    throw new AssayError("file-missing", {
      message: `${name} is neither a built-in profile nor a file`,
      hint: `Choose from ${PROFILE_NAMES.join(", ")}, or check the path.`,
    });
  }
  if (!isBuiltIn(name)) return parseDocument(Profile, files.read(name), { name });
  const runner = name === DEFAULT_PROFILE ? "go" : name;
  return Profile.parse({ schema: PROFILE_SCHEMA, runner, arguments: ARGUMENTS[name] });
}
