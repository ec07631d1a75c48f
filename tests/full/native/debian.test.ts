/** Debian's own stripped programs, at work under callgrind, against what `dist/assay` says of them. */
import { expect, test } from "bun:test";
import { ReachReport } from "../../../lib/reach/documents.ts";
import { distAssay, execute } from "../../support/assay.ts";
import { tempFolder } from "../../support/temp.ts";
import { audit, record } from "./callgrind.ts";
import { Verdicts } from "./verdicts.ts";
import { FILES, WORKLOADS } from "./workloads.ts";

for (const { program, runs, unreached = 0, plugIns } of WORKLOADS) {
  test(`${program}: no executed instruction lies in a function called unreached`, async () => {
    const path = `/usr/bin/${program}`;
    expect((await execute(["nm", path], { env: { LC_ALL: "C" } })).stderr).toContain("no symbols");

    using folder = tempFolder(FILES);
    const commands = runs.map((run) => [path, ...run.map((word) => word.replace("{}", folder.path))]);
    const env = { HOME: folder.path, LC_ALL: "C.UTF-8", GIT_CONFIG_NOSYSTEM: "1", GIT_DIR: folder.join(".git") };
    const [execution, analysis] = await Promise.all([
      record(commands, { cwd: folder.path, env }),
      distAssay(["reach", path, "--all", "--format", "json"]),
    ]);
    expect(analysis.stderr).toBe("");
    const report = ReachReport.parse(JSON.parse(analysis.stdout));
    const result = audit(execution, new Verdicts(report));

    const functions = report.functions ?? [];
    const share = functions.filter(({ outcome }) => outcome === "present_unreached").length / functions.length;
    console.log(
      `${program}: ${report.objects.length} objects, ${functions.length} functions, ${(share * 100).toFixed(1)}% unreached;`,
      `${result.instructions} instructions ran, ${result.unlisted.length} outside any function,`,
      `${result.refuted.length} functions refuted`,
    );

    expect(result.refuted).toEqual([]);
    expect(result.unanalysed.filter((object) => !plugIns?.test(object))).toEqual([]);
    expect(result.instructions).toBeGreaterThan(20_000);
    expect(result.unlisted.length / result.instructions).toBeLessThan(0.001);
    expect(share).toBeGreaterThanOrEqual(unreached);
  });
}
