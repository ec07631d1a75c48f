/** A source file's text: how much of it is parsed, and where its lines start. */

/** The largest files that people ship, such as the TypeScript compiler, have about half of this. */
const MAX_CHARACTERS = 16 * 2 ** 20;

export const LINE_END = /\r\n?|\n/g;

/** Why a text is not given to a parser, if it is not. */
export const oversize = (text: string): string | undefined =>
  text.length > MAX_CHARACTERS ? `has more than ${MAX_CHARACTERS} characters` : undefined;

/** Whether a search for names could miss some, as it does in UTF-16 or where a crash left zeros. */
export const isGarbled = (text: string): boolean => text.includes("\0");

/** Where a number would go among ascending ones, before any that equal it. */
export function rankOf(number: number, ascending: readonly number[]): number {
  let [low, high] = [0, ascending.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((ascending[middle] as number) < number) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Lines and columns count from one. The text is searched only as far as it is asked about. */
export class Lines {
  private readonly starts = [0];
  private readonly ends: RegExp;
  private searched = 0;

  constructor(
    private readonly text: string,
    ends = LINE_END,
  ) {
    this.ends = new RegExp(ends);
  }

  readonly lineAt = (offset: number): number => {
    while (this.searched <= offset) {
      this.searched = this.ends.test(this.text) ? this.ends.lastIndex : Number.POSITIVE_INFINITY;
      this.starts.push(this.searched);
    }
    return rankOf(offset + 1, this.starts);
  };

  columnAt(offset: number): number {
    return offset - (this.starts[this.lineAt(offset) - 1] as number) + 1;
  }
}
