/**
 * Builds one sample from the recipe in its manifest, and reads addresses from the linker's symbols with `nm`.
 * Assay's own analysis has no part in it. Equal toolchains give equal bytes in any folder.
 */
import { join } from "node:path";
import { MANIFEST_FILE, type Manifest, type Sink } from "../../lib/bench/manifest.ts";
import { functionName } from "../../lib/bench/signature.ts";
import { AssayError } from "../../lib/error.ts";
import { digestBytes } from "../../lib/evidence/digest.ts";
import type { Permissions } from "../../lib/host/grants.ts";
import type { Host } from "../../lib/host/host.ts";

export const TOOLCHAIN: Permissions = { run: ["gcc", "g++", "clang", "nm", "strip"], env: ["PATH"], temp: true };

const BOUNDS = { timeoutMs: 120_000, maxStdoutBytes: 1 << 20, maxStderrBytes: 1 << 20 };

export interface BuiltSample {
  /** The manifest, with this build's compiler version, addresses and digests. */
  manifest: Manifest;
  binaries: Map<string, Uint8Array>;
}

interface LinkedFunction {
  name: string;
  /** Unset for the program itself. */
  object: string | undefined;
  address: string;
  size: number;
}

async function runTool(host: Host, cwd: string, command: readonly [string, ...string[]]): Promise<string> {
  const env = { PATH: host.env("PATH") ?? "", LC_ALL: "C" };
  const { ending, stdout, stderr } = await host.run({ command, cwd, env, ...BOUNDS });
  if (ending.kind === "exited" && ending.code === 0) return new TextDecoder().decode(stdout);
  throw new AssayError("build-failed", {
    message: `${command.join(" ")} failed: ${JSON.stringify(ending)}\n${new TextDecoder().decode(stderr)}`,
    hint: "Check the sample's source, and that gcc, g++, clang, lld, binutils and libcrypt's headers are installed.",
    fault: "instrument",
  });
}

async function readFunctions(host: Host, cwd: string, file: string, isProgram: boolean): Promise<LinkedFunction[]> {
  const listing = await runTool(host, cwd, ["nm", "--defined-only", "--demangle", "--print-size", file]);
  return [...listing.matchAll(/^(\w+) (\w+) [TtWw] (.+)$/gm)].map(([, address, size, name = ""]) => ({
    name: functionName(name),
    object: isProgram ? undefined : file,
    address: `0x${BigInt(`0x${address}`).toString(16)}`,
    size: Number(`0x${size}`),
  }));
}

function withAddresses(manifest: Manifest, linked: readonly LinkedFunction[]): Manifest {
  // Under CFI, `f` may name a jump-table slot and `f.cfi` the body.
  const find = (name: string): LinkedFunction | undefined =>
    linked.find((f) => f.name === `${name}.cfi`) ?? linked.find((f) => f.name === name);
  // An unanalysable sink is asked without its address, which only the check by execution may have.
  const isWithheld = (sink: Sink): boolean => sink.expected === "unanalysable";
  const onPaths = new Set(
    manifest.sinks.flatMap((sink) =>
      isWithheld(sink) ? functionName(sink.signature) : (sink.expectedPaths?.flat() ?? []),
    ),
  );
  return {
    ...manifest,
    sinks: manifest.sinks.map((sink) => ({
      ...sink,
      address: isWithheld(sink) ? undefined : find(functionName(sink.signature))?.address,
    })),
    entrypoints: manifest.entrypoints?.map(({ name }) => ({ name, address: find(name)?.address })),
    functions: onPaths.size > 0 ? [...onPaths].flatMap((name) => find(name) ?? []) : undefined,
  };
}

/** Builds the sample in `folder`, elsewhere. */
export function buildSample(host: Host, folder: string, manifest: Manifest): Promise<BuiltSample> {
  const { files } = host;
  const { build = [], compiler = "", compilerFlags = [], binary, stripped } = manifest;
  const driver = compiler.replace(/-[\d.]+$/, "");
  const sources = files.list(folder).filter((name) => name !== MANIFEST_FILE && !build.some((b) => b.output === name));

  return files.withTemporaryFolder(async (work) => {
    for (const name of sources) files.write(join(work, name), files.read(join(folder, name)));
    const linked: LinkedFunction[] = [];
    for (const { output, arguments: rest } of build) {
      await runTool(host, work, [driver, ...compilerFlags, `-ffile-prefix-map=${work}=.`, "-o", output, ...rest]);
      linked.push(...(await readFunctions(host, work, output, output === binary)));
      if (stripped) await runTool(host, work, ["strip", "--strip-all", output]);
    }
    const version = /\d+\.\d+\.\d+/.exec(await runTool(host, work, [driver, "--version"]));
    const digests = Object.fromEntries(
      files.list(work).map((name) => [name, digestBytes(files.read(join(work, name)))]),
    );
    return {
      manifest: { ...withAddresses(manifest, linked), compiler: `${driver}-${version}`, digests },
      binaries: new Map(build.map(({ output }) => [output, files.read(join(work, output))])),
    };
  });
}
