/** A damaged image is refused, or is the same image. A damaged script is followed as far as it goes. */
import { expect, test } from "bun:test";
import fc from "fast-check";
import { digestBytes } from "../../lib/evidence/digest.ts";
import { readImage, readImageArchive } from "../../lib/image/archive.ts";
import { Contents } from "../../lib/image/contents.ts";
import { LayeredFiles } from "../../lib/image/layers.ts";
import { Starts } from "../../lib/image/starts.ts";
import { Allowance, readTar } from "../../lib/image/tar.ts";
import { memoryView } from "../../lib/memory-view.ts";
import { rootedView } from "../../lib/rooted-view.ts";
import { damagedBytes, damagedJson, damagedText, fuzz } from "../support/damage.ts";
import { FOLDER, filesOf, hardLink, layer, link } from "../support/image.ts";
import { PROGRAMS, SCRIPTS } from "./scripts.ts";

const LAYER = await layer({
  "a/": FOLDER,
  "a/file": "text",
  b: link("a"),
  "b/é": hardLink("a/file"),
  [`${"c".repeat(120)}/.wh.d`]: "",
});
const COMPRESSED = Buffer.from(Bun.gzipSync(LAYER));
const CONFIGURATION = {
  config: {
    Entrypoint: ["/a/file"],
    Cmd: ["x"],
    Env: ["A=b"],
    WorkingDir: "/a",
    Healthcheck: { Test: ["CMD-SHELL", "x"] },
  },
  rootfs: { diff_ids: [digestBytes(LAYER)] },
};
const MANIFEST = [{ Config: "config.json", RepoTags: ["a:1"], Layers: ["layer.tar"] }];
const viewOf = (files) =>
  rootedView(memoryView("/", new Map(Object.entries(files).map(([path, content]) => [path, Buffer.from(content)]))));

const blob = (content: Uint8Array | string) => `blobs/${digestBytes(content).replace(":", "/")}`;
const [configuration, platform] = [JSON.stringify(CONFIGURATION), { os: "linux", architecture: "amd64" }];
const manifest = JSON.stringify({
  config: { digest: digestBytes(configuration) },
  layers: [{ digest: digestBytes(COMPRESSED) }],
});
const INDEX = {
  manifests: [{ digest: digestBytes(manifest), platform, annotations: { "io.containerd.image.name": "a:1" } }],
};
const LAYOUT = {
  "oci-layout": "{}",
  "index.json": JSON.stringify(INDEX),
  ...Object.fromEntries([manifest, configuration, COMPRESSED].map((content) => [blob(content), content])),
};

test("an archive that is read at all has the same command and files", async () => {
  const described = async (archive) => {
    const { digest, commands, files } = await readImageArchive("a.tar", archive);
    return [digest, commands, new Contents(files).digest()];
  };
  const archive = await layer(LAYOUT);
  const whole = await described(archive);
  const forms = [archive, Bun.gzipSync(archive)].map((each) => damagedBytes(each));
  await fuzz(fc.oneof(...forms), async (damaged) => expect(await described(damaged)).toEqual(whole));
});

test("a configuration is the one that its manifest names", async () => {
  const changed = viewOf({ ...LAYOUT, [blob(configuration)]: configuration.replace("/a/file", "/b/file") });
  await expect(readImage("a", changed)).rejects.toThrow("has another digest");
});

test("indexes, manifests and configurations", () => {
  const saved = { "manifest.json": JSON.stringify(MANIFEST), "config.json": configuration, "layer.tar": LAYER };
  const layouts = fc.oneof(
    damagedJson(INDEX).map((text) => ({ ...LAYOUT, "index.json": text })),
    damagedJson(MANIFEST).map((text) => ({ ...saved, "manifest.json": text })),
    damagedJson(CONFIGURATION).map((text) => ({ ...saved, "config.json": text })),
  );
  return fuzz(layouts, async (layout) => {
    const { files, commands, environment, workingFolder } = await readImage("a", viewOf(layout));
    new Starts(new Contents(files), () => []).follow(commands, environment, workingFolder);
  });
});

/** Puts the headers' checksums right first. */
async function readLayer(damaged: Buffer) {
  for (let at = 0; at + 512 <= damaged.length; at += 512) {
    if (LAYER.toString("latin1", at + 257, at + 262) !== "ustar") continue;
    const header = damaged.subarray(at, at + 512).fill(" ", 148, 156);
    header.write(
      header
        .reduce((sum, byte) => sum + byte, 0)
        .toString(8)
        .padStart(6, "0"),
      148,
    );
  }
  const files = new LayeredFiles();
  files.apply("a layer", (await readTar("a layer", damaged, new Allowance())).entries);
  return new Contents(rootedView(files)).digest();
}

test("a layer whose headers have the right checksums", () => fuzz(damagedBytes(LAYER), readLayer));

test("a folder's size means nothing, and a link's, or one that is no number, is refused", async () => {
  const sized = (header: number, size: string) =>
    Buffer.from(LAYER).fill(size, 512 * header + 124, 512 * header + 135, "latin1");
  expect(await readLayer(sized(0, "00000001000"))).toBe(await readLayer(Buffer.from(LAYER)));
  await expect(readLayer(sized(1, "\x9c"))).rejects.toThrow("the size of a/file is no number");
  await expect(readLayer(sized(3, "00000001000"))).rejects.toThrow("b is no file, and has a size");
});

test("a sparse file, and a link's text past Linux's limit, are refused", async () => {
  await expect(filesOf({ a: { type: "fifo", pax: { "GNU.sparse.major": "1" } } })).rejects.toThrow(
    "a type that is not read",
  );
  await expect(filesOf({ a: link("b/".repeat(3000)) })).rejects.toThrow("a path of over 4096 bytes");
});

test("shell scripts", () => {
  const programs = Object.fromEntries(
    [...PROGRAMS, "sh", "env", "nice", "timeout", "xargs"].map((name) => [`bin/${name}`, "\x7fELF\0"]),
  );
  return fuzz(fc.oneof(...SCRIPTS.map(([script]) => damagedText(`#!/bin/sh\n${script}\n`))), (entry) =>
    new Starts(new Contents(viewOf({ ...programs, entry })), () => []).follow([["/entry", "serve"]], [], "/"),
  );
});
