/** `dist/assay` itself, and the sandbox in an executable that is compiled the same way. */
import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { copyFileSync, existsSync } from "node:fs";
import { join } from "node:path";
import { VERSION } from "../../lib/version.ts";
import { compile } from "../../scripts/dev/dist.ts";
import { assay, BUN, DIST, distAssay, execute, ROOT } from "../support/assay.ts";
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

test.each(["linux-x64", "linux-arm64"])("a build for %s gives the same bytes in another folder", async (target) => {
  using folder = tempFolder();
  const runtime = `out/runtimes/${target}`;
  expect(await execute(["make", `${runtime}/node_modules/.package-lock.json`])).toMatchObject({ status: 0 });
  const parts = ["container", "corpus", "lib", "node_modules", "scripts", "trusted", "package.json", "tsconfig.json"];
  await execute(["cp", "--archive", "--parents", ...parts, runtime, folder.path]);
  const build = `const { compile } = await import("./scripts/dev/dist.ts");
    await compile("scripts/assay.ts", process.argv[1], { target: "${target}" });`;
  const [here, there] = [folder.join("here/assay"), folder.join("there/assay")];
  const built = [
    execute([...BUN, "--eval", build, here]),
    execute([...BUN, "--eval", build, there], { cwd: folder.path }),
  ];
  expect(await Promise.all(built)).toMatchObject([{ status: 0 }, { status: 0 }]);
  expect(await execute(["cmp", here, there])).toMatchObject({ status: 0, stdout: "" });
});

test("make uses a prebuilt executable, and then installs nothing", async () => {
  using folder = tempFolder({ Makefile: await Bun.file(join(ROOT, "Makefile")).text() });
  copyFileSync(DIST, folder.join("my assay"));
  const made = await execute(["make", "bench"], { cwd: folder.path, env: { ASSAY_BIN: folder.join("my assay") } });
  expect(made).toMatchObject({ status: 0, stdout: expect.stringContaining("Decision: held") });
  expect(existsSync(folder.join("node_modules"))).toBe(false);
});
