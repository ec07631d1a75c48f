/** What one instruction makes of a value that is being followed: a reference, or a further value to follow. */
import type { Binary } from "../binary.ts";
import { Flow } from "../instruction.ts";
import { references, Use } from "../references/scan.ts";
import { type Convention, FLOAT, NO_REGISTER, Op, type RiscDecoder, WORD } from "./decoder.ts";
import { Holds, type Pages } from "./pages.ts";
import { Visits } from "./visits.ts";

export const Kind = {
  high: 0,
  /** A number that may be the high half of a fixed address. */
  upper: 1,
  anchor: 2,
  /** A number that is being put together sixteen bits at a time. */
  partial: 3,
} as const;
export type Kind = (typeof Kind)[keyof typeof Kind];

interface Value {
  kind: Kind;
  amount: number;
  /** Whether something unknown has been added. */
  isIndexed: boolean;
  /** Whether it was made from another anchor. */
  isDerived: boolean;
  /** The offset after the instruction that made it. */
  madeAt: number;
}

/** A value that lies in `place` when control reaches offset `at`. */
export interface Lead {
  at: number;
  place: number;
  value: Value;
  /** The last instruction of the range on the way there. */
  site: number;
  /** Inside a callee, the offset to which that returns; otherwise -1. */
  back: number;
  /** How often it has been copied inside that callee. */
  copies: number;
  /** Whether what it completes before `back` is the callee's own affair. */
  isQuiet: boolean;
}

/** Places are the registers, then a slot too far from the stack pointer to be told from others, then the slots. */
export const FAR_SLOT = 2 * FLOAT;
const SLOT_REACH = 2048;
const PLACES = 2 ** 15;
const CALLEE_COPIES = 3;
const LOOK_AHEAD = 12;

export function offsetOf(slot: number): number {
  return ((slot - FAR_SLOT - 1) >> 1) * WORD - SLOT_REACH;
}

export class Uses {
  protected readonly convention: Convention;
  protected readonly leads: Lead[] = [];
  protected readonly visits = new Visits();
  /** The high halves that something has completed. */
  protected completed: number[] = [];
  protected wantsAll = false;
  /** The address that was last completed in a register, or -1. */
  protected taken = -1;
  protected first = 0;
  protected limit = 0;
  protected bias = 0;
  /** The offset at which the range's segment ends. */
  protected ceiling = 0;
  /** Whether the walk has met no branch since the value was made. */
  protected isStraight = false;
  /** The register that it last saw set to somewhere far inside the frame. */
  protected farBase = NO_REGISTER;

  /** Each decoder is for this object's use alone. */
  constructor(
    protected readonly file: Binary,
    protected readonly pages: Pages,
    protected readonly decoder: RiscDecoder,
    private readonly ahead: RiscDecoder,
  ) {
    this.convention = decoder.convention;
  }

  /** Reports an address that is complete in a register, or the word that was loaded from it. Returns its use. */
  report(site: number, next: number, register: number, use: Use, target: number): Use {
    const isData = use === Use.number || (use === Use.address && !this.pages.isCode(target));
    const transfer = isData ? -1 : this.transferThrough(register, next);
    if (transfer < 0) {
      references.push(use, site, target);
      return use;
    }
    const isCall = this.ahead.flow === Flow.callIndirect;
    const exact = use === Use.read ? (isCall ? Use.callThrough : Use.jumpThrough) : isCall ? Use.call : Use.jump;
    references.push(exact, transfer >= this.first && transfer < this.limit ? transfer + this.bias : site, target);
    return exact;
  }

  /** Whether an address lies among tables of pointers or, if everything is wanted, among variables. */
  mayAnchor(address: number): boolean {
    const { pages } = this;
    if (this.wantsAll && pages.isVariable(address)) return true;
    if (!pages.hasTableBeside(address)) return false;
    return this.file.fixed ? !pages.isCode(address) && !pages.isLiteral(address) : pages.isVariable(address);
  }

  /** The instruction just decoded reads the value. False if that is the end of a stub. */
  protected use(lead: Lead, next: number, site: number): boolean {
    const { op, flow, rd, rn, immediate, step } = this.decoder;
    const { value } = lead;
    const { kind, amount } = value;
    if (op === Op.move) this.derive(lead, next, site, rd, value);
    else if (kind === Kind.partial) {
      if (op === Op.insert) this.insert(lead, next, site);
    } else if (op === Op.index) this.derive(lead, next, site, rd, { ...value, isIndexed: true });
    else if (op === Op.add) {
      // Adding zero is also how a register is copied.
      if (immediate === 0) this.derive(lead, next, site, rd, value);
      if (immediate !== 0 || kind !== Kind.anchor) this.add(lead, next, site, rd, amount + immediate);
    } else if (op === Op.load || op === Op.store) {
      if (step !== 0) this.add(lead, next, site, rn, amount + step);
      return lead.isQuiet || this.access(value, next, site);
    } else if (flow > Flow.padding && kind !== Kind.anchor && !value.isIndexed && !lead.isQuiet) {
      this.close(value);
      references.push(Use.number, site, amount + immediate);
    }
    return true;
  }

  private add(lead: Lead, next: number, site: number, register: number, address: number): void {
    const { kind, amount, isIndexed, isDerived } = lead.value;
    if (!lead.isQuiet) {
      this.close(lead.value);
      this.taken = address;
      if (kind === Kind.anchor || isIndexed)
        references.push(kind === Kind.upper ? Use.number : Use.address, site, address);
      else this.report(site, next, register, kind === Kind.upper ? Use.number : Use.address, address);
    }
    if (!this.mayAnchor(address)) return;
    const anchor = { kind: Kind.anchor, amount: address, isIndexed, isDerived, madeAt: next };
    if (kind !== Kind.anchor) this.derive(lead, next, site, register, anchor);
    else if (isIndexed) return;
    else if (!isDerived) this.derive(lead, next, site, register, { ...anchor, isDerived: true });
    // Compilers step from one object's address to the next in straight-line code. Any other step is within an array.
    else if (this.isStraight && register === lead.place && (address - amount) % WORD === 0)
      this.derive(lead, next, site, register, anchor);
  }

  private access(value: Value, next: number, site: number): boolean {
    const { op, rd, rd2, immediate, size } = this.decoder;
    const address = value.amount + immediate;
    this.close(value);
    if (value.isIndexed) {
      if (immediate !== 0 || value.kind !== Kind.anchor) references.push(Use.number, site, address);
      return true;
    }
    if (op === Op.load && size === WORD && rd2 === NO_REGISTER && value.kind !== Kind.anchor)
      return this.report(site, next, rd, Use.read, address) !== Use.jumpThrough;
    const end = address + (rd2 === NO_REGISTER ? size : 2 * size);
    for (let word = address; word < end; word += WORD) references.push(Use.read, site, word);
    return true;
  }

  private insert(lead: Lead, next: number, site: number): void {
    const { rd } = this.decoder;
    const { span } = this.file;
    const amount = this.decoder.inserted(lead.value.amount);
    this.derive(lead, next, site, rd, { ...lead.value, amount });
    if (amount < span.start || amount > span.end) return;
    references.push(Use.number, site, amount);
    if (this.mayAnchor(amount)) this.derive(lead, next, site, rd, { ...lead.value, kind: Kind.anchor, amount });
  }

  protected lose(value: Value, site: number): void {
    if (this.visits.starts(this.searchFor(0, value), 0)) references.push(Use.anchor, site, value.amount);
  }

  private close({ kind, amount }: Value): void {
    if (kind <= Kind.upper) this.completed.push(amount);
  }

  /** The offset of a call or jump through a scratch register that nothing else uses first, or -1. */
  private transferThrough(register: number, start: number): number {
    const { ahead } = this;
    if (this.convention.isSaved(register)) return -1;
    for (let at = start, step = 0; step < LOOK_AHEAD; step++) {
      const length = ahead.decode(this.file.bytes, at, this.ceiling);
      if (length === 0) break;
      if (ahead.flow > Flow.padding) return ahead.rn === register && ahead.immediate === 0 ? at : -1;
      if (ahead.rd === register || ahead.rd2 === register || ahead.rn === register || ahead.rm === register) break;
      at += length;
    }
    return -1;
  }

  /** A high half is of no use in memory, so wherever it is stored, that is a spill. */
  protected spill(lead: Lead, next: number, site: number): void {
    const { rd, rn, immediate, size } = this.decoder;
    const { place, value } = lead;
    if (size < WORD) return;
    const isNear = rn === this.convention.stack || rn === this.convention.frame;
    // A slot is followed through its whole function. That is too dear where it could only tell tables apart.
    if (isNear && this.file.fixed && !this.wantsAll && value.kind !== Kind.partial && !this.mayLeadToCode(value)) {
      this.close(value);
      if (this.pages.around(value.amount) & Holds.tables) this.lose(value, site);
    } else if (isNear) this.queue(next, this.slotAt(rd === place ? immediate : immediate + size), value, site);
    else if (rn === this.farBase || (value.kind === Kind.high && !value.isIndexed))
      this.queue(next, FAR_SLOT, value, site);
  }

  /** Whether it may lead to code, a slot of the global offset table, or a table of cases that bounds a function. */
  private mayLeadToCode({ kind, amount }: Value): boolean {
    return (
      (kind !== Kind.anchor && this.file.architecture === "riscv64") ||
      (this.pages.around(amount) & Holds.entries) !== 0
    );
  }

  /** The instruction just decoded is a load or store. False if it overwrites the slot. */
  protected touchSlot({ place, value }: Lead, next: number, site: number): boolean {
    const { op, rd, rd2, rn, immediate, size } = this.decoder;
    const isNear = rn === this.convention.stack || rn === this.convention.frame;
    const isFar = place === FAR_SLOT && (rn === this.farBase || (value.kind === Kind.high && !isNear));
    const isFirst = isFar || (isNear && this.slotAt(immediate) === place);
    const isSecond = rd2 !== NO_REGISTER && (isFar || (isNear && this.slotAt(immediate + size) === place));
    if (op === Op.store) return isFar || !(isFirst || isSecond);
    if (isFirst && size >= WORD && rd !== NO_REGISTER) this.queue(next, rd, value, site);
    if (isSecond && size >= WORD) this.queue(next, rd2, value, site);
    return true;
  }

  /** Whether the instruction just decoded gives up the frame that holds a slot, or the base that names it. */
  protected releases(slot: number): boolean {
    const { decoder } = this;
    const isFromFrame = slot !== FAR_SLOT && (slot - FAR_SLOT) % 2 === 0;
    return isFromFrame ? decoder.overwrites(this.convention.frame) : decoder.stackChange > 0;
  }

  /** By the base register of the instruction just decoded. */
  private slotAt(offset: number): number {
    return FAR_SLOT + 1 + ((offset + SLOT_REACH) >> 3) * 2 + (this.decoder.rn === this.convention.stack ? 0 : 1);
  }

  private derive({ back, copies, isQuiet }: Lead, at: number, site: number, place: number, value: Value): void {
    if (back < 0) this.queue(at, place, value, site);
    else if (copies < CALLEE_COPIES) this.leads.push({ at, place, value, site, back, copies: copies + 1, isQuiet });
  }

  protected queue(at: number, place: number, value: Value, site: number): void {
    if (this.visits.starts(this.searchFor(place, value), at))
      this.leads.push({ at, place, value, site, back: -1, copies: 0, isQuiet: false });
  }

  protected searchFor(place: number, { kind, amount, isIndexed, isDerived }: Value): number {
    const flags = (isDerived ? 8 : 0) + kind * 2 + (isIndexed ? 1 : 0);
    return this.visits.searchFor(((amount - this.file.span.start) * 16 + flags) * PLACES + place);
  }
}
