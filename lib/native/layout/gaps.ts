/**
 * Cuts code that no symbol or unwind entry bounds into pieces, after instructions that end the flow.
 *
 * A cut is safe wherever every way across it shows in an instruction. A computed jump does not, so
 * the stretch between two call targets stays whole when it holds one, or anything undecodable.
 */
import type { Binary } from "../binary.ts";
import { endsFlow, Flow, type InstructionDecoder, isCall } from "../instruction.ts";
import { machineOf } from "../machine.ts";
import { floorIndex, type Range } from "../sorted.ts";

const FUNCTION_ALIGNMENT = 16;

interface Piece extends Range {
  opaque: boolean;
}

/** Padding between the pieces belongs to none of them. */
export function cutGap(file: Binary, start: number, end: number): Range[] {
  const bias = start - file.offsetOf(start, end - start, "code");
  const { decoder } = machineOf(file);
  const pieces: Piece[] = [];
  if (isPadding(decoder, file.bytes, start - bias, end - bias)) return pieces;
  const called = new Set<number>();
  const branches: Range[] = [];
  let piece: Piece | undefined;
  let last: Flow = Flow.halt;
  for (let address = start; address < end; ) {
    const at = address - bias;
    // Linkers also fill with zeros, which would otherwise decode as `add`.
    const isFill: boolean = endsFlow(last) && file.bytes[at] === 0;
    const length: number = isFill ? 1 : decoder.decode(file.bytes, at, end - bias);
    const flow: Flow = isFill ? Flow.padding : length === 0 ? Flow.next : decoder.flow;
    const next = address + (length || 1);
    if (flow !== Flow.padding) {
      const afterLastCall = isCall(last) && address > piece!.end && address % FUNCTION_ALIGNMENT === 0;
      if (!piece || endsFlow(last) || afterLastCall) {
        piece = { start: address, end: next, opaque: false };
        pieces.push(piece);
      }
      piece.end = next;
      piece.opaque ||= length === 0 || decoder.dispatches;
      const target = next + decoder.displacement;
      if (flow === Flow.call) called.add(target);
      else if (flow === Flow.branch)
        branches.push({ start: Math.min(address, target), end: Math.max(address, target) });
      last = flow;
    }
    address = next;
  }
  return pieces.length > 1 ? rejoin(pieces, called, branches) : pieces;
}

/** True of nearly every gap, so it is asked first. */
function isPadding(decoder: InstructionDecoder, bytes: Uint8Array, start: number, end: number): boolean {
  for (let at = start, length = 0; at < end; at += length) {
    length = decoder.decode(bytes, at, end);
    if (length === 0 || decoder.flow !== Flow.padding) return false;
  }
  return true;
}

/** Joins the pieces of an opaque stretch, and pieces that a conditional jump shows to be one function. */
function rejoin(pieces: Piece[], called: Set<number>, branches: Range[]): Range[] {
  const starts = Float64Array.from(pieces, (piece) => piece.start);
  const stretches: number[] = [];
  const opaque = new Set<number>();
  for (const [index, piece] of pieces.entries()) {
    const stretch = index === 0 || called.has(piece.start) ? index : stretches[index - 1]!;
    stretches.push(stretch);
    if (piece.opaque) opaque.add(stretch);
  }
  const joinsUpTo = pieces.map((_, index) => index);
  for (const branch of branches) {
    const [first, last] = [floorIndex(starts, branch.start), floorIndex(starts, branch.end)];
    if (first >= 0 && branch.end < pieces[last]!.end && stretches[first] === stretches[last]) {
      joinsUpTo[first] = Math.max(joinsUpTo[first]!, last);
    }
  }
  const joined: Range[] = [];
  let reach = -1;
  for (const [index, { start, end }] of pieces.entries()) {
    if (index <= reach || (stretches[index] !== index && opaque.has(stretches[index]!))) joined.at(-1)!.end = end;
    else joined.push({ start, end });
    reach = Math.max(reach, joinsUpTo[index]!);
  }
  return joined;
}
