/**
 * A detection as SARIF 2.1.0. A claim is a `fail` with its code flow, an undecided operation is `open` (3.27.9), and an
 * unread file is a notification. Discharged operations are left out, since some viewers show every result as an alert.
 */
import { z } from "zod";
import type { Operation, TraceReport } from "../detect/documents.ts";
import { failuresOf, isClaim } from "../detect/summary.ts";
import { digestJson } from "../evidence/digest.ts";
import { formatDocument } from "../evidence/document.ts";
import { VERSION } from "../version.ts";

const SCHEMA_URI = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const ROOT = "SRCROOT";

const Message = z.object({ text: z.string() });
const Level = z.enum(["none", "warning", "error"]);
const Properties = z.record(z.string(), z.unknown());

const Location = z.object({
  physicalLocation: z.object({
    artifactLocation: z.object({ uri: z.string(), uriBaseId: z.literal(ROOT) }),
    region: z.object({ startLine: z.int().positive() }).optional(),
  }),
  message: Message.optional(),
});

const ThreadFlow = z.object({ locations: z.array(z.object({ location: Location })).min(1) });

const Result = z.object({
  ruleId: z.string(),
  ruleIndex: z.int().nonnegative(),
  kind: z.enum(["fail", "open"]),
  level: Level,
  message: Message,
  locations: z.array(Location),
  relatedLocations: z.array(Location).optional(),
  codeFlows: z.array(z.object({ threadFlows: z.array(ThreadFlow) })).optional(),
  partialFingerprints: z.record(z.string(), z.string()),
  properties: Properties,
});

const Rule = z.object({ id: z.string(), shortDescription: Message, properties: Properties });
const Notification = z.object({ level: Level, message: Message, locations: z.array(Location).optional() });

const Run = z.object({
  tool: z.object({ driver: z.object({ name: z.string(), version: z.string(), rules: z.array(Rule) }) }),
  invocations: z.array(
    z.object({ executionSuccessful: z.boolean(), toolExecutionNotifications: z.array(Notification) }),
  ),
  originalUriBaseIds: z.record(z.string(), z.object({ description: Message })),
  results: z.array(Result),
  properties: Properties,
});

const Log = z.object({ $schema: z.literal(SCHEMA_URI), version: z.literal("2.1.0"), runs: z.array(Run) });

/** Braces would be placeholders (3.11.5), and a bracket before a parenthesis would end a link (3.11.6). */
const message = (text: string) => ({ text: text.replace(/[{}]/g, "$&$&").replaceAll("](", "] (") });

function location(file: string, line?: number, note?: string): z.infer<typeof Location> {
  const uri = file.split("/").map(encodeURIComponent).join("/");
  const region = line === undefined ? undefined : { startLine: line };
  return {
    physicalLocation: { artifactLocation: { uri, uriBaseId: ROOT }, region },
    message: note === undefined ? undefined : message(note),
  };
}

function flowOf({ file, line, trace }: Operation): z.infer<typeof ThreadFlow> | undefined {
  const steps = trace.hops.flatMap((hop) => ("file" in hop ? { ...hop, note: `${hop.via} in ${hop.function}` } : []));
  const last = steps.at(-1);
  if (!last) return undefined;
  const end = last.file === file && last.line === line ? [] : [{ file, line, note: trace.operation.resource }];
  return { locations: [...steps, ...end].map((step) => ({ location: location(step.file, step.line, step.note) })) };
}

function resultOf(operation: Operation, ruleIndex: number): z.infer<typeof Result> {
  const { family, file, line, judgment, verdict, reasons, change, trace, source, demonstrations, opinions } = operation;
  const { resource } = trace.operation;
  const isFailure = isClaim(operation);
  const state = isFailure ? "unguarded against" : "undecided for";
  const headline = `${resource} in ${operation.function} is ${state} ${family}`;
  const flow = flowOf(operation);
  const text = source.find((each) => each.file === file && each.line === line)?.text ?? "";
  return {
    ruleId: family,
    ruleIndex,
    kind: isFailure ? "fail" : "open",
    level: verdict === "blocking" ? "error" : isFailure ? "warning" : "none",
    message: message(`${[headline, ...reasons.map((reason) => reason.message)].join("; ")}.`),
    locations: [location(file, line)],
    relatedLocations: change && [location(change.file, change.line, "The change that it is tied to.")],
    codeFlows: flow && [{ threadFlows: [flow] }],
    partialFingerprints: { "assayOperation/v1": digestJson([family, file, operation.function, resource, text]) },
    properties: { judgment, verdict, reasons, witnesses: trace.witnesses, demonstrations, opinions },
  };
}

export function renderSarif(report: TraceReport): string {
  const { operations, coverage, packs, revisions, digests } = report;
  const rules = [...Map.groupBy(packs, ({ family }) => family)].map(([id, own]) => ({
    id,
    shortDescription: message(own[0]?.title ?? id),
    properties: {
      tags: ["security", ...new Set(own.map(({ cwe }) => `external/cwe/${cwe.toLowerCase()}`))],
      packs: own.map(({ digest, reviewed }) => ({ digest, reviewed })),
    },
  }));
  const failures = failuresOf(report);
  const notifications: z.infer<typeof Notification>[] = [
    ...failures.map((each) => ({ level: "error" as const, message: message(`${each.subject}: ${each.message}.`) })),
    ...coverage.unread.map(({ file, reason }) => ({
      level: "warning" as const,
      message: message(`Not checked: ${file} ${reason.message}.`),
      locations: [location(file)],
    })),
  ];
  const ruleOf = ({ family }: Operation): number => rules.findIndex(({ id }) => id === family);
  const run = {
    tool: { driver: { name: "Assay", version: VERSION, rules } },
    invocations: [{ executionSuccessful: failures.length === 0, toolExecutionNotifications: notifications }],
    originalUriBaseIds: { [ROOT]: { description: message("The top of the repository.") } },
    results: operations.filter(({ verdict }) => verdict !== "clear").map((each) => resultOf(each, ruleOf(each))),
    properties: { revisions, digests },
  };
  return formatDocument(Log, { $schema: SCHEMA_URI, version: "2.1.0", runs: [run] });
}
