/** Damaged and unusual files never give a clean result that they have not earned. */
import { expect, test } from "bun:test";
import { memoryView } from "../../lib/memory-view.ts";
import { ElfFile } from "../../lib/native/elf/file.ts";
import { ReachReport } from "../../lib/reach/documents.ts";
import { reach } from "../../lib/reach/reach.ts";
import { damagedBytes, fuzz } from "../support/damage.ts";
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

test("a file cut short anywhere is refused as damaged", () => {
  for (let length = 4; length < PROGRAM.length; length += 97) {
    expect(() => ask(PROGRAM.subarray(0, length))).toThrow(expect.objectContaining({ code: "damaged-file" }));
  }
});

test.each(["indirect/gt-0004/program", "guarded/gt-0019/program", "obfuscated/gt-0006/program"])(
  "changed bytes in %s give a report or a clear error",
  (path) =>
    fuzz(
      damagedBytes(sample(path)),
      (bytes) => ReachReport.parse(ask(bytes, { sinks: ["store_field"], all: true })),
      100,
    ),
);
