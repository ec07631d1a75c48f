/** Classes and object literals. A class is its constructor, with the initialisers of its fields run first. */
import type { Node as Syntax } from "oxc-parser";
import { type Member, NOTHING, type Node, primitive, read, sequence, type Variable } from "../../ir.ts";
import { type FunctionSyntax, functionBody, hoist, inFunction, lowerFunction } from "./functions.ts";
import { CLASS, HOME, type Lowering, member, Scope, unknown } from "./lowering.ts";
import { lowerKey, writtenKey } from "./patterns.ts";

type ClassSyntax = Extract<Syntax, { superClass: unknown }>;
type Element = ClassSyntax["body"]["body"][number];
type Keyed = Extract<Element, { key: unknown }>;

function qualified(
  owner: string | undefined,
  { key, computed }: { key: Syntax; computed: boolean },
): string | undefined {
  const symbol = key.type === "MemberExpression" ? writtenKey(key.property, key.computed) : undefined;
  const name = writtenKey(key, computed) ?? (symbol && `[${symbol}]`);
  return name === undefined || owner === undefined || owner === "exports" ? name : `${owner}.${name}`;
}

function method(l: Lowering, node: Keyed | (Syntax & { type: "Property" }), owner: string | undefined): Member {
  const key = lowerKey(l, node.key, node.computed);
  const value = lowerFunction(l, node.value as FunctionSyntax, qualified(owner, node), node.key);
  const kind = "kind" in node ? node.kind : "";
  return { key, value: kind === "get" || kind === "set" ? primitive(`${kind}ter`, [value], l.line(node)) : value };
}

export function lowerObject(l: Lowering, node: Syntax & { type: "ObjectExpression" }, name?: string): Node {
  const line = l.line(node);
  const inner = new Scope(l.scope.routine, l.scope);
  let home: Variable | undefined;
  const members = node.properties.map((each): Member => {
    if (each.type === "SpreadElement") return { value: l.expression(each.argument), spread: true };
    if (!each.method && each.kind === "init")
      return { key: lowerKey(l, each.key, each.computed), value: l.expression(each.value, qualified(name, each)) };
    return l.within(inner, () => {
      home ??= l.bind(HOME);
      return method(l, each, name);
    });
  });
  const value: Node = { op: "object", kind: "object", members, line };
  return home && l.captured.has(home) ? { op: "assign", variable: home, value, line } : value;
}

const isField = (element: Element): element is Keyed =>
  (element.type === "PropertyDefinition" || element.type === "AccessorProperty") && !element.declare;

function initialise(l: Lowering, field: Keyed, owner: string | undefined): Node {
  const key = lowerKey(l, field.key, field.computed);
  const value = l.expression(field.value, qualified(owner, field));
  return { op: "set", object: l.special("this"), key, value, line: l.line(field) };
}

function lowerConstructor(l: Lowering, node: ClassSyntax, name: string | undefined): Node {
  const elements = node.body.body;
  const written = elements.find(
    (each): each is Keyed => each.type === "MethodDefinition" && each.kind === "constructor" && !!each.value.body,
  );
  const { prefix } = l;
  const called = name === undefined ? "constructor" : `${name}.constructor`;
  return inFunction(l, called, written?.key ?? node, (written ?? node).end, (routine) => {
    const inner = l.prefix;
    l.prefix = prefix;
    const fields = elements.filter(isField).flatMap((each) => (each.static ? [] : [initialise(l, each, name)]));
    l.prefix = inner;
    if (written) return sequence([...fields, functionBody(l, written.value as FunctionSyntax, routine)]);
    routine.isImplicit = true;
    const all = [{ value: l.special("arguments"), spread: "positional" as const }];
    return sequence([...(node.superClass ? [callSuper(l, all, l.line(node))] : []), ...fields]);
  });
}

/** What the parent's constructor returns becomes `this`, and the result of `new`. */
export function callSuper(l: Lowering, given: (Node & { op: "call" })["arguments"], line: number): Node {
  const variable = l.resolve("this") as Variable;
  const callee = primitive("parent", [l.special(CLASS)], line);
  const value: Node = { op: "call", callee, arguments: given, receiver: read(variable), line };
  return { op: "assign", variable, value: primitive("constructed", [value], line), line };
}

/** With `emitDecoratorMetadata`, a framework is given the classes that annotate what is decorated. */
function annotatedTypes(l: Lowering, node: Syntax | null | undefined): Node[] {
  if (!node) return [];
  switch (node.type) {
    case "TSTypeAnnotation":
      return annotatedTypes(l, node.typeAnnotation);
    case "TSUnionType":
      return node.types.flatMap((each) => annotatedTypes(l, each));
    case "TSTypeReference": {
      const root = (name: Syntax): Syntax => (name.type === "TSQualifiedName" ? root(name.left) : name);
      const first = root(node.typeName);
      return first.type === "Identifier" && l.resolve(first.name) ? [l.expression(node.typeName)] : [];
    }
    case "TSParameterProperty":
      return annotatedTypes(l, node.parameter);
    case "AssignmentPattern":
      return annotatedTypes(l, node.left);
    case "MethodDefinition":
      return [...node.value.params, node.value.returnType].flatMap((each) => annotatedTypes(l, each));
    default:
      return "typeAnnotation" in node ? annotatedTypes(l, node.typeAnnotation) : [];
  }
}

const writtenDecorators = (node: Syntax): Syntax[] =>
  (("decorators" in node && node.decorators) || []).map(({ expression }) => expression);

/** A decorator may keep, wrap or replace what it is given, in either dialect, so all of that escapes. */
function decorate(l: Lowering, node: ClassSyntax, self: Node): Node[] {
  const decoratorsOf = (each: Syntax): Syntax[] => [
    ...writtenDecorators(each),
    ...(each.type === "MethodDefinition" ? each.value.params.flatMap(decoratorsOf) : []),
  ];
  const isDecorated = [node, ...node.body.body].some((each) => decoratorsOf(each).length > 0);
  if (!isDecorated) return [];
  const lowered = (each: Syntax): Node[] => writtenDecorators(each).map((decorator) => l.expression(decorator));
  const written = node.body.body.find((each) => each.type === "MethodDefinition" && each.kind === "constructor");
  return [node, ...node.body.body].flatMap((each) => {
    const line = l.line(each);
    const own = lowered(each);
    const ofParameters = each.type === "MethodDefinition" ? each.value.params.map(lowered) : [];
    const decorators = [...own, ...ofParameters.flat()];
    const declaration = each === node ? (written ?? node) : each;
    const { start } = "key" in declaration ? declaration.key : declaration;
    const routine = l.module.functions.findLast(
      (one) => one.line === l.lines.lineAt(start) && one.column === l.lines.columnAt(start),
    );
    if (routine && own.length > 0) routine.decorators = own;
    for (const [at, parameter] of routine?.parameters.entries() ?? []) parameter.decorators ??= ofParameters[at];
    const isConstructor = each.type === "MethodDefinition" && each.kind === "constructor";
    if (decorators.length === 0 && !isConstructor) return [];
    const holder = "static" in each && each.static ? self : member(self, "prototype", line);
    const target: Node[] =
      each.type === "MethodDefinition"
        ? [{ op: "get", object: holder, key: lowerKey(l, each.key, each.computed), line }]
        : [];
    return [primitive("escape", [...decorators, self, ...target, ...annotatedTypes(l, each)], line)];
  });
}

const privateNamesOf = (l: Lowering, { body, start }: ClassSyntax): [string, string][] =>
  body.body.flatMap((each) =>
    "key" in each && each.key.type === "PrivateIdentifier"
      ? [[each.key.name, `#${each.key.name}@${l.module.name}:${start}`]]
      : [],
  );

export function lowerClass(l: Lowering, node: ClassSyntax, given?: string): Node {
  const name = node.id?.name ?? given;
  const line = l.line(node);
  const { isStrict, privateNames } = l;
  l.isStrict = true;
  const result = l.block(() => {
    const self = l.bind(CLASS);
    if (node.id) l.scope.names.set(node.id.name, self);
    const base = node.superClass ? l.expression(node.superClass) : NOTHING;
    l.privateNames = new Map([...privateNames, ...privateNamesOf(l, node)]);
    const statics = new Scope(l.scope.routine, l.scope);
    statics.names.set(HOME, self).set("this", self);
    const home = l.bind(HOME);
    const methods = (isStatic: boolean): Node => {
      const members = node.body.body.flatMap((each) =>
        each.type === "MethodDefinition" && each.static === isStatic && each.kind !== "constructor" && each.value.body
          ? [method(l, each, name)]
          : [],
      );
      return { op: "object", kind: "methods", members, line };
    };
    const parts = [lowerConstructor(l, node, name), base, methods(false), l.within(statics, () => methods(true))];
    const steps: Node[] = [{ op: "assign", variable: self, value: primitive("class", parts, line), line }];
    steps.push({ op: "assign", variable: home, value: member(read(self), "prototype", line), line });
    for (const each of node.body.body) {
      if (each.type === "StaticBlock") {
        l.within(new Scope(statics.routine, statics), () => {
          hoist(l, each.body);
          steps.push(l.statements(each.body));
        });
      } else if (isField(each) && each.static) steps.push(l.within(statics, () => initialise(l, each, name)));
      // A field's computed name is evaluated with the class.
      else if (isField(each) && each.computed) steps.push(l.expression(each.key));
    }
    steps.push(...decorate(l, node, read(self)));
    if (node.decorators?.length) steps.push({ op: "assign", variable: self, value: unknown(line), line });
    return sequence([...steps, read(self)]);
  });
  Object.assign(l, { isStrict, privateNames });
  return result;
}
