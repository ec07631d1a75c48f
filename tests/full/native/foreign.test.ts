/**
 * Debian's own stripped programs for the other architectures, at work under qemu-user, against what is said of them.
 */
import { expect, test } from "bun:test";
import { join } from "node:path";
import { ROOT } from "../../support/assay.ts";
import { tempFolder } from "../../support/temp.ts";
import { audit } from "./callgrind.ts";
import { emulate } from "./emulation.ts";
import { TARGETS } from "./targets.ts";
import { reachAll, Verdicts } from "./verdicts.ts";
import { FILES, WORKLOADS } from "./workloads.ts";

/** The least share of all functions, libraries included, that must be proven unreached. */
const UNREACHED: Record<string, number> = { xz: 0.35, jq: 0.35, ninja: 0.5 };

for (const target of TARGETS) {
  for (const { program, runs } of WORKLOADS.filter(({ program }) => program in UNREACHED)) {
    test(`${target.architecture} ${program}: no executed instruction lies in a function called unreached`, async () => {
      const root = join(ROOT, "out/roots", target.debian);
      const report = await reachAll(join(root, "usr/bin", program), { root });
      const objects = report.objects.map(({ path }) => path);
      using folder = tempFolder(FILES);
      // The last of ninja's runs starts no other program.
      const args = program === "ninja" ? runs[runs.length - 1] : runs[0];
      const execution = await emulate({ ...target, root }, objects, args, { cwd: folder.path });
      const result = audit(execution, new Verdicts(report));

      const functions = report.functions ?? [];
      const share = functions.filter(({ outcome }) => outcome === "present_unreached").length / functions.length;
      console.log(
        `${target.architecture} ${program}: ${functions.length} functions, ${(share * 100).toFixed(1)}% unreached;`,
        `${result.instructions} instructions ran, ${result.unlisted.length} outside any function`,
      );
      expect(result.refuted).toEqual([]);
      expect([...execution.keys()]).toEqual(objects);
      expect(result.instructions).toBeGreaterThan(20_000);
      expect(result.unlisted.length / result.instructions).toBeLessThan(0.001);
      expect(share).toBeGreaterThanOrEqual(UNREACHED[program]);
    });
  }
}
