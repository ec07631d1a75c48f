/**
 * What compilers and bundlers write around modules. Followed like other code, it would mix up every export of a
 * package: a re-exporting helper passes them all through one loop, and a universal wrapper stores them in a global.
 */
import { JS_LIBRARIES } from "../../../facts/javascript.ts";
import type { Site } from "../../calls/graph.ts";
import { Cell } from "../../flow/values.ts";
import type { Node } from "../../ir.ts";
import type { Runtime } from "./runtime.ts";
import { type Arguments, argument } from "./things.ts";

/** Defines each export of the sources in the targets, as `export *` does. */
export function exportAll(runtime: Runtime, targets: Cell | undefined, sources: Cell | undefined, site: Site): void {
  const { properties, cells } = runtime;
  properties.eachOwn(sources, false, (source, name) => {
    if (name !== cells.text("default")) properties.define(targets, name, properties.get(source, name, site), site);
  });
}

function nameOf(callee: Node | undefined): string | undefined {
  if (callee?.op === "sequence") return nameOf(callee.steps.at(-1));
  if (callee?.op === "get") return callee.key.op === "constant" ? `${callee.key.value}` : undefined;
  return callee?.op === "variable" ? callee.variable.name : undefined;
}

/** The result of a call to one of the compilers' helpers, which are known by name. Undefined for any other call. */
export function callHelper(runtime: Runtime, callee: Node, given: Arguments, site: Site): Cell | undefined {
  const kind = JS_LIBRARIES.helpers.get(nameOf(callee) ?? "");
  if (!kind) return undefined;
  const { cells, heap, properties } = runtime;
  const [first, second, third] = [0, 1, 2].map((at) => argument(given, at));
  const result = new Cell();
  if (kind === "re-export") exportAll(runtime, second, first, site);
  else if (kind === "re-export-into") for (const target of [first, third]) exportAll(runtime, target, second, site);
  else {
    // Some versions copy values, and so run every getter.
    properties.eachOwn(first, false, (source, name) => properties.get(source, name, site));
    const view = heap.create();
    heap.declare(view, "default", first);
    cells.add(result, view);
    cells.flow(first, result);
  }
  return result;
}

/** What `typeof` gives for the wrapper's own variables, in a CommonJS file that never assigns to them. */
const TYPES = new Map([
  ["module", "object"],
  ["exports", "object"],
  ["require", "function"],
]);

/** Undefined when it is not known. */
function typeOf(node: Node | undefined): string | undefined {
  if (node?.op !== "variable") return undefined;
  const { name, owner, isAssigned } = node.variable;
  const isGiven = owner === owner.module.top && owner.parameters.some(({ variable }) => variable === node.variable);
  return isGiven && !isAssigned ? TYPES.get(name) : undefined;
}

function textOf(node: Node | undefined): string | undefined {
  if (node?.op === "constant") return typeof node.value === "string" ? node.value : undefined;
  return node?.op === "primitive" && node.name === "typeof" ? typeOf(node.operands[0]) : undefined;
}

/** Whether a test asks only if this is a CommonJS module, so that in one it holds, or with false fails. */
export function holdsInCommonJs(test: Node): boolean | undefined {
  if (test.op === "variable") return typeOf(test) === undefined ? undefined : true;
  if (test.op === "branch") {
    const first = holdsInCommonJs(test.test);
    return first === undefined ? undefined : holdsInCommonJs(first ? test.whenTrue : test.whenFalse);
  }
  if (test.op === "constant") return test.value === false ? false : undefined;
  if (test.op !== "primitive" || !/^[!=]==?$/.test(test.name)) return undefined;
  const [left, right] = test.operands.map(textOf);
  const isAsked = left !== undefined && right !== undefined && test.operands.some(({ op }) => op === "primitive");
  return isAsked ? (left === right) === test.name.startsWith("=") : undefined;
}
