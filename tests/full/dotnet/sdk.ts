/** Compiles and runs C# with the SDK on the PATH, and lists the methods that the runtime compiled. */
import { readdirSync, readFileSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import type { ListedMethod } from "../../../lib/bytecode/analysis.ts";
import { execute } from "../../support/assay.ts";
import { tempFolder } from "../../support/temp.ts";

const found = Bun.which("dotnet");
if (!found) throw new Error("dotnet is not on the PATH");
const DOTNET = realpathSync(found);
const newest = (...names: string[]): string => {
  const folder = join(dirname(DOTNET), ...names);
  return join(folder, readdirSync(folder).sort().at(-1) ?? "");
};
const references = (pack: string): string[] => {
  const top = join(newest("packs", pack), "ref");
  const folder = join(top, readdirSync(top)[0] ?? "");
  return readdirSync(folder).flatMap((name) => (name.endsWith(".dll") ? join(folder, name) : []));
};

export const SDK = newest("sdk");
export const CSC = join(SDK, "Roslyn/bincore/csc.dll");
export const REFERENCES = references("Microsoft.NETCore.App.Ref");
export const WEB_REFERENCES = references("Microsoft.AspNetCore.App.Ref");
export const RUNTIME_CONFIG = JSON.stringify({
  runtimeOptions: { framework: { name: "Microsoft.NETCore.App", version: "8.0.0" }, rollForward: "Major" },
});

export async function dotnet(args: readonly string[], env: Record<string, string> = {}): Promise<void> {
  const { status, stdout, stderr } = await execute([DOTNET, ...args], { env });
  if (status !== 0) throw new Error(`dotnet ${args[0]} exited with ${status}: ${stdout}${stderr}`);
}

export const compilerFlags = (output: string): string[] => [
  "-nologo",
  "-unsafe",
  `-out:${output}`,
  ...REFERENCES.map((path) => `-r:${path}`),
];

export const compile = (output: string, ...args: string[]): Promise<void> =>
  dotnet([CSC, ...compilerFlags(output), ...args]);

/** A method as both the runtime and Assay can name it: assembly, type, name and the number of parameters. */
export const keyOf = ({ object, name, parameters }: ListedMethod): string =>
  `${object.replace(/^.*\/|\.dll$/g, "")}:${name}/${parameters.length}`;

/** Without precompiled code the runtime compiles every method that runs, and at first it inlines none. */
export async function methodsRun(...args: string[]): Promise<Set<string>> {
  using maps = tempFolder();
  await dotnet(args, {
    DOTNET_ReadyToRun: "0",
    DOTNET_JitNoInline: "1",
    DOTNET_TC_BackgroundWorkerTimeoutMs: "0",
    DOTNET_PerfMapEnabled: "3",
    DOTNET_PerfMapJitDumpPath: maps.path,
  });
  const names = readdirSync(maps.path).filter((name) => /^perf-\d+\.map$/.test(name));
  const lines = names.flatMap((name) => readFileSync(maps.join(name), "utf8").split("\n"));
  const without = (text: string, group: RegExp): string => {
    const shorter = text.replace(group, "");
    return shorter === text ? text : without(shorter, group);
  };
  return new Set(
    lines.flatMap((line) => {
      const [, assembly, type, name, list] = /^.* \[([^\] ]+)\] (.+?)::(.+?)\((.*)\)\[\w+\]$/.exec(line) ?? [];
      if (type === undefined || list === undefined) return [];
      const count = list === "" ? 0 : without(list, /<[^<>]*>|\[[^[\]]*\]|\([^()]*\)/g).split(",").length;
      return `${assembly}:${without(type, /\[[^[\]]*\]/g).replaceAll("\\", "")}.${name}/${count}`;
    }),
  );
}
