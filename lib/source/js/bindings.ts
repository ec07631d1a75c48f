/**
 * What each name in one file may be bound to. Scopes are functions, and every binding whose function holds a use
 * counts for it, so shadowing only adds possibilities.
 */
import type { Node } from "oxc-parser";
import { rankOf } from "../text.ts";
import { keyOf, unwrap, walk } from "./parse.ts";

export type Binding = { scope: Node } & (
  | { kind: "value"; value: Node /** The properties that destructuring takes from it. */; keys: string[] }
  | { kind: "import"; name: string }
  | { kind: "parameter"; position: number }
  | { kind: "unknown" }
);

const isFunction = ({ type }: Node): boolean => type.startsWith("Function") || type === "ArrowFunctionExpression";

export class Bindings {
  private readonly byName = new Map<string, Map<Node, Binding[]>>();
  /** In the order of their starts. */
  private readonly scopes: Node[];
  private readonly starts: number[];
  private readonly outer = new Map<Node, Node>();
  /** Each use of a name, with what holds it. */
  private readonly uses = new Map<string, { node: Node; parent: Node | undefined }[]>();
  private readonly functionNames = new Map<Node, Node & { name: string }>();
  /** Declarations that other modules can see. */
  readonly exported = new Set<Node>();

  constructor(private readonly program: Node) {
    const scopes = [program];
    walk(program, (node, parent) => {
      while (node.start >= (scopes.at(-1) as Node).end && scopes.length > 1) scopes.pop();
      this.note(node, parent, scopes.at(-1) as Node);
      if (!isFunction(node)) return;
      this.outer.set(node, scopes.at(-1) as Node);
      scopes.push(node);
    });
    this.scopes = [program, ...this.outer.keys()].sort((a, b) => a.start - b.start);
    this.starts = this.scopes.map(({ start }) => start);
  }

  of(use: Node & { name: string }): readonly Binding[] {
    const byScope = this.byName.get(use.name);
    let found: readonly Binding[] = [];
    // The last scope to start by the use holds it, or lies within those that do.
    let scope = byScope && this.scopes[rankOf(use.start + 1, this.starts) - 1];
    for (; scope; scope = this.outer.get(scope)) {
      const own = use.end <= scope.end ? byScope?.get(scope) : undefined;
      if (own) found = found.length === 0 ? own : [...own, ...found];
    }
    return found;
  }

  /** What every call gives a parameter. Undefined unless the function is only ever called, and only in this file. */
  argumentsFor({ scope, position }: Extract<Binding, { kind: "parameter" }>): Node[] | undefined {
    const id = this.functionNames.get(scope);
    if (!id) return undefined;
    const given: Node[] = [];
    for (const { node, parent } of this.uses.get(id.name) ?? []) {
      if (node === id) continue;
      if (
        parent?.type !== "CallExpression" ||
        parent.callee !== node ||
        parent.arguments.some(({ type }) => type === "SpreadElement")
      )
        return undefined;
      given.push(...parent.arguments.slice(position, position + 1));
    }
    return given;
  }

  private note(node: Node, parent: Node | undefined, scope: Node): void {
    if (isFunction(node) && "params" in node) {
      for (const [position, pattern] of (node.params as Node[]).entries())
        this.bind(pattern, { scope: node, kind: "parameter", position });
    }
    switch (node.type) {
      case "Identifier":
        this.uses.getOrInsert(node.name, []).push({ node, parent });
        break;
      case "ExportNamedDeclaration":
      case "ExportDefaultDeclaration":
        for (const each of node.declaration?.type === "VariableDeclaration"
          ? node.declaration.declarations
          : [node.declaration])
          each && this.exported.add(each);
        break;
      case "FunctionDeclaration":
        if (node.id) this.bind(node.id, { scope, kind: "unknown" });
        if (node.id && !this.exported.has(node)) this.functionNames.set(node, node.id);
        break;
      case "ImportDeclaration":
        for (const each of node.specifiers) {
          const member = each.type === "ImportSpecifier" ? `.${keyOf(each.imported, false)}` : "";
          this.bind(each.local, { scope, kind: "import", name: node.source.value + member });
        }
        break;
      case "TSImportEqualsDeclaration":
        if (node.moduleReference.type === "TSExternalModuleReference")
          this.bind(node.id, { scope, kind: "import", name: node.moduleReference.expression.value });
        break;
      case "VariableDeclarator":
        if (node.init) this.bind(node.id, { scope, kind: "value", value: node.init, keys: [] });
        if (node.init && node.id.type === "Identifier" && !this.exported.has(node))
          this.functionNames.set(unwrap(node.init), node.id);
        break;
      case "AssignmentExpression":
        this.bind(
          node.left,
          /^(|\?\?|\|\|)=$/.test(node.operator)
            ? { scope: this.program, kind: "value", value: node.right, keys: [] }
            : { scope: this.program, kind: "unknown" },
        );
        break;
      case "UpdateExpression":
        this.bind(unwrap(node.argument), { scope: this.program, kind: "unknown" });
        break;
      case "ForOfStatement":
      case "ForInStatement": {
        const pattern = node.left.type === "VariableDeclaration" ? (node.left.declarations[0]?.id as Node) : node.left;
        const list = unwrap(node.right);
        const items = node.type === "ForOfStatement" && list.type === "ArrayExpression" ? list.elements : [null];
        const reach = node.left.type === "VariableDeclaration" ? scope : this.program;
        for (const value of items)
          this.bind(
            pattern,
            value ? { scope: reach, kind: "value", value, keys: [] } : { scope: reach, kind: "unknown" },
          );
        break;
      }
      case "CatchClause":
        if (node.param) this.bind(node.param, { scope, kind: "unknown" });
        break;
    }
  }

  private bind(pattern: Node, binding: Binding): void {
    const { scope } = binding;
    const unknown: Binding = { scope, kind: "unknown" };
    switch (pattern.type) {
      case "Identifier":
        this.byName
          .getOrInsertComputed(pattern.name, () => new Map())
          .getOrInsert(scope, [])
          .push(binding);
        break;
      case "AssignmentPattern":
        this.bind(pattern.left, binding);
        this.bind(pattern.left, { scope, kind: "value", value: pattern.right, keys: [] });
        break;
      case "ObjectPattern":
        for (const property of pattern.properties) {
          if (property.type === "RestElement")
            this.bind(property.argument, binding.kind === "value" ? binding : unknown);
          else
            this.bind(
              property.value,
              binding.kind === "value"
                ? { ...binding, keys: [...binding.keys, keyOf(property.key, property.computed) ?? "?"] }
                : unknown,
            );
        }
        break;
      case "ArrayPattern":
        for (const element of pattern.elements) element && this.bind(element, unknown);
        break;
      case "RestElement":
        this.bind(pattern.argument, unknown);
        break;
      case "TSParameterProperty":
        this.bind(pattern.parameter, unknown);
        break;
    }
  }
}
