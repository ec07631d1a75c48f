/** How Node starts Assay: from source, on the Bun that npm installed with it. */
import { existsSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { devNull } from "node:os";
import { dirname, join } from "node:path";
import { AssayError } from "../lib/error.ts";

const modules = createRequire(import.meta.url);
/** Until its install script has run, the package `bun` holds a short script in the place of its executable. */
const LEAST_RUNTIME_BYTES = 1 << 20;

/** The script moves the executable out of the package for this platform. */
function findBun(): string {
  const manifest = modules.resolve("bun/package.json");
  const platform = `${process.platform.replace("win32", "windows")}-${process.arch.replace("arm64", "aarch64")}`;
  const name = process.platform === "win32" ? "bun.exe" : "bun";
  const folders = createRequire(manifest).resolve.paths("@oven/bun") ?? [];
  const found = [
    join(dirname(manifest), "bin/bun.exe"),
    ...["", "-musl"].flatMap((libc) => folders.map((each) => join(each, `@oven/bun-${platform}${libc}/bin`, name))),
  ].find((path) => existsSync(path) && statSync(path).size >= LEAST_RUNTIME_BYTES);
  if (found) return found;
  throw new AssayError("no-runtime", {
    message: `npm has installed no Bun for ${platform}`,
    hint: "Install Assay again with its optional dependencies, or use a released executable.",
    fault: "instrument",
  });
}

/** Bun is told to heed no configuration in the working directory, which may be a stranger's. */
export function commandLine(args: readonly string[]): [program: string, args: string[]] {
  const root = dirname(modules.resolve("assay/package.json"));
  const options = ["--no-env-file", `--config=${devNull}`, "--no-install"];
  return [findBun(), [...options, join(root, "scripts/assay.ts"), ...args]];
}
