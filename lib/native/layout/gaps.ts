/**
 * Cuts code that no symbol or unwind entry bounds into pieces, after instructions that end the flow.
 *
 * A cut is safe wherever every way across it shows in an instruction. A computed jump does not, so the stretch between
 * two call targets stays whole when it holds one, or anything undecodable. Where the machine's tables can be read,
 * a prologue that nothing branches to bounds such a stretch as well.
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
  dispatches: boolean;
  isUndecodable: boolean;
  /** Whether it moves the stack pointer down before it calls anything or moves that up. Undefined until one happens. */
  opensFrame: boolean | undefined;
}

interface Flows {
  pieces: Piece[];
  called: Set<number>;
  /** The conditional jumps, and the jumps inside a frame, which are no tail calls. */
  branches: Range[];
  labels: Set<number>;
}

/** Padding between the pieces belongs to none of them. Stubs jump through no tables. */
export function cutGap(file: Binary, start: number, end: number, isStubs = false): Range[] {
  const bias = start - file.offsetOf(start, end - start, "code");
  const { decoder, hasReadableTables } = machineOf(file);
  if (isPadding(decoder, file.bytes, (start - bias) | 0, (end - bias) | 0)) return [];
  const flows = readFlows(decoder, file.bytes, start, end, bias);
  if (isStubs) for (const piece of flows.pieces) piece.dispatches = false;
  return flows.pieces.length > 1 ? rejoin(flows, hasReadableTables) : flows.pieces;
}

function readFlows(decoder: InstructionDecoder, bytes: Uint8Array, start: number, end: number, bias: number): Flows {
  const { alignment } = decoder;
  const flows: Flows = { pieces: [], called: new Set(), branches: [], labels: new Set() };
  const open = (address: number): Piece => {
    const piece = { start: address, end: address, dispatches: false, isUndecodable: false, opensFrame: undefined };
    flows.pieces.push(piece);
    return piece;
  };
  const first = (start - bias) | 0;
  const limit = (end - bias) | 0;
  let piece: Piece | undefined;
  let last: Flow = Flow.halt;
  /**
   * What lies between the piece's last call and the next instruction, until an epilogue shows the function to go on.
   */
  let afterCall: Range | undefined;
  let isFrameOpen = false;
  for (let at = first, next = at; at < limit; at = next) {
    const address = at + bias;
    const unit = alignment - (address & (alignment - 1));
    // Linkers also fill with zeros, which could otherwise decode as an instruction.
    const isFill: boolean = endsFlow(last) && isZero(bytes, at, unit) && !flows.labels.has(address);
    const length: number = isFill || unit < alignment ? 0 : decoder.decode(bytes, at, limit);
    const flow: Flow = isFill ? Flow.padding : length === 0 ? Flow.next : decoder.flow;
    next = Math.min(at + (length || unit), limit);
    if (flow === Flow.padding) continue;

    const stackChange = length === 0 ? undefined : decoder.stackChange;
    const target = next + bias + decoder.displacement;
    if (!piece || endsFlow(last) || (isCall(last) && stackChange === undefined && followsPadding(piece, address))) {
      piece = open(address);
      afterCall = undefined;
      isFrameOpen = false;
    } else if (isCall(last) && stackChange !== undefined) afterCall = { start: piece.end, end: address };
    const leaves = flow === Flow.return || (flow === Flow.jump && (target < start || target >= end));
    if (afterCall && (stackChange! < 0 || leaves)) {
      const before = piece;
      before.end = afterCall.start;
      piece = open(afterCall.end);
      piece.isUndecodable = before.isUndecodable;
      afterCall = undefined;
      isFrameOpen = false;
    }
    if (stackChange !== undefined && (stackChange !== 0 || isCall(flow))) {
      piece.opensFrame ??= stackChange < 0;
      isFrameOpen = stackChange <= 0;
      afterCall = undefined;
    }
    piece.end = next + bias;
    if (length === 0) piece.isUndecodable = true;
    else if (decoder.dispatches) piece.dispatches = true;
    else if (flow === Flow.call) flows.called.add(target);
    else if (flow === Flow.branch || (flow === Flow.jump && isFrameOpen)) {
      flows.branches.push({ start: Math.min(address, target), end: Math.max(address, target) });
      flows.labels.add(target);
    }
    last = flow;
  }
  return flows;
}

function followsPadding(piece: Piece, address: number): boolean {
  return address > piece.end && address % FUNCTION_ALIGNMENT === 0;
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

/** Joins the pieces of an opaque stretch, and pieces that a branch shows to be one function. */
function rejoin({ pieces, called, branches, labels }: Flows, hasReadableTables: boolean): Range[] {
  const starts = Float64Array.from(pieces, (piece) => piece.start);
  const stretches = stretchesOf(pieces, ({ start }) => called.has(start));
  const joinsUpTo = pieces.map((_, index) => index);
  for (const branch of branches) {
    const first = floorIndex(starts, branch.start);
    const last = floorIndex(starts, branch.end);
    if (first >= 0 && branch.end < pieces[last]!.end && stretches[first] === stretches[last]) {
      joinsUpTo[first] = Math.max(joinsUpTo[first]!, last);
    }
  }
  // A function without a frame may start at a computed jump, unless something before it has no visible way in.
  let isAccounted = true;
  const startsFunction = ({ start, opensFrame, dispatches }: Piece): boolean => {
    const isLabel = labels.has(start);
    const starts = called.has(start) || (!isLabel && (opensFrame ?? (dispatches && isAccounted)));
    isAccounted = !dispatches && (starts || (isAccounted && isLabel));
    return starts;
  };
  const functions = hasReadableTables ? stretchesOf(pieces, startsFunction) : stretches;
  joinStretches(joinsUpTo, functions, (index) => pieces[index]!.dispatches || pieces[index]!.isUndecodable);

  const joined: Range[] = [];
  let reach = -1;
  for (const [index, { start, end }] of pieces.entries()) {
    if (index <= reach) joined.at(-1)!.end = end;
    else joined.push({ start, end });
    reach = Math.max(reach, joinsUpTo[index]!);
  }
  return joined;
}

/** For each piece, the last one up to it that starts a stretch. */
function stretchesOf(pieces: Piece[], startsStretch: (piece: Piece) => boolean): number[] {
  let stretch = 0;
  return pieces.map((piece, index) => {
    if (startsStretch(piece)) stretch = index;
    return stretch;
  });
}

function joinStretches(joinsUpTo: number[], stretches: number[], isOpaque: (piece: number) => boolean): void {
  const opaque = new Set(stretches.filter((_, index) => isOpaque(index)));
  for (const [index, stretch] of stretches.entries())
    if (opaque.has(stretch)) joinsUpTo[stretch] = Math.max(joinsUpTo[stretch]!, index);
}
