/**
 * Runs a JVM or .NET sample's frozen bytes, with an observer that the runtime loads before it: a Java agent, or a
 * start-up hook. It prints the stack, innermost first, when the sink prints or, in `imports` mode, when its class or
 * assembly is loaded. Assay's analysis has no part.
 */
import { cpSync } from "node:fs";
import { basename, join } from "node:path";
import type { RecordedInput } from "../../../lib/bench/manifest.ts";
import type { Host } from "../../../lib/host/host.ts";
import { csharpCompiler } from "../../../scripts/dev/corpus-bytecode.ts";
import type { Sample } from "../../bench/samples.ts";
import type { TempFolder } from "../../support/temp.ts";
import { output } from "./probes.ts";

type Environment = Record<string, string>;

/** Builds both observers in `folder`, and gives the variables that make the runtimes load them. */
export async function buildObservers(host: Host, folder: TempFolder): Promise<Environment> {
  const run = (...argv: string[]) => output(argv, folder.path, {});
  const [agent, hook] = [folder.join("observer.jar"), folder.join("Observer.dll")];
  await run("javac", "-d", "classes", join(import.meta.dir, "Observer.java"));
  const manifest = folder.write("agent.mf", "Premain-Class: Observer\n");
  await run("jar", "--create", "--file", agent, "--manifest", manifest, "-C", "classes", ".");
  const references = "-reference:System.Runtime.dll,System.Console.dll,System.Diagnostics.StackTrace.dll";
  const csc = await csharpCompiler(host, folder.path);
  await run(...csc, references, "-target:library", `-out:${hook}`, join(import.meta.dir, "StartupHook.cs"));
  return { JDK_JAVA_OPTIONS: `"-javaagent:${agent}"`, DOTNET_STARTUP_HOOKS: hook };
}

/** Copies the whole sample into `scratch`, and prepares it. A run gives undefined when the observer stays silent. */
export async function watch({ folder, manifest }: Sample, mode: string, observers: Environment, scratch: TempFolder) {
  cpSync(folder, scratch.path, { recursive: true });
  const app = scratch.join(manifest.compiledFolder);
  for (const command of manifest.sourceCommands.slice(0, -1)) await output(command, app, {});
  return async ({ args, env }: RecordedInput): Promise<string[] | undefined> => {
    const argv = [...manifest.sourceCommands.at(-1), ...args];
    const printed = await output(argv, app, { ...observers, OBSERVED_MODE: mode, ...env });
    const frames = /^observed\t(.*)$/m.exec(printed)?.[1].split("\t").reverse();
    // An explicit implementation's name begins with its interface's.
    if (mode === "semantic") return frames?.map((name) => name.replace(/^.+\./, ""));
    // A folder of classes is the target, unpacked.
    const files = frames?.map((path) => basename(path.endsWith("/") ? manifest.binary : path));
    return files?.filter((file, at) => file !== files[at - 1]);
  };
}
