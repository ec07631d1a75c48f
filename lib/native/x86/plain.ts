/**
 * A short cut past the decoder for most instructions: those that name no address and go on to the
 * next, and whose first two bytes after any REX prefix say so. The decoder fills the table on demand.
 */
import { Flow, Operand } from "../instruction.ts";
import { Decoder } from "./decoder.ts";
import { Form, ONE_BYTE_FORMS } from "./opcodes.ts";

const NOT_PLAIN = 0xff;
const LONGEST = 16;

/** By those two bytes; zero until they are first met. */
const lengths = new Uint8Array(1 << 16);
const decoder = new Decoder();

/** The instruction's length if it is plain and ends by `end`, and otherwise 0. */
export function plainLength(bytes: Uint8Array, at: number, end: number): number {
  if (end - at < 3) return 0;
  // 1 for a REX prefix, without a branch.
  const rex = (((bytes[at]! >> 4) ^ 4) - 1) >>> 31;
  const key = (bytes[at + rex]! << 8) | bytes[at + rex + 1]!;
  const length = (lengths[key] || learn(key)) + rex;
  return length < NOT_PLAIN && length <= end - at ? length : 0;
}

/** Later bytes could matter only as an index byte or a displacement, and these fillings bring out both. */
function learn(key: number): number {
  const form = ONE_BYTE_FORMS[key >> 8]!;
  const results = [0x00, 0x25].map((filling) => {
    const sample = new Uint8Array(LONGEST).fill(filling);
    sample.set([key >> 8, key & 0xff]);
    const length = form > Form.escape ? decoder.decode(sample, 0, LONGEST) : 0;
    const isPlain =
      length > 0 && decoder.flow === Flow.next && decoder.operand === Operand.none && decoder.immediateSize === 0;
    return isPlain ? length : NOT_PLAIN;
  });
  lengths[key] = results[0] === results[1] ? results[0]! : NOT_PLAIN;
  return lengths[key];
}
