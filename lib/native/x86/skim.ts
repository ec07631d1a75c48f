/**
 * The hot loop: finds where each instruction of a range starts, and which ones need a closer look.
 *
 * Most lengths follow from REX.W, the opcode and the next byte, so they come from a table, with no
 * branch for the processor to mispredict. The decoder fills that table on demand and handles the rest.
 */
import { Flow, Note, Operand } from "../instruction.ts";
import { Decoder } from "./decoder.ts";
import { AFTER_0F_FORMS, Form, ONE_BYTE_FORMS } from "./opcodes.ts";

/** An entry is a length, without REX and 0F, with a note above it. Zero is not yet known. */
const NOTE_SHIFT = 4;
const IRREGULAR = 0xff;
const LONGEST = 16;

const entries = new Uint8Array(1 << 18);
const decoder = new Decoder();

export class Skimmer {
  /** For each instruction that needs a look: its note, its offset and the offset after it. */
  notes = new Int32Array(0);
  noteWords = 0;

  /** Sets bit `offset + firstBit` of `marks` for each instruction. Returns `end`, or where decoding failed. */
  skim(bytes: Uint8Array, start: number, end: number, marks: Uint8Array, firstBit: number): number {
    if (this.notes.length < (end - start + 1) * 3) this.notes = new Int32Array((end - start + 1) * 6);
    const { notes } = this;
    let words = 0;
    let at = start;
    while (at < end) {
      const bit = (at + firstBit) | 0;
      marks[bit >>> 3]! |= 1 << (bit & 7);
      const first = bytes[at]!;
      const rex = (((first >> 4) ^ 4) - 1) >>> 31;
      const escaped = ((bytes[at + rex]! ^ 0x0f) - 1) >>> 31;
      const opcode = at + rex + escaped;
      const key = (((first >> 3) & rex) << 17) | (escaped << 16) | (bytes[opcode]! << 8) | bytes[opcode + 1]!;
      const entry = entries[key] || learn(key);
      let next = opcode + (entry & 15);
      let note = entry >> NOTE_SHIFT;
      if (entry === IRREGULAR || next > end) {
        next = at + decoder.decode(bytes, at, end);
        if (next === at) break;
        note = noteOf(decoder) === Note.none ? Note.none : Note.other;
      }
      notes[words] = note;
      notes[words + 1] = at;
      notes[words + 2] = next;
      words += 3 & (-note >> 31);
      at = next;
    }
    this.noteWords = words;
    return at;
  }
}

function noteOf({ flow, operand, immediateSize }: Decoder): number {
  if (flow > Flow.padding || operand !== Operand.none || immediateSize === 8) return Note.other;
  return immediateSize === 4 ? Note.immediate : Note.none;
}

/** For the instruction just decoded, which has no prefix. */
function tableNote(form: number, modrm: number): number {
  if (form === Form.rel8) return Note.shortJump;
  if (form === Form.rel32) return decoder.flow === Flow.call ? Note.call : Note.nearJump;
  if (form === Form.modrm && decoder.flow === Flow.next) {
    if (decoder.operand === Operand.relative && !decoder.takesAddress) return Note.read;
    if (modrm >> 6 === 2) return Note.displacement;
  }
  return noteOf(decoder);
}

/** Later bytes could matter only as an index byte or a displacement, and these two fillings bring out both. */
function learn(key: number): number {
  const lead = [...(key >> 17 ? [0x48] : []), ...(key & 0x10000 ? [0x0f] : [])];
  const opcode = (key >> 8) & 0xff;
  const form = (key & 0x10000 ? AFTER_0F_FORMS : ONE_BYTE_FORMS)[opcode]!;
  const entryFor = (filling: number): number => {
    const sample = new Uint8Array(LONGEST).fill(filling);
    sample.set([...lead, opcode, key & 0xff]);
    const length = form > Form.escape ? decoder.decode(sample, 0, LONGEST) : 0;
    if (length === 0) return IRREGULAR;
    const note = tableNote(form, key & 0xff);
    return (note << NOTE_SHIFT) | (length - lead.length);
  };
  const [plain, full] = [entryFor(0x00), entryFor(0x25)];
  entries[key] = (plain & 15) === (full & 15) ? full : IRREGULAR;
  return entries[key];
}
