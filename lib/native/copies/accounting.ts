/**
 * Whether debug information accounts for every copy of a function in one object.
 *
 * It must describe all live code in full, and each copy that a symbol names; and nothing may hint at a copy that it
 * left out. Compilers record no copy that they optimise to nothing, and lose some that they merge: `hints.ts` finds
 * those that leave a mark, and the rest are an assumption.
 */
import { ELF_FACTS } from "../../facts/elf.ts";
import type { Solver } from "../../graph/solver.ts";
import { hex } from "../../reader.ts";
import { type Catalogue, unitName } from "../dwarf/catalogue.ts";
import { AT } from "../dwarf/constants.ts";
import { lazily } from "../dwarf/debug-info.ts";
import type { Definition } from "../dwarf/definitions.ts";
import type { Described } from "../names/described.ts";
import { definitionsAt, type Holding } from "../names/locate.ts";
import { Hints } from "./hints.ts";

export interface Account {
  /** Why a copy may have been missed. Undefined if none can have been. */
  gap?: string;
  /** The gap is a sign of a live copy, and not only a want of information. */
  isHint?: boolean;
  /** Dead code may hold a copy that is not among the places, so the function cannot be called absent. */
  mayLinger?: boolean;
  /** The headers that define it. Other objects may have inlined it from those. */
  headers?: string[];
}

export class Accountant {
  private readonly hints: Hints;

  constructor(
    private readonly object: Described,
    private readonly catalogue: Catalogue,
    private readonly solver: Solver,
  ) {
    this.hints = new Hints(object, catalogue, this.isLive);
  }

  readonly isLive = (range: number): boolean =>
    this.solver.strengthOf(this.object.image.firstRange + range) !== undefined;

  /** Why live code may hold a copy of any function. */
  readonly unexplained = lazily((): string | undefined => {
    const { name, code } = this.object.image;
    if (this.catalogue.isOptimisedAtLinkTime) return `${name} was optimised at link time`;
    const live = this.undescribed().find(({ range }) => this.isLive(range));
    if (!live) return undefined;
    const { range, unit } = live;
    if (unit && (unit.root.form(AT.dwo_name) ?? unit.root.form(AT.GNU_dwo_name)) !== undefined)
      return `the debug information of ${unitName(unit)} is split off, and .dwo files are not read`;
    if (unit && !this.catalogue.isFull(unit)) return `${unitName(unit)} has only minimal debug information`;
    return `no debug information describes ${this.object.nameOf(range)} at ${name}:${hex(code.starts[range]!)}, which is live`;
  });

  account({ places, definitions }: Holding): Account {
    const { catalogue } = this;
    const hint = definitions
      .values()
      .map((each) => this.hints.ofLiveCopy(each, places))
      .find((each) => each !== undefined);
    if (hint) return { gap: hint, isHint: true };
    const stray = places.find(
      ({ copy, address }) => !copy && !definitionsAt(catalogue, address).some((each) => definitions.includes(each)),
    );
    const gap =
      this.unexplained() ??
      (stray && `no debug information describes its copy at ${hex(stray.address)}`) ??
      definitions
        .values()
        .map((each) => this.gapFor(each))
        .find((each) => each !== undefined);
    const files = definitions.map((each) => catalogue.info.declarationOf(each)?.file.path ?? "");
    return {
      gap,
      mayLinger: this.undescribed().length > 0 || definitions.some((each) => this.hints.mayLinger(each)),
      headers: files.filter((path) => path !== "" && !catalogue.mainFiles().has(path)),
    };
  }

  private gapFor(definition: Definition): string | undefined {
    const { catalogue } = this;
    const minimal = catalogue.unitsOf(definition).find((unit) => !catalogue.isFull(unit));
    if (minimal && definition.copies.length === 0) return `${unitName(minimal)} has only minimal debug information`;
    const isDiscarded = ({ host, spans }: Definition["copies"][number]): boolean =>
      (host ?? { spans }).spans.length === 0;
    if ((definition.lostItsCode || definition.copies.some(isDiscarded)) && !this.hasAllSymbols())
      return "its code was removed or merged with another function's, and the symbols that would tell which are gone";
    const twin = this.hints.twinOf(definition);
    return twin && `it has no code of its own, and gcc may have merged it with ${twin.name}, which is live`;
  }

  private readonly undescribed = lazily(() =>
    this.catalogue.undescribed().filter(({ range }) => !ELF_FACTS.toolchainFunctions.has(this.object.nameOf(range))),
  );

  /** A function that is merged into another leaves its symbol there, unless local symbols were dropped. */
  private readonly hasAllSymbols = lazily(() => {
    const { names, image } = this.object;
    const spans = this.catalogue.definitions.flatMap(({ copies }) =>
      copies.flatMap(({ host, spans }) => (host ? [] : spans.slice(0, 1))),
    );
    const table = this.catalogue.info.symbols();
    return (
      table !== undefined && spans.every(({ start, end }) => start === end || names.isNamed(image.code.rangeAt(start)))
    );
  });
}
