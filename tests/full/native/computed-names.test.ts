/** Programs that come to a system library's code by names that are not in sight of the call, under callgrind. */
import { expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { basename } from "node:path";
import { AssayError } from "../../../lib/error.ts";
import { createHost } from "../../../lib/host/host.ts";
import { reach } from "../../../lib/reach/reach.ts";
import { REQUEST } from "../../reach/samples.ts";
import { tempFolder } from "../../support/temp.ts";
import { build, PIE } from "./build.ts";
import { audit, record } from "./callgrind.ts";
import { folder, type Program, single } from "./programs.ts";
import { reachAll, Verdicts } from "./verdicts.ts";

const CASES: [title: string, program: Program, unanalysed: RegExp[]][] = [
  ["a lookup in the whole process", single("computed-handles.c", "-DOPENED=0"), []],
  ["a lookup in a linked library", single("computed-handles.c", '-DOPENED="libc.so.6"'), []],
  ["a system library opened through a wrapper", folder("named-library", { main: ["main.c"] }), [/^libuuid\.so/]],
  [
    "a lookup by a plug-in that lies deep in its folder",
    folder("own-lookups", { "plug-ins/auto/List/Util/number1.so": ["plug-in.c"], main: ["main.c"] }),
    [/^number1\.so$/],
  ],
];

for (const [title, program, unanalysed] of CASES) {
  test.concurrent(`${title}: nothing that ran is unreached`, async () => {
    using place = tempFolder();
    const { executable } = await build(program, { compiler: "gcc", flags: ["-O2"], executable: PIE }, place.path);
    const result = audit(await record([[executable]]), new Verdicts(await reachAll(executable)));
    expect(result.refuted).toEqual([]);
    expect(result.unanalysed.map((path) => basename(path))).toEqual(unanalysed.map(expect.stringMatching));
  });
}

test.each([
  ["/proc/self", []],
  ["/opt/self", ["unreadable-library"]],
])("a damaged plug-in in %s gives the blind spots %j", async (named, codes) => {
  using place = tempFolder({
    [`root${named}/plug-ins/damaged.so`]: "\x7fELF\x02\x01\x01".padEnd(16, "\0") + "\x03\0\x3e\0".padEnd(48, "\0"),
  });
  const program = folder("own-lookups", { main: ["main.c", "-UFOLDER", `-DFOLDER="${named}"`] });
  const { executable } = await build(program, { compiler: "gcc", flags: ["-O2"], executable: PIE }, place.join("app"));
  const { blindSpots } = await reachAll(executable, { root: place.join("root"), assume: ["system-boundary"] });
  expect(blindSpots.map(({ code }) => code).filter((code) => !code.startsWith("computed-"))).toEqual(codes);
});

test.each([
  ["/etc/ssl", []],
  ["/opt/ssl", ["a folder of plug-ins could not be read: this user may not list private/"]],
])("a closed folder in %s gives the blind spots %j", async (named, messages) => {
  using place = tempFolder({ [`root${named}/private/key.pem`]: "", "root/srv/app/settings": "" });
  symlinkSync(named, place.join("root/srv/app/plug-ins"));
  const program = folder("own-lookups", { main: ["main.c", "-UFOLDER", '-DFOLDER="/srv/app"'] });
  const { executable } = await build(program, { compiler: "gcc", flags: ["-O2"], executable: PIE }, place.join("app"));
  // No mode closes a folder to root, who may be running this.
  const { files } = createHost({ read: ["/"] });
  const list = (path: string) => {
    if (basename(path) === "private") throw new AssayError("file-unreadable", { message: path, hint: "" });
    return files.list(path);
  };
  const request = { ...REQUEST, target: executable, root: place.join("root"), all: true };
  const { blindSpots } = await reach(request, { ...files, list });
  expect(blindSpots.flatMap(({ code, message }) => (code.startsWith("computed-") ? [] : message))).toEqual(messages);
});

test("a static program's proofs say that what it opens is not covered", async () => {
  using place = tempFolder();
  const toolchain = { compiler: "gcc", flags: ["-O2"], executable: ["-static"] } as const;
  const { executable } = await build(folder("named-library", { main: ["main.c"] }), toolchain, place.path);
  expect((await reachAll(executable)).assumptions.map(({ code }) => code)).toContain("static-program");
});
