/** What reading a range of code yields, on any architecture. */
import { Flow } from "../instruction.ts";

export const Use = {
  call: 0,
  jump: 1,
  /** The target is the word that holds the destination. */
  callThrough: 2,
  jumpThrough: 3,
  read: 4,
  address: 5,
  /** An immediate in a fixed-address program, which may be an address by chance. */
  number: 6,
  /** A base that registers are added to, in a fixed-address program. */
  indexed: 7,
  /** A distance from the global offset table, in the medium and large code models. */
  tableOffset: 8,
  /** The high half of an address whose low half was not found. */
  page: 9,
  /** In 32-bit x86: an address that is made, read, called through or indexed, if the base register holds that table's. */
  tableAddress: 10,
  tableRead: 11,
  tableCall: 12,
  tableIndexed: 13,
  /** An address from which code may reach the objects around it, in ways that were not all followed. */
  anchor: 14,
} as const;
export type Use = (typeof Use)[keyof typeof Use];

export const REFERENCE_WORDS = 3;

const NO_REFERENCES = new Float64Array(0);

/** Gathers one scan's references, so that each scan allocates once. */
class ReferenceList {
  private words = new Float64Array(REFERENCE_WORDS << 12);
  private length = 0;

  push(use: Use, site: number, target: number): void {
    if (this.length === this.words.length) this.grow();
    const { words, length } = this;
    words[length] = use;
    words[length + 1] = site;
    words[length + 2] = target;
    this.length = length + REFERENCE_WORDS;
  }

  /** Those pushed since the last call. */
  take(): Float64Array<ArrayBuffer> {
    if (this.length === 0) return NO_REFERENCES;
    // For a few words, `slice` costs more than the copying.
    const taken = new Float64Array(this.length);
    for (let index = 0; index < taken.length; index++) taken[index] = this.words[index]!;
    this.length = 0;
    return taken;
  }

  private grow(): void {
    const words = new Float64Array(this.length * 2);
    words.set(this.words);
    this.words = words;
  }
}

export class Scan {
  /** For each reference: its use, the instruction's address and the target. */
  references = NO_REFERENCES;
  /** Targets of jumps that stay inside the range. Unless asked for all, a sweep may leave out those that it decoded anyway. */
  readonly labels: number[] = [];
  returns = false;
  /** Whether it jumps to an address that it computes. */
  dispatches = false;
  /** The address from which its jump tables may be measured, if the instructions do not show it. */
  origin: number | undefined;
  /** Whether it makes addresses from a register whose value was not found. */
  hasUnknownBase = false;
  /** The last instruction before the range's end, padding apart, if control gets that far. */
  lastFlow: Flow = Flow.halt;
  lastSite = 0;
  /** The address of the first bytes that did not decode. */
  undecodable: number | undefined;
}

/** Shared, since each scan is finished before the next begins. */
export const references = new ReferenceList();
