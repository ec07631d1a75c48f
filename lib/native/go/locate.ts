/** Finds the Go code that a sink or an entry names: a function, `PACKAGE:NAME`, `FILE:LINE` or an address. */
import { distance } from "fastest-levenshtein";
import { MAX_SUGGESTIONS, nearMatches } from "../../near-matches.ts";
import { parseQuery } from "../names/locate.ts";
import type { Catalogue, Linked } from "./catalogue.ts";
import { parseName, plainSymbol, unescapePath } from "./names.ts";
import type { GoProgram } from "./program.ts";
import { type Copy, OWN } from "./tables.ts";

export interface Located {
  copies: Copy[];
  /** Closures that were written in the function, and show that it may have run. */
  traces: Copy[];
}

export class Locator {
  constructor(
    private readonly program: GoProgram,
    private readonly catalogue: Catalogue,
    private readonly closuresIn: (importPath: string, symbol: string) => Copy[],
  ) {}

  locate(text: string): Located {
    const { object, what } = parseQuery(text);
    const isOwn = object === undefined || object === this.program.elf.name;
    if (isOwn && /^0x[0-9a-f]+$/i.test(what)) {
      const host = this.program.functions.functionAt(Number(what));
      return { copies: host < 0 ? [] : [{ host, call: OWN }], traces: [] };
    }
    if (object !== undefined && /^\d+$/.test(what)) return { copies: this.atLine(object, Number(what)), traces: [] };
    const readings = [
      ...(object === undefined ? [] : [[object, plainSymbol(what)] as const]),
      ...(isOwn ? this.readings(what) : []),
    ];
    for (const [importPath, symbol] of readings) {
      const found = this.inPackages(this.packagesCalled(importPath), symbol);
      if (found.copies.length + found.traces.length > 0) return found;
    }
    // A bare name means that function in every package.
    const copies = isOwn ? this.inPackages([...this.catalogue.packages.keys()], plainSymbol(what)).copies : [];
    return { copies, traces: [] };
  }

  /** The names nearest to one that was not found, best first. */
  suggestions(text: string): string[] {
    const lastOf = (symbol: string): string => symbol.slice(symbol.lastIndexOf(".") + 1);
    const declared = this.catalogue.all.filter(({ enclosing }) => !enclosing);
    const byLast = Map.groupBy(declared, ({ symbol }) => lastOf(symbol));
    const near = nearMatches(lastOf(plainSymbol(parseQuery(text).what)), byLast.keys())
      .flatMap((last) => byLast.get(last) ?? [])
      .map(({ name, symbol, importPath }) => (importPath === "" ? name : `${importPath}.${symbol}`));
    return [...new Set(near)].sort((a, b) => distance(text, a) - distance(text, b)).slice(0, MAX_SUGGESTIONS);
  }

  /** The last part of a path may hold dots, as in `gopkg.in/yaml.v2.Unmarshal`, so each is tried as its end. */
  private readings(typed: string): (readonly [importPath: string, symbol: string])[] {
    const { importPath, symbol } = parseName(typed);
    const parts = symbol.split(".");
    if (importPath === "") return [];
    return parts.map((_, cut) => [[importPath, ...parts.slice(0, cut)].join("."), parts.slice(cut).join(".")]);
  }

  /** The package of that path, or else those whose paths end so. */
  private packagesCalled(typed: string): string[] {
    const key = this.catalogue.keyOf(unescapePath(typed));
    const { packages } = this.catalogue;
    return packages.has(key) ? [key] : [key, ...[...packages.keys()].filter((path) => path.endsWith(`/${key}`))];
  }

  private inPackages(keys: string[], symbol: string): Located {
    const named = (key: string): Linked[] =>
      symbol === "*"
        ? [...(this.catalogue.packages.get(key)?.functions.values() ?? [])].flat()
        : this.catalogue.find(key, symbol);
    const copies = keys.flatMap(named).flatMap((linked) => linked.copies);
    return { copies, traces: keys.flatMap((key) => this.closuresIn(key, symbol)) };
  }

  private atLine(typed: string, wanted: number): Copy[] {
    const { functions } = this.program;
    const files = new Set([...functions.files()].filter((file) => file === typed || file.endsWith(`/${typed}`)));
    const copies: Copy[] = [];
    for (let host = 0; host < functions.count && files.size > 0; host++) {
      if (!functions.filesIn(host).some((file) => files.has(file))) continue;
      for (const { file, line, call } of functions.lines(host))
        if (line === wanted && files.has(file)) copies.push({ host, call });
    }
    return copies;
  }
}
