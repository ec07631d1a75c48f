/** Lowers a Python file's statements to the IR. */
import type { Parser } from "web-tree-sitter";
import { constant, NOTHING, type Node, newModule, primitive, sequence } from "../../ir.ts";
import { Lines } from "../../text.ts";
import { Definitions } from "./definitions.ts";
import { branch, get } from "./expressions.ts";
import { lowerPattern } from "./match.ts";
import type { PythonModule } from "./scopes.ts";
import { textOf } from "./strings.ts";
import { child, childrenAs, has, operandsOf, parseSyntax, type Syntax } from "./syntax.ts";

/** A longer chain of `elif` or `case` goes on beside the first, not inside it, so that the IR stays shallow. */
const MAX_CHAIN = 64;
const TYPE_CHECKING = /^(?:\w+\.)?TYPE_CHECKING$/;
const SETS_TYPE_CHECKING = /\bTYPE_CHECKING\s*(?::[^=\n]*)?=(?!=|\s*False\b)/;

interface Arm {
  test: Node;
  body: Node;
  line: number;
}

/** `text` is undefined for a file that could not be read. */
export function lowerModule(parser: Parser, path: string, name: string, text: string | undefined): PythonModule {
  const lines = text ? new Lines(text).lineAt(text.length) : 1;
  const module: PythonModule = Object.assign(newModule(path, name, lines), {
    globals: new Map(),
    needs: new Set<Node>(),
    literals: new Set<string>(),
    counters: new Set<string>(),
  });
  const root = text === undefined ? "could not be read" : parseSyntax(parser, text);
  if (typeof root === "string") module.fault = root;
  else new Statements(module, text as string).lower(root);
  return module;
}

function chain(arms: readonly Arm[], otherwise: Node): Node {
  const groups: Node[] = [];
  for (let at = 0; at < arms.length; at += MAX_CHAIN) {
    const last = at + MAX_CHAIN < arms.length ? NOTHING : otherwise;
    groups.push(
      arms.slice(at, at + MAX_CHAIN).reduceRight((rest, { test, body, line }) => branch(test, body, rest, line), last),
    );
  }
  return sequence(groups);
}

class Statements extends Definitions {
  private readonly neverChecksTypes = !SETS_TYPE_CHECKING.test(this.text);

  lower(root: Syntax): void {
    const { top } = this.module;
    top.body = this.block(root);
    top.size = this.count + 1;
    for (const name of this.names.resolve()) this.module.counters.delete(name);
  }

  protected block(node: Syntax | undefined): Node {
    return sequence(
      operandsOf(node)
        .map((each) => this.statement(each))
        .filter((step) => step.op !== "constant"),
    );
  }

  private nested(node: Syntax | undefined): Node {
    this.nesting++;
    const body = this.block(node && node.type !== "block" ? node.children.find(({ type }) => type === "block") : node);
    this.nesting--;
    return body;
  }

  private statement(node: Syntax): Node {
    this.count++;
    const { line } = node;
    const parts = operandsOf(node);
    const exit = (kind: "return" | "throw" | "break" | "continue", value = NOTHING): Node => ({
      op: "exit",
      kind,
      value,
      line,
    });
    switch (node.type) {
      case "expression_statement":
        return sequence(
          parts.map((each) => (each.type.endsWith("assignment") ? this.assignment(each) : this.expression(each))),
        );
      case "function_definition":
      case "class_definition":
      case "decorated_definition":
        return this.definition(node);
      case "return_statement":
        return exit("return", this.expression(parts[0]));
      case "raise_statement":
        return exit(
          "throw",
          primitive(
            "exception",
            parts.map((each) => this.expression(each)),
            line,
          ),
        );
      case "break_statement":
        return exit("break");
      case "continue_statement":
        return exit("continue");
      case "assert_statement":
        return branch(this.expression(parts[0]), NOTHING, exit("throw", this.expression(parts[1])), line);
      case "if_statement": {
        const clauses = [node, ...parts.filter(({ type }) => type === "elif_clause")];
        const arms = clauses.map((each) => ({
          test: this.condition(child(each, "condition")),
          body: this.nested(each),
          line: each.line,
        }));
        return chain(arms, this.nested(parts.find(({ type }) => type === "else_clause")));
      }
      case "for_statement": {
        const over = primitive("iterate", [this.expression(child(node, "right"))], line);
        return sequence([
          this.iteration(child(node, "left"), over, line, () => this.nested(node)),
          this.nested(child(node, "alternative")),
        ]);
      }
      case "while_statement": {
        const body = branch(this.expression(child(node, "condition")), this.nested(node), exit("break"), line);
        return sequence([{ op: "loop", body, line }, this.nested(child(node, "alternative"))]);
      }
      case "try_statement":
        return this.try(node);
      case "with_statement":
        return this.with(node);
      case "match_statement":
        return this.match(node);
      case "import_statement":
        return sequence(parts.map((each) => this.import(each)));
      case "import_from_statement":
        return this.importFrom(node);
      case "future_import_statement":
        this.postponesAnnotations ||= /\bannotations\b/.test(this.source(node));
        return NOTHING;
      case "global_statement":
      case "nonlocal_statement":
        if (this.scope.kind !== "module")
          for (const each of parts)
            this.scope.outer.set(
              this.scope.mangle(this.identifier(each)),
              node.type === "global_statement" ? "global" : "nonlocal",
            );
        return NOTHING;
      case "delete_statement":
        return sequence(parts.map((each) => this.delete(each)));
      case "type_alias_statement": {
        let name = parts[0] as Syntax;
        while (name.children[0]) name = name.children[0];
        return sequence([...this.annotation(parts[1]), this.assign(name, primitive("opaque", [], line))]);
      }
      case "print_statement":
      case "exec_statement": {
        const callee = this.names.read(this.scope, node.type.slice(0, node.type.indexOf("_")), line);
        return { op: "call", callee, arguments: this.arguments(node), line };
      }
      default:
        return sequence(parts.map((each) => this.expression(each)));
    }
  }

  private condition(node: Syntax | undefined): Node {
    const isNegated = node?.type === "not_operator";
    const isTypeChecking =
      this.neverChecksTypes && TYPE_CHECKING.test(this.source(isNegated ? child(node, "argument") : node));
    return isTypeChecking ? constant(isNegated) : this.expression(node);
  }

  private assignment(node: Syntax): Node {
    const { line } = node;
    const [left, right] = [child(node, "left") as Syntax, child(node, "right")];
    const steps: Node[] = [];
    if (node.type === "augmented_assignment") return this.augmented(left, this.source(child(node, "operator")), right);
    const name = left.type === "identifier" ? this.identifier(left) : undefined;
    const type = child(node, "type");
    if (type && this.scope.kind !== "function") steps.push(...this.annotation(type));
    if (type && name && this.scope.kind === "class" && !/\b(?:ClassVar|KW_ONLY)\b/.test(this.source(type)))
      this.scope.annotated.push(this.scope.mangle(name));
    if (!right) return sequence(steps);
    const targets = [left];
    let last = right;
    for (; last.type === "assignment"; last = child(last, "right") ?? left) targets.push(child(last, "left") as Syntax);
    const lowered = this.expression(last);
    if (name) this.noteBinding(name);
    if (name === "__all__" && this.scope.kind === "module") this.noteExports(lowered);
    const value = targets.length > 1 ? this.hold(lowered, steps, line) : lowered;
    return sequence([...steps, ...targets.map((target) => this.assign(target, value))]);
  }

  private noteExports(value: Node): void {
    if (value.op !== "object" || this.nesting > 0 || this.text.split("__all__").length > 2) return;
    const names = value.members.map((member) => textOf(member.value));
    if (names.every((name) => name !== undefined)) this.module.exports = names;
  }

  private augmented(target: Syntax, operator: string, right: Syntax | undefined): Node {
    const { line } = target;
    const steps: Node[] = [];
    const updated = (old: Node): Node => primitive(operator, [old, this.expression(right)], line);
    if (target.type !== "attribute" && target.type !== "subscript")
      return this.assign(target, updated(this.expression(target)));
    const object = this.hold(this.expression(target.children[0]), steps, line);
    if (target.type === "attribute") {
      const name = this.attributeOf(target);
      return sequence([
        ...steps,
        { op: "set", object, key: constant(name), value: updated(get(object, name, line)), line },
      ]);
    }
    const key = this.hold(this.keyOf(target), steps, line);
    return sequence([
      ...steps,
      primitive("set item", [object, key, updated(primitive("item", [object, key], line))], line),
    ]);
  }

  private delete(target: Syntax): Node {
    const { type, line, children } = target;
    if (type === "attribute")
      return primitive("delete", [this.expression(children[0]), constant(this.attributeOf(target))], line);
    if (type === "subscript") return primitive("delete item", [this.expression(children[0]), this.keyOf(target)], line);
    if (type === "identifier") this.scope.certain.delete(this.scope.mangle(this.identifier(target)));
    return sequence(operandsOf(target).map((each) => this.delete(each)));
  }

  /** `value as target`, in parentheses or not. */
  private aliased(node: Syntax | undefined): [value: Syntax | undefined, target: Syntax | undefined] {
    if (node?.type === "parenthesized_expression") return this.aliased(node.children[0]);
    return node?.type === "as_pattern" ? [node.children[0], child(node, "alias")] : [node, undefined];
  }

  private try(node: Syntax): Node {
    const clauses = (type: string): Syntax[] => node.children.filter((each) => each.type === type);
    const body = this.nested(node);
    const arms = clauses("except_clause").map((clause) => {
      const { line } = clause;
      const caught = childrenAs(clause, "value").map((each) => this.aliased(each));
      const test = primitive(
        "catches",
        caught.map(([type]) => this.expression(type)),
        line,
      );
      const target = caught.at(-1)?.[1] ?? child(clause, "alias");
      return {
        test,
        body: sequence([...(target ? [this.assign(target, primitive("opaque", [], line))] : []), this.nested(clause)]),
        line,
      };
    });
    const [[otherwise], [last]] = [clauses("else_clause"), clauses("finally_clause")];
    return {
      op: "try",
      body: otherwise ? sequence([body, this.nested(otherwise)]) : body,
      ...(arms.length > 0 && { handler: chain(arms, { op: "exit", kind: "throw", value: NOTHING, line: node.line }) }),
      ...(last && { finally: this.nested(last) }),
    };
  }

  private with(node: Syntax): Node {
    const prefix = has(node, "async") ? "async " : "";
    const [steps, exits]: [Node[], Node[]] = [[], []];
    const items = operandsOf(node.children.find(({ type }) => type === "with_clause")).map(
      ({ children }) => children[0] as Syntax,
    );
    for (const item of items.flatMap((each) => (each.type === "tuple" ? operandsOf(each) : [each]))) {
      const [value, target] = this.aliased(item);
      const manager = this.hold(this.expression(value), steps, item.line);
      steps.push(this.assign(target, primitive(`${prefix}enter`, [manager], item.line)));
      exits.unshift(primitive(`${prefix}exit`, [manager], item.line));
    }
    return sequence([...steps, { op: "try", body: this.nested(node), finally: sequence(exits) }]);
  }

  private match(node: Syntax): Node {
    const steps: Node[] = [];
    const subject = this.hold(this.listed(node, childrenAs(node, "subject")), steps, node.line);
    const arms = operandsOf(child(node, "body")).map((clause) => {
      const { line } = clause;
      const matches = primitive("matches", [lowerPattern(this, clause, subject)], line);
      const guard = child(clause, "guard")?.children[0];
      return {
        test: guard ? branch(matches, this.expression(guard), constant(false), line) : matches,
        body: this.nested(clause),
        line,
      };
    });
    return sequence([...steps, chain(arms, NOTHING)]);
  }

  private dotted(node: Syntax | undefined): string {
    return this.identifier(node).replace(/[\s\\]/g, "");
  }

  /** `module` gives the module that is named, `package` the one at the top, and `star` binds all that is public. */
  private load(specifier: string, form: "module" | "package" | "from" | "star", line: number): Node {
    const node: Node = { op: "import", specifier: constant(specifier), form, line };
    if (this.nesting === 0 && this.scope.kind === "module") this.module.needs.add(node);
    return node;
  }

  private import(node: Syntax): Node {
    const { line } = node;
    const alias = child(node, "alias");
    const specifier = this.dotted(alias ? child(node, "name") : node);
    const name = alias ? this.identifier(alias) : (specifier.split(".")[0] as string);
    this.noteBinding(name);
    return this.names.assign(this.scope, name, this.load(specifier, alias ? "module" : "package", line), line);
  }

  private importFrom(node: Syntax): Node {
    const specifier = this.dotted(child(node, "module_name"));
    if (has(node, "wildcard_import")) return this.load(specifier, "star", node.line);
    return sequence(
      childrenAs(node, "name").map((each) => {
        const { line } = each;
        const imported = this.dotted(child(each, "name") ?? each);
        const name = this.identifier(child(each, "alias")) || imported;
        this.noteBinding(name);
        return this.names.assign(this.scope, name, get(this.load(specifier, "from", line), imported, line), line);
      }),
    );
  }
}
