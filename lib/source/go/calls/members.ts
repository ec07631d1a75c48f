/**
 * What `x.name` selects, by Go's rule: the shallowest of a type's own and embedded fields and methods.
 * A type that is not known may have any member, and a method that only some builds declare may hide a deeper one in
 * those alone. Each is then one more possibility.
 */
import type { GoRoutine } from "../read/unit.ts";
import type { Resolver } from "./resolver.ts";
import { derived, pointee, type Type, type TypeOf, UNKNOWN } from "./types.ts";

export interface Selection {
  /** The declared methods that it may be. */
  methods: GoRoutine[];
  /** The interfaces whose method it may be. */
  interfaces: TypeOf<"interface">[];
  /** The types that are not known, whose member it may be. */
  opaque: Type[];
  /** The type of each method or field that it may be. */
  types: Type[];
}

/** An interface's methods, embedded ones included, and what it embeds that is not known. */
export interface MethodSet {
  signatures: Map<string, Type>;
  opaque: Type[];
}

export class Members {
  private readonly selections = new Map<Type, Map<string, Selection>>();
  private readonly methodSets = new Map<Type, MethodSet>();

  constructor(readonly resolver: Resolver) {}

  select(receiver: Type, key: string): Selection {
    const type = pointee(receiver);
    if (type.kind === "unknown" || type.kind === "foreign")
      return { methods: [], interfaces: [], opaque: [type], types: [] };
    return this.selections
      .getOrInsertComputed(type, () => new Map())
      .getOrInsertComputed(key, () => this.search(type, key));
  }

  typeOf({ types, opaque }: Selection): Type {
    return this.resolver.merge([...types, ...opaque.map(derived)]);
  }

  methodSetOf(type: TypeOf<"interface">): MethodSet {
    return this.methodSets.getOrInsertComputed(type, () => {
      const found: MethodSet = { signatures: new Map(), opaque: [] };
      const parts = new Set<Type>([type]);
      for (const part of parts) {
        if (part.kind === "unknown" || part.kind === "foreign") found.opaque.push(part);
        if (part.kind !== "interface") continue;
        for (const [key, field] of part.members) found.signatures.set(key, this.resolver.typeOfField(field));
        for (const field of part.embedded) parts.add(this.resolver.underlying(this.resolver.typeOfField(field)));
      }
      return found;
    });
  }

  /** The keys of all the methods that a type is seen to have, and whether it may have more. */
  methodKeysOf(type: Type): { keys: Set<string>; isOpen: boolean } {
    const { resolver } = this;
    const found = { keys: new Set<string>(), isOpen: false };
    const parts = new Set([type]);
    for (const part of parts) {
      const shape = resolver.underlying(part);
      if (part.kind === "named") {
        for (const key of resolver.names.methodsOf(part.declaration).keys()) found.keys.add(key);
        found.isOpen ||= resolver.names.isPartial(part.declaration.unit);
      }
      if (shape.kind === "interface") {
        const { signatures, opaque } = this.methodSetOf(shape as TypeOf<"interface">);
        for (const key of signatures.keys()) found.keys.add(key);
        found.isOpen ||= opaque.length > 0;
      }
      if (shape.kind === "struct") for (const field of shape.embedded) parts.add(pointee(resolver.typeOfField(field)));
      if (shape.kind === "unknown") for (const each of shape.among ?? []) parts.add(pointee(each));
      found.isOpen ||= shape.kind === "unknown" || shape.kind === "foreign";
    }
    return found;
  }

  private search(type: Type, key: string): Selection {
    const { resolver } = this;
    const { names } = resolver;
    const found: Selection = { methods: [], interfaces: [], opaque: [], types: [] };
    const seen = new Set<Type>();
    for (let level = [type]; level.length > 0; ) {
      const [next, opaque]: [Type[], Type[]] = [[], []];
      let isSettled = false;
      for (const each of level.filter((one) => !seen.has(one))) {
        seen.add(each);
        const methods = (each.kind === "named" && names.methodsOf(each.declaration).get(key)) || [];
        found.methods.push(...methods);
        found.types.push(...methods.map((method) => resolver.signatureOf(method)));
        isSettled ||= methods.some((method) => this.isAlwaysWith(method, each));
        if (each.kind === "named" && names.isPartial(each.declaration.unit)) opaque.push(resolver.lose(each));
        const shape = resolver.underlying(each);
        if (shape.kind === "pointer") next.push(shape.element);
        else if (shape.kind === "unknown" || shape.kind === "foreign") opaque.push(shape);
        else if (shape.kind === "struct") {
          const field = shape.members.get(key);
          if (field) found.types.push(resolver.typeOfField(field));
          else next.push(...shape.embedded.map((one) => pointee(resolver.typeOfField(one))));
          isSettled ||= field !== undefined;
        } else if (shape.kind === "interface") {
          const set = this.methodSetOf(shape as TypeOf<"interface">);
          const signature = set.signatures.get(key);
          if (signature) found.types.push(signature);
          if (signature) found.interfaces.push(shape as TypeOf<"interface">);
          else opaque.push(...set.opaque);
          isSettled ||= signature !== undefined;
        }
      }
      if (isSettled) return found;
      found.opaque.push(...opaque);
      level = next;
    }
    if (found.types.length + found.opaque.length === 0) {
      resolver.lose(type);
      found.opaque.push(UNKNOWN);
    }
    return found;
  }

  /** Whether every build that has a type has this method of it. */
  private isAlwaysWith({ unit }: GoRoutine, type: Type): boolean {
    const isBeside = type.kind === "named" && type.declaration.unit === unit;
    return isBeside || this.resolver.names.program.fileOf(unit.module)?.inclusion === "always";
  }
}
