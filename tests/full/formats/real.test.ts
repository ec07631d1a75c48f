/** Files that Microsoft's and Apple's own tools built, from npm packages. They are read, and never run. */
import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Fill } from "../../../lib/native/elf/relocations.ts";
import { MachObject } from "../../../lib/native/macho/object.ts";
import { readSlices } from "../../../lib/native/macho/slices.ts";
import { PeObject } from "../../../lib/native/pe/object.ts";
import { Reader } from "../../../lib/reader.ts";
import { ROOT } from "../../support/assay.ts";
import { fromHex, outputOf, toHex } from "../native/binutils.ts";
import { reachAll } from "../native/verdicts.ts";

const installed = (path: string): string => join(ROOT, "tests/fixtures/native-packages/node_modules", path);
const CONSOLE = installed("node-pty/prebuilds/win32-x64/conpty/OpenConsole.exe");
const AGENT = installed("node-pty/prebuilds/win32-x64/winpty-agent.exe");
const ADDON = installed("node-pty/prebuilds/win32-x64/pty.node");
const RECORDER = installed("audiotee/bin/audiotee");
const METAL = installed("@node-llama-cpp/mac-arm64-metal/bins/mac-arm64-metal/libggml-metal.so");
const CLASSIC = ["arm64", "x64"].map((each) => installed(`node-pty/prebuilds/darwin-${each}/pty.node`));

const sorted = (lines: Iterable<string>): string[] => [...new Set(lines)].sort();

/** `LIBRARY NAME` for the slots of one kind. */
function peImports(path: string, fill: Fill): string[] {
  const object = new PeObject("object", path, readFileSync(path));
  const { symbols, fills } = object.read().relocations;
  const chosen = symbols.filter((symbol, index) => symbol !== 0 && fills[index] === fill);
  return sorted(chosen.map((symbol) => `${object.symbols.provider(symbol)} ${object.symbols.name(symbol)}`));
}

for (const path of [CONSOLE, AGENT, ADDON]) {
  test.concurrent(`the imports of ${path.split("/").at(-1)} agree with LLVM's tools`, async () => {
    const listing = await outputOf(["llvm-objdump-16", "--private-headers", path]);
    const imports = [...listing.matchAll(/DLL Name: (\S+)\n.*\n((?: +\d+.*\n)+)/g)].flatMap(([, library, lines = ""]) =>
      [...lines.matchAll(/^ +(\d+) *(\S*)$/gm)].map(([, ordinal, name]) => `${library} ${name || `#${ordinal}`}`),
    );
    expect(imports.length).toBeGreaterThan(50);
    expect(peImports(path, Fill.offsetTable)).toEqual(sorted(imports));

    // llvm-objdump lists no delay imports.
    const tables = (await outputOf(["llvm-readobj-16", "--coff-imports", path])).split("DelayImport {").slice(1);
    const delayed = tables.flatMap((table) =>
      [...table.matchAll(/Symbol: (\S*) \((\d+)\)/g)].map(
        ([, name, ordinal]) => `${/Name: (\S+)/.exec(table)?.[1]} ${name || `#${ordinal}`}`,
      ),
    );
    expect(delayed.length > 0).toBe(path !== AGENT);
    expect(peImports(path, Fill.call)).toEqual(sorted(delayed));
  });
}

/**
 * `ADDRESS TARGET` for each rebase, and `ADDRESS LIBRARY NAME` for each bind, with a library as llvm-objdump calls it.
 */
function fixupsOf(path: string, bytes: Uint8Array): { rebases: string[]; binds: string[] } {
  const object = new MachObject("object", path, bytes);
  const { addresses, symbols, values } = object.read().relocations;
  const [rebases, binds]: [string[], string[]] = [[], []];
  for (const [index, address] of addresses.entries()) {
    const symbol = symbols[index] as number;
    const library = object.symbols.provider(symbol)?.replace(/\..*/, "") ?? "any";
    if (symbol === 0) rebases.push(`${toHex(address)} ${toHex(values[index] as number)}`);
    else binds.push(`${toHex(address)} ${library} ${object.symbols.name(symbol)}`);
  }
  return { rebases: sorted(rebases), binds: sorted(binds) };
}

function bindLine(address = "", library = "weak", name = ""): string {
  const shown = /^(weak|flat-namespace|this-image|main-executable)$/.test(library)
    ? "any"
    : library.replace(/\..*/, "");
  return `${toHex(fromHex(address))} ${shown} ${name.replace(/^_/, "")}`;
}

for (const path of [RECORDER, METAL]) {
  test.concurrent(`the chained fixups of ${path.split("/").at(-1)} agree with llvm-objdump`, async () => {
    for (const { label, bytes } of readSlices(new Reader(path, readFileSync(path)))) {
      const listing = await outputOf(["llvm-objdump-16", "--macho", `--arch=${label}`, "--dyld-info", path]);
      const binds = [...listing.matchAll(/ (0x\w+) +0x\w+ bind +0x\w+ +(\S+) +(\S+)/g)];
      // The top byte of a pointer is a tag, and no part of its address.
      const rebases = [...listing.matchAll(/ (0x\w+) +0x\w+ rebase +0x\w*?(\w{1,14})$/gm)];
      expect(binds.length).toBeGreaterThan(100);
      expect(fixupsOf(path, bytes)).toEqual({
        rebases: sorted(rebases.map(([, address, target]) => `${toHex(fromHex(address))} ${toHex(fromHex(target))}`)),
        binds: sorted(binds.map(([, address, library, name]) => bindLine(address, library, name))),
      });
    }
  });
}

test.concurrent("classic, lazy and weak binds agree with llvm-objdump", async () => {
  for (const path of CLASSIC) {
    const list = (flag: string): Promise<string> => outputOf(["llvm-objdump-16", "--macho", flag, path]);
    const binds = [
      ...(await list("--bind")).matchAll(/ (0x\w+) pointer +\d+ (\S+) +(\S+)/g),
      ...(await list("--lazy-bind")).matchAll(/ (0x\w+) (\S+) +(\S+)/g),
    ].map(([, address, library, name]) => bindLine(address, library, name));
    const weak = [...(await list("--weak-bind")).matchAll(/ (0x\w+) pointer +\d+ +(\S+)/g)];
    expect(weak.length).toBeGreaterThan(0);
    expect(fixupsOf(path, readFileSync(path)).binds).toEqual(
      sorted([...binds, ...weak.map(([, address, name]) => bindLine(address, undefined, name))]),
    );
  }
});

test("in a program that Microsoft's linker pruned, only funclets that no table names are unreached", async () => {
  const { blindSpots, functions = [] } = await reachAll(CONSOLE, { root: null });
  expect(sorted(blindSpots.map(({ code }) => code))).toEqual(["computed-dlopen", "computed-dlsym", "missing-library"]);
  const { file } = new PeObject("console", CONSOLE, readFileSync(CONSOLE));
  const unreached = functions.filter(({ outcome }) => outcome === "present_unreached");
  expect(functions.length - unreached.length).toBeGreaterThan(2000);
  const { offset = 0, start = 0, end = 0 } = file.section(".rdata") ?? {};
  const data = file.bytes.subarray(offset, offset + end - start);
  for (const each of unreached) {
    const pointer = Buffer.alloc(4);
    pointer.writeUInt32LE(Number(each.start) - file.base);
    expect([each.start, Number(each.end) - Number(each.start) <= 16, data.includes(pointer)]).toEqual([
      each.start,
      true,
      false,
    ]);
  }
});

test("Swift is a named blind spot in both slices, and an import that is used is reachable", async () => {
  const { blindSpots, functions = [], results } = await reachAll(RECORDER, { root: null, sinks: ["AudioDeviceStart"] });
  expect(blindSpots.map(({ code }) => code)).toEqual(["runtime-tables", "runtime-tables"]);
  expect(sorted(functions.map(({ slice, outcome }) => `${slice} ${outcome}`))).toEqual([
    "arm64 conditionally_reachable",
    "arm64 reachable",
    "x86_64 conditionally_reachable",
    "x86_64 reachable",
  ]);
  expect(results[0]?.outcome).toBe("reachable");
});

test("a bundle with Objective-C finds its library by @rpath, and leaves part of it unreached", async () => {
  const sinks = ["ggml_backend_buffer_init", "gguf_write_to_file"];
  const { objects, blindSpots, results } = await reachAll(METAL, { root: null, sinks });
  expect(objects.map(({ name }) => name)).toEqual(["libggml-metal.so", "libggml-base.dylib"]);
  expect(blindSpots).toEqual([]);
  expect(results.map(({ outcome }) => outcome)).toEqual(["reachable", "present_unreached"]);
});
