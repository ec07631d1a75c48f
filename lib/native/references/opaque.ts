/**
 * How much of a file looks compressed or encrypted, by the entropy of evenly spaced windows. Machine code stays under
 * the bound, and so does what is hidden by a short repeating key.
 */

const WINDOW = 1024;
const MOST_WINDOWS = 256;
/** Bits in a byte. Random windows have about 7.8, and RISC-V's compressed instructions, the densest code, under 7. */
const OPAQUE_ENTROPY = 7.2;

export function opaqueBytes(bytes: Uint8Array): number {
  const windows = Math.min(MOST_WINDOWS, Math.floor(bytes.length / WINDOW));
  let opaque = 0;
  for (let index = 0; index < windows; index++) {
    const start = Math.floor((index * bytes.length) / windows);
    if (entropy(bytes.subarray(start, start + WINDOW)) >= OPAQUE_ENTROPY) opaque++;
  }
  return windows === 0 ? 0 : (opaque / windows) * bytes.length;
}

function entropy(window: Uint8Array): number {
  const counts = new Uint16Array(256);
  for (const byte of window) counts[byte]!++;
  return counts.reduce((sum, count) => (count ? sum - (count / WINDOW) * Math.log2(count / WINDOW) : sum), 0);
}
