/** Every function that an object's debug information defines, with its copies, and how much of the code that explains. */
import { RangeKind } from "../layout/code-map.ts";
import { NameIndex } from "../names/name-index.ts";
import { floorIndex, joinOverlaps, type Range } from "../sorted.ts";
import { AT, LANG } from "./constants.ts";
import { type DebugInfo, lazily } from "./debug-info.ts";
import type { Definition } from "./definitions.ts";
import { sourceFile } from "./lines.ts";
import { spansOf } from "./spans.ts";
import type { Unit } from "./units.ts";

export function isFromGcc({ root }: Unit): boolean {
  return root.string(AT.producer)?.startsWith("GNU ") ?? false;
}

export function unitName(unit: Unit): string {
  const { root } = unit;
  return sourceFile(unit, root.string(AT.name) ?? root.string(AT.dwo_name) ?? root.string(AT.GNU_dwo_name) ?? "a unit")
    .shown;
}

export class Catalogue {
  readonly definitions: Definition[];
  readonly names: NameIndex<Definition>;
  /** Code has moved between units, perhaps through some that have no debug information. */
  isOptimisedAtLinkTime = false;
  /** For each unit that dwz made, those that import it. */
  private readonly importers = new Map<Unit, Unit[]>();

  constructor(readonly info: DebugInfo) {
    const definitions = new Set<Definition>();
    const compiled = new Set(info.units());
    const units = new Set(compiled);
    for (const unit of units) {
      const { subprograms, copies, calls, imports } = info.contentsOf(unit);
      for (const imported of imports) {
        units.add(imported);
        this.importers.getOrInsertComputed(imported, () => []).push(unit);
      }
      for (const [offset, { entry }] of subprograms) {
        if (entry.number(AT.declaration)) continue;
        const definition = info.definitionOf({ unit, offset });
        definitions.add(definition);
        definition.addSymbol(entry);
        definition.lostItsCode ||= [AT.low_pc, AT.ranges, AT.inline].every((each) => entry.form(each) === undefined);
      }
      for (const copy of copies) {
        const definition = info.definitionOf(copy.origin);
        definitions.add(definition);
        definition.copies.push(copy);
        this.isOptimisedAtLinkTime ||= copy.origin.unit !== unit && compiled.has(copy.origin.unit);
      }
      for (const { callee, caller } of calls) {
        // A call through a pointer names a variable.
        if (info.contentsOf(callee.unit).subprograms.has(callee.offset)) info.definitionOf(callee).callers.push(caller);
      }
    }
    this.definitions = [...definitions];
    this.names = new NameIndex(this.definitions, ({ name, symbols }) => [...symbols, name]);
  }

  /** The compiled units that hold a definition. */
  unitsOf({ unit }: Definition): Unit[] {
    const units = new Set([unit]);
    for (const each of units) for (const importer of this.importers.get(each) ?? []) units.add(importer);
    const compiled = this.info.units().filter((each) => units.has(each));
    return compiled.length > 0 ? compiled : this.info.units();
  }

  /** The paths of the files that were compiled, as against included. */
  readonly mainFiles = lazily(
    () => new Set(this.info.units().map((unit) => sourceFile(unit, unit.root.string(AT.name) ?? "").path)),
  );

  /** The ranges of code for which it is not known what they were made from, each with any unit that claims it. */
  readonly undescribed = lazily((): { range: number; unit: Unit | undefined }[] => {
    const { code } = this.info;
    const spans = this.info.units().flatMap((unit) => this.describedBy(unit).filter(({ start }) => code.holds(start)));
    const joined = joinOverlaps(
      spans.map(({ start }) => start),
      spans.map(({ end }) => end),
      code.hull.start,
    );
    const starts = Float64Array.from(joined.starts);
    const claims = new Map(
      this.info.units().flatMap((unit) => this.info.rangesOf(spansOf(unit.root) ?? []).map((range) => [range, unit])),
    );
    const undescribed = [];
    for (let range = 0; range < code.count; range++) {
      let index = floorIndex(starts, code.starts[range]!);
      while (index >= 0 && joined.ends[index]! < code.ends[range]! && starts[index + 1] === joined.ends[index]) index++;
      const isCovered = index >= 0 && joined.ends[index]! >= code.ends[range]!;
      if (!isCovered && code.kinds[range] !== RangeKind.stub) undescribed.push({ range, unit: claims.get(range) });
    }
    return undescribed;
  });

  /** Whether a unit lists every function and inlined copy. */
  isFull(unit: Unit): boolean {
    return this.info.contentsOf(unit).hasTypes;
  }

  /** An assembler inlines nothing, so all of its unit is described. */
  private describedBy(unit: Unit): Range[] {
    if (unit.root.number(AT.language) === LANG.Mips_Assembler) return spansOf(unit.root) ?? [];
    return this.isFull(unit) ? this.info.contentsOf(unit).copies.flatMap(({ host, spans }) => (host ? [] : spans)) : [];
  }
}

const cache = new WeakMap<DebugInfo, () => Catalogue>();

export function catalogueOf(info: DebugInfo): Catalogue {
  return cache.getOrInsertComputed(info, () => lazily(() => new Catalogue(info)))();
}
