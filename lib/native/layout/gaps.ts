/**
 * Cuts code that no symbol or unwind entry bounds into pieces, after instructions that end the flow.
 *
 * A cut is safe wherever every way across it shows in an instruction. A computed jump does not, so
 * the stretch between two call targets stays whole when it holds one, or anything undecodable.
 *
 * A function may also end with a call that never returns. On x86, padding shows that. Elsewhere a caller always has a
 * frame, so a new function has begun if a prologue follows the call, or a return that no epilogue precedes.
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
export function cutGap(file: Binary, start: number, end: number, isStubs = false): Range[] {
  const bias = start - file.offsetOf(start, end - start, "code");
  const { decoder } = machineOf(file);
  const { alignment } = decoder;
  const pieces: Piece[] = [];
  if (isPadding(decoder, file.bytes, start - bias, end - bias)) return pieces;
  const called = new Set<number>();
  const branches: Range[] = [];
  let piece: Piece | undefined;
  let last: Flow = Flow.halt;
  /** What follows the piece's last call, until an epilogue shows that to be part of the same function. */
  let afterCall: Range | undefined;
  let isFrameOpen = false;
  for (let address = start; address < end; ) {
    const at = (address - bias) | 0;
    const unit = alignment - (address % alignment);
    // Linkers also fill with zeros, which could otherwise decode as an instruction.
    const isFill: boolean = endsFlow(last) && isZero(file.bytes, at, unit);
    const length: number = isFill || unit < alignment ? 0 : decoder.decode(file.bytes, at, (end - bias) | 0);
    const flow: Flow = isFill ? Flow.padding : length === 0 ? Flow.next : decoder.flow;
    const next = Math.min(address + (length || unit), end);
    if (flow !== Flow.padding) {
      const stackChange = length === 0 ? undefined : decoder.stackChange;
      const target = next + decoder.displacement;
      const isAligned = stackChange === undefined && address % FUNCTION_ALIGNMENT === 0;
      if (!piece || endsFlow(last) || (isCall(last) && address > piece.end && isAligned)) {
        piece = { start: address, end: next, opaque: false };
        pieces.push(piece);
        afterCall = undefined;
        isFrameOpen = false;
      } else if (isCall(last) && stackChange !== undefined) afterCall = { start: address, end: piece.end };
      const leaves = flow === Flow.return || (flow === Flow.jump && (target < start || target >= end));
      if (afterCall && (stackChange! < 0 || leaves)) {
        piece.end = afterCall.end;
        piece = { start: afterCall.start, end: next, opaque: piece.opaque };
        pieces.push(piece);
        isFrameOpen = false;
      }
      if (stackChange) afterCall = undefined;
      if (stackChange !== undefined && (stackChange !== 0 || isCall(flow))) isFrameOpen = stackChange <= 0;
      piece.end = next;
      piece.opaque ||= length === 0 || (decoder.dispatches && !isStubs);
      if (flow === Flow.call) called.add(target);
      else if (flow === Flow.branch || (flow === Flow.jump && isFrameOpen))
        branches.push({ start: Math.min(address, target), end: Math.max(address, target) });
      last = flow;
    }
    address = next;
  }
  return pieces.length > 1 ? rejoin(pieces, called, branches) : pieces;
}

function isZero(bytes: Uint8Array, start: number, length: number): boolean {
  for (let at = start; at < start + length; at++) if (bytes[at] !== 0) return false;
  return true;
}

/** True of nearly every gap, so it is asked first. */
function isPadding(decoder: InstructionDecoder, bytes: Uint8Array, start: number, end: number): boolean {
  for (let at = start, length = 0; at < end; at += length) {
    length = decoder.decode(bytes, at, end);
    if (length === 0 || decoder.flow !== Flow.padding) return false;
  }
  return true;
}

/** Joins the pieces of an opaque stretch, and pieces that a conditional jump, or one inside a frame, shows to be one function. */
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
