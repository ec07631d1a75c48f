/**
 * JSX. The factory is not known for sure, so an element hands its component, its properties and every likely
 * factory to unseen code.
 */
import type { Node as Syntax } from "oxc-parser";
import { constant, type Node, primitive, sequence } from "../../ir.ts";
import { type Lowering, member, unknown } from "./lowering.ts";

function component(l: Lowering, name: Syntax, isOwner = false): Node[] {
  if (name.type === "JSXMemberExpression")
    return component(l, name.object, true).map((owner) => member(owner, name.property.name, l.line(name)));
  return name.type === "JSXIdentifier" && (isOwner || !/^[a-z]/.test(name.name)) ? [l.identifier(name.name, name)] : [];
}

function values(l: Lowering, node: Syntax | null): Node[] {
  switch (node?.type) {
    case "JSXAttribute":
      return values(l, node.value);
    case "JSXSpreadAttribute":
      return [l.expression(node.argument)];
    case "JSXExpressionContainer":
    case "JSXSpreadChild":
    case "JSXElement":
    case "JSXFragment":
      return [l.expression("expression" in node ? node.expression : node)];
    default:
      return [];
  }
}

export function lowerJsx(l: Lowering, node: Syntax & { type: "JSXElement" | "JSXFragment" }): Node {
  const line = l.line(node);
  const opening = node.type === "JSXElement" ? node.openingElement : undefined;
  const { factories, sources } = l.jsx();
  const inScope = factories.flatMap((factory) => {
    const [first = "", ...rest] = factory.split(".");
    return l.resolve(first) ? [rest.reduce((owner, name) => member(owner, name, line), l.identifier(first, node))] : [];
  });
  const runtimes = sources.flatMap((source) =>
    ["jsx-runtime", "jsx-dev-runtime"].map(
      (file): Node => ({ op: "import", specifier: constant(`${source}/${file}`), form: "jsx", line }),
    ),
  );
  const given = [...(opening?.attributes ?? []), ...node.children].flatMap((each) => values(l, each));
  const handed = [...(opening ? component(l, opening.name) : []), ...given, ...inScope, ...runtimes];
  return sequence([primitive("escape", handed, line), unknown(line)]);
}
