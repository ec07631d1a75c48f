/** Which scanners run, and how: the adapters by their names, and whatever `--config` describes. */
import { dirname, resolve } from "node:path";
import { z } from "zod";
import { AssayError } from "../error.ts";
import { parseDocument } from "../evidence/document.ts";
import { SBOM_FORMATS } from "../inventory/component.ts";
import { VEX_FORMATS } from "../inventory/vex.ts";
import { ADAPTER_NAMES, type Request } from "./request.ts";

const Text = z.string().min(1);
const Texts = z.array(Text).default([]);

const Entry = z
  .strictObject({
    name: z.string().regex(/^[A-Za-z0-9][\w.+-]{0,63}$/, "use up to 64 letters, digits and . _ + -"),
    description: z.string().optional(),
    /** By default the name, when that is an adapter's. With `command`, it still builds the database and reads the output. */
    adapter: z.enum(ADAPTER_NAMES).optional(),
    program: Text.optional(),
    args: z.array(z.string()).default([]),
    command: z.tuple([Text], z.string(), { error: 'expected a list, such as ["./scan", "{sbom}"]' }).optional(),
    database: Text.optional(),
    formats: z.array(z.enum(SBOM_FORMATS)).optional(),
    vex: z.array(z.enum(VEX_FORMATS)).optional(),
    exits: z.array(z.int()).optional(),
    timeout: z.number().positive().max(86_400).default(300),
    read: Texts,
    write: Texts,
    run: Texts,
    env: Texts,
  })
  .transform((entry) => ({
    ...entry,
    adapter: entry.adapter ?? (entry.command ? undefined : ADAPTER_NAMES.find((name) => name === entry.name)),
  }))
  .refine(({ adapter, command }) => adapter || command, "give a command or an adapter")
  .refine(({ command }) => command?.some((word) => word.includes("{sbom}")) ?? true, "the command must name {sbom}");

export const Config = z.strictObject({
  schema: z.literal("assay.scanners/v1").optional(),
  scanners: z
    .array(Entry)
    .min(1)
    .refine(
      (entries) => new Set(entries.map(({ name }) => name.toLowerCase())).size === entries.length,
      "two scanners share a name",
    ),
});

/** Relative paths start in `folder`, but for `database`, which is absolute. */
export type ScannerSettings = z.output<typeof Entry> & { folder: string };

/** Those named; or else those configured; or else the reference. */
export function chooseScanners(folder: string, request: Request, config: Uint8Array | undefined): ScannerSettings[] {
  const home = request.config === undefined ? folder : dirname(resolve(folder, request.config));
  const configured = config ? parseDocument(Config, config, { name: request.config ?? "" }).scanners : [];
  const known = [...configured, ...ADAPTER_NAMES.map((name) => Entry.parse({ name }))];
  const names = new Set(
    [request.scanners, configured.map(({ name }) => name)].find(({ length }) => length > 0) ?? ["reference"],
  );
  const unused = Object.keys(request.databases).find((name) => !names.has(name));
  if (unused !== undefined)
    throw new AssayError("unknown-scanner", {
      message: `--database names ${unused}, which is not among the scanners that run`,
      hint: "Add it with --scanner.",
    });
  return [...names].map((name) => {
    const entry = known.find((each) => each.name === name);
    if (!entry) {
      throw new AssayError("unknown-scanner", {
        message: `no scanner is named ${name}`,
        hint: `Choose from ${[...new Set(known.map((each) => each.name))].join(", ")}, or describe it in --config.`,
      });
    }
    const given = Object.hasOwn(request.databases, name) ? request.databases[name] : undefined;
    return {
      ...entry,
      folder: home,
      database: given === undefined ? entry.database && resolve(home, entry.database) : resolve(folder, given),
    };
  });
}
