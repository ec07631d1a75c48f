/** Lowers a `case` pattern to the reads, comparisons and bindings that trying it may perform. */
import { constant, type Node, primitive, sequence } from "../../ir.ts";
import { type Expressions, get } from "./expressions.ts";
import { operandsOf, type Syntax } from "./syntax.ts";

export function lowerPattern(lower: Expressions, node: Syntax, value: Node): Node {
  const { line } = node;
  const steps: Node[] = [];
  const subject = lower.hold(value, steps, line);
  const parts = operandsOf(node);
  const bind = (name: Syntax | undefined, what: Node): void => {
    if (name) steps.push(lower.names.assign(lower.scope, lower.identifier(name), what, line));
  };
  const match = (part: Syntax | undefined, what: Node): void => {
    if (part) steps.push(lowerPattern(lower, part, what));
  };
  const dotted = ({ children: [first, ...rest] }: Syntax): Node =>
    rest.reduce((object, name) => get(object, lower.identifier(name), line), lower.expression(first));
  switch (node.type) {
    case "case_pattern":
    case "union_pattern":
      for (const part of parts) match(part, subject);
      break;
    case "as_pattern":
      match(parts[0], subject);
      bind(parts[1], subject);
      break;
    case "dotted_name":
      if (parts.length === 1) bind(parts[0], subject);
      else steps.push(primitive("==", [subject, dotted(node)], line));
      break;
    case "splat_pattern":
      bind(parts[0], { op: "object", kind: "list", members: [{ value: subject }], line });
      break;
    case "case_clause":
    case "list_pattern":
    case "tuple_pattern": {
      const elements = parts.filter(({ type }) => type === "case_pattern");
      const isGroup =
        node.type !== "list_pattern" && elements.length === 1 && !node.children.some(({ type }) => type === ",");
      for (const part of elements) match(part, isGroup ? subject : primitive("unpack", [subject], line));
      break;
    }
    case "dict_pattern":
      for (const part of parts) {
        if (part.type === "splat_pattern")
          bind(part.children[0], { op: "object", kind: "dict", members: [{ spread: true, value: subject }], line });
        else match(part, primitive(part.field === "key" ? "unpack" : "match value", [subject], line));
      }
      break;
    case "class_pattern": {
      const type = lower.hold(dotted(parts[0] as Syntax), steps, line);
      steps.push(primitive("isinstance", [subject, type], line));
      for (const part of parts.slice(1)) {
        // `name=pattern as other` comes out with the `as` around the keyword.
        const [inner, alias] = part.children[0]?.type === "as_pattern" ? part.children[0].children : [part];
        const keyword = inner?.children[0]?.type === "keyword_pattern" ? inner.children[0] : undefined;
        if (!keyword) match(part, primitive("match argument", [subject, type], line));
        else {
          const attribute = lower.hold(get(subject, lower.identifier(keyword.children[0]), line), steps, line);
          match(keyword.children[1], attribute);
          bind(alias, attribute);
        }
      }
      break;
    }
    default:
      steps.push(primitive("==", [subject, lower.expression(node)], line));
  }
  return sequence(steps.length > 0 ? steps : [constant(true)]);
}
