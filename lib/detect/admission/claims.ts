/** What a manifest claims, and whether its population could show it. Decided from counts, without any label. */
import { AssayError } from "../../error.ts";
import type { Case, Label } from "./cases.ts";
import type { Analysis } from "./documents.ts";
import { type Composition, type Draft, languageOf, type Manifest, type PairCriterion } from "./manifest.ts";
import { refusal } from "./refusal.ts";

type Claims = Manifest["claims"];
type Stratum = Omit<Composition[number], "pairs">;

export const claimedFamilies = ({ families, byRevert = [] }: Claims): string[] => [...families, ...byRevert];

export function isClaimed(claims: Claims, { family, language }: Stratum): boolean {
  return claimedFamilies(claims).includes(family) && claims.languages.some((one) => one === language);
}

export function isCounted(claims: Claims, criterion: PairCriterion, stratum: Stratum): boolean {
  const { families = claims.families, languages = claims.languages } = criterion;
  return isClaimed(claims, stratum) && isClaimed({ families, languages }, stratum);
}

export function compositionOf(population: readonly Case[], labels: readonly Label[]): Composition {
  const pairs = new Set(population.filter(({ kind }) => kind === "pair").map(({ id }) => id));
  const strata = labels
    .filter(({ id }) => pairs.has(id))
    .map(({ family, file }) => ({ family, language: languageOf(file) }));
  return [...Map.groupBy(strata, ({ family, language }) => `${family} ${language}`)]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .flatMap(([, members]) => members.slice(0, 1).map((first) => ({ ...first, pairs: members.length })));
}

const repeated = (names: readonly string[]): string[] => names.filter((name, at) => names.indexOf(name) < at);

/** Refuses claims and criteria that contradict each other, or the families that have a fact pack. */
export function checkClaims({ claims, criteria, fitted = [] }: Draft, known: readonly string[]): void {
  const claimed = claimedFamilies(claims);
  const problems = [
    ...(claimed.length === 0 ? ["no family is claimed"] : []),
    ...[claimed, criteria.pairs.map(({ name }) => name), fitted.map(({ name }) => name)]
      .flatMap(repeated)
      .map((name) => `${name} is named twice`),
    ...claimed.filter((family) => !known.includes(family)).map((family) => `no fact pack knows ${family}`),
    ...criteria.pairs.flatMap(({ name, families = claims.families, languages = [] }) => {
      const unclaimed = [
        ...families.filter((family) => !claimed.includes(family)),
        ...languages.filter((language) => !claims.languages.includes(language)),
      ];
      const isMixed = new Set(families.map((family) => claims.families.includes(family))).size > 1;
      if (unclaimed.length > 0) return [`the criterion ${name} counts ${unclaimed.join(", ")}, which is not claimed`];
      return isMixed ? [`the criterion ${name} mixes families that are scored by revert with others`] : [];
    }),
  ];
  if (problems.length === 0) return;
  throw new AssayError("bad-claims", {
    message: `the manifest's claims do not hold together: ${problems.join("; ")}`,
    hint: `Correct its claims and criteria. The families with a pack are ${known.join(", ")}.`,
  });
}

type Terms = Pick<Manifest, "claims" | "criteria" | "frozen">;

const needs = (what: string, needed: number, present: number): string[] =>
  present >= needed ? [] : [`${what}: needs ${needed}, has ${present}`];

const pairsIn = (composition: Composition, holds: (stratum: Stratum) => boolean): number =>
  composition.filter(holds).reduce((sum, { pairs }) => sum + pairs, 0);

function refuseAny(problems: readonly string[]): void {
  if (problems.length === 0) return;
  throw refusal("admission-infeasible", `the population cannot meet the criteria: ${problems.join("; ")}`);
}

/** Each criterion has enough cases, and each claimed family and language has a pair that a criterion counts. */
export function requireCounts({ claims, criteria, frozen: { composition } }: Terms, population: readonly Case[]): void {
  const judged = composition.filter((one) => criteria.pairs.some((criterion) => isCounted(claims, criterion, one)));
  const listed = population.filter(({ kind }) => kind === "pair").length;
  const stated = pairsIn(composition, () => true);
  refuseAny([
    ...(listed === stated ? [] : [`its composition counts ${stated} pairs, and it lists ${listed}`]),
    ...needs("ordinary commits", criteria.falseAlarms.minCommits, population.length - listed),
    ...criteria.pairs.flatMap((criterion) => {
      const present = pairsIn(composition, (one) => isCounted(claims, criterion, one));
      return needs(`pairs for the criterion ${criterion.name}`, criterion.minPairs, present);
    }),
    ...[...claimedFamilies(claims), ...claims.languages].flatMap((name) => {
      const present = pairsIn(judged, ({ family, language }) => family === name || language === name);
      return needs(`${name} pairs that a criterion counts`, 1, present);
    }),
  ]);
}

/** `present` has, for each pair, the languages of the files in its vulnerable commit. */
export function requireLanguages({ claims, frozen }: Terms, present: readonly ReadonlySet<string>[]): void {
  refuseAny(
    claims.languages.flatMap((language) => {
      const stated = pairsIn(frozen.composition, (one) => one.language === language);
      return needs(
        `vulnerable commits that hold ${language}`,
        stated,
        present.filter((one) => one.has(language)).length,
      );
    }),
  );
}

export const isInScope = ({ step, result }: Analysis): boolean =>
  step === "commit" && result.status === "analysed" && result.timing.complexity.filesInScope > 0;

/** Only the analysis shows this, but it needs no label. */
export function requireInScope({ criteria: { falseAlarms } }: Terms, analyses: readonly Analysis[]): void {
  refuseAny(
    needs("ordinary commits with files in scope", falseAlarms.minInScope ?? 0, analyses.filter(isInScope).length),
  );
}
