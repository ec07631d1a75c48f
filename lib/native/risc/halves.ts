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
import { Holds, type Pages } from "./pages.ts";
import { bitOf, CALLEE_STEPS, type Callee, Field, type Summaries, slotBitOf } from "./summaries.ts";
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

export type Bounds = Pick<Stretch, "first" | "limit" | "bias">;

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
const SLOT_REACH = 2048;
const PLACES = 2 ** 15;
/** Beyond this, a load or store cannot reach a slot from the stack pointer on any of these processors. */
const NEAR_STACK = 2000;
const CALLEE_COPIES = 3;
const NO_LEADS: readonly Lead[] = [];
const LOOK_AHEAD = 5;
/** A sweep's work is bounded, at far more than compiled code needs. */
const [STEPS_PER_BYTE, LEAST_STEPS] = [256, 1 << 18];

function offsetOf(slot: number): number {
  return ((slot - FAR_SLOT - 1) >> 1) * WORD - SLOT_REACH;
}

export class Halves {
  private readonly convention: Convention;
  private readonly leads: Lead[] = [];
  /** Where the walk has yet to go on: each offset, and then the last one inside the range on the way there. */
  private readonly forks: number[] = [];
  private readonly visits = new Visits();
  /** The high halves that nothing was found to complete, with their sites, and those that something did. */
  private readonly incomplete = new Map<number, number>();
  private completed: number[] = [];
  /** What each callee returns with. */
  private readonly left = new Map<Callee, Lead[]>();
  private wantsAll = false;
  /** The address that the walk last completed in a register, or -1. */
  private taken = -1;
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
  /** The register that it last saw set to somewhere far inside the frame. */
  private farBase = NO_REGISTER;

  /** Each decoder is for this object's use alone. */
  constructor(
    private readonly file: Binary,
    private readonly decoder: RiscDecoder,
    private readonly ahead: RiscDecoder,
    private readonly edges: HiddenEdges,
    private readonly summaries: Summaries,
    private readonly pages: Pages,
  ) {
    this.convention = decoder.convention;
  }

  begin({ first, limit, bias }: Bounds, wantsAll = false): void {
    this.wantsAll = wantsAll;
    const load = this.file.loadAt(first + bias)!;
    this.visits.begin(first, limit);
    this.first = first;
    this.limit = limit;
    this.bias = bias;
    this.floor = load.offset | 0;
    this.ceiling = (load.end - bias) | 0;
    this.steps = Math.min(LEAST_STEPS + (limit - first) * STEPS_PER_BYTE, 2 ** 30) | 0;
    this.reserve = this.steps - (this.steps >> 5);
  }

  finish(): void {
    const { incomplete, completed } = this;
    if (incomplete.size > 0) {
      for (const half of completed) incomplete.delete(half);
      // Its callers complete those that it returns with.
      for (const { value } of this.leftBy(this.first)) incomplete.delete(value.amount);
      for (const [half, site] of incomplete) references.push(Use.page, site, half);
      incomplete.clear();
    }
    if (completed.length > 0) this.completed = [];
  }

  /** The instruction at `site` has put a value into a register, and `next` is the offset after it. */
  follow(site: number, next: number, register: number, kind: Kind, amount: number, mustComplete = false): void {
    if (!this.wantsAll && this.pages.around(amount) === 0 && kind !== Kind.partial) return;
    const value = { kind, amount, isIndexed: false, isDerived: false, madeAt: next };
    const { length } = this.completed;
    this.run({ at: next, place: register, value, site, back: -1, copies: 0, isQuiet: false });
    if (mustComplete && this.completed.length === length) this.incomplete.set(amount, site);
  }

  /** Follows whatever the callee of the call at `site` may return with, to offset `back`. */
  followReturn(site: number, back: number, at: number): void {
    const left = this.leftBy(at);
    for (let index = 0; index < left.length; index++) {
      const { place, value } = left[index]!;
      if (value.kind !== Kind.anchor || this.mayAnchor(value.amount))
        this.run({ ...left[index]!, at: back, place, site, back: -1, isQuiet: false });
    }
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
    if ((pages.around(address) & Holds.tables) === 0) return false;
    return this.file.fixed ? !pages.isCode(address) && !pages.suspectsTables(address) : pages.isVariable(address);
  }

  private leftBy(at: number): readonly Lead[] {
    if (!this.summaries.mayLeaveHalf(at, this.floor, this.ceiling)) return NO_LEADS;
    const callee = this.summaries.calleeAt(at, this.floor, this.ceiling);
    return callee.leftovers.length === 0 ? NO_LEADS : (this.left.get(callee) ?? this.findLeft(callee));
  }

  private findLeft(callee: Callee): Lead[] {
    const { decoder, leads, wantsAll } = this;
    const left: Lead[] = [];
    this.wantsAll = true;
    for (const at of callee.leftovers) {
      const next = at + decoder.decode(this.file.bytes, at, this.ceiling);
      const kind = decoder.op === Op.high ? Kind.high : Kind.upper;
      const amount = kind === Kind.high ? decoder.addressAt(at + this.bias) : decoder.immediate;
      const value = { kind, amount, isIndexed: false, isDerived: false, madeAt: -1 };
      if (this.pages.isNear(amount))
        leads.push({ at: next, place: decoder.rd, value, site: 0, back: 0, copies: 1, isQuiet: true });
    }
    for (let lead = leads.pop(); lead; lead = leads.pop()) if (this.walkCallee(lead)) left.push(lead);
    this.wantsAll = wantsAll;
    this.left.set(callee, left);
    return left;
  }

  private run(start: Lead): void {
    for (let lead: Lead | undefined = start; lead; lead = this.leads.pop()) {
      if (lead.value.kind === Kind.anchor && this.steps < this.reserve) this.lose(lead.value, lead.site);
      else if (lead.back < 0) this.walk(lead);
      else if (this.walkCallee(lead)) this.queue(lead.back, lead.place, lead.value, lead.site);
      if (this.steps < 0 && this.visits.starts(this.searchFor(1, lead.value), 0))
        references.push(Use.page, lead.site, lead.value.amount);
    }
  }

  /** Takes every path on which the value stays in its place. Copies of it are left as further leads. */
  private walk(lead: Lead): void {
    const { summaries, visits, forks, first, limit, floor, ceiling } = this;
    const { entries } = summaries;
    const { place } = lead;
    const field = place > FAR_SLOT ? Field.slots : Field.registers;
    const wanted = place < FAR_SLOT ? bitOf(place) : place === FAR_SLOT ? -1 : slotBitOf(offsetOf(place));
    let { at } = lead;
    let inside = (lead.site - this.bias) | 0;
    this.isStraight = lead.value.madeAt === at;
    // Most values are used up at once.
    const { length } = this.completed;
    this.taken = -1;
    at = at < ceiling ? this.readRun(lead, at, ceiling, inside) : -1;
    if (at < 0 || (this.completed.length > length && this.isSettled(lead))) return;
    const search = this.searchFor(place, lead.value);
    for (let isRead = true; ; isRead = false) {
      let goesOn = at >= floor && at < ceiling && --this.steps >= 0;
      if (goesOn) {
        const entry = summaries.runAt(at);
        const last = entries[entry + Field.last]!;
        const next = entries[entry + Field.next]!;
        const flow = entries[entry + Field.flow]!;
        const target = entries[entry + Field.target]!;
        if (!isRead && (entries[entry + field]! & wanted) !== 0) goesOn = this.readRun(lead, at, next, inside) >= 0;
        if (last >= first && last < limit) inside = last;
        at = flow === Flow.jump ? target : next;
        if (goesOn && (flow === Flow.call || flow === Flow.callIndirect))
          goesOn = this.outlivesCall(lead, search, last, next, flow === Flow.call ? target : -1, inside);
        else if (goesOn && flow > Flow.padding) {
          this.isStraight = false;
          if (flow === Flow.branch && visits.enters(search, target)) forks.push(target, inside);
          else if (flow === Flow.jumpIndirect) this.dispatch(lead, search, last, inside);
          goesOn = flow <= Flow.jump && visits.enters(search, at);
        }
      }
      if (goesOn) continue;
      if (forks.length === 0) return;
      inside = forks.pop()!;
      at = forks.pop()!;
      this.isStraight = false;
    }
  }

  /** A compiler makes each high half for one symbol. Among plain data, its other uses add nothing to the first. */
  private isSettled({ at, value }: Lead): boolean {
    const holds = this.pages.around(value.amount);
    if (value.madeAt !== at || this.wantsAll || holds & Holds.entries) return false;
    return (holds & Holds.tables) === 0 || (this.taken >= 0 && this.pages.suspectsTables(this.taken));
  }

  /** Reads instructions up to `end` or a change of flow. Returns the last one's offset, or -1 if the value is gone. */
  private readRun(lead: Lead, start: number, end: number, inside: number): number {
    const { decoder, first, limit, bias, ceiling } = this;
    const { bytes } = this.file;
    const { stack, frame } = this.convention;
    const { place } = lead;
    this.farBase = NO_REGISTER;
    for (let at = start; ; ) {
      const next = at + decoder.decode(bytes, at, ceiling);
      if (next === at || --this.steps < 0) return -1;
      const { op, rd, rn, rm } = decoder;
      const site = (at >= first && at < limit ? at : inside) + bias;
      if (place >= FAR_SLOT) {
        if ((op >= Op.load && !this.touchSlot(lead, next, site)) || this.releases(place)) return -1;
      } else {
        if ((rn === place || rm === place) && !this.use(lead, next, site)) return -1;
        const isNamed = rd === place || decoder.rd2 === place;
        if (op === Op.store && isNamed) this.spill(lead, next, site);
        if ((isNamed && op !== Op.store) || (rn === place && decoder.step !== 0)) return -1;
      }
      if (decoder.flow > Flow.padding || next >= end) return decoder.flow > Flow.padding || end < ceiling ? at : -1;
      if (op === Op.add || op === Op.index) {
        const isFar = op === Op.index || Math.abs(decoder.immediate) > NEAR_STACK;
        if (rn === this.farBase || (isFar && (rn === stack || rn === frame || rm === stack || rm === frame)))
          this.farBase = rd;
      }
      at = next;
    }
  }

  /** `callee` is an offset, or -1 for a call through a register. */
  private outlivesCall(lead: Lead, search: number, at: number, next: number, callee: number, inside: number): boolean {
    const { place, value } = lead;
    const { bias, convention } = this;
    if (place >= FAR_SLOT || convention.isSaved(place)) {
      const pad = this.edges.landingPadOf(at + bias);
      if (pad !== undefined && this.visits.enters(search, pad - bias)) this.forks.push((pad - bias) | 0, inside);
    }
    let outlives = callee >= 0 || place >= FLOAT || convention.isSaved(place);
    if (!outlives && place !== convention.arguments[0]) {
      this.decoder.decode(this.file.bytes, at, this.ceiling);
      outlives = this.decoder.callsDescriptor(this.file.bytes, at);
    }
    if (callee >= 0 && place < FLOAT) {
      const { reads, clobbers } = this.summaries.calleeAt(callee, this.floor, this.ceiling);
      const site = inside + bias;
      if (reads & bitOf(place))
        this.leads.push({ at: callee, place, value, site, back: next, copies: 0, isQuiet: false });
      outlives = (clobbers & bitOf(place)) === 0;
    }
    return outlives && !this.edges.endsFunction(at + bias, next + bias);
  }

  private dispatch({ value }: Lead, search: number, at: number, inside: number): void {
    const { bias, visits } = this;
    this.decoder.decode(this.file.bytes, at, this.ceiling);
    if (!this.decoder.dispatches) return;
    // A value that is wrongly taken to reach the code after a call spreads far, if it is a whole address.
    const { likely, possible } = this.edges.casesOf(at + bias);
    const cases = value.kind === Kind.anchor ? likely : possible;
    if (value.kind === Kind.anchor && possible.length > likely.length) this.lose(value, inside + bias);
    // All of a range's computed jumps share one list. No instruction lies at an odd offset.
    if (cases.length === 0 || !visits.starts(search, (cases[0]! - bias) | 1)) return;
    for (const address of cases)
      if (visits.enters(search, address - bias)) this.forks.push((address - bias) | 0, inside);
  }

  /** Reads a callee up to its first branch. True if it has none, and returns with this value that it has set. */
  private walkCallee(lead: Lead): boolean {
    const { decoder } = this;
    const { place, site, copies } = lead;
    let hasEnded = false;
    this.isStraight = false;
    for (let at = lead.at, step = 0; step < CALLEE_STEPS && at >= this.floor && --this.steps >= 0; step++) {
      const next = at + decoder.decode(this.file.bytes, at, this.ceiling);
      const { op, flow, rn } = decoder;
      if (next === at || flow === Flow.branch) break;
      if (rn === place || decoder.rm === place) this.use(lead, next, site);
      if (op === Op.store && rn === this.convention.stack && (decoder.rd === place || decoder.rd2 === place)) break;
      if (decoder.overwrites(place)) return false;
      hasEnded ||= flow >= Flow.jump;
      if (flow > Flow.jump) break;
      at = flow === Flow.jump ? next + decoder.displacement : next;
    }
    return copies > 0 && hasEnded;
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

  private lose(value: Value, site: number): void {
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
  private spill(lead: Lead, next: number, site: number): void {
    const { rd, rn, immediate, size } = this.decoder;
    const { place, value } = lead;
    if (size < WORD) return;
    if (rn === this.convention.stack || rn === this.convention.frame)
      this.queue(next, this.slotAt(rd === place ? immediate : immediate + size), value, site);
    else if (rn === this.farBase || (value.kind === Kind.high && !value.isIndexed))
      this.queue(next, FAR_SLOT, value, site);
  }

  /** The instruction just decoded is a load or store. False if it overwrites the slot. */
  private touchSlot({ place, value }: Lead, next: number, site: number): boolean {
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
  private releases(slot: number): boolean {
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

  private queue(at: number, place: number, value: Value, site: number): void {
    if (this.visits.starts(this.searchFor(place, value), at))
      this.leads.push({ at, place, value, site, back: -1, copies: 0, isQuiet: false });
  }

  private searchFor(place: number, { kind, amount, isIndexed, isDerived }: Value): number {
    const flags = (isDerived ? 8 : 0) + kind * 2 + (isIndexed ? 1 : 0);
    return this.visits.searchFor(((amount - this.file.span.start) * 16 + flags) * PLACES + place);
  }
}
