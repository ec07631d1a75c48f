/** The code that one line of source became, and the functions that the line belongs to. */
import { posix } from "node:path";
import type { Catalogue } from "./catalogue.ts";
import type { Copy } from "./contents.ts";
import type { DebugInfo } from "./debug-info.ts";
import type { Definition } from "./definitions.ts";
import type { Row, SourceFile } from "./lines.ts";

/** What an object holds of the files whose paths end as someone typed. */
class SourceLines {
  readonly isKnown: boolean;
  readonly rows: Map<number, Row[]>;
  private readonly declared: { definition: Definition; path: string; line: number }[];
  private readonly info: DebugInfo;
  private readonly tail: string;

  constructor({ info, definitions }: Catalogue, typed: string) {
    this.info = info;
    this.tail = posix.normalize(typed);
    const tables = info
      .units()
      .map((unit) => info.linesOf(unit))
      .filter(({ files }) => files.some((file) => this.fits(file)));
    this.isKnown = tables.length > 0;
    this.rows = Map.groupBy(
      tables.flatMap(({ rows }) => rows.filter(({ file }) => this.fits(file))),
      ({ line }) => line,
    );
    this.declared = (this.isKnown ? definitions : []).flatMap((definition) => {
      const where = info.declarationOf(definition);
      return where && this.fits(where.file) ? { definition, path: where.file.path, line: where.line } : [];
    });
  }

  declaredAt(line: number): Definition[] {
    return this.declared.filter((each) => each.line === line).map(({ definition }) => definition);
  }

  /** The innermost copy at a row of a function that the row's line could be written in. */
  copyOf({ start, line }: Row): Copy | undefined {
    const [innermost] = this.info.copiesAt(start);
    for (let copy = innermost; copy; copy = copy.caller) {
      const where = this.info.declarationOf(this.info.definitionOf(copy.origin));
      if (where && this.fits(where.file) && where.line <= line) return copy;
    }
    return innermost;
  }

  /** Debug information does not say where a function ends, so the last one declared above the line counts too. */
  ownersOf(line: number): Definition[] {
    const above = Map.groupBy(
      this.declared.filter((each) => each.line <= line),
      ({ path }) => path,
    );
    const nearest = [...above.values()].flatMap((inFile) => {
      const last = inFile.reduce((most, each) => Math.max(most, each.line), 0);
      return inFile.filter((each) => each.line === last).map(({ definition }) => definition);
    });
    const copies = (this.rows.get(line) ?? []).flatMap((row) => this.copyOf(row) ?? []);
    return [...new Set([...nearest, ...copies.map(({ origin }) => this.info.definitionOf(origin))])];
  }

  private fits(file: SourceFile | undefined): boolean {
    return (
      file !== undefined && (file.path === this.tail || file.shown === this.tail || file.path.endsWith(`/${this.tail}`))
    );
  }
}

const cache = new WeakMap<Catalogue, Map<string, SourceLines>>();

export function sourceLines(catalogue: Catalogue, typed: string): SourceLines {
  return cache
    .getOrInsertComputed(catalogue, () => new Map())
    .getOrInsertComputed(typed, () => new SourceLines(catalogue, typed));
}
