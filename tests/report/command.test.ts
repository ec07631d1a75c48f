/** `assay report` as a user runs it, in its sandbox. */
import { expect, test } from "bun:test";
import { appendFileSync, cpSync, existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { digestBytes } from "../../lib/evidence/digest.ts";
import { WrittenPage } from "../../lib/report/html/report.ts";
import { assay } from "../support/assay.ts";
import { throwawayKey } from "../support/bundles.ts";
import { tempFolder } from "../support/temp.ts";
import { STORED, stored } from "./samples.ts";

/** A folder with a copy of the sealed bundle. */
function desk(name = "run") {
  const folder = tempFolder();
  cpSync(STORED.trace, folder.join(name), { recursive: true });
  return {
    ...folder,
    read: (file: string) => readFileSync(folder.join(file), "utf8"),
    report: (args: string[], cwd = ".") => assay(["report", ...args], { cwd: folder.join(cwd) }),
  };
}

test("it writes the bundle's name here, and the same bytes wherever the bundle lies", async () => {
  using here = desk("première run");
  expect(await here.report(["première run/"])).toEqual({ status: 0, stdout: "première run.html\n", stderr: "" });
  const page = here.read("première run.html");
  expect(page).toContain("Sealed, signer not checked");
  expect(await here.report([STORED.trace, "--output", "-"])).toEqual({ status: 0, stdout: page, stderr: "" });
});

test("a name that it chose replaces its own page, and no other file", async () => {
  using here = desk();
  here.write("run.html", "My notes");
  expect(await here.report(["run"])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("[destination-exists]"),
  });
  expect(here.read("run.html")).toBe("My notes");
  expect((await here.report(["run", "--output", "run.html"])).status).toBe(0);
  expect((await here.report(["run"])).status).toBe(0);
});

test("with a key, the page names the signer, and a bundle that lacks its seal gets none", async () => {
  using here = desk();
  const flags = ["run", "--output", "site/page.html", "--format", "json", "--key"];
  const refused = await here.report([...flags, here.write("other.pub", throwawayKey().publicPem)]);
  expect(refused).toMatchObject({ status: 4, stdout: "", stderr: expect.stringContaining("[signer-missing]") });
  expect(existsSync(here.join("site/page.html"))).toBe(false);

  const written = WrittenPage.parse(JSON.parse((await here.report([...flags, stored("seal.pub")])).stdout));
  const page = here.read(written.page);
  expect(written).toMatchObject({
    digest: digestBytes(page),
    verdict: "1 unguarded operation",
    verification: { signed: true, reproduced: null },
  });
  expect(page).toContain(`yes, by every key given (sealed by ${written.verification.sealedBy[0]})`);
});

test("the folder above a bundle is refused as possibly the wrong one", async () => {
  using here = desk();
  expect(await here.report([".", "--output", "-"])).toMatchObject({
    status: 4,
    stderr: expect.stringContaining("own folder"),
  });
});

test("a damaged bundle gets no page", async () => {
  using here = desk();
  appendFileSync(here.join("run/report.json"), " ");
  expect(await here.report(["run"])).toMatchObject({
    status: 4,
    stdout: "",
    stderr: expect.stringContaining("[digest-mismatch]"),
  });
  expect(readdirSync(here.path)).toEqual(["run"]);
});

test.each([
  ["from within it", ["."], "run"],
  ["by a link", ["run", "--output", "link/deep/page.html"], "."],
  ["into another one", [STORED.triage], "run"],
])("it never writes inside a bundle: %s", async (_, args, cwd) => {
  using here = desk();
  symlinkSync("run", here.join("link"));
  expect(await here.report(args, cwd)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("[output-in-bundle]"),
  });
  expect(readdirSync(here.join("run")).sort()).toEqual(readdirSync(STORED.trace).sort());
});

test.each([
  [["missing"], "[not-a-bundle]"],
  [["run", "--output", "-", "--format", "json"], "[bad-usage]"],
  [["run", "--output", "."], "[file-unwritable]"],
])("bad usage: %j", async (args, code) => {
  using here = desk();
  expect(await here.report(args)).toMatchObject({ status: 2, stdout: "", stderr: expect.stringContaining(code) });
});
