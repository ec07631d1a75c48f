/** PE and Mach-O without a compiler: the corpus's frozen samples, as they are, rearranged and damaged. */
import { describe, expect, test } from "bun:test";
import { memoryView } from "../../lib/memory-view.ts";
import { ListedSymbols } from "../../lib/native/listed-symbols.ts";
import { readChains } from "../../lib/native/macho/chains.ts";
import { LC, MachFile } from "../../lib/native/macho/file.ts";
import { Fixups } from "../../lib/native/macho/fixups.ts";
import { nameMatcher } from "../../lib/native/names/matching.ts";
import { reach } from "../../lib/reach/reach.ts";
import { openProgram } from "../../lib/reach/subjects/program.ts";
import { outcomes, REQUEST, sample, withString } from "./samples.ts";

/** The first file is the target. */
function ask(files, sinks, request = {}) {
  const target = `/x/${Object.keys(files)[0]}`;
  return reach({ ...REQUEST, assume: [], target, sinks, ...request }, memoryView("/x", new Map(Object.entries(files))));
}

const changed = (bytes, change) => {
  const copy = Buffer.from(bytes);
  change(copy);
  return copy;
};

describe("PE", () => {
  const [program, facade, record] = ["program.exe", "facade.dll", "record.dll"].map((name) =>
    sample(`pe/pe-06/${name}`),
  );
  const header = program.readUInt32LE(0x3c);

  test("a forwarded import leads to its DLL, whatever the case of the files' names", () => {
    const report = ask({ program, "FACADE.DLL": facade, "Record.dll": record }, [
      "record.DLL:store_field",
      "echo_text",
    ]);
    expect(report.results.map(({ outcome }) => outcome)).toEqual(["reachable", "present_unreached"]);
    expect(report.objects.map(({ name }) => name)).toEqual(["program", "FACADE.DLL", "Record.dll"]);
    expect(report.assumptions.find(({ code }) => code === "system-boundary").message).toContain(
      "kernel32.dll, msvcrt.dll",
    );
  });

  test("a DLL is found in the library path, and is part of the input's digest", () => {
    const digest = (bytes) =>
      ask({ program, "facade.dll": facade, "lib/record.dll": bytes }, ["store_field"], { libraryPath: ["/x/lib"] })
        .results[0].trace.digests.input;
    expect(digest(record)).not.toBe(digest(withString(record, "stored %s\n", "kept %s\n")));
  });

  test("a DLL that is missing, damaged or .NET could call any export", () => {
    const managed = changed(record, (bytes) =>
      bytes.writeUInt32LE(0x2000, bytes.readUInt32LE(0x3c) + 24 + 112 + 14 * 8),
    );
    const answer = (others) => outcomes(ask({ program, "facade.dll": facade, ...others }, ["echo_text"]))[0];
    expect(answer({})).toBe("conditionally_reachable missing-library");
    expect(answer({ "record.dll": record.subarray(0, 2000) })).toBe("conditionally_reachable unreadable-library");
    expect(answer({ "record.dll": managed })).toBe("conditionally_reachable unreadable-library");
  });

  test("a DLL as target is entered at its exports, those that it forwards too", () => {
    const report = ask({ "facade.dll": facade, "record.dll": record }, ["echo_text", "store_field"]);
    expect(report.results.map(({ outcome }) => outcome)).toEqual(["reachable", "reachable"]);
  });

  test("an export that is forwarded to itself ends the search", () => {
    const circular = withString(facade, "record.store_field", "facade.save_text");
    expect(outcomes(ask({ program, "facade.dll": circular }, ["echo_text"]))).toEqual([
      "present_unreached no-live-reference",
    ]);
  });

  test.each([
    ["a .NET assembly", (bytes) => bytes.writeUInt32LE(0x2000, header + 24 + 112 + 14 * 8)],
    ["a Windows (PE32+) program for arm64", (bytes) => bytes.writeUInt16LE(0xaa64, header + 4)],
    ["a DOS or 16-bit Windows program", (bytes) => bytes.write("NE", header)],
    [
      "a Windows (PE32) program for 32-bit x86",
      (bytes) => {
        bytes.writeUInt16LE(0x14c, header + 4);
        bytes.writeUInt16LE(0x10b, header + 24);
      },
    ],
  ])("%s is named, and not analysed", (what, change) => {
    const [result] = ask({ program: changed(program, change) }, ["main"]).results;
    expect(result).toMatchObject({ outcome: "no_analysis", reasons: [{ code: "unsupported-target" }] });
    expect(result.reasons[0].message).toContain(`program is ${what};`);
  });

  test("triage says that it lists no packages", () => {
    const files = memoryView("/x", new Map([["program", program]]));
    const { unlisted } = openProgram({ ...REQUEST, target: "/x/program", root: "/x" }, files);
    expect(unlisted.at(-1).message).toContain("Windows and macOS");
  });

  test("Microsoft's mangled names are matched as C++ names", () => {
    expect(nameMatcher("Parser::feed")("?feed@Parser@xml@@QEAAXH@Z")).toEqual({ exact: false });
    expect(nameMatcher("xml::Parser::feed(int)")("?feed@Parser@xml@@QEAAXH@Z")).toEqual({ exact: true });
    expect(nameMatcher("Lexer::feed")("?feed@Parser@xml@@QEAAXH@Z")).toBeUndefined();
  });
});

describe("Mach-O", () => {
  const [program, library] = ["program", "librecord.dylib"].map((name) => sample(`macho/macho-01/${name}`));
  const universal = sample("macho/macho-08/program");
  const proving = { assume: ["no-inlined-copies"] };

  test("an entry that is declared replaces main", () => {
    const files = { program, "librecord.dylib": library };
    expect(outcomes(ask(files, ["store_field", "main"], { ...proving, entries: ["parse_record"] }))).toEqual([
      "reachable",
      "present_unreached no-live-reference",
    ]);
  });

  test("a library that is missing could call any export", () => {
    expect(outcomes(ask({ program }, ["store_field"]))).toEqual(["reachable"]);
    expect(outcomes(ask({ program }, ["main"], { entries: ["parse_record"] }))).toEqual([
      "conditionally_reachable missing-library",
    ]);
  });

  test("a proof must hold for every slice, unless one is named", () => {
    const report = ask({ program: universal }, ["store_field", "program@x86_64:store_field"], {
      ...proving,
      all: true,
    });
    expect(outcomes(report)).toEqual(["reachable", "present_unreached no-live-reference"]);
    expect(report.results[0].trace.hops[0].object).toBe("program@arm64");
    expect(report.objects.map(({ name }) => name)).toEqual(["program"]);
    const listed = report.functions.filter(({ name }) => name === "store_field");
    expect(listed.map(({ slice, outcome }) => `${slice} ${outcome}`)).toEqual([
      "x86_64 present_unreached",
      "arm64 reachable",
    ]);
    const { nodes, edges } = report.graph();
    expect(nodes.map(({ id }) => id)).toEqual(expect.arrayContaining(edges.map(({ to }) => to)));
  });

  test("a slice that cannot be read withholds the proof", () => {
    const withPowerPc = changed(universal, (bytes) => bytes.writeUInt32BE(18, 8 + 20));
    expect(outcomes(ask({ program: withPowerPc }, ["store_field"], proving))).toEqual([
      "conditionally_reachable unsupported-slice",
    ]);
  });

  test("a Java class is not taken for a universal file", () => {
    const [result] = ask({ program: Buffer.from("cafebabe00000041", "hex") }, ["main"]).results;
    expect(result.reasons[0].message).toContain("is a Java class");
  });

  /** What two chained words at the start of the program's data become. There is one import, whose addend is 0. */
  function chain(format, first, second) {
    const table = Buffer.alloc(96);
    const data = new MachFile("program", program).segments.find(({ writable }) => writable);
    const fields = [
      0,
      32,
      72,
      76,
      1,
      1,
      0,
      0,
      1,
      8,
      24,
      0x1000 | (format << 16),
      data.start - 2 ** 32,
      0,
      0,
      1,
      0,
      0,
      1,
    ];
    for (const [index, field] of fields.entries()) table.writeUInt32LE(field, index * 4);
    table.write("_puts", 76);
    const bytes = Buffer.concat([program, table]);
    const command = new MachFile("program", bytes).commands(LC.FUNCTION_STARTS)[0].bytes;
    for (const [index, field] of [LC.DYLD_CHAINED_FIXUPS, 16, program.length, 96].entries())
      command.writeUInt32LE(field, index * 4);
    bytes.writeBigUInt64LE(first, data.offset);
    bytes.writeBigUInt64LE(second, data.offset + 8);
    const symbols = new ListedSymbols();
    const fixups = new Fixups(new MachFile("program", bytes), symbols, ["libSystem"]);
    readChains(fixups);
    const found = fixups.relocations();
    return found.addresses.map(
      (address, at) => `${address - data.start} ${symbols.name(found.symbols[at])} ${found.values[at].toString(16)}`,
    );
  }

  test.each([
    ["addresses", 2, (2n << 51n) | 0x100000660n, (1n << 63n) | (16n << 24n), ["8 puts 10", "0  100000660"]],
    ["offsets", 6, (2n << 51n) | 0x660n, 1n << 63n, ["8 puts 0", "0  100000660"]],
    ["arm64e's", 1, (1n << 51n) | 0x100000660n, (1n << 62n) | (0x7fff8n << 32n), ["8 puts -8", "0  100000660"]],
    [
      "signed ones",
      12,
      (1n << 63n) | (1n << 51n) | 0xbeef00000660n,
      (3n << 62n) | (0xbeefn << 32n),
      ["8 puts 0", "0  100000660"],
    ],
  ])("chained fixups of %s are decoded", (_, format, first, second, expected) => {
    expect(chain(format, first, second)).toEqual(expected);
  });

  test("chained pointers of an unknown format are refused", () => {
    expect(() => chain(7, 0n, 0n)).toThrow(expect.objectContaining({ code: "unsupported-relocations" }));
  });
});

describe.each([
  "pe/pe-05/program.exe",
  "pe/pe-06/facade.dll",
  "macho/macho-01/librecord.dylib",
  "macho/macho-08/program",
])("%s", (path) => {
  const original = sample(path);

  test("cut short, it is refused as damaged", () => {
    for (const length of [4, 30, 70, 200, 700, original.length >> 1, original.length - 600])
      expect(() => ask({ program: original.subarray(0, length) }, ["main"])).toThrow(
        expect.objectContaining({ code: "damaged-file" }),
      );
  });
});
