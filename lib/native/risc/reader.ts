/** The references in the code of a load-store processor, whose addresses take several instructions to build. */
import type { Binary } from "../binary.ts";
import { Flow } from "../instruction.ts";
import type { CodeReader, Constant, Ranges, Stretch, Tables } from "../machine.ts";
import { REFERENCE_WORDS, references, Scan, Use } from "../references/scan.ts";
import { FLOAT, Op, type RiscDecoder, WORD } from "./decoder.ts";
import { type Bounds, Halves } from "./halves.ts";
import { PAGE, Pages } from "./pages.ts";
import { constantArguments } from "./registers.ts";
import { Kind } from "./uses.ts";

export class RiscReader implements CodeReader {
  readonly decoder: RiscDecoder;
  private readonly spare: RiscDecoder;
  private readonly pages: Pages;
  private readonly halves: Halves;
  /** Whether the range under the sweep inserts bits that an address could have. */
  private inserts = false;
  private globalBases: readonly number[] | undefined;

  /** `findGlobalBases` gives each value that the object puts into the convention's `global` register. */
  constructor(
    private readonly file: Binary,
    code: Ranges,
    tables: Tables | undefined,
    Decoder: new () => RiscDecoder,
    private readonly findGlobalBases: () => readonly number[] = () => [],
  ) {
    this.decoder = new Decoder();
    this.spare = new Decoder();
    this.pages = new Pages(file, code, tables);
    this.halves = new Halves(file, code, this.pages, Decoder);
  }

  sweep(scan: Scan, stretch: Stretch, allLabels: boolean): number {
    const { first, limit, bias } = stretch;
    const { decoder } = this;
    const { bytes, view } = this.file;
    const { global } = decoder.convention;
    const start = first + bias;
    const end = limit + bias;
    this.halves.begin(stretch, allLabels);
    let at = decoder.skim(view, first, stretch, allLabels, scan.labels);
    while (at < limit) {
      const next = (at + decoder.decode(bytes, at, limit)) | 0;
      if (next === at) break;
      const { op } = decoder;
      if (decoder.flow > Flow.padding) this.readTransfer(scan, at + bias, next + bias, start, end, bias);
      else if (op >= Op.high && op <= Op.insert) this.readValue(at + bias, next);
      else if (decoder.rn === global && global >= 0) this.readGlobal(scan, at + bias);
      at = decoder.skim(view, next, stretch, allLabels, scan.labels);
    }
    this.finish(stretch);
    if (!allLabels) dropSwept(scan.labels, stretch);
    return at;
  }

  record(scan: Scan, site: number, next: number, start: number, end: number): void {
    const { decoder } = this;
    const { global } = decoder.convention;
    const bias = start - this.file.offsetOf(start, 1, "code");
    const bounds = { first: start - bias, limit: end - bias, bias };
    this.halves.begin(bounds);
    if (decoder.flow > Flow.padding) this.readTransfer(scan, site, next, start, end, bias);
    else if (decoder.rn === global && global >= 0) this.readGlobal(scan, site);
    else this.readValue(site, next - bias);
    this.finish(bounds);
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
      else this.readValue(at + bias, next);
    }
    this.finish(stretch);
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
      if (flow === Flow.call) this.halves.followReturn(site, (next - bias) | 0, target - bias);
    }
  }

  /** `next` is an offset. */
  private readValue(site: number, next: number): void {
    const { decoder, halves, file } = this;
    const { op, rd, immediate } = decoder;
    if (op === Op.high) {
      if (decoder.alignment === 4 || !this.opensTransfer(next, rd))
        halves.follow(site, next, rd, Kind.high, decoder.addressAt(site), true);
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
    else if (op === Op.insert) this.inserts ||= decoder.inserted(0) <= file.span.end;
    else if (op === Op.upper && this.pages.isNear(immediate)) halves.follow(site, next, rd, Kind.upper, immediate);
  }

  /**
   * Addresses that are put together sixteen bits at a time. Compilers do that only in the large code model, where they
   * set the high bits to zero too, and each number is then followed. Otherwise the order of the instructions must do.
   */
  private readNumbers({ first, limit, bias }: Bounds): void {
    const { spare, file } = this;
    const built = new Float64Array(FLOAT);
    const numbers: [at: number, register: number, value: number][] = [];
    let isLarge = false;
    for (let at = first; at < limit; at += spare.alignment) {
      if (spare.decode(file.bytes, at, limit) === 0 || (spare.op !== Op.number && spare.op !== Op.insert)) continue;
      const { op, rd, shift, immediate } = spare;
      const value = spare.inserted(op === Op.number ? 0 : built[rd]!);
      built[rd] = value;
      isLarge ||= shift >= 32 && immediate === 0;
      if (op === Op.number) numbers.push([at, rd, value]);
      else if (this.pages.isNear(value)) references.push(Use.number, at + bias, value);
    }
    for (const [at, register, value] of isLarge ? numbers : [])
      this.halves.follow(at + bias, at + spare.alignment, register, Kind.partial, value);
  }

  private readGlobal(scan: Scan, site: number): void {
    const { op, rd, convention } = this.decoder;
    if (op < Op.add || (op !== Op.store && rd === convention.global)) return;
    this.globalBases ??= this.findGlobalBases();
    for (const base of this.globalBases) this.halves.complete(site, base);
    if (this.globalBases.length === 0 && this.file.fixed) scan.hasUnknownBase = true;
  }

  private finish(bounds: Bounds): void {
    if (this.inserts) this.readNumbers(bounds);
    this.inserts = false;
    this.halves.finish();
  }

  /** Whether the instruction at an offset is a direct call or jump that uses the register up. */
  private opensTransfer(at: number, register: number): boolean {
    const { spare } = this;
    const { bytes } = this.file;
    return spare.decode(bytes, at, bytes.length) > 0 && spare.flow > Flow.padding && spare.rd2 === register;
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
