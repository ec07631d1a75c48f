/** A family's packs, joined and compiled. The first pack to state a single value decides it. */
import { type FactPack, MAX_PROBES } from "../../facts/families.ts";
import { pathPattern } from "../../facts/paths.ts";

type Item<Key extends "operations" | "sanitisers" | "guards"> = NonNullable<FactPack[Key]>[number];

export interface Condition {
  arguments: string[];
  matches: RegExp | undefined;
}

const expression = (source: string | undefined): RegExp | undefined =>
  source === undefined ? undefined : new RegExp(source);

const condition = (written: Item<"operations">["when"]): Condition | undefined =>
  written && { arguments: written.arguments, matches: expression(written.matches) };

const operationRule = (rule: Item<"operations">) => ({
  ...rule,
  calls: pathPattern(rule.calls ?? []),
  assigns: rule.assigns && pathPattern(rule.assigns),
  /** The names in its patterns, as a quick test of what could fit them. */
  words: rule.calls?.flatMap((pattern) => pattern.match(/[\w$]+/g) ?? []) ?? [],
  when: condition(rule.when),
  unless: condition(rule.unless),
  text: expression(rule.text),
  objectsFrom: expression(rule.objectsFrom),
  unsureBeside: expression(rule.unsureBeside),
});
export type OperationRule = ReturnType<typeof operationRule>;

const ANY_PROBE: NonNullable<FactPack["probes"]> = [{ text: "a'\"<$(../;\n" }];

function joinPacks(packs: readonly FactPack[]) {
  const first = <Key extends keyof FactPack>(key: Key) => packs.find((pack) => pack[key] !== undefined)?.[key];
  const { family: name, authority } = packs[0] as FactPack;
  const written = packs.flatMap((pack) => pack.probes ?? []).slice(0, MAX_PROBES);
  const routeGuards = packs.flatMap(({ routes }) => routes?.guards ?? []);
  return {
    name,
    authority,
    operations: packs.flatMap((pack) => pack.operations ?? []).map(operationRule),
    inputs: first("inputs") ?? { "request-input": "any" },
    meantWhole: expression(first("meantWhole")),
    unsureInputs: expression(first("unsureInputs")),
    trustsLocations: first("trustsLocations") ?? false,
    /** Without a list, only letters and digits are taken to be harmless. */
    special: first("special") ?? " \t\r\n!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~",
    probes: (written.length > 0 ? written : ANY_PROBE).map((probe) => ({
      ...probe,
      before: expression(probe.before),
    })),
    dangerous: expression(first("dangerous")),
    anywhere: first("anywhere") ?? false,
    safeAfter: expression(first("safeAfter")),
    wordSuffices: expression(first("wordSuffices")),
    decidingMembers: packs
      .flatMap((pack) => pack.decidingMembers ?? [])
      .map((rule) => ({ ...rule, calls: pathPattern(rule.calls) })),
    sanitisers: packs
      .flatMap((pack) => pack.sanitisers ?? [])
      .map((rule) => ({
        ...rule,
        calls: pathPattern(rule.calls),
        when: condition(rule.when),
        onlyAfter: expression(rule.onlyAfter),
        stops: expression(rule.stops),
        unlessBefore: expression(rule.unlessBefore),
        unlessAfter: expression(rule.unlessAfter),
      })),
    guards: packs
      .flatMap((pack) => pack.guards ?? [])
      .map((rule) => ({
        ...rule,
        calls: pathPattern(rule.calls),
        madeBy: rule.madeBy && pathPattern(rule.madeBy),
        when: condition(rule.when),
      })),
    routes: first("routes") && {
      guards: new RegExp(routeGuards.join("|") || "(?!)", "i"),
      policy: packs
        .flatMap(({ routes }) => routes?.policy ?? [])
        .map(({ routes, requires }) => ({ routes: new RegExp(routes), requires: new RegExp(requires) })),
    },
  };
}

export type Family = ReturnType<typeof joinPacks>;

/** One bit for each of a family's probes that fits. */
export const probesWhere = ({ probes }: Family, fits: (probe: Family["probes"][number]) => boolean): number =>
  probes.reduce((bits, probe, bit) => (fits(probe) ? bits | (1 << bit) : bits), 0);

export const familiesOf = (packs: readonly FactPack[]): Family[] =>
  [...Map.groupBy(packs, ({ family }) => family).values()].map(joinPacks).sort((a, b) => (a.name < b.name ? -1 : 1));
