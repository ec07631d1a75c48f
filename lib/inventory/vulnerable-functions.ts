/** The functions that an OSV record names for one package: Go's `imports`, and RustSec's `affects.functions`. */
import { z } from "zod";
import { listOf } from "./export.ts";
import type { Affected } from "./osv.ts";

export interface VulnerableFunction {
  /** With `importPath`, `*` is the whole of that Go package. */
  name: string;
  importPath?: string;
  /** Its Go package was worked out from free text, so that failing to find it proves nothing. */
  isGuessed?: boolean;
}

const Name = z.string().trim().min(1);

const Specific = z.object({
  imports: listOf(z.object({ path: Name, symbols: listOf(Name) })),
  affects: z.object({ functions: listOf(Name) }).nullish(),
});

/** Takes `golang.org/x/net/html:Parse`, `golang.org/x/net/html.Parse`, or a name in the module's top package. */
export function goFunction(module: string, written: string): VulnerableFunction {
  const text = written.replace(/\(\*?([^()]*)\)/, "$1").replace("::", ":");
  const colon = text.indexOf(":");
  // The last part of a module's path may itself hold a dot.
  const dot = text.indexOf(".", Math.max(text.lastIndexOf("/"), text.startsWith(module) ? module.length : 0));
  const isQualified = text.includes("/") || text.startsWith(`${module}.`) || module === "stdlib";
  const cut = colon >= 0 ? colon : isQualified ? dot : -1;
  return { importPath: cut < 0 ? module : text.slice(0, cut), name: text.slice(cut + 1), isGuessed: true };
}

/** Empty when it names none, or when a list cannot be read: a part of one would prove too much. */
export function functionsOf(affected: Affected): VulnerableFunction[] {
  const { ecosystem, name: module = "" } = affected.package ?? {};
  const lists = [affected.ecosystem_specific, affected.database_specific].map(
    (specific) => Specific.safeParse(specific ?? {}).data,
  );
  if (!lists.every((list) => list !== undefined)) return [];
  return lists.flatMap(({ imports, affects }) => [
    ...imports.flatMap(({ path, symbols }) =>
      (symbols.length > 0 ? symbols : ["*"]).map((name) => ({ name, importPath: path })),
    ),
    ...(affects?.functions ?? []).map((name) => (ecosystem === "Go" ? goFunction(module, name) : { name })),
  ]);
}
