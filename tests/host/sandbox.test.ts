import { expect, test } from "bun:test";
import { createHost } from "../../lib/host/host.ts";
import { BUN, execute } from "../support/assay.ts";
import { PROBE, sandboxSuite } from "../support/sandbox-suite.ts";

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

test("the hardware looks the same from inside", async () => {
  const { stdout } = await execute([...BUN, PROBE, "attempt", "hardware"]);
  expect(JSON.parse(stdout)).toEqual(createHost({}).hardware());
});
