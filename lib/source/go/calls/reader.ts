/**
 * Works out the type of each expression in a function's body, and lists what the body uses. Branch conditions are
 * ignored. A value escapes wherever it goes to a place that is not known to have a concrete type.
 */
import { type Member, type Node, type NodeOf, partsOf } from "../../ir.ts";
import { type GoRoutine, type GoVariable, nameIn } from "../read/unit.ts";
import type { Members } from "./members.ts";
import { type Call, type Context, SelectorReader } from "./selectors.ts";
import { ANY, BASIC, derived, keyOf, pointerTo, type Type, UNKNOWN } from "./types.ts";
import type { Body, Operand } from "./uses.ts";

const PLAIN: Operand = { type: BASIC };
const COMPARISONS = new Set(["==", "!=", "<", "<=", ">", ">="]);
/**
 * Of the operands of arithmetic, the one that says most gives the result's type. The others are constants, or the same.
 */
const SAYS_MORE = ["basic", "foreign", "unknown", "named"];
/** How many nodes deep the initialisers that wait on each other may be in all. */
const MAX_DEPTH = 900;

export class Bodies implements Context {
  readonly variables = new Map<GoVariable, Operand>();
  depth = 0;
  private readonly bodies = new Map<GoRoutine, Body | undefined>();

  constructor(readonly members: Members) {}

  /** A function literal must be asked for after the function around it. */
  of(routine: GoRoutine): Body {
    const known = this.bodies.get(routine);
    if (known) return known;
    this.bodies.set(routine, undefined);
    const body = new BodyReader(this, routine).readAll();
    this.bodies.set(routine, body);
    return body;
  }

  valueOf(variable: GoVariable): Operand | undefined {
    const owner = variable.owner as GoRoutine;
    if (!this.bodies.has(owner) && this.depth < MAX_DEPTH) this.of(owner);
    return this.variables.get(variable);
  }
}

class BodyReader extends SelectorReader {
  constructor(
    private readonly bodies: Bodies,
    routine: GoRoutine,
  ) {
    super(bodies, routine);
  }

  readAll(): Body {
    const { constraints = [], unit, line, body } = this.routine;
    for (const each of constraints) this.escape(this.resolver.resolve(each, unit), line);
    this.read(body);
    return this.body;
  }

  protected read(node: Node, call?: Call): Operand {
    this.bodies.depth++;
    const operand = this.evaluate(node, call);
    this.bodies.depth--;
    return operand;
  }

  private evaluate(node: Node, call: Call | undefined): Operand {
    switch (node.op) {
      case "constant":
        return PLAIN;
      case "variable":
        return this.local(node, call);
      case "global":
        return this.global(node, call);
      case "get":
        return this.selector(node, call);
      case "set":
        return this.flow(this.read(node.value), this.selector(node).type, node.line);
      case "assign": {
        const [value, known] = [this.read(node.value), this.context.variables.get(node.variable)];
        if (known) return this.flow(value, known.type, node.line);
        this.context.variables.set(node.variable, value);
        return PLAIN;
      }
      case "function": {
        const routines = [node.routine as GoRoutine];
        this.use({ kind: call ? "call" : "reference", routines, line: node.routine.line });
        return { type: this.resolver.signatureOf(node.routine as GoRoutine), routines };
      }
      case "call":
        return this.call(node);
      case "object":
        return node.kind === "elements" ? this.literal(UNKNOWN, node) : this.asType(node);
      case "primitive":
        return this.primitive(node, call);
      case "loop":
        if (node.each)
          this.context.variables.set(node.each.variable, { type: this.ranged(this.read(node.each.over).type) });
        this.read(node.body);
        return PLAIN;
      case "exit": {
        const signature = this.resolver.signatureOf(this.routine);
        const values = node.value.op === "primitive" ? node.value.operands.map((each) => this.read(each)) : [];
        for (const [at, value] of spread(
          values,
          signature.kind === "function" ? signature.results.length : 0,
        ).entries())
          this.flow(value, (signature.kind === "function" && signature.results[at]) || UNKNOWN, node.line);
        return PLAIN;
      }
      case "branch":
        return this.combined(partsOf(node));
      default:
        for (const part of partsOf(node)) this.read(part);
        return PLAIN;
    }
  }

  private asType(node: Node): Operand {
    return { type: this.resolver.resolve(node, this.routine.unit), isType: true };
  }

  private combined(nodes: readonly Node[]): Operand {
    return mostTelling(nodes.map((each) => this.read(each)));
  }

  private flow(value: Operand, target: Type, line: number): Operand {
    if (value.type === BASIC || value.type === target) return PLAIN;
    const { kind } = this.resolver.underlying(target);
    if (kind === "interface" || kind === "unknown" || kind === "foreign") this.escape(value.type, line);
    if (value.isGeneric) this.escape(target, line);
    return PLAIN;
  }

  private primitive(node: NodeOf<"primitive">, call: Call | undefined): Operand {
    const { name, operands, line } = node;
    const [first, second] = operands as [Node, Node];
    const { resolver } = this;
    switch (name) {
      case "[]":
      case "[n]":
      case "...":
      case "map":
      case "chan":
      case "func":
        return this.asType(node);
      case "declare":
        if (first.op === "variable") this.context.variables.set(first.variable, { type: this.asType(second).type });
        return PLAIN;
      case "store":
        return this.flow(this.read(second), this.read(first).type, line);
      case "send":
        return this.flow(this.read(second), resolver.elementOf(this.read(first).type), line);
      case "is":
        return PLAIN;
      case "assert":
        this.read(first);
        return { type: this.asType(second).type };
      case "literal":
        return this.literal(this.asType(first).type, second as NodeOf<"object">);
      case "result": {
        const { type } = this.read(first);
        const at = Number(nameIn(second));
        if (type.kind === "tuple") return { type: type.items[at] ?? UNKNOWN };
        // The second of a pair is a boolean, unless the pair came from a call that is not known.
        return at === 0 || type.kind === "unknown" || type.kind === "foreign" ? { type } : PLAIN;
      }
      case "index":
        return this.index(node, call);
      case "slice": {
        const [{ type }] = operands.map((each) => this.read(each)) as [Operand];
        const isArray = resolver.core(type).kind === "array" || resolver.underlying(type).kind === "pointer";
        return { type: isArray ? { kind: "slice", element: resolver.elementOf(type) } : type };
      }
      case "<-":
        return { type: resolver.elementOf(this.read(first).type) };
      case "<<":
      case ">>":
        return { type: (operands.map((each) => this.read(each))[0] as Operand).type };
    }
    if (operands.length === 1 && (name === "*" || name === "&")) {
      const { type, isType } = this.read(first);
      if (name === "&" || isType) return { type: pointerTo(type), isType };
      const shape = resolver.underlying(type);
      return {
        type: shape.kind === "pointer" ? shape.element : shape.kind === "foreign" ? shape : resolver.lose(type),
      };
    }
    const result = this.combined(operands);
    return COMPARISONS.has(name) ? PLAIN : result;
  }

  private index({ operands, line }: NodeOf<"primitive">, call: Call | undefined): Operand {
    const [base, ...indices] = operands.map((each, at) => this.read(each, at === 0 ? call : undefined)) as [Operand];
    const core = this.resolver.core(base.type);
    if (base.isType || base.isGeneric || core.kind === "function" || core.kind === "unknown") {
      for (const each of indices as Operand[]) this.escape(each.type, line);
      return base.isType || base.isGeneric ? base : { type: this.resolver.lose(base.type) };
    }
    const key = core.kind === "map" ? core.key : core.kind === "foreign" ? core : BASIC;
    for (const each of indices) this.flow(each, key, line);
    return { type: this.resolver.elementOf(base.type) };
  }

  /** The values of one turn of a `range`. */
  private ranged(type: Type): Type {
    const core = this.resolver.core(type);
    const pair = (...items: Type[]): Type => ({ kind: "tuple", items });
    if (core.kind === "map") return pair(core.key, core.element);
    if ("element" in core) return core.kind === "channel" ? pair(core.element) : pair(BASIC, core.element);
    if (core.kind === "basic") return pair(type, BASIC);
    if (core.kind === "foreign" && type.kind !== "named") return derived(core);
    const body = core.kind === "function" ? this.resolver.underlying(core.parameters[0] ?? UNKNOWN) : UNKNOWN;
    return body.kind === "function" ? pair(...body.parameters) : this.resolver.lose(type);
  }

  private literal(type: Type, { members, line }: NodeOf<"object">): Operand {
    const { resolver } = this;
    const core = resolver.core(type);
    const rest = core.kind === "foreign" ? derived(core) : UNKNOWN;
    const put = (node: Node, target: Type): void => {
      if (node.op === "object" && node.kind === "elements") this.literal(target, node);
      else if (node.op !== "constant") this.flow(this.read(node), target, "line" in node ? node.line : line);
    };
    for (const [at, { key, value }] of members.entries()) {
      if (core.kind === "struct") {
        const name = key?.op === "variable" ? key.variable.name : key?.op === "global" ? key.name : "";
        const field = key ? core.members.get(keyOf(name, this.routine.unit)) : core.fields[at];
        put(value, field ? resolver.typeOfField(field) : UNKNOWN);
        continue;
      }
      if (key && ("element" in core || this.mayBeValue(key)))
        put(key, core.kind === "map" ? core.key : "element" in core ? BASIC : rest);
      put(value, "element" in core ? core.element : rest);
    }
    return { type };
  }

  /** In a literal of a type that is not known, a name may be a field's. No function can be a key. */
  private mayBeValue(key: NonNullable<Member["key"]>): boolean {
    return (
      key.op !== "global" ||
      this.resolver.names.declared(key.name, this.routine.unit).some(({ kind }) => kind === "value")
    );
  }

  private call(node: NodeOf<"call">): Operand {
    const { line } = node;
    const passed = node.arguments.map(({ value }) => this.read(value));
    const callee = this.read(node.callee, { node, passed });
    if (callee.isType) {
      for (const each of passed) this.flow(each, callee.type, line);
      return { type: callee.type };
    }
    if (callee.builtin) return this.builtin(callee.builtin, passed, node);
    this.body.hasCall = true;
    const signature = this.resolver.underlying(callee.type);
    if (signature.kind !== "function") {
      for (const each of passed) this.flow(each, UNKNOWN, line);
      if (signature.kind !== "foreign") return { type: this.resolver.lose(callee.type) };
      const describes = signature.from === "reflect" && (signature.name === "ValueOf" || signature.name === "TypeOf");
      return { type: derived(signature), reflects: describes ? passed[0]?.type : undefined };
    }
    const { parameters, results, isVariadic } = signature;
    const gathers = isVariadic && !node.arguments.at(-1)?.spread;
    for (const [at, value] of spread(passed, parameters.length).entries()) {
      const target =
        gathers && at >= parameters.length - 1 ? this.resolver.elementOf(parameters.at(-1) as Type) : parameters[at];
      this.flow(value, target ?? UNKNOWN, line);
      if (callee.isGeneric) this.escape(value.type, line);
    }
    return { type: results.length === 1 ? (results[0] as Type) : { kind: "tuple", items: results } };
  }

  private builtin(name: string, operands: readonly Operand[], { line, arguments: written }: NodeOf<"call">): Operand {
    const passed = spread(operands, 1);
    const [first = PLAIN, ...rest] = passed;
    if (name === "new") return { type: pointerTo(first.type) };
    if (name === "min" || name === "max") return mostTelling(passed);
    if (name === "panic") this.flow(first, ANY, line);
    if (name === "copy" || name === "append") this.body.hasCall = true;
    if (name === "append" && !written.at(-1)?.spread)
      for (const each of rest) this.flow(each, this.resolver.elementOf(first.type), line);
    return name === "make" || name === "append" ? { type: first.type } : name === "recover" ? { type: ANY } : PLAIN;
  }
}

/** One call may supply all of another's arguments, or all of a function's results. */
function spread(values: readonly Operand[], wanted: number): readonly Operand[] {
  const only = values.length === 1 && wanted > 0 ? values[0]?.type : undefined;
  return only?.kind === "tuple" ? only.items.map((type) => ({ type })) : values;
}

function mostTelling(operands: readonly Operand[]): Operand {
  const rank = ({ kind }: Type): number => (SAYS_MORE.includes(kind) ? SAYS_MORE.indexOf(kind) : SAYS_MORE.length);
  return { type: operands.reduce((best, { type }) => (rank(type) > rank(best) ? type : best), BASIC) };
}
