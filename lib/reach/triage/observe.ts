/** Asks a subject about each suspect. Each question is asked once, however many findings share it. */

import { ecosystemNamed } from "../../inventory/ecosystems.ts";
import { preferredId } from "../../inventory/feed.ts";
import { type Assumption, type Reason, suppresses } from "../../trace/vocabulary.ts";
import type { SinkResult } from "../documents.ts";
import { traceDigest } from "../openvex.ts";
import type { InstalledPackage, NamedFunction, Subject } from "../subject.ts";
import { type Case, OBSERVATIONS_SCHEMA, type Observations } from "./documents.ts";
import { isAbout, type OverlayEntry, vulnerableFunctions } from "./functions.ts";
import type { Knowledge } from "./inputs.ts";
import { productOf } from "./product.ts";
import { type Component, findSuspects, type Suspect } from "./suspects.ts";

const NAMED_FUNCTIONS: Assumption = {
  code: "named-functions",
  message: "The vulnerability lies only in the functions that are named for it.",
};

const OVERLAY: Assumption = {
  code: "overlay",
  message: "Some of those names come from an overlay, and not from an advisory.",
};

const says = ({ reasons }: SinkResult, code: string): boolean => reasons.some((reason) => reason.code === code);
const isMissing = (result: SinkResult): boolean => result.outcome === "no_analysis" && says(result, "not-located");

class Questions {
  private readonly wholes = new Map<InstalledPackage, SinkResult>();
  private readonly functions = new Map<InstalledPackage, Map<string, SinkResult>>();
  private readonly bySource: Map<string, InstalledPackage[]>;

  constructor(private readonly subject: Subject) {
    this.bySource = Map.groupBy(subject.packages, sourceKey);
  }

  whole(installed: InstalledPackage): SinkResult {
    return this.wholes.getOrInsertComputed(installed, () => this.subject.answerPackage(installed));
  }

  /**
   * One source gives several packages, and a function may lie in any. A package in which it is not found has the answer
   * of those that hold it only if none of its own code runs: a stripped program may have a copy that nothing names.
   */
  about(installed: InstalledPackage, named: NamedFunction): SinkResult[] {
    const own = this.ask(installed, named);
    if (!isMissing(own) || !installed.source) return [own];
    if (!this.whole(installed).reasons.every(({ code }) => code === "not-only-libraries")) return [own];
    // The proof for a package that is never loaded does not say that the function lies there.
    const held = (this.bySource.get(sourceKey(installed)) ?? [])
      .filter((sibling) => !suppresses(this.whole(sibling).outcome))
      .map((sibling) => this.ask(sibling, named))
      .filter((result) => !isMissing(result));
    return held.length > 0 ? held : [own];
  }

  private ask(installed: InstalledPackage, named: NamedFunction): SinkResult {
    return this.functions
      .getOrInsertComputed(installed, () => new Map())
      .getOrInsertComputed(JSON.stringify([named.importPath, named.name, named.namedBy]), () =>
        this.subject.answerFunction(installed, named),
      );
  }
}

const sourceKey = ({ ecosystem, source }: InstalledPackage): string =>
  JSON.stringify([ecosystem, source?.name, source?.version]);

function notHeld({ name, version }: Component, namesakes: readonly InstalledPackage[], unlisted: Reason[]): Reason[] {
  const others = [...new Set(namesakes.map((each) => each.version))];
  const has =
    others.length > 0 ? `, which has ${others.map((each) => each || "an unknown version").join(" and ")}` : "";
  return [{ code: "not-in-target", message: `${name} ${version} was not found in the target${has}` }, ...unlisted];
}

function versionDoubts({ isReported, advice, component: { name, version } }: Suspect): Reason[] {
  if (isReported || advice.some(({ applies }) => applies)) return [];
  const message = version
    ? `the advisory's ranges do not say whether they hold ${name} ${version}`
    : `the version of ${name} is not known`;
  return [{ code: "version-undecided", message }];
}

/** With no record for any of the target's ecosystems, having no findings says nothing. */
function unmatchedFeed({ packages }: Subject, { feed, scans }: Knowledge): Reason[] {
  const held = new Set(
    packages.flatMap(({ ecosystem, isBeside }) => (isBeside ? [] : (ecosystemNamed(ecosystem) ?? []))),
  );
  if (scans.length > 0 || held.size === 0 || feed.entries.some(({ ecosystem }) => held.has(ecosystem))) return [];
  const names = Array.from(held, ({ name }) => name).sort();
  return [
    {
      code: "other-ecosystem",
      message: `the advisories have no record for ${names.join(" or ")}, so none could match`,
    },
  ];
}

export function observe(subject: Subject, knowledge: Knowledge): Observations {
  const questions = new Questions(subject);
  const overlay = Map.groupBy(knowledge.overlay, ({ id }) => id.toUpperCase());
  const byName = Map.groupBy(subject.packages, ({ name }) => name);
  const unused = new Set<OverlayEntry>(knowledge.overlay);
  const results = new Map<string, SinkResult>();
  const retain = (result: SinkResult) => {
    results.set(traceDigest(result.trace), result);
    return traceDigest(result.trace);
  };

  const cases = findSuspects(subject.packages, knowledge).map((suspect): Case => {
    const { component, ids, summary, score } = suspect;
    const { name, version, purls, copies } = component;
    const own = ids.flatMap((id) => overlay.get(id.toUpperCase()) ?? []).filter((entry) => isAbout(entry, suspect));
    for (const entry of own) unused.delete(entry);
    const functions = vulnerableFunctions(suspect, own);
    const wholes = copies.map((copy) => questions.whole(copy));
    const isByFunction = functions.length > 0 && !wholes.every(({ outcome }) => suppresses(outcome));
    const answers = isByFunction
      ? copies.flatMap((copy) => functions.flatMap((named) => questions.about(copy, named)))
      : wholes;
    const id = preferredId(ids);
    return {
      vulnerability: { id, aliases: ids.filter((each) => each !== id), summary, score },
      package: { name, version, purls },
      level: isByFunction ? "function" : "package",
      traces: [...new Set(answers.map(retain))].sort(),
      obstacles: copies.length > 0 ? [] : notHeld(component, byName.get(name) ?? [], subject.unlisted),
      doubts: versionDoubts(suspect),
      assumptions: isByFunction ? [NAMED_FUNCTIONS, ...(own.length > 0 ? [OVERLAY] : [])] : [],
    };
  });

  const { target, warnings } = productOf(subject.product, knowledge.scans);
  const stray = Array.from(unused, ({ id, package: name }) => ({
    code: "overlay-unused",
    message: `the overlay names ${id}${name ? ` in ${name}` : ""}, which is not among the findings`,
  }));
  return {
    schema: OBSERVATIONS_SCHEMA,
    target,
    entries: subject.entries,
    packages: subject.packages.filter(({ isBeside }) => !isBeside).length,
    blindSpots: subject.blindSpots,
    warnings: [...warnings, ...unmatchedFeed(subject, knowledge), ...stray],
    inputs: knowledge.digests,
    unlisted: subject.unlisted,
    cases,
    results: [...results.keys()].sort().flatMap((digest) => results.get(digest) ?? []),
  };
}
