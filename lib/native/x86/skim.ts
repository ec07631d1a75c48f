/**
 * The hot loop: finds where each instruction of a range starts, and which ones need a closer look.
 *
 * Most lengths follow from REX.W, the opcode and the next byte, so they come from a table, with no
 * branch for the processor to mispredict. The decoder fills that table on demand and handles the rest.
 */

import type { Reader } from "../../reader.ts";
import { Flow, Note, Operand } from "../instruction.ts";
import { Decoder } from "./decoder.ts";
import { AFTER_0F_FORMS, Form } from "./opcodes.ts";

/** An entry is a length, without REX and 0F, with a note above it. Zero is not yet known. */
const NOTE_SHIFT = 4;
const IRREGULAR = 0xff;
const LONGEST = 16;
const ESCAPED = 1;
const WIDE = 2;
const LEAD_BITS = 24;
/** Stands for the last bytes of a file, since whatever has a prefix is left to the decoder. */
const PREFIX = 0x66 << 24;

const sample = new Uint8Array(LONGEST);

/** By an instruction's first two bytes: how many bits REX and 0F take up, and below that whether it has REX.W and 0F. */
function leadsFor(wordSize: number): Uint8Array {
  const leads = new Uint8Array(1 << 16).fill(8 | ESCAPED, 0x0f00, 0x1000);
  for (let rex = 0x40; rex < 0x50 && wordSize === 8; rex++) {
    const wide = rex & 8 ? WIDE : 0;
    leads.fill(8 | wide, rex << 8, (rex + 1) << 8);
    leads[(rex << 8) | 0x0f] = 16 | ESCAPED | wide;
  }
  return leads;
}

export class Skimmer {
  /** For each instruction that needs a look: its note, its offset and the offset after it. */
  notes = new Int32Array(0);
  noteWords = 0;
  readonly entries = new Uint8Array(1 << 18);
  readonly decoder: Decoder;
  private readonly leads: Uint8Array;

  constructor(wordSize: 4 | 8 = 8) {
    this.decoder = new Decoder(wordSize);
    this.leads = leadsFor(wordSize);
  }

  /** Sets bit `offset + bitBase` of `marks` for each instruction. Returns `limit`, or where decoding failed. */
  skim({ bytes, view }: Reader, start: number, limit: number, marks: Uint8Array, bitBase: number): number {
    const [end, firstBit] = [limit | 0, bitBase | 0];
    if (this.notes.length < (end - start + 1) * 3) this.notes = new Int32Array((end - start + 1) * 6);
    const { notes, entries, leads, decoder } = this;
    const lastWord = (bytes.length - 4) | 0;
    let words = 0;
    let at = start | 0;
    while (at < end) {
      const bit = (at + firstBit) | 0;
      marks[bit >>> 3]! |= 1 << (bit & 7);
      // Big-endian, so that the entries of one opcode share cache lines.
      const word = at <= lastWord ? view.getInt32(at) : PREFIX;
      const lead = leads[word >>> 16]!;
      const key = ((lead & (WIDE | ESCAPED)) << 16) | ((word << (lead & LEAD_BITS)) >>> 16);
      const entry = entries[key] || learn(this, key);
      let next = (at + (lead >> 3) + (entry & 15)) | 0;
      let note = entry >> NOTE_SHIFT;
      if (entry === IRREGULAR || next > end) {
        next = (at + decoder.decode(bytes, at, end)) | 0;
        if (next === at) break;
        note = noteOf(decoder) === Note.none ? Note.none : Note.other;
      }
      notes[words] = note;
      notes[(words + 1) | 0] = at;
      notes[(words + 2) | 0] = next;
      words = (words + (3 & ((0 - note) >> 31))) | 0;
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
function tableNote(decoder: Decoder, form: number, modrm: number): number {
  if (form === Form.rel8) return Note.shortJump;
  if (form === Form.rel32) return decoder.flow === Flow.call ? Note.call : Note.nearJump;
  if (form === Form.address && decoder.operand === Operand.absolute) return Note.read;
  if (form === Form.modrm && decoder.flow === Flow.next) {
    if ((modrm & 0xc7) === 5 && !decoder.takesAddress) return Note.read;
    if (modrm >> 6 === 2) return Note.displacement;
  }
  return noteOf(decoder);
}

/** Later bytes could matter only as an index byte or a displacement, and these two fillings bring out both. */
function learn({ entries, decoder }: Skimmer, key: number): number {
  const plain = entryFor(decoder, key, 0x00);
  const full = entryFor(decoder, key, 0x25);
  const entry = (plain & 15) === (full & 15) ? full : IRREGULAR;
  // Without a ModRM byte, the opcode alone decides.
  if (formOf(decoder, key) < Form.modrm) entries.fill(entry, key & ~0xff, (key | 0xff) + 1);
  else entries[key] = entry;
  return entry;
}

function formOf({ forms }: Decoder, key: number): number {
  return ((key >> 16) & ESCAPED ? AFTER_0F_FORMS : forms)[(key >> 8) & 0xff]!;
}

function entryFor(decoder: Decoder, key: number, filling: number): number {
  const modrm = key & 0xff;
  const form = formOf(decoder, key);
  let lead = 0;
  sample.fill(filling);
  if ((key >> 16) & WIDE) sample[lead++] = 0x48;
  if ((key >> 16) & ESCAPED) sample[lead++] = 0x0f;
  sample[lead] = (key >> 8) & 0xff;
  sample[lead + 1] = modrm;
  const length = form > Form.escape ? decoder.decode(sample, 0, LONGEST) : 0;
  return length === 0 ? IRREGULAR : (tableNote(decoder, form, modrm) << NOTE_SHIFT) | (length - lead);
}
