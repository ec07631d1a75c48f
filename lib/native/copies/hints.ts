/**
 * The marks that a copy leaves when the optimiser or the linker erases it from the debug information.
 * Each only withholds a proof, so each errs towards finding one.
 */

import { hex } from "../../reader.ts";
import { type Catalogue, isFromGcc } from "../dwarf/catalogue.ts";
import { AT } from "../dwarf/constants.ts";
import type { Copy } from "../dwarf/contents.ts";
import type { Definition } from "../dwarf/definitions.ts";
import type { Unit } from "../dwarf/units.ts";
import { sourceSymbol } from "../names/demangle.ts";
import type { Described } from "../names/described.ts";
import type { Place } from "../names/locate.ts";
import { nameMatcher, search } from "../names/matching.ts";
import { REFERENCE_WORDS } from "../references/sweep.ts";
import { type Range, within } from "../sorted.ts";

/** The suffixes of gcc's specialised copies, which it marks as it does inlining. */
const CLONE = /\.(?:constprop|isra|part)\./;
/** Bytes of arithmetic that a caller's instructions could absorb. More would keep an instruction, and so a record. */
const TINY = 32;
/** From this version, clang marks each function that it optimised. */
const MARKS_OPTIMISED = 11;

export class Hints {
  private readonly references = new Map<number, Float64Array>();
  private readonly liveCode = new Map<Unit, { range: number; targets: Set<number> }[]>();
  private readonly shapes = new Map<Unit, Map<string, Definition[]>>();

  constructor(
    private readonly object: Described,
    private readonly catalogue: Catalogue,
    private readonly isLive: (range: number) => boolean,
  ) {}

  /** `places` are the dead copies that are known. */
  ofLiveCopy(definition: Definition, places: Place[]): string | undefined {
    const { copies, callers, lostItsCode } = definition;
    const folded = copies.flatMap((copy) => this.standIns(copy)).find(this.isLive);
    if (folded !== undefined) return `the linker replaced code that held it with ${this.show(folded)}, which is live`;
    const caller = lostItsCode
      ? callers.flatMap((copy) => this.catalogue.info.rangesOfCopy(copy)).find(this.isLive)
      : undefined;
    if (caller !== undefined) return `${this.show(caller)} is live and is said to call it`;

    const isCloned = places.some(({ symbol = "" }) => CLONE.test(symbol.slice(sourceSymbol(symbol).length)));
    const units = this.catalogue.unitsOf(definition);
    if (
      definition.wasInlined &&
      !isCloned &&
      !copies.some(({ host }) => host) &&
      units.some((unit) => this.liveIn(unit).length > 0)
    )
      return "the compiler says that it was inlined, and not where";
    if (this.mayDissolve(definition, units))
      return "it is so small that an inlined copy may have no instruction of its own";
    const merged = this.mergedInto(definition, units);
    return merged === undefined
      ? undefined
      : `a copy may have been merged with like code in ${this.show(merged)}, which is live`;
  }

  mayLinger({ wasInlined, copies }: Definition): boolean {
    return (wasInlined && !copies.some(({ host }) => host)) || copies.some((copy) => this.standIns(copy).length > 0);
  }

  /**
   * gcc describes a function that it merged with an identical one exactly as one that it removed. The symbol stays, as
   * an alias, unless the other is then inlined or cloned, or the calls of an external function are redirected.
   */
  twinOf(definition: Definition): Definition | undefined {
    if (!definition.lostItsCode) return undefined;
    return this.catalogue
      .unitsOf(definition)
      .flatMap((unit) => this.liveShapes(unit).get(definition.shape) ?? [])
      .find((twin) => twin.wasInlined || definition.isExternal || (twin.isExternal && twin.symbols.size > 0));
  }

  /** gcc says whether it inlined a function at all. Other compilers say so only if a copy kept an instruction. */
  private mayDissolve({ copies, wasInlined }: Definition, units: Unit[]): boolean {
    const isTiny = ({ size, calls, spans }: Copy): boolean =>
      size <= TINY && !calls && this.targetsIn(spans).size === 0;
    if (copies.length === 0 || !copies.every(isTiny)) return false;
    return units.some(
      (unit) => (isFromGcc(unit) ? wasInlined : this.mayBeOptimised(unit)) && this.liveIn(unit).length > 0,
    );
  }

  private mayBeOptimised(unit: Unit): boolean {
    const [, version = 0] = /clang version (\d+)/.exec(unit.root.string(AT.producer) ?? "") ?? [];
    if (Number(version) < MARKS_OPTIMISED || unit.version < 4) return true;
    const { copies } = this.catalogue.info.contentsOf(unit);
    return copies.some(({ entry }) => entry.number(AT.call_all_calls) ?? entry.number(AT.GNU_all_call_sites));
  }

  /**
   * Merged instructions refer to what the copy did. clang gives them line 0. gcc gives them the line of either side,
   * but does say that the function was inlined.
   */
  private mergedInto(definition: Definition, units: Unit[]): number | undefined {
    const { info } = this.catalogue;
    const known = definition.copies.filter(({ spans }) => spans.length > 0).map(({ spans }) => this.targetsIn(spans));
    const isInHeader = !this.catalogue.mainFiles().has(info.declarationOf(definition)?.file.path ?? "");
    for (const unit of isInHeader && !units.every(isFromGcc) ? info.units() : units) {
      const byGcc = isFromGcc(unit);
      if (byGcc && !(definition.wasInlined && units.includes(unit))) continue;
      const found = this.liveIn(unit).find(({ targets }) => {
        if (byGcc) return known.some((own) => own.size > 0 && own.isSubsetOf(targets));
        return known.length === 0 ? targets.size > 0 : known.some((own) => !own.isDisjointFrom(targets));
      });
      if (found) return found.range;
    }
    return undefined;
  }

  /** A unit's live ranges, each with what its possibly merged instructions refer to. */
  private liveIn(unit: Unit): { range: number; targets: Set<number> }[] {
    const { info } = this.catalogue;
    return this.liveCode.getOrInsertComputed(unit, () => {
      const spans = info.contentsOf(unit).copies.flatMap(({ host, spans }) => (host ? [] : spans));
      const suspects = isFromGcc(unit) ? spans : info.linesOf(unit).rows.filter(({ line }) => line === 0);
      const byRange = Map.groupBy(suspects, ({ start }) => info.code.rangeAt(start));
      return info
        .rangesOf(spans)
        .filter(this.isLive)
        .map((range) => ({ range, targets: this.targetsIn(byRange.get(range) ?? []) }));
    });
  }

  private liveShapes(unit: Unit): Map<string, Definition[]> {
    const { info } = this.catalogue;
    return this.shapes.getOrInsertComputed(unit, () => {
      const live = info.contentsOf(unit).copies.filter((copy) => info.rangesOfCopy(copy).some(this.isLive));
      return Map.groupBy(new Set(live.map(({ origin }) => info.definitionOf(origin))), ({ shape }) => shape);
    });
  }

  private targetsIn(spans: readonly Range[]): Set<number> {
    const targets = new Set<number>();
    for (const range of this.catalogue.info.rangesOf(spans)) {
      const words = this.references.getOrInsertComputed(range, () => this.object.image.sweeper.sweep(range).references);
      for (let at = 0; at < words.length; at += REFERENCE_WORDS)
        if (within(spans, words[at + 1]!)) targets.add(words[at + 2]!);
    }
    return targets;
  }

  /** If the linker discarded the function that held a copy, the ranges that now bear that function's name. */
  private standIns({ host }: Copy): number[] {
    if (!host || host.spans.length > 0) return [];
    const { symbols, name } = this.catalogue.info.definitionOf(host.origin);
    const names = symbols.size > 0 ? [...symbols] : [name];
    return names.flatMap((each) => search(this.object.names.byName, nameMatcher(each))).map(({ item }) => item.range);
  }

  private show(range: number): string {
    const { name, code } = this.object.image;
    return `${this.object.nameOf(range)} at ${name}:${hex(code.starts[range]!)}`;
  }
}
