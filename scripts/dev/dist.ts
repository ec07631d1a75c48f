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

const HOST = `${process.platform}-${process.arch}`;

/** Bun would otherwise download the other platform's runtime, and check it against nothing. */
function crossCompilation(target: string, modules: string): Bun.CompileBuildOptions {
  const runtime = join(
    modules,
    `@oven/bun-${target.replace("arm64", "aarch64")}/bin`,
    target.startsWith("windows") ? "bun.exe" : "bun",
  );
  return { target: `bun-${target}` as Bun.Build.CompileTarget, executablePath: runtime };
}

interface Build {
  commit?: string | null;
  /** Such as `windows-x64`. This machine, by default. */
  target?: string;
}

/**
 * For this machine the executable is machine code, so a short run spends nothing on warming up.
 * It reads no configuration from its working directory.
 */
export async function compile(entry: string, outfile: string, { commit, target }: Build = {}): Promise<void> {
  const platform = target?.replace("windows", "win32") ?? HOST;
  const modules = join(ROOT, platform === HOST ? "" : `out/runtimes/${target}`, "node_modules");
  await Bun.build({
    entrypoints: [entry],
    define: { ASSAY_SOURCE_COMMIT: JSON.stringify(commit ?? null) },
    format: "esm",
    plugins: plugins(platform, modules),
    bytecode: platform !== HOST,
    // Keeps what is imported dynamically out of start-up.
    splitting: true,
    minify: { syntax: true, whitespace: true },
    sourcemap: "linked",
    compile: {
      outfile,
      ...(platform === HOST ? AHEAD_OF_TIME : crossCompilation(target ?? "", modules)),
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
  const [target] = process.argv.slice(2);
  const commit = await sourceCommit();
  const folder = join("dist", target ?? "");
  const isWindows = target?.startsWith("windows");
  mkdirSync(join(ROOT, folder), { recursive: true });
  const staging = mkdtempSync(join(ROOT, folder, ".staging-"));
  try {
    for (const [name, entry] of Object.entries(EXECUTABLES)) {
      const file = isWindows ? `${name}.exe` : name;
      await compile(join(ROOT, entry), join(staging, file), { commit, target });
      renameSync(join(staging, file), join(ROOT, folder, file));
      writeStderr(`built ${folder}/${file}\n`);
    }
  } finally {
    removeTree(staging);
  }
}
