/**
 * The one form that JavaScript, TypeScript, Python and Go are lowered to. It is a tree of expressions, with every name
 * resolved to its variable, and with the branches kept, so that a guard can be judged as well as a call be followed.
 * What only one language has is a `primitive`, which that language's rules give a meaning.
 */

export interface Module {
  /** Absolute, with every link followed. */
  path: string;
  /** What traces call it: the path relative to the target, or the like that holds nothing of this machine. */
  name: string;
  /** The code that runs when it is loaded. */
  top: Routine;
  /** Every function in it, nested ones too, in the order written. */
  functions: Routine[];
  /** Why it could not be read or parsed. Its functions are then unknown. */
  fault?: string;
}

/** A function, or a module's top level. */
export interface Routine {
  /** The declared name after those of what encloses it, with dots: `Parser.parse`. */
  name: string;
  module: Module;
  line: number;
  /** From 1, in UTF-16 units. */
  column: number;
  endLine: number;
  /** Code that the language makes up, such as a default constructor. It is in no listing. */
  isImplicit?: true;
  isAsync?: true;
  isGenerator?: true;
  parameters: Parameter[];
  /** `this`, where the language passes it apart from the parameters. */
  receiver?: Variable;
  /** TypeScript's, which also stand where they run. A constructor has those of its class. */
  decorators?: Node[];
  /** How many variables it owns. */
  slots: number;
  /** How many nodes it has, nested functions included. */
  size: number;
  body: Node;
}

export interface Variable {
  name: string;
  owner: Routine;
  slot: number;
  /** Set by the JavaScript front end when any code could assign to it. */
  isAssigned?: true;
}

export interface Parameter {
  variable: Variable;
  /**
   * `rest` takes the remaining positional arguments, and `all` every one. `named` can only be passed by name, and
   * `named-rest` takes the remaining named ones. A default is an assignment at the start of the body.
   */
  kind: "positional" | "rest" | "all" | "named" | "named-rest";
  /** In a language that has named arguments: it cannot be passed by name. */
  isUnnamed?: true;
  /** Its declared type, in the scope around the function. */
  annotation?: Node;
  /** TypeScript's, which also stand where they run. */
  decorators?: Node[];
}

export interface Argument {
  value: Node;
  name?: string;
  spread?: "positional" | "named";
}

/** With no `key` it is an element, and with `spread` it stands for all that its value holds. */
export interface Member {
  key?: Node;
  value: Node;
  spread?: true;
}

export type Node =
  | { op: "constant"; value: string | number | boolean | null }
  | { op: "variable"; variable: Variable }
  /** A name that no scope of the module declares. */
  | { op: "global"; name: string; line: number }
  | { op: "assign"; variable: Variable; value: Node; line: number }
  | { op: "function"; routine: Routine }
  /** `kind` is the language's: `object`, `array`, `dict` and so on. */
  | { op: "object"; kind: string; members: Member[]; line: number }
  | { op: "get"; object: Node; key: Node; line: number }
  | { op: "set"; object: Node; key: Node; value: Node; line: number }
  /** A `get` as callee makes it a method call. `receiver` overrides that, as for `super.method()`. */
  | { op: "call"; callee: Node; arguments: Argument[]; receiver?: Node; isNew?: true; line: number }
  /** `form` is the language's way of importing. */
  | { op: "import"; specifier: Node; form: string; line: number }
  /** An operator, or anything else that a language does itself. `concat` joins text in all of them. */
  | { op: "primitive"; name: string; operands: Node[]; line: number }
  /** Its value is that of its last step. */
  | { op: "sequence"; steps: Node[] }
  /** Its value is that of either arm. `a && b` and `a ? b : c` are branches too. */
  | { op: "branch"; test: Node; whenTrue: Node; whenFalse: Node; line: number }
  /**
   * Runs its body any number of times. With `each`, a variable takes the values of `over` in turn, and `locals`
   * are the variables, that one included, whose values never outlive one turn.
   */
  | { op: "loop"; body: Node; each?: { variable: Variable; over: Node; locals: Variable[] }; line: number }
  /** `handler` runs on an exception, and `finally` whatever happens. */
  | { op: "try"; body: Node; handler?: Node; finally?: Node }
  /** A statement that `break` can leave and that is no loop, such as a `switch`. */
  | { op: "block"; body: Node }
  | { op: "exit"; kind: "return" | "throw" | "break" | "continue"; value: Node; line: number };

export type NodeOf<Op extends Node["op"]> = Extract<Node, { op: Op }>;

/** No value: `undefined`, `None`, `nil`, or a statement that does nothing. */
export const NOTHING: Node = { op: "constant", value: null };

/** JavaScript's `null`, for what must tell it from `undefined`. */
export const NULL: Node = { op: "constant", value: null };

export const constant = (value: string | number | boolean): Node => ({ op: "constant", value });

export const read = (variable: Variable): Node => ({ op: "variable", variable });

export const primitive = (name: string, operands: Node[], line: number): Node => ({
  op: "primitive",
  name,
  operands,
  line,
});

export const sequence = (steps: Node[]): Node => (steps.length > 1 ? { op: "sequence", steps } : (steps[0] ?? NOTHING));

export const declare = (owner: Routine, name: string): Variable => ({ name, owner, slot: owner.slots++ });

export const TOP_LEVEL = "<module>";

export function newRoutine(module: Module, name: string, line: number, column: number, endLine: number): Routine {
  return { name, module, line, column, endLine, parameters: [], slots: 0, size: 0, body: NOTHING };
}

/** An empty module, for a front end to fill. */
export function newModule(path: string, name: string, lines: number): Module {
  const module = { path, name, functions: [] } as Omit<Module, "top"> as Module;
  module.top = newRoutine(module, TOP_LEVEL, 1, 1, Math.max(1, lines));
  return module;
}

/** A node's direct parts, in the order in which they run. A nested function's body is not among them. */
export function partsOf(node: Node): Node[] {
  switch (node.op) {
    case "assign":
    case "exit":
      return [node.value];
    case "object":
      return node.members.flatMap(({ key, value }) => (key ? [key, value] : [value]));
    case "get":
      return [node.object, node.key];
    case "set":
      return [node.object, node.key, node.value];
    case "call":
      return [node.callee, ...(node.receiver ? [node.receiver] : []), ...node.arguments.map(({ value }) => value)];
    case "import":
      return [node.specifier];
    case "primitive":
      return node.operands;
    case "sequence":
      return node.steps;
    case "branch":
      return [node.test, node.whenTrue, node.whenFalse];
    case "loop":
      return node.each ? [node.each.over, node.body] : [node.body];
    case "try":
      return [node.body, node.handler, node.finally].filter((part) => part !== undefined);
    case "block":
      return [node.body];
    default:
      return [];
  }
}
