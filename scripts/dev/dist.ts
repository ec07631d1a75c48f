/** `make dist`: compiles each executable, then moves it into `dist/` in one step, so that none is ever half written. */
import { mkdirSync, mkdtempSync, renameSync } from "node:fs";
import { join } from "node:path";
import { removeTree } from "../../lib/host/files.ts";
import { findCheckout, gitPermissions, openRepository } from "../../lib/host/git.ts";
import { createHost } from "../../lib/host/host.ts";
import { writeStderr } from "../../lib/host/output.ts";
import { plugins } from "./plugins.ts";

const ROOT = join(import.meta.dir, "../..");

/** Each executable's name, and the script that it starts in. */
const EXECUTABLES = Object.fromEntries(
  ["assay", "assay-authority", "assay-pr-tests", "assay-affected", "assay-select"].map((name) => [
    name,
    `scripts/${name}.ts`,
  ]),
);

/** Bun's type declarations do not list this option yet. */
const AHEAD_OF_TIME = { aot: true };

/**
 * The executable is machine code, so a short run spends nothing on warming up.
 * It reads no configuration from its working directory.
 */
export async function compile(entry: string, outfile: string, commit: string | null = null): Promise<void> {
  await Bun.build({
    entrypoints: [entry],
    define: { ASSAY_SOURCE_COMMIT: JSON.stringify(commit) },
    format: "esm",
    plugins: plugins(),
    // Keeps what is imported dynamically out of start-up.
    splitting: true,
    minify: { syntax: true, whitespace: true },
    sourcemap: "linked",
    compile: {
      outfile,
      ...AHEAD_OF_TIME,
      autoloadBunfig: false,
      autoloadDotenv: false,
      autoloadPackageJson: false,
      autoloadTsconfig: false,
    },
  });
}

/** Null unless the source is exactly one commit. */
async function sourceCommit(): Promise<string | null> {
  if (findCheckout(ROOT)?.top !== ROOT) return null;
  const repository = openRepository(createHost(gitPermissions(ROOT)), ROOT);
  return (await repository.isDirty()) ? null : ((await repository.head())?.commit ?? null);
}

if (import.meta.main) {
  const commit = await sourceCommit();
  const dist = join(ROOT, "dist");
  mkdirSync(dist, { recursive: true });
  const staging = mkdtempSync(join(dist, ".staging-"));
  try {
    for (const [name, entry] of Object.entries(EXECUTABLES)) {
      await compile(join(ROOT, entry), join(staging, name), commit);
      renameSync(join(staging, name), join(dist, name));
      writeStderr(`built dist/${name}\n`);
    }
  } finally {
    removeTree(staging);
  }
}
