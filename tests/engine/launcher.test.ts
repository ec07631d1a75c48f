/** The container launcher on a real engine. It needs root, Debian's docker.io and docker-registry, and Go. */
import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { chmodSync, copyFileSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { digestBytes } from "../../lib/evidence/digest.ts";
import { distAssay, execute, ROOT } from "../support/assay.ts";
import { IMAGE, readableRepository, startEngine, startRegistry, TRUSTED, until } from "./engine.ts";

const MIB = 2 ** 20;
let engine: Awaited<ReturnType<typeof startEngine>>;
let pinned: Record<string, object>;
let profiles = 0;

beforeAll(async () => {
  engine = await startEngine();
  const built = await engine.cli(
    'container/make-rootfs "$(go env GOROOT)" "$1" | docker import - "$2"',
    process.execPath,
    IMAGE,
  );
  expect(built).toMatchObject({ status: 0 });
  const { status, out } = await engine.launch("profile", "--image", IMAGE);
  expect(status).toBe(0);
  pinned = JSON.parse(readFileSync(out, "utf8"));
  await engine.docker
    .createContainer({ name: "unrelated", Image: IMAGE, Cmd: ["sleep", "3000"], HostConfig: { NetworkMode: "none" } })
    .then((each) => each.start());
}, 600_000);

afterAll(async () => {
  await engine.docker
    .getContainer("unrelated")
    .remove({ force: true })
    .catch(() => {});
  await engine.stop();
}, 120_000);

function profile(changes = {}, tests = {}): string[] {
  const text = JSON.stringify({
    ...pinned,
    ...changes,
    tests: { ...pinned.tests, policy: { rows: 1, informative: 0 }, ...tests },
  });
  return ["--profile", engine.folder.write(`profile-${profiles++}.json`, text)];
}

const JS = { runner: "bun", arguments: [] };
const SMALL = { limits: { cpus: 1, memoryBytes: 512 * MIB, tmpfsBytes: 128 * MIB, pids: 96 } };
const script = (body: string): string =>
  `import { test } from "bun:test";\nimport fs from "node:fs";\ntest("it", async () => { ${body} }, 600000);\n`;

/** Runs one test body as a pull request, in full. */
async function contained(body: string, changes = SMALL, tests = {}) {
  using repository = readableRepository({ "a.test.js": script(body) });
  const result = await engine.launch(
    "run",
    "--root",
    repository.path,
    "--target",
    repository.git("rev-parse", "HEAD"),
    ...profile(changes, { ...JS, ...tests }),
  );
  expect([result.cleanup?.removed, await engine.containers()]).toEqual([true, ["/unrelated"]]);
  return { ...result, incidents: result.exported?.incidents.map(({ code }) => code) };
}

test("the profile pins a local image by its id, under the default limits", async () => {
  expect(pinned).toMatchObject({
    image: (await engine.docker.getImage(IMAGE).inspect()).Id,
    limits: { cpus: 2, memoryBytes: 8 * 2 ** 30, tmpfsBytes: 14 * 2 ** 30 },
    deadlines: { controlSeconds: 120, testSeconds: 4500, launcherSeconds: 4800 },
  });
});

test("a Go repository of another user goes through freeze, a row under -race, qualify, a narrowed run and a full one", async () => {
  const unit = (name: string, n: number) => ({
    [`${name}/a_test.go`]: `package ${name}\n\nimport "testing"\n\nfunc TestIt(t *testing.T) { t.Log(${n}) }\n`,
  });
  using repository = readableRepository({ "go.mod": "module m\n\ngo 1.24\n", ...unit("a", 0), ...unit("b", 0) });
  const base = repository.commit(unit("a", 1));
  repository.git("switch", "--quiet", "--create", "change");
  const head = repository.commit(unit("b", 1));
  repository.git("switch", "--quiet", "main");
  repository.git("merge", "--quiet", "--no-ff", "--no-edit", head);
  const target = repository.git("rev-parse", "HEAD");
  // As a Windows desktop would have checked it out.
  repository.write("go.mod", "module m\r\n\r\ngo 1.24\r\n");
  await execute(["chown", "-R", "4242:4242", repository.path]);
  const common = ["--root", repository.path, ...profile()];

  const frozen = await engine.launch("freeze", ...common, "--target", base);
  expect(frozen).toMatchObject({ status: 0 });
  const corpus = ["--corpus", join(frozen.out, "corpus.json")];
  const row = await engine.launch("shadow", ...common, ...corpus, "--row", "1");
  expect(row).toMatchObject({ status: 0, exported: { incidents: [], errors: [] }, cleanup: { removed: true } });
  expect(readdirSync(row.out).sort()).toEqual(["cleanup.json", "export.json", "inspect.json", "profile", "row-001"]);
  expect(readFileSync(join(row.out, "row-001/execution.json"), "utf8")).toMatch(/"-race"/);
  expect((await distAssay(["verify", join(row.out, "row-001")])).status).toBe(0);
  const { memoryBytes, tmpfsBytes } = row.exported.usage;
  expect(tmpfsBytes).toBeGreaterThan(10 * MIB);
  expect(memoryBytes).toBeGreaterThan(tmpfsBytes);
  expect(engine.retained(row.out, "inspect.json")).toMatchObject({
    differences: [],
    executables: { "assay-select": digestBytes(readFileSync(join(TRUSTED, "assay-select"))) },
    container: {
      HostConfig: { NetworkMode: "none", ReadonlyRootfs: true, CapDrop: ["ALL"], LogConfig: { Type: "none" } },
    },
  });

  const qualified = await engine.launch("qualify", ...common, ...corpus, "--evidence", row.out);
  expect(qualified).toMatchObject({ status: 0 });
  const qualification = join(qualified.out, "qualification.json");
  const event = [
    "--base",
    base,
    "--head",
    head,
    "--target",
    target,
    "--format",
    "json",
    "--qualification",
    qualification,
    "--qualification-sha256",
  ];
  const narrowed = await engine.launch("run", ...common, ...event, digestBytes(readFileSync(qualification)));
  expect([narrowed.status, JSON.parse(narrowed.stdout).scope]).toEqual([0, "narrowed"]);
  expect(readFileSync(join(narrowed.out, "result/test.stdout"), "utf8")).not.toContain('"m/a"');

  const other = profile({ limits: { ...pinned.limits, pids: 1000 } });
  const full = await engine.launch(
    "run",
    "--root",
    repository.path,
    ...other,
    ...event,
    digestBytes(readFileSync(qualification)),
  );
  expect([full.status, JSON.parse(full.stdout).scope]).toEqual([0, "full"]);
  expect(readFileSync(join(full.out, "result/test.stdout"), "utf8")).toContain('"m/a"');
});

test("a JavaScript row, with supplied dependencies", async () => {
  using repository = readableRepository({
    "a.test.js": script('await import("dep");'),
    "b.test.js": script(""),
    ".gitignore": "node_modules",
  });
  const target = repository.commit({ "b.test.js": script("throw 1;") });
  engine.folder.write("my deps/node_modules/dep/index.js", "");
  const common = [
    "--root",
    repository.path,
    "--dependencies",
    engine.folder.join("my deps/node_modules"),
    ...profile(SMALL, JS),
  ];
  const frozen = await engine.launch("freeze", ...common, "--target", target);
  const row = await engine.launch(
    "shadow",
    ...common,
    "--corpus",
    join(frozen.out, "corpus.json"),
    "--row",
    "1",
    "--format",
    "json",
  );
  expect(row).toMatchObject({ status: 0 });
  expect(engine.retained(row.out, "row-001/row.json")).toMatchObject({
    scope: "narrowed",
    failed: ["b.test.js"],
    missed: [],
  });
});

describe("tested code that", () => {
  test("looks about finds no network, capability, root or place to write", async () => {
    const status = 'fs.readFileSync("/proc/self/status", "utf8")';
    const checks = [
      `/CapBnd:\\s0+\\n/.test(${status})`,
      `/NoNewPrivs:\\s1/.test(${status})`,
      "process.getuid() === 65534",
      'Object.keys((await import("os")).networkInterfaces()).join() === "lo"',
      '!(await Bun.write("/tmp/a", "").then(() => true, () => false))',
    ];
    expect(
      await contained(checks.map((check) => `if (!(${check})) throw new Error(${JSON.stringify(check)});`).join(" ")),
    ).toMatchObject({ status: 0, incidents: [] });
  });

  test("eats memory", async () => {
    const { status, incidents, out } = await contained("const all = []; for (;;) all.push(Buffer.alloc(2 ** 24, 1));");
    expect([status, incidents, existsSync(join(out, "result"))]).toEqual([4, ["memory-limit"], false]);
  });

  const FILL =
    "for (let n = 0; ; n++) { fs.writeFileSync(`file-§{n}`, Buffer.alloc(2 ** 22)); await Bun.sleep(30); }".replace(
      "§",
      "$",
    );
  test("fills the tmpfs", async () => {
    expect(await contained(FILL)).toMatchObject({ status: 4, incidents: ["tmpfs-limit"] });
  });

  test("fills a tmpfs that is larger than the memory", async () => {
    const limits = { ...SMALL.limits, tmpfsBytes: 2048 * MIB };
    expect(await contained(FILL, { limits })).toMatchObject({ status: 4, incidents: ["memory-limit", "tmpfs-limit"] });
  });

  test("forks without end", async () => {
    expect(await contained('for (;;) Bun.spawn(["sleep", "600"]);')).toMatchObject({
      status: 4,
      incidents: ["pids-limit"],
    });
  });

  test("floods its output", async () => {
    const { status, stdout, out } = await contained('for (;;) fs.writeSync(1, "x".repeat(4096));', SMALL, {
      maxStdoutBytes: MIB,
    });
    expect([status, stdout]).toEqual([4, expect.stringContaining("past the limit on stdout")]);
    expect(readFileSync(join(out, "result/test.stdout")).length).toBe(MIB);
  });

  test.each([
    ["writes to a trusted mount", 'fs.appendFileSync("/trusted/assay-select", "x");', "a trusted mount"],
    ["plants a link in the export", 'fs.symlinkSync("/etc/passwd", "/work/out/link");', "the export"],
  ])("%s", async (_, body, place) => {
    expect(await contained(body)).toMatchObject({
      status: 4,
      exported: { incidents: [{ code: "write-refused", message: expect.stringContaining(place) }] },
    });
  });

  test("outlasts the deadline", async () => {
    const { status, exported } = await contained("await Bun.sleep(1e6);", { ...SMALL, deadlines: { testSeconds: 5 } });
    expect([status, exported.status, exported.files, exported.errors[0].code]).toEqual([
      4,
      null,
      [],
      "deadline-passed",
    ]);
  });
});

describe("a launch in progress", () => {
  /** Starts a row whose test waits until a file appears, and returns once it is waiting. */
  async function waiting(repository, context = "private") {
    const target = repository.commit({
      "a.test.js": script('fs.writeFileSync("waiting", ""); while (fs.existsSync("waiting")) await Bun.sleep(50);'),
    });
    const common = ["--root", repository.path, ...profile(SMALL, JS)];
    const frozen = await engine.launch("freeze", ...common, "--target", target);
    const { argv, out } = engine.command("shadow", [
      ...common,
      "--corpus",
      join(frozen.out, "corpus.json"),
      "--row",
      "1",
      "--docker-context",
      context,
    ]);
    const child = Bun.spawn(argv, { env: { ...process.env, ...engine.env }, stdout: "ignore", stderr: "pipe" });
    const inside = (...command: string[]) =>
      engine.cli('docker exec "$@"', engine.retained(out, "cleanup.json")?.container ?? "none", ...command);
    await until(async () => (await inside("ls", "/work/checkout/waiting")).status === 0);
    return { child, out, inside };
  }

  test.each(["SIGINT", "SIGTERM"])("that gets %s leaves no container and claims no row", async (signal) => {
    using repository = readableRepository({ "README.md": "" });
    const { child, out } = await waiting(repository);
    child.kill(signal);
    await child.exited;
    expect([child.signalCode, await engine.containers(), readdirSync(out).sort()]).toEqual([
      signal,
      ["/unrelated"],
      ["cleanup.json", "inspect.json", "profile"],
    ]);
    expect(engine.retained(out, "cleanup.json")).toMatchObject({ removed: true, stopped: `interrupted by ${signal}` });
    expect((await engine.docker.getContainer("unrelated").inspect()).State.Running).toBe(true);
  });

  test("refuses an export with a link in it, as on a kernel that let one be made", async () => {
    using repository = readableRepository({ "README.md": "" });
    const { child, out, inside } = await waiting(repository);
    await inside("ln", "--symbolic", "/etc/passwd", "/work/out/link");
    await inside("rm", "/work/checkout/waiting");
    expect([await child.exited, existsSync(join(out, "row-001"))]).toEqual([4, false]);
    expect(engine.retained(out, "export.json").errors).toMatchObject([
      { message: expect.stringContaining('"./link", which is a symlink') },
    ]);
  });

  test("that loses its engine fails, and leaves a witness", async () => {
    using repository = readableRepository({ "README.md": "" });
    const clients = [];
    const relay = createServer((client) => {
      const upstream = connect(engine.socket);
      clients.push(client, upstream);
      client
        .on("error", () => {})
        .pipe(upstream.on("error", () => {}))
        .pipe(client);
    }).listen(engine.folder.join("relay.sock"));
    engine.context("relayed", engine.folder.join("relay.sock"));
    const { child, out } = await waiting(repository, "relayed");
    relay.close();
    for (const each of clients) each.destroy();
    expect([await child.exited, await child.stderr.text()]).toEqual([4, expect.stringContaining("cleanup-failed")]);
    const { removed, container } = engine.retained(out, "cleanup.json");
    expect([removed, existsSync(join(out, "row-001"))]).toEqual([false, false]);
    await engine.docker.getContainer(container).remove({ force: true });
  });
});

test("what is missing is named before any output, and nothing is pulled", async () => {
  using repository = readableRepository({ "README.md": "" });
  engine.context("stopped", engine.folder.join("stopped.sock"));
  const cases = [
    [["--docker-context", "nowhere"], "no Docker context named nowhere"],
    [["--docker-context", "stopped"], "no Docker engine answers"],
    [profile({ image: `example/absent@${digestBytes("absent")}` }), "docker pull example/absent@"],
    [profile({ image: `${IMAGE}:latest` }), "a tag can move"],
    [["--trusted", join(ROOT, "docs")], "assay-pr-tests is missing"],
    [["--out", repository.join("deep/out")], "lies within"],
  ];
  for (const [flags, said] of cases) {
    const { status, stderr, out } = await engine.launch(
      "run",
      "--root",
      repository.path,
      "--target",
      repository.git("rev-parse", "HEAD"),
      ...profile(),
      ...flags,
    );
    expect([status, stderr, existsSync(out)]).toEqual([2, expect.stringContaining(said), false]);
  }
  expect([repository.git("status", "--porcelain", "--ignored"), existsSync(repository.join("deep"))]).toEqual([
    "",
    false,
  ]);
});

test("an image with a volume of its own is refused before it starts, and an unreadable clone is named", async () => {
  const { stdout } = await engine.cli('docker commit --pause=false --change "VOLUME /data" unrelated');
  const { status, stderr, out } = await contained("", { image: stdout.trim() });
  expect([status, stderr]).toEqual([4, expect.stringContaining("another volume at /data")]);
  expect([
    engine.retained(out, "inspect.json").container.State.Status,
    (await engine.docker.listVolumes()).Volumes,
  ]).toEqual(["created", []]);

  using closed = readableRepository({ "README.md": "" });
  chmodSync(closed.path, 0o700);
  expect(
    await engine.launch("freeze", "--root", closed.path, "--target", closed.git("rev-parse", "HEAD"), ...profile()),
  ).toMatchObject({ status: 2, stderr: expect.stringContaining("must be able to read") });
  chmodSync(closed.path, 0o755);
  expect(await engine.launch("run", "--root", closed.path, "--target", "1".repeat(40), ...profile())).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("Check --target"),
  });
});

test("an image from a registry is pinned by its digest there", async () => {
  const { address, stop } = await startRegistry(engine.folder);
  try {
    copyFileSync(join(ROOT, "README.md"), engine.folder.join("small"));
    expect(
      await engine.cli(
        'tar -C "$1" -c small | docker import - "$2" && docker push "$2"',
        engine.folder.path,
        `${address}/small:1`,
      ),
    ).toMatchObject({ status: 0 });
  } finally {
    await stop();
  }
  const { image } = JSON.parse((await engine.launch("profile", "--image", `${address}/small:1`)).stdout);
  expect(image).toMatch(new RegExp(`^${address}/small@sha256:`));
  // It is found by that digest, and then has nothing to run.
  expect(await contained("", { image })).toMatchObject({
    status: 4,
    stderr: expect.stringContaining("could not start the container"),
  });
});

test("the launcher cross-compiles for Windows", async () => {
  expect(await execute(["make", "dist", "TARGET=windows-x64"])).toMatchObject({ status: 0 });
  const { stdout } = await execute(["objdump", "--file-headers", join(TRUSTED, "windows-x64/assay-pr-tests.exe")]);
  expect(stdout).toContain("pei-x86-64");
});
