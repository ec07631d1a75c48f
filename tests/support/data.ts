/** Public test data, and the shell examples of the docs. */
import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { DIST, execute, ROOT } from "./assay.ts";
import { NOT_HOSTED } from "./bench-project.ts";
import { tempFolder } from "./temp.ts";

/** A path in the folder that `ASSAY_TEST_DATA` names. A missing one fails the test. */
export function testData(...names: string[]): string {
  const path = join(process.env.ASSAY_TEST_DATA ?? "", ...names);
  if (!process.env.ASSAY_TEST_DATA || !existsSync(path))
    throw new Error(`Set ASSAY_TEST_DATA to the folder that holds ${join(...names)}.`);
  return path;
}

/** Runs the first `sh` block under a heading of a page, with `dist/assay` on the path. */
export async function runExample(
  page: string,
  heading: string,
  cwd: string,
  env: Record<string, string> = {},
  stopsAtFailure = true,
) {
  const section = readFileSync(join(ROOT, page), "utf8").split(`# ${heading}\n`)[1];
  const script = section?.match(/```sh\n(.*?)```/s)?.[1];
  if (!script) throw new Error(`${page} has no example under ${heading}`);
  using bin = tempFolder();
  symlinkSync(DIST, bin.join("assay"));
  return await execute(["sh", stopsAtFailure ? "-ec" : "-c", script], {
    cwd,
    env: { ...NOT_HOSTED, PATH: `${bin.path}:${process.env.PATH}`, ...env },
  });
}
