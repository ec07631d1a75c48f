/**
 * The compiled executable on the Go fixtures, with Go's own coverage as the referee. Its sandbox hides node_modules.
 */
import { expect, test } from "bun:test";
import { mkdirSync, readFileSync } from "node:fs";
import { observe } from "../../../scripts/dev/referee/go-profile.ts";
import { PROGRAMS } from "../../source/go/programs.ts";
import { distAssay, execute } from "../../support/assay.ts";
import { expectationsIn } from "../../support/source.ts";
import { tempFolder } from "../../support/temp.ts";

for (const [name, files] of Object.entries(PROGRAMS)) {
  test(name, async () => {
    using app = tempFolder(files);
    using output = tempFolder();
    const [binary, counters, profile] = [output.join("app"), output.join("counters"), output.join("profile")];
    mkdirSync(counters);
    const options = { cwd: app.path, env: { GOCOVERDIR: counters, GOTOOLCHAIN: "local", GOFLAGS: "-buildvcs=false" } };
    const commands = [
      ["go", "build", "-cover", "-o", binary, "."],
      [binary],
      ["go", "tool", "covdata", "textfmt", "-i", counters, "-o", profile],
    ];
    for (const command of commands) expect(await execute(command, options)).toMatchObject({ status: 0, stderr: "" });

    const { stdout, stderr } = await distAssay(["reach", app.path, "--root", app.path, "--all", "--format", "json"], {
      cwd: output.path,
    });
    expect(stderr).toBe("");
    const { observed, unlisted } = observe(app.path, JSON.parse(stdout).functions, readFileSync(profile, "utf8"));
    expect(unlisted).toEqual([]);
    expect(observed.filter(({ ran, outcome }) => ran && outcome === "present_unreached")).toEqual([]);
    for (const { file, line, outcome } of expectationsIn(files)) {
      const found = observed.find((each) => each.file === file && each.line === line);
      const isForWindows = file.endsWith("_windows.go") || found?.name === "shared";
      expect(found).toMatchObject({ file, line, outcome, ran: outcome !== "present_unreached" && !isForWindows });
    }
  });
}
