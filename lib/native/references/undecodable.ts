/**
 * Bytes in live code that do not decode: data, or an instruction that Assay does not know.
 *
 * If control in a declared function runs into them, they could do anything in their object.
 * Otherwise every run of bytes in the range that could be an operand is tried as one, which
 * covers whatever the range would reference under any decoding.
 */
import { NONE } from "../../graph/solver.ts";
import { hex } from "../reader.ts";
import { keepAnyTable, keepEverything } from "./bounds.ts";
import { toWord } from "./data.ts";
import type { ReferenceGraph } from "./graph.ts";
import type { Image } from "./image.ts";
import { Steps } from "./steps.ts";
import { toAddress, toCode } from "./targets.ts";

/** The sizes of an immediate that may follow a relative operand. */
const IMMEDIATE_SIZES = [0, 1, 2, 4];
const SHORT_JUMP_REACH = 128;
/** Whatever the instruction, an operand relative to the program counter follows a ModRM byte of this form. */
const RELATIVE_MODRM = 0x05;

export function unknownInstruction(graph: ReferenceGraph, image: Image, from: number, address: number): void {
  const message = `${image.name} has an undecodable instruction at ${hex(address)}`;
  graph.blindSpot(from, { code: "undecodable-instruction", message }, (node) => keepEverything(graph, image, node));
}

export function unknownBytes(graph: ReferenceGraph, image: Image, from: number, range: number): void {
  const [start, end] = [image.code.starts[range]!, image.code.ends[range]!];
  const message = `${image.name} has data or undecodable instructions in its code between ${hex(start)} and ${hex(end)}`;
  graph.blindSpot(from, { code: "undecodable-instruction", message }, (node) => {
    const { file } = image;
    const source = { node, step: Steps.addressTaken, site: NONE };
    const bias = image.sweeper.biasOf(range);
    const attempt = (target: number): void => {
      if ((target >= start && target < end) || target < file.span.start || target > file.span.end) return;
      toAddress(graph, image, source, target, true);
      toWord(graph, image, node, NONE, target);
    };
    for (let address = start; address + 4 <= end; address++) {
      const value = file.i32(address - bias);
      const before = file.u8(address - 1 - bias);
      if (isNearJump(before, file.u8(address - 2 - bias))) attempt(address + 4 + value);
      if ((before & 0xc7) === RELATIVE_MODRM) for (const size of IMMEDIATE_SIZES) attempt(address + 4 + size + value);
      if (file.fixed) attempt(value >>> 0);
    }
    for (let address = start; address + 2 <= end; address++) {
      if (address - start > SHORT_JUMP_REACH && end - address > SHORT_JUMP_REACH + 2) continue;
      if (isShortJump(file.u8(address - bias))) attempt(address + 2 + file.bytes.readInt8(address + 1 - bias));
    }
    toCode(graph, image, source, end);
    if (file.fixed) keepAnyTable(graph, image, node);
  });
}

function isShortJump(opcode: number): boolean {
  return (opcode & 0xf0) === 0x70 || (opcode & 0xfc) === 0xe0 || opcode === 0xeb;
}

function isNearJump(opcode: number, escapeByte: number): boolean {
  return (
    opcode === 0xe8 ||
    opcode === 0xe9 ||
    (escapeByte === 0x0f && (opcode & 0xf0) === 0x80) ||
    (escapeByte === 0xc7 && opcode === 0xf8)
  );
}
