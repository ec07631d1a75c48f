/**
 * Reads a live method once and states how values move through it. Stacks merge where control joins. A local is what
 * was last stored in it since the last join, and otherwise all that is ever stored in it. Conditions are ignored.
 */

import { Damage } from "../../damage.ts";
import { Access } from "./class-file.ts";
import type { JavaMethod } from "./classes.ts";
import type { Reference } from "./constant-pool.ts";
import { isReference, shapeOf, slotsOf } from "./descriptors.ts";
import { Code, endsBlock, Op, POPS, PUSHES } from "./instructions.ts";
import { concatenation, type Linker } from "./linker.ts";
import { ANY, UNKNOWN, type Value, Variable } from "./values.ts";
import type { Site, World } from "./world.ts";

const BUILDERS = ["java/lang/StringBuilder", "java/lang/StringBuffer"];
/** For `dup` to `dup2_x2`: how many slots are copied, and how far down they go. */
const COPIES = [1, 1, 1, 2, 2, 2];
const DEPTHS = [1, 2, 3, 2, 3, 4];

export class Interpreter {
  private readonly code: Code;
  private stack: Value[] = [];
  private recent: Value[] = [];
  private readonly locals: Value[] = [];
  /** The locals that are never stored to. */
  private readonly fixed: Value[] = [];
  /** The stack at each join, once control has come there. */
  private readonly joins = new Map<number, Variable[] | undefined>();
  private readonly waiting: number[] = [];
  /** The pieces of each string builder that only the stack refers to. */
  private builders: Map<Value, Value[]> | undefined;
  /** The constants that `instanceof` has named. */
  private tested: number[] | undefined;

  constructor(
    private readonly world: World,
    private readonly linker: Linker,
    private readonly method: JavaMethod,
  ) {
    this.code = new Code(method.file.pool, method.member.content);
  }

  run(): void {
    const { code, method } = this;
    const stored = this.survey();
    const types = method.shape.parameters;
    const isStatic = method.is(Access.static);
    let slot = 0;
    const inputs = this.world.inputsOf(method);
    for (let index = 0; index < inputs.length; index++) {
      const input = inputs[index];
      if (stored.has(slot)) this.store(slot, input);
      else this.fixed[slot] = input;
      slot += slotsOf(types[isStatic ? index : index - 1] ?? "this");
    }
    for (const index of code.caught) this.world.mention(method, method.file.pool.className(index));
    for (const handler of code.handlers) this.join(handler, [UNKNOWN]);
    if (this.joins.has(0)) this.join(0, []);
    else this.follow(0);
    for (const offset of this.waiting) {
      this.stack = [...(this.joins.get(offset) as Variable[])];
      this.recent = [];
      this.follow(offset);
    }
  }

  /** Finds the joins, and gives the locals that references are stored in. */
  private survey(): Set<number> {
    const { code, joins } = this;
    const { pool } = this.method.file;
    const stored = new Set<number>();
    for (const handler of code.handlers) joins.set(handler, undefined);
    for (let offset = 0; offset < code.length; offset = code.after(offset)) {
      const at = code.start + offset;
      const op = pool.u1(at);
      if (op === Op.astore) stored.add(pool.u1(at + 1));
      else if (op >= Op.astore0 && op < Op.astore0 + 4) stored.add(op - Op.astore0);
      else if (op === Op.wide && pool.u1(at + 1) === Op.astore) stored.add(pool.u2(at + 2));
      else if (op >= 153) for (const target of code.targets(op, offset)) joins.set(target, undefined);
    }
    return stored;
  }

  private follow(start: number): void {
    const { code } = this;
    for (let offset = start; ; ) {
      if (offset < 0 || offset >= code.length) throw new Damage("control leaves the method's code");
      let op = this.method.file.pool.u1(code.start + offset);
      const next = code.after(offset);
      if (op === Op.wide) op = this.wide(code.start + offset);
      else this.step(op, offset);
      if (op >= 153) for (const target of code.targets(op, offset)) this.join(target, this.stack);
      if (op === Op.jsr || op === Op.jsrWide) {
        this.pop();
        this.recent = [];
      }
      if (endsBlock(op)) return;
      if (this.joins.has(next)) {
        this.join(next, this.stack);
        return;
      }
      offset = next;
    }
  }

  private join(offset: number, stack: readonly Value[]): void {
    let merged = this.joins.get(offset);
    if (!merged) {
      merged = stack.map(() => new Variable());
      this.joins.set(offset, merged);
      this.waiting.push(offset);
    }
    if (merged.length !== stack.length) throw new Damage("the stack has two heights at one place");
    for (let index = 0; index < stack.length; index++) this.world.flow.pipe(stack[index], merged[index]);
  }

  private wide(at: number): number {
    const { pool } = this.method.file;
    const op = pool.u1(at + 1);
    if (op === Op.aload) this.load(pool.u2(at + 2));
    else if (op === Op.astore) this.store(pool.u2(at + 2), this.pop());
    else if (op < Op.iinc) this.plain(op);
    return op === Op.ret ? op : Op.iinc;
  }

  private step(op: number, offset: number): void {
    const { stack, world, method } = this;
    const { pool } = method.file;
    const at = this.code.start + offset + 1;
    if (op >= Op.aload0 && op < Op.aload0 + 4) this.load(op - Op.aload0);
    else if (op >= Op.getstatic && op <= Op.multianewarray) this.refer(op, at, { node: method, method, offset });
    else if (op === Op.aload) this.load(pool.u1(at));
    else if (op >= Op.astore0 && op < Op.astore0 + 4) this.store(op - Op.astore0, this.pop());
    else if (op === Op.astore) this.store(pool.u1(at), this.pop());
    else if (op >= Op.ldc && op <= Op.ldcLong) {
      stack.push(this.linker.constant({ node: method, method, offset }, op === Op.ldc ? pool.u1(at) : pool.u2(at)));
      if (op === Op.ldcLong) stack.push(undefined);
    } else if (op >= Op.dup && op < Op.swap) {
      const depth = DEPTHS[op - Op.dup] as number;
      if (stack.length < depth) throw new Damage("the stack runs empty");
      const copied = stack.slice(-(COPIES[op - Op.dup] as number));
      if (this.builders) for (const value of copied) this.builders.delete(value);
      stack.splice(-depth, 0, ...copied);
    } else if (op === Op.swap) stack.push(this.pop(), this.pop());
    else if (op === Op.areturn) world.flow.pipe(this.pop(), method.result);
    else {
      if (op === Op.aastore) world.flow.escape(stack.at(-1));
      this.plain(op);
      if (op === Op.aaload) stack[stack.length - 1] = UNKNOWN;
    }
  }

  private refer(op: number, at: number, site: Site): void {
    const { world, stack } = this;
    const { pool } = this.method.file;
    if (op <= Op.putfield) {
      const field = pool.reference(pool.u2(at));
      const isRead = op === Op.getstatic || op === Op.getfield;
      const value = isRead ? undefined : this.take(field.descriptor);
      if (op >= Op.getfield) this.pop();
      const held = world.field(site, field, op < Op.getfield);
      if (isRead) this.put(field.descriptor, held);
      else if (held === UNKNOWN) world.flow.escape(value);
      else world.flow.pipe(value, held);
    } else if (op < Op.invokedynamic) {
      const callee = pool.reference(pool.u2(at));
      const values = this.arguments(callee.descriptor, op !== Op.invokestatic);
      const result = world.invoke(site, op, callee, values);
      this.put(
        shapeOf(callee.descriptor).result,
        BUILDERS.includes(callee.owner) ? this.build(callee, values) : result,
      );
    } else if (op === Op.invokedynamic) {
      const { descriptor } = pool.dynamic(pool.u2(at));
      this.put(shapeOf(descriptor).result, this.linker.link(site, pool.u2(at), this.arguments(descriptor, false)));
    } else if (op === Op.new) {
      const name = pool.className(pool.u2(at));
      if (BUILDERS.includes(name)) stack.push(new Variable(ANY));
      else stack.push(world.create(site.node, world.classes.named(name)));
    } else if (op === Op.checkcast) {
      const index = pool.u2(at);
      stack.push(world.cast(site, this.pop(), pool.className(index), this.tested?.includes(index)));
    } else if (op === Op.multianewarray) {
      for (let left = pool.u1(at + 2); left > 0; left--) this.pop();
      this.array(site, pool.className(pool.u2(at)));
      stack.push(UNKNOWN);
    } else {
      if (op === Op.instanceof) this.tested = [...(this.tested ?? []), pool.u2(at)];
      if (op === Op.athrow) world.flow.escape(stack.at(-1));
      if (op === Op.instanceof) world.mention(site.node, pool.className(pool.u2(at)));
      if (op === Op.anewarray) this.array(site, pool.className(pool.u2(at)));
      this.plain(op);
      if (op === Op.anewarray || op === Op.anewarray - 1) stack[stack.length - 1] = UNKNOWN;
    }
  }

  /** An array gives away the class of its elements. */
  private array({ node, method }: Site, name: string): void {
    const element = this.world.mention(node, name);
    if (method.type.of.isOwn) this.world.flow.release(element.literal);
  }

  /** Follows `new StringBuilder().append(…)….toString()`, which is how older compilers concatenate. */
  private build({ name, descriptor }: Reference, [builder, piece]: Value[]): Value {
    this.builders ??= new Map();
    const pieces = this.builders.get(builder);
    const { parameters } = shapeOf(descriptor);
    const text = parameters[0] === "Ljava/lang/String;" ? piece : UNKNOWN;
    if (name === "<init>" && builder === this.stack.at(-1) && builder !== this.stack.at(-2) && builder?.isConstant) {
      if (!this.recent.includes(builder)) this.builders.set(builder, parameters.length === 0 ? [] : [text]);
    } else if (pieces && name === "append") {
      pieces.push(text);
      return builder;
    }
    if (name !== "<init>") this.builders.delete(builder);
    return pieces && name === "toString" ? concatenation(this.world, pieces) : UNKNOWN;
  }

  private arguments(descriptor: string, hasReceiver: boolean): Value[] {
    const { parameters } = shapeOf(descriptor);
    const first = hasReceiver ? 1 : 0;
    const values = new Array<Value>(parameters.length + first);
    for (let index = parameters.length - 1; index >= 0; index--)
      values[index + first] = this.take(parameters[index] as string);
    if (hasReceiver) values[0] = this.pop();
    return values;
  }

  private plain(op: number): void {
    for (let left = POPS[op] as number; left > 0; left--) this.pop();
    for (let left = PUSHES[op] as number; left > 0; left--) this.stack.push(undefined);
  }

  private pop(): Value {
    if (this.stack.length === 0) throw new Damage("the stack runs empty");
    return this.stack.pop();
  }

  private take(type: string): Value {
    if (slotsOf(type) === 2) this.pop();
    return this.pop();
  }

  private put(type: string, value: Value): void {
    for (let left = slotsOf(type); left > 0; left--) this.stack.push(isReference(type) ? value : undefined);
  }

  private local(slot: number): Variable {
    this.locals[slot] ??= new Variable();
    return this.locals[slot];
  }

  private load(slot: number): void {
    this.stack.push(this.fixed[slot] ?? this.recent[slot] ?? this.local(slot));
  }

  private store(slot: number, value: Value): void {
    this.builders?.delete(value);
    this.recent[slot] = value;
    this.world.flow.pipe(value, this.local(slot));
  }
}
