/**
 * Lowers Go's statements. A `switch` or `select` is a block of branches, each of which leaves it. Labels are dropped.
 */
import { constant, declare, NOTHING, type Node, primitive, read, sequence } from "../../ir.ts";
import { ExpressionLowerer } from "./expressions.ts";
import { child, children, type Syntax } from "./syntax.ts";
import type { GoVariable, TypeDeclaration } from "./unit.ts";

/** One line of a `var` or `const` declaration. */
export interface ValueSpec {
  node: Syntax;
  names: string[];
  type: Syntax | undefined;
  values: Syntax[];
}

type Setter = (value: Node) => Node;

export abstract class StatementLowerer extends ExpressionLowerer {
  protected statements(nodes: readonly Syntax[]): Node {
    return sequence(nodes.map((node) => this.statement(node)));
  }

  /** A constant without a value repeats the one before it. */
  protected valueSpecs(declaration: Syntax): ValueSpec[] {
    let model: Syntax | undefined;
    const specs = declaration.children.flatMap((each) => (each.type === "var_spec_list" ? each.children : [each]));
    return specs.map((node) => {
      if (!model || node.type === "var_spec" || child(node, "value")) model = node;
      const names = children(node, "name").map((name) => this.text(name));
      return { node, names, type: child(model, "type"), values: child(model, "value")?.children ?? [] };
    });
  }

  protected define({ node, names, type, values }: ValueSpec, bind: (name: string) => GoVariable): Node {
    const line = this.lines.lineAt(node.start);
    const [declared, lowered] = [type && this.expression(type), this.all(values)];
    const variables = names.map(bind);
    const setters = variables.map(
      (variable) =>
        (value: Node): Node => ({ op: "assign", variable, value, line }),
    );
    return sequence([
      ...(declared ? variables.map((variable) => primitive("declare", [read(variable), declared], line)) : []),
      ...(lowered.length > 0 ? [this.assignAll(setters, lowered, line)] : []),
    ]);
  }

  protected typeDeclaration(spec: Syntax, isLocal: boolean): TypeDeclaration {
    const [name, isAlias] = [this.text(child(spec, "name")), spec.type === "type_alias"];
    const { unit } = this.routine;
    const declaration: TypeDeclaration = { kind: "type", name, unit, isAlias, isLocal, type: NOTHING, constraints: [] };
    if (isLocal) this.bind(name).type = declaration;
    this.scoped(() => {
      declaration.constraints = this.typeParameters(child(spec, "type_parameters"));
      declaration.type = this.expression(child(spec, "type"));
    });
    return declaration;
  }

  /** Binds them, and gives their constraints. */
  protected typeParameters(list: Syntax | undefined): Node[] {
    const groups = list?.children ?? [];
    for (const name of groups.flatMap((each) => children(each, "name"))) this.bind(this.text(name)).type = "parameter";
    return groups.map((each) => this.expression(child(each, "type")));
  }

  private statement(node: Syntax | undefined): Node {
    if (!node) return NOTHING;
    const line = this.lines.lineAt(node.start);
    const [first, second] = node.children;
    switch (node.type) {
      case "block":
        return this.scoped(() => this.statements(node.children));
      case "statement_list":
        return this.statements(node.children);
      case "expression_statement":
        return this.expression(first);
      case "short_var_declaration":
      case "assignment_statement":
      case "receive_statement":
        return this.assignment(node, line);
      case "inc_statement":
      case "dec_statement": {
        const place = this.expression(first);
        return this.setter(
          place,
          line,
        )(primitive(node.type === "inc_statement" ? "concat" : "-", [place, constant(1)], line));
      }
      case "send_statement":
        return primitive("send", this.all(node.children), line);
      case "var_declaration":
      case "const_declaration":
        return sequence(this.valueSpecs(node).map((spec) => this.define(spec, (name) => this.bind(name))));
      case "type_declaration":
        for (const spec of node.children) this.typeDeclaration(spec, true);
        return NOTHING;
      case "return_statement":
        return { op: "exit", kind: "return", value: primitive("tuple", this.all(first?.children), line), line };
      case "go_statement":
      case "defer_statement":
        return primitive(node.type === "go_statement" ? "go" : "defer", [this.expression(first)], line);
      case "if_statement":
        return this.scoped(() => {
          const [before, test] = [
            this.statement(child(node, "initializer")),
            this.expression(child(node, "condition")),
          ];
          const whenTrue = this.statement(child(node, "consequence"));
          const whenFalse = this.statement(child(node, "alternative"));
          const branch: Node = { op: "branch", test, whenTrue, whenFalse, line };
          return before === NOTHING ? branch : sequence([before, branch]);
        });
      case "for_statement":
        return this.scoped(() => this.loop(second && first, child(node, "body"), line));
      case "expression_switch_statement":
      case "type_switch_statement":
      case "select_statement":
        return this.scoped(() => this.choice(node, line));
      case "labeled_statement":
        return this.nested(() => this.statement(second));
      case "break_statement":
      case "continue_statement":
        return { op: "exit", kind: node.type === "break_statement" ? "break" : "continue", value: NOTHING, line };
      case "goto_statement":
      case "fallthrough_statement":
        return primitive("goto", [], line);
      case "empty_statement":
        return NOTHING;
      default:
        return this.expression(node);
    }
  }

  private assignment(node: Syntax, line: number): Node {
    const [left, right] = [child(node, "left"), child(node, "right")];
    const values = right?.type === "expression_list" ? this.all(right.children) : [this.expression(right)];
    const operator = child(node, "operator")?.type ?? "=";
    if (!left || !right) return sequence(values);
    if (operator === "=") return this.assignAll(this.setters(left, right, line), values, line);
    const place = this.expression(left.children[0]);
    const name = operator === "+=" ? "concat" : operator.slice(0, -1);
    return this.setter(place, line)(primitive(name, [place, ...values], line));
  }

  /** For the left side of `=` or `:=`. The right side must have been lowered, since this may bind names. */
  private setters(left: Syntax, right: Syntax, line: number): Setter[] {
    const defines = this.source
      .slice(left.end, right.start)
      .replace(/\/\/.*|\/\*[\s\S]*?\*\//g, "")
      .includes(":=");
    return left.children.map((each) => {
      const name = this.text(each);
      if (name !== "_" && (!defines || this.inThisScope(name))) return this.setter(this.expression(each), line);
      const variable = this.bind(name);
      return (value) => ({ op: "assign", variable, value, line });
    });
  }

  private setter(place: Node, line: number): Setter {
    if (place.op === "get") return (value) => ({ op: "set", object: place.object, key: place.key, value, line });
    if (place.op !== "variable") return (value) => primitive("store", [place, value], line);
    (place.variable as GoVariable).isMutable = true;
    return (value) => ({ op: "assign", variable: place.variable, value, line });
  }

  /** Every value is worked out before the first is stored. */
  private assignAll(setters: readonly Setter[], values: readonly Node[], line: number): Node {
    if (setters.length === 1 && values.length === 1) return (setters[0] as Setter)(values[0] as Node);
    const held = values.map((value) => ({ op: "assign" as const, variable: declare(this.routine, ""), value, line }));
    const reads = held.map(({ variable }) => read(variable));
    return sequence([...held, ...this.unpack(setters, reads, line)]);
  }

  private unpack(setters: readonly Setter[], reads: readonly Node[], line: number): Node[] {
    return setters.map((set, at) =>
      set(reads.length > 1 ? (reads[at] ?? NOTHING) : primitive("result", [...reads, constant(at)], line)),
    );
  }

  private loop(header: Syntax | undefined, block: Syntax | undefined, line: number): Node {
    if (header?.type === "range_clause") {
      const [left, right] = [child(header, "left"), child(header, "right") as Syntax];
      const [over, variable] = [this.expression(right), declare(this.routine, "")];
      const steps = this.unpack(left ? this.setters(left, right, line) : [], [read(variable)], line);
      return {
        op: "loop",
        each: { variable, over, locals: [variable] },
        body: sequence([...steps, this.statement(block)]),
        line,
      };
    }
    const clause = header?.type === "for_clause" ? header : undefined;
    const before = this.statement(clause && child(clause, "initializer"));
    const condition = clause ? child(clause, "condition") : header;
    const test = condition ? this.expression(condition) : constant(true);
    const whenTrue = sequence([this.statement(block), this.statement(clause && child(clause, "update"))]);
    const whenFalse: Node = { op: "exit", kind: "break", value: NOTHING, line };
    return sequence([before, { op: "loop", body: { op: "branch", test, whenTrue, whenFalse, line }, line }]);
  }

  private choice(node: Syntax, line: number): Node {
    const steps = [this.statement(child(node, "initializer"))];
    const [subject, alias] = [child(node, "value"), child(node, "alias")?.children[0]];
    const variable = subject && declare(this.routine, "");
    if (variable) steps.push({ op: "assign", variable, value: this.expression(subject), line });
    const cases = node.children.filter(({ type }) => type.endsWith("_case"));
    const isDefault = ({ type }: Syntax): boolean => type === "default_case";
    for (const each of [...cases.filter((one) => !isDefault(one)), ...cases.filter(isDefault)])
      steps.push(this.scoped(() => this.arm(each, variable && read(variable), alias)));
    return { op: "block", body: sequence(steps) };
  }

  private arm(node: Syntax, subject: Node | undefined, alias: Syntax | undefined): Node {
    const line = this.lines.lineAt(node.start);
    const types = this.all(children(node, "type"));
    const values = this.all(child(node, "value")?.children);
    const tests = subject ? values.map((value) => primitive("==", [subject, value], line)) : values;
    if (subject && types.length > 0) tests.push(primitive("is", [subject, ...types], line));
    if (node.type === "communication_case") tests.push(this.statement(child(node, "communication")));
    const steps: Node[] = [];
    if (alias && subject) {
      const [only] = types;
      const isNarrowed = only && types.length === 1 && !(only.op === "global" && only.name === "nil");
      const value = isNarrowed ? primitive("assert", [subject, only], line) : subject;
      steps.push({ op: "assign", variable: this.bind(this.text(alias)), value, line });
    }
    const list = node.children.find(({ type }) => type === "statement_list");
    steps.push(this.statement(list));
    if (list?.children.at(-1)?.type !== "fallthrough_statement")
      steps.push({ op: "exit", kind: "break", value: NOTHING, line });
    const test = tests.length > 1 ? primitive("||", tests, line) : tests[0];
    return test ? { op: "branch", test, whenTrue: sequence(steps), whenFalse: NOTHING, line } : sequence(steps);
  }
}
