/** The references in the code of a load-store processor, whose addresses take several instructions to build. */
import type { Binary } from "../binary.ts";
import { Flow } from "../instruction.ts";
import type { CodeReader, Constant, Ranges, Stretch } from "../machine.ts";
import { REFERENCE_WORDS, references, Scan, Use } from "../references/scan.ts";
import { Op, type RiscDecoder, WORD } from "./decoder.ts";
import { Halves, Kind } from "./halves.ts";
import { HiddenEdges } from "./hidden-edges.ts";
import { constantArguments } from "./registers.ts";

const PAGE = 4096;
/** The longest run of instructions that is taken for one that an outliner made into a function. */
const LONGEST_OUTLINED = 64;
const NO_OFFSETS: readonly number[] = [];

export class RiscReader implements CodeReader {
  readonly decoder: RiscDecoder;
  private readonly spare: RiscDecoder;
  private readonly halves: Halves;
  /** By a callee's offset, those of the high halves that it may return with. */
  private readonly leftovers = new Map<number, readonly number[]>();
  /** The numbers that the range under the sweep sets, each as its offset. They matter only if it inserts bits. */
  private readonly numbers: number[] = [];
  private inserts = false;
  private globalBases: readonly number[] | undefined;

  /** `findGlobalBases` gives each value that the object puts into the convention's `global` register. */
  constructor(
    private readonly file: Binary,
    code: Ranges,
    Decoder: new () => RiscDecoder,
    private readonly findGlobalBases: () => readonly number[] = () => [],
  ) {
    this.decoder = new Decoder();
    this.spare = new Decoder();
    this.halves = new Halves(file, new Decoder(), new Decoder(), new HiddenEdges(file, code, new Decoder()));
  }

  sweep(scan: Scan, stretch: Stretch, allLabels: boolean): number {
    const { first, limit, bias, marks, firstBit } = stretch;
    const { decoder } = this;
    const { bytes } = this.file;
    const { global } = decoder.convention;
    const start = first + bias;
    const end = limit + bias;
    this.halves.begin(stretch);
    let at = first;
    while (at < limit) {
      const bit = (at + firstBit) | 0;
      marks[bit >>> 3]! |= 1 << (bit & 7);
      const next = at + decoder.decode(bytes, at, limit);
      if (next === at) break;
      const { op } = decoder;
      if (decoder.flow > Flow.padding) this.readTransfer(scan, at + bias, next + bias, start, end, bias);
      else if (op >= Op.high && op <= Op.insert) this.readValue(at + bias, next, at);
      else if (decoder.rn === global && global >= 0) this.readGlobal(scan, at + bias);
      at = next;
    }
    this.finish(bias);
    if (!allLabels) dropSwept(scan.labels, stretch);
    return at;
  }

  record(scan: Scan, site: number, next: number, start: number, end: number): void {
    const { decoder } = this;
    const { global } = decoder.convention;
    const bias = start - this.file.offsetOf(start, 1, "code");
    this.halves.begin({ first: start - bias, limit: end - bias, bias });
    if (decoder.flow > Flow.padding) this.readTransfer(scan, site, next, start, end, bias);
    else if (decoder.rn === global && global >= 0) this.readGlobal(scan, site);
    else this.readValue(site, next - bias, site - bias);
    this.inserts = true;
    this.finish(bias);
  }

  possibleTargets(stretch: Stretch): number[] {
    const { decoder } = this;
    const { limit, bias } = stretch;
    const scan = new Scan();
    this.halves.begin(stretch);
    for (let at = stretch.first; at < limit; at += decoder.alignment) {
      const next = at + decoder.decode(this.file.bytes, at, limit);
      if (next === at) continue;
      if (decoder.flow > Flow.padding) this.readTransfer(scan, at + bias, next + bias, 0, 0, bias);
      else if (decoder.rn === decoder.convention.global && decoder.rn >= 0) this.readGlobal(scan, at + bias);
      else this.readValue(at + bias, next, at);
    }
    this.finish(bias);
    const found = references.take();
    return Array.from({ length: found.length / REFERENCE_WORDS }, (_, index) => found[index * REFERENCE_WORDS + 2]!);
  }

  constantArguments(start: number, site: number, bias: number): (Constant | undefined)[] {
    this.globalBases ??= this.findGlobalBases();
    const base = this.globalBases.length === 1 ? this.globalBases[0] : undefined;
    return constantArguments(this.spare, this.file.bytes, start, site, bias, base);
  }

  private readTransfer(scan: Scan, site: number, next: number, start: number, end: number, bias: number): void {
    const { flow, displacement, dispatches } = this.decoder;
    if (flow === Flow.return) scan.returns = true;
    else if (dispatches) scan.dispatches = true;
    else if (flow === Flow.jump || flow === Flow.branch || flow === Flow.call) {
      const target = next + displacement;
      if (target >= start && target < end) scan.labels.push(target);
      else references.push(flow === Flow.call ? Use.call : Use.jump, site, target);
      if (flow === Flow.call) this.readLeftovers(site, (next - bias) | 0, target - bias, bias);
    }
  }

  /** `next` and `at` are offsets. */
  private readValue(site: number, next: number, at: number): void {
    const { decoder, halves, file } = this;
    const { op, rd, immediate } = decoder;
    if (op === Op.high) {
      if (!this.opensTransfer(next, rd)) halves.follow(site, next, rd, Kind.high, decoder.addressAt(site), true);
    } else if (op === Op.near) {
      const address = decoder.addressAt(site);
      // To avoid a processor's erratum, linkers put this in the place of a high half.
      if (address % PAGE === 0) halves.follow(site, next, rd, Kind.high, address);
      else if (halves.mayAnchor(address)) halves.follow(site, next, rd, Kind.anchor, address);
      halves.report(site, next, rd, Use.address, address);
    } else if (op === Op.literal) {
      const address = decoder.addressAt(site);
      const word = file.fixed && decoder.size === WORD ? file.wordAt(address) : 0;
      halves.report(site, next, rd, Use.read, address);
      if (word !== 0 && halves.mayAnchor(word)) halves.follow(site, next, rd, Kind.anchor, word);
    } else if (!file.fixed) return;
    else if (op === Op.number) this.numbers.push(at);
    else if (op === Op.insert) this.inserts = true;
    else if (op === Op.upper && this.isNearSpan(immediate)) {
      halves.follow(site, next, rd, Kind.upper, immediate);
    }
  }

  private readGlobal(scan: Scan, site: number): void {
    const { op, rd, convention } = this.decoder;
    if (op < Op.add || (op !== Op.store && rd === convention.global)) return;
    this.globalBases ??= this.findGlobalBases();
    for (const base of this.globalBases) this.halves.complete(site, base);
    if (this.globalBases.length === 0 && this.file.fixed) scan.hasUnknownBase = true;
  }

  private finish(bias: number): void {
    const { spare, numbers } = this;
    for (let index = 0; index < numbers.length && this.inserts; index++) {
      const at = numbers[index]!;
      const next = at + spare.decode(this.file.bytes, at, this.file.bytes.length);
      this.halves.follow(at + bias, next, spare.rd, Kind.partial, spare.inserted(0));
    }
    numbers.length = 0;
    this.inserts = false;
    this.halves.finish();
  }

  private isNearSpan(address: number): boolean {
    return address > this.file.span.start - PAGE && address < this.file.span.end + PAGE;
  }

  /** Whether the instruction at an offset is a direct call or jump that uses the register up. */
  private opensTransfer(at: number, register: number): boolean {
    const { spare } = this;
    const { bytes } = this.file;
    return spare.decode(bytes, at, bytes.length) > 0 && spare.flow > Flow.padding && spare.rd2 === register;
  }

  private readLeftovers(site: number, back: number, callee: number, bias: number): void {
    const { spare, file } = this;
    let offsets = this.leftovers.get(callee);
    if (!offsets) {
      offsets = file.loadAt(callee + bias) === file.loadAt(site) ? this.findLeftovers(callee | 0) : NO_OFFSETS;
      this.leftovers.set(callee, offsets);
    }
    for (let index = 0; index < offsets.length; index++) {
      const at = offsets[index]!;
      const next = at + spare.decode(file.bytes, at, file.bytes.length);
      if (spare.op === Op.upper) this.halves.followOut(site, back, next, spare.rd, Kind.upper, spare.immediate);
      else this.halves.followOut(site, back, next, spare.rd, Kind.high, spare.addressAt(at + bias));
    }
  }

  /** None unless the callee is one straight line, and no stub. */
  private findLeftovers(callee: number): readonly number[] {
    const { spare, file } = this;
    let offsets = NO_OFFSETS;
    for (let at = callee, count = 0; count < LONGEST_OUTLINED; count++) {
      const length = spare.decode(file.bytes, at, file.bytes.length);
      const { op, flow } = spare;
      if (length === 0 || flow === Flow.branch) break;
      if (flow >= Flow.jump)
        return flow === Flow.jump || flow === Flow.return || spare.dispatches ? offsets : NO_OFFSETS;
      if (op === Op.high || (op === Op.upper && file.fixed && this.isNearSpan(spare.immediate)))
        offsets = [...offsets, at];
      at += length;
    }
    return NO_OFFSETS;
  }
}

function dropSwept(labels: number[], { bias, marks, firstBit }: Stretch): void {
  let kept = 0;
  for (let index = 0; index < labels.length; index++) {
    const bit = (labels[index]! - bias + firstBit) | 0;
    if (((marks[bit >>> 3]! >> (bit & 7)) & 1) === 0) labels[kept++] = labels[index]!;
  }
  labels.length = kept;
}
