/**
 * Rapid type analysis (Bacon and Sweeney, 1996): a virtual call reaches the methods of the types that live code makes.
 * It also records what each type parameter may stand for, in any context, so that `new T()` reaches only those types.
 */
import type { Step } from "../../graph/solver.ts";
import type { Reason } from "../../trace/vocabulary.ts";
import { type MethodGraph, type Node, Steps } from "../graph.ts";
import type { Assembly } from "./assembly.ts";
import { asReason } from "./deployment.ts";
import { Dispatch } from "./dispatch.ts";
import type { Class, Routine } from "./members.ts";
import type { Shape } from "./signatures.ts";

/** A node of this front end's own, which no witness shows. */
export class Task {
  readonly kind = "task";

  constructor(readonly run: (self: Task) => void) {}
}

/** Tells each watcher of each item, whichever came first. */
export class Feed<Item> {
  private readonly items = new Set<Item>();
  private readonly watchers: ((item: Item) => void)[] = [];

  add(item: Item): void {
    if (this.items.has(item)) return;
    this.items.add(item);
    for (const watcher of [...this.watchers]) watcher(item);
  }

  watch(watcher: (item: Item) => void): void {
    this.watchers.push(watcher);
    for (const item of [...this.items]) watcher(item);
  }
}

/** Where the type parameters in a shape belong. */
export type Scope = Class | Routine;

/** A type argument. Undefined is any type that reflection can get hold of. */
export type Binding = { shape: Shape; scope: Scope } | undefined;

export class Flow {
  readonly loaded = new Feed<Class>();
  readonly made = new Feed<Class>();
  /** The types that live code gives as type arguments. */
  readonly supplied = new Feed<Class>();
  /** The methods of which delegates are made. */
  readonly referenced = new Feed<Routine>();
  private readonly dispatch = new Dispatch();
  private readonly makers = new Map<Class, Task>();
  private readonly slots = new Map<Routine, Task>();
  private readonly bodies = new Map<Routine, Feed<Routine>>();
  private readonly parameters = new Map<Scope, Feed<Binding>[]>();
  private readonly bindings = new Map<Scope, Map<Shape, Binding>>();
  private readonly spots = new Map<string, Feed<(spot: Node) => void>>();

  constructor(readonly graph: MethodGraph) {}

  /** Damage that `work` meets could hide a call to anything. */
  guard(from: Node | undefined, work: () => void): void {
    try {
      work();
    } catch (error) {
      this.graph.blindSpot(from, asReason(error));
    }
  }

  /** A blind spot, whose edges `spread` adds. Those of one message add up. */
  blind(from: Node | undefined, reason: Reason, spread: (spot: Node) => void): void {
    const feed = this.spots.getOrInsertComputed(reason.message, () => new Feed());
    this.graph.blindSpot(from, reason, (spot) => feed.watch((each) => this.guard(spot, () => each(spot))));
    feed.add(spread);
  }

  /** Live code names the type. */
  mention(from: Node | undefined, shape: Shape, scope: Scope): void {
    const { type, parts } = shape;
    if (type) this.graph.edge(from, type, Steps.import);
    const passed = new Set<Assembly>();
    for (let via = shape.via; type && via && !passed.has(via); via = via.forwarded(type.name)) {
      passed.add(via);
      this.graph.edge(from, via, Steps.import);
    }
    for (const part of parts) this.mention(from, part, scope);
    if (type) this.supply(parts);
    if (type && !type.isOutside && parts.length > 0)
      for (const each of [type, ...type.twins]) this.bind(each, parts, scope);
  }

  private supply(shapes: readonly Shape[]): void {
    for (const { type, parts } of shapes) {
      if (type) this.supplied.add(type);
      else this.supply(parts);
    }
  }

  bind(generic: Scope, shapes: readonly Shape[], scope: Scope): void {
    this.supply(shapes);
    const known = this.bindings.getOrInsertComputed(scope, () => new Map());
    for (const [index, shape] of shapes.entries())
      this.parameter(generic, index).add(known.getOrInsert(shape, { shape, scope }));
  }

  /** Its type arguments may be any. */
  open(generic: Scope): void {
    const count = generic.kind === "type" ? generic.typeParameters.length : generic.signature.arity;
    for (let index = 0; index < count; index++) this.parameter(generic, index).add(undefined);
  }

  parameter(generic: Scope, index: number): Feed<Binding> {
    const feeds = this.parameters.getOrInsert(generic, []);
    feeds[index] ??= new Feed();
    return feeds[index];
  }

  initialise(from: Node | undefined, type: Class): void {
    for (const method of type.named(".cctor")) this.graph.edge(from, method, Steps.implicit);
  }

  /** An object of exactly this type may exist. */
  make(from: Node | undefined, type: Class, step: Step = Steps.link): void {
    if (type.isOutside) return;
    const task = this.makers.getOrInsertComputed(type, () => new Task((self) => this.expandMade(self, type)));
    this.graph.edge(from, task, step);
  }

  /** A call that dispatches, if the method can be overridden. */
  invoke(from: Node | undefined, method: Routine, step: Step): void {
    const isOpen = method.isVirtual && !method.isFinal && !method.type.isSealed;
    if (!isOpen || (method.isStatic && !method.isAbstract)) this.graph.edge(from, method, step);
    if (!isOpen) return;
    const task = this.slots.getOrInsertComputed(method, () => new Task((self) => this.expandSlot(self, method)));
    this.graph.edge(from, task, step === Steps.call ? Steps.link : step);
  }

  /** Code that was not read calls it, with any arguments. */
  enter(from: Node | undefined, method: Routine, step: Step): void {
    if (!method.isAbstract) this.graph.edge(from, method, step);
    this.invoke(from, method, step);
    if (method.name === ".ctor") this.make(from, method.type, step);
    this.open(method);
  }

  /** A value type needs no constructor, and static methods of an interface need no object. */
  expandType(type: Class): void {
    this.graph.edge(type, type.container, Steps.link);
    this.loaded.add(type);
    if (type.isOutside) return;
    for (const twin of type.twins) this.graph.edge(type, twin, Steps.link);
    for (const parent of type.parents) this.mention(type, parent, type);
    for (const field of type.fields) if (field.isValue) this.mention(type, field, type);
    if (type.isValueType) this.make(type, type);
    for (const { declaration, body } of type.overrides)
      if (body.isStatic) this.answer(type, declaration.type.isOutside ? undefined : declaration, body);
  }

  private expandMade(self: Task, type: Class): void {
    this.graph.edge(self, type, Steps.link);
    this.made.add(type);
    for (const ancestor of type.ancestors) for (const twin of ancestor.type.twins) this.make(self, twin);
    for (const { declaration, body } of this.dispatch.answers(type)) this.answer(self, declaration, body);
  }

  private answer(from: Node, declaration: Routine | undefined, body: Routine): void {
    if (declaration) this.bodiesOf(declaration).add(body);
    else {
      this.graph.edge(from, body, Steps.callback);
      this.open(body);
    }
  }

  private expandSlot(self: Task, method: Routine): void {
    for (const twin of method.type.twins)
      for (const each of twin.named(method.name))
        if (each.signature.text === method.signature.text) this.invoke(self, each, Steps.link);
    const variables = Array.from(
      { length: method.signature.arity },
      (_, index): Shape => ({ variable: { index, ofMethod: true }, parts: [], text: `!!${index}` }),
    );
    this.bodiesOf(method).watch((body) => {
      this.graph.edge(self, body, Steps.dispatch);
      if (body !== method && variables.length > 0) this.bind(body, variables, method);
    });
  }

  private bodiesOf(declaration: Routine): Feed<Routine> {
    return this.bodies.getOrInsertComputed(declaration, () => new Feed());
  }
}
