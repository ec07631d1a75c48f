/** Functions, and the declarations that are hoisted to the top of one. */
import type { Node as Syntax } from "oxc-parser";
import { constant, type Node, newRoutine, type Routine, read, sequence } from "../../ir.ts";
import { ANONYMOUS } from "../../sinks.ts";
import { type Lowering, Scope, SELF } from "./lowering.ts";
import { assignTo, namesIn } from "./patterns.ts";

export type FunctionSyntax = Extract<Syntax, { params: unknown; async: boolean }>;

/** The statements directly within one, through which a `var` is hoisted. */
function nested(node: Syntax): readonly (Syntax | null)[] {
  switch (node.type) {
    case "BlockStatement":
      return node.body;
    case "IfStatement":
      return [node.consequent, node.alternate];
    case "ForStatement":
      return [node.init, node.body];
    case "ForInStatement":
    case "ForOfStatement":
      return [node.left, node.body];
    case "WhileStatement":
    case "DoWhileStatement":
    case "LabeledStatement":
    case "WithStatement":
      return [node.body];
    case "TryStatement":
      return [node.block, node.handler?.body ?? null, node.finalizer];
    case "SwitchStatement":
      return node.cases.flatMap(({ consequent }) => consequent);
    case "ExportNamedDeclaration":
      return [node.declaration];
    default:
      return [];
  }
}

/** Declares each `var`, and outside strict mode each function in a block, unless its name is taken. */
export function hoist(l: Lowering, nodes: readonly (Syntax | null)[], isNested = false): void {
  for (const node of nodes) {
    if (node?.type === "VariableDeclaration" && node.kind === "var" && !node.declare) {
      for (const name of node.declarations.flatMap(({ id }) => namesIn(id))) if (!l.scope.names.has(name)) l.bind(name);
    } else if (node?.type === "FunctionDeclaration") {
      if (isNested && !l.isStrict && node.id && !l.resolve(node.id.name)) l.bind(node.id.name);
    } else if (node) hoist(l, nested(node), true);
  }
}

export const saysStrict = (body: readonly Syntax[]): boolean =>
  body[0]?.type === "ExpressionStatement" && body[0].directive === "use strict";

/** Makes a function whose body `build` gives, in that function's own scope. `at` is where its name or keyword is. */
export function inFunction(
  l: Lowering,
  name: string | undefined,
  at: Syntax,
  end: number,
  build: (routine: Routine, scope: Scope) => Node,
): Node {
  const { prefix, turns, size, isStrict, blockEnd } = l;
  const line = l.line(at);
  const routine = newRoutine(
    l.module,
    prefix + (name ?? ANONYMOUS),
    line,
    l.lines.columnAt(at.start),
    l.lines.lineAt(end - 1),
  );
  l.module.functions.push(routine);
  const scope = new Scope(routine, l.scope);
  scope.isFunction = at.type !== "ArrowFunctionExpression";
  l.prefix = name === undefined ? prefix : `${routine.name}.`;
  l.turns = [];
  routine.body = l.within(scope, () => build(routine, scope));
  routine.size = l.size - size;
  Object.assign(l, { prefix, turns, isStrict, blockEnd });
  const value: Node = { op: "function", routine };
  const self = scope.names.get(SELF);
  return self ? { op: "assign", variable: self, value, line } : value;
}

/** The parameters and the body, in the function's scope. */
export function functionBody(l: Lowering, node: FunctionSyntax, routine: Routine): Node {
  if (node.async) routine.isAsync = true;
  if (node.generator) routine.isGenerator = true;
  const parameters = (node.params as Syntax[]).filter((each) => each.type !== "Identifier" || each.name !== "this");
  for (const name of parameters.flatMap(namesIn)) l.bind(name);
  const steps = parameters.flatMap((parameter) => lowerParameter(l, parameter, routine));
  const { body } = node;
  if (body?.type === "BlockStatement") {
    l.isStrict ||= saysStrict(body.body);
    hoist(l, body.body);
    steps.push(l.statements(body.body));
  } else if (body) steps.push({ op: "exit", kind: "return", value: l.expression(body), line: l.line(body) });
  return sequence([...steps, ...aliasArguments(l, routine)]);
}

/** Outside strict mode, the elements of `arguments` are the parameters. */
function aliasArguments(l: Lowering, routine: Routine): Node[] {
  const { parameters, line } = routine;
  const all = parameters.find(({ kind }) => kind === "all");
  if (!all || l.isStrict) return [];
  const [object, key] = [read(all.variable), constant("0")];
  return parameters.flatMap(({ variable, kind }): Node[] => {
    if (kind !== "positional") return [];
    const store: Node = { op: "set", object, key, value: read(variable), line };
    if (!l.changedArguments.has(routine)) return [store];
    variable.isAssigned = true;
    return [store, { op: "assign", variable, value: { op: "get", object, key, line }, line }];
  });
}

function lowerParameter(l: Lowering, node: Syntax, routine: Routine): Node[] {
  if (node.type === "TSParameterProperty") {
    const steps = lowerParameter(l, node.parameter, routine);
    const [name = ""] = namesIn(node);
    const value = l.identifier(name, node);
    return [...steps, { op: "set", object: l.special("this"), key: constant(name), value, line: l.line(node) }];
  }
  const pattern = node.type === "RestElement" ? node.argument : node;
  const named = pattern.type === "Identifier" ? l.resolve(pattern.name) : undefined;
  const variable = named ?? l.temporary();
  const annotation = declaredType(l, node.type === "AssignmentPattern" ? node.left : node);
  routine.parameters.push({ variable, kind: node.type === "RestElement" ? "rest" : "positional", annotation });
  return named ? [] : [assignTo(l, pattern, read(variable))];
}

/** A type that is a plain name. */
function declaredType(l: Lowering, pattern: Syntax): Node | undefined {
  const type = (pattern as { typeAnnotation?: { typeAnnotation?: Syntax } | null }).typeAnnotation?.typeAnnotation;
  const keyword = type && /^TS(\w+)Keyword$/.exec(type.type)?.[1];
  if (keyword) return { op: "global", name: keyword.toLowerCase(), line: l.line(pattern) };
  if (type?.type !== "TSTypeReference" || type.typeName.type !== "Identifier") return undefined;
  return l.identifier(type.typeName.name, type);
}

export function lowerFunction(l: Lowering, node: FunctionSyntax, name?: string, at: Syntax = node): Node {
  const own = node.id?.name;
  // `Parser.prototype.parse = function parse` keeps its qualified name.
  const called = own === undefined || name?.endsWith(`.${own}`) ? name : own;
  const make = (): Node => inFunction(l, called, at, node.end, (routine) => functionBody(l, node, routine));
  if (own === undefined || node.type !== "FunctionExpression") return make();
  return l.block(() => ({ op: "assign", variable: l.bind(own), value: make(), line: l.line(node) }));
}
