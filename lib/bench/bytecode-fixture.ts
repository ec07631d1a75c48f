/**
 * A fixture for the JVM or .NET: a folder of compiled code, and the file in it that is analysed. The analyzer is shown
 * that whole folder, since a program needs its libraries and `deps.json`, and nothing beside it.
 */
import { AssayError } from "../error.ts";
import { digestJson } from "../evidence/digest.ts";
import type { FileView } from "../file-view.ts";
import { digestsOf, type Fixture, relativeName } from "./fixture.ts";
import type { Cohort, Manifest } from "./manifest.ts";
import { modeOf, readPinnedFolder } from "./source-fixture.ts";

export function loadBytecodeFixture(
  files: FileView,
  manifestPath: string,
  { compiledFolder = "", binary = "", digests: pinned }: Manifest,
  cohort: Cohort,
): Fixture {
  const [folder, target] = [relativeName(compiledFolder), relativeName(binary)];
  const mode = modeOf(cohort, manifestPath);
  const shown = readPinnedFolder(files, manifestPath, folder, pinned);
  const digests = digestsOf(shown);
  const targetDigest = shown.has(target) ? digests[target] : undefined;
  if (targetDigest === undefined) {
    throw new AssayError("binary-missing", {
      message: `${manifestPath} names no binary that is a file of its compiled folder ${folder}`,
      hint: `Give the jar or the assembly relative to the manifest, as in "binary": "${folder}/app.jar".`,
    });
  }
  return { target, mode, bytecode: true, files: shown, targetDigest, digest: digestJson({ target, mode, digests }) };
}
