/** Compiles and runs Java with the JDK on the PATH, and lists the methods that ran. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { unzipSync } from "fflate";
import type { ListedMethod } from "../../../lib/bytecode/analysis.ts";
import { dotted, shapeOf, spelled } from "../../../lib/bytecode/jvm/descriptors.ts";
import { debianJar } from "../../../scripts/dev/java-applications.ts";
import { execute } from "../../support/assay.ts";
import { type TempFolder, tempFolder } from "../../support/temp.ts";

export async function run(...argv: string[]): Promise<string> {
  const { status, stdout, stderr } = await execute(argv);
  if (status !== 0) throw new Error(`${argv[0]} exited with ${status}: ${stdout.slice(0, 2000)}${stderr}`);
  return stdout;
}

export const javac = (output: string, ...args: string[]): Promise<string> =>
  run("javac", "-J-XX:TieredStopAtLevel=1", "-nowarn", "-proc:none", "-d", output, ...args);

/** Compiles sources, given by the name of their public class, into a folder. */
export async function compile(folder: TempFolder, output: string, sources: Record<string, string>, ...flags: string[]) {
  const paths = Object.entries(sources).map(([name, text]) => folder.write(`src/${output}/${name}.java`, text));
  await javac(folder.join(output), ...flags, ...paths);
  return folder.join(output);
}

export const keyOf = ({ name, parameters }: Pick<ListedMethod, "name" | "parameters">): string =>
  `${name}(${parameters})`;

function keysIn(listing: string): Set<string> {
  return new Set(
    Array.from(listing.matchAll(/^([^\s.]+\.[^\s.:]+):(\(\S*\)\S+)$/gm), ([, name = "", descriptor = ""]) =>
      keyOf({ name: dotted(name), parameters: shapeOf(descriptor).parameters.map(spelled) }),
    ),
  );
}

/** HotSpot's own list, which JDK 20 dropped. With the compilers off, it holds exactly the methods that were entered. */
export async function methodsRun(...args: string[]): Promise<Set<string>> {
  const flags = ["UnlockDiagnosticVMOptions", "LogTouchedMethods", "PrintTouchedMethodsAtExit"];
  // Native reflection would pass over an empty method.
  const options = ["-Xint", "-Dsun.reflect.noInflation=true", ...flags.map((flag) => `-XX:+${flag}`)];
  return keysIn(await run("java", ...options, ...args));
}

/** By the JaCoCo agent, which leaves out what a compiler generated, and a method that throws before its first probe. */
export async function methodsCovered(jars: readonly string[], ...args: string[]): Promise<Set<string>> {
  const { "jacocoagent.jar": agent = "" } = unzipSync(readFileSync(debianJar("org.jacoco.agent")));
  using folder = tempFolder({ "agent.jar": agent });
  const record = folder.join("jacoco.exec");
  const java = ["java", "-XX:TieredStopAtLevel=1", "-cp"];
  await run(...java, jars.join(":"), `-javaagent:${folder.join("agent.jar")}=destfile=${record}`, ...args);
  const reader = ["org.jacoco.core", "asm-all"].map(debianJar).join(":");
  return keysIn(await run(...java, reader, join(import.meta.dir, "Covered.java"), record, ...jars));
}
