/**
 * Joins the halves of addresses. From each high half, the value is followed along the control flow, through registers
 * and stack slots, until it is overwritten; each instruction that adds to it completes an address. One path to that
 * instruction is enough, since all paths bring it the same half. The address belongs to the range of the high half.
 *
 * Addresses of data are followed too, since compilers reach several objects from one "section anchor". So are values
 * that enter or leave the straight-line start of a callee, which is what an outliner makes of repeated instructions.
 *
 * Paths that cannot run only add references. A high half that nothing completes is reported as `Use.page`, and
 * an anchor that is not followed to its end as `Use.anchor`.
 */
import type { Binary } from "../binary.ts";
import { Flow } from "../instruction.ts";
import type { Stretch } from "../machine.ts";
import { references, Use } from "../references/scan.ts";
import { type Convention, FLOAT, NO_REGISTER, Op, type RiscDecoder, WORD } from "./decoder.ts";
import type { HiddenEdges } from "./hidden-edges.ts";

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
interface Lead {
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
const FAR_SLOT = 2 * FLOAT;
const SLOT_REACH = 0x10000;
const PLACES = 2 ** 19;
/** Beyond this, a load or store cannot reach a slot from the stack pointer on any of these processors. */
const NEAR_STACK = 2000;
const [CALLEE_STEPS, CALLEE_COPIES] = [96, 3];
const LOOK_AHEAD = 5;
/** A sweep's work is bounded, at far more than compiled code needs. */
const [STEPS_PER_BYTE, LEAST_STEPS] = [128, 1 << 18];

export class Halves {
  private readonly convention: Convention;
  private readonly leads: Lead[] = [];
  private readonly seen = new Map<number, Set<number>>();
  /** Each high half met so far, with its site until something completes it. */
  private readonly open = new Map<number, number | undefined>();
  private first = 0;
  private limit = 0;
  private bias = 0;
  /** The offsets between which the range's segment lies. */
  private floor = 0;
  private ceiling = 0;
  private steps = 0;
  /** How many of them are kept for high halves. */
  private reserve = 0;
  /** Whether the walk has met no branch since the value was made. */
  private isStraight = false;

  /** Each decoder is for this object's use alone. */
  constructor(
    private readonly file: Binary,
    private readonly decoder: RiscDecoder,
    private readonly ahead: RiscDecoder,
    private readonly edges: HiddenEdges,
  ) {
    this.convention = decoder.convention;
  }

  begin({ first, limit, bias }: Pick<Stretch, "first" | "limit" | "bias">): void {
    const load = this.file.loadAt(first + bias)!;
    this.first = first;
    this.limit = limit;
    this.bias = bias;
    this.floor = load.offset | 0;
    this.ceiling = (load.end - bias) | 0;
    this.steps = Math.min(LEAST_STEPS + (limit - first) * STEPS_PER_BYTE, 2 ** 30) | 0;
    this.reserve = this.steps - (this.steps >> 3);
  }

  finish(): void {
    if (this.seen.size > 0) this.seen.clear();
    if (this.open.size === 0) return;
    for (const [half, site] of this.open) if (site !== undefined) references.push(Use.page, site, half);
    this.open.clear();
  }

  /** The instruction at `site` has put a value into a register, and `next` is the offset after it. */
  follow(site: number, next: number, register: number, kind: Kind, amount: number, mustComplete = false): void {
    if (mustComplete && !this.open.has(amount)) this.open.set(amount, site);
    this.run({
      at: next,
      place: register,
      value: { kind, amount, isIndexed: false, isDerived: false, madeAt: -1 },
      site,
      back: -1,
      copies: 0,
      isQuiet: false,
    });
  }

  /** The same, when a callee of the call at `site` has, and may return with it to offset `back`. */
  followOut(site: number, back: number, next: number, register: number, kind: Kind, amount: number): void {
    this.run({
      at: next,
      place: register,
      value: { kind, amount, isIndexed: false, isDerived: false, madeAt: -1 },
      site,
      back,
      copies: 1,
      isQuiet: true,
    });
  }

  /** Reads the instruction at `site`, whose base register always holds `base`. */
  complete(site: number, base: number): void {
    const at = (site - this.bias) | 0;
    const next = at + this.decoder.decode(this.file.bytes, at, this.ceiling);
    const value = { kind: Kind.high, amount: base, isIndexed: false, isDerived: false, madeAt: -1 };
    this.use({ at, place: this.decoder.rn, value, site, back: -1, copies: 0, isQuiet: false }, next, site);
    for (let lead = this.leads.pop(); lead; lead = this.leads.pop()) this.run(lead);
  }

  /** Reports an address that is complete in a register, or the word that was loaded from it. Returns its use. */
  report(site: number, next: number, register: number, use: Use, target: number): Use {
    const transfer = use === Use.number ? -1 : this.transferThrough(register, next);
    if (transfer < 0) {
      references.push(use, site, target);
      return use;
    }
    const isCall = this.ahead.flow === Flow.callIndirect;
    const exact = use === Use.read ? (isCall ? Use.callThrough : Use.jumpThrough) : isCall ? Use.call : Use.jump;
    references.push(exact, transfer >= this.first && transfer < this.limit ? transfer + this.bias : site, target);
    return exact;
  }

  /** Whether an address may lie among objects that hold pointers, or that the program writes. */
  mayAnchor(address: number): boolean {
    const { file, edges } = this;
    if (address < file.span.start || address >= file.span.end) return false;
    return file.fixed ? !edges.isCode(address) : file.loadAt(address)?.writable !== false;
  }

  private run(start: Lead): void {
    for (let lead: Lead | undefined = start; lead; lead = this.leads.pop()) {
      if (lead.value.kind === Kind.anchor && this.steps < this.reserve) this.lose(lead.value, lead.site);
      else if (lead.back < 0) this.walk(lead);
      else this.walkCallee(lead);
      if (this.steps < 0) this.open.set(lead.value.amount, lead.site);
    }
  }

  private walk(lead: Lead): void {
    const { decoder, first, limit, bias, floor, ceiling } = this;
    const { bytes } = this.file;
    const { place } = lead;
    let { at, site } = lead;
    let farBase = NO_REGISTER;
    this.isStraight = lead.value.madeAt === at;
    while (at >= floor && --this.steps >= 0) {
      const next = at + decoder.decode(bytes, at, ceiling);
      if (next === at) return;
      if (at >= first && at < limit) site = at + bias;
      const { op, flow } = decoder;
      if (place >= FAR_SLOT) {
        if ((op === Op.load || op === Op.store) && !this.touchSlot(lead, next, site, farBase)) return;
        if (this.releases(place)) return;
      } else {
        if ((decoder.rn === place || decoder.rm === place) && !this.use(lead, next, site)) return;
        if (op === Op.store && (decoder.rd === place || decoder.rd2 === place)) this.spill(lead, next, site, farBase);
        if (decoder.overwrites(place)) return;
      }
      if ((op === Op.add || op === Op.index) && this.leavesStack(farBase)) farBase = decoder.rd;
      if (flow > Flow.padding && !this.passOn(lead, at, next, site)) return;
      if (flow > Flow.call) this.isStraight = false;
      at = flow === Flow.jump ? next + decoder.displacement : next;
    }
  }

  /** Whether the walk itself goes on: after this instruction, or at the target of a jump. */
  private passOn(lead: Lead, at: number, next: number, site: number): boolean {
    const { flow, displacement, dispatches } = this.decoder;
    const { place, value } = lead;
    if (flow === Flow.jump) return this.isNew(next + displacement, place, value);
    if (flow === Flow.branch) {
      this.queue(next + displacement, place, value, site);
      return this.isNew(next, place, value);
    }
    if (flow === Flow.call || flow === Flow.callIndirect) {
      const isKept = place >= FAR_SLOT || this.convention.isSaved(place);
      const pad = isKept ? this.edges.landingPadOf(at + this.bias) : undefined;
      if (pad !== undefined) this.queue(pad - this.bias, place, value, site);
      if (this.edges.endsFunction(at + this.bias, next + this.bias)) return false;
      // A call through a descriptor of thread-local storage preserves all but its result.
      if (flow === Flow.callIndirect || place >= FAR_SLOT) return place !== this.convention.arguments[0];
      this.leads.push({ at: next + displacement, place, value, site, back: next, copies: 0, isQuiet: false });
    } else if (dispatches) {
      // A value that is wrongly taken to reach the code after a call spreads far, if it is a whole address.
      const { likely, possible } = this.edges.casesOf(at + this.bias);
      const cases = value.kind === Kind.anchor ? likely : possible;
      if (value.kind === Kind.anchor && possible.length > likely.length) this.lose(value, site);
      // All of a range's computed jumps share one list. No instruction lies at an odd offset.
      if (cases.length === 0 || !this.isNew((cases[0]! - this.bias) | 1, place, value)) return false;
      for (const address of cases) this.queue(address - this.bias, place, value, site);
    }
    return false;
  }

  /**
   * Reads a callee up to its first branch, and learns whether the value outlives the call. Compilers keep values in
   * any register that they know a callee to leave alone, so only seeing it overwritten, or a stub, rules that out.
   */
  private walkCallee(lead: Lead): void {
    const { decoder, convention } = this;
    const { place, value, site, back } = lead;
    let { at } = lead;
    let isStraight = true;
    let hasLoaded = false;
    this.isStraight = false;
    // What the callee itself has set reaches the caller only at the end of a straight line.
    let isCallers = lead.copies === 0;
    for (let step = 0; step < CALLEE_STEPS && at >= this.floor && --this.steps >= 0; step++) {
      const next = at + decoder.decode(this.file.bytes, at, this.ceiling);
      if (next === at) break;
      const { op, flow } = decoder;
      if (isStraight && (decoder.rn === place || decoder.rm === place)) this.use(lead, next, site);
      if (op === Op.store && decoder.rn === convention.stack && (decoder.rd === place || decoder.rd2 === place)) break;
      hasLoaded ||= op === Op.load;
      if (decoder.overwrites(place) || (flow === Flow.jumpIndirect && hasLoaded && !decoder.dispatches)) {
        if (convention.isSaved(place) && isCallers) break;
        return;
      }
      if (flow === Flow.branch) isStraight = false;
      else if (flow >= Flow.jump) isCallers ||= isStraight;
      if (flow > Flow.jump || (!isStraight && (!isCallers || place !== convention.arguments[0]))) break;
      at = flow === Flow.jump ? next + decoder.displacement : next;
    }
    if (isCallers) this.queue(back, place, value, site);
  }

  /** The instruction just decoded reads the value. False if that is the end of a stub. */
  private use(lead: Lead, next: number, site: number): boolean {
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
      references.push(Use.number, site, amount + immediate);
    }
    return true;
  }

  private add(lead: Lead, next: number, site: number, register: number, address: number): void {
    const { kind, amount, isIndexed, isDerived } = lead.value;
    if (!lead.isQuiet) {
      this.close(lead.value);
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

  private lose(value: Value, site: number): void {
    if (this.isNew(0, 0, value)) references.push(Use.anchor, site, value.amount);
  }

  private close({ kind, amount }: Value): void {
    if (kind === Kind.high) this.open.set(amount, undefined);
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

  /** Whether the instruction just decoded computes the base of a slot in a large frame. */
  private leavesStack(farBase: number): boolean {
    const { op, rn, rm, immediate } = this.decoder;
    const { stack, frame } = this.convention;
    if (op === Op.add) return rn === farBase || ((rn === stack || rn === frame) && Math.abs(immediate) > NEAR_STACK);
    return rn === stack || rm === stack || rn === frame || rm === frame;
  }

  /** A high half is of no use in memory, so wherever it is stored, that is a spill. */
  private spill(lead: Lead, next: number, site: number, farBase: number): void {
    const { rd, rn, immediate, size } = this.decoder;
    const { place, value } = lead;
    if (size < WORD) return;
    if (rn === this.convention.stack || rn === this.convention.frame)
      this.queue(next, this.slotAt(rd === place ? immediate : immediate + size), value, site);
    else if (rn === farBase || (value.kind === Kind.high && !value.isIndexed)) this.queue(next, FAR_SLOT, value, site);
  }

  /** The instruction just decoded is a load or store. False if it overwrites the slot. */
  private touchSlot({ place, value }: Lead, next: number, site: number, farBase: number): boolean {
    const { op, rd, rd2, rn, immediate, size } = this.decoder;
    const isNear = rn === this.convention.stack || rn === this.convention.frame;
    const isFar = place === FAR_SLOT && (rn === farBase || (value.kind === Kind.high && !isNear));
    const isFirst = isFar || (isNear && this.slotAt(immediate) === place);
    const isSecond = rd2 !== NO_REGISTER && (isFar || (isNear && this.slotAt(immediate + size) === place));
    if (op === Op.store) return isFar || !(isFirst || isSecond);
    if (isFirst && size >= WORD && rd !== NO_REGISTER) this.queue(next, rd, value, site);
    if (isSecond && size >= WORD) this.queue(next, rd2, value, site);
    return true;
  }

  /** Whether the instruction just decoded gives up the frame that holds a slot, or the base that names it. */
  private releases(slot: number): boolean {
    const { decoder } = this;
    const isFromFrame = slot !== FAR_SLOT && (slot - FAR_SLOT) % 2 === 0;
    return isFromFrame ? decoder.overwrites(this.convention.frame) : decoder.stackChange > 0;
  }

  /** By the base register of the instruction just decoded. */
  private slotAt(offset: number): number {
    return FAR_SLOT + 1 + (offset + SLOT_REACH) * 2 + (this.decoder.rn === this.convention.stack ? 0 : 1);
  }

  private derive({ back, copies, isQuiet }: Lead, at: number, site: number, place: number, value: Value): void {
    if (back < 0) this.queue(at, place, value, site);
    else if (copies < CALLEE_COPIES) this.leads.push({ at, place, value, site, back, copies: copies + 1, isQuiet });
  }

  private queue(at: number, place: number, value: Value, site: number): void {
    if (this.isNew(at, place, value)) this.leads.push({ at, place, value, site, back: -1, copies: 0, isQuiet: false });
  }

  private isNew(at: number, place: number, { kind, amount, isIndexed, isDerived }: Value): boolean {
    const key = amount * 16 + (isDerived ? 8 : 0) + kind * 2 + (isIndexed ? 1 : 0);
    let seen = this.seen.get(key);
    if (!seen) {
      seen = new Set();
      this.seen.set(key, seen);
    }
    return seen.size !== seen.add(at * PLACES + place).size;
  }
}
