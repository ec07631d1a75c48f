/** The other architectures' decoders against `objdump -d`: where instructions start, and where jumps lead. */
import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { ElfObject } from "../../../lib/native/elf/object.ts";
import { Flow } from "../../../lib/native/instruction.ts";
import { readLayout } from "../../../lib/native/layout/layout.ts";
import { machineOf } from "../../../lib/native/machine.ts";
import { Sweeper } from "../../../lib/native/references/sweep.ts";
import { fromHex, outputOf, toHex } from "./binutils.ts";
import { TARGETS, tool } from "./targets.ts";

const DIRECT: readonly Flow[] = [Flow.call, Flow.branch, Flow.jump];
/** The mnemonics of direct calls and jumps, where a target follows. */
const JUMPS = /^(b|bl|b\.\w+|cbn?z|tbn?z|b(eq|ne|lt|ge|gt|le)[uz]?|j\w*|call|loop\w*|xbegin)\s(?:.*[ ,])?(\w+) </;
const FWAIT = "9b ";

for (const target of TARGETS) {
  test.concurrent.each(["libc.so.6", "libstdc++.so.6"])(`${target.architecture} %s`, async (name) => {
    const path = `${target.root}/lib/${name}`;
    const listing = await outputOf([tool("objdump", target), "--disassemble", "--insn-width=16", path]);
    const object = new ElfObject(name, path, readFileSync(path));
    const { file } = object;
    const { code } = readLayout(object);
    const { decoder } = machineOf(file);
    const sweeper = new Sweeper(file, code, object.offsetTable);

    const wrong: string[] = [];
    let compared = 0;
    for (const [, start, bytes, text] of listing.matchAll(/^ *(\w+):\t([\w ]+?) *\t(.*)$/gm)) {
      const address = fromHex(start);
      const range = code.rangeAt(address);
      // objdump joins fwait to the instruction after it, and shows the linker's zeros as instructions.
      if (bytes.startsWith(FWAIT) || /^[0 ]+$/.test(bytes)) continue;
      const length = decoder.decode(file.bytes, file.offsetOf(address, 1, name), file.bytes.length);
      const listed = JUMPS.exec(text)?.[3];
      const leads = DIRECT.includes(decoder.flow) ? address + length + decoder.displacement : undefined;
      const isMarked =
        range < 0 ? decoder.flow === Flow.padding : sweeper.peek(range) && sweeper.isSwept(range, address);
      if (length !== bytes.replaceAll(" ", "").length / 2 || !isMarked || leads !== (listed && fromHex(listed)))
        wrong.push(`${toHex(address)} ${text}`);
      compared++;
    }
    console.log(`${target.architecture} ${name}: ${compared} instructions compared`);
    expect(wrong.slice(0, 20)).toEqual([]);
    expect(compared).toBeGreaterThan(150_000);
  });
}
