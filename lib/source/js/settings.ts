/**
 * Reads a test runner's settings without running them: every string in the file, under the keys that lead to it.
 * JSON and TOML are read as the expression that they would be.
 */
import type { Node } from "oxc-parser";
import { UNKNOWN, type Value, workingIn } from "../patterns.ts";
import { Bindings } from "./bindings.ts";
import { Evaluator } from "./evaluate.ts";
import { keyOf, parseScript, unwrap, walk } from "./parse.ts";

export interface Setting {
  /** Outermost first. An array adds its position. */
  keys: string[];
  /** A regular expression is its source between slashes. */
  value: Value;
}

const ANYTHING: Setting[] = [{ keys: ["preload"], value: UNKNOWN }];

function read(file: string, text: string, folder: string): Setting[] {
  const { program, errors } = parseScript(
    /\.(json|toml)$/.test(file) ? "settings.js" : file,
    /\.(json|toml)$/.test(file) ? `(${text}\n)` : text,
  );
  if (errors.length > 0 && /\.(json|toml|[cm]?[jt]sx?)$/.test(file)) return ANYTHING;
  const bindings = new Bindings(program);
  const values = new Evaluator(file, bindings);
  const settings: Setting[] = [];

  function collect(wrapped: Node, keys: string[], depth: number): void {
    const node = unwrap(wrapped);
    const bound = node.type === "Identifier" && depth < 8 ? bindings.of(node) : [];
    if (node.type === "ObjectExpression") {
      for (const each of node.properties)
        collect(
          each.type === "Property" ? each.value : each.argument,
          each.type === "Property" ? [...keys, keyOf(each.key, each.computed) ?? "?"] : keys,
          depth,
        );
    } else if (node.type === "ArrayExpression") {
      for (const [at, each] of node.elements.entries())
        each && collect(each.type === "SpreadElement" ? each.argument : each, [...keys, `${at}`], depth);
    } else if (node.type === "ConditionalExpression") {
      for (const each of [node.consequent, node.alternate]) collect(each, keys, depth);
    } else if (bound.length > 0 && bound.every((each) => each.kind === "value" && each.keys.length === 0)) {
      for (const each of bound) each.kind === "value" && collect(each.value, keys, depth + 1);
    } else if (node.type === "Literal" && typeof node.value !== "string") {
      if ("regex" in node) settings.push({ keys, value: [`/${node.regex.pattern}/`] });
    } else {
      settings.push({ keys, value: keys.length > 0 ? workingIn(values.strings(node), [folder]) : UNKNOWN });
      walk(node, (inner) => {
        if (inner.type === "ObjectExpression") collect(inner, keys, depth);
        return inner.type !== "ObjectExpression";
      });
    }
  }

  walk(program, (node) => {
    // `config.setupFiles = [...]` is a setting too.
    const assigned =
      node.type === "AssignmentExpression" && node.left.type === "MemberExpression" ? node.left : undefined;
    if (assigned && node.type === "AssignmentExpression")
      collect(node.right, [keyOf(assigned.property, assigned.computed) ?? "?"], 0);
    else if (node.type === "ObjectExpression") collect(node, [], 0);
    else return undefined;
    return false;
  });
  return settings;
}

/** `folder` is where the runner is started. A file that does not parse, or is too intricate to read, may load anything. */
export function settingsIn(file: string, text: string, folder: string): Setting[] {
  try {
    return read(file, text, folder);
  } catch (error) {
    if (error instanceof RangeError) return ANYTHING;
    throw error;
  }
}
