/**
 * The selector: checks a plan against git and against itself, and turns it into lists of units.
 * It shares no analysis with the planner, so it catches a stale, malformed or self-contradicting plan, and cannot
 * catch a dependency that the planner overlooked. Only a campaign measures that. No text of a plan is ever executed.
 */
import { join, posix, relative, sep } from "node:path";
import { z } from "zod";
import { AssayError } from "../error.ts";
import { Digest, digestBytes } from "../evidence/digest.ts";
import { parseDocument } from "../evidence/document.ts";
import type { FileView } from "../file-view.ts";
import { findCheckout, openRepository } from "../host/git.ts";
import type { Host } from "../host/host.ts";
import { realPath } from "../host/paths.ts";
import { printable } from "../printable.ts";
import { Plan } from "./plan.ts";

const SELECTION_SCHEMA = "assay.selection/v1";

const Unit = Plan.shape.skipped.element.pick({ unit: true, language: true });
type Unit = z.infer<typeof Unit>;

export const Selection = z.object({
  schema: z.literal(SELECTION_SCHEMA),
  /** The bytes that were audited. */
  plan: Digest,
  ...Plan.pick({ base: true, scope: true, reasons: true, compile: true }).shape,
  selected: z.array(Unit.extend({ imported: z.boolean() })),
  skipped: z.array(Unit),
});
export type Selection = z.infer<typeof Selection>;

interface Facts {
  base: string;
  changed: readonly string[];
  /** The root, as a path from the top of the repository. */
  prefix: string;
  exists(unit: Unit): boolean;
}

const SHOWN_OBJECTIONS = 5;

/** A plain path beneath the root, which no runner would read as a flag or, in Go, as a pattern. */
function isSafe({ unit, language }: Unit): boolean {
  if (language === "go" && unit === ".") return true;
  if (language === "go" ? !unit.startsWith("./") || unit.includes("...") : unit.startsWith("-")) return false;
  const names = (language === "go" ? unit.slice("./".length) : unit).split("/");
  return printable(unit) === unit && names.every((name) => !["", ".", ".."].includes(name));
}

function* objections(plan: Plan, { base, changed, prefix, exists }: Facts): Generator<string> {
  if (plan.base !== base) yield `it compares with ${plan.base}, not with ${base}`;
  const [stated, actual] = [new Set(plan.changed), new Set(changed)];
  for (const path of actual.difference(stated)) yield `it overlooks the change to ${path}`;
  for (const path of stated.difference(actual)) yield `it lists ${path}, which did not change`;
  if (plan.scope === "full" && plan.skipped.length > 0) yield "its scope is full, yet it skips units";

  const seen = new Set<string>();
  const compiled = plan.compile.map((unit): Unit => ({ unit, language: "go" }));
  for (const each of [...plan.selected, ...plan.skipped, ...compiled]) {
    if (!isSafe(each)) yield `${each.unit} is not safe as an argument`;
    else if (!exists(each)) yield `${each.unit} does not exist`;
    if (seen.has(each.unit)) yield `${each.unit} is listed twice`;
    seen.add(each.unit);
  }

  const packages = new Set(changed.filter((path) => path.endsWith(".go")).map((path) => posix.dirname(path)));
  for (const { unit, language, trace } of plan.skipped) {
    if (trace.judgment !== "discharged") yield `${unit} is skipped without a proof`;
    if (trace.operation.resource !== unit) yield `${unit} is skipped on a trace about ${trace.operation.resource}`;
    if ((language === "go" ? packages : actual).has(posix.join(prefix, unit))) yield `${unit} is skipped, yet changed`;
  }
}

function existsIn(files: FileView, root: string, { unit, language }: Unit): boolean {
  const kind = files.kind(join(root, unit));
  return language === "go" ? kind === "directory" : kind === "file" || kind === "link";
}

export async function select(host: Host, request: { root: string; base: string; plan: string }): Promise<Selection> {
  const root = realPath(request.root);
  const top = findCheckout(root)?.top;
  if (top === undefined) {
    throw new AssayError("not-a-checkout", { message: `${root} is not in a git checkout`, hint: "Check --root." });
  }
  const repository = openRepository(host, top);
  const base = (await repository.resolve(request.base))?.commit;
  if (base === undefined) {
    throw new AssayError("unknown-revision", {
      message: `${request.base} names no commit in ${top}`,
      hint: "Check --base, and fetch that commit if the clone is shallow.",
    });
  }
  const bytes = host.files.read(request.plan);
  const plan = parseDocument(Plan, bytes, { name: request.plan, fault: "instrument" });
  const { changed } = await repository.compareWith(base);
  const prefix = relative(top, root).replaceAll(sep, "/");
  const found = [...objections(plan, { base, changed, prefix, exists: (unit) => existsIn(host.files, root, unit) })];
  if (found.length > 0) {
    const more = found.length > SHOWN_OBJECTIONS ? ` (and ${found.length - SHOWN_OBJECTIONS} more)` : "";
    throw new AssayError("plan-refused", {
      message: `${request.plan} is refused: ${printable(found.slice(0, SHOWN_OBJECTIONS).join("; "))}${more}`,
      hint: "Plan again with `assay affected`, or run the full suite.",
      fault: "instrument",
    });
  }
  return Selection.parse({ ...plan, schema: SELECTION_SCHEMA, plan: digestBytes(bytes) });
}
