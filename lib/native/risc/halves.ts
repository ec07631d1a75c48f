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
import type { Ranges, Stretch } from "../machine.ts";
import { references, Use } from "../references/scan.ts";
import { FLOAT, NO_REGISTER, Op, type RiscDecoder } from "./decoder.ts";
import { HiddenEdges } from "./hidden-edges.ts";
import { Holds, type Pages } from "./pages.ts";
import { bitOf, CALLEE_STEPS, type Callee, Field, Summaries, slotBitOf } from "./summaries.ts";
import { FAR_SLOT, Kind, type Lead, offsetOf, Uses } from "./uses.ts";

export type Bounds = Pick<Stretch, "first" | "limit" | "bias">;

/** Beyond this, a load or store cannot reach a slot from the stack pointer on any of these processors. */
const NEAR_STACK = 2000;
const NO_LEADS: readonly Lead[] = [];
/** A sweep's work is bounded, at far more than compiled code needs. */
const [STEPS_PER_BYTE, LEAST_STEPS] = [256, 1 << 18];

export class Halves extends Uses {
  /** Where the walk has yet to go on: each offset, and then the last one inside the range on the way there. */
  private readonly forks: number[] = [];
  /** The high halves that nothing was found to complete, with their sites. */
  private readonly incomplete = new Map<number, number>();
  /** What each callee returns with. */
  private readonly left = new Map<Callee, Lead[]>();
  /** The offset at which the range's segment starts. */
  private floor = 0;
  private steps = 0;
  /** How many of them are kept for high halves. */
  private reserve = 0;
  private readonly edges: HiddenEdges;
  private readonly summaries: Summaries;

  constructor(file: Binary, code: Ranges, pages: Pages, Decoder: new () => RiscDecoder) {
    super(file, pages, new Decoder(), new Decoder());
    this.edges = new HiddenEdges(file, code, new Decoder());
    this.summaries = new Summaries(file, new Decoder());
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
    if (kind === Kind.high && this.completesAtOnce(next, register, amount)) return;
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

  /** The commonest case by far: the next instruction turns the half into the address of a constant. */
  private completesAtOnce(at: number, register: number, half: number): boolean {
    const { decoder, pages } = this;
    if (decoder.decode(this.file.bytes, at, this.limit) === 0) return false;
    if (decoder.op !== Op.add || decoder.rd !== register || decoder.rn !== register || decoder.immediate === 0)
      return false;
    const address = half + decoder.immediate;
    if (pages.isCode(address) || this.mayAnchor(address)) return false;
    references.push(Use.address, at + this.bias, address);
    return true;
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
    return (holds & Holds.tables) === 0 || (this.taken >= 0 && this.pages.isLiteral(this.taken));
  }

  /** Reads instructions up to `end` or a change of flow. Returns the last one's offset, or -1 if the value is gone. */
  private readRun(lead: Lead, start: number, end: number, inside: number): number {
    const { decoder, first, limit, bias, ceiling } = this;
    const { bytes } = this.file;
    const { stack, frame } = this.convention;
    const { place } = lead;
    this.farBase = NO_REGISTER;
    for (let at = start | 0; ; ) {
      const next = (at + decoder.decode(bytes, at, ceiling)) | 0;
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
}
