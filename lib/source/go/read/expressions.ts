/** Lowers Go's expressions and types, with every local name resolved. `unit.ts` lists the primitives. */
import { constant, declare, type Member, NOTHING, type Node, primitive, read } from "../../ir.ts";
import type { Lines } from "../../text.ts";
import { linesOf, stringValue } from "../tokens.ts";
import { child, children, type Syntax } from "./syntax.ts";
import type { GoRoutine, GoVariable } from "./unit.ts";

/** Every later pass recurses over the result, so this bounds them all. */
const MAX_DEPTH = 600;

export class TooDeep extends Error {}

const TYPE_PRIMITIVES: Readonly<Record<string, string>> = {
  pointer_type: "*",
  slice_type: "[]",
  implicit_length_array_type: "[n]",
  map_type: "map",
  channel_type: "chan",
  negated_type: "|",
  index_expression: "index",
  type_instantiation_expression: "index",
  slice_expression: "slice",
  type_assertion_expression: "assert",
  composite_literal: "literal",
};

export abstract class ExpressionLowerer {
  protected routine!: GoRoutine;
  protected size = 0;
  private depth = 0;
  private readonly visible = new Map<string, { variable: GoVariable; level: number }[]>();
  private readonly scopes: string[][] = [];
  readonly lines: Lines;

  constructor(protected readonly source: string) {
    this.lines = linesOf(source);
  }

  protected abstract functionLiteral(node: Syntax): Node;

  protected text(node: Syntax | undefined): string {
    return node ? this.source.slice(node.start, node.end) : "";
  }

  protected scoped<Result>(action: () => Result): Result {
    this.scopes.push([]);
    const result = this.nested(action);
    for (const name of this.scopes.pop() ?? []) this.visible.get(name)?.pop();
    return result;
  }

  protected nested<Result>(action: () => Result): Result {
    if (++this.depth > MAX_DEPTH) throw new TooDeep();
    const result = action();
    this.depth--;
    return result;
  }

  protected bind(name: string): GoVariable {
    const variable = declare(this.routine, name);
    if (name === "_") return variable;
    this.visible.getOrInsert(name, []).push({ variable, level: this.scopes.length });
    this.scopes.at(-1)?.push(name);
    return variable;
  }

  protected inThisScope(name: string): GoVariable | undefined {
    const found = this.visible.get(name)?.at(-1);
    return found?.level === this.scopes.length ? found.variable : undefined;
  }

  protected all(nodes: readonly Syntax[] = []): Node[] {
    return nodes.map((node) => this.expression(node));
  }

  protected expression(node: Syntax | undefined): Node {
    if (!node) return NOTHING;
    this.size++;
    if (++this.depth > MAX_DEPTH) throw new TooDeep();
    const lowered = this.lower(node, this.lines.lineAt(node.start));
    this.depth--;
    return lowered;
  }

  /** The type of each parameter or result, and its name if it has one. */
  protected fields(list: Syntax | undefined): { name: string | undefined; type: Node }[] {
    if (list?.type !== "parameter_list") return list ? [{ name: undefined, type: this.expression(list) }] : [];
    return list.children.flatMap((each) => {
      const written = this.expression(child(each, "type"));
      const isVariadic = each.type === "variadic_parameter_declaration";
      const type = isVariadic ? primitive("...", [written], this.lines.lineAt(each.start)) : written;
      const names = children(each, "name").map((name): string | undefined => this.text(name));
      return (names.length > 0 ? names : [undefined]).map((name) => ({ name, type }));
    });
  }

  protected signature(lists: readonly { type: Node }[][], line: number): Node {
    const types = lists.map((list) => list.map(({ type }) => type));
    return primitive(
      "func",
      types.map((list) => primitive("tuple", list, line)),
      line,
    );
  }

  private lower(node: Syntax, line: number): Node {
    const [first, second] = node.children;
    switch (node.type) {
      case "identifier":
      case "type_identifier":
      case "package_identifier":
      case "nil":
      case "true":
      case "false":
      case "iota": {
        const name = this.text(node);
        const variable = this.visible.get(name)?.at(-1)?.variable;
        return variable ? read(variable) : { op: "global", name, line };
      }
      case "interpreted_string_literal":
      case "raw_string_literal": {
        const value = stringValue(this.text(node));
        return value === undefined ? primitive("concat", [], line) : constant(value);
      }
      case "int_literal":
      case "float_literal":
      case "imaginary_literal":
      case "rune_literal":
        return constant(Number(this.text(node)));
      case "selector_expression":
      case "qualified_type": {
        const [object, key] = [this.expression(first), constant(this.text(second))];
        return { op: "get", object, key, line: this.lines.lineAt(second?.start ?? node.start) };
      }
      case "call_expression":
        return this.call(node);
      case "type_conversion_expression":
        return this.conversion(first, second, line);
      case "generic_type":
        return primitive("index", [this.expression(first), ...this.all(second?.children)], line);
      case "array_type":
        return primitive("[n]", this.all(node.children).reverse(), line);
      case "type_elem":
      case "type_constraint":
        return second ? primitive("|", this.all(node.children), line) : this.expression(first);
      case "parenthesized_expression":
      case "parenthesized_type":
      case "literal_element":
        return this.expression(first);
      case "literal_value":
        return { op: "object", kind: "elements", members: node.children.map((each) => this.element(each)), line };
      case "struct_type":
        return {
          op: "object",
          kind: "struct",
          members: (first?.children ?? []).flatMap((each) => this.field(each)),
          line,
        };
      case "interface_type":
        return { op: "object", kind: "interface", members: node.children.map((each) => this.requirement(each)), line };
      case "function_type":
      case "method_elem":
        return this.signature([this.fields(child(node, "parameters")), this.fields(child(node, "result"))], line);
      case "func_literal":
        return this.functionLiteral(node);
      case "unary_expression": {
        const operand = this.expression(second);
        if (first?.type === "&" && operand.op === "variable") (operand.variable as GoVariable).isMutable = true;
        return primitive(first?.type ?? "", [operand], line);
      }
      case "binary_expression":
        return this.binary(node, line);
      default:
        return primitive(TYPE_PRIMITIVES[node.type] ?? node.type, this.all(node.children), line);
    }
  }

  private call(node: Syntax): Node {
    const [list, typeArguments] = [child(node, "arguments"), child(node, "type_arguments")];
    const line = this.lines.lineAt(list?.start ?? node.start);
    const named = this.expression(child(node, "function"));
    const callee = typeArguments ? primitive("index", [named, ...this.all(typeArguments.children)], line) : named;
    const passed = (list?.children ?? []).map((each) =>
      each.type === "variadic_argument"
        ? { value: this.expression(each.children[0]), spread: "positional" as const }
        : { value: this.expression(each) },
    );
    return { op: "call", callee, arguments: passed, line };
  }

  /** The grammar may take `*f[T](x)` for a conversion to a pointer, which would need parentheses. */
  private conversion(type: Syntax | undefined, value: Syntax | undefined, line: number): Node {
    if (type?.type === "pointer_type")
      return this.nested(() => primitive("*", [this.conversion(type.children[0], value, line)], line));
    return { op: "call", callee: this.expression(type), arguments: [{ value: this.expression(value) }], line };
  }

  /** A run of one operator becomes one node, since generated code joins thousands of strings. */
  private binary(node: Syntax, line: number): Node {
    const operator = node.children[1]?.type ?? "";
    const rest: Syntax[] = [];
    let left = node;
    for (; left.type === "binary_expression" && left.children[1]?.type === operator; left = left.children[0] as Syntax)
      rest.push(left.children[2] as Syntax);
    const operands = this.all([left, ...rest.reverse()]);
    if (operator !== "&&" && operator !== "||")
      return primitive(operator === "+" ? "concat" : operator, operands, line);
    const join = (part: Node[]): Node => {
      if (part.length === 1) return part[0] as Node;
      const [test, other] = [join(part.slice(0, part.length >> 1)), join(part.slice(part.length >> 1))];
      return operator === "&&"
        ? { op: "branch", test, whenTrue: other, whenFalse: constant(false), line }
        : { op: "branch", test, whenTrue: constant(true), whenFalse: other, line };
    };
    return join(operands);
  }

  /** Only types can tell whether a key is a field's name, so it is lowered as a value. */
  private element(node: Syntax): Member {
    if (node.type !== "keyed_element") return { value: this.expression(node) };
    return { key: this.expression(node.children[0]), value: this.expression(node.children[1]) };
  }

  private field(node: Syntax): Member[] {
    const [names, type] = [children(node, "name"), child(node, "type")];
    const value = this.expression(type);
    if (names.length > 0) return names.map((name) => ({ key: constant(this.text(name)), value }));
    const plain = type?.type === "generic_type" ? type.children[0] : type;
    const key = constant(this.text(plain?.type === "qualified_type" ? plain.children[1] : plain));
    const isPointer = this.source[node.start] === "*";
    return [{ key, value: isPointer ? primitive("*", [value], this.lines.lineAt(node.start)) : value, spread: true }];
  }

  private requirement(node: Syntax): Member {
    const value = this.expression(node);
    return node.type === "method_elem"
      ? { key: constant(this.text(child(node, "name"))), value }
      : { value, spread: true };
  }
}
