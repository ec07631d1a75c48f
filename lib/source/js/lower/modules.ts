/** `import`, `export`, and TypeScript's namespaces and enumerations. An export is a field of the exporting object. */
import type { Node as Syntax } from "oxc-parser";
import { constant, NOTHING, type Node, primitive, read, sequence } from "../../ir.ts";
import { lowerClass } from "./classes.ts";
import { type FunctionSyntax, hoist, lowerFunction } from "./functions.ts";
import { EXPORTS, type Lowering, member } from "./lowering.ts";
import { namesIn, writtenKey } from "./patterns.ts";

const nameOf = (node: Syntax): string => writtenKey(node, false) ?? "";

const rootOf = (id: Syntax): Syntax => (id.type === "TSQualifiedName" ? rootOf(id.left) : id);

/** The names that a statement declares in its block, `var` apart unless asked for. */
export function declaredBy(node: Syntax | null, withVar = false): string[] {
  if (!node || ("declare" in node && node.declare)) return [];
  switch (node.type) {
    case "VariableDeclaration":
      return node.kind === "var" && !withVar ? [] : node.declarations.flatMap(({ id }) => namesIn(id));
    case "FunctionDeclaration":
    case "ClassDeclaration":
    case "TSEnumDeclaration":
    case "TSImportEqualsDeclaration":
    case "TSModuleDeclaration":
      return node.id ? namesIn(rootOf(node.id)) : [];
    case "ImportDeclaration":
      return node.importKind === "type" ? [] : node.specifiers.map(({ local }) => local.name);
    case "ExportNamedDeclaration":
    case "ExportDefaultDeclaration":
      return declaredBy(node.declaration);
    case "LabeledStatement":
      return declaredBy(node.body);
    default:
      return [];
  }
}

/** One of a module's exports, or all of them. */
function imported(l: Lowering, source: Syntax, name: string | undefined, line: number): Node {
  const specifier = l.expression(source);
  if (name === undefined || name === "default") return { op: "import", specifier, form: name ?? "namespace", line };
  return member({ op: "import", specifier, form: "require", line }, name, line);
}

export function lowerImport(l: Lowering, node: Syntax & { type: "ImportDeclaration" }): Node {
  if (node.importKind === "type") return NOTHING;
  const bindings = node.specifiers.flatMap((each) => {
    if (each.type === "ImportSpecifier" && each.importKind === "type") return [];
    const name =
      each.type === "ImportSpecifier"
        ? nameOf(each.imported)
        : each.type === "ImportDefaultSpecifier"
          ? "default"
          : undefined;
    return [l.assign(each.local.name, each, imported(l, node.source, name, l.line(each)))];
  });
  return bindings.length > 0 ? sequence(bindings) : imported(l, node.source, undefined, l.line(node));
}

/** Makes a value what `require` gives for this file. */
export function exportWhole(l: Lowering, value: Node, line: number): Node {
  const module = l.module.top.parameters.find(({ variable }) => variable.name === "module");
  return { op: "set", object: module ? read(module.variable) : NOTHING, key: constant("exports"), value, line };
}

type Export = Syntax & { type: "ExportNamedDeclaration" | "ExportDefaultDeclaration" | "ExportAllDeclaration" };

export function lowerExport(l: Lowering, node: Export, statement: (node: Syntax) => Node): Node {
  if (node.exportKind === "type") return NOTHING;
  const line = l.line(node);
  const object = l.special(EXPORTS);
  const give = (name: string, value: Node): Node => {
    const given: Node = { op: "set", object, key: constant(name), value, line };
    return name === "module.exports" ? exportWhole(l, given, line) : given;
  };
  if (node.type === "ExportAllDeclaration") {
    if (node.exported) return give(nameOf(node.exported), imported(l, node.source, undefined, line));
    return primitive(
      "export-all",
      [object, { op: "import", specifier: l.expression(node.source), form: "require", line }],
      line,
    );
  }
  if (node.type === "ExportDefaultDeclaration") {
    const { declaration } = node;
    const [name] = declaredBy(declaration);
    if (name !== undefined) return sequence([statement(declaration), give("default", l.identifier(name, node))]);
    if (declaration.type === "FunctionDeclaration")
      return give("default", lowerFunction(l, declaration as FunctionSyntax, "default"));
    if (declaration.type === "ClassDeclaration") return give("default", lowerClass(l, declaration, "default"));
    return give("default", l.expression(declaration, declaration.type === "ObjectExpression" ? undefined : "default"));
  }
  const { declaration, source, specifiers } = node;
  if (declaration) {
    const names = declaredBy(declaration, true);
    return sequence([statement(declaration), ...names.map((name) => give(name, l.identifier(name, node)))]);
  }
  const given = specifiers.flatMap(({ local, exported, exportKind }) => {
    const name = nameOf(local);
    if (exportKind === "type" || (!source && !l.resolve(name))) return [];
    return [give(nameOf(exported), source ? imported(l, source, name, line) : l.identifier(name, local))];
  });
  return source && given.length === 0 ? imported(l, source, undefined, line) : sequence(given);
}

export function lowerEnum(l: Lowering, node: Syntax & { type: "TSEnumDeclaration" }): Node {
  if (node.declare) return NOTHING;
  const line = l.line(node);
  const members = l.block(() =>
    node.body.members.flatMap(({ id, initializer }) => {
      const key = constant(nameOf(id));
      const value: Node = { op: "assign", variable: l.bind(nameOf(id)), value: l.expression(initializer), line };
      // A number also maps back to its name.
      return [
        { key, value },
        { key: constant("0"), value: key },
      ];
    }),
  );
  return l.assign(node.id.name, node, { op: "object", kind: "object", members, line });
}

const dotted = (id: Syntax): string[] =>
  id.type === "TSQualifiedName" ? [...dotted(id.left), id.right.name] : [nameOf(id)];

/** A name in a namespace may be what another part of it exports, so it is looked up as in a `with` statement. */
export function lowerNamespace(l: Lowering, node: Syntax & { type: "TSModuleDeclaration" }): Node {
  if (node.declare || !node.body) return NOTHING;
  const line = l.line(node);
  const { body } = node.body;
  const { prefix } = l;
  const lowerPart = ([name, ...inner]: string[]): Node => {
    if (name === undefined) {
      hoist(l, body);
      return l.statements(body);
    }
    const made = l.assign(name, node, { op: "object", kind: "object", members: [], line });
    const value = l.identifier(name, node);
    l.prefix += `${name}.`;
    return l.block(() => {
      const variable = l.bind(EXPORTS);
      l.scope.object = variable;
      if (inner[0] !== undefined) l.bind(inner[0]);
      return sequence([made, { op: "assign", variable, value, line }, lowerPart(inner)]);
    });
  };
  l.hasWith = true;
  const lowered = lowerPart(dotted(node.id));
  l.prefix = prefix;
  return lowered;
}
