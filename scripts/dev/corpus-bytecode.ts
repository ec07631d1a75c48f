/**
 * Builds one JVM or .NET sample from the recipe in its manifest. Each step names its tool, and a compiler also gets
 * `compilerFlags`. `csc` is the .NET SDK's compiler, called directly, so no package is restored.
 * Equal toolchains give equal bytes in any folder.
 */
import { dirname, join } from "node:path";
import { digestsOf } from "../../lib/bench/fixture.ts";
import { filesBeneath } from "../../lib/bench/listing.ts";
import { MANIFEST_FILE, type Manifest } from "../../lib/bench/manifest.ts";
import { AssayError } from "../../lib/error.ts";
import type { Host } from "../../lib/host/host.ts";
import { type BuiltSample, runTool } from "./corpus-build.ts";

type Command = [string, ...string[]];

/** Each run is short, so start-up is what costs. */
const QUICK_JVM = ["-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC"];

/** The C# compiler, set to find .NET 8's reference assemblies by their file names. */
export async function csharpCompiler(host: Host, cwd: string): Promise<Command> {
  const listed = async (flag: string, line: RegExp): Promise<string[]> => {
    const found = line.exec(await runTool(host, cwd, ["dotnet", flag]));
    if (found) return found.slice(1);
    throw new AssayError("build-failed", {
      message: `dotnet ${flag} names no version 8`,
      hint: "Put the .NET 8 SDK on the PATH.",
      fault: "instrument",
    });
  };
  const [sdk = "", sdks = ""] = await listed("--list-sdks", /^(8\.\S+) \[(.+)\]$/m);
  const [runtime = ""] = await listed("--list-runtimes", /^Microsoft\.NETCore\.App (8\.\S+)/m);
  const references = join(dirname(sdks), "packs/Microsoft.NETCore.App.Ref", runtime, "ref/net8.0");
  const compiler = join(sdks, sdk, "Roslyn/bincore/csc.dll");
  return ["dotnet", compiler, "-nologo", "-noconfig", "-deterministic", `-lib:${references}`];
}

async function commandOf(host: Host, cwd: string, tool: string, flags: readonly string[]): Promise<Command> {
  if (tool === "csc") return [...(await csharpCompiler(host, cwd)), ...flags];
  if (tool === "javac") return [tool, ...QUICK_JVM, ...flags];
  return tool === "jar" ? [tool, ...QUICK_JVM] : [tool];
}

/** Builds the sample in `folder`, elsewhere. */
export function buildBytecodeSample(host: Host, folder: string, manifest: Manifest): Promise<BuiltSample> {
  const { files } = host;
  const { build = [], compilerFlags = [] } = manifest;
  const outputs = build.flatMap(({ output, intermediate }) => (intermediate ? [] : output));
  const sources = filesBeneath(files, folder).filter((name) => name !== MANIFEST_FILE && !outputs.includes(name));

  return files.withTemporaryFolder(async (work) => {
    for (const name of sources) files.write(join(work, name), files.read(join(folder, name)), { scratch: true });
    for (const { output, tool = "", arguments: rest } of build) {
      files.makeFolder(dirname(join(work, output)));
      await runTool(host, work, [...(await commandOf(host, work, tool, compilerFlags)), ...rest]);
    }
    const read = (names: string[]) => new Map(names.map((name) => [name, files.read(join(work, name))]));
    const digests = digestsOf(read([...sources, ...outputs].sort()));
    return { manifest: { ...manifest, digests }, binaries: read(outputs) };
  });
}
