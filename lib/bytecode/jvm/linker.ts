/**
 * Loadable constants and `invokedynamic`. A lambda is an object of a class of its own, whose body runs only if it is
 * called or escapes. Concatenation keeps its constant parts. Any other bootstrap method is run, and may call each
 * handle that it is given.
 */

import { Damage } from "../../damage.ts";
import { JavaClass } from "./classes.ts";
import { type Handle, Tag } from "./constant-pool.ts";
import { classesIn, shapeOf } from "./descriptors.ts";
import { Op } from "./instructions.ts";
import { ANY, type Atom, GIVEN, UNKNOWN, type Value, Variable } from "./values.ts";
import { PROSE, type Site, type World } from "./world.ts";

const NEW_INVOKE_SPECIAL = 8;
/** By a handle's kind, from 5. */
const INVOKES = [Op.invokevirtual, Op.invokestatic, Op.invokespecial, Op.invokespecial, Op.invokeinterface];

const partsOf = (atom: Atom | undefined): readonly string[] => (atom?.kind === "text" ? atom.parts : ["", ""]);
const glue = (left: readonly string[], right: readonly string[]): string[] => [
  ...left.slice(0, -1),
  `${left.at(-1)}${right[0]}`,
  ...right.slice(1),
];

/** With one variable piece, each of its constants gives a constant. With more, they all stand for anything,
 * and so does a piece that was itself joined so, or a loop would never end. */
export function concatenation(world: World, pieces: readonly Value[]): Value {
  const variables = pieces.filter((piece) => piece && !piece.isConstant);
  const text = (atom: Atom): Atom => {
    if (atom === GIVEN) return atom;
    const isJoined = atom.kind === "text" && variables.length > 0;
    const parts = pieces.map((piece) => partsOf(piece?.isConstant ? piece.atoms[0] : atom)).reduce(glue, [""]);
    return parts.join("") === "" ? ANY : { kind: "text", parts, isJoined };
  };
  if (pieces.includes(PROSE)) return UNKNOWN;
  if (variables.length !== 1) return new Variable(text(ANY));
  const result = new Variable();
  const vague = text(ANY);
  world.flow.pipe(variables[0], (atom) => {
    world.flow.add(result, atom === GIVEN || (atom.kind === "text" && !atom.isJoined) ? text(atom) : vague);
  });
  return result;
}

export class Linker {
  private readonly resolving = new Set<number>();

  constructor(private readonly world: World) {}

  constant(site: Site, index: number): Value {
    const { world } = this;
    const { pool } = site.method.file;
    const tag = pool.tag(index);
    if (tag === Tag.string) return world.text(site, pool.string(index));
    if (tag === Tag.class) {
      const name = pool.className(index);
      const type = world.mention(site.node, name);
      world.literals.add(type);
      if (site.method.type.of.isOwn) world.handled.add(type);
      if (!name.startsWith("[")) return new Variable(type.literal);
      world.flow.release(type.literal);
    } else if (tag === Tag.handle) world.flow.escape(this.apply(site, pool.handle(index)));
    else if (tag === Tag.dynamic && !this.resolving.has(index)) {
      if (this.resolving.add(index).size > 64) throw new Damage("its dynamic constants nest too deeply");
      try {
        this.link(site, index, []);
      } finally {
        this.resolving.delete(index);
      }
    }
    return tag < Tag.class ? undefined : UNKNOWN;
  }

  link(site: Site, index: number, values: Value[]): Value {
    const { world } = this;
    const { pool, bootstraps } = site.method.file;
    const { bootstrap, name, descriptor } = pool.dynamic(index);
    const { handle, constants } = bootstraps[bootstrap] ?? {};
    if (handle === undefined || !constants) throw new Damage("a bootstrap method is missing");
    const factory = pool.handle(handle);
    if (factory.owner === "java/lang/invoke/LambdaMetafactory") {
      const markers = constants.filter((each) => pool.tag(each) === Tag.class).map((each) => pool.className(each));
      const interfaces = [...classesIn(shapeOf(descriptor).result), ...markers];
      const body = pool.handle(constants[1] ?? 0);
      const type = new JavaClass(
        `${site.method.file.name}$$Lambda`,
        world.classes,
        interfaces.map((each) => world.mention(site.node, each)),
      );
      // What a serialisable lambda captures is written with it.
      if (factory.name === "altMetafactory") for (const value of values) world.flow.escape(value);
      if (world.isCoarse) this.apply(site, body, new Array<Value>(this.arity(body)).fill(undefined));
      const arity = Math.max(0, this.arity(body) - values.length);
      world.defineLambda(site, type, name, arity, (at, given) => this.apply(at, body, [...values, ...given]));
      return type.value;
    }
    for (const value of values) world.flow.escape(value);
    if (factory.name === "makeConcatWithConstants" && factory.owner === "java/lang/invoke/StringConcatFactory") {
      const types = shapeOf(descriptor).parameters;
      let next = 0;
      const pieces = pool.string(constants[0] ?? 0).split(/(\p{Cc})/u);
      const pieceOf = (piece: string): Value => {
        if (piece !== "\u0001") return piece === "\u0002" ? UNKNOWN : world.text(site, piece);
        return types[next++] === "Ljava/lang/String;" ? values[next - 1] : UNKNOWN;
      };
      return concatenation(world, pieces.filter(Boolean).map(pieceOf));
    }
    for (const each of constants) world.flow.escape(this.constant(site, each));
    world.flow.escape(this.apply(site, factory));
    return UNKNOWN;
  }

  private arity({ kind, descriptor }: Handle): number {
    const hasReceiver = INVOKES[kind - 5] !== Op.invokestatic && kind !== NEW_INVOKE_SPECIAL;
    return shapeOf(descriptor).parameters.length + (hasReceiver ? 1 : 0);
  }

  /** Without values, it is called with anything. */
  private apply(site: Site, handle: Handle, given?: Value[]): Value {
    const { world } = this;
    const op = INVOKES[handle.kind - 5];
    if (op === undefined) {
      world.openField(world.field(site, handle, handle.kind % 2 === 0));
      return UNKNOWN;
    }
    const values = given ?? new Array<Value>(this.arity(handle)).fill(UNKNOWN);
    if (handle.kind !== NEW_INVOKE_SPECIAL) return world.invoke(site, op, handle, values) ?? UNKNOWN;
    const created = world.create(site.node, world.classes.named(handle.owner));
    world.invoke(site, op, handle, [created, ...values]);
    return created;
  }
}
