import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { digestBytes } from "../../lib/evidence/digest.ts";
import { readImage, readImageArchive } from "../../lib/image/archive.ts";
import { Contents } from "../../lib/image/contents.ts";
import { LayeredFiles } from "../../lib/image/layers.ts";
import { Allowance, MAX_BYTES, MAX_ENTRIES, readTar } from "../../lib/image/tar.ts";
import { imageArchive } from "../../scripts/dev/image.ts";
import { FOLDER, filesOf, hardLink, layer, link } from "../support/image.ts";
import { tempFolder } from "../support/temp.ts";

const listing = (files) =>
  Object.fromEntries(
    new Contents(files).entries.map(({ path, kind }) => [
      path,
      kind === "link" ? `-> ${files.readLink(path)}` : Buffer.from(files.read(path)).toString(),
    ]),
  );

test("a later layer replaces, hides and empties what lies beneath it, and nothing of its own", async () => {
  const files = await filesOf(
    { "a/old": "1", "b/old": "2", "b/deep/old": "3", "c/old": "4", d: "5", "e/kept": "6", f: "7" },
    {
      "./a/.wh.old": "",
      "b/new": "8",
      "b/.wh..wh..opq": "",
      c: "9",
      "d/": FOLDER,
      "d/new": "10",
      "e/": FOLDER,
      f: "11",
      ".wh.f": "",
    },
  );
  expect(listing(files)).toEqual({ "/b/new": "8", "/c": "9", "/d/new": "10", "/e/kept": "6", "/f": "11" });
});

test("a file is written through a link to a folder, and a whiteout is not", async () => {
  const files = await filesOf(
    { "usr/lib/a": "1", lib: link("usr/lib"), opt: link("/usr/lib") },
    { "lib/b": "2", "opt/": FOLDER, "opt/.wh..wh..opq": "" },
  );
  expect(listing(files)).toEqual({ "/lib": "-> usr/lib", "/usr/lib/a": "1", "/usr/lib/b": "2" });
});

test("a hard link keeps its content when its target is replaced", async () => {
  expect(listing(await filesOf({ a: "1", b: hardLink("a") }, { a: "2" }))).toEqual({ "/a": "2", "/b": "1" });
});

test("no path or link leads out of the root", async () => {
  using outside = tempFolder({ secret: "of this machine" });
  const climb = "../".repeat(20) + outside.path.slice(1);
  const files = await filesOf({
    [`${climb}/climbed`]: "1",
    [outside.join("absolute")]: "2",
    out: link(outside.path),
    "out/through": "3",
    up: link(`${climb}/secret`),
    loop: link("loop"),
    [`${climb}/.wh.secret`]: "",
  });
  expect(files.list(outside.path)).toEqual(["absolute", "climbed", "through"]);
  expect(["/up", "/out/secret", "/loop"].map((path) => files.paths.follow(path))).toEqual([
    undefined,
    undefined,
    undefined,
  ]);
  expect(["secret", "absolute", "climbed", "through"].filter((name) => existsSync(outside.join(name)))).toEqual([
    "secret",
  ]);
  await expect(filesOf({ stolen: hardLink(`${climb}/secret`) })).rejects.toThrow("which is no file of the image");
});

test.each([
  ["plain", undefined],
  ["gzip", Bun.gzipSync],
  ["zstd", Bun.zstdCompressSync],
])("an archive with %s layers gives its files and its commands", async (_, compress) => {
  const large = Buffer.alloc(5_000_000).fill("x", 3_000_000, 3_000_010);
  const config = {
    Entrypoint: ["/run"],
    Cmd: ["serve"],
    Env: ["A=b"],
    WorkingDir: "/srv",
    Healthcheck: { Test: ["CMD-SHELL", "ping"] },
  };
  const archive = await imageArchive([await layer({ large })], config, compress && ((bytes) => compress(bytes)));
  for (const bytes of [archive, Bun.gzipSync(archive)]) {
    const image = await readImageArchive("image.tar", bytes);
    expect(image).toMatchObject({
      commands: [
        ["/run", "serve"],
        ["/bin/sh", "-c", "ping"],
      ],
      environment: ["A=b"],
      workingFolder: "/srv",
    });
    expect(large.equals(image.files.read("/large"))).toBe(true);
  }
});

async function ociLayout(platforms: string[]) {
  const blobs = {};
  const blob = (content, more = {}) => {
    const bytes = Buffer.isBuffer(content) ? content : Buffer.from(JSON.stringify(content));
    blobs[`blobs/${digestBytes(bytes).replace(":", "/")}`] = bytes;
    return { digest: digestBytes(bytes), ...more };
  };
  const manifests = [];
  for (const [at, platform] of platforms.entries()) {
    const [os, architecture] = platform.split("/");
    const tar = await layer({ platform, at: `${at}` });
    const manifest = {
      config: blob({ rootfs: { diff_ids: [digestBytes(tar)] } }),
      layers: [blob(Buffer.from(Bun.gzipSync(tar)))],
    };
    manifests.push(blob(manifest, { platform: { os, architecture } }));
  }
  const index = {
    manifests: [blob({ manifests }, { annotations: { "io.containerd.image.name": "example.com/shop:2" } })],
  };
  return filesOf({ ...blobs, "oci-layout": "{}", "index.json": JSON.stringify(index) });
}

test("of an OCI layout's platforms, Linux on x86-64 is read", async () => {
  const image = await readImage("layout", await ociLayout(["linux/arm64", "linux/amd64", "unknown/unknown"]));
  expect(listing(image.files)["/platform"]).toBe("linux/amd64");
  expect([image.reference, image.manifests.length]).toEqual(["example.com/shop:2", 2]);
  await expect(readImage("layout", await ociLayout(["linux/amd64", "linux/amd64"]))).rejects.toThrow(
    "more than one image",
  );
});

test("a changed or cut layer, and an archive of something else, are refused", async () => {
  const tar = await layer({ a: "the first text", b: "x".repeat(5000) });
  const changed = Buffer.from(await imageArchive([tar], {}));
  changed.write("other", changed.indexOf("first"));
  await expect(readImageArchive("a.tar", changed)).rejects.toThrow("is not the one that its configuration names");
  const cuts = [(bytes) => bytes.subarray(0, 2000), (bytes) => Bun.gzipSync(bytes).subarray(0, 60)];
  for (const cut of cuts)
    await expect(readImageArchive("a.tar", await imageArchive([tar], {}, cut))).rejects.toThrow(
      "not a whole tar archive",
    );
  await expect(readImageArchive("a.tar", tar)).rejects.toThrow("no container image");
});

test("a file that would pass the limit is refused by its header", async () => {
  const header = (await layer({ bomb: "x" })).subarray(0, 512);
  header.write((MAX_BYTES + 1).toString(8).padStart(11, "0"), 124);
  const sum = header.fill(" ", 148, 156).reduce((all, byte) => all + byte, 0);
  header.write(`${sum.toString(8).padStart(6, "0")}\0`, 148);
  const bomb = Bun.gzipSync(Buffer.concat([header, Buffer.alloc(8_000_000)]));
  await expect(readTar("a layer", bomb, new Allowance())).rejects.toThrow("expands past the limit of 4 GiB");
});

test("layers share one limit of bytes, padding too, and one of entries", async () => {
  const padded = Bun.gzipSync(Buffer.concat([await layer({ a: "1", b: "2" }), Buffer.alloc(8_000_000)]));
  const nearly = (bytes, entries) => {
    const allowance = new Allowance();
    allowance.spend("the earlier layers", bytes, entries);
    return readTar("a layer", padded, allowance);
  };
  await expect(nearly(MAX_BYTES - 4_000_000, 0)).rejects.toThrow("4 GiB");
  await expect(nearly(0, MAX_ENTRIES - 1)).rejects.toThrow("entries");
  expect((await nearly(MAX_BYTES - 9_000_000, MAX_ENTRIES - 2)).entries).toHaveLength(2);
});

test("hard links and implied folders count against the limits, and a path has a greatest depth", async () => {
  const apply = async (entries, bytes, count) => {
    const allowance = new Allowance();
    allowance.spend("the earlier layers", bytes, count);
    new LayeredFiles(allowance).apply(
      "a layer",
      (await readTar("a layer", await layer(entries), new Allowance())).entries,
    );
  };
  await expect(apply({ a: "12345", b: hardLink("a"), c: hardLink("a") }, MAX_BYTES - 9, 0)).rejects.toThrow("4 GiB");
  await expect(apply({ "a/b/c/d": "1" }, 0, MAX_ENTRIES - 2)).rejects.toThrow("entries");
  await expect(apply({ [`${"a/".repeat(200)}b`]: "1" }, 0, 0)).rejects.toThrow("over 128 parts");
});
