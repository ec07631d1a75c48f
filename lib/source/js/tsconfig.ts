/**
 * The path aliases of every `tsconfig*.json` and `jsconfig.json` at or above a folder, and the files that they
 * extend.
 */
import { dirname, join, resolve } from "node:path";
import { isRecord, type SourceTree } from "../tree.ts";
import { strings } from "./packages.ts";
import { type Probe, type Resolution, substitute } from "./resolution.ts";

export const TS_CONFIG = /^(tsconfig(\..+)?|jsconfig)\.json$/;

interface Settings {
  /** Every `compilerOptions` that was read. */
  options?: unknown[];
  /** It extends a file that is not there, as one that a framework generates may not be. */
  isPartial?: true;
  baseUrl?: string;
  paths?: { folder: string; entries: [string, string[]][] };
}

export class TsConfigs {
  private readonly byFolder = new Map<string, { settings: Settings[]; probes: Probe[] }>();

  constructor(
    private readonly tree: SourceTree,
    private readonly resolveBase: (specifier: string, folder: string) => Resolution,
  ) {}

  aliases(specifier: string, folder: string): string[] {
    if (/^[./]/.test(specifier)) return [];
    return this.at(folder).settings.flatMap(({ baseUrl, paths }) => [
      ...(paths?.entries ?? []).flatMap(([pattern, targets]) =>
        substitute(pattern, targets, specifier).map((target) => resolve(baseUrl ?? paths?.folder ?? "", target)),
      ),
      ...(baseUrl === undefined ? [] : [resolve(baseUrl, specifier)]),
    ]);
  }

  /** Whether there may be further aliases than were read. */
  isPartial(folder: string): boolean {
    return this.at(folder).settings.some(({ isPartial }) => isPartial);
  }

  /** The `compilerOptions` of the files in this very folder, and of those that they extend. */
  options(folder: string): unknown[] {
    const own = [...this.tree.names(folder)].filter((name) => TS_CONFIG.test(name));
    return own.flatMap((name) => this.read(join(folder, name), []).options ?? []);
  }

  /** Where the settings of this very folder look for what they extend. */
  extended(folder: string): Probe[] {
    return this.at(folder).probes;
  }

  private at(folder: string): { settings: Settings[]; probes: Probe[] } {
    return this.byFolder.getOrInsertComputed(folder, () => {
      const probes: Probe[] = [];
      const own = [...this.tree.names(folder)]
        .filter((name) => TS_CONFIG.test(name))
        .map((name) => this.read(join(folder, name), probes));
      const above =
        dirname(folder) === folder || folder.endsWith("/node_modules") ? [] : this.at(dirname(folder)).settings;
      return {
        settings: [...own.filter(({ baseUrl, paths, isPartial }) => baseUrl || paths || isPartial), ...above],
        probes,
      };
    });
  }

  /** `home` is the folder of the file that is in force, and `known` what that has extended so far. */
  private read(file: string, probes: Probe[], home = dirname(file), known = new Map<string, Settings>()): Settings {
    const earlier = known.get(file);
    if (earlier) return earlier;
    // A file that extends itself adds nothing to itself.
    known.set(file, {});
    const { extends: bases, compilerOptions } = this.tree.settings(file) ?? {};
    const folder = dirname(file);
    const settings: Settings = {};
    for (const base of [bases].flat().filter((each) => typeof each === "string")) {
      const resolution = this.resolveBase(base, folder);
      probes.push(...resolution.probes);
      if (resolution.files.length === 0) settings.isPartial = true;
      for (const each of resolution.files.filter((path) => path.endsWith(".json")))
        Object.assign(settings, this.read(each, probes, home, known));
    }
    settings.options = [...(settings.options ?? []), compilerOptions];
    const { baseUrl, paths } = isRecord(compilerOptions) ? compilerOptions : ({} as Record<string, unknown>);
    const expand = (path: string): string => path.replace(/^\$\{configDir\}/, () => home);
    if (typeof baseUrl === "string") settings.baseUrl = resolve(folder, expand(baseUrl));
    if (isRecord(paths))
      settings.paths = {
        folder,
        entries: Object.entries(paths).map(([pattern, targets]) => [pattern, strings(targets).map(expand)]),
      };
    known.set(file, settings);
    return settings;
  }
}
