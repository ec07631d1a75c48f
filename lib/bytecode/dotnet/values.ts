/**
 * Follows constant names, types and assemblies through one method, to the calls that reflect on them. It knows the
 * stack where all jumps to a place go forward, and locals that are written once. Anything else is unknown, which is `undefined`.
 */
import type { Assembly, Callee } from "./assembly.ts";
import { type Body, ENDS_FLOW, type Instruction, Op } from "./il.ts";
import { rowOf, Table, tableOf } from "./metadata.ts";
import type { Shape } from "./signatures.ts";

export type Value =
  | {
      text?: string;
      /** A `Type` that is one of these. */
      types?: readonly Shape[];
      assemblies?: readonly Assembly[];
      /** An object of exactly this type. */
      instance?: Shape;
    }
  | undefined;

const TYPE_TABLES = [Table.TypeDef, Table.TypeRef, Table.TypeSpec];
export const isTypeToken = (token: number): boolean => TYPE_TABLES.includes(tableOf(token));

function localOf({ op, operand }: Instruction): { index: number; access: "load" | "store" | "address" } | undefined {
  if (op >= 0x06 && op <= 0x0d) return { index: (op - 0x06) & 3, access: op < 0x0a ? "load" : "store" };
  const access = (["load", "address", "store"] as const)[op < 0x100 ? op - 0x11 : op - 0x10c];
  return access && { index: operand, access };
}

/** `call` gets the arguments of each call, with `this` first unless the call makes it, and gives its result. */
export function followValues(
  assembly: Assembly,
  { instructions, handlers }: Body,
  call: (callee: Callee, given: Value[], instruction: Instruction) => Value,
): void {
  const writes = new Map<number, number>();
  for (const local of instructions.map(localOf))
    if (local && local.access !== "load")
      writes.set(local.index, writes.getOrInsert(local.index, 0) + (local.access === "store" ? 1 : 2));
  const locals = new Map<number, Value>();
  const opaque = new Set([
    ...handlers,
    ...instructions.flatMap(({ offset, targets }) => targets.filter((each) => each <= offset)),
  ]);
  const waiting = new Map<number, Value[]>();
  let stack: Value[] = [];
  let fallsThrough = true;
  const take = (count: number): Value[] => Array.from({ length: count }, () => stack.pop()).reverse();
  for (const instruction of instructions) {
    const { op, operand, form, offset, targets } = instruction;
    const jumped = waiting.get(offset);
    if (opaque.has(offset)) stack = [];
    else if (!fallsThrough) stack = jumped ?? [];
    else if (jumped) stack = merge(stack, jumped);
    const local = localOf(instruction);
    if (op === Op.call || op === Op.callvirt || op === Op.newobj) {
      const callee = assembly.callee(operand);
      const { parameters, hasThis, returns } = callee.signature;
      const result = call(callee, take(parameters.length + Number(hasThis && op !== Op.newobj)), instruction);
      if (op === Op.newobj) stack.push({ instance: callee.owner });
      else if (returns.text !== "void") stack.push(result);
    } else if (op === Op.calli) {
      const { parameters, hasThis, returns } = assembly.reader(Table.StandAloneSig, rowOf(operand), 0).method();
      take(parameters.length + Number(hasThis) + 1);
      if (returns.text !== "void") stack.push(undefined);
    } else if (op === Op.ldstr) stack.push({ text: assembly.metadata.userString(operand) });
    else if (op === Op.ldtoken && isTypeToken(operand)) stack.push({ types: [assembly.shape(operand)] });
    else if (op === Op.dup) stack.push(stack.at(-1));
    else if (local?.access === "load") stack.push(locals.get(local.index));
    else if (local?.access === "store" && writes.get(local.index) === 1) locals.set(local.index, stack.pop());
    else if (op !== Op.castclass) {
      take(form.pops);
      if (form.pushes > 0) stack.push(undefined);
    }
    for (const target of targets) waiting.set(target, merge(stack, waiting.get(target) ?? stack));
    fallsThrough = !ENDS_FLOW.has(op);
  }
}

/** Stacks are matched from their tops, since the bottom of either may have been forgotten. */
function merge(one: readonly Value[], other: readonly Value[]): Value[] {
  return one.map((value, index) => (value === other[index - one.length + other.length] ? value : undefined));
}
