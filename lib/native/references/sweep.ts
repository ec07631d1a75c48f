/**
 * Reads the references out of a range of code.
 *
 * A range is swept from start to end, so every instruction in it counts, whatever its branch
 * conditions. Where that meets bytes that do not decode, the range may hold data, and is followed
 * along its control flow instead.
 */
import type { Binary } from "../binary.ts";
import { endsFlow, Flow, type InstructionDecoder } from "../instruction.ts";
import { type CodeReader, type Constant, machineOf, type Ranges, type Stretch, type Tables } from "../machine.ts";
import { references, Scan, Use } from "./scan.ts";

export { REFERENCE_WORDS, Scan, Use } from "./scan.ts";

const State = { unread: 0, clean: 1, dirty: 2 } as const;

export class Sweeper {
  /** Every instruction starts at a multiple of this. */
  readonly alignment: number;
  private readonly reader: CodeReader;
  private readonly decoder: InstructionDecoder;
  private readonly states: Uint8Array;
  /** One bit for each byte of code, set where the sweep found an instruction. */
  private readonly boundaries: Uint8Array;
  private readonly peeked = new Map<number, Scan>();
  private readonly followed = new Set<number>();

  constructor(
    private readonly file: Binary,
    private readonly code: Ranges,
    offsetTable?: number,
    tables?: Tables,
  ) {
    this.reader = machineOf(file).reader(file, code, offsetTable, tables);
    this.decoder = this.reader.decoder;
    this.alignment = this.decoder.alignment;
    this.states = new Uint8Array(code.count);
    this.boundaries = new Uint8Array(Math.floor((code.hull.end - code.hull.start) / 8) + 1);
  }

  /** An address in the range, minus its file offset. */
  biasOf(range: number): number {
    const start = this.code.starts[range]!;
    return start - this.file.offsetOf(start, this.code.ends[range]! - start, "code");
  }

  /** A sweep made before the range is known to be live. It is kept for when it is. */
  peek(range: number): Scan {
    return this.peeked.getOrInsertComputed(range, () => this.sweep(range));
  }

  /** The sweep of a live range. */
  take(range: number): Scan {
    const scan = this.states[range] === State.unread ? undefined : this.peeked.get(range);
    return scan && this.peeked.delete(range) ? scan : this.sweep(range);
  }

  sweep(range: number, allLabels = false): Scan {
    const stretch = this.stretchOf(range);
    const scan = new Scan();
    const stop = this.reader.sweep(scan, stretch, allLabels);
    this.states[range] = stop < stretch.limit ? State.dirty : State.clean;
    if (stop < stretch.limit) scan.undecodable = stop + stretch.bias;
    else this.findLast(scan, range, stretch.bias);
    scan.references = references.take();
    return scan;
  }

  /** Walks back over any padding to the range's last instruction. */
  private findLast(scan: Scan, range: number, bias: number): void {
    const start = this.code.starts[range]!;
    const end = this.code.ends[range]!;
    scan.lastFlow = Flow.next;
    for (let address = end - 1; address >= start; address--) {
      if (!this.isSwept(range, address)) continue;
      this.decoder.decode(this.file.bytes, (address - bias) | 0, (end - bias) | 0);
      scan.lastSite = address;
      if (this.decoder.flow === Flow.padding) continue;
      scan.lastFlow = this.decoder.flow;
      return;
    }
  }

  /** Follows control flow from `entry`, through instructions that neither the sweep nor an earlier call has read. */
  follow(range: number, entry: number): Scan {
    const [start, end, bias] = [this.code.starts[range]!, this.code.ends[range]!, this.biasOf(range)];
    const scan = new Scan();
    scan.labels.push(entry);
    while (scan.labels.length > 0) {
      let address = scan.labels.pop()!;
      while (!this.followed.has(address) && !this.isSwept(range, address)) {
        this.followed.add(address);
        const length = this.decoder.decode(this.file.bytes, address - bias, this.file.bytes.length);
        if (length === 0) {
          scan.undecodable ??= address;
          break;
        }
        const [site, next] = [address, address + length];
        const { flow } = this.decoder;
        this.reader.record(scan, site, next, start, end);
        if (endsFlow(flow)) break;
        if (next > end) references.push(Use.jump, site, next);
        else if (next === end) [scan.lastFlow, scan.lastSite] = [flow, site];
        if (next >= end) break;
        address = next;
      }
    }
    scan.references = references.take();
    return scan;
  }

  /** Whether a clean sweep of the range has already read an instruction here. */
  isSwept(range: number, address: number): boolean {
    const bit = address - this.code.hull.start;
    return this.states[range] === State.clean && ((this.boundaries[bit >>> 3]! >> (bit & 7)) & 1) === 1;
  }

  /** Whether an instruction of the range may start here. Sweeps it, if nothing has. */
  mayStartInstruction(range: number, address: number): boolean {
    if (address === this.code.starts[range]) return true;
    if ((address & (this.alignment - 1)) !== 0) return false;
    if (this.states[range] === State.unread) this.peek(range);
    return this.states[range] === State.dirty || this.isSwept(range, address);
  }

  /** Whatever the range could refer to, under any decoding of its bytes. */
  possibleTargets(range: number): number[] {
    return this.reader.possibleTargets(this.stretchOf(range));
  }

  /** The arguments of the call at `site`, given that nothing enters the code between `start` and it. */
  constantArguments(range: number, start: number, site: number): (Constant | undefined)[] {
    const bias = this.biasOf(range);
    return this.reader.constantArguments(start - bias, site - bias, bias);
  }

  private stretchOf(range: number): Stretch {
    const { code } = this;
    const bias = this.biasOf(range);
    return {
      range,
      first: (code.starts[range]! - bias) | 0,
      limit: (code.ends[range]! - bias) | 0,
      bias,
      marks: this.boundaries,
      firstBit: (bias - code.hull.start) | 0,
    };
  }
}
