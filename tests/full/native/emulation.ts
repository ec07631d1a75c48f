/**
 * Records every instruction that qemu-user translates for a process. It translates a block only to run it, so all but
 * the tail of one that faults has run. glibc's loader says where it put each object.
 */
import { readdirSync, readFileSync, realpathSync } from "node:fs";
import { basename, dirname } from "node:path";
import type { CommandOptions } from "../../support/assay.ts";
import { tempFolder } from "../../support/temp.ts";
import { codeSections, fromHex, outputOf, rangeAt } from "./binutils.ts";
import type { Execution } from "./callgrind.ts";
import { emulated, type Target } from "./targets.ts";

/** `objects` are the paths of those that may run, the program's first. Stubs are left out. */
export async function emulate(
  target: Target,
  objects: readonly string[],
  args: readonly string[],
  options?: CommandOptions,
): Promise<Execution> {
  using folder = tempFolder();
  const settings = ["LD_SHOW_AUXV=1", "LD_DEBUG=files", `LD_DEBUG_OUTPUT=${folder.join("loads")}`];
  const logging = ["-d", "in_asm,page", "-D", folder.join("blocks"), ...settings.flatMap((each) => ["-E", each])];
  const printed = await outputOf(
    [...emulated(target, objects.slice(1).map(dirname)), ...logging, objects[0], ...args],
    options,
  );
  const log = readFileSync(folder.join("blocks"), "latin1");
  const loads = readdirSync(folder.path)
    .filter((name) => name.startsWith("loads"))
    .map((name) => readFileSync(folder.join(name), "utf8"))
    .join("");
  const bases = new Map(
    [...loads.matchAll(/file=(\S+) \[0\]; +generating link map\n.* base: 0x(\w+)/g)].map(([, name, base]) => [
      basename(name),
      fromHex(base),
    ]),
  );
  const addresses = [...instructionsIn(log)];

  const execution: Execution = new Map();
  for (const [index, path] of objects.entries()) {
    const header = await outputOf(["readelf", "--file-header", "--dynamic", path]);
    const soname = /soname: \[(.*)\]/.exec(header)?.[1] ?? "";
    const entry = fromHex(/^AT_ENTRY: +0x(\w+)/m.exec(printed)?.[1] ?? /^entry +0x(\w+)/m.exec(log)?.[1]);
    const loader = soname.startsWith("ld-") ? fromHex(/^AT_BASE: +0x(\w+)/m.exec(printed)?.[1]) : undefined;
    const base =
      index === 0 ? entry - fromHex(/Entry point address: +0x(\w+)/.exec(header)?.[1]) : (loader ?? bases.get(soname));
    if (base === undefined) continue;
    if (Number.isNaN(base)) throw new Error(`nothing says where ${path} was loaded`);
    const sections = (await codeSections(path)).filter(({ name }) => !/^\.i?plt/.test(name));
    const own = addresses.map((address) => address - base).filter((address) => rangeAt(sections, address));
    execution.set(realpathSync(path), new Set(own));
  }
  return execution;
}

function instructionsIn(log: string): Set<number> {
  return new Set([...log.matchAll(/^0x(\w+): /gm)].map(([, address]) => fromHex(address)));
}
