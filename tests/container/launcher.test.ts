/** The launcher's parts that need no engine: Windows endpoints and paths, the export's reader, and the inspection. */
import { expect, test } from "bun:test";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { pack } from "tar-stream";
import { readArchive } from "../../container/archive.ts";
import { containerFor, differences } from "../../container/confinement.ts";
import { endpointOf, socketOf } from "../../container/context.ts";
import { Engine } from "../../container/engine.ts";
import { isSameSource, mountSource, requireApart } from "../../container/host-paths.ts";
import { requireClone } from "../../container/inputs.ts";
import { ContainerProfile } from "../../container/profile.ts";
import { launchPermissions } from "../../container/request.ts";
import { incidentsIn } from "../../container/usage.ts";
import { digestBytes } from "../../lib/evidence/digest.ts";
import { createHost } from "../../lib/host/host.ts";
import { portable } from "../../lib/host/platform.ts";
import { memoryView } from "../../lib/memory-view.ts";
import { assay } from "../support/assay.ts";
import { thrownBy } from "../support/errors.ts";
import { scratchRepository } from "../support/repository.ts";
import { tempFolder } from "../support/temp.ts";

test("a context names a socket or a pipe, as Windows saves it too", () => {
  const metadata = `\ufeff${JSON.stringify({ Endpoints: { docker: { Host: "npipe:////./pipe/dockerDesktopLinuxEngine" } } }, null, 1).replaceAll("\n", "\r\n")}`;
  const files = memoryView(
    "/config",
    new Map([[`contexts/meta/${digestBytes("desktop-linux").slice(7)}/meta.json`, Buffer.from(metadata)]]),
  );
  expect(endpointOf(files, "/config", "desktop-linux")).toBe(String.raw`\\.\pipe\dockerDesktopLinuxEngine`);
  expect(endpointOf(files, "/config", "default", "win32")).toBe(String.raw`\\.\pipe\docker_engine`);
  expect(socketOf("unix:///home/a b/docker.sock", "c")).toBe("/home/a b/docker.sock");
  expect(thrownBy(() => endpointOf(files, "/config", "Desktop-Linux")).code).toBe("context-missing");
});

test.each(["tcp://example.com:2376", "ssh://me@example.com", "npipe:////server/pipe/docker_engine"])(
  "%s is not local",
  (host) => {
    expect(thrownBy(() => socketOf(host, "c")).code).toBe("context-remote");
  },
);

test("drive letters, spaces, case and the engine's own spelling of a source", () => {
  const source = mountSource(String.raw`\\?\D:\My Work/clone, é`);
  expect(source).toBe(String.raw`D:\My Work\clone, é`);
  const reported = [
    source,
    "d:/my work/clone, é",
    "/run/desktop/mnt/host/d/My Work/clone, é",
    "/host_mnt/d/My Work/clone, é",
    "/host_mnt/e/My Work/clone, é",
    "/d/My Work",
    "/",
  ];
  expect(reported.map((each) => isSameSource(source, each))).toEqual([true, true, true, true, false, false, false]);
  expect(isSameSource("/Work", "/work")).toBe(false);
  expect(thrownBy(() => mountSource(String.raw`\\server\share\clone`)).code).toBe("network-path");

  expect(thrownBy(() => requireApart(String.raw`d:\my work\CLONE\..out`, [String.raw`D:\My Work\clone`])).code).toBe(
    "folders-overlap",
  );
  for (const out of [String.raw`E:\My Work\clone\out`, String.raw`D:\My Work\clone-out`])
    expect(requireApart(out, [String.raw`D:\My Work\clone`])).toBeUndefined();
});

async function archive(...headers: object[]): Promise<Buffer> {
  const stream = pack();
  for (const header of headers) header.type ? stream.entry(header) : stream.entry(header, "text");
  stream.finalize();
  return Buffer.concat(await Array.fromAsync(stream));
}
const ROW = /^row-001(\/[^/]+)?$/;
const file = (name: string) => ({ name });

test("an export gives its files", async () => {
  const bytes = await archive(
    { name: "./", type: "directory" },
    { name: "./row-001/", type: "directory" },
    file("./row-001/row.json"),
  );
  expect([...(await readArchive(bytes, ROW))]).toEqual([["row-001/row.json", Buffer.from("text")]]);
  await expect(readArchive(bytes.subarray(0, 1538), ROW)).rejects.toThrow("not a whole tar archive");
});

test.each([
  [[{ name: "row-001/a", type: "symlink", linkname: "/etc/passwd" }], "a symlink"],
  [[{ name: "row-001/a", type: "link", linkname: "row-001/b" }], "a hard link"],
  [[{ name: "row-001/a", type: "fifo" }], "a fifo"],
  ...["row-001/..", "/row-001/a", String.raw`row-001/..\..\a`, "row-001/C:a", "row-001/nul.json", "row-001/a."].map(
    (name) => [[file(name)], "not a plain path"],
  ),
  [[file("row-002/row.json")], "not part of it"],
  [[file("row-001/a"), file("row-001/A")], "twice"],
  [Array.from({ length: 300 }, (_, at) => file(`row-001/${at}`)), "more than 256"],
])("an export with %j is refused", async (headers, why) => {
  await expect(readArchive(await archive(...headers), ROW)).rejects.toThrow(why);
});

const profile = {
  schema: "assay.container-profile/v1",
  image: digestBytes("image"),
  tests: { schema: "assay.pr-tests.profile/v1", runner: "go" },
};

test("every difference from the profile is named", () => {
  const asked = containerFor(ContainerProfile.parse(profile), profile.image, "name", [
    { source: "/clone", target: "/input/clone" },
  ]);
  const mount = { Type: "bind", Source: "/clone", Destination: "/input/clone", RW: false };
  const found = (host: object, Mounts = [mount]) =>
    differences(asked, { Image: asked.Image, Config: asked, HostConfig: { ...asked.HostConfig, ...host }, Mounts });
  expect(found({ CapAdd: null, PortBindings: {} })).toEqual([]);
  expect(found({ Memory: 0, LogConfig: { Type: "json-file" }, PidMode: "host" })).toEqual([
    'LogConfig is "json-file", not "none"',
    "Memory is 0, not 8589934592",
    'PidMode is "host"',
  ]);
  expect([found({}, [{ ...mount, RW: true }]), found({}, [])]).toEqual([
    ["it has another bind at /input/clone"],
    ["it lacks the mount at /input/clone"],
  ]);
});

test.each([
  { image: "golang:1.26" },
  { user: "0:0" },
  { limits: { memoryBytes: 0 } },
  { deadlines: { testSeconds: 9999999 } },
  { network: true },
])("a profile with %j is refused", (change) => {
  expect(ContainerProfile.safeParse({ ...profile, ...change }).success).toBe(false);
});

test("flags of the other side are refused", async () => {
  const said = async (...flags: string[]) => (await assay(["pr-tests", "--out", "unused", ...flags])).stderr;
  expect(await said("--trusted", "bin")).toContain("'--trusted' belongs to --mode container");
  const contained = ["--mode", "container", "--docker-context", "none"];
  expect(await said(...contained, "--image", "a")).toContain("belongs to --container-mode profile");
  expect(await said(...contained, "--row", "1")).toContain("belongs to --container-mode shadow");
  expect(await said("--mode", "container")).toContain("needs '--docker-context'");
  expect(await said("--mode", "container", "--docker-context", "none", "--planner", "a")).toContain(
    "'--planner' does not go with",
  );
});

test("without the kernel's help, output is still installed whole, replaces nothing and keeps to its grants", async () => {
  using folder = tempFolder();
  const { files, enforcement } = createHost({ write: [folder.join("out")] }, portable);
  await files.install(folder.join("out/a"), (staged) => files.write(`${staged}/row.json`, "row"));
  expect([readFileSync(folder.join("out/a/row.json"), "utf8"), enforcement().level]).toEqual(["row", "host"]);
  await expect(files.install(folder.join("out/b"), () => mkdirSync(folder.join("out/b")))).rejects.toThrow(
    "already exists",
  );
  await expect(files.install(folder.join("other"), () => {})).rejects.toThrow("no permission");
  expect(existsSync(folder.join("other"))).toBe(false);
});

test.each(["run", "profile"])(
  "in mode %s, a final slash on --out does not have the sandbox make it",
  (containerMode) => {
    using folder = tempFolder();
    const { write } = launchPermissions({ containerMode, root: folder.join("clone"), out: `${folder.join("out")}/` });
    expect(write).toEqual([folder.join("out")]);
  },
);

test.each([
  ["(pass) reports ENOSPC", 1, []],
  ["write a: no space left on device", 8, ["tmpfs-limit"]],
  ["open testdata/input/a: permission denied", 1, []],
  ["EACCES: permission denied, open '/work/checkout/trusted/a'", 1, []],
  ["EROFS: read-only file system, open '/trusted/assay-select'", 1, ["write-refused"]],
  [String.raw`{"Output":"failed:\n/work/out/a: permission denied"}`, 1, ["write-refused"]],
])("the output %j, at a peak of %d GiB, shows %j", (output, peak, codes) => {
  const found = incidentsIn(output, { memoryBytes: peak * 2 ** 30 }, ContainerProfile.parse(profile));
  expect(found.map(({ code }) => code)).toEqual(codes);
});

test("a clone must hold its own objects", () => {
  using repository = scratchRepository({ "docs/README.md": "" });
  using folder = tempFolder();
  repository.git("clone", "--quiet", "--bare", ".", folder.join("bare"));
  repository.git("clone", "--quiet", "--shared", ".", folder.join("shared"));
  repository.git("worktree", "add", "--quiet", folder.join("linked"));
  for (const root of [repository.path, folder.join("bare")]) expect(requireClone(root)).toBeUndefined();
  expect(() => requireClone(folder.join("shared"))).toThrow("borrows objects");
  expect(() => requireClone(folder.join("linked"))).toThrow("linked work tree");
  expect(() => requireClone(repository.join("docs"))).toThrow("not the top folder");
});

test("DOCKER_HOST plays no part where no sandbox hides it", async () => {
  using folder = tempFolder();
  const socket = folder.join("engine.sock");
  const image = { Os: "linux", Architecture: "amd64" };
  using _ = Bun.serve({ unix: socket, fetch: () => Response.json(image) });
  process.env.DOCKER_HOST = "not an address";
  expect(await new Engine(socket, 10).image("image", "context")).toEqual(image);
});
