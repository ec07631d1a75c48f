/** Damaged and unusual files never give a clean result that they have not earned. */
import { expect, test } from "bun:test";
import { memoryView } from "../../lib/memory-view.ts";
import { ElfFile } from "../../lib/native/elf/file.ts";
import { reach } from "../../lib/reach/reach.ts";
import { outcomes, REQUEST, sample, symbol } from "./samples.ts";

const PROGRAM = sample("basic/gt-0011/program");
const DEAD = symbol(PROGRAM, "store_field");

function ask(bytes, request = { sinks: [DEAD.address] }) {
  return reach({ ...REQUEST, target: "/x/program", ...request }, memoryView("/x", new Map([["program", bytes]])));
}

const patched = (offset, ...bytes) => Buffer.from(PROGRAM).fill(Buffer.from(bytes), offset, offset + bytes.length);

test("an undecodable instruction in live code is a named blind spot", () => {
  const live = symbol(PROGRAM, "parse_record");
  const report = ask(patched(live.offset, 0x06));
  expect(outcomes(report)).toEqual(["conditionally_reachable undecodable-instruction"]);
  expect(report.results[0].reasons[0].message).toContain(live.address);
});

test("one in dead code is not", () => {
  expect(ask(patched(DEAD.offset, 0x06))).toMatchObject({
    results: [{ outcome: "present_unreached" }],
    blindSpots: [],
  });
});

test("a call hidden in the middle of another instruction is followed", () => {
  const { offset } = symbol(PROGRAM, "parse_record");
  // jmp +2, over the opcode of a movabs whose operand is: call store_field; ret.
  const call = Buffer.alloc(4);
  call.writeInt32LE(DEAD.offset - (offset + 9));
  const bytes = Buffer.from(PROGRAM).fill(0xc3, offset, offset + symbol(PROGRAM, "parse_record").size);
  bytes.set([0xeb, 0x02, 0x48, 0xb8, 0xe8, ...call], offset);
  expect(outcomes(ask(bytes))).toEqual(["reachable"]);
});

test("code that can be rewritten proves nothing", () => {
  const index = new ElfFile("program", PROGRAM).segments.findIndex(({ type, executable }) => type === 1 && executable);
  expect(outcomes(ask(patched(64 + index * 56 + 4, 7)))).toEqual(["conditionally_reachable writable-code"]);
});

test("section headers are not needed", () => {
  const bytes = Buffer.from(PROGRAM).fill(0, 40, 48).fill(0, 58, 64);
  expect(outcomes(ask(bytes, { sinks: [symbol(PROGRAM, "parse_record").address, DEAD.address, "main"] }))).toEqual([
    "reachable",
    "present_unreached no-live-reference",
    "reachable",
  ]);
});

test.each([
  ["that it is not loaded", 8, 1],
  ["that it is a note", 4, 7],
  ["that it is shorter", 32, 8],
])("a pointer counts though its section's header says %s", (_, field, value) => {
  const bytes = sample("multiarch/riscv64-05/program");
  const file = new ElfFile("program", bytes);
  const sinks = [symbol(bytes, "store_field").address];
  bytes[file.u64(40) + 64 * file.sections.indexOf(file.section(".sdata")) + field] = value;
  expect(outcomes(ask(bytes, { sinks }))[0]).toStartWith("reachable");
});

test("code counts though its section's header ends before it, and data that is called code is damage", () => {
  const changed = (folder, section, change) => {
    const bytes = sample(`${folder}/program`);
    const file = new ElfFile("program", bytes);
    change(bytes.subarray(file.u64(40) + 64 * file.sections.indexOf(file.section(section))));
    return () =>
      outcomes(ask(bytes, { sinks: [JSON.parse(sample(`${folder}/sample.manifest.json`)).sinks[0].address] }))[0];
  };
  expect(changed("basic/gt-0007", ".text", (header) => (header[32] >>= 1))()).toStartWith("reachable");
  expect(changed("indirect/gt-0004", ".data.rel.ro", (header) => (header[8] |= 4))).toThrow("whether it is code");
});

test("a file cut short anywhere is refused as damaged", () => {
  for (let length = 4; length < PROGRAM.length; length += 97) {
    expect(() => ask(PROGRAM.subarray(0, length))).toThrow(expect.objectContaining({ code: "damaged-file" }));
  }
});
