/** SARIF 2.1.0, as far as Assay writes it. */
import { z } from "zod";
import { formatDocument } from "../evidence/document.ts";
import { printable } from "../printable.ts";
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
export type Location = z.infer<typeof Location>;

const ThreadFlow = z.object({ locations: z.array(z.object({ location: Location })).min(1) });
export type ThreadFlow = z.infer<typeof ThreadFlow>;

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
export type Result = z.infer<typeof Result>;

const Rule = z.object({ id: z.string(), shortDescription: Message, properties: Properties });
const Notification = z.object({ level: Level, message: Message, locations: z.array(Location).optional() });
export type Notification = z.infer<typeof Notification>;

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
export const message = (text: string) => ({ text: printable(text).replace(/[{}]/g, "$&$&").replaceAll("](", "] (") });

export function location(file: string, line?: number, note?: string): Location {
  const uri = file.toWellFormed().split("/").map(encodeURIComponent).join("/");
  const region = line === undefined ? undefined : { startLine: line };
  return {
    physicalLocation: { artifactLocation: { uri, uriBaseId: ROOT }, region },
    message: note === undefined ? undefined : message(note),
  };
}

interface Contents extends Pick<z.infer<typeof Run>, "results" | "properties"> {
  rules: z.infer<typeof Rule>[];
  isSuccessful: boolean;
  notifications: Notification[];
  /** What locations are relative to. */
  root: string;
}

export function formatLog({ rules, isSuccessful, notifications, root, results, properties }: Contents): string {
  const run = {
    tool: { driver: { name: "Assay", version: VERSION, rules } },
    invocations: [{ executionSuccessful: isSuccessful, toolExecutionNotifications: notifications }],
    originalUriBaseIds: { [ROOT]: { description: message(root) } },
    results,
    properties,
  };
  return formatDocument(Log, { $schema: SCHEMA_URI, version: "2.1.0", runs: [run] });
}
