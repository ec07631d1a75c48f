/** The state of one file's lowering: where in it we are, and what each name means there. */
import type { Node as Syntax } from "oxc-parser";
import {
  constant,
  declare,
  type Module,
  NOTHING,
  type Node,
  type NodeOf,
  primitive,
  type Routine,
  read,
  sequence,
  type Variable,
} from "../../ir.ts";
import { Lines } from "../../text.ts";

export class Scope {
  readonly names = new Map<string, Variable>();
  /** Set on the scope of a function that has its own `this` and `arguments`. They are declared when first used. */
  isFunction = false;
  /** The object of a `with` statement or of a namespace. */
  object: Variable | undefined;

  constructor(
    readonly routine: Routine,
    readonly parent?: Scope,
  ) {}
}

/** A loop over values that is being lowered, to learn which variables belong to one turn. */
export interface Turn {
  lexical: Variable[];
  /** For a `var`: up to where it is sure to have been set in this turn, or -1 once it was used elsewhere. */
  assigned: Map<Variable, number>;
  each: NonNullable<NodeOf<"loop">["each"]>;
}

/** Where JSX finds its factory. */
export interface JsxSettings {
  factories: string[];
  sources: string[];
}

/** Names that no program can write. */
export const SELF = "<function>";
export const HOME = "<home>";
export const CLASS = "<class>";
export const EXPORTS = "<exports>";

export abstract class Lowering {
  scope: Scope;
  /** What qualifies the names of functions declared here. */
  prefix = "";
  isStrict = false;
  hasWith = false;
  /** Nodes so far. */
  size = 0;
  /** Where the innermost run of statements ends. */
  blockEnd = 0;
  turns: Turn[] = [];
  readonly finished: Turn[] = [];
  /** The variables that are those of a loop over values. */
  readonly looped = new Set<Variable>();
  readonly captured = new Set<Variable>();
  /** The key of each private name in scope. No two classes share one, so a subclass overrides none. */
  privateNames: ReadonlyMap<string, string> = new Map();
  /** The functions whose `arguments` may be written to. */
  readonly changedArguments = new Set<Routine>();
  readonly lines: Lines;

  constructor(
    readonly module: Module,
    text: string,
    readonly jsx: () => JsxSettings,
  ) {
    this.scope = new Scope(module.top);
    this.lines = new Lines(text);
    module.top.endLine = this.lines.lineAt(text.length);
  }

  /** `name` is what a function here would be called. */
  abstract expression(node: Syntax | null | undefined, name?: string): Node;
  abstract statements(nodes: readonly Syntax[]): Node;

  line(node: Syntax): number {
    return this.lines.lineAt(node.start);
  }

  within<Result>(scope: Scope, action: () => Result): Result {
    const outer = this.scope;
    this.scope = scope;
    const result = action();
    this.scope = outer;
    return result;
  }

  /** Runs `action` in a new scope of the same function. */
  block<Result>(action: () => Result): Result {
    return this.within(new Scope(this.scope.routine, this.scope), action);
  }

  /** Declares a name in the innermost scope. */
  bind(name: string): Variable {
    const variable = this.temporary(name);
    this.scope.names.set(name, variable);
    return variable;
  }

  temporary(name = ""): Variable {
    const variable = declare(this.scope.routine, name);
    for (const turn of this.turns) turn.lexical.push(variable);
    return variable;
  }

  /** Evaluates something once, for `use` to read as often as it likes. */
  hold(value: Node, line: number, use: (held: Node) => Node): Node {
    if (value.op === "variable" || value.op === "constant") return use(value);
    const variable = this.temporary();
    return sequence([{ op: "assign", variable, value, line }, use(read(variable))]);
  }

  resolve(name: string, offset = 0): Variable | undefined {
    for (let scope: Scope | undefined = this.scope; scope; scope = scope.parent) {
      const variable = scope.names.get(name) ?? (scope.isFunction ? implicit(scope, name) : undefined);
      if (!variable) continue;
      if (variable.owner !== this.scope.routine) this.captured.add(variable);
      for (const { assigned } of this.turns) if (offset > (assigned.get(variable) ?? -1)) assigned.set(variable, -1);
      return variable;
    }
    return undefined;
  }

  /** One of the names that the language itself binds. */
  special(name: string): Node {
    const variable = this.resolve(name);
    return variable ? read(variable) : NOTHING;
  }

  identifier(name: string, at: Syntax): Node {
    const variable = this.resolve(name, at.start);
    if (!variable && name === "undefined") return NOTHING;
    let value: Node = variable ? read(variable) : { op: "global", name, line: this.line(at) };
    for (const object of this.withObjects(name)) {
      const line = this.line(at);
      value = { op: "branch", test: NOTHING, whenTrue: member(object, name, line), whenFalse: value, line };
    }
    return value;
  }

  assign(name: string, at: Syntax, value: Node): Node {
    const line = this.line(at);
    const variable = this.resolve(name, at.start);
    if (variable) variable.isAssigned = true;
    let node: Node = variable
      ? { op: "assign", variable, value, line }
      : { op: "set", object: primitive("global-object", [], line), key: constant(name), value, line };
    for (const object of this.withObjects(name)) node = { op: "set", object, key: constant(name), value: node, line };
    return node;
  }

  changeArguments(): void {
    const owner = this.resolve("arguments")?.owner;
    if (owner) this.changedArguments.add(owner);
  }

  /** Every variable that code here could name. */
  visible(): Variable[] {
    const names = new Set(["this", "arguments"]);
    for (let scope: Scope | undefined = this.scope; scope; scope = scope.parent)
      for (const name of scope.names.keys()) if (name !== EXPORTS) names.add(name);
    return [...names].flatMap((name) => this.resolve(name) ?? []);
  }

  /** The objects that a name is looked up in before its variable is found. */
  private withObjects(name: string): readonly Node[] {
    if (!this.hasWith) return NO_OBJECTS;
    const objects: Node[] = [];
    for (let scope: Scope | undefined = this.scope; scope; scope = scope.parent) {
      if (scope.object) objects.push(read(scope.object));
      if (scope.names.has(name)) break;
    }
    return objects;
  }
}

const NO_OBJECTS: readonly Node[] = [];

function implicit(scope: Scope, name: string): Variable | undefined {
  if (name !== "this" && name !== "arguments" && name !== SELF) return undefined;
  const { routine, parent } = scope;
  const variable = declare(name === SELF ? (parent as Scope).routine : routine, name);
  scope.names.set(name, variable);
  if (name === "this") routine.receiver = variable;
  if (name === "arguments") routine.parameters.push({ variable, kind: "all" });
  return variable;
}

export const member = (object: Node, name: string, line: number): Node => ({
  op: "get",
  object,
  key: constant(name),
  line,
});

export const unknown = (line: number): Node => primitive("unknown", [], line);
