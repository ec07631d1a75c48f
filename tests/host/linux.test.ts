/** What no one kernel can show: other architectures, and older versions of Landlock. */
import { describe, expect, test } from "bun:test";
import { ARCHITECTURES, type Architecture } from "../../lib/host/linux/kernel.ts";
import { handledBy } from "../../lib/host/linux/landlock.ts";
import { buildFilter, type Instruction } from "../../lib/host/linux/seccomp.ts";

const ALLOW = 0x7fff0000;
const KILL = 0x80000000;
const EACCES = 0x5000d;
const ENOSYS = 0x50026;

/** Runs a filter over `seccomp_data`, given as 32-bit words. */
function evaluate(filter: Instruction[], words: number[]): number {
  let accumulator = 0;
  let skip = 0;
  for (const [code, ifTrue, ifFalse, operand] of filter) {
    if (skip-- > 0) continue;
    if (code === 0x06) return operand;
    if (code === 0x20) accumulator = words[operand / 4] ?? 0;
    else if (code === 0x54) accumulator &= operand;
    else if (code === 0x15) skip = accumulator === operand ? ifTrue : ifFalse;
    else if (code === 0x45) skip = accumulator & operand ? ifTrue : ifFalse;
    else throw new Error(`unknown instruction ${code}`);
  }
  throw new Error("the filter gave no answer");
}

describe.each([
  ["x64", { audit: 0xc000003e, read: 0, socket: 41, socketpair: 53, clone: 56, forks: [57, 58] }],
  ["arm64", { audit: 0xc00000b7, read: 63, socket: 198, socketpair: 199, clone: 220, forks: [] }],
])("the seccomp filter on %s", (name, { audit, read, socket, socketpair, clone, forks }) => {
  const filter = (net: boolean, processes: boolean) =>
    buildFilter(ARCHITECTURES[name] as Architecture, { net, processes });
  const call = (program: Instruction[], number: number, first = 0, second = 0) =>
    evaluate(program, [number, audit, 0, 0, first, 0, second, 0]);

  test("refuses sockets, rings and datagram pairs without the net grant", () => {
    const program = filter(false, true);
    expect([read, socket, 425, clone].map((number) => call(program, number))).toEqual([ALLOW, EACCES, ENOSYS, ALLOW]);
    const pairs = [1, 0x80001, 5, 2, 3, 0x80002].map((type) => call(program, socketpair, 1, type));
    expect(pairs).toEqual([ALLOW, ALLOW, ALLOW, EACCES, EACCES, EACCES]);
  });

  test("refuses processes, but not threads, without a run grant", () => {
    const program = filter(true, false);
    expect([call(program, clone, 0x4111), call(program, clone, 0x3d0f00)]).toEqual([EACCES, ALLOW]);
    expect([call(program, 435), call(program, socket)]).toEqual([ENOSYS, ALLOW]);
    for (const fork of forks) expect(call(program, fork)).toBe(EACCES);
  });

  test("kills calls in another convention", () => {
    expect(evaluate(filter(false, true), [102, 0x40000003])).toBe(KILL);
    expect(call(filter(false, true), 0x40000000 | socket)).toBe(KILL);
  });
});

test.each([
  [1, 0x1fff, 0, 0],
  [2, 0x3fff, 0, 0],
  [3, 0x7fff, 0, 0],
  [4, 0x7fff, 3, 0],
  [5, 0xffff, 3, 0],
  [6, 0xffff, 3, 3],
  [8, 0xffff, 3, 3],
  [9, 0x1ffff, 3, 3],
  [10, 0x1ffff, 15, 3],
  [99, 0x1ffff, 15, 3],
])("Landlock ABI %d is asked for the rights that it knows", (abi, fs, net, scoped) => {
  expect(handledBy(abi, false)).toEqual({ fs, net, scoped });
  expect(handledBy(abi, true)).toEqual({ fs: fs & 0xffff, net: 0, scoped: scoped & 2 });
});
