/** A program for the JVM or .NET as a subject. An answer covers every jar or assembly that holds that version of a package. */
import type { Container, Package } from "../../bytecode/front-end.ts";
import type { FileView } from "../../file-view.ts";
import type { Answer } from "../../graph/answer.ts";
import { type Ecosystem, ecosystemNamed } from "../../inventory/ecosystems.ts";
import { purlOf } from "../../inventory/purl.ts";
import type { Assumption } from "../../trace/vocabulary.ts";
import { analyseBytecode } from "../bytecode.ts";
import type { InstalledPackage, Subject, SubjectRequest } from "../subject.ts";
import { toResult } from "../verdict.ts";

const PACKAGE_FILES: Assumption = {
  code: "package-files",
  message:
    "The flaw lies in the package's code, and not in a resource that is read or served. No copy of that code is in a " +
    "file that does not name the package.",
};

/** No advisory could be matched to an artifact whose group is not known. */
const isNamed = ({ name }: Package): boolean => !name.startsWith(":");

const withFiles = (answer: Answer): Answer =>
  "assumptions" in answer ? { ...answer, assumptions: [...answer.assumptions, PACKAGE_FILES] } : answer;

/** Undefined if the target is no such program. `paths` are the files and folders that were analysed. */
export function openBytecode(request: SubjectRequest, files: FileView): (Subject & { paths: string[] }) | undefined {
  const opened = analyseBytecode(request, files);
  if (!opened) return undefined;
  const { name, target, analysis, digests } = opened;
  const { containers } = analysis.program;
  const holders = new Map<InstalledPackage, Container[]>();
  const byPurl = new Map<string, InstalledPackage>();
  for (const container of containers) {
    for (const each of container.packages.filter(isNamed)) {
      const [ecosystem, version] = [ecosystemNamed(each.ecosystem) as Ecosystem, each.version.toWellFormed()];
      const purl = purlOf({ ecosystem, name: each.name, version });
      holders.getOrInsert(byPurl.getOrInsert(purl, { ...each, version, purl }), []).push(container);
    }
  }
  const withCode = new Set(Array.from(analysis.program.types(), ({ container }) => container));
  const isOwn = (container: Container): boolean => container === containers[0] || container.path === undefined;

  const answerPackage = (installed: InstalledPackage): Answer => {
    const own = holders.get(installed) ?? [];
    const other = own.find((container) => !withCode.has(container));
    if (!other) return withFiles(analysis.answer("*", own));
    const message = `${other.name} holds no code that is analysed, and what it holds may be read or run`;
    return { outcome: "conditionally_reachable", reasons: [{ code: "not-only-libraries", message }] };
  };
  return {
    product: { kind: "program", name, digest: digests.target },
    paths: [target.path, ...containers.flatMap(({ path }) => path ?? [])],
    entries: analysis.entries(),
    blindSpots: analysis.graph.blindSpots(),
    packages: [...holders.keys()],
    unlisted: containers.flatMap((container) =>
      !container.packages.some(isNamed) && !isOwn(container) && /\.jar$/i.test(container.name)
        ? { code: "unnamed-package", message: `${container.name} does not say which package it is` }
        : [],
    ),
    answerPackage: (each) => toResult(`${each.name}:*`, answerPackage(each), digests),
    answerFunction: (each, named) =>
      toResult(`${each.name}:${named.name}`, withFiles(analysis.answer(named.name, holders.get(each) ?? [])), digests),
  };
}
