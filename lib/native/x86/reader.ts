/** The references in x86-64 code, where one instruction holds a whole address. */
import type { Binary } from "../binary.ts";
import { Flow, LOWEST_ADDRESS, Note, Operand } from "../instruction.ts";
import type { CodeReader, Constant, Stretch } from "../machine.ts";
import { references, type Scan, Use } from "../references/scan.ts";
import { Decoder } from "./decoder.ts";
import { distanceOf, dropInnerJumps, possibleJumps } from "./jumps.ts";
import { constantArguments } from "./registers.ts";
import { Skimmer } from "./skim.ts";

const MAX_INT = 2 ** 31 - 1;
/** The sizes of an immediate that may follow a relative operand. */
const IMMEDIATE_SIZES = [0, 1, 2, 4];
/** Whatever the instruction, an operand relative to the program counter follows a ModRM byte of this form. */
const RELATIVE_MODRM = 0x05;

const skimmer = new Skimmer();

export class X86Reader implements CodeReader {
  readonly decoder = new Decoder();

  constructor(private readonly file: Binary) {}

  sweep(scan: Scan, stretch: Stretch, allLabels: boolean): number {
    const stop = skimmer.skim(this.file, stretch.first, stretch.limit, stretch.marks, stretch.firstBit);
    this.readNotes(scan, stretch, allLabels);
    return stop;
  }

  private readNotes(scan: Scan, stretch: Stretch, allLabels: boolean): void {
    const { first, limit, bias } = stretch;
    const { bytes, view, fixed, span } = this.file;
    const { notes } = skimmer;
    const noteWords = dropInnerJumps(scan, skimmer, stretch, view, allLabels);
    for (let word = 0; word < noteWords; word += 3) {
      const note = notes[word]!;
      const at = notes[word + 1]!;
      const next = notes[word + 2]!;
      if (note <= Note.call) {
        const target = next + distanceOf(view, note, next);
        if (target < first || target >= limit)
          references.push(note === Note.call ? Use.call : Use.jump, at + bias, target + bias);
        continue;
      }
      if (note === Note.other) {
        this.decoder.decode(bytes, at, limit);
        this.record(scan, at + bias, next + bias, first + bias, limit + bias);
        continue;
      }
      const value = view.getInt32(next - 4, true);
      if (note === Note.read) references.push(Use.read, at + bias, next + bias + value);
      else if (!fixed) continue;
      else if (note === Note.displacement) {
        if (Math.abs(value) >= LOWEST_ADDRESS) references.push(Use.indexed, at + bias, value);
      } else if (value >>> 0 >= span.start && value >>> 0 <= span.end)
        references.push(Use.number, at + bias, value >>> 0);
    }
  }

  record(scan: Scan, site: number, next: number, start: number, end: number): void {
    const { decoder } = this;
    const { flow, operand } = decoder;
    const { fixed, span } = this.file;
    const target = operand === Operand.relative ? next + decoder.displacement : decoder.displacement;
    if (flow === Flow.jump || flow === Flow.branch || flow === Flow.call) {
      if (target >= start && target < end) scan.labels.push(target);
      else references.push(flow === Flow.call ? Use.call : Use.jump, site, target);
      return;
    }
    if (flow === Flow.return) scan.returns = true;
    if (operand === Operand.relative || (operand === Operand.absolute && fixed)) {
      const plain = decoder.takesAddress ? Use.address : Use.read;
      references.push(
        flow === Flow.callIndirect ? Use.callThrough : flow === Flow.jumpIndirect ? Use.jumpThrough : plain,
        site,
        target,
      );
    } else {
      if (flow === Flow.jumpIndirect) scan.dispatches = true;
      if (operand === Operand.indexed && fixed) references.push(Use.indexed, site, target);
    }
    if (decoder.immediateSize === 0) return;
    const { immediate } = decoder;
    if (fixed && immediate >= span.start && immediate <= span.end) references.push(Use.number, site, immediate);
    // A compiler would have encoded a mere number this small in four bytes.
    if (decoder.immediateSize === 8 && Math.abs(immediate) <= MAX_INT)
      references.push(Use.tableOffset, site, immediate);
  }

  possibleTargets(stretch: Stretch): number[] {
    const { file } = this;
    const targets = possibleJumps(file, stretch);
    for (let at = stretch.first; at + 4 <= stretch.limit; at++) {
      if ((file.bytes[at - 1]! & 0xc7) !== RELATIVE_MODRM) continue;
      for (const size of IMMEDIATE_SIZES) targets.push(at + stretch.bias + 4 + file.i32(at) + size);
    }
    return targets;
  }

  constantArguments(start: number, site: number, bias: number): (Constant | undefined)[] {
    const known = constantArguments(this.file.bytes, start, site, bias);
    // Windows passes them in rcx, rdx, r8 and r9.
    return this.file.format === "pe" ? [known[3], known[2], known[4], known[5]] : known;
  }
}
