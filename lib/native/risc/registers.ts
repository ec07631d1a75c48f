/**
 * Finds a call's constant arguments, by running the straight-line code before it.
 * An instruction that is not understood makes every register unknown.
 */
import { isCall } from "../instruction.ts";
import type { Constant } from "../machine.ts";
import { FLOAT, NO_REGISTER, Op, type RiscDecoder, WORD } from "./decoder.ts";

type Known = (Constant | undefined)[];

/** `start` and `site` are file offsets, and `globalBase` is what the convention's `global` register holds. */
export function constantArguments(
  decoder: RiscDecoder,
  bytes: Uint8Array,
  start: number,
  site: number,
  bias: number,
  globalBase?: number,
): Known {
  const { convention } = decoder;
  const known: Known = new Array(FLOAT).fill(undefined);
  for (let at = start; at < site; ) {
    const length = decoder.decode(bytes, at, site);
    if (length === 0) return [];
    if (globalBase !== undefined) known[convention.global] = { kind: "address", value: globalBase };
    const result = resultOf(decoder, known, at + bias);
    for (let register = 0; register < FLOAT; register++) {
      if (decoder.op === Op.unknown || (isCall(decoder.flow) && !convention.isSaved(register)))
        known[register] = undefined;
      else if (decoder.overwrites(register)) known[register] = register === decoder.rd ? result : undefined;
    }
    at += length;
  }
  return convention.arguments.map((register) => known[register]);
}

function resultOf(decoder: RiscDecoder, known: Known, site: number): Constant | undefined {
  const { op, rn, rm, immediate, size } = decoder;
  const source = known[rn];
  const base = source?.kind === "load" ? undefined : source;
  switch (op) {
    case Op.high:
    case Op.near:
      return { kind: "address", value: decoder.addressAt(site) };
    case Op.literal:
      return size === WORD ? { kind: "load", value: decoder.addressAt(site) } : undefined;
    case Op.upper:
      return { kind: "number", value: immediate };
    case Op.number:
      return { kind: "number", value: decoder.inserted(0) };
    case Op.insert:
      return base?.kind === "number" && base.value >= 0 ? { ...base, value: decoder.inserted(base.value) } : undefined;
    case Op.add:
      return immediate === 0 ? source : base && { ...base, value: base.value + immediate };
    case Op.move:
      return rm === NO_REGISTER ? source : undefined;
    case Op.load:
      return base && size === WORD ? { kind: "load", value: base.value + immediate } : undefined;
    default:
      return undefined;
  }
}
