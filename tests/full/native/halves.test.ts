/**
 * The addresses that are found in pairs of instructions, against the linker's own list: with `--emit-relocs`, it says
 * which instruction completes which address. The sample is all of glibc and libstdc++, read without their symbols.
 */
import { expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { ElfObject } from "../../../lib/native/elf/object.ts";
import { readLayout } from "../../../lib/native/layout/layout.ts";
import { REFERENCE_WORDS, Use } from "../../../lib/native/references/scan.ts";
import { Sweeper } from "../../../lib/native/references/sweep.ts";
import { tempFolder } from "../../support/temp.ts";
import { fromHex, outputOf, toHex } from "./binutils.ts";
import { ARM64, RISCV64, type Target, tool } from "./targets.ts";

/** The relocations whose symbol plus addend is an address that the code makes. */
const COMPLETING = new Map<Target, RegExp>([
  [ARM64, /^R_AARCH64_(ADD|LDST\d+)_ABS_LO12_NC$/],
  [RISCV64, /^R_RISCV_(PCREL_HI20|GPREL_[IS]|LO12_[IS])$/],
]);

async function linkEverything(target: Target, path: string): Promise<void> {
  writeFileSync(`${path}.c`, "int main(void) { return 0; }\n");
  const whole = ["-Wl,--whole-archive", "-lstdc++", "-lc", "-Wl,--no-whole-archive", "-lm"];
  await outputOf([
    tool("gcc", target),
    "-static",
    "-Wl,--emit-relocs,-z,muldefs,--defsym=_DYNAMIC=environ",
    "-o",
    path,
    `${path}.c`,
    ...whole,
  ]);
}

test.each([...COMPLETING].map(([target, types]) => ({ ...target, target, types })))(
  "$architecture: every address that the linker filled in is found",
  async ({ target, types }) => {
    using folder = tempFolder();
    const path = folder.join("everything");
    await linkEverything(target, path);
    const listing = await outputOf([tool("readelf", target), "--relocs", "--wide", path]);
    await outputOf([tool("strip", target), path]);

    const object = new ElfObject("everything", path, readFileSync(path));
    const { code, data } = readLayout(object);
    const sweeper = new Sweeper(object.file, code, object.offsetTable, data);
    const targets = Array.from({ length: code.count }, () => new Set<number>());
    const incomplete: string[] = [];
    for (const [range, found] of targets.entries()) {
      const { references } = sweeper.sweep(range, true);
      for (let at = 0; at < references.length; at += REFERENCE_WORDS) {
        if (references[at] === Use.page) incomplete.push(toHex(references[at + 1]));
        else found.add(references[at + 2]);
      }
    }

    const filled = [...listing.matchAll(/^(\w+) +\w+ (\w+) +(\w+) .* ([+-]) (\w+)$/gm)]
      .filter(([, , type]) => types.test(type))
      .map(([, site, , value, sign, addend]) => ({
        site: fromHex(site),
        address: fromHex(value) + fromHex(sign + addend),
      }))
      .filter(({ site, address }) => code.holds(site) && address >= object.file.span.start);
    const missed = filled.filter(({ site, address }) => !targets[code.rangeAt(site)]?.has(address));
    console.log(`${target.architecture}: ${filled.length} addresses, ${incomplete.length} high halves left incomplete`);
    expect(missed.slice(0, 20).map(({ site, address }) => `${toHex(address)} at ${toHex(site)}`)).toEqual([]);
    expect(filled.length).toBeGreaterThan(5000);
    expect(incomplete.length).toBeLessThan(filled.length / 1000);
  },
);
