/**
 * Callers that were not read: a library's users, plug-ins, missing assemblies, native code, test runners and frameworks
 * that work by convention. Each is bounded by what it can name, which the assumptions of a proof state.
 */
import { DOTNET } from "../../facts/dotnet.ts";
import type { Step } from "../../graph/solver.ts";
import { type Node, Steps } from "../graph.ts";
import { nameOf } from "../sinks.ts";
import type { Assembly } from "./assembly.ts";
import { type Attribute, attributesIn, stringsIn } from "./attributes.ts";
import type { Deployment } from "./deployment.ts";
import { type Flow, Task } from "./flow.ts";
import type { Class, Routine } from "./members.ts";
import { Table } from "./metadata.ts";
import type { Uses } from "./uses.ts";

const isFrom = (type: Class | undefined, pattern: RegExp): boolean =>
  type?.ancestors.some((each) => pattern.test(each.type.name)) ?? false;

export class Outsiders {
  private readonly admitted = new Map<Assembly, Task>();
  private readonly host = new Task((self) => this.followConventions(self));
  private readonly inspecting = new Task((self) =>
    this.flow.made.watch((made) => {
      for (const { type } of made.ancestors)
        for (const method of type.methods)
          if (method.isPublic && method.accesses !== undefined) this.flow.enter(self, method, Steps.reflection);
    }),
  );
  /** What is missing may be a serialiser, a container or a runner. */
  private readonly reflecting = new Task((self) => {
    for (const use of ["members", "attributes", "instantiate"] as const) this.uses.everywhere(self, use);
  });

  constructor(
    private readonly flow: Flow,
    private readonly uses: Uses,
    private readonly deployment: Deployment,
  ) {}

  /** Enters all that another assembly can name, and gives the methods. A friend can name what is internal too. */
  enterSurface(from: Node | undefined, assembly: Assembly, step: Step, isFriend = false): Routine[] {
    const { flow } = this;
    flow.graph.edge(from, assembly, Steps.link);
    return assembly.classes.flatMap((type) => {
      if (!type.isVisible && !isFriend) return [];
      flow.open(type);
      flow.initialise(from, type);
      this.uses.apply(from, type, "expose");
      // It inherits methods from other assemblies.
      const methods = type.ancestors.flatMap(({ type: each }) =>
        each.methods.filter((one) => isFriend || one.isVisible),
      );
      for (const method of methods) if (method.type === type || method.name !== ".ctor") flow.enter(from, method, step);
      return methods.filter((method) => method.type === type && !method.isAbstract);
    });
  }

  /** Unknown code may use these assemblies' public members, and the public properties of any object. */
  admit(from: Node, assemblies: readonly Assembly[]): void {
    for (const assembly of assemblies) {
      const make = (): Task => new Task((self) => this.enterSurface(self, assembly, Steps.callback));
      this.flow.graph.edge(from, this.admitted.getOrInsertComputed(assembly, make), Steps.link);
    }
    this.flow.graph.edge(from, this.inspecting, Steps.link);
  }

  /** A plug-in may use every assembly, and may be the friend that one names and that is not here. */
  admitPlugIn(from: Node): void {
    this.flow.graph.edge(from, this.plugIn, Steps.link);
  }

  private readonly plugIn = new Task((self) => {
    const { assemblies } = this.deployment;
    const present = new Set(assemblies.flatMap(({ identity, isRead }) => (isRead ? identity.toLowerCase() : [])));
    this.admit(self, assemblies);
    for (const each of assemblies)
      if (friendsOf(each).some((name) => !present.has(name))) this.enterSurface(self, each, Steps.callback, true);
  });

  /** What may run whether or not the entries ask for it. Gives the methods that a runner is known to call. */
  start(hasRunner: boolean): Routine[] {
    const { flow, deployment } = this;
    for (const assembly of deployment.assemblies) {
      if (deployment.own.includes(assembly) || !deployment.replacesFramework(assembly)) continue;
      const message = `the shared framework may use ${assembly.name} in place of its own copy`;
      flow.blind(undefined, { code: "framework-replaced", message }, (spot) =>
        this.enterSurface(spot, assembly, Steps.callback),
      );
    }
    for (const each of deployment.unread) {
      const message =
        "deps.json lists packages whose code is native, is the framework's, or is in no assembly of their own";
      flow.blind(undefined, { code: "unread-package", message }, (spot) => flow.graph.edge(spot, each, Steps.link));
    }
    if (deployment.configured.some((text) => this.uses.typesNamed(text).length > 0)) {
      const message = "the program's .config file names types, which the framework may make and call";
      flow.blind(undefined, { code: "framework-convention", message }, (spot) => {
        for (const use of ["members", "serialise"] as const) this.uses.applyToNamed(spot, deployment.configured, use);
      });
    }
    if (deployment.settings.includes("STARTUP_HOOKS")) {
      const message = "runtimeconfig.json names a startup hook, which may use every public member";
      flow.blind(undefined, { code: "loaded-assembly", message }, (spot) => {
        this.admitPlugIn(spot);
        this.uses.applyToNamed(spot, ["StartupHook"], "members");
      });
    }
    return hasRunner ? deployment.own.flatMap((assembly) => this.marked(assembly)) : [];
  }

  expandAssembly(assembly: Assembly): void {
    const { flow, deployment } = this;
    const [module] = assembly.classes;
    const satellite = `${assembly.identity}.resources`;
    for (const each of [...assembly.twins, ...deployment.assemblies.filter(({ identity }) => identity === satellite)])
      flow.graph.edge(assembly, each, Steps.link);
    if (assembly.problem)
      flow.blind(assembly, assembly.problem, (spot) => {
        this.admit(spot, deployment.dependenciesOf(assembly));
        flow.graph.edge(spot, this.reflecting, Steps.link);
        for (const each of deployment.assemblies)
          if (friendsOf(each).includes(assembly.identity.toLowerCase()))
            this.enterSurface(spot, each, Steps.callback, true);
      });
    if (!module) return;
    for (const each of deployment.assemblies.filter(
      ({ identity }) => identity === `${assembly.identity}.XmlSerializers`,
    )) {
      const message = `XmlSerializer may load ${each.name}`;
      flow.blind(assembly, { code: "loaded-assembly", message }, (spot) =>
        this.enterSurface(spot, each, Steps.callback),
      );
    }
    flow.initialise(assembly, module);
    this.uses.apply(assembly, module, "expose");
    if (assembly.metadata.hasModules)
      flow.graph.blindSpot(assembly, {
        code: "unreadable-assembly",
        message: `${assembly.name} has code in further modules`,
      });
    if (assembly.metadata.isMixed)
      flow.blind(assembly, { code: "native-code", message: `${assembly.name} holds machine code` }, (spot) => {
        for (const type of assembly.classes) this.uses.apply(spot, type, "members");
      });
  }

  expandType(type: Class): void {
    const { flow } = this;
    if (type.isOutside && DOTNET.hosts.test(type.name)) flow.graph.edge(type, this.host, Steps.link);
    if (type.name === "System.Runtime.InteropServices.IDynamicInterfaceCastable") {
      const message = "an object chooses the implementations of its interfaces as it runs";
      flow.blind(type, { code: "computed-reflection", message }, (spot) => this.uses.everywhere(spot, "members"));
    }
  }

  /** A method without IL is a call to native code, or an accessor that the runtime writes. */
  expandExtern(method: Routine): void {
    const { uses } = this;
    const own = attributesIn(method.type.container, method.type).filter((each) => each.method === method);
    const strings = own.flatMap(({ value }) => stringsIn(value));
    if (own.some(({ shape }) => shape.text.endsWith(".UnsafeAccessorAttribute"))) {
      // The kind of member follows the two bytes that open every attribute's value.
      const kind = own.find(({ shape }) => shape.text.endsWith(".UnsafeAccessorAttribute"))?.value;
      const isConstructor = kind?.file.u8(kind.at + 2) === 0;
      const { parameters, returns } = method.signature;
      const first = isConstructor ? returns : parameters[0];
      const shape = first?.text.startsWith("ref ") ? first.parts[0] : first;
      for (const name of isConstructor ? [".ctor"] : [method.name, ...strings]) {
        const use = name === ".ctor" ? "construct" : (`named:${name.toLowerCase()}` as const);
        if (shape) uses.demand(method, shape, method, use);
        uses.applyToNamed(method, strings, use);
      }
    } else if (method.isPlatformInvoke || method.codeKind === "native") {
      for (const shape of method.shapes) uses.demand(method, shape, method, "marshal");
      this.callNative(method);
    }
  }

  /** Native code calls back through what it is handed, which live code made, and through what is exported to it. */
  callNative(method: Routine): void {
    const { flow } = this;
    const message = `${nameOf(method)} in ${method.type.container.name} calls native code`;
    flow.blind(method, { code: "native-code", message }, (spot) => flow.graph.edge(spot, this.native, Steps.link));
  }

  private readonly native = new Task((self) => {
    const { flow, deployment, uses } = this;
    for (const assembly of deployment.assemblies.filter(({ isRead }) => isRead)) {
      const { metadata } = assembly;
      for (const row of metadata.rows(Table.FieldMarshal))
        uses.applyToNamed(self, stringsIn(metadata.blob(Table.FieldMarshal, row, 1)), "members");
    }
    flow.loaded.watch((type) => {
      for (const { shape, method } of type.isOutside ? [] : attributesIn(type.container, type))
        if (method && shape.text.endsWith(".UnmanagedCallersOnlyAttribute")) flow.enter(self, method, Steps.callback);
    });
  });

  /** Methods of the target that an attribute offers to a runner, or to something that is missing. */
  private marked(assembly: Assembly): Routine[] {
    const { flow, uses } = this;
    const isForRunner = ({ shape }: Attribute): boolean => isFrom(shape.type, DOTNET.runners);
    const isUnknown = ({ shape }: Attribute): boolean =>
      shape.type?.ancestors.some(({ type }) => type.container.problem) ?? false;
    const isExport = ({ shape, value }: Attribute): boolean =>
      shape.text.endsWith(".UnmanagedCallersOnlyAttribute") && stringsIn(value).includes("EntryPoint");
    return assembly.classes.flatMap((type) => {
      const attributes = attributesIn(assembly, type);
      for (const attribute of attributes.filter((each) => isForRunner(each) || isUnknown(each))) {
        const message = `another program may act on ${attribute.shape.text} in ${assembly.name}`;
        flow.blind(undefined, { code: "framework-convention", message }, (spot) => {
          uses.apply(spot, type, "members");
          flow.graph.edge(spot, this.reflecting, Steps.link);
          this.admit(spot, isForRunner(attribute) ? this.deployment.assemblies : []);
        });
      }
      const methods = attributes.flatMap((each) => ((isForRunner(each) || isExport(each)) && each.method) || []);
      for (const method of methods) flow.enter(undefined, method, Steps.entry);
      return methods;
    });
  }

  /** ASP.NET finds classes by name, base class or attribute, and binds and serialises what handlers take and give. */
  private followConventions(self: Task): void {
    const { flow, uses, deployment } = this;
    const bind = (from: Node, method: Routine): void => {
      for (const shape of method.shapes) uses.demand(from, shape, method, "serialise");
    };
    const message = "a web framework finds classes by convention, and serialises what they take and give";
    flow.blind(self, { code: "framework-convention", message }, (spot) => {
      flow.referenced.watch((method) => {
        bind(spot, method);
        uses.apply(spot, method.type, "attributes");
      });
      flow.made.watch((type) => uses.apply(spot, type, "serialise"));
      for (const assembly of deployment.assemblies) {
        const usesHost = assembly.references.some(({ identity }) => DOTNET.hosts.test(`${identity}.`));
        const marks = deployment.own.flatMap((each) => attributesIn(each)).flatMap(({ value }) => stringsIn(value));
        if (!usesHost && !deployment.own.includes(assembly) && !marks.includes(assembly.identity)) continue;
        for (const { shape, value } of attributesIn(assembly))
          if (isFrom(shape.type, DOTNET.hosts)) uses.applyToNamed(spot, stringsIn(value), "members");
        for (const type of assembly.classes) {
          const isMarked = attributesIn(assembly, type).some(({ shape }) => isFrom(shape.type, DOTNET.hosts));
          if (!isMarked && !isFrom(type, DOTNET.hosts) && !DOTNET.conventions.test(type.name)) continue;
          for (const use of ["members", "serialise", "instantiate"] as const) uses.apply(spot, type, use);
          for (const { type: each } of type.ancestors) for (const method of each.methods) bind(spot, method);
        }
      }
    });
  }
}

function friendsOf(assembly: Assembly): string[] {
  return attributesIn(assembly)
    .filter(({ shape }) => shape.text.endsWith(".InternalsVisibleToAttribute"))
    .flatMap(({ value }) => stringsIn(value).map((name) => name.replace(/,.*/s, "").trim().toLowerCase()));
}
