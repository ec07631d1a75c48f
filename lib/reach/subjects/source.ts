/**
 * A source tree as a subject. Its packages are those that are installed for it, and the modules that its Go builds
 * select. An answer covers every installed copy of a package, whatever its version.
 */
import { basename } from "node:path";
import type { FileView } from "../../file-view.ts";
import type { Answer } from "../../graph/answer.ts";
import { ecosystemNamed } from "../../inventory/ecosystems.ts";
import { purlOf } from "../../inventory/purl.ts";
import type { SourceAnalysis } from "../../source/analysis.ts";
import type { Dependency } from "../../source/front-end.ts";
import type { Assumption } from "../../trace/vocabulary.ts";
import { analyseSource, answer } from "../source.ts";
import type { InstalledPackage, NamedFunction, Subject, SubjectRequest } from "../subject.ts";
import { toResult } from "../verdict.ts";

interface Place {
  analysis: SourceAnalysis;
  dependency: Dependency;
}

/** Advisories often put a module's name before its function's: `yaml.load`, `lodash.template`. */
function sinksOf({ sink, name: own, ecosystem }: Dependency, { name, importPath }: NamedFunction): string[] {
  if (importPath !== undefined)
    return [`${importPath.startsWith(own) ? sink + importPath.slice(own.length) : importPath}:${name}`];
  const dotted = name.replaceAll("::", ".");
  if (dotted.includes(":"))
    return [
      dotted.startsWith(`${sink}/`) || dotted.startsWith(`${sink}:`) ? dotted : `${sink}:${dotted.replace(":", ".")}`,
    ];
  const dot = dotted.indexOf(".");
  const isPrefixed = dotted.startsWith(`${own}.`);
  const bare = isPrefixed
    ? dotted.slice(own.length + 1)
    : ecosystem === "PyPI" && dot > 0
      ? dotted.slice(dot + 1)
      : undefined;
  return [`${sink}:${dotted}`, ...(bare ? [`${sink}:${bare}`] : [])];
}

/** Code that never imports a package may still start its commands. */
function withCommands(found: Answer, { name, hasPrograms }: Dependency): Answer {
  if (!hasPrograms || found.outcome !== "present_unreached") return found;
  const assumption: Assumption = {
    code: "package-commands",
    message: "The commands that the package installs are other programs, and are not covered.",
  };
  const reasons = found.reasons.map((reason) => ({
    ...reason,
    message: `${reason.message}; ${name}'s commands are not covered`,
  }));
  return { ...found, reasons, assumptions: [...found.assumptions, assumption] };
}

export async function openSource(request: SubjectRequest, files: FileView): Promise<Subject> {
  const { root, analyses, digests, blindSpots } = await analyseSource(request, files);
  const places = new Map<InstalledPackage, Place[]>();
  const byPurl = new Map<string, InstalledPackage>();
  for (const analysis of analyses) {
    for (const dependency of analysis.project.dependencies()) {
      const { name, version } = dependency;
      const ecosystem = ecosystemNamed(dependency.ecosystem);
      if (!ecosystem) continue;
      const purl = purlOf({ ecosystem, name: name.toWellFormed(), version: version.toWellFormed() });
      const installed = byPurl.getOrInsert(purl, { ecosystem: ecosystem.name, name, version, purl });
      const known = places.getOrInsert(installed, []);
      if (!known.some((place) => place.dependency.sink === dependency.sink)) known.push({ analysis, dependency });
    }
  }

  const ask = (installed: InstalledPackage, named: NamedFunction) => {
    const results = (places.get(installed) ?? []).map(({ analysis, dependency }) => {
      const sinks = sinksOf(dependency, named);
      const [sink = named.name] = [...sinks.filter((each) => analysis.answer(each)), ...sinks];
      return toResult(sink, withCommands(answer(sink, [analysis]), dependency), digests);
    });
    const [first = toResult(named.name, answer(named.name, []), digests)] = results;
    return results.find(({ trace }) => trace.judgment !== "discharged") ?? first;
  };
  return {
    product: { kind: "source", name: basename(root), digest: digests.target },
    entries: analyses.flatMap((analysis) => analysis.entries()),
    blindSpots,
    packages: [...places.keys()],
    unlisted: [],
    answerPackage: (installed) => ask(installed, { name: "*", namedBy: "user" }),
    answerFunction: ask,
  };
}
