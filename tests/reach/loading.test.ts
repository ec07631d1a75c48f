/** Where libraries come from, and what follows when one cannot be had. */
import { expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { basename } from "node:path";
import { createHost } from "../../lib/host/host.ts";
import { ElfObject } from "../../lib/native/elf/object.ts";
import { Root } from "../../lib/native/loader/root.ts";
import { LibrarySearch } from "../../lib/native/loader/search.ts";
import { findPlugIns } from "../../lib/native/references/plug-ins.ts";
import { tempFolder } from "../support/temp.ts";
import { analyse, outcomes, sample, symbol, withString } from "./samples.ts";

// The program calls echo_text. Only dead code calls store_field, which in the other library parse_record calls.
const PROGRAM = sample("basic/gt-0013/program");
const LIBRARY = sample("basic/gt-0013/librecord.so");
const OTHER_LIBRARY = sample("basic/gt-0009/librecord.so");
const UNREACHED = "present_unreached no-live-reference";

const withRunpath = (path) => withString(PROGRAM, "$ORIGIN", path);
const libraries = (report) => report.objects.slice(1).map(({ path }) => path);

test("$ORIGIN is the real folder of a target reached through a link, even outside the root", async () => {
  using folder = tempFolder({ "app/program": PROGRAM, "app/librecord.so": LIBRARY, "root/empty": "" });
  symlinkSync("app/program", folder.join("link"));
  const report = await analyse(folder.join("link"), { root: folder.join("root"), sinks: ["echo_text", "store_field"] });
  expect(outcomes(report)).toEqual(["reachable", UNREACHED]);
});

test("links resolve inside the root, whether absolute or climbing", async () => {
  using folder = tempFolder({
    program: PROGRAM,
    "root/opt/real.so": LIBRARY,
    "root/usr/lib/x": "",
    "opt/real.so": OTHER_LIBRARY,
  });
  symlinkSync("../../../../../../../usr/lib", folder.join("root/lib"));
  symlinkSync("/opt/real.so", folder.join("root/usr/lib/librecord.so"));
  expect(libraries(await analyse(folder.join("program"), { root: folder.join("root") }))).toEqual([
    folder.join("root/opt/real.so"),
  ]);
});

test("the library path comes before RUNPATH, and that before the default folders", async () => {
  using folder = tempFolder({
    program: withRunpath("/run"),
    "first/librecord.so": LIBRARY,
    "root/run/librecord.so": LIBRARY,
    "root/lib/librecord.so": LIBRARY,
  });
  const search = async (libraryPath) =>
    libraries(await analyse(folder.join("program"), { root: folder.join("root"), libraryPath }));
  expect(await search([folder.join("first")])).toEqual([folder.join("first/librecord.so")]);
  expect(await search([])).toEqual([folder.join("root/run/librecord.so")]);
});

test("without a cache, the root's ld.so.conf counts, as people save it", async () => {
  using folder = tempFolder({
    program: PROGRAM,
    "root/etc/ld.so.conf": "\uFEFFinclude ld.so.conf.d/*.conf\r\n",
    "root/etc/ld.so.conf.d/app.conf": "# ours\r\n/opt/my app/lib  # here\r\n",
    "root/opt/my app/lib/librecord.so": LIBRARY,
  });
  expect(libraries(await analyse(folder.join("program"), { root: folder.join("root") }))).toEqual([
    folder.join("root/opt/my app/lib/librecord.so"),
  ]);
});

test("a library for another architecture is passed over", async () => {
  const foreign = Buffer.from(LIBRARY).fill(183, 18, 19);
  using folder = tempFolder({ program: PROGRAM, "librecord.so": foreign, "root/lib/librecord.so": LIBRARY });
  expect(libraries(await analyse(folder.join("program"), { root: folder.join("root") }))).toEqual([
    folder.join("root/lib/librecord.so"),
  ]);
});

test("every build that some processor would load is analysed", async () => {
  using folder = tempFolder({
    program: PROGRAM,
    "librecord.so": LIBRARY,
    "glibc-hwcaps/x86-64-v3/librecord.so": LIBRARY,
  });
  const { functions } = await analyse(folder.join("program"), { all: true });
  expect(functions.filter(({ name }) => name === "echo_text").map(({ outcome }) => outcome)).toEqual([
    "reachable",
    "reachable",
  ]);
});

test("a missing library is named, and leaves alone what it could not reach", async () => {
  using folder = tempFolder({ program: PROGRAM });
  const report = await analyse(folder.join("program"), {
    sinks: ["store_field", "echo_text", symbol(PROGRAM, "save_text").address],
  });
  expect(outcomes(report)).toEqual(["no_analysis not-located missing-library system-boundary", "reachable", UNREACHED]);
  expect(report.blindSpots[0].message).toContain("librecord.so, which program needs, was not found");
});

test("a missing library could call any export, unless it is a declared boundary", async () => {
  using folder = tempFolder({ program: PROGRAM, "librecord.so": LIBRARY });
  const ask = (assume) => analyse(folder.join("program"), { sinks: ["store_field"], assume });
  expect(outcomes(await ask([]))).toEqual(["conditionally_reachable missing-library"]);
  expect((await ask([])).results[0].coverage).toBe("partial");
  expect((await ask(["system-boundary"])).results[0].trace.assumptions.map(({ code }) => code)).toContain(
    "system-boundary",
  );
});

test("a library that may not be read is never called missing", async () => {
  using folder = tempFolder({ "app/program": PROGRAM, "lib/librecord.so": LIBRARY });
  const { blindSpots } = await analyse(folder.join("app/program"), { libraryPath: [folder.join("lib")] }, [
    folder.join("app"),
  ]);
  expect(blindSpots).toEqual([{ code: "read-denied", message: expect.stringContaining("--allow-read") }]);
  expect(blindSpots[0].message).not.toContain(folder.path);
});

test.each([
  ["cut short", LIBRARY.subarray(0, 5000)],
  ["a linker script", "INPUT(-lother)\n"],
])("a library that is %s is a blind spot", async (_, bytes) => {
  using folder = tempFolder({ program: PROGRAM, "librecord.so": bytes });
  expect(outcomes(await analyse(folder.join("program"), { sinks: ["store_field"] }))[0]).toStartWith(
    "no_analysis not-located unreadable-library",
  );
});

test("a loader whose rules are not modelled could call any export", async () => {
  using folder = tempFolder({
    program: withString(PROGRAM, "/lib64/ld-linux-x86-64.so.2", "/ld-other.so"),
    "librecord.so": LIBRARY,
  });
  folder.write("root/ld-other.so", withString(OTHER_LIBRARY, "librecord.so", "ld-other.so"));
  const report = await analyse(folder.join("program"), { root: folder.join("root"), sinks: ["parse_record"] });
  expect(outcomes(report)).toEqual(["conditionally_reachable unknown-loader"]);
});

test("equal files give equal traces in any folder, and changed ones do not", async () => {
  const tracesWith = async (library) => {
    using folder = tempFolder({ program: PROGRAM, "librecord.so": library });
    return (await analyse(folder.join("program"), { sinks: ["echo_text", "store_field"] })).results.map(
      ({ trace }) => trace,
    );
  };
  const traces = await Promise.all([LIBRARY, LIBRARY, Buffer.concat([LIBRARY, Buffer.of(0)])].map(tracesWith));
  expect(traces[1]).toEqual(traces[0]);
  expect(traces[2][0].digests.input).not.toBe(traces[0][0].digests.input);
});

test("a store of private keys is not searched for plug-ins, though a folder that is searched links to it", () => {
  using folder = tempFolder({ "opt/ssl/a.so": "", "etc/ssl/private/b.so": "", "a/b/c.so": "" });
  symlinkSync("/etc/ssl/private", folder.join("opt/ssl/private"));
  symlinkSync("/a/b", folder.join("opt/ssl/other"));
  const root = new Root(createHost({ read: [folder.path] }).files, folder.path);
  const elf = new ElfObject("program", folder.join("opt/ssl/program"), PROGRAM);
  const search = new LibrarySearch(root, folder.path, []);
  const { files } = findPlugIns({ objects: [], root, search }, { elf, origins: [], isPrivate: true });
  expect([...files].map((path) => basename(path))).toEqual(["a.so", "c.so"]);
});
