/** What JavaScript's operators, and the other primitives of its lowering, do with functions and objects. */
import type { Site } from "../../calls/graph.ts";
import { Steps } from "../../calls/steps.ts";
import { Cell, ELEMENT, type Frame, UNKNOWN } from "../../flow/values.ts";
import type { NodeOf } from "../../ir.ts";
import { isCode } from "./conversions.ts";
import type { Runtime } from "./runtime.ts";
import { Accessor, Container, SENT } from "./things.ts";
import { exportAll } from "./wrappers.ts";

/** These look at no more than a value's identity. */
const INERT = new Set(["===", "!==", "!", "void"]);

type Operands = (Cell | undefined)[];

export function operate(
  runtime: Runtime,
  node: NodeOf<"primitive">,
  operands: Operands,
  frame: Frame,
  site: Site,
): Cell | undefined {
  const { cells, heap, properties, conversions, calls } = runtime;
  const [first, second, third] = operands;
  switch (node.name) {
    case "concat":
      return concat(runtime, operands, site);
    case "unknown":
    case "regexp":
    case "typeof":
      return cells.unknown;
    case "global-object":
      return runtime.platform.cell("");
    case "import.meta":
      return runtime.loader.metaAt(site);
    case "getter":
    case "setter": {
      const accessor = new Accessor();
      cells.flow(first, accessor[node.name]);
      return cells.only(accessor);
    }
    case "parent":
      return properties.named(first, "__proto__", site);
    case "constructed":
      cells.flow(first, frame.returned);
      return first;
    case "super-get": {
      const result = new Cell();
      properties.visit(first, second, site, (owner, name) =>
        cells.each(owner ? properties.find(owner, name) : cells.unknown, (value) =>
          properties.take(value, third, result, site),
        ),
      );
      return result;
    }
    case "super-set":
      properties.visit(
        first,
        second,
        site,
        (owner, name) => owner && properties.callSetters(properties.find(owner, name), third, operands[3], site),
      );
      properties.define(third, second, operands[3], site);
      return operands[3];
    case "delete":
      conversions.toPrimitive(second, site);
      return void (operands.length > 1 && properties.remove(first, second));
    case "keys":
      return properties.names(first, false, true);
    case "iterate":
      return conversions.iterate(first, site);
    case "await":
      return conversions.awaited(first, site);
    case "yield":
    case "yield*": {
      const iterator = calls.productOf(activationOf(frame));
      const yielded = node.name === "yield" ? first : conversions.iterate(first, site);
      heap.store(iterator, ELEMENT, frame.routine.isAsync ? conversions.awaited(yielded, site) : yielded);
      const sent = heap.find(iterator, SENT);
      if (node.name === "yield") return sent;
      delegate(runtime, first, sent, site);
      return yielded;
    }
    case "using":
      calls.implicitMethod(first, "@@dispose", [], site);
      conversions.awaited(calls.implicitMethod(first, "@@asyncDispose", [], site), site);
      return first;
    case "instanceof":
      return void testInstance(runtime, first, second, site);
    case "in":
      return void conversions.toPrimitive(first, site);
    case "export-all":
      return void exportAll(runtime, first, second, site);
    case "escape":
      for (const cell of operands) runtime.escape(cell, site);
      return undefined;
    case "eval":
      return evaluateText(runtime, node, operands, site);
    default:
      if (!isInert(node)) for (const cell of operands) conversions.toPrimitive(cell, site);
      return undefined;
  }
}

const isInert = ({ name, operands }: NodeOf<"primitive">): boolean =>
  INERT.has(name) || (/^[!=]=$/.test(name) && operands.some((each) => each.op === "constant" && each.value === null));

function testInstance(runtime: Runtime, instance: Cell | undefined, classes: Cell | undefined, site: Site): void {
  const { cells, heap, calls, properties } = runtime;
  cells.each(classes, (owner) => {
    if (owner.kind !== "thing") return;
    cells.each(heap.find(owner, "@@hasInstance"), (test) => {
      if (!isCode(test)) return;
      const tests = new Cell();
      properties.take(test, owner, tests, site);
      calls.implicit(tests, cells.only(owner), [instance], site);
    });
  });
}

/**
 * `yield*` passes on what it is sent. An iterable that the program made may be sent anything, by any of its
 * methods.
 */
function delegate(runtime: Runtime, iterables: Cell | undefined, sent: Cell, site: Site): void {
  runtime.cells.each(iterables, (iterable) => {
    if (iterable instanceof Container) return void runtime.heap.store(iterable, SENT, sent);
    for (const cell of [runtime.cells.only(iterable), sent]) runtime.escape(cell, site);
  });
}

/** The frame of the function itself, from that of a turn of a loop in it. */
const activationOf = (frame: Frame): Frame => (frame.locals ? activationOf(frame.parent as Frame) : frame);

/** The sum of numbers is a number, so the result holds text only once a part holds something. */
function concat({ cells, conversions }: Runtime, parts: Operands, site: Site): Cell {
  const joined = { kind: "joined", parts } as const;
  for (const part of parts) conversions.toPrimitive(part, site);
  if (parts.some((part) => part && part.values.length > 0)) return cells.only(joined);
  const result = new Cell();
  for (const part of parts) cells.each(part, () => cells.add(result, joined));
  return result;
}

/**
 * Direct `eval` can read and write every variable in scope. Text that is known in full reaches only those that it
 * names.
 */
function evaluateText(
  runtime: Runtime,
  { operands: nodes }: NodeOf<"primitive">,
  [code, ...variables]: Operands,
  site: Site,
): Cell {
  const { cells, graph, keys, escapes, loader } = runtime;
  const expose = (variable: Cell): void => {
    const why = "evaluates text as code, which can use any member of what is in scope";
    escapes.escape(variable, { site, step: Steps.blind, why });
    cells.add(variable, UNKNOWN);
  };
  graph.blind({ code: "eval", site, what: "evaluates text as code, which can use any variable in scope there" }, () =>
    keys.spell(code, (text) => {
      if (typeof text !== "string" && text.shape !== undefined && text.prefix === "" && text.suffix === "") return;
      const written = typeof text === "string" ? text : text.shape;
      const isOpaque = written === undefined || /\beval\b|\\u/.test(written);
      for (const [at, cell] of variables.entries()) {
        const { name } = (nodes[at + 1] as NodeOf<"variable">).variable;
        const isNamed = isOpaque || (typeof text === "string" ? names(text, name) : text.shape !== undefined);
        if (!cell || !isNamed) continue;
        if (/^(?:module|require)$/.test(name)) loader.onceLoading(site, () => expose(cell));
        else expose(cell);
      }
      if (isOpaque || /\bimport\b/.test(written))
        loader.onceLoading(site, () => runtime.escape(loader.requireAt(site), site));
    }),
  );
  return cells.union(code, cells.unknown) as Cell;
}

function names(code: string, variable: string): boolean {
  const words: string[] = code.match(/[\p{ID_Continue}$]+/gu) ?? [];
  return words.includes(variable) || (variable.startsWith("<") && words.includes("super"));
}
