/** The builds that a Mach-O file holds: one, or in a universal file one for each processor. */
import type { Reader } from "../../reader.ts";

export const MAGIC_64 = 0xfeedfacf;
const [UNIVERSAL, UNIVERSAL_64] = [0xcafebabe, 0xcafebabf];
/** A Java class has the same magic number, and then a version of at least this. */
export const MAX_SLICES = 45;
const PROCESSORS: Record<number, string> = {
  7: "i386",
  12: "arm",
  18: "ppc",
  16777223: "x86_64",
  16777228: "arm64",
  16777234: "ppc64",
  33554444: "arm64_32",
};
const VARIANTS: Record<string, string> = { "x86_64 8": "x86_64h", "arm64 2": "arm64e" };

export interface Slice {
  /** Its processor, as Apple's tools call it. */
  label: string;
  /** Undefined if there is no decoder for it. */
  architecture: "x86-64" | "arm64" | undefined;
  bytes: Uint8Array;
}

export function readSlices(file: Reader): Slice[] {
  const big = (offset: number): number => file.bytes.readUInt32BE(file.need(offset, 4, "the universal header"));
  if (big(0) !== UNIVERSAL && big(0) !== UNIVERSAL_64) return [slice(file.u32(4), file.u32(8), file.bytes)];
  const isWide = big(0) === UNIVERSAL_64;
  if (big(4) === 0 || big(4) >= MAX_SLICES) throw file.damaged(`it claims ${big(4)} slices`);
  const slices = Array.from({ length: big(4) }, (_, index) => {
    const at = 8 + index * (isWide ? 32 : 20);
    const wide = (offset: number): number => big(offset) * 2 ** 32 + big(offset + 4);
    const [offset, size] = isWide ? [wide(at + 8), wide(at + 16)] : [big(at + 8), big(at + 12)];
    return slice(big(at), big(at + 4), file.bytes.subarray(file.need(offset, size, `slice ${index}`), offset + size));
  });
  if (new Set(slices.map(({ label }) => label)).size < slices.length)
    throw file.damaged("it has two slices for one processor");
  return slices;
}

export function slice(type: number, subtype: number, bytes: Uint8Array): Slice {
  const family = PROCESSORS[type] ?? `processor ${type}`;
  const architecture = family === "x86_64" ? "x86-64" : family === "arm64" ? family : undefined;
  return { label: VARIANTS[`${family} ${subtype & 0xffffff}`] ?? family, architecture, bytes };
}
