/**
 * Lowers functions and classes. Defaults, annotations and decorators run where the definition stands. A class is the
 * primitive `class` of its name, its namespace and its arguments, after its body has run in place.
 */
import {
  constant,
  declare,
  type Member,
  NOTHING,
  type Node,
  newRoutine,
  type Parameter,
  primitive,
  read,
  sequence,
} from "../../ir.ts";
import { ANONYMOUS } from "../../sinks.ts";
import { Lines } from "../../text.ts";
import { Expressions, get } from "./expressions.ts";
import { Scope } from "./scopes.ts";
import { textOf } from "./strings.ts";
import { child, has, operandsOf, type Syntax } from "./syntax.ts";

export abstract class Definitions extends Expressions {
  private readonly lines = new Lines(this.text);

  /** Under `from __future__ import annotations`. */
  protected postponesAnnotations = false;
  /** How many conditions, loops or handlers lie between the statement and its scope. */
  protected nesting = 0;

  protected abstract block(node: Syntax | undefined): Node;

  protected lambda(node: Syntax): Node {
    return this.function(node, ANONYMOUS);
  }

  protected definition(outer: Syntax): Node {
    const node = child(outer, "definition") ?? outer;
    const name = this.identifier(child(node, "name"));
    const decorators = outer.children
      .filter(({ type }) => type === "decorator")
      .map(({ children, line }) => ({ callee: this.expression(children[0]), line }));
    const value = decorators.reduceRight(
      (inner, { callee, line }): Node => ({ op: "call", callee, arguments: [{ value: inner }], line }),
      node.type === "class_definition" ? this.class(node, name) : this.function(node, name),
    );
    this.noteBinding(name);
    return this.names.assign(this.scope, name, value, node.line);
  }

  protected noteBinding(name: string): void {
    if (this.nesting === 0) this.scope.certain.add(this.scope.mangle(name));
  }

  /** What is postponed or quoted is evaluated only if something asks for annotations. */
  protected annotation(node: Syntax | undefined): Node[] {
    if (!node) return [];
    const { line } = node;
    const value = this.expression(node);
    const quoted = this.source(node).match(/(["']).*?\1/gs) ?? [];
    const mentioned = quoted
      .flatMap((text) => text.match(/[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*/g) ?? [])
      .map((dotted) => dotted.split("."))
      .map(([first, ...rest]) =>
        rest.reduce((object, name) => get(object, name, line), this.names.read(this.scope, first as string, line)),
      );
    if (this.postponesAnnotations || textOf(value) !== undefined)
      return [primitive("postponed annotation", [value, ...mentioned], line)];
    return [
      primitive("annotation", [value], line),
      ...(mentioned.length > 0 ? [primitive("postponed annotation", mentioned, line)] : []),
    ];
  }

  private function(node: Syntax, name: string): Node {
    const { line, start, end } = node;
    const [outside, nesting, counted] = [this.scope, this.nesting, this.count];
    const { lines } = this;
    const routine = newRoutine(this.module, outside.prefix + name, line, lines.columnAt(start), lines.lineAt(end - 1));
    if (has(node, "async")) routine.isAsync = true;
    this.module.functions.push(routine);
    const inside = new Scope("function", routine, outside, `${routine.name}.`);
    const [before, defaults]: [Node[], Node[]] = [[], []];
    let kind: Parameter["kind"] = "positional";
    for (const each of operandsOf(child(node, "parameters"))) {
      if (each.type === "keyword_separator") kind = "named";
      if (each.type === "positional_separator") for (const parameter of routine.parameters) parameter.isUnnamed = true;
      if (each.type.endsWith("_separator")) continue;
      const declared = each.type.endsWith("_parameter") ? (each.children[0] as Syntax) : each;
      const variable = inside.bind(inside.mangle(this.identifier(declared.children[0] ?? declared)));
      const isRest = declared.type === "list_splat_pattern";
      const annotation = this.annotation(child(each, "type"));
      routine.parameters.push({
        variable,
        annotation: annotation[0],
        kind: isRest ? "rest" : declared.type === "dictionary_splat_pattern" ? "named-rest" : kind,
      });
      if (isRest) kind = "named";
      before.push(...annotation);
      const given = child(each, "value");
      if (given) {
        const value = this.expression(given);
        const held = value.op === "constant" ? undefined : declare(outside.routine, "");
        if (held) before.push(primitive("default", [{ op: "assign", variable: held, value, line }], line));
        defaults.push({ op: "assign", variable, value: held ? read(held) : value, line });
      }
    }
    before.push(...this.annotation(child(node, "return_type")));
    [this.scope, this.nesting] = [inside, 0];
    const body = child(node, "body");
    routine.body = sequence([
      ...defaults,
      node.type === "lambda" ? { op: "exit", kind: "return", value: this.expression(body), line } : this.block(body),
    ]);
    [this.scope, this.nesting] = [outside, nesting];
    routine.size = this.count - counted + 1;
    return sequence([...before, { op: "function", routine }]);
  }

  private class(node: Syntax, name: string): Node {
    const { line } = node;
    const [outside, nesting] = [this.scope, this.nesting];
    const steps: Node[] = [];
    const given = this.arguments(child(node, "superclasses")).map((each) => ({
      ...each,
      value: this.hold(each.value, steps, line),
    }));
    const inside = new Scope("class", outside.routine, outside, `${outside.prefix}${name}.`, name);
    inside.self = declare(outside.routine, "__class__");
    [this.scope, this.nesting] = [inside, 0];
    steps.push(this.block(child(node, "body")));
    [this.scope, this.nesting] = [outside, nesting];
    const namespace = (isCertain: boolean): Node => {
      const own = [...inside.variables].filter(([each]) => inside.certain.has(each) === isCertain);
      const members = own.map(([each, variable]): Member => ({ key: constant(each), value: read(variable) }));
      return { op: "object", kind: "dict", members, line };
    };
    const annotated: Node = {
      op: "object",
      kind: "tuple",
      members: inside.annotated.map((each) => ({ value: constant(each) })),
      line,
    };
    const header: Node = { op: "call", callee: NOTHING, arguments: given, line };
    const made = primitive("class", [constant(name), namespace(true), namespace(false), annotated, header], line);
    return sequence([...steps, { op: "assign", variable: inside.self, value: made, line }]);
  }
}
