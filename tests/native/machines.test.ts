import { describe, expect, test } from "bun:test";
import fc from "fast-check";
import { Binary } from "../../lib/native/binary.ts";
import { Flow } from "../../lib/native/instruction.ts";
import { cutGap } from "../../lib/native/layout/gaps.ts";
import { machineOf } from "../../lib/native/machine.ts";
import { REFERENCE_WORDS, Use } from "../../lib/native/references/scan.ts";
import { Sweeper } from "../../lib/native/references/sweep.ts";

const CODE = 0x10000;
const DATA = 0x20000;
const USES = Object.keys(Use);

/** Instructions as objdump prints them: one number each on arm64 and riscv64, and bytes on x86. */
function bytesOf(architecture, listing) {
  const words = listing.trim().split(/\s+/);
  return Buffer.concat(words.map((word) => Buffer.from(word, "hex")[architecture === "x86" ? "slice" : "reverse"]()));
}

/** Some code at `CODE`, and a page of variables at `DATA`. */
class Sample extends Binary {
  format = "elf";
  entry = CODE;
  sections = [];
  span = { start: CODE, end: DATA + 0x1000 };

  constructor(
    readonly architecture,
    bytes,
    readonly fixed = false,
  ) {
    super("sample", bytes);
    this.wordSize = architecture === "x86" ? 4 : 8;
    const end = CODE + bytes.length;
    this.loads = [{ type: 1, offset: 0, start: CODE, end, memoryEnd: end, writable: false, executable: true }];
  }
}

function sweeperOf(file) {
  const [{ start, end }] = file.loads;
  const code = { count: 1, hull: { start, end }, starts: Float64Array.of(start), ends: Float64Array.of(end) };
  return new Sweeper(file, code, DATA);
}

/** Each as its use, the offset of its site and its target. */
function referencesIn(architecture, listing, fixed) {
  const { references, undecodable } = sweeperOf(new Sample(architecture, bytesOf(architecture, listing), fixed)).sweep(
    0,
  );
  expect(undecodable).toBeUndefined();
  const found = new Set();
  for (let at = 0; at < references.length; at += REFERENCE_WORDS)
    found.add(`${USES[references[at]]} ${references[at + 1] - CODE} ${references[at + 2].toString(16)}`);
  return [...found];
}

test.each([
  ["arm64", "bl .+0x40", "94000010", { flow: Flow.call, displacement: 0x3c }],
  ["arm64", "tbz w0, #3, .-8", "361fffc0", { flow: Flow.branch, displacement: -12 }],
  ["arm64", "retaa", "d65f0bff", { flow: Flow.return }],
  ["arm64", "ret x1", "d65f0020", { flow: Flow.jumpIndirect, dispatches: true }],
  ["arm64", "blraa x8, x17", "d73f0911", { flow: Flow.callIndirect }],
  ["arm64", "bti c", "d503245f", { flow: Flow.next }],
  ["arm64", "stp x29, x30, [sp, #-32]!", "a9be7bfd", { stackChange: -32 }],
  ["riscv64", "c.j .-2", "bffd", { flow: Flow.jump, displacement: -4 }],
  ["riscv64", "c.beqz a5, .+4", "c391", { flow: Flow.branch, displacement: 2 }],
  ["riscv64", "jal .+0xce", "0ce000ef", { flow: Flow.call, displacement: 0xca }],
  ["riscv64", "c.ret", "8082", { flow: Flow.return }],
  ["riscv64", "c.addi16sp -128", "7119", { stackChange: -128 }],
  ["riscv64", "c.unimp", "0000", { flow: Flow.halt }],
  ["x86", "inc %eax", "40", { flow: Flow.next }],
  ["x86", "les (%eax), %ecx", "c408", { flow: Flow.next }],
  ["x86", "mov 0x1234(%bx,%si), %eax", "678b803412", { flow: Flow.next }],
  ["x86", "lea 0(%esi,%eiz,1), %esi", "8d742600", { flow: Flow.padding }],
  ["x86", "lea 4(%esi), %esi", "8d7604", { flow: Flow.next }],
  ["x86", "jmp *0xc(%ebx)", "ffa30c000000", { flow: Flow.jumpIndirect, dispatches: false }],
])("%s decodes %s", (architecture, _, listing, expected) => {
  const [{ decoder }, bytes] = [machineOf({ architecture }), bytesOf(architecture, listing)];
  expect(decoder.decode(bytes, 0, bytes.length - 1)).toBe(0);
  expect(decoder.decode(bytes, 0, bytes.length)).toBe(bytes.length);
  expect(Object.fromEntries(Object.keys(expected).map((key) => [key, decoder[key]]))).toEqual(expected);
});

test.each([
  ["arm64", "an unallocated branch", "d67f0000"],
  ["riscv64", "a vendor's opcode", "0000000b"],
  ["riscv64", "a 48-bit instruction", "0000001f 0001"],
  ["x86", "a far jump, which may change the mode", "ea000000003300"],
])("%s does not decode %s", (architecture, _, listing) => {
  const bytes = bytesOf(architecture, listing);
  expect(machineOf({ architecture }).decoder.decode(bytes, 0, bytes.length)).toBe(0);
});

describe("references", () => {
  test.each([
    ["adrp x0; add x0", "90000080 91004000 d65f03c0", ["address 4 20010"]],
    ["a stub", "90000090 f9400a11 91004210 d61f0220", ["jumpThrough 12 20010"]],
    ["a half that crosses a branch", "90000093 b4000040 d65f03c0 f9400660 d65f03c0", ["read 12 20008"]],
    ["a half that is spilled", "90000081 f90007e1 d2800001 f94007e2 91004042 d65f03c0", ["address 16 20010"]],
    ["a half that is overwritten first", "90000081 d2800001 91004020 d65f03c0", ["page 0 20000"]],
    ["a section anchor", "90000080 91004000 f9408001 d65f03c0", ["address 4 20010", "read 8 20110"]],
  ])("arm64: %s", (_, listing, expected) => {
    expect(referencesIn("arm64", listing)).toEqual(expected);
  });

  test("arm64: movz and movk make an address only in a fixed-address program", () => {
    const listing = "d2800200 f2a00040 d65f03c0";
    expect(referencesIn("arm64", listing, true)).toEqual(["number 4 20010"]);
    expect(referencesIn("arm64", listing, false)).toEqual([]);
  });

  test.each([
    ["auipc and jalr are one call", "00001097 010080e7 8082", false, ["call 4 11010"]],
    ["a stub", "00010e17 010e3e03 000e0367 00000013", false, ["jumpThrough 8 20010"]],
    ["lui; c.add; ld", "000207b7 97aa 0107b503 8082", true, ["number 6 20010"]],
    ["gp, as the start-up code sets it", "00010197 01018193 0081b503 8082", true, ["address 4 20010", "read 8 20018"]],
  ])("riscv64: %s", (_, listing, fixed, expected) => {
    expect(referencesIn("riscv64", listing, fixed)).toEqual(expected);
  });

  test.each([
    ["any register may hold the table", "8d8200ffffff c3", ["tableAddress 0 1ff00"]],
    ["but not the stack pointer", "8d842400ffffff c3", []],
    ["an indexed base may lie outside the object", "ffa4900000f0ff", ["tableIndexed 0 -e0000"]],
    ["learning the table's address is no reference", "e800000000 5b 81c3fbff0000 c3", []],
  ])("x86: %s", (_, listing, expected) => {
    expect(referencesIn("x86", listing)).toEqual(expected);
  });
});

test.each([
  ["arm64", "90000080 91004000 52800041 94000000", 12],
  ["riscv64", "00010517 01050513 4589 000000ef", 10],
  ["x86", "6a02 8d8310000000 50 e800000000", 9],
])("%s finds a call's constant arguments", (architecture, listing, site) => {
  const sweeper = sweeperOf(new Sample(architecture, bytesOf(architecture, listing)));
  expect(sweeper.constantArguments(0, CODE, CODE + site).slice(0, 3)).toEqual([
    { kind: "address", value: DATA + 0x10 },
    { kind: "number", value: 2 },
    undefined,
  ]);
});

test.each([
  ["a prologue after a call starts a function", "1141 100000ef 1141 0141 8082", [0, 6]],
  ["so does a return with no epilogue", "1141 100000ef 4501 8082", [0, 6]],
  ["an epilogue goes on with the same one", "1141 100000ef 0141 8082", [0]],
  ["the cases of a computed jump stay with it", "1141 8782 4501 8782 0141 8082 1141 0141 8082", [0, 12]],
])("riscv64 without unwind entries: %s", (_, listing, starts) => {
  const file = new Sample("riscv64", bytesOf("riscv64", listing));
  expect(cutGap(file, CODE, file.loads[0].end).map(({ start }) => start - CODE)).toEqual(starts);
});

test.each(["arm64", "riscv64", "x86"])("%s: a sweep of any bytes marks what its decoder reads", (architecture) => {
  const { decoder } = machineOf({ architecture });
  const property = fc.property(fc.uint8Array({ minLength: 1, maxLength: 64 }), fc.boolean(), (bytes, fixed) => {
    const sweeper = sweeperOf(new Sample(architecture, bytes, fixed));
    const { undecodable } = sweeper.sweep(0);
    const starts = [];
    let at = 0;
    for (let length = 1; at < bytes.length && length > 0; at += length) {
      length = decoder.decode(bytes, at, bytes.length);
      starts.push(at);
    }
    expect(undecodable).toBe(at < bytes.length ? CODE + at : undefined);
    if (undecodable === undefined)
      expect([...bytes.keys()].filter((each) => sweeper.isSwept(0, CODE + each))).toEqual(starts);
    expect(sweeper.possibleTargets(0).every(Number.isFinite)).toBe(true);
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});
