// Written by `make package`, from the TypeScript in npm/ and lib/.
import nodeCrypto from "node:crypto";

// npm/index.ts
import { spawn } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";
import { text } from "node:stream/consumers";

// lib/error.ts
class AssayError extends Error {
  name = "AssayError";
  code;
  hint;
  fault;
  constructor(code, { message, hint, fault = "input", cause }) {
    super(message, { cause });
    this.code = code;
    this.hint = hint;
    this.fault = fault;
  }
}

// lib/evidence/document.ts
const SHOWN_ISSUES = 3;
const MAX_DOCUMENT_BYTES = 2 ** 29;
const MAX_DOCUMENT_VALUES = 2 ** 24;
const FULLY_CHECKED_VALUES = 2 ** 16;
const UTF8 = new TextDecoder("utf-8", { fatal: true });
const [QUOTE, BACKSLASH, COMMA, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\,[]{}');
function checkDocument(schema, value, origin, context) {
  const result = schema.safeParse(value, context);
  if (result.success)
    return result.data;
  const { issues } = result.error;
  const shown = issues.slice(0, SHOWN_ISSUES).map(({ path, message }) => path.length ? `${path.join(".")}: ${message}` : message);
  const more = issues.length > SHOWN_ISSUES ? ` (and ${issues.length - SHOWN_ISSUES} more)` : "";
  throw new AssayError("invalid-document", {
    message: `${origin.name} does not fit its format: ${shown.join("; ")}${more}`,
    hint: issues.some(({ path }) => path[0] === "schema") ? "Check that it is the right kind of file, and that no later version of Assay wrote it." : "Correct the named fields.",
    fault: origin.fault,
    cause: result.error
  });
}

// lib/host/status.ts
const Exit = {
  clean: 0,
  finding: 1,
  usage: 2,
  undecided: 3,
  instrument: 4
};
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"];
const PRECEDENCE = [Exit.usage, Exit.instrument, Exit.finding, Exit.undecided];

// lib/trace/trace.ts
import { z as z3 } from "zod";

// lib/evidence/digest.ts
import { z } from "zod";

// lib/evidence/canonical.ts
import canonicalize from "canonicalize";
function canonicalJson(value) {
  try {
    const text = canonicalize(value);
    if (text === undefined)
      throw new TypeError(`${typeof value} is not a JSON value`);
    return text;
  } catch (cause) {
    throw new AssayError("not-canonical", {
      message: `a value has no canonical JSON form: ${cause.message}`,
      hint: "Use only finite numbers and well-formed Unicode text.",
      cause
    });
  }
}

// lib/evidence/digest.ts
const Digest = z.string().regex(/^sha256:[0-9a-f]{64}$/, "expected sha256: and 64 lower-case hexadecimal digits");
function digestBytes(bytes) {
  return `sha256:${nodeCrypto.hash("sha256", bytes, "hex")}`;
}
function digestJson(value) {
  return digestBytes(canonicalJson(value));
}

// lib/trace/vocabulary.ts
import { z as z2 } from "zod";
const Judgment = z2.enum(["unguarded", "discharged", "indeterminate"]);
const Outcome = z2.enum(["reachable", "conditionally_reachable", "present_unreached", "absent", "no_analysis"]);
const Coverage = z2.enum(["complete", "partial", "unavailable"]);
function suppresses(outcome) {
  return outcome === "present_unreached" || outcome === "absent";
}
const Reason = z2.object({ code: z2.string().min(1), message: z2.string() });
const Assumption = Reason;

// lib/trace/trace.ts
const TRACE_SCHEMA = "assay.trace/v1";
const Address = z3.string().regex(/^0x[0-9a-f]+$/);
const inObject = { object: z3.string(), address: Address };
const inFile = { file: z3.string(), line: z3.int().positive() };
function located(fields) {
  return z3.union([
    z3.object({ ...fields, ...inObject, ...inFile }),
    z3.object({ ...fields, ...inObject }),
    z3.object({ ...fields, ...inFile })
  ]);
}
const Entry = located({ kind: z3.string(), function: z3.string() });
const Hop = located({
  function: z3.string(),
  symbol: z3.string().optional(),
  target: z3.enum(["complete", "incomplete", "unresolved"]),
  via: z3.string(),
  site: z3.string().optional(),
  data: z3.literal(true).optional()
});
const Witness = z3.object({
  kind: z3.string(),
  provenance: z3.string(),
  relation: z3.enum(["must", "may", "no", "unknown"])
});
const Guard = z3.object({
  kind: z3.string(),
  effect: z3.enum(["throws", "returns", "exits", "branches", "constrains", "value-only"]),
  source: z3.string().optional(),
  ...z3.object({ function: z3.string(), ...inObject, ...inFile }).partial().shape
});
const envelope = {
  schema: z3.literal(TRACE_SCHEMA),
  judgment: Judgment,
  entry: Entry.nullable(),
  hops: z3.array(Hop),
  witnesses: z3.array(Witness),
  guards: z3.array(Guard),
  reasons: z3.array(Reason),
  assumptions: z3.array(Assumption).optional()
};
const Reach = z3.object({
  ...envelope,
  job: z3.literal("reach"),
  operation: z3.object({ kind: z3.literal("execute"), resource: z3.string(), authority: z3.literal("process") }),
  digests: z3.object({ analyzer: Digest, facts: Digest, configuration: Digest, target: Digest, input: Digest })
});
const Affected = z3.object({
  ...envelope,
  job: z3.literal("affected"),
  operation: z3.object({ kind: z3.literal("test"), resource: z3.string(), authority: z3.literal("process") }),
  digests: z3.object({ analyzer: Digest, facts: Digest, configuration: Digest, input: Digest })
});
const DetectionDigests = z3.object({
  analyzer: Digest,
  facts: Digest,
  acquisition: Digest,
  configuration: Digest,
  population: Digest,
  input: Digest
});
const Detection = z3.object({
  ...envelope,
  job: z3.literal("trace"),
  operation: z3.object({ kind: z3.string(), resource: z3.string(), authority: z3.string() }),
  packs: z3.array(z3.object({ digest: Digest, reviewed: z3.boolean() })),
  digests: DetectionDigests
});
function checked(variant) {
  return variant.refine((trace) => trace.judgment === "discharged" === (trace.assumptions !== undefined), {
    error: "a discharged trace, and no other, lists its assumptions"
  }).refine((trace) => trace.judgment !== "indeterminate" || trace.reasons.length > 0, {
    error: "an indeterminate trace names its reasons"
  }).refine(({ judgment, hops }) => judgment !== "unguarded" || hops.length > 0 && hops.every((hop) => hop.target === "complete"), {
    error: "an unguarded trace is a path of exact hops"
  });
}
const ReachTrace = checked(Reach);
const AffectedTrace = checked(Affected);
const DetectionTrace = checked(Detection);
const Trace = z3.discriminatedUnion("job", [ReachTrace, AffectedTrace, DetectionTrace]);

// npm/runtime.ts
import { existsSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { devNull } from "node:os";
import { dirname, join } from "node:path";
const modules = createRequire(import.meta.url);
const LEAST_RUNTIME_BYTES = 1 << 20;
function findBun() {
  const manifest = modules.resolve("bun/package.json");
  const platform = `${process.platform.replace("win32", "windows")}-${process.arch.replace("arm64", "aarch64")}`;
  const name = process.platform === "win32" ? "bun.exe" : "bun";
  const folders = createRequire(manifest).resolve.paths("@oven/bun") ?? [];
  const found = [
    join(dirname(manifest), "bin/bun.exe"),
    ...["", "-musl"].flatMap((libc) => folders.map((each) => join(each, `@oven/bun-${platform}${libc}/bin`, name)))
  ].find((path) => existsSync(path) && statSync(path).size >= LEAST_RUNTIME_BYTES);
  if (found)
    return found;
  throw new AssayError("no-runtime", {
    message: `npm has installed no Bun for ${platform}`,
    hint: "Install Assay again with its optional dependencies, or use a released executable.",
    fault: "instrument"
  });
}
function commandLine(args) {
  const root = dirname(modules.resolve("assay/package.json"));
  const options = ["--no-env-file", `--config=${devNull}`, "--no-install"];
  return [findBun(), [...options, join(root, "scripts/assay.ts"), ...args]];
}
// lib/evidence/signature.ts
import { createPublicKey } from "node:crypto";
import { hashes, Point, verify } from "@noble/ed25519";
import { sha512 } from "@noble/hashes/sha2.js";
hashes.sha512 = sha512;
const PUBLIC_KEY_BYTES = 32;
const SIGNATURE_BYTES = 64;
function verifySignature(signature, message, publicKey) {
  if (signature.length !== SIGNATURE_BYTES || publicKey.length !== PUBLIC_KEY_BYTES)
    return false;
  return verify(signature, message, publicKey, { zip215: false });
}
function parsePublicKey(pem, name) {
  const refuse = (what, cause) => new AssayError("not-a-public-key", {
    message: `${name} ${what}`,
    hint: "Give an Ed25519 public key in PEM, as `openssl pkey -in KEY -pubout` writes it.",
    cause
  });
  const text = new TextDecoder().decode(pem);
  if (text.includes("PRIVATE KEY"))
    throw refuse("is a private key, which Assay never loads");
  let key;
  try {
    key = createPublicKey(text).export({ format: "jwk" });
  } catch (cause) {
    throw refuse("is not a public key in PEM", cause);
  }
  if (key.crv !== "Ed25519")
    throw refuse("is not an Ed25519 key");
  return new Uint8Array(Buffer.from(key.x ?? "", "base64url"));
}
// npm/index.ts
function parseTrace(value) {
  return checkDocument(Trace, value, { name: "the trace" });
}
async function verifyBundle(folder, { keys = [] } = {}) {
  const args = ["verify", "--format=json", ...keys.map((key) => `--key=${resolve(key)}`), resolve(folder)];
  const child = spawn(...commandLine(args), { stdio: ["ignore", "pipe", "pipe"] });
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  if (status === Exit.clean)
    return JSON.parse(stdout);
  if (status === Exit.instrument && stdout !== "") {
    throw new AssayError("not-signed", {
      message: `${folder} has no seal by ${JSON.parse(stdout).missingSigners.join(", ")}`,
      hint: "Check that these are the publisher's keys.",
      fault: "instrument"
    });
  }
  const [, message = stderr, code = "verification-failed", hint = "Run `assay verify` on it."] = /^error: (.*) \[([a-z-]+)\]\n(.*)\n$/s.exec(stderr) ?? [];
  throw new AssayError(code, { message, hint, fault: status === Exit.usage ? "input" : "instrument" });
}
export {
  AssayError,
  canonicalJson,
  digestBytes,
  digestJson,
  parsePublicKey,
  parseTrace,
  suppresses,
  verifyBundle,
  verifySignature
};
