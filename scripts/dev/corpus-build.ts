/**
 * Builds one sample from the recipe in its manifest, and reads addresses from the linker's symbols with `llvm-nm`.
 * Assay's own analysis has no part in it. Equal toolchains give equal bytes in any folder.
 */
import { join } from "node:path";
import { MANIFEST_FILE, type Manifest, type Sink } from "../../lib/bench/manifest.ts";
import { functionName } from "../../lib/bench/signature.ts";
import { AssayError } from "../../lib/error.ts";
import { digestBytes } from "../../lib/evidence/digest.ts";
import type { Permissions } from "../../lib/host/grants.ts";
import type { Host } from "../../lib/host/host.ts";

const TRIPLES = ["aarch64-linux-gnu", "i686-linux-gnu", "riscv64-linux-gnu", "x86_64-w64-mingw32"];

export const TOOLCHAIN: Permissions = {
  run: [
    ...["gcc", "g++", "clang", "strip", "llvm-nm", "llvm-strip", "llvm-lipo-14", "upx-ucl"],
    ...["javac", "jar", "dotnet", "cp"],
    ...TRIPLES.flatMap((triple) => [`${triple}-gcc`, `${triple}-strip`]),
  ],
  env: ["PATH"],
  temp: true,
};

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
  /** Only ELF records it. */
  size: number | undefined;
}

export async function runTool(host: Host, cwd: string, command: readonly [string, ...string[]]): Promise<string> {
  const env = { PATH: host.env("PATH") ?? "", LC_ALL: "C", SOURCE_DATE_EPOCH: "0" };
  const { ending, stdout, stderr } = await host.run({ command, cwd, env, ...BOUNDS });
  if (ending.kind === "exited" && ending.code === 0) return new TextDecoder().decode(stdout);
  throw new AssayError("build-failed", {
    message: `${command.join(" ")} failed: ${JSON.stringify(ending)}\n${new TextDecoder().decode(stderr)}`,
    hint: "Check the sample's source, and that the programs which docs/corpus.md lists are installed.",
    fault: "instrument",
  });
}

function isMachO({ format = "" }: Manifest): boolean {
  return format.startsWith("macho");
}

async function readFunctions(host: Host, cwd: string, file: string, manifest: Manifest): Promise<LinkedFunction[]> {
  const listing = await runTool(host, cwd, ["llvm-nm", "--defined-only", "--demangle", "--print-size", file]);
  return [...listing.matchAll(/^(\w+) (\w+) [TtWw] (.+)$/gm)].map(([, address, size, name = ""]) => ({
    name: functionName(isMachO(manifest) ? name.replace(/^_/, "") : name),
    object: file === manifest.binary ? undefined : file,
    address: `0x${BigInt(`0x${address}`).toString(16)}`,
    size: Number(`0x${size}`) || undefined,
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
  const functions = [...onPaths].flatMap((name) => find(name) ?? []);
  return {
    ...manifest,
    sinks: manifest.sinks.map((sink) => ({
      ...sink,
      address: isWithheld(sink) ? undefined : find(functionName(sink.signature))?.address,
    })),
    entrypoints: manifest.entrypoints?.map(({ name }) => ({ name, address: find(name)?.address })),
    functions: functions.length > 0 ? functions : undefined,
  };
}

/** Builds the sample in `folder`, elsewhere. */
export function buildSample(host: Host, folder: string, manifest: Manifest): Promise<BuiltSample> {
  const { files } = host;
  const { build = [], compiler = "", compilerFlags = [], stripped } = manifest;
  const driver = compiler.replace(/-[\d.]+$/, "");
  const strip = isMachO(manifest) ? "llvm-strip" : driver.replace(/(gcc|g\+\+|clang)$/, "strip");
  const outputs = new Set(build.flatMap(({ output, intermediate }) => (intermediate ? [] : output)));
  const sources = files.list(folder).filter((name) => name !== MANIFEST_FILE && !outputs.has(name));

  return files.withTemporaryFolder(async (work) => {
    for (const name of sources) files.write(join(work, name), files.read(join(folder, name)));
    const linked: LinkedFunction[] = [];
    for (const { output, arguments: rest, tool, intermediate } of build) {
      if (tool) {
        await runTool(host, work, [tool, ...rest]);
        continue;
      }
      await runTool(host, work, [driver, ...compilerFlags, `-ffile-prefix-map=${work}=.`, "-o", output, ...rest]);
      if (!intermediate) linked.push(...(await readFunctions(host, work, output, manifest)));
      if (stripped) await runTool(host, work, [strip, "--strip-all", output]);
    }
    // mingw's gcc gives only its major version.
    const version = /\d+\.\d+\.\d+|(?<=\) )\d+/.exec(await runTool(host, work, [driver, "--version"]));
    const read = (name: string): Uint8Array => files.read(join(work, name));
    const digests = Object.fromEntries([...sources, ...outputs].sort().map((name) => [name, digestBytes(read(name))]));
    return {
      manifest: { ...withAddresses(manifest, linked), compiler: `${driver}-${version}`, digests },
      binaries: new Map([...outputs].map((output) => [output, read(output)])),
    };
  });
}
