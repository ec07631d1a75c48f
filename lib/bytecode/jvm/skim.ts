/**
 * Reads a method without following its values: all that it is given or makes escapes, and all that it passes on may be
 * anything. That is plain dispatch over created types, and far quicker. It is for the bulk of what only blind spots
 * lead to. A class that uses reflection is never skimmed.
 */
import { effectsNamed } from "../../facts/jvm.ts";
import { Steps } from "../graph.ts";
import type { ClassFile } from "./class-file.ts";
import { type JavaMethod, MISSING, type Targets } from "./classes.ts";
import type { Reference } from "./constant-pool.ts";
import { OBJECT, shapeOf } from "./descriptors.ts";
import { Code, Op } from "./instructions.ts";
import type { Linker } from "./linker.ts";
import { UNKNOWN, type Value } from "./values.ts";
import type { Site, World } from "./world.ts";

const REFLECTS =
  /forName|loadClass|newInstance|getBundle|ServiceLoader|MethodHandles\0|get(?:Declared)?(?:Method|Field)/;
/** How a constant has been used. */
const [NAMED, CREATED, DIRECT, VIRTUAL] = [1, 2, 4, 8];

const anything = (count: number): Value[] => new Array<Value>(count).fill(UNKNOWN);

export class Skimmer {
  /** By constant, since its second use in the same way adds nothing. Undefined for a class that reflects. */
  private readonly uses = new Map<ClassFile, Uint8Array | undefined>();
  private readonly called = [new Set<Targets>(), new Set<Targets>()] as const;

  constructor(
    private readonly world: World,
    private readonly linker: Linker,
  ) {}

  /** False if the method has to be interpreted. */
  skim(method: JavaMethod): boolean {
    const { pool } = method.file;
    const uses = this.uses.getOrInsertComputed(method.file, () =>
      REFLECTS.test(pool.bytes.toString("latin1", 0, pool.end)) ? undefined : new Uint8Array(pool.u2(8)),
    );
    if (!uses) return false;
    const { world } = this;
    for (const input of world.inputsOf(method)) world.flow.escape(input);
    world.flow.pipe(UNKNOWN, method.result);
    const code = new Code(pool, method.member.content);
    for (const index of code.caught) world.mention(method, pool.className(index));
    for (let offset = 0, call = 0; offset < code.length; offset = code.after(offset)) {
      const op = pool.u1(code.start + offset);
      const previous = call;
      call = 0;
      if (!usesConstant(op)) continue;
      const index = op === Op.ldc ? pool.u1(code.start + offset + 1) : pool.u2(code.start + offset + 1);
      const isCall = op >= Op.invokevirtual && op <= Op.invokeinterface;
      const isVirtual = op === Op.invokevirtual || op === Op.invokeinterface;
      const use = isVirtual ? VIRTUAL : op === Op.new ? CREATED : isCall || op <= Op.ldcLong ? DIRECT : NAMED;
      if (isCall) call = index;
      if (op === Op.checkcast && previous) this.cast({ node: method, method, offset }, previous, index);
      if ((uses[index] ?? 0) & use) continue;
      uses[index] = (uses[index] ?? 0) | use;
      this.follow({ node: method, method, offset }, op, index);
    }
    return true;
  }

  private follow(site: Site, op: number, index: number): void {
    const { world, linker } = this;
    const { pool } = site.method.file;
    if (op <= Op.ldcLong) world.flow.escape(linker.constant(site, index));
    else if (op <= Op.putfield) world.openField(world.field(site, pool.reference(index), op < Op.getfield));
    else if (op < Op.invokedynamic) this.call(site, op, pool.reference(index));
    else if (op === Op.invokedynamic) {
      const { parameters } = shapeOf(pool.dynamic(index).descriptor);
      world.flow.escape(linker.link(site, index, anything(parameters.length)));
    } else if (op === Op.new) world.flow.escape(world.create(site.node, world.classes.named(pool.className(index))));
    else world.mention(site.node, pool.className(index));
  }

  private call(site: Site, op: number, callee: Reference): void {
    const { world } = this;
    const owner = world.classes.named(callee.owner.startsWith("[") ? OBJECT : callee.owner);
    const declared = owner.find(callee.name, callee.descriptor, false);
    const called = this.called[op === Op.invokespecial ? 1 : 0];
    world.noteUse(site, owner, callee.descriptor);
    const isModelled =
      declared.outside && (declared.outside.outside === MISSING || effectsNamed(callee.name).length > 0);
    if (called.size === called.add(declared).size && !isModelled) return;
    if (!declared.outside && (op === Op.invokestatic || op === Op.invokespecial)) {
      world.load(site.node, owner);
      for (const method of declared.methods) world.open(site.node, method, Steps.call);
      return;
    }
    const count = shapeOf(callee.descriptor).parameters.length + (op === Op.invokestatic ? 0 : 1);
    world.flow.escape(world.invoke(site, op, callee, anything(count)));
  }

  /** What a factory gives may come from reflection, and then the cast says what it is. */
  private cast(site: Site, call: number, type: number): void {
    const { pool } = site.method.file;
    const { owner, name, descriptor } = pool.reference(call);
    for (const method of this.world.classes.find(owner)?.find(name, descriptor, false).methods ?? []) {
      this.world.inputsOf(method);
      this.world.cast(site, method.result, pool.className(type));
    }
  }
}

function usesConstant(op: number): boolean {
  if (op < Op.getstatic) return op >= Op.ldc && op <= Op.ldcLong;
  return op <= Op.new || op === Op.anewarray || op === Op.checkcast || op === Op.instanceof || op === Op.multianewarray;
}
