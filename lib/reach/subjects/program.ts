/**
 * A native program as a subject. Its packages are those of the root's database. With this machine as the root, only
 * those that the process may load belong to the target.
 */
import { isAbsolute, relative, sep } from "node:path";
import type { FileView } from "../../file-view.ts";
import { readInstalled } from "../../inventory/system/installed.ts";
import { rootedView } from "../../rooted-view.ts";
import { analyseNative } from "../reach.ts";
import type { Subject, SubjectRequest } from "../subject.ts";
import { toResult } from "../verdict.ts";
import { InstalledCode, runOf, type Usage, unknownLoads } from "./installed.ts";

const NO_DATABASE = { code: "no-package-database", message: "the root has no database of dpkg or apk" };
const OTHER_SYSTEM = {
  code: "no-package-database",
  message: "the packages of Windows and macOS programs are not listed; ask about their functions with --sink",
};

export function openProgram(request: SubjectRequest, files: FileView): Subject {
  const { root, name, reasons, analyses = [], answers, unread = [], digests } = analyseNative(request, files);
  const folder = root.inside("/")?.path ?? sep;
  const view = rootedView(files, folder);
  const installed = readInstalled(view);
  const inRoot = (path: string): string | undefined => {
    const steps = relative(folder, path).split(sep);
    return steps[0] === ".." || isAbsolute(steps.join(sep)) ? undefined : `/${steps.join("/")}`;
  };
  const runs = analyses.map((analysis) => runOf(name, analysis, inRoot));
  const unknowns = reasons ?? [...unread, ...runs.flatMap(unknownLoads)];
  const usage = {
    runs,
    used: new Map(),
    unknowns,
    coversPrograms: false,
    assumptions: [],
    restate: (all) => [...all],
  } satisfies Usage;
  const code = new InstalledCode(view, installed, usage, folder === sep && answers !== undefined);
  const isForeign = analyses.some(({ graph }) => graph.process.target.linkable.file.format !== "elf");
  const isListed = installed.packages.length + installed.unlisted.length > 0;
  return {
    product: { kind: "program", name, digest: digests.target },
    entries: answers?.entries ?? [],
    blindSpots: reasons ?? answers.blindSpots(),
    packages: [...code.packages.keys()],
    unlisted: [...(isListed ? installed.unlisted : [NO_DATABASE]), ...(isForeign ? [OTHER_SYSTEM] : [])],
    answerPackage: (each) => toResult(`${each.name}:*`, code.answerPackage(each), digests),
    answerFunction: (each, named) =>
      toResult(`${each.name}:${named.name}`, code.answerFunction(each, named.name), digests),
  };
}
