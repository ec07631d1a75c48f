/** What is read from git's object store, what is not, and what happens when git gives the wrong bytes. */
import { expect, test } from "bun:test";
import { symlinkSync, writeFileSync } from "node:fs";
import { acquire } from "../../lib/detect/acquire.ts";
import { ACQUISITION } from "../../lib/detect/provenance.ts";
import { gitPermissions, openRepository, type Repository } from "../../lib/host/git.ts";
import { createHost } from "../../lib/host/host.ts";
import { scratchRepository } from "../support/repository.ts";
import { tempFolder } from "../support/temp.ts";
import { changed, traced, UNSAFE } from "./project.ts";

const open = (path: string): Repository => openRepository(createHost(gitPermissions(path)), path);

test("each wanted blob is read once for both trees, and no other", async () => {
  using folder = scratchRepository({ "a.js": "1", "copy.js": "1", "b.js": "2", "empty.js": "", "logo.png": "x" });
  folder.commit({ "b.js": "3", "logo.png": "y", "huge.js": " ".repeat(ACQUISITION.maxBlobBytes + 1) });
  const repository = open(folder.path);
  const read: string[] = [];
  async function readBlobs(objects: readonly string[]) {
    const blobs = await repository.readBlobs(objects);
    read.push(...blobs.map((bytes) => Buffer.from(bytes).toString()));
    return blobs;
  }
  const { head, base } = await acquire({ ...repository, readBlobs }, "HEAD", "HEAD~1");
  expect(read.sort()).toEqual(["", "1", "2", "3"]);
  expect(head.snapshot.get("a.js")).toBe(base.snapshot.get("a.js"));
  expect(head.snapshot.get("logo.png")).not.toBe(base.snapshot.get("logo.png"));
  expect([...head.snapshot.keys()]).toEqual(["a.js", "b.js", "copy.js", "empty.js", "logo.png"]);
  expect(head.listing.find(([path]) => path === "huge.js")?.[2]).toBe("oversize");
});

test.each([
  ["short-read", (bytes: Uint8Array) => bytes.subarray(0, 0)],
  ["short-read", (bytes: Uint8Array) => bytes.subarray(1)],
  ["blob-damaged", (bytes: Uint8Array) => bytes.toReversed()],
])("%s is an instrument failure that names the file", async (code, damage) => {
  using folder = scratchRepository({ "reports.js": UNSAFE });
  const repository = open(folder.path);
  const readBlobs = async (objects: readonly string[]) => (await repository.readBlobs(objects)).map(damage);
  const failure = await acquire({ ...repository, readBlobs }, "HEAD", undefined).catch((error) => error);
  expect(failure).toMatchObject({ code, fault: "instrument", message: expect.stringContaining("reports.js") });
});

test("links and submodules are named, and with a base only if they changed", async () => {
  using folder = scratchRepository({ "a.js": "" });
  symlinkSync("a.js", folder.join("link.js"));
  const first = folder.commit();
  folder.git("update-index", "--add", "--cacheinfo", `160000,${first},library`);
  folder.git("commit", "--quiet", "--message", "Add a submodule");
  const unread = async (base?: string) =>
    (await traced(folder.path, { base })).report.coverage.unread.map(({ file, reason }) => [file, reason.code]);
  expect(await unread()).toEqual([
    ["library", "submodule"],
    ["link.js", "link"],
  ]);
  expect(await unread("HEAD~1")).toEqual([["library", "submodule"]]);
});

test.skipIf(process.platform !== "linux")("a file is judged whatever its name", async () => {
  using folder = changed({ "my ünï/a\nb.js": UNSAFE });
  writeFileSync(Buffer.concat([Buffer.from(folder.join("caf")), Buffer.from("\xe9.js", "latin1")]), UNSAFE);
  folder.commit();
  const { operations } = (await traced(folder.path, { base: "HEAD~2" })).report;
  expect(operations.map(({ file }) => file).sort()).toEqual(["caf\\xe9.js", "my ünï/a\nb.js"]);
});

test("a subfolder, a bare clone and a shallow one give the same report", async () => {
  using folder = changed({ "src/reports.js": UNSAFE });
  using clones = tempFolder();
  folder.git("clone", "--quiet", "--bare", ".", clones.join("bare.git"));
  folder.git("clone", "--quiet", "--depth=2", `file://${folder.path}`, clones.join("shallow"));
  folder.write("src/reports.js", "not committed");
  const { report } = await traced(folder.path);
  expect(report.operations).toMatchObject([{ file: "src/reports.js", judgment: "unguarded" }]);
  for (const repo of [folder.join("src"), clones.join("bare.git"), clones.join("shallow")])
    expect((await traced(repo)).report).toEqual(report);
});

test("the base need not be an ancestor: a fix that is swapped is a defect", async () => {
  using folder = changed();
  folder.git("revert", "--no-edit", "HEAD");
  const claims = async (head: string, base: string) =>
    (await traced(folder.path, { head, base })).report.operations.filter(({ judgment }) => judgment === "unguarded");
  expect(await claims("HEAD", "HEAD~1")).toEqual([]);
  expect(await claims("HEAD~1", "HEAD")).toHaveLength(1);
});
