/** What GNU binutils say about a file: the second opinion that the analyzer is held against. */
import { type CommandOptions, execute } from "../../support/assay.ts";

export interface Range {
  start: number;
  end: number;
}

export interface CodeSymbol {
  /** Demangled and without parameters, as in `Circle::area` or `parse.cold`. */
  name: string;
  address: number;
}

export interface CodeSection extends Range {
  name: string;
  /** Where `start` lies in the file. */
  offset: number;
}

export const fromHex = (digits = ""): number => Number.parseInt(digits, 16);
export const toHex = (address: number): string => `0x${address.toString(16)}`;

/** The standard output of a program that has to be installed and has to succeed. */
export async function outputOf(argv: readonly string[], options?: CommandOptions): Promise<string> {
  const { status, stdout, stderr } = await execute(argv, { ...options, env: { LC_ALL: "C", ...options?.env } });
  if (status !== 0) throw new Error(`${argv.join(" ")} exited with ${status}\n${stderr}`);
  return stdout;
}

/** The one of `ranges`, which are sorted and disjoint, that holds the address. */
export function rangeAt<T extends Range>(ranges: readonly T[], address: number): T | undefined {
  let low = 0;
  let high = ranges.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    const range = ranges[middle] as T;
    if (address < range.start) high = middle;
    else if (address >= range.end) low = middle + 1;
    else return range;
  }
  return undefined;
}

/** In order of address. */
export async function codeSymbols(path: string, nm = "nm"): Promise<CodeSymbol[]> {
  const listing = await outputOf([nm, "--defined-only", "--demangle", "--numeric-sort", path]);
  return [...listing.matchAll(/^(\w+) [tTW] (.+?)(?: \[clone (\S+)\])?$/gm)].map(
    ([, address, signature = "", clone = ""]) => ({
      name: signature.replace(/\([^()]*\)( const)?$/, "") + clone,
      address: fromHex(address),
    }),
  );
}

export async function codeSections(path: string): Promise<CodeSection[]> {
  const listing = await outputOf(["readelf", "--section-headers", "--wide", path]);
  return [...listing.matchAll(/\] (\S+) +PROGBITS +(\w+) (\w+) (\w+) \w+ +\w*X/g)].map(
    ([, name = "", address, offset, size]) => ({
      name,
      start: fromHex(address),
      end: fromHex(address) + fromHex(size),
      offset: fromHex(offset),
    }),
  );
}

export async function unwindRanges(path: string): Promise<Range[]> {
  const listing = await outputOf(["readelf", "--debug-dump=frames,no-follow-links", path]);
  return [...listing.matchAll(/ FDE .* pc=(\w+)\.\.(\w+)/g)]
    .map(([, start, end]) => ({ start: fromHex(start), end: fromHex(end) }))
    .sort((a, b) => a.start - b.start);
}
