/** The left side of an assignment or a declaration. */
import type { Node as Syntax } from "oxc-parser";
import { constant, NOTHING, type Node, primitive, sequence } from "../../ir.ts";
import { keyOf } from "../parse.ts";
import { HOME, type Lowering } from "./lowering.ts";

/** The names that a pattern declares. */
export function namesIn(pattern: Syntax | null): string[] {
  switch (pattern?.type) {
    case "Identifier":
      return [pattern.name];
    case "AssignmentPattern":
      return namesIn(pattern.left);
    case "RestElement":
      return namesIn(pattern.argument);
    case "TSParameterProperty":
      return namesIn(pattern.parameter);
    case "ArrayPattern":
      return pattern.elements.flatMap((element) => namesIn(element));
    case "ObjectPattern":
      return pattern.properties.flatMap((each) => namesIn(each.type === "Property" ? each.value : each));
    default:
      return [];
  }
}

export const writtenKey = (key: Syntax, computed: boolean): string | undefined =>
  key.type === "PrivateIdentifier" ? `#${key.name}` : keyOf(key, computed);

export function lowerKey(l: Lowering, key: Syntax, computed: boolean): Node {
  const name = key.type === "PrivateIdentifier" ? l.privateNames.get(key.name) : writtenKey(key, computed);
  return name === undefined ? l.expression(key) : constant(name);
}

/** What a function that is assigned to this is called: `Parser.parse` for `Parser.prototype.parse`. */
export function nameOfTarget(target: Syntax): string | undefined {
  if (target.type === "Identifier") return target.name;
  if (target.type !== "MemberExpression") return undefined;
  const [owner, key] = [nameOfTarget(target.object), writtenKey(target.property, target.computed)];
  if (key === "prototype") return owner;
  if (owner === "module" && key === "exports") return "exports";
  return key !== undefined && owner !== undefined && owner !== "exports" ? `${owner}.${key}` : key;
}

/** Its value is that of `value`. */
export function assignTo(l: Lowering, target: Syntax, value: Node): Node {
  const line = l.line(target);
  switch (target.type) {
    case "Identifier":
      return l.assign(target.name, target, value);
    case "MemberExpression":
      return assignToMember(l, target, value);
    case "AssignmentPattern":
      return l.hold(value, line, (held) => {
        const whenTrue = l.expression(target.right, nameOfTarget(target.left));
        const test = primitive("===", [held, NOTHING], line);
        return assignTo(l, target.left, { op: "branch", test, whenTrue, whenFalse: held, line });
      });
    case "ArrayPattern":
      return l.hold(value, line, (held) =>
        l.hold(primitive("iterate", [held], line), line, (element) => {
          const rest: Node = { op: "object", kind: "array", members: [{ value: element }], line };
          const parts = target.elements.flatMap((each) =>
            each ? [each.type === "RestElement" ? assignTo(l, each.argument, rest) : assignTo(l, each, element)] : [],
          );
          return sequence([...parts, held]);
        }),
      );
    case "ObjectPattern":
      return l.hold(value, line, (object) => {
        const parts = target.properties.map((each) =>
          each.type === "RestElement"
            ? assignTo(l, each.argument, {
                op: "object",
                kind: "object",
                members: [{ value: object, spread: true }],
                line,
              })
            : assignTo(l, each.value, {
                op: "get",
                object,
                key: lowerKey(l, each.key, each.computed),
                line: l.line(each),
              }),
        );
        return sequence([...parts, object]);
      });
    case "TSAsExpression":
    case "TSSatisfiesExpression":
    case "TSNonNullExpression":
    case "TSTypeAssertion":
      return assignTo(l, target.expression, value);
    default:
      return sequence([l.expression(target), value]);
  }
}

function assignToMember(l: Lowering, target: Syntax & { type: "MemberExpression" }, value: Node): Node {
  const line = l.line(target.property);
  const key = lowerKey(l, target.property, target.computed);
  if (target.object.type === "Super")
    return primitive("super-set", [primitive("parent", [l.special(HOME)], line), key, l.special("this"), value], line);
  if (isArguments(target.object)) l.changeArguments();
  return { op: "set", object: l.expression(target.object), key, value, line };
}

export const isArguments = (node: Syntax | null | undefined): boolean =>
  node?.type === "Identifier" && node.name === "arguments";
