/** Assay as a stranger installs it: with npm alone, as a user other than root, and run in an empty folder. */
import { afterAll, beforeAll, expect, test } from "bun:test";
import { chmodSync, existsSync, mkdirSync, realpathSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { execute, ROOT } from "../support/assay.ts";
import { tempFolder } from "../support/temp.ts";

const shared = tempFolder();
const UNPRIVILEGED = process.getuid() === 0 ? ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"] : [];
let tarball: string;
let registry: string;

async function succeed(argv: string[], cwd = ROOT) {
  const { status, stdout, stderr } = await execute(argv, { cwd });
  expect({ status, stderr }).toMatchObject({ status: 0 });
  return stdout.trim();
}

beforeAll(async () => {
  chmodSync(shared.path, 0o755);
  mkdirSync(shared.join("bin"));
  for (const name of ["node", "npm"]) symlinkSync(realpathSync(Bun.which(name)), shared.join("bin", name));
  tarball = shared.join(await succeed(["npm", "pack", "--silent", "--pack-destination", shared.path]));
  await succeed(["git", "clone", "--quiet", "--bare", "--no-local", "--depth=1", ".", shared.join("assay.git")]);
  shared.write("gitconfig", "[safe]\ndirectory = *\n");
  registry = await succeed(["npm", "config", "get", "registry"]);
});
afterAll(() => shared[Symbol.dispose]());

function stranger() {
  const home = tempFolder();
  const empty = home.join("an émpty folder");
  mkdirSync(empty);
  for (const folder of [home.path, empty]) chmodSync(folder, 0o777);
  const settings = [
    `PATH=${shared.join("bin")}:/usr/bin:/bin`,
    `HOME=${home.path}`,
    `TMPDIR=${home.path}`,
    `npm_config_registry=${registry}`,
  ];
  const network = Object.entries(process.env).filter(([name]) =>
    /^(https?|no)_proxy$|^NODE_EXTRA_CA_CERTS$/i.test(name),
  );
  const prefix = [
    ...UNPRIVILEGED,
    "env",
    "-i",
    ...settings,
    ...network.map((pair) => pair.join("=")),
    `GIT_CONFIG_GLOBAL=${shared.join("gitconfig")}`,
  ];
  return { ...home, empty, command: (...argv: string[]) => [...prefix, ...argv] };
}

async function expectToWork(user: ReturnType<typeof stranger>, assay: string) {
  expect((await execute(user.command("bun", "--version"))).status).toBe(127);
  const { decision, bundle } = JSON.parse(await succeed(user.command(assay, "bench", "--format", "json"), user.empty));
  expect(decision).toBe("held");
  const verified = JSON.parse(await succeed(user.command(assay, "verify", bundle, "--format", "json"), user.empty));
  expect(verified.manifest.enforcement.level).toBe("kernel");

  const question = ["reach", "/usr/bin/xz", "--sink", "lzma_code", "--sink", "libc.so.6:glob", "--format", "json"];
  const { status, stdout } = await execute(user.command(assay, ...question), { cwd: user.empty });
  expect([status, ...JSON.parse(stdout).results.map(({ outcome }) => outcome)]).toEqual([
    1,
    "reachable",
    "present_unreached",
  ]);
  return bundle;
}

test("globally, from a git URL", async () => {
  using user = stranger();
  const url = `git+file://${shared.join("assay.git")}`;
  await succeed(user.command("npm", "install", "--global", "--prefix", user.join("global"), url), user.empty);
  await expectToWork(user, user.join("global/bin/assay"));
});

test("into a project, from a tarball and without install scripts, with a typed library", async () => {
  using user = stranger();
  user.write("package.json", '{ "type": "module" }', 0o666);
  chmodSync(user.join("package.json"), 0o666);
  await succeed(user.command("npm", "install", "--ignore-scripts", tarball), user.path);
  const bundle = await expectToWork(user, user.join("node_modules/.bin/assay"));
  expect(existsSync(user.join("node_modules/assay/schemas/trace.v1.json"))).toBe(true);

  const script = `import { verifyBundle } from "assay"; console.log((await verifyBundle(process.argv[1])).manifest.kind);`;
  expect(await succeed(user.command("node", "--input-type=module", "--eval", script, bundle), user.path)).toBe("bench");

  user.write(
    "use.ts",
    `import { digestJson, parseTrace, suppresses, verifyBundle } from "assay";
    const judgment: "unguarded" | "discharged" | "indeterminate" = parseTrace({}).judgment;
    const signed: boolean | null = (await verifyBundle("bundle", { keys: [digestJson(judgment)] })).signed;
    suppresses("safe");
    parseTrace(signed).verdict;`,
  );
  const tsc = [join(ROOT, "node_modules/.bin/tsc"), "--noEmit", "--strict", "--module", "nodenext", "use.ts"];
  expect((await execute(tsc, { cwd: user.path })).stdout.match(/^.*(?=,\d+\): error)/gm)).toEqual([
    "use.ts(4",
    "use.ts(5",
  ]);
});
