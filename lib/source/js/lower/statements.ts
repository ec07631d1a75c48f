/** Statements. */
import type { Node as Syntax } from "oxc-parser";
import { constant, NOTHING, type Node, primitive, read, sequence } from "../../ir.ts";
import { lowerClass } from "./classes.ts";
import { lowerFunction } from "./functions.ts";
import { type Lowering, type Turn, unknown } from "./lowering.ts";
import { declaredBy, exportWhole, lowerEnum, lowerExport, lowerImport, lowerNamespace } from "./modules.ts";
import { assignTo, isArguments, nameOfTarget, namesIn } from "./patterns.ts";

function declareAll(l: Lowering, nodes: readonly Syntax[]): void {
  for (const node of nodes) for (const name of declaredBy(node)) if (!l.scope.names.has(name)) l.bind(name);
}

/** In the current scope. */
export function lowerStatements(l: Lowering, nodes: readonly Syntax[]): Node {
  declareAll(l, nodes);
  return run(l, nodes);
}

const HOISTED = /^(?:Function|Import|Export|Labeled)/;

function run(l: Lowering, nodes: readonly Syntax[]): Node {
  const { blockEnd } = l;
  l.blockEnd = nodes.at(-1)?.end ?? 0;
  const steps = nodes.map((node) => lowerStatement(l, node));
  l.blockEnd = blockEnd;
  // Of what follows a `return`, only what is hoisted has any effect.
  const last = nodes.findIndex(({ type }) => type === "ReturnStatement");
  return sequence(last < 0 ? steps : steps.filter((_, at) => at <= last || HOISTED.test(nodes[at]?.type ?? "")));
}

const listOf = (node: Syntax | null): readonly Syntax[] =>
  node?.type === "BlockStatement" ? node.body : node ? [node] : [];

const body = (l: Lowering, node: Syntax | null): Node =>
  node ? l.block(() => lowerStatements(l, listOf(node))) : NOTHING;

function lowerStatement(l: Lowering, node: Syntax): Node {
  l.size++;
  switch (node.type) {
    case "ExpressionStatement":
      return l.expression(node.expression);
    case "VariableDeclaration":
      return node.declare ? NOTHING : lowerDeclaration(l, node);
    case "ReturnStatement":
    case "ThrowStatement": {
      const kind = node.type === "ReturnStatement" ? "return" : "throw";
      return { op: "exit", kind, value: l.expression(node.argument), line: l.line(node) };
    }
    case "BreakStatement":
    case "ContinueStatement": {
      const kind = node.type === "BreakStatement" ? "break" : "continue";
      return { op: "exit", kind, value: node.label ? constant(node.label.name) : NOTHING, line: l.line(node) };
    }
    case "IfStatement": {
      const [test, whenTrue] = [l.expression(node.test), body(l, node.consequent)];
      return { op: "branch", test, whenTrue, whenFalse: body(l, node.alternate), line: l.line(node) };
    }
    case "BlockStatement":
      return body(l, node);
    case "FunctionDeclaration":
      return node.id ? declareFunction(l, node.id.name, node, lowerFunction(l, node)) : NOTHING;
    case "ClassDeclaration":
      return node.id && !node.declare ? l.assign(node.id.name, node, lowerClass(l, node)) : NOTHING;
    case "ForStatement":
    case "WhileStatement":
    case "DoWhileStatement":
      return l.block(() => lowerLoop(l, node));
    case "ForInStatement":
    case "ForOfStatement":
      return l.block(() => lowerForEach(l, node));
    case "SwitchStatement":
      return lowerSwitch(l, node);
    case "TryStatement":
      return lowerTry(l, node);
    case "LabeledStatement":
      return { op: "block", body: lowerStatement(l, node.body) };
    case "WithStatement": {
      const [line, value] = [l.line(node), l.expression(node.object)];
      l.hasWith = true;
      return l.block(() => {
        l.scope.object = l.temporary();
        return sequence([
          primitive("escape", [{ op: "assign", variable: l.scope.object, value, line }], line),
          body(l, node.body),
        ]);
      });
    }
    case "ImportDeclaration":
      return lowerImport(l, node);
    case "ExportNamedDeclaration":
    case "ExportDefaultDeclaration":
    case "ExportAllDeclaration":
      return lowerExport(l, node, (inner) => lowerStatement(l, inner));
    case "TSImportEqualsDeclaration":
      return node.importKind === "type" ? NOTHING : l.assign(node.id.name, node, l.expression(node.moduleReference));
    case "TSExportAssignment":
      return exportWhole(l, l.expression(node.expression), l.line(node));
    case "TSEnumDeclaration":
      return lowerEnum(l, node);
    case "TSModuleDeclaration":
      return lowerNamespace(l, node);
    default:
      return NOTHING;
  }
}

/** Outside strict mode, a function in a block is also seen outside it. */
function declareFunction(l: Lowering, name: string, at: Syntax, value: Node): Node {
  const inner = l.assign(name, at, value);
  const { parent, routine } = l.scope;
  if (l.isStrict || parent?.routine !== routine) return inner;
  return l.within(parent, () => (l.resolve(name) ? l.assign(name, at, inner) : inner));
}

/** Notes that a `var` is set here, for every turn of a loop that has not used it before. */
function noteAssigned(l: Lowering, pattern: Syntax, until: number): void {
  if (l.turns.length === 0) return;
  const { turns } = l;
  l.turns = [];
  const variables = namesIn(pattern).flatMap((name) => l.resolve(name) ?? []);
  l.turns = turns;
  for (const { assigned } of turns) for (const variable of variables) assigned.getOrInsert(variable, until);
}

function lowerDeclaration(l: Lowering, node: Syntax & { type: "VariableDeclaration" }): Node {
  return sequence(
    node.declarations.flatMap(({ id, init }) => {
      if (!init) return [];
      if (isArguments(init)) l.changeArguments();
      const value = l.expression(init, nameOfTarget(id));
      noteAssigned(l, id, l.blockEnd);
      return [assignTo(l, id, node.kind.endsWith("using") ? primitive("using", [value], l.line(id)) : value)];
    }),
  );
}

/** A loop that gives each value of `over` to a pattern, and then runs what `rest` lowers. */
function each(l: Lowering, over: Node, left: Syntax, loop: Syntax, rest: () => Node): Node {
  const pattern = left.type === "VariableDeclaration" ? (left.declarations[0]?.id as Syntax) : left;
  const turn: Turn = { lexical: [], assigned: new Map(), each: { variable: l.temporary(), over, locals: [] } };
  l.turns.push(turn);
  const isOwn = left.type === "VariableDeclaration" && left.kind !== "var";
  if (isOwn) for (const name of namesIn(pattern)) l.bind(name);
  noteAssigned(l, pattern, loop.end);
  const named = pattern.type === "Identifier" ? l.resolve(pattern.name, pattern.start) : undefined;
  // A variable that outlives the loop may be given values by others too.
  if (named && !isOwn && l.looped.size === l.looped.add(named).size) named.isAssigned = true;
  if (named?.owner.parameters.some(({ variable }) => variable === named)) named.isAssigned = true;
  turn.each.variable = named ?? l.temporary();
  const steps = [...(named ? [] : [assignTo(l, pattern, read(turn.each.variable))]), rest()];
  l.finished.push(l.turns.pop() as Turn);
  return { op: "loop", body: sequence(steps), each: turn.each, line: l.line(loop) };
}

function lowerForEach(l: Lowering, node: Syntax & { type: "ForInStatement" | "ForOfStatement" }): Node {
  const line = l.line(node);
  let over = primitive(node.type === "ForInStatement" ? "keys" : "iterate", [l.expression(node.right)], line);
  if (node.type === "ForOfStatement" && node.await) over = primitive("await", [over], line);
  if (node.left.type === "VariableDeclaration" && node.left.kind.endsWith("using"))
    over = primitive("using", [over], line);
  return each(l, over, node.left, node, () => body(l, node.body));
}

function lowerLoop(l: Lowering, node: Syntax & { type: "ForStatement" | "WhileStatement" | "DoWhileStatement" }): Node {
  const line = l.line(node);
  const { init, update } = node.type === "ForStatement" ? node : { init: null, update: null };
  const start = init?.type === "VariableDeclaration" ? lowerStatements(l, [init]) : l.expression(init);
  const leave: Node = { op: "exit", kind: "break", value: NOTHING, line };
  const test: Node = node.test
    ? { op: "branch", test: l.expression(node.test), whenTrue: NOTHING, whenFalse: leave, line }
    : NOTHING;
  const step = l.expression(update);
  const [first, ...rest] = listOf(node.body);
  const [only, ...others] =
    first?.type === "VariableDeclaration" && node.type !== "DoWhileStatement" ? first.declarations : [];
  const source = only?.init;
  // A loop that starts with `key = keys[index]` is one over those keys.
  if (
    first &&
    others.length === 0 &&
    source?.type === "MemberExpression" &&
    source.computed &&
    source.object.type === "Identifier"
  ) {
    const over = l.expression(source);
    return sequence([
      start,
      l.block(() => each(l, over, first, node, () => sequence([test, lowerStatements(l, rest), step]))),
    ]);
  }
  const steps = node.type === "DoWhileStatement" ? [body(l, node.body), test] : [test, body(l, node.body), step];
  return sequence([start, { op: "loop", body: sequence(steps), line }]);
}

const EXITS = new Set(["BreakStatement", "ContinueStatement", "ReturnStatement", "ThrowStatement"]);

/** A case that the one before may fall into has a test that says nothing. */
function lowerSwitch(l: Lowering, node: Syntax & { type: "SwitchStatement" }): Node {
  const cases = (subject: Node): Node => {
    declareAll(
      l,
      node.cases.flatMap(({ consequent }) => consequent),
    );
    const steps = node.cases.map(({ test, consequent, start }, at): Node => {
      const line = l.lines.lineAt(start);
      const before = node.cases[at - 1]?.consequent.flatMap(listOf).at(-1);
      const matches = test ? primitive("===", [subject, l.expression(test)], line) : unknown(line);
      const isAlone = at === 0 || EXITS.has(before?.type ?? "");
      const whenTrue = run(l, consequent);
      return {
        op: "branch",
        test: isAlone ? matches : sequence([matches, unknown(line)]),
        whenTrue,
        whenFalse: NOTHING,
        line,
      };
    });
    return { op: "block", body: sequence(steps) };
  };
  return l.hold(l.expression(node.discriminant), l.line(node), (subject) => l.block(() => cases(subject)));
}

function lowerTry(l: Lowering, { block, handler, finalizer }: Syntax & { type: "TryStatement" }): Node {
  const node: Node & { op: "try" } = { op: "try", body: body(l, block) };
  if (handler) {
    node.handler = l.block(() => {
      for (const name of namesIn(handler.param)) l.bind(name);
      return sequence([
        ...(handler.param ? [assignTo(l, handler.param, unknown(l.line(handler)))] : []),
        body(l, handler.body),
      ]);
    });
  }
  if (finalizer) node.finally = body(l, finalizer);
  return node;
}
