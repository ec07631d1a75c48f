/**
 * What reflection reaches when it uses a type in some way. A `Type` that is not known is one of the exposed types: those
 * that live code makes, names with `typeof`, or finds by name, by listing an assembly or by navigating from a member.
 */
import { DOTNET, type Use } from "../../facts/dotnet.ts";
import { type Node, Steps } from "../graph.ts";
import type { Assembly } from "./assembly.ts";
import { attributesIn, stringsIn } from "./attributes.ts";
import { Feed, type Flow, type Scope, Task } from "./flow.ts";
import type { Class, Routine } from "./members.ts";
import { Table, tokenOf } from "./metadata.ts";
import { type Shape, shapeOf } from "./signatures.ts";

/** A use, or the lookup of the members of one name, in lower case. */
export type Demand = Use | `named:${string}`;

/** What a serialiser meets in these has no declared type. */
const UNTYPED = /^(object$|System\.(Object$|Collections\.\w+$|Collections\.Specialized\.|ValueType$))/;

export class Uses {
  private readonly exposed = new Feed<Class>();
  private readonly tasks = new Map<object, Map<Demand, Task>>();
  private readonly subtypes = new Map<string, Feed<Class>>();
  private byName: Map<string, Class[]> | undefined;

  constructor(
    private readonly flow: Flow,
    private readonly assemblies: readonly Assembly[],
  ) {
    flow.made.watch((type) => {
      for (const { type: ancestor } of type.ancestors) {
        this.below(ancestor.name).add(type);
        if (!ancestor.isOutside) this.exposed.add(ancestor);
      }
    });
  }

  /** The types that a name in reflection's notation mentions, in whichever assembly and case. */
  typesNamed(text: string): Class[] {
    this.byName ??= Map.groupBy(
      this.assemblies.flatMap(({ classes }) => classes),
      ({ name }) => name.toLowerCase(),
    );
    const names = [text, ...text.split(/(?<!\\)[[\],*&]/)].map((each) => each.trim().replace(/\\(.)/g, "$1"));
    return [...new Set(names)].flatMap((name) => this.byName?.get(name.toLowerCase()) ?? []);
  }

  /** Uses whatever the shape may stand for. */
  demand(from: Node | undefined, shape: Shape, scope: Scope, use: Demand): void {
    const { type, variable, parts } = shape;
    if (variable) {
      const generic = !variable.ofMethod && scope.kind === "method" ? scope.type : scope;
      const feed = this.flow.parameter(generic, variable.index);
      this.once(from, feed, use, (self) =>
        feed.watch((binding) =>
          binding ? this.demand(self, binding.shape, binding.scope, use) : this.onAnyArgument(self, use),
        ),
      );
    }
    if (use === "serialise" && UNTYPED.test(shape.text))
      this.once(from, UNTYPED, use, (self) => this.flow.made.watch((each) => this.apply(self, each, use)));
    if (type) this.apply(from, type, use);
    if (type && parts.length === 0 && use !== "expose" && type.name.includes("`"))
      this.apply(from, type, "instantiate");
    const isDeep = use === "serialise" || use === "marshal";
    for (const part of parts) this.demand(from, part, scope, isDeep ? use : "expose");
  }

  /** Uses every exposed type, now and later. */
  everywhere(from: Node | undefined, use: Demand): void {
    this.once(from, this.exposed, use, (self) => {
      this.exposed.watch((type) => {
        // Most types have no member of a given name, and need no node for it.
        if (!use.startsWith("named:") || this.chosen(type, use).length > 0) this.apply(self, type, use);
      });
      const { flow } = this;
      if (use === "navigate") flow.loaded.watch((type) => this.apply(self, type, "expose"));
      // The type that is converted to may define the conversion.
      if (use === "operators")
        flow.loaded.watch((type) => this.chosen(type, use).length > 0 && this.apply(self, type, use));
      // A delegate gives its method, and so that method's generic definition.
      if (use === "instantiate") flow.referenced.watch((method) => flow.open(method));
    });
  }

  apply(from: Node | undefined, type: Class, use: Demand): void {
    if (!type.isOutside || use === "serialise") this.once(from, type, use, (self) => this.expand(self, type, use));
  }

  /** Uses the types that an attribute's arguments name. */
  applyToNamed(from: Node | undefined, strings: readonly string[], use: Demand): void {
    for (const type of strings.flatMap((text) => this.typesNamed(text))) this.demand(from, shapeOf(type), type, use);
  }

  private onAnyArgument(from: Node, use: Demand): void {
    if (use === "expose") return;
    const message = "generic code reflects on a type argument that is chosen by reflection or by a caller outside";
    this.flow.blind(from, { code: "computed-reflection", message }, (spot) => {
      this.everywhere(spot, use);
      // The caller may pass on what live code gave it.
      const { supplied } = this.flow;
      this.once(spot, supplied, "expose", (self) => supplied.watch((type) => this.apply(self, type, "expose")));
    });
  }

  private once(from: Node | undefined, subject: object, use: Demand, run: (self: Task) => void): void {
    const task = this.tasks.getOrInsertComputed(subject, () => new Map()).getOrInsertComputed(use, () => new Task(run));
    this.flow.graph.edge(from, task, Steps.link);
  }

  private below(name: string): Feed<Class> {
    return this.subtypes.getOrInsertComputed(name, () => new Feed());
  }

  private expand(self: Task, type: Class, use: Demand): void {
    const { flow } = this;
    if (use === "serialise" && type.name !== "System.Object")
      this.below(type.name).watch((each) => this.apply(self, each, use));
    if (type.isOutside) return;
    for (const twin of type.twins) this.apply(self, twin, use);
    if (use !== "expose") this.apply(self, type, "expose");
    const isInherited = !["create", "construct", "instantiate", "navigate"].includes(use);
    if (isInherited) for (const parent of type.parents) this.inherit(self, parent, type, use);
    for (const method of this.chosen(type, use)) flow.enter(self, method, Steps.reflection);
    switch (use) {
      case "expose":
        flow.graph.edge(self, type, Steps.link);
        this.exposed.add(type);
        return;
      case "instantiate":
        flow.open(type);
        return;
      case "attributes":
        this.readAttributes(self, type);
        return;
      case "navigate":
        for (const each of [type.outer ?? [], type.nested].flat()) this.apply(self, each, "expose");
        for (const shape of [...type.fields, ...type.container.constraints(tokenOf(Table.TypeDef, type.row))])
          flow.mention(self, shape, type);
        for (const method of type.methods)
          for (const shape of [...method.shapes, ...type.container.constraints(method.address)])
            flow.mention(self, shape, method);
        return;
      case "serialise":
        this.serialise(self, type);
        return;
      case "marshal":
        this.marshal(self, type);
        return;
      case "construct":
        flow.make(self, type, Steps.reflection);
        flow.initialise(self, type);
        return;
      case "create":
      case "operators":
      case "accessors":
        return;
      default:
        // A member may be a static field.
        flow.initialise(self, type);
        return;
    }
  }

  /** A class does not inherit the members of its interfaces, but reflection can ask for those. */
  private inherit(from: Node, parent: Shape, type: Class, use: Demand): void {
    if (parent.type && !parent.type.isOutside) this.apply(from, parent.type, use);
    for (const part of parent.parts) this.demand(from, part, type, use === "serialise" ? use : "expose");
    if (use === "serialise" && parent.type?.name.match(/^System\.Collections\.(?!IEnumerable|IStructural)\w+$/))
      this.demand(from, parent, type, use);
  }

  private chosen(type: Class, use: Demand): readonly Routine[] {
    const { methods } = type;
    if (use.startsWith("named:"))
      return methods.filter(({ name, accesses }) =>
        [name, accesses].some((each) => `named:${each?.toLowerCase()}` === use),
      );
    switch (use) {
      case "members":
        return methods;
      case "create":
        return type.isAbstract ? [] : type.named(".ctor").filter(({ signature }) => signature.parameters.length === 0);
      case "construct":
        return type.named(".ctor");
      case "accessors":
        return methods.filter(({ accesses }) => accesses !== undefined);
      case "operators":
        return methods.filter(({ name }) => name.startsWith("op_"));
      case "serialise":
        return methods.filter(
          ({ name, accesses, isStatic }) => (accesses !== undefined && !isStatic) || DOTNET.calledByName.test(name),
        );
      default:
        return [];
    }
  }

  /** Marshalling makes the handles and classes that come from native code, also in fields and through delegates. */
  private marshal(self: Task, type: Class): void {
    this.apply(self, type, "create");
    if (type.hasLayout) this.flow.make(self, type, Steps.reflection);
    for (const shape of type.hasLayout ? type.fields : []) this.demand(self, shape, type, "marshal");
    for (const method of type.named("Invoke").filter(({ codeKind }) => codeKind === "runtime"))
      for (const shape of method.shapes) this.demand(self, shape, method, "marshal");
  }

  private serialise(self: Task, type: Class): void {
    if (!type.isInterface) this.apply(self, type, "construct");
    this.apply(self, type, "attributes");
    for (const shape of type.fields) this.demand(self, shape, type, "serialise");
    for (const method of this.chosen(type, "serialise"))
      if (method.accesses !== undefined || method.name === "Add")
        for (const shape of method.shapes) this.demand(self, shape, method, "serialise");
    // Attributes mark callbacks, and name converters, known types and methods.
    for (const { method, value, shape } of attributesIn(type.container, type)) {
      if (!shape.type?.ancestors.some(({ type: each }) => each.isOutside && each.name !== "System.Attribute")) continue;
      if (method) this.flow.enter(self, method, Steps.reflection);
      const strings = stringsIn(value);
      for (const use of ["members", "serialise"] as const) this.applyToNamed(self, strings, use);
      for (const part of shape.parts) this.demand(self, part, type, "serialise");
      for (const name of strings) for (const each of type.named(name)) this.flow.enter(self, each, Steps.reflection);
      if (/KnownTypeAttribute$/.test(shape.text) && strings.some((name) => type.named(name).length > 0))
        this.everywhere(self, "serialise");
    }
  }

  /** An assembly's own count as those of the type of its module, which is its first. */
  private readAttributes(self: Task, type: Class): void {
    const { container } = type;
    for (const { shape, constructors, value } of attributesIn(container, type.row === 1 ? undefined : type)) {
      this.flow.mention(self, shape, type);
      const strings = stringsIn(value);
      this.applyToNamed(self, strings, "expose");
      // One of the framework's may convert text to a type that it names.
      if (shape.type?.isOutside) this.applyToNamed(self, strings, "serialise");
      if (!shape.type || shape.type.isOutside) continue;
      for (const each of constructors) this.flow.enter(self, each, Steps.reflection);
      for (const { type: each } of shape.type.ancestors)
        for (const method of each.methods)
          if (method.signature.parameters.length > 0 && strings.includes(method.accesses ?? ""))
            this.flow.enter(self, method, Steps.reflection);
    }
  }
}
