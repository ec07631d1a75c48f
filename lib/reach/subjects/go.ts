/**
 * A Go executable as a subject. Its packages are the modules of its build information, and the standard library.
 * A module that is listed there was imported, so none is ever cleared as a whole. Shared libraries are not its packages.
 */
import { basename } from "node:path";
import { AssayError } from "../../error.ts";
import type { FileView } from "../../file-view.ts";
import type { Answer } from "../../graph/answer.ts";
import { type Ecosystem, ecosystemNamed } from "../../inventory/ecosystems.ts";
import { purlOf } from "../../inventory/purl.ts";
import { GoAnalysis } from "../../native/go/analysis.ts";
import { type BuildInfo, type Module, releaseOf } from "../../native/go/build-info.ts";
import { isUnder, looksStandard, withoutVendor } from "../../native/go/names.ts";
import { Root } from "../../native/loader/root.ts";
import type { Reason } from "../../trace/vocabulary.ts";
import { analyseGo, requireEntries } from "../go.ts";
import { digestsOf } from "../reach.ts";
import type { InstalledPackage, NamedFunction, Subject, SubjectRequest } from "../subject.ts";
import { toResult } from "../verdict.ts";

const STANDARD = "stdlib";

/** A package, and where its code is in the program. */
interface Source {
  name: string;
  version: string;
  /** What its import paths begin with: another module's path, if it replaces that one. */
  linkedAs: string;
  /** Why the code that was compiled may not be that version's. */
  differs?: string;
}

function sourcesOf({ path, version, replacement }: Module): Source[] {
  const own = { name: path, version, linkedAs: path };
  if (!replacement)
    return [version.endsWith("+dirty") ? { ...own, differs: "was built with uncommitted changes" } : own];
  if (replacement.version === "") return [{ ...own, differs: "was replaced by a folder" }];
  const used = { name: replacement.path, version: replacement.version, linkedAs: path };
  // A fork may well have the flaws of what it replaces.
  return replacement.path === path ? [used] : [used, { ...own, differs: `was replaced by ${replacement.path}` }];
}

function listSources({ toolchain, main, dependencies }: BuildInfo): Source[] {
  const release = releaseOf(toolchain);
  const standard = { name: STANDARD, version: release ? `v${release.version}` : "", linkedAs: STANDARD };
  return [standard, ...[...(main ? [main] : []), ...dependencies].flatMap(sourcesOf)];
}

function installedOf(sources: Source[]): Map<InstalledPackage, Source[]> {
  const ecosystem = ecosystemNamed("Go") as Ecosystem;
  const byPurl = new Map<string, InstalledPackage>();
  return Map.groupBy(sources, ({ name, version }) => {
    const purl = purlOf({ ecosystem, name, version });
    return byPurl.getOrInsert(purl, { ecosystem: ecosystem.name, name, version, purl });
  });
}

/** The program's packages, by the path of the module that each belongs to. Those of none are under the empty path. */
function packagesByModule({ catalogue, program: { info } }: GoAnalysis, sources: Source[]): Map<string, string[]> {
  const modules = new Set(sources.map(({ linkedAs }) => linkedAs));
  return Map.groupBy(catalogue.packages.keys().filter(Boolean), (key) => {
    const parts = (key === "main" ? info.mainPackage : key).split("/");
    const module = parts
      .map((_, cut) => parts.slice(0, parts.length - cut).join("/"))
      .find((path) => modules.has(path));
    return module ?? (key === "main" ? key : looksStandard(key) || catalogue.isDistributed(key) ? STANDARD : "");
  });
}

function answerFunction(go: GoAnalysis, source: Source, { name, importPath, namedBy }: NamedFunction): Answer {
  const isStandard = source.name === STANDARD;
  const written = importPath ?? source.name;
  const isInside = isStandard ? looksStandard(written) : isUnder(withoutVendor(written), source.name);
  const linked = isStandard || !isInside ? written : source.linkedAs + withoutVendor(written).slice(source.name.length);
  const doubt = [
    (namedBy === "user" || importPath === undefined) &&
      "it may be misspelt, since no advisory names it for this version",
    !/^(?:\*|[\p{L}\p{N}_]+(?:\.[\p{L}\p{N}_]+)?)$/u.test(name) && "that is not how an advisory names a Go function",
    (!isInside || !/^[\w~+-]+(?:[./][\w~+-]+)*$/.test(written)) && `${written} is no package of ${source.name}`,
    source.version === "" && `the version of ${source.name} is not recorded`,
    source.differs && `${source.name} ${source.differs}, where it may have another name`,
    go.program.info.mainPackage === "command-line-arguments" &&
      go.catalogue.find("main", name).length > 0 &&
      "package main has a function of that name, and its path is not recorded",
  ].find(Boolean);
  const unproven = doubt
    ? { code: "not-located", message: `the tables hold no ${written}.${name}, but ${doubt}` }
    : undefined;
  return go.answerFunction({ importPath: linked, symbol: name, isStandard, unproven });
}

function answerPackage(go: GoAnalysis, { name }: Source, keys: string[] = []): Answer {
  const message = `${name} is imported; none of its functions is left, but its constants, types and data may be used`;
  return (
    go.answerPackages(keys) ?? { outcome: "conditionally_reachable", reasons: [{ code: "package-in-use", message }] }
  );
}

/** Undefined for a file that is no Go executable. One whose tables cannot be read has only `no_analysis` to give. */
export function openGo(request: SubjectRequest, files: FileView): Subject | undefined {
  const root = new Root(files, request.root);
  const found = root.target(request.target);
  if (found?.kind !== "file") return undefined;
  const name = basename(request.target);
  const go = analyseGo(name, found.path, files.read(found.path), request.entries);
  if (!go) return undefined;
  // Only now is it worth its digest.
  root.read(found.path);
  const isRead = go instanceof GoAnalysis;
  if (isRead) requireEntries(go);
  const info = isRead ? go.program.info : go.info;
  const digests = digestsOf(request, root, found.path);

  const sources = info ? listSources(info) : [];
  const packages = installedOf(sources);
  const byModule = isRead ? packagesByModule(go, sources) : new Map<string, string[]>();
  const [stray] = byModule.get("") ?? [];
  const message = `${name} holds ${stray}, but its build information names no module for that package`;
  const unlisted: Reason[] =
    !isRead && !info?.main ? [go.reason] : stray ? [{ code: "unlisted-go-modules", message }] : [];

  /** One module may stand in for several, and then the answer covers them all. */
  const ask = (installed: InstalledPackage, sink: string, answer: (go: GoAnalysis, source: Source) => Answer) => {
    const answers = (packages.get(installed) ?? []).map((source): Answer => {
      try {
        return isRead ? answer(go, source) : { outcome: "no_analysis", reasons: [go.reason] };
      } catch (error) {
        if (!(error instanceof AssayError)) throw error;
        return { outcome: "no_analysis", reasons: [{ code: "go-tables-unread", message: error.message }] };
      }
    });
    const unknown: Answer = {
      outcome: "no_analysis",
      reasons: [{ code: "not-in-target", message: `${name} does not hold it` }],
    };
    return toResult(sink, answers.find(({ outcome }) => outcome !== "absent") ?? answers[0] ?? unknown, digests);
  };
  return {
    product: { kind: "program", name, digest: digests.target },
    entries: isRead ? go.entries : [],
    blindSpots: isRead ? go.blindSpots : [go.reason],
    packages: [...packages.keys()],
    unlisted,
    answerPackage: (installed) =>
      ask(installed, `${installed.name}:*`, (read, source) =>
        answerPackage(read, source, byModule.get(source.linkedAs)),
      ),
    answerFunction: (installed, named) =>
      ask(installed, `${named.importPath ?? installed.name}:${named.name}`, (read, source) =>
        answerFunction(read, source, named),
      ),
  };
}
