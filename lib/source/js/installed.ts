/**
 * Whether an installed package can reach files at all. Its scripts are searched, not parsed, for what they import
 * and for any means of reading, so a comment can raise a false alarm. A package that passes is safe to leave out.
 */
import { dirname } from "node:path";
import { JS_EFFECTS } from "../../facts/effects.ts";
import type { SourceTree } from "../tree.ts";
import { canonicalName } from "./evaluate.ts";
import { quotedSpecifiers } from "./parse.ts";
import type { Resolver } from "./resolver.ts";

const MEANS = [
  /(?<![\w$.])(?:require|import)\s*\(\s*(?!["'][^"'\n]*["']\s*[,)]|\))/,
  /(?<![\w$.])(?:Bun\.(?:file|spawn|\$|Glob)|Deno\.|process\.(?:binding|dlopen|chdir|getBuiltinModule))/,
  /(?<![\w$.])__require\(\s*["'](?:node:)?(?:fs|child_process)/,
];

export class InstalledPackages {
  private readonly harmless = new Set<string>();
  private readonly verdicts = new Map<string, string | undefined>();

  constructor(
    private readonly tree: SourceTree,
    private readonly resolver: Resolver,
  ) {}

  /** How the module, or one that it loads, can reach files. Undefined when none can. */
  meansOf(entry: string): string | undefined {
    return this.verdicts.getOrInsertComputed(entry, () => {
      const files = new Set([entry]);
      for (const file of files) {
        if (this.harmless.has(file) || /\.(json|css|d\.[cm]?ts)$/.test(file)) continue;
        if (!file.includes("/node_modules/") && file !== entry) return "loads code from outside the installed packages";
        const text = file.endsWith(".node") ? undefined : this.tree.text(file);
        if (text === undefined) return file.endsWith(".node") ? "has native code" : "could not be read";
        if (MEANS.some((each) => each.test(text))) return "loads or reads what it computes";
        for (const specifier of quotedSpecifiers(text)) {
          if (JS_EFFECTS.modules.has(canonicalName(specifier))) return `uses ${specifier}`;
          for (const each of this.resolver.resolve(specifier, dirname(file)).files) files.add(each);
        }
      }
      for (const file of files) this.harmless.add(file);
      return undefined;
    });
  }
}
