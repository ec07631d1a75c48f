/** The decoder's instruction lengths against `objdump -d`. */
import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { instructionLength } from "../../../lib/native/x86/decoder.ts";
import { tempFolder } from "../../support/temp.ts";
import { codeSections, fromHex, outputOf, rangeAt, toHex, unwindRanges } from "./binutils.ts";
import { SOURCES } from "./programs.ts";

interface Instruction {
  address: number;
  length: number;
  text: string;
}

const FWAIT = "9b";

/** What objdump prints when it gives up: a complaint, a byte, or prefixes that it found no instruction for. */
const UNDECODED = /\(bad\)|\{bad\}|^\.byte|^((rex[.\w]*|data16|addr32|lock|repn?z|[c-gs]s) *)+$/;

async function disassemble(path: string): Promise<Instruction[]> {
  const listing = await outputOf(["objdump", "--disassemble", "--disassemble-zeroes", "--insn-width=15", path]);
  const instructions: Instruction[] = [];
  for (const [, start, bytes = "", text = ""] of listing.matchAll(/^ *(\w+):\t([\w ]+?) *\t(.*)$/gm)) {
    const address = fromHex(start);
    const length = (bytes.length + 1) / 3;
    // objdump joins fwait to the x87 instruction after it, as `fstsw`. To the processor they are two.
    if (bytes.startsWith(FWAIT) && length > 1) {
      instructions.push({ address, length: 1, text: "fwait" }, { address: address + 1, length: length - 1, text });
    } else {
      instructions.push({ address, length, text });
    }
  }
  return instructions;
}

/** `slack` is how many bytes past its end the decoder may see of each instruction; without it, the whole section. */
async function lengths(path: string, instructions: readonly Instruction[], slack?: number): Promise<number[]> {
  const bytes = readFileSync(path);
  const sections = await codeSections(path);
  return instructions.map(({ address, length }) => {
    const section = rangeAt(sections, address);
    if (!section) throw new Error(`${toHex(address)} is in no section of ${path}`);
    const toOffset = section.offset - section.start;
    const end = slack === undefined ? section.end : address + length + slack;
    return instructionLength(bytes, address + toOffset, end + toOffset);
  });
}

async function mismatches(path: string, instructions: readonly Instruction[], slack?: number): Promise<string[]> {
  const ours = await lengths(path, instructions, slack);
  return instructions.flatMap(({ address, length, text }, index) =>
    ours[index] === length ? [] : `${toHex(address)} ${text}: ${ours[index]} bytes, not ${length}`,
  );
}

test.each(["libc.so.6", "libstdc++.so.6", "libcrypto.so.3"])("%s, inside its unwind ranges", async (name) => {
  const path = `/usr/lib/x86_64-linux-gnu/${name}`;
  const [listed, ranges] = await Promise.all([disassemble(path), unwindRanges(path)]);
  const inside = listed.filter(({ address }) => rangeAt(ranges, address));
  const decoded = inside.filter(({ text }) => !UNDECODED.test(text));
  console.log(`${name}: ${decoded.length} instructions compared, ${inside.length - decoded.length} beyond objdump`);

  expect((await mismatches(path, decoded)).slice(0, 20)).toEqual([]);
  expect(decoded.length).toBeGreaterThan(200_000);
  expect(decoded.length / inside.length).toBeGreaterThan(0.999);
});

test("unusual encodings, whole and cut short", async () => {
  using folder = tempFolder();
  const path = folder.join("encodings.o");
  await outputOf(["as", "-o", path, join(SOURCES, "encodings.s")]);
  const instructions = await disassemble(path);
  expect(instructions.filter(({ text }) => UNDECODED.test(text))).toEqual([]);
  expect(instructions.length).toBeGreaterThan(200);

  expect(await mismatches(path, instructions)).toEqual([]);
  expect(await mismatches(path, instructions, 0)).toEqual([]);
  const cutShort = await lengths(path, instructions, -1);
  expect(instructions.filter((_, index) => cutShort[index] !== 0)).toEqual([]);
});
