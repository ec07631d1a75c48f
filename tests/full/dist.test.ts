/** `dist/assay` itself, and the sandbox in an executable that is compiled the same way. */
import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { copyFileSync, existsSync } from "node:fs";
import { VERSION } from "../../lib/version.ts";
import { compile } from "../../scripts/dev/dist.ts";
import { assay, DIST, distAssay, execute } from "../support/assay.ts";
import { PROBE, sandboxSuite } from "../support/sandbox-suite.ts";
import { tempFolder } from "../support/temp.ts";

describe("dist/assay", () => {
  test("has the commands and the version of the source", async () => {
    expect(await distAssay(["--help"])).toEqual(await assay(["--help"]));
    expect((await distAssay(["--version"])).stdout).toBe(`${VERSION}\n`);
  });

  // The sandbox of a compiled executable grants neither the checkout nor node_modules, which hides both.
  test("runs the embedded corpus alone in a strange folder, whose bunfig.toml it ignores", async () => {
    using folder = tempFolder({
      "bunfig.toml": 'preload = ["./preload.ts"]',
      "preload.ts": 'require("node:fs").writeFileSync("preloaded", "");',
    });
    const copy = folder.join("mön assay");
    copyFileSync(DIST, copy);
    const { status, stdout } = await execute([copy, "bench", "--format", "json"], { cwd: folder.path });
    expect(status).toBe(0);
    expect(JSON.parse(stdout)).toHaveProperty("decision");
    expect(existsSync(folder.join("preloaded"))).toBe(false);
  });
});

test("an executable holds its imported bytes", async () => {
  using output = tempFolder();
  {
    using source = tempFolder({
      "data.bin": Uint8Array.of(0, 255),
      "main.ts": `import bytes from "./data.bin" with { type: "bytes" };
        console.log(bytes.join());`,
    });
    await compile(source.join("main.ts"), output.join("embedding"));
  }
  expect((await execute([output.join("embedding")])).stdout).toBe("0,255\n");
});

describe("a compiled script", () => {
  const folder = tempFolder();
  beforeAll(() => compile(PROBE, folder.join("probe")));
  afterAll(() => folder[Symbol.dispose]());
  sandboxSuite([folder.join("probe")]);
});
