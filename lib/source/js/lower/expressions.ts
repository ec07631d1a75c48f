/** Expressions. Types are dropped, and an optional chain is an ordinary one. */
import type { Node as Syntax } from "oxc-parser";
import { type Argument, constant, type Member, NOTHING, type Node, NULL, primitive, read, sequence } from "../../ir.ts";
import { callSuper, lowerClass, lowerObject } from "./classes.ts";
import { lowerFunction } from "./functions.ts";
import { lowerJsx } from "./jsx.ts";
import { HOME, type Lowering, member, SELF, unknown } from "./lowering.ts";
import { assignTo, isArguments, lowerKey, nameOfTarget } from "./patterns.ts";

export function lowerExpression(l: Lowering, node: Syntax, name: string | undefined): Node {
  switch (node.type) {
    case "Identifier":
      return l.identifier(node.name, node);
    case "Literal":
      if ("regex" in node) return primitive("regexp", [constant(node.raw ?? "")], l.line(node));
      return node.value === null ? NULL : constant(typeof node.value === "bigint" ? 0 : node.value);
    case "ThisExpression":
      return l.special("this");
    case "MemberExpression":
      return lowerMember(l, node);
    case "CallExpression":
    case "NewExpression":
      return lowerCall(l, node, name);
    case "FunctionExpression":
    case "ArrowFunctionExpression":
      return lowerFunction(l, node, name);
    case "ClassExpression":
      return lowerClass(l, node, name);
    case "ObjectExpression":
      return lowerObject(l, node, name);
    case "ArrayExpression": {
      const members = node.elements.map(
        (each): Member =>
          each?.type === "SpreadElement"
            ? { value: l.expression(each.argument), spread: true }
            : { value: l.expression(each) },
      );
      return { op: "object", kind: "array", members, line: l.line(node) };
    }
    case "AssignmentExpression":
      return lowerAssignment(l, node);
    case "LogicalExpression":
      return logical(
        l,
        node.operator,
        l.expression(node.left, name),
        () => l.expression(node.right, name),
        l.line(node),
      );
    case "ConditionalExpression": {
      const [test, whenTrue] = [l.expression(node.test), l.expression(node.consequent, name)];
      return { op: "branch", test, whenTrue, whenFalse: l.expression(node.alternate, name), line: l.line(node) };
    }
    case "BinaryExpression":
      return lowerBinary(l, node);
    case "UnaryExpression": {
      const { operator, argument } = node;
      const target = argument.type === "ChainExpression" ? argument.expression : argument;
      const operands =
        operator === "delete" && target.type === "MemberExpression"
          ? [l.expression(target.object), lowerKey(l, target.property, target.computed)]
          : [l.expression(argument)];
      return primitive(operator, operands, l.line(node));
    }
    case "UpdateExpression":
      return assignTo(l, node.argument, primitive(node.operator, [l.expression(node.argument)], l.line(node)));
    case "SequenceExpression":
      return sequence(node.expressions.map((each) => l.expression(each)));
    case "TemplateLiteral": {
      const parts = node.quasis.flatMap(({ value }, at) => [
        ...(value.cooked || at === 0 ? [constant(value.cooked ?? "")] : []),
        ...node.expressions.slice(at, at + 1).map((each) => l.expression(each)),
      ]);
      return parts.length === 1 ? (parts[0] as Node) : primitive("concat", parts, l.line(node));
    }
    case "TaggedTemplateExpression": {
      const line = l.line(node);
      const callee = l.expression(node.tag);
      const given = [unknown(line), ...node.quasi.expressions.map((each) => l.expression(each))];
      return call(
        l,
        callee,
        given.map((value) => ({ value })),
        line,
      );
    }
    case "AwaitExpression":
      return primitive("await", [l.expression(node.argument)], l.line(node));
    case "YieldExpression":
      return primitive(node.delegate ? "yield*" : "yield", [l.expression(node.argument)], l.line(node));
    case "ImportExpression": {
      const specifier = l.expression(node.source);
      return sequence([l.expression(node.options), { op: "import", specifier, form: "dynamic", line: l.line(node) }]);
    }
    case "MetaProperty": {
      const line = l.line(node);
      if (node.meta.name === "import") return primitive("import.meta", [], line);
      const whenTrue = member(l.special("this"), "constructor", line);
      return { op: "branch", test: NOTHING, whenTrue, whenFalse: l.special(SELF), line };
    }
    case "JSXElement":
    case "JSXFragment":
      return lowerJsx(l, node);
    case "TSQualifiedName":
      return member(l.expression(node.left), node.right.name, l.line(node));
    case "TSExternalModuleReference":
      return { op: "import", specifier: l.expression(node.expression), form: "require", line: l.line(node) };
    case "ChainExpression":
    case "ParenthesizedExpression":
    case "TSAsExpression":
    case "TSSatisfiesExpression":
    case "TSNonNullExpression":
    case "TSTypeAssertion":
    case "TSInstantiationExpression":
      return l.expression(node.expression, name);
    default:
      return NOTHING;
  }
}

function lowerMember(l: Lowering, node: Syntax & { type: "MemberExpression" }): Node {
  const { object: owner, property, computed } = node;
  const line = l.line(property);
  if (owner.type === "Super") {
    const parent = primitive("parent", [l.special(HOME)], line);
    return primitive("super-get", [parent, lowerKey(l, property, computed), l.special("this")], line);
  }
  const object = l.expression(owner);
  const key = lowerKey(l, property, computed);
  const isCallee = isArguments(owner) && key.op === "constant" && key.value === "callee";
  return isCallee ? l.special(SELF) : { op: "get", object, key, line };
}

function lowerCall(
  l: Lowering,
  node: Syntax & { type: "CallExpression" | "NewExpression" },
  name: string | undefined,
): Node {
  const { callee: target } = node;
  const line = l.line(target.type === "MemberExpression" ? target.property : node);
  // `const parse = memoize(() => ...)` declares `parse`.
  const isWrapper = node.arguments.length === 1 && target.type === "Identifier" && node.type === "CallExpression";
  const lowerArguments = (): Argument[] =>
    node.arguments.map((each) =>
      each.type === "SpreadElement"
        ? { value: l.expression(each.argument), spread: "positional" }
        : { value: l.expression(each, isWrapper ? name : undefined) },
    );
  if (target.type === "Super") return callSuper(l, lowerArguments(), line);
  if (target.type === "Identifier" && target.name === "eval" && !l.resolve("eval")) {
    const [code] = node.arguments;
    // Bundlers are kept from seeing a `require` this way.
    if (code?.type === "Literal" && code.value === "require") return l.identifier("require", code);
    const [given, ...ignored] = lowerArguments();
    const text = given?.spread ? sequence([given.value, unknown(line)]) : (given?.value ?? NOTHING);
    return sequence([...ignored.map(({ value }) => value), primitive("eval", [text, ...l.visible().map(read)], line)]);
  }
  if (rearrangesArguments(node)) l.changeArguments();
  const callee = l.expression(target);
  const given = lowerArguments();
  return node.type === "NewExpression"
    ? { op: "call", callee, arguments: given, isNew: true, line }
    : call(l, callee, given, line);
}

/** As `[].shift.call(arguments)` does. */
function rearrangesArguments({ callee, arguments: [first] }: Syntax & { type: "CallExpression" | "NewExpression" }) {
  if (!isArguments(first) || callee.type !== "MemberExpression") return false;
  return /(?:^|\.)(?:shift|unshift|splice|reverse|sort|fill|copyWithin)$/.test(nameOfTarget(callee.object) ?? "");
}

function call(l: Lowering, callee: Node, given: Argument[], line: number): Node {
  const isSuper = callee.op === "primitive" && callee.name === "super-get";
  return { op: "call", callee, arguments: given, line, ...(isSuper && { receiver: l.special("this") }) };
}

/** A value that is false is no object and no name, so `a && b` can stand for `b` alone. */
function logical(l: Lowering, operator: string, left: Node, right: () => Node, line: number): Node {
  if (operator === "&&") return { op: "branch", test: left, whenTrue: right(), whenFalse: constant(false), line };
  return l.hold(left, line, (held) => {
    const test = operator === "??" ? primitive("!=", [held, NOTHING], line) : held;
    return { op: "branch", test, whenTrue: held, whenFalse: right(), line };
  });
}

function lowerAssignment(l: Lowering, node: Syntax & { type: "AssignmentExpression" }): Node {
  const { left, right } = node;
  const operator = node.operator.slice(0, -1);
  const line = l.line(node);
  const value = (): Node => l.expression(right, nameOfTarget(left));
  if (operator === "") return assignTo(l, left, value());
  if (["&&", "||", "??"].includes(operator))
    return logical(l, operator, l.expression(left), () => assignTo(l, left, value()), line);
  return assignTo(l, left, primitive(operator === "+" ? "concat" : operator, [l.expression(left), value()], line));
}

function lowerBinary(l: Lowering, node: Syntax & { type: "BinaryExpression" }): Node {
  if (node.operator !== "+")
    return primitive(node.operator, [l.expression(node.left), l.expression(node.right)], l.line(node));
  const parts: Syntax[] = [];
  let rest: Syntax = node;
  for (; rest.type === "BinaryExpression" && rest.operator === "+"; rest = rest.left) parts.push(rest.right);
  return primitive(
    "concat",
    [rest, ...parts.reverse()].map((each) => l.expression(each)),
    l.line(node),
  );
}
