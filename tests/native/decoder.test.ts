import { expect, test } from "bun:test";
import fc from "fast-check";
import { Flow, Note, Operand } from "../../lib/native/instruction.ts";
import { Decoder, instructionLength } from "../../lib/native/x86/decoder.ts";
import { constantArguments } from "../../lib/native/x86/registers.ts";
import { Skimmer } from "../../lib/native/x86/skim.ts";
import { Reader } from "../../lib/reader.ts";

const bytesOf = (hex) => Uint8Array.fromHex(hex.replaceAll(" ", ""));
const relative = (displacement) => ({ operand: Operand.relative, displacement });

test.each([
  ["call .+0x15", "e8 10000000", { flow: Flow.call, ...relative(0x10) }],
  ["the padded call of __tls_get_addr", "666648e8 f0ffffff", { flow: Flow.call, ...relative(-0x10) }],
  ["jmp .", "eb fe", { flow: Flow.jump, ...relative(-2) }],
  ["jne near", "0f85 00010000", { flow: Flow.branch, ...relative(0x100) }],
  ["xbegin", "c7f8 08000000", { flow: Flow.branch, ...relative(8) }],
  ["bnd jmp *slot(%rip)", "f2ff25 00200000", { flow: Flow.jumpIndirect, ...relative(0x2000) }],
  ["notrack jmp *%rax", "3effe0", { flow: Flow.jumpIndirect, operand: Operand.none }],
  [
    "call *0x402000(,%rax,8)",
    "ff14c5 00204000",
    { flow: Flow.callIndirect, operand: Operand.indexed, displacement: 0x402000 },
  ],
  ["lea 0x20(%rip),%rdi", "488d3d 20000000", { takesAddress: true, ...relative(0x20) }],
  ["cmpl $1,8(%rip)", "833d 08000000 01", { takesAddress: false, ...relative(8) }],
  ["mov %fs:0x28,%rax", "64488b0425 28000000", { operand: Operand.none }],
  ["mov $0x401000,%edi", "bf 00104000", { immediate: 0x401000, immediateSize: 4 }],
  ["movabs $-8,%rax", "48b8 f8ffffffffffffff", { immediate: -8, immediateSize: 8 }],
  ["mov $1,%ax", "66b8 0100", { immediateSize: 0 }],
  ["vpalignr $1,0x40(%rip),%ymm0,%ymm0", "c4e37d0f05 40000000 01", relative(0x40)],
  ["vmovdqa64 0x40(%rip),%zmm0", "62f1fd486f05 40000000", relative(0x40)],
  ["nopw %cs:0(%rax,%rax)", "662e0f1f8400 00000000", { flow: Flow.padding }],
  ["xchg %r8,%rax", "4990", { flow: Flow.next }],
  ["ud2", "0f0b", { flow: Flow.halt }],
  ["rep ret", "f3c3", { flow: Flow.return }],
])("decodes %s", (_, hex, expected) => {
  const [decoder, bytes] = [new Decoder(), bytesOf(hex)];
  expect(decoder.decode(bytes, 0, bytes.length)).toBe(bytes.length);
  expect(Object.fromEntries(Object.keys(expected).map((key) => [key, decoder[key]]))).toEqual(expected);
  expect(instructionLength(bytes, 0, bytes.length - 1)).toBe(0);
});

test.each([
  ["an opcode that 64-bit mode dropped", "06"],
  ["REX2", "d5 10 89 c0"],
  ["a call whose length depends on the vendor", "66e8 00000000"],
  ["sixteen bytes", `${"66".repeat(15)}90`],
])("refuses %s", (_, hex) => {
  expect(instructionLength(bytesOf(hex), 0, bytesOf(hex).length)).toBe(0);
});

test("a skim finds the decoder's lengths, and notes every instruction that names an address", () => {
  const [decoder, skimmer, marks] = [new Decoder(), new Skimmer(), new Uint8Array(4)];
  const tails = fc.sample(fc.uint8Array({ minLength: 14, maxLength: 14 }), { seed: 1, numRuns: 61 });
  const disagreements = [];
  for (const lead of [[], [0x41], [0x4f], [0x0f], [0x48, 0x0f]]) {
    for (let key = 0; key < 0x10000; key++) {
      const bytes = Uint8Array.of(...lead, key >> 8, key & 0xff, ...tails[key % tails.length]);
      const length = decoder.decode(bytes, 0, bytes.length);
      const stop = skimmer.skim(new Reader("sample", bytes), 0, length || bytes.length, marks.fill(0), 0);
      const note = skimmer.noteWords > 0 ? skimmer.notes[0] : Note.none;
      const matters = decoder.flow > Flow.padding || decoder.operand !== Operand.none;
      const missed =
        length > 0 &&
        ((matters && note === Note.immediate) || ((matters || decoder.immediateSize > 0) && note === Note.none));
      if (stop !== length || marks.toHex() !== "01000000" || missed) disagreements.push(bytes.toHex());
    }
  }
  expect(disagreements).toEqual([]);
});

test.each([
  ["lea into the register", "488d35 f9000000", { kind: "address", value: 0x100 }],
  ["a copy, as at -O0", "488d05 f9000000 4889c6 4889df", { kind: "address", value: 0x100 }],
  ["a saved register across a call", "488d1d f9000000 e800000000 4889de", { kind: "address", value: 0x100 }],
  ["a zero", "31f6", { kind: "number", value: 0 }],
  ["a register that a call may change", "488d35 f9000000 e800000000", undefined],
  ["an offset added", "488d35 f9000000 4801c6", undefined],
  ["a conditional move", "488d35 f9000000 480f44f0", undefined],
  ["a write to its low half", "488d35 f9000000 6689c6", undefined],
  ["a string instruction, which moves it unnamed", "488d35 f9000000 a4", undefined],
])("the second argument after %s", (_, hex, expected) => {
  expect(constantArguments(bytesOf(hex), 0, bytesOf(hex).length, 0)[1]).toEqual(expected);
});
