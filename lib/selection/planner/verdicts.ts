/** From the dependency graph to each unit's trace: the path to a change, or the assumptions on which there is none. */
import { Strength } from "../../graph/solver.ts";
import { type AffectedTrace, type Hop, TRACE_SCHEMA } from "../../trace/trace.ts";
import type { Assumption, Reason } from "../../trace/vocabulary.ts";
import type { Plan } from "../plan.ts";
import { type PathStep, Steps } from "./dependencies.ts";
import type { Survey, Unit } from "./survey.ts";

const TARGETS = ["complete", "incomplete", "incomplete", "unresolved"] as const;

const ASSUMPTIONS: Assumption[] = [
  {
    code: "passes-at-base",
    message: "The unit passes at the base, with the same toolchain, command, environment and installed packages.",
  },
  {
    code: "independent-units",
    message: "No unit depends on what another does, or on files that git ignores and that it does not name.",
  },
  {
    code: "platform-boundary",
    message: "The standard library, the runner and its plug-ins read only what code and settings name.",
  },
  {
    code: "paths-stay-within",
    message:
      "A computed part of a path does not climb out of the folder before it, unless the unit's code holds a `..`.",
  },
];

const BUILT: Assumption = {
  code: "built-from-workspace",
  message: "A workspace's untracked entry is built from that workspace's files and what they import.",
};

function traceOf(
  survey: Survey,
  { steps, end }: { steps: PathStep[]; end: string },
): Pick<AffectedTrace, "judgment" | "entry" | "hops" | "reasons" | "witnesses"> {
  const places = [...steps, { name: end, file: end, line: 1 }];
  const hops = places.map(({ name, file, line }, at): Hop => {
    const { name: via = "entry", strength = Strength.exact } = steps[at - 1]?.step ?? {};
    return { function: survey.show(name), file: survey.show(file), line, target: TARGETS[strength], via };
  });
  const reasons = steps.flatMap(({ step, reason, name }, at): Reason[] => {
    if (step.strength === Strength.exact) return [];
    return [reason ?? { code: step.name, message: `${survey.show(name)} may depend on ${hops[at + 1]?.function}` }];
  });
  // A test and its own file, or a package and its folder, are one hop.
  const distinct = hops.filter(
    (hop, at) => at === hops.length - 1 || hops[at + 1]?.via !== "source" || hop.function !== hops[at + 1]?.function,
  );
  const shown = distinct.map((hop) => ({ ...hop, ...arrival(hops, hop) }));
  const [first] = shown as [Hop & { file: string; line: number }];
  return {
    judgment: reasons.length === 0 ? "unguarded" : "indeterminate",
    entry: { kind: "test", function: first.function, file: first.file, line: first.line },
    hops: shown,
    reasons,
    witnesses: [{ kind: "path", provenance: "static-analysis", relation: reasons.length === 0 ? "must" : "may" }],
  };
}

/** How a hop was come to: by the step into the first of the hops that it stands for. */
function arrival(hops: readonly Hop[], hop: Hop): Pick<Hop, "via" | "target"> {
  const before = hops[hops.indexOf(hop) - 1];
  return hop.via === "source" && before?.function === hop.function
    ? arrival(hops, before)
    : { via: hop.via, target: hop.target };
}

export function verdicts(
  survey: Survey,
  digests: AffectedTrace["digests"],
): Pick<Plan, "scope" | "reasons" | "selected" | "skipped" | "compile"> {
  const { graph, reasons, declared } = survey;
  const isFull = reasons.length > 0;
  const all = graph.search();
  const imports = graph.search((step) => step === Steps.import || step === Steps.source);
  const own = [...declared].map(([who, paths]) => ({
    code: "declared-reads",
    message: `Of the repository, ${who} reads only ${paths.filter(Boolean).join(", ") || "nothing"} beyond what it names.`,
  }));
  const envelope = (
    { unit, language }: Unit,
    rest: Pick<AffectedTrace, "judgment" | "reasons"> & Partial<AffectedTrace>,
  ) => {
    const operation = { kind: "test", resource: unit, authority: "process" } as const;
    const trace: AffectedTrace = {
      schema: TRACE_SCHEMA,
      job: "affected",
      entry: null,
      hops: [],
      witnesses: [],
      guards: [],
      operation,
      digests,
      ...rest,
    };
    return { unit, language, trace };
  };
  const byName = (a: Unit, b: Unit): number => (a.unit < b.unit ? -1 : 1);
  const units = survey.units.toSorted(byName);
  return {
    scope: isFull ? "full" : "narrowed",
    reasons,
    selected: units
      .filter(({ node }) => isFull || all.reaches(node))
      .map((unit) => ({
        ...envelope(
          unit,
          all.reaches(unit.node) ? traceOf(survey, all.path(unit.node)) : { judgment: "indeterminate", reasons },
        ),
        imported: imports.reaches(unit.node),
      })),
    skipped: units
      .filter(({ node }) => !isFull && !all.reaches(node))
      .map((unit) =>
        envelope(unit, {
          judgment: "discharged",
          reasons: [
            {
              code: "no-changed-dependency",
              message: "nothing that it imports, embeds, reads, starts or is set up by has changed",
            },
          ],
          assumptions: [...ASSUMPTIONS, ...(unit.language === "js" ? [BUILT] : []), ...own],
        }),
      ),
    compile: survey.untested
      .filter(({ node }) => isFull || all.reaches(node))
      .toSorted(byName)
      .map(({ unit }) => unit),
  };
}
