/** Debian's C library with its debug package, and what rustc builds. */
import { expect, test } from "bun:test";
import { outputOf } from "../binutils.ts";
import { ask, run, verdicts, workspace } from "./support.ts";

const LIBC = "/usr/lib/x86_64-linux-gnu/libc.so.6";
const WHOLE = { root: "/", assume: [] };

test("libc6-dbg: a function that exists only inlined has a path, to an address that addr2line agrees on", async () => {
  const [result] = ask("/usr/bin/xz", ["libc.so.6:tcache_get"], WHOLE);
  const last = result?.trace.hops.at(-1);
  expect(result?.outcome).toBe("reachable");
  expect(last).toMatchObject({ function: "tcache_get", via: "inlined", file: "malloc.c" });
  const frames = await outputOf(["addr2line", "-f", "-i", "-e", LIBC, last && "address" in last ? last.address : ""]);
  expect(frames).toContain("tcache_get");
});

test.each(["", "-Csymbol-mangling-version=v0"])("rustc %s: an advisory's name finds instances", async (flag) => {
  using folder = workspace();
  const env = { HOME: process.env.HOME ?? "" };
  await outputOf(`rustc -O -g ${flag} smallvec.rs -o program`.split(/ +/), { cwd: folder.path, env });
  const sinks = ["smallvec::SmallVec::grow", "smallvec::SmallVec::report", "smallvec::SmallVec::shrink"];
  expect(Object.values(verdicts(folder.join("program"), sinks))).toEqual(["reachable", "reachable", "undecided"]);
  await run(folder, "strip --strip-debug program");
  expect(Object.values(verdicts(folder.join("program"), sinks))).toEqual(["reachable", "undecided", "undecided"]);
});
