/** Lowers one Go file. What does not parse, or nests too deeply, has a fault and no declarations. */
import type { Parser } from "web-tree-sitter";
import { declare, type Module, type Node, newRoutine, primitive, read, sequence } from "../../ir.ts";
import { ANONYMOUS } from "../../sinks.ts";
import { oversize } from "../../text.ts";
import { TooDeep } from "./expressions.ts";
import { StatementLowerer, type ValueSpec } from "./statements.ts";
import { child, parseGo, type Syntax } from "./syntax.ts";
import type { GoRoutine, Unit } from "./unit.ts";

/** Fills an empty module. `text` is undefined for a file that cannot be read. */
export function lowerFile(parser: Parser, module: Module, text: string | undefined): Unit {
  const failed = (fault: string): Unit => {
    Object.assign(module, { fault, functions: [] });
    return { module, declarations: [], methods: [] };
  };
  if (text === undefined) return failed("cannot be read");
  const excess = oversize(text);
  if (excess) return failed(excess);
  const [lowerer, root] = [new FileLowerer(text, module), parseGo(parser, text)];
  module.top.endLine = lowerer.lines.lineAt(text.length);
  if (typeof root === "number") return failed(`does not parse at line ${lowerer.lines.lineAt(root)}`);
  const stray = root.children.find(
    ({ type }) => !/^(package_clause|(?!short)\w+_declaration|empty_statement)$/.test(type),
  );
  if (stray) return failed(`does not parse at line ${lowerer.lines.lineAt(stray.start)}`);
  try {
    return lowerer.file(root);
  } catch (error) {
    if (error instanceof TooDeep) return failed("is nested too deeply to analyse");
    throw error;
  }
}

class FileLowerer extends StatementLowerer {
  private readonly unit: Unit;

  constructor(text: string, module: Module) {
    super(text);
    this.unit = { module, declarations: [], methods: [] };
    this.routine = Object.assign(module.top, { unit: this.unit });
  }

  file(root: Syntax): Unit {
    const { declarations, methods, module } = this.unit;
    for (const node of root.children) {
      const name = this.text(child(node, "name"));
      if (node.type === "function_declaration") {
        declarations.push({ kind: "function", name, routine: this.function(node, name) });
      } else if (node.type === "method_declaration") {
        const receiver = this.text(receiverOf(node).name);
        methods.push({ receiver, name, routine: this.function(node, `${receiver}.${name}`) });
      } else if (node.type === "type_declaration") {
        for (const spec of node.children) declarations.push(this.typeDeclaration(spec, false));
      } else if (node.type === "var_declaration" || node.type === "const_declaration") {
        for (const spec of this.valueSpecs(node)) this.values(spec, node.type === "const_declaration");
      }
    }
    module.top.size = this.size;
    return this.unit;
  }

  protected functionLiteral(node: Syntax): Node {
    const isInside = this.routine !== this.unit.module.top;
    return { op: "function", routine: this.function(node, isInside ? `${this.routine.name}.${ANONYMOUS}` : ANONYMOUS) };
  }

  private values(spec: ValueSpec, isConstant: boolean): void {
    const { declarations } = this.unit;
    if (isConstant && !spec.type && spec.values.every(({ type }) => type.endsWith("_literal"))) {
      for (const name of spec.names) declarations.push({ kind: "value", name, variable: undefined, isConstant });
      return;
    }
    this.within(spec.node, spec.names[0] ?? "_", (routine) => {
      routine.isImplicit = true;
      return this.define(spec, (name) => {
        const variable = declare(routine, name);
        declarations.push({ kind: "value", name, variable, isConstant });
        return variable;
      });
    });
  }

  private function(node: Syntax, name: string): GoRoutine {
    return this.within(node, name, (routine) => {
      const { line } = routine;
      this.unit.module.functions.push(routine);
      for (const each of receiverOf(node).parameters) this.bind(this.text(each)).type = "parameter";
      const constraints = this.typeParameters(child(node, "type_parameters"));
      if (constraints.length > 0) routine.constraints = constraints;
      // A parameter may hide a name that the types of the others use, so none is bound until all are lowered.
      const [receivers = [], parameters = [], results = []] = ["receiver", "parameters", "result"].map((field) =>
        this.fields(child(node, field)),
      );
      routine.signature = this.signature([parameters, results], line);
      const steps: Node[] = [];
      const introduce = ({ name = "_", type }: { name: string | undefined; type: Node }) => {
        const variable = this.bind(name);
        steps.push(primitive("declare", [read(variable), type], line));
        return variable;
      };
      routine.receiver = receivers.map(introduce)[0];
      routine.parameters = parameters.map((each) => ({
        variable: introduce(each),
        kind: each.type.op === "primitive" && each.type.name === "..." ? "rest" : "positional",
      }));
      results.forEach(introduce);
      const body = child(node, "body");
      if (!body) routine.isExternal = true;
      return sequence([...steps, this.statements(body?.children ?? [])]);
    });
  }

  private within(node: Syntax, name: string, lowerBody: (routine: GoRoutine) => Node): GoRoutine {
    const [outer, before, { unit }] = [this.routine, this.size, this];
    const [line, column, endLine] = [
      this.lines.lineAt(node.start),
      this.lines.columnAt(node.start),
      this.lines.lineAt(node.end - 1),
    ];
    const routine: GoRoutine = Object.assign(newRoutine(unit.module, name, line, column, endLine), { unit });
    this.routine = routine;
    routine.body = this.scoped(() => lowerBody(routine));
    routine.size = this.size - before;
    this.routine = outer;
    return routine;
  }
}

/** The name of a method's receiver type, and the names that it gives to that type's parameters. */
function receiverOf(method: Syntax): { name: Syntax | undefined; parameters: Syntax[] } {
  const declaration = child(method, "receiver")?.children[0];
  let type = declaration && child(declaration, "type");
  while (type?.type === "pointer_type" || type?.type === "parenthesized_type") type = type.children[0];
  if (type?.type !== "generic_type") return { name: type, parameters: [] };
  return { name: type.children[0], parameters: type.children[1]?.children ?? [] };
}
