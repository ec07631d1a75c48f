/** Turns the nodes that spell a type into that type. Whatever it cannot keep track of goes into `lost`. */
import type { Node, NodeOf } from "../../ir.ts";
import {
  type Declaration,
  type GoRoutine,
  type GoVariable,
  nameIn,
  operandsOf,
  type TypeDeclaration,
  type Unit,
} from "../read/unit.ts";
import { type Names, standardType } from "./names.ts";
import { ANY, areAlike, BASIC, derived, type Field, keyOf, pointerTo, type Type, UNKNOWN } from "./types.ts";

const BASIC_NAME = /^(bool|byte|rune|string|uintptr|u?int(8|16|32|64)?|float(32|64)|complex(64|128))$/;
const ELEMENT_KINDS = { "*": "pointer", "[]": "slice", "...": "slice", "[n]": "array", chan: "channel" } as const;
const MAX_DEPTH = 1500;

/** The standard library's `error` stands for the predeclared one. */
export function predeclaredType(name: string): Type | undefined {
  if (name === "error") return { kind: "foreign", from: "builtin", name };
  return name === "any" || name === "comparable" ? ANY : BASIC_NAME.test(name) ? BASIC : undefined;
}

export class Resolver {
  /** Types that some `unknown` may stand for. Whoever solves must drain it. */
  readonly lost: Type[] = [];
  private readonly named = new Map<TypeDeclaration, Type>();
  private readonly definitions = new Map<TypeDeclaration, Type>();
  private readonly signatures = new Map<GoRoutine, Type>();
  private depth = 0;

  constructor(readonly names: Names) {}

  lose(...types: Type[]): Type {
    for (const type of types) if (type !== UNKNOWN && type !== BASIC) this.lost.push(type);
    return UNKNOWN;
  }

  /** One type for what differs between builds. */
  merge(types: readonly Type[]): Type {
    const [first = UNKNOWN] = types;
    return types.every((each) => areAlike(each, first)) ? first : this.oneOf(types);
  }

  resolve(node: Node | undefined, unit: Unit): Type {
    this.depth++;
    const type = node ? this.spelt(node, unit) : UNKNOWN;
    this.depth--;
    return type;
  }

  declaredType(declarations: readonly Declaration[]): Type {
    return this.merge(declarations.map((each) => (each.kind === "type" ? this.typeNamed(each) : UNKNOWN)));
  }

  /** The right side of a declaration. */
  definitionOf(declaration: TypeDeclaration): Type {
    const known = this.definitions.get(declaration);
    if (known) return known;
    // An alias may lead back to itself through a type argument.
    this.definitions.set(declaration, UNKNOWN);
    const { type, constraints, unit } = declaration;
    const found = this.resolve(type, unit);
    this.definitions.set(declaration, found);
    this.lose(...constraints.map((each) => this.resolve(each, unit)));
    return found;
  }

  underlying(type: Type): Type {
    if (type.kind !== "named") return type;
    let found: Type = type;
    const seen = new Set<Type>();
    for (; found.kind === "named" && !seen.has(found); found = this.definitionOf(found.declaration)) seen.add(found);
    return found.kind === "named" ? UNKNOWN : found;
  }

  /** What indexing, slicing and ranging look at: they see through a pointer to an array. */
  core(type: Type): Type {
    const found = this.underlying(type);
    return found.kind === "pointer" ? this.underlying(found.element) : found;
  }

  elementOf(type: Type): Type {
    const core = this.core(type);
    if ("element" in core) return core.element;
    return core.kind === "basic" || core.kind === "foreign"
      ? core.kind === "basic"
        ? BASIC
        : derived(core)
      : this.lose(type);
  }

  typeOfField(field: Field): Type {
    field.type ??= this.resolve(field.node, field.unit);
    return field.type;
  }

  signatureOf(routine: GoRoutine): Type {
    return this.signatures.getOrInsertComputed(routine, () => this.resolve(routine.signature, routine.unit));
  }

  private oneOf(among: readonly Type[]): Type {
    this.lose(...among);
    return { kind: "unknown", among };
  }

  private typeNamed(declaration: TypeDeclaration): Type {
    const named = this.named.getOrInsertComputed(declaration, () => ({ kind: "named", declaration }));
    if (!declaration.isAlias) return named;
    // What escapes is followed to its definition, so that a chain too long to follow here is still accounted for.
    return this.depth > MAX_DEPTH ? this.oneOf([named]) : this.definitionOf(declaration);
  }

  private spelt(node: Node, unit: Unit): Type {
    switch (node.op) {
      case "variable": {
        const { type } = node.variable as GoVariable;
        return type && type !== "parameter" ? this.typeNamed(type) : UNKNOWN;
      }
      case "global": {
        const declarations = this.names.declared(node.name, unit);
        return declarations.length > 0 ? this.declaredType(declarations) : (predeclaredType(node.name) ?? UNKNOWN);
      }
      case "get": {
        const imported = node.object.op === "global" ? this.names.importNamed(node.object.name, unit) : undefined;
        if (imported?.isStandard) return standardType(imported.path, nameIn(node.key));
        return imported ? this.declaredType(this.names.exported(imported, nameIn(node.key))) : UNKNOWN;
      }
      case "object":
        return this.composite(node, unit);
      case "primitive":
        return this.constructed(node, unit);
      default:
        return UNKNOWN;
    }
  }

  private composite({ kind, members }: NodeOf<"object">, unit: Unit): Type {
    if (kind === "interface" && members.length === 0) return ANY;
    const type: Type = { kind: kind === "struct" ? kind : "interface", members: new Map(), embedded: [], fields: [] };
    for (const { key, value, spread } of members) {
      const field = { node: value, unit };
      type.fields.push(field);
      if (key) type.members.set(keyOf(nameIn(key), unit), field);
      if (spread) type.embedded.push(field);
    }
    return type;
  }

  private constructed({ name, operands }: NodeOf<"primitive">, unit: Unit): Type {
    const all = (nodes: Node[]): Type[] => nodes.map((each) => this.resolve(each, unit));
    const [first, second] = operands;
    if (name === "*") return pointerTo(this.resolve(first, unit));
    if (name in ELEMENT_KINDS)
      return { kind: ELEMENT_KINDS[name as keyof typeof ELEMENT_KINDS], element: this.resolve(first, unit) };
    if (name === "map") return { kind: "map", key: this.resolve(first, unit), element: this.resolve(second, unit) };
    if (name === "func") {
      const last = operandsOf(first).at(-1);
      const isVariadic = last?.op === "primitive" && last.name === "...";
      return { kind: "function", parameters: all(operandsOf(first)), results: all(operandsOf(second)), isVariadic };
    }
    if (name !== "index") return this.lose(...all(operands));
    this.lose(...all(operands.slice(1)));
    const generic = this.resolve(first, unit);
    return generic.kind === "foreign" ? UNKNOWN : generic;
  }
}
