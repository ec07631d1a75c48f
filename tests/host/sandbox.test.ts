import { expect, test } from "bun:test";
import { createHost } from "../../lib/host/host.ts";
import { ARCHITECTURES, type Architecture } from "../../lib/host/linux/kernel.ts";
import { launcherImage } from "../../lib/host/linux/launcher.ts";
import { BUN, execute } from "../support/assay.ts";
import { PROBE, sandboxSuite } from "../support/sandbox-suite.ts";
import { tempFolder } from "../support/temp.ts";

sandboxSuite([...BUN, PROBE]);

const ENFORCEMENT = [...BUN, PROBE, "attempt", "enforcement"];

test("an inherited stage variable does not skip the sandbox", async () => {
  const { stdout } = await execute(ENFORCEMENT, { env: { ASSAY_SANDBOX: `${process.pid}` } });
  expect(JSON.parse(stdout).level).toBe("kernel");
});

test("a stage variable that does fit the process is not taken for enforcement", async () => {
  const { stdout } = await execute(["/bin/sh", "-c", 'export ASSAY_SANDBOX=$$; exec "$@"', "sh", ...ENFORCEMENT]);
  expect(JSON.parse(stdout)).toEqual({ level: "host", landlock: null, seccomp: false });
});

test("on a kernel without Landlock a script runs with host checks, and says so", async () => {
  using folder = tempFolder({ secret: "" });
  // A seccomp filter that answers `landlock_create_ruleset` with ENOSYS, and allows the rest.
  const filter = Uint32Array.of(0x20, 0, 0x01000015, 444, 0x06, 0x50026, 0x06, 0x7fff0000);
  const withoutLandlock = (argv: string[]) => {
    const image = launcherImage(ARCHITECTURES[process.arch] as Architecture, [
      ["prctl", 38, 1], // PR_SET_NO_NEW_PRIVS
      ["prctl", 22, 2, [filter.length / 2, filter]], // PR_SET_SECCOMP
      ["execve", process.execPath, [...argv, 0], [0]],
    ]);
    return execute([folder.write("launcher", image, 0o755)]);
  };
  const { stdout } = await withoutLandlock(ENFORCEMENT);
  expect(JSON.parse(stdout)).toEqual({ level: "host", landlock: null, seccomp: false });
  const { stderr } = await withoutLandlock([...BUN, PROBE, "attempt", "read", folder.join("secret")]);
  expect(stderr).toContain("--allow-read");
});

test("the hardware looks the same from inside", async () => {
  const { stdout } = await execute([...BUN, PROBE, "attempt", "hardware"]);
  expect(JSON.parse(stdout)).toEqual(createHost({}).hardware());
});
