/** Debug information, on the corpus's one sample that has it. tests/full holds it to compilers and execution. */
import { expect, test } from "bun:test";
import { deflateSync, zstdCompressSync } from "node:zlib";
import { memoryView } from "../../lib/memory-view.ts";
import { ElfFile } from "../../lib/native/elf/file.ts";
import { ReachReport } from "../../lib/reach/documents.ts";
import { reach } from "../../lib/reach/reach.ts";
import { renderReach } from "../../lib/report/reach.ts";
import { damagedBytes, fuzz } from "../support/damage.ts";
import { outcomes, REQUEST, sample } from "./samples.ts";

const PROGRAM = sample("basic/gt-0018/program");
const ELF = new ElfFile("program", PROGRAM);
const INFO = ELF.section(".debug_info");

function ask(bytes, ...sinks) {
  return reach({ ...REQUEST, target: "/x/program", sinks }, memoryView("/x", new Map([["program", bytes]])));
}

/** The program with `.debug_info` compressed, at the end of the file. */
function compressed(method, compress, size = INFO.end) {
  const header = Buffer.alloc(24);
  header.writeUInt32LE(method, 0);
  header.writeBigUInt64LE(BigInt(size), 8);
  const body = compress(PROGRAM.subarray(INFO.offset, INFO.offset + INFO.end));
  const bytes = Buffer.concat([PROGRAM, header, body]);
  const at = ELF.u64(40) + 64 * ELF.sections.indexOf(INFO);
  bytes.writeUInt32LE(0x800, at + 8);
  bytes.writeUInt32LE(PROGRAM.length, at + 24);
  bytes.writeUInt32LE(header.length + body.length, at + 32);
  return bytes;
}

test("only a function that is defined and has no code is absent", () => {
  const report = ask(PROGRAM, "store_field", "main.c:5", "field_width", "printf", "store_feild");
  expect(outcomes(report)).toEqual([
    "absent no-code",
    "absent no-code",
    // Inlined and folded to a constant.
    "conditionally_reachable may-be-inlined",
    // Only declared.
    "no_analysis not-located system-boundary",
    "no_analysis not-located system-boundary",
  ]);
  expect(report.results[0].trace.judgment).toBe("discharged");
  expect(report.results[0].trace.assumptions.map(({ code }) => code)).toContain("debug-information");
  expect(report.results[4].suggestions).toEqual(["store_field"]);
});

test("a line is a sink, and a witness has lines", () => {
  const report = ask(PROGRAM, "main.c:15", "program:./main.c:15", "main.c:1", "ain.c:15");
  expect(report.results.map(({ outcome }) => outcome)).toEqual([
    "reachable",
    "reachable",
    "no_analysis",
    "no_analysis",
  ]);
  expect(ReachReport.parse(report).results[0].trace.hops.slice(1)).toMatchObject([
    { function: "main", object: "program", file: "main.c", line: 18 },
    { function: "parse_record", object: "program", file: "main.c", line: 15, site: "main.c:19" },
  ]);
  expect(renderReach(report)).toContain("calls parse_record  program:0x1160  main.c:15, from main.c:19");
});

test("zlib and zstd sections are read, unless they are not what they claim", () => {
  const answer = (bytes) => outcomes(ask(bytes, "store_field"))[0];
  expect([compressed(1, deflateSync), compressed(2, zstdCompressSync)].map(answer)).toEqual([
    "absent no-code",
    "absent no-code",
  ]);
  const bomb = compressed(2, () => zstdCompressSync(Buffer.alloc(2 ** 24)));
  for (const bytes of [
    compressed(2, deflateSync),
    compressed(9, deflateSync),
    compressed(1, deflateSync, 2 ** 40),
    bomb,
  ])
    expect(answer(bytes)).toBe("no_analysis not-located unreadable-debug-information system-boundary");
});

test("no damage to it crashes, or clears a function that runs", () => {
  const sections = ELF.sections.filter(({ name }) => name.startsWith(".debug_"));
  const offsets = sections.flatMap(({ offset, end }) => Array.from({ length: end }, (_, at) => offset + at));
  return fuzz(damagedBytes(PROGRAM, offsets), (bytes) => {
    const { results } = ReachReport.parse(ask(bytes, "parse_record", "main.c:15", "store_field"));
    expect(results[0].outcome).toBe("reachable");
    expect(results[1].trace.judgment).not.toBe("discharged");
  });
});
