/** An instruction that is one word of fields, at its address. */
export class BitFields {
  constructor(
    private readonly word: number,
    readonly address: number,
  ) {}

  is(mask: number, pattern: number): boolean {
    return (this.word & mask) >>> 0 === pattern;
  }

  bit(at: number): boolean {
    return this.field(at, 1) === 1;
  }

  field(lowest: number, width: number): number {
    return (this.word << (32 - lowest - width)) >>> (32 - width);
  }

  signed(lowest: number, width: number): number {
    return (this.word << (32 - lowest - width)) >> (32 - width);
  }
}
