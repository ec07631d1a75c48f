/**
 * Runs the native samples that gdb cannot watch: those for other processors and systems, and those that rewrite their
 * code. The sink prints when it fires. Call stacks come from a second build, whose functions say when they are entered
 * and left. Mach-O cannot run here, so its sources are built for Linux instead. Assay's analysis has no part.
 */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { RecordedInput } from "../../../lib/bench/manifest.ts";
import { buildSample } from "../../../scripts/dev/corpus-build.ts";
import type { Sample } from "../../bench/samples.ts";
import type { TempFolder } from "../../support/temp.ts";
import { outputOf } from "../native/binutils.ts";
import { ARM64, emulated, RISCV64, tool, X86 } from "../native/targets.ts";
import { builderOf, underWine } from "./wine.ts";

/** By a manifest's `arch`, unless that is this machine's. A universal file's label holds for its last slice. */
const LINUX = { aarch64: ARM64, riscv64: RISCV64, i386: X86 };

const OPENING = /^(?!struct|static struct|const)\w.*\) \{/gm;
const PROBE = ' const char *probe __attribute__((cleanup(leave))) = __func__; __builtin_printf("> %s\\n", probe);';
const LEAVE = 'static void leave(const char **name) { __builtin_printf("< %s\\n", *name); }\n';

const machineOf = ({ manifest }: Sample) => LINUX[manifest.arch.split("+").at(-1)];
const isMachO = ({ manifest }: Sample): boolean => manifest.format.startsWith("macho");

export function isWatchable({ manifest: { format, arch, obfuscation } }: Sample): boolean {
  return format === "elf64" && arch === "x86_64" && ["none", "control-flow"].includes(obfuscation);
}

async function printedBy(sample: Sample, program: string, input: RecordedInput, scratch: TempFolder): Promise<string> {
  if (sample.manifest.format === "pe32+") return (await underWine([program, ...input.args], { env: input.env })).stdout;
  const target = machineOf(sample);
  const env = { ...input.env };
  if (input.euid !== undefined) {
    Object.assign(env, { LD_PRELOAD: scratch.join("effective-user.so"), ASSAY_EUID: String(input.euid) });
    await outputOf([
      tool("gcc", target),
      "-shared",
      "-fPIC",
      "-o",
      env.LD_PRELOAD,
      `${import.meta.dir}/effective-user.c`,
    ]);
  }
  if (!target) return outputOf([program, ...input.args], { env });
  const settings = Object.entries(env).flatMap(([name, value]) => ["-E", `${name}=${value}`]);
  return outputOf([...emulated(target), ...settings, program, ...input.args]);
}

async function withProbes(sample: Sample, scratch: TempFolder): Promise<string> {
  const names = readdirSync(sample.folder);
  for (const name of names) {
    const bytes = readFileSync(join(sample.folder, name));
    scratch.write(`source/${name}`, name.endsWith(".c") ? LEAVE + `${bytes}`.replace(OPENING, `$&${PROBE}`) : bytes);
  }
  const source = scratch.join("source");
  if (isMachO(sample)) {
    const compiler = [tool("gcc", machineOf(sample)), "-w", "-rdynamic", "-o", scratch.join("program")];
    await outputOf([...compiler, ...names.filter((name) => name.endsWith(".c"))], { cwd: source });
  } else {
    const { binaries } = await buildSample(builderOf(source), source, sample.manifest);
    for (const [name, bytes] of binaries) scratch.write(name, bytes, 0o755);
  }
  return scratch.join(sample.manifest.binary);
}

/** The functions that had been entered and not left when the sink fired. */
function stackIn(printed: string): string[] {
  const stack: string[] = [];
  for (const [, mark, name] of printed.matchAll(/^(>|<|stored) (\w*)/gm)) {
    if (mark === "stored") return stack;
    if (mark === ">") stack.push(name);
    else stack.pop();
  }
  throw new Error(`the sink did not fire in the build with probes: ${printed}`);
}

export async function observeElsewhere(sample: Sample, input: RecordedInput, wantsPath: boolean, scratch: TempFolder) {
  const program = isMachO(sample) ? await withProbes(sample, scratch) : sample.program;
  const printed = await printedBy(sample, program, input, scratch);
  const fires = /^stored /m.test(printed);
  if (!fires || !wantsPath) return { fires, signal: null };
  const probed = isMachO(sample) ? printed : await printedBy(sample, await withProbes(sample, scratch), input, scratch);
  return { fires, signal: null, path: stackIn(probed) };
}
