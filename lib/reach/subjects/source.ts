/**
 * A source tree as a subject. Its packages are those that are installed for it, and the modules that its Go builds
 * select. An answer covers every copy of that version of an npm package, and of any version of another.
 */
import { basename } from "node:path";
import type { FileView } from "../../file-view.ts";
import type { Answer } from "../../graph/answer.ts";
import { ecosystemNamed } from "../../inventory/ecosystems.ts";
import { purlOf } from "../../inventory/purl.ts";
import type { SourceAnalysis } from "../../source/analysis.ts";
import { type BlindSpot, reasonOf } from "../../source/calls/graph.ts";
import type { Dependency } from "../../source/front-end.ts";
import type { Assumption, Reason } from "../../trace/vocabulary.ts";
import { analyseSource, answer } from "../source.ts";
import type { InstalledPackage, NamedFunction, Subject, SubjectRequest } from "../subject.ts";
import { toResult } from "../verdict.ts";

const INSTALLED = /[\\/](?:node_modules|(?:site|dist)-packages)[\\/]/;

interface Place {
  analysis: SourceAnalysis;
  dependency: Dependency;
}

/** Advisories often put a module's name before its function's: `yaml.load`, `lodash.template`. */
function sinksOf({ sink, name: own }: Dependency, { name, importPath }: NamedFunction): string[] {
  if (importPath !== undefined)
    return [`${importPath.startsWith(own) ? sink + importPath.slice(own.length) : importPath}:${name}`];
  const dotted = name.replaceAll("::", ".");
  if (dotted.includes(":"))
    return [
      dotted.startsWith(`${sink}/`) || dotted.startsWith(`${sink}:`) ? dotted : `${sink}:${dotted.replace(":", ".")}`,
    ];
  return [`${sink}:${dotted}`, ...(dotted.startsWith(`${own}.`) ? [`${sink}:${dotted.slice(own.length + 1)}`] : [])];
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

const isMissing = ({ code }: { code: string }): boolean => code === "missing-dependency";

/** `go mod vendor` leaves out the packages that nothing imports. An advisory's path is no misspelling. */
function withUnimported(
  found: Answer,
  { graph, assumptions }: SourceAnalysis,
  { importPath, namedBy }: NamedFunction,
): Answer {
  const isLeftOut =
    importPath !== undefined &&
    namedBy === "advisory" &&
    found.outcome === "no_analysis" &&
    found.reasons.every(isMissing);
  if (!isLeftOut || graph.everything || graph.unloaded || graph.blindSpots().some(isMissing)) return found;
  return {
    outcome: "present_unreached",
    reasons: [{ code: "never-loaded", message: `nothing imports ${importPath}` }],
    assumptions,
  };
}

/** What the target's own code imports and is not installed has no version to match. Go's modules are listed in any case. */
function uninstalled({ language, graph }: SourceAnalysis): Reason[] {
  const isOwn = ({ site }: BlindSpot): boolean => !INSTALLED.test(site.routine.module.path);
  return language === "go" ? [] : graph.blindSpots().filter(isMissing).filter(isOwn).map(reasonOf);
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
      const [sink = named.name] = [...sinks.filter((each) => analysis.answer(each, installed.version)), ...sinks];
      const found = withUnimported(answer(sink, [analysis], installed.version), analysis, named);
      return toResult(sink, withCommands(found, dependency), digests);
    });
    const [first = toResult(named.name, answer(named.name, []), digests)] = results;
    return results.find(({ trace }) => trace.judgment !== "discharged") ?? first;
  };
  return {
    product: { kind: "source", name: basename(root), digest: digests.target },
    entries: analyses.flatMap((analysis) => analysis.entries()),
    blindSpots,
    packages: [...places.keys()],
    unlisted: analyses.flatMap(uninstalled),
    answerPackage: (installed) => ask(installed, { name: "*", namedBy: "user" }),
    answerFunction: ask,
  };
}
