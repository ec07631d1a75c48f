/** A repository with the example's change, and `assay trace` inside the test's own process. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { trace } from "../../lib/detect/job.ts";
import { tracePermissions } from "../../lib/detect/request.ts";
import { combine } from "../../lib/host/grants.ts";
import { createHost } from "../../lib/host/host.ts";
import { outputPermissions } from "../../lib/host/output-folder.ts";
import { ROOT } from "../support/assay.ts";
import { scratchRepository } from "../support/repository.ts";

export const example = (name: string): string => join(ROOT, "examples/trace", name);

export const SAFE = readFileSync(example("reports.base.js"), "utf8");
export const UNSAFE = readFileSync(example("reports.head.js"), "utf8");

/** The parameter passes through a package of which nothing is known. */
export const UNSURE = UNSAFE.replace("req.query.folder", 'require("tidy-names").tidy(req.query.folder)');

export const PACK = {
  schema: "assay.fact-pack/v1",
  family: "ldap-injection",
  cwe: "CWE-90",
  title: "Input in a directory filter",
  authority: "directory",
  operations: [{ calls: ["directory.search"] }],
};

/** `HEAD~1` is safe, and `HEAD` has these files. */
export function changed(files: Record<string, string | Uint8Array> = { "reports.js": UNSAFE }) {
  const repository = scratchRepository({ "reports.js": SAFE });
  repository.commit(files);
  return repository;
}

type Request = Parameters<typeof trace>[1];

export function traced(repo: string, options: Partial<Request> = {}) {
  const request = { repo, head: "HEAD", base: "HEAD~1", family: ["command-injection"], ...options };
  const host = createHost(combine(tracePermissions(request), request.output ? outputPermissions(request.output) : {}));
  return trace({ ...host, progress() {} }, request, host.clock.monotonic());
}
