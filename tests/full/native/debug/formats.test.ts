/** Every way that compilers, linkers and packagers store debug information gives the same answers. */
import { expect, test } from "bun:test";
import { mkdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import type { TempFolder } from "../../../support/temp.ts";
import { ask, EXPECTED, run, verdicts, workspace } from "./support.ts";

const SINKS = Object.keys(EXPECTED);
const BUILD = "gcc -O2 -g copies.c other.c -o program";
const SEPARATE = ["objcopy --only-keep-debug program program.debug", "strip program"];
const LINK = "objcopy --add-gnu-debuglink=program.debug program";

const matrix = ["gcc", "clang"].flatMap((compiler) =>
  [
    ...["-O0", "-O2"].flatMap((level) => [`${level} -gdwarf-4`, `${level} -gdwarf-5`]),
    "-Os -gdwarf-3",
    "-O3 -g3 -fno-pie -no-pie",
    "-O2 -g -gdwarf64",
    "-O2 -g -gz=zlib",
    "-O2 -g -Wl,--compress-debug-sections=zlib-gnu",
    "-O2 -g -Wl,--compress-debug-sections=zstd",
    ...["bfd", "gold", "lld"].flatMap((linker) =>
      [4, 5].map((version) => `-O2 -gdwarf-${version} -ffunction-sections -Wl,--gc-sections -fuse-ld=${linker}`),
    ),
  ].map((flags) => `${compiler} ${flags}`),
);

test.each(matrix)("%s", async (compiler) => {
  using folder = workspace();
  const printed = await run(folder, `${compiler} copies.c other.c -o program`, "./program");
  for (const line of printed.trim().split("\n")) expect(EXPECTED[line.split(" ")[0] ?? ""]).toBe("reachable");
  // A discarded line is in no table, and of a small discarded function clang leaves too little to rule out inlining.
  const isLost = (sink: string): boolean => sink.includes(":") || compiler.startsWith("clang");
  const sinks = SINKS.filter(
    (sink) => !(compiler.includes("gc-sections") && EXPECTED[sink] === "cleared" && isLost(sink)),
  );
  expect(EXPECTED).toMatchObject(verdicts(folder.join("program"), sinks));
  const [dead] = ask(folder.join("program"), ["dead"]);
  expect(dead?.outcome).toBe(compiler.includes("gc-sections") ? "absent" : "present_unreached");
  expect(dead?.trace.assumptions?.map(({ code }) => code)).not.toContain("no-inlined-copies");
});

test.each(["gcc", "clang"])("%s: a witness has the frames and lines that addr2line gives", async (compiler) => {
  using folder = workspace();
  const listing = await run(folder, `${compiler} -O2 -g copies.c other.c -o program`, "objdump -d program");
  const site = /^ *(\w+):.*call.*<leaf>/m.exec(listing)?.[1];
  const frames = await run(folder, `llvm-addr2line -e program -f -i -s 0x${site}`);
  const hops = ask(folder.join("program"), ["leaf"])[0]?.trace.hops.slice(1) ?? [];
  expect(hops.map(({ via }) => via)).toEqual(["startup", "inlined", "inlined", "call"]);
  expect(
    hops
      .slice(1)
      .flatMap((hop, index) => [hop.site, hops[index]?.function])
      .reverse(),
  ).toEqual(frames.trim().split("\n"));
  expect(hops.at(-1)).toMatchObject({ function: "leaf", object: "program", file: "copies.c", line: 8 });
});

test.each(["g++ -O0", "g++ -O2", "clang++ -O0", "clang++ -O2"])(
  "%s: C++ names find inlined copies",
  async (compiler) => {
    using folder = workspace();
    await run(folder, `${compiler} -g shapes.cpp -o program`);
    const expected = {
      "xml::Parser::parse": "reachable",
      "Parser::parse(const char *)": "reachable",
      "xml::Parser::Parser": "reachable",
      "xml::show": "reachable",
      hidden: "reachable",
      "xml::Parser::parse(int)": "cleared",
      "xml::Parser::reset": "cleared",
    };
    expect(verdicts(folder.join("program"), Object.keys(expected))).toEqual(expected);
  },
);

function move(folder: TempFolder, from: string, to: string): void {
  mkdirSync(dirname(folder.join(to)), { recursive: true });
  renameSync(folder.join(from), folder.join(to));
}

async function buildIdPath(folder: TempFolder): Promise<string> {
  const [, start, rest] = /Build ID: (..)(\w+)/.exec(await run(folder, "readelf -n program")) ?? [];
  return `usr/lib/debug/.build-id/${start}/${rest}.debug`;
}

test("a file is found by build id in the root, and is part of the input", async () => {
  using folder = workspace();
  await run(folder, BUILD, ...SEPARATE);
  const [target, request] = [folder.join("program"), { root: folder.path }];
  const before = ask(target, ["dead"], request)[0];
  expect(before?.outcome).toBe("no_analysis");
  move(folder, "program.debug", await buildIdPath(folder));
  expect(verdicts(target, SINKS, request)).toEqual(EXPECTED);
  expect(ask(target, ["dead"], request)[0]?.trace.digests.input).not.toBe(before?.trace.digests.input);
});

test.each(["program.debug", ".debug/program.debug", "usr/lib/debug/program.debug"])("a link finds %s", async (path) => {
  using folder = workspace();
  await run(folder, BUILD, ...SEPARATE, LINK);
  move(folder, "program.debug", path);
  expect(verdicts(folder.join("program"), SINKS, { root: folder.path })).toEqual(EXPECTED);
});

test.each(["link", "build id"])("another build's file is refused when a %s leads to it", async (way) => {
  using folder = workspace();
  await run(folder, BUILD, ...SEPARATE, LINK, "gcc -O1 -g copies.c other.c -o second");
  await run(folder, "objcopy --only-keep-debug second program.debug");
  if (way === "build id") move(folder, "program.debug", await buildIdPath(folder));
  const [result] = ask(folder.join("program"), ["dead"], { root: folder.path });
  expect(result?.outcome).toBe("no_analysis");
  expect(result?.reasons.map(({ message }) => message).join()).toContain("does not describe this build");
});

test.each(["", "--dwarf-5"])("dwz %s: the shared file is read, and needed", async (flag) => {
  using folder = workspace();
  await run(
    folder,
    BUILD,
    "gcc -O2 -g -no-pie copies.c other.c -o second",
    `dwz ${flag} -m shared.debug -r program second`,
  );
  expect(readFileSync(folder.join("shared.debug")).includes("only_in_dead")).toBe(true);
  expect(verdicts(folder.join("program"), SINKS)).toEqual(EXPECTED);
  rmSync(folder.join("shared.debug"));
  expect(verdicts(folder.join("program"), ["dead", "exported"])).toEqual({ dead: "undecided", exported: "undecided" });
});
