/**
 * Lowers expressions and assignment targets. An attribute is a `get`; a subscript is the primitive `item`, since the
 * two never mean the same. Operators are primitives under their own symbols, except that `+` is `concat`.
 */
import {
  type Argument,
  constant,
  declare,
  type Member,
  NOTHING,
  type Node,
  primitive,
  read,
  sequence,
} from "../../ir.ts";
import { Names, type PythonModule, Scope } from "./scopes.ts";
import { lowerPercent, lowerString, lowerTextMethod, textOf } from "./strings.ts";
import { child, childrenAs, has, operandsOf, type Syntax } from "./syntax.ts";

/** The name of the argument by which a call is given its caller's variables. */
export const LOCALS = "<locals>";

const SEES_LOCALS = new Set(["eval", "exec", "locals", "vars"]);
const MAX_LITERAL = 200;
const CONTAINERS: Record<string, string> = {
  list: "list",
  set: "set",
  tuple: "tuple",
  expression_list: "tuple",
  pattern_list: "tuple",
  type_parameter: "tuple",
};
const COMPREHENSIONS: Record<string, string> = {
  list_comprehension: "list",
  set_comprehension: "set",
  dictionary_comprehension: "dict",
  generator_expression: "iterator",
};
const isStarred = ({ type }: Syntax): boolean =>
  /^(?:list_splat|list_splat_pattern|parenthesized_list_splat|splat_type)$/.test(type);

export const branch = (test: Node, whenTrue: Node, whenFalse: Node, line: number): Node => ({
  op: "branch",
  test,
  whenTrue,
  whenFalse,
  line,
});

export const get = (object: Node, name: string, line: number): Node => ({
  op: "get",
  object,
  key: constant(name),
  line,
});

export abstract class Expressions {
  scope: Scope;
  readonly names: Names;
  /** How many nodes have been lowered. */
  protected count = 0;

  constructor(
    readonly module: PythonModule,
    protected readonly text: string,
  ) {
    this.scope = new Scope("module", module.top, undefined, "");
    this.names = new Names(this.scope);
    module.globals = this.scope.variables;
  }

  protected abstract lambda(node: Syntax): Node;

  source(node: Syntax | undefined): string {
    return node ? this.text.slice(node.start, node.end) : "";
  }

  /** Python compares names in this normal form. */
  identifier(node: Syntax | undefined): string {
    const name = this.source(node);
    return /^\w*$/.test(name) ? name : name.normalize("NFKC");
  }

  /** Evaluates a value once, as one of `steps`, and gives a node that can be used many times. */
  hold(value: Node, steps: Node[], line: number): Node {
    if (value.op === "constant" || value.op === "variable" || value.op === "global") return value;
    const variable = declare(this.scope.routine, "");
    steps.push({ op: "assign", variable, value, line });
    return read(variable);
  }

  expression(node: Syntax | undefined): Node {
    if (!node) return NOTHING;
    this.count++;
    const { type, line } = node;
    switch (type) {
      case "identifier":
        return this.names.read(this.scope, this.identifier(node), line);
      case "string":
      case "concatenated_string": {
        const value = lowerString(this, node);
        const text = textOf(value);
        if (text && text.length < MAX_LITERAL) this.module.literals.add(text);
        return value;
      }
      case "integer":
      case "float":
        return constant(Number(this.source(node).replaceAll("_", "")));
      case "true":
      case "false":
        return constant(type === "true");
      case "none":
      case "ellipsis":
        return NOTHING;
      case "attribute":
      case "member_type":
        return get(this.expression(node.children[0]), this.attributeOf(node), line);
      case "subscript":
      case "generic_type":
        return primitive("item", [this.expression(node.children[0]), this.keyOf(node)], line);
      case "call":
        return this.call(node);
      case "lambda":
        return this.lambda(node);
      case "parenthesized_expression":
      case "type":
        return this.expression(node.children[0]);
      case "dictionary":
        return { op: "object", kind: "dict", members: operandsOf(node).map((each) => this.member(each)), line };
      case "conditional_expression": {
        const [whenTrue, test, whenFalse] = node.children.map((each) => this.expression(each)) as [Node, Node, Node];
        return branch(test, whenTrue, whenFalse, line);
      }
      case "boolean_operator": {
        const steps: Node[] = [];
        const left = this.hold(this.expression(child(node, "left")), steps, line);
        const right = this.expression(child(node, "right"));
        return sequence([
          ...steps,
          has(node, "and") ? branch(left, right, left, line) : branch(left, left, right, line),
        ]);
      }
      case "not_operator":
        return primitive("not", [this.expression(child(node, "argument"))], line);
      case "unary_operator":
        return primitive(`unary${child(node, "operator")?.type}`, [this.expression(child(node, "argument"))], line);
      case "binary_operator":
        return this.binary(node);
      case "comparison_operator":
        return this.comparison(node);
      case "named_expression": {
        let scope = this.scope;
        while (scope.kind === "comprehension") scope = scope.parent as Scope;
        return this.names.assign(
          scope,
          this.identifier(child(node, "name")),
          this.expression(child(node, "value")),
          line,
        );
      }
      case "yield": {
        this.scope.routine.isGenerator = true;
        return primitive(has(node, "from") ? "yield from" : "yield", [this.expression(operandsOf(node)[0])], line);
      }
      default:
        if (CONTAINERS[type]) return this.container(CONTAINERS[type], operandsOf(node), line);
        if (COMPREHENSIONS[type]) return this.comprehension(node, COMPREHENSIONS[type]);
        return primitive(
          type === "await" || type === "slice" ? type : "either",
          operandsOf(node).map((each) => this.expression(each)),
          line,
        );
    }
  }

  /** Several expressions with commas between them are a tuple. */
  protected listed(parent: Syntax, nodes: Syntax[]): Node {
    const isTuple = nodes.length > 1 || has(parent, ",") || nodes.some(isStarred);
    return isTuple ? this.container("tuple", nodes, parent.line) : this.expression(nodes[0]);
  }

  protected assign(target: Syntax | undefined, value: Node): Node {
    if (!target) return value;
    this.count++;
    const { type, line } = target;
    if (type === "identifier") return this.names.assign(this.scope, this.identifier(target), value, line);
    if (type === "attribute")
      return {
        op: "set",
        object: this.expression(target.children[0]),
        key: constant(this.attributeOf(target)),
        value,
        line,
      };
    if (type === "subscript")
      return primitive("set item", [this.expression(target.children[0]), this.keyOf(target), value], line);
    const parts = operandsOf(target);
    if (parts.length === 1 && !has(target, ",") && type !== "list" && type !== "list_pattern")
      return this.assign(parts[0], value);
    const steps: Node[] = [];
    const whole = this.hold(value, steps, line);
    const star = parts.findIndex(isStarred);
    parts.forEach((part, at) => {
      const element = primitive("unpack", star < 0 || at < star ? [whole, constant(at)] : [whole], line);
      steps.push(
        this.assign(part, at === star ? { op: "object", kind: "list", members: [{ value: element }], line } : element),
      );
    });
    return sequence(steps);
  }

  /** A loop that gives `target` each value of `over`. */
  protected iteration(target: Syntax | undefined, over: Node, line: number, body: () => Node): Node {
    const variable = declare(this.scope.routine, "");
    const first = this.assign(target, read(variable));
    if (first.op !== "assign" || this.scope.outer.has(first.variable.name))
      return { op: "loop", each: { variable, over, locals: [] }, body: sequence([first, body()]), line };
    const start = this.module.functions.length;
    const rest = body();
    if (this.scope.kind === "module") this.module.counters.add(first.variable.name);
    // A function that is made in the body sees the variable's later values too.
    const locals = this.module.functions.length === start && this.scope.kind !== "module" ? [first.variable] : [];
    return { op: "loop", each: { variable: first.variable, over, locals }, body: rest, line };
  }

  protected arguments(list: Syntax | undefined): Argument[] {
    if (list?.type === "generator_expression") return [{ value: this.expression(list) }];
    return operandsOf(list).map((each): Argument => {
      if (each.type === "keyword_argument")
        return { name: this.identifier(child(each, "name")), value: this.expression(child(each, "value")) };
      if (each.type === "dictionary_splat") return { spread: "named", value: this.expression(each.children[0]) };
      return isStarred(each)
        ? { spread: "positional", value: this.expression(each.children[0]) }
        : { value: this.expression(each) };
    });
  }

  protected attributeOf(node: Syntax): string {
    return this.scope.mangle(this.identifier(node.children.at(-1)));
  }

  protected keyOf(node: Syntax): Node {
    return this.listed(node, operandsOf(node).slice(1));
  }

  private container(kind: string, nodes: Syntax[], line: number): Node {
    return { op: "object", kind, members: nodes.map((each) => this.member(each)), line };
  }

  private member(node: Syntax): Member {
    if (node.type === "pair")
      return { key: this.expression(child(node, "key")), value: this.expression(child(node, "value")) };
    if (isStarred(node) || node.type === "dictionary_splat")
      return { spread: true, value: this.expression(node.children[0]) };
    return { value: this.expression(node) };
  }

  private call(node: Syntax): Node {
    const [target, list] = [child(node, "function"), child(node, "arguments")] as [Syntax, Syntax];
    const callee = this.expression(target);
    // In a chain over several lines, a call is where its method's name is.
    const line = target.type === "attribute" ? (target.children.at(-1) as Syntax).line : node.line;
    const template = callee.op === "get" ? textOf(callee.object) : undefined;
    const built = template === undefined ? undefined : lowerTextMethod(this, template, this.attributeOf(target), list);
    if (built) return built;
    const given = this.arguments(list);
    const name = target.type === "identifier" ? this.source(target) : "";
    if (name === "super" && given.length === 0) {
      let scope: Scope | undefined = this.scope;
      while (scope?.kind === "comprehension") scope = scope.parent;
      const self = scope?.routine.parameters[0];
      if (self) given.push({ value: this.names.read(this.scope, "__class__", line) }, { value: read(self.variable) });
    } else if (SEES_LOCALS.has(name) && given.length < (name.startsWith("e") ? 2 : 1) && this.scope.kind !== "module")
      given.push({ name: LOCALS, value: this.names.locals(this.scope, line) });
    return { op: "call", callee, arguments: given, line };
  }

  private binary(node: Syntax): Node {
    const operator = this.source(child(node, "operator"));
    const left = this.expression(child(node, "left"));
    const right = child(node, "right") as Syntax;
    const template = operator === "%" ? textOf(left) : undefined;
    const built = template === undefined ? undefined : lowerPercent(this, template, right);
    return built ?? primitive(operator === "+" ? "concat" : operator, [left, this.expression(right)], node.line);
  }

  /** `a < b < c` is `a < b and b < c`. */
  private comparison({ children, line }: Syntax): Node {
    const operators = children.filter(({ field }) => field === "operators");
    const steps: Node[] = [];
    const operands = children
      .filter(({ field }) => field !== "operators")
      .map((each) => (operators.length > 1 ? this.hold(this.expression(each), steps, line) : this.expression(each)));
    const tests = operators.map(({ type }, at) => primitive(type, operands.slice(at, at + 2), line));
    return sequence([...steps, tests.reduceRight((rest, test) => branch(test, rest, constant(false), line))]);
  }

  private comprehension(node: Syntax, kind: string): Node {
    const { line } = node;
    const outside = this.scope;
    const inside = new Scope("comprehension", outside.routine, outside, outside.prefix);
    const steps: Node[] = [];
    const result = this.hold({ op: "object", kind, members: [], line }, steps, line);
    const clauses = node.children.filter(({ type }) => type.endsWith("_clause"));
    const from = (at: number): Node => {
      const clause = clauses[at];
      if (!clause) {
        const { key, value } = this.member(child(node, "body") as Syntax);
        return key ? primitive("set item", [result, key, value], line) : primitive("append", [result, value], line);
      }
      if (clause.type === "if_clause")
        return branch(this.expression(clause.children[0]), from(at + 1), NOTHING, clause.line);
      const over = primitive("iterate", [this.listed(clause, childrenAs(clause, "right"))], clause.line);
      this.scope = inside;
      return this.iteration(child(clause, "left"), over, clause.line, () => from(at + 1));
    };
    steps.push(from(0), result);
    this.scope = outside;
    return sequence(steps);
  }
}
