/** The .NET front end: a deployment's assemblies as a `Program`. docs/dotnet.md gives the method and its limits. */
import { AssayError } from "../../error.ts";
import { DOTNET_FACT_PACK } from "../../facts/dotnet.ts";
import type { Assumption, Reason } from "../../trace/vocabulary.ts";
import type { Container, EntryPoint, FrontEnd, Method, Program, Type, Workspace } from "../front-end.ts";
import { type MethodGraph, Steps } from "../graph.ts";
import { Locator } from "../sinks.ts";
import type { Assembly } from "./assembly.ts";
import { asReason, Deployment } from "./deployment.ts";
import { Dispatch } from "./dispatch.ts";
import { Expander } from "./expand.ts";
import { Class, Routine } from "./members.ts";
import { rowOf, Table, tableOf } from "./metadata.ts";
import { findTarget } from "./target.ts";

const ALWAYS: Assumption[] = [
  {
    code: "framework-boundary",
    message:
      "the shared framework was not read: it calls only the delegates that it is given, the virtual methods that it " +
      "declares, and what its known reflective methods find, and those are not themselves called through reflection",
  },
  {
    code: "closed-deployment",
    message:
      "these are the assemblies that run: no startup hook, profiler or debugger adds code, and none overwrites memory",
  },
  { code: "own-process", message: "the proof covers this process, and not the programs that it starts" },
];

/** By the blind spots whose reach they bound. */
const BOUNDS: [codes: string[], assumption: Assumption][] = [
  [
    ["loaded-assembly", "missing-assembly", "damaged-assembly", "unreadable-assembly", "framework-convention"],
    {
      code: "outsiders-use-public-members",
      message:
        "code that was not read uses only public and protected members, and reflects only on public types and on " +
        "those that live code makes or hands out",
    },
  ],
  [
    ["native-code"],
    {
      code: "native-code-calls-back",
      message: "native code calls only the delegates, pointers and COM objects that it is given, and what is exported",
    },
  ],
];

const LIBRARY: Assumption = {
  code: "public-surface",
  message: "the library's users call only its public and protected members, and not its dependencies",
};

class DotnetProgram implements Program {
  readonly containers: readonly Container[];
  private solved: { graph: MethodGraph; expander: Expander; isLibrary: boolean } | undefined;

  constructor(
    private readonly deployment: Deployment,
    private readonly workspace: Workspace,
  ) {
    this.containers = [...deployment.assemblies, ...deployment.unread];
  }

  solve(graph: MethodGraph): EntryPoint[] {
    const { own } = this.deployment;
    const { entries, mode } = this.workspace;
    const expander = new Expander(graph, this.deployment, mode);
    const { flow, outsiders } = expander;
    const declared = entries.flatMap((entry) => this.declared(entry));
    for (const method of declared) {
      flow.enter(undefined, method, Steps.entry);
      flow.open(method.type);
      // Something has made the object that it is called on.
      if (!method.isStatic) for (const each of method.type.named(".ctor")) flow.enter(method, each, Steps.callback);
    }
    const found: EntryPoint[] = declared.map((method) => ({ kind: "declared", method }));
    for (const assembly of entries.length > 0 ? [] : own) {
      const main = mainOf(assembly);
      if (main) graph.edge(undefined, main, Steps.entry);
      const methods = main ? [main] : outsiders.enterSurface(undefined, assembly, Steps.entry);
      for (const method of methods) found.push({ kind: main ? "program" : "export", method });
    }
    flow.guard(undefined, () => {
      for (const method of outsiders.start(entries.length === 0)) found.push({ kind: "framework", method });
    });
    graph.solve((node) => expander.expand(node));
    this.solved = { graph, expander, isLibrary: found.some(({ kind }) => kind === "export") };
    return found;
  }

  types(): Class[] {
    return this.deployment.assemblies.flatMap(({ classes }) => classes);
  }

  methodsOf(type: Type): readonly Method[] | Reason {
    try {
      const methods = type instanceof Class ? type.methods.filter(hasCode) : [];
      // What is read of them later must not fail.
      for (const method of methods) void method.parameters;
      return methods;
    } catch (error) {
      return asReason(error);
    }
  }

  meanings(type: Type, name: string): readonly Method[] {
    if (!(type instanceof Class)) return [];
    return this.meant(type, name).filter(hasCode);
  }

  outside(): Method[] {
    return this.solved?.expander.outside ?? [];
  }

  assumptions(): Assumption[] {
    const met = new Set(this.solved?.graph.blindSpots().map(({ code }) => code));
    const bounds = BOUNDS.flatMap(([codes, assumption]) => (codes.some((code) => met.has(code)) ? assumption : []));
    return [...ALWAYS, ...bounds, ...(this.solved?.isLibrary ? [LIBRARY] : [])];
  }

  /** Accessors, an inherited method, implementations, and what the compiler made of a method's source. */
  private meant(type: Class, name: string): Routine[] {
    const isNamed = (method: Routine): boolean =>
      method.name === name ||
      method.accesses === name ||
      method.name === `<${name}>$` ||
      method.name.includes(`>g__${name}|`);
    const own = type.ancestors.map((each) => each.type.methods.filter(isNamed)).find((each) => each.length > 0) ?? [];
    const holder = own[0]?.type ?? type;
    const machines = holder.nested.filter((each) => each.name.includes(`+<${name}>d`));
    const bodies = machines.flatMap((each) => each.named("MoveNext"));
    const closures = holder.nested.flatMap((each) => each.methods.filter((one) => one.name.includes(`>g__${name}|`)));
    const abstract = own.filter((method) => method.isAbstract);
    const dispatch = new Dispatch();
    const subtypes =
      abstract.length === 0 ? [] : this.types().filter((each) => each.ancestors.some((one) => one.type === type));
    const implementations = subtypes
      .flatMap((each) => [...dispatch.answers(each), ...each.overrides])
      .flatMap(({ declaration, body }) => (declaration && abstract.includes(declaration) ? body : []));
    return [...own, ...bodies, ...closures, ...implementations];
  }

  private declared(entry: string): Routine[] {
    const methods = new Locator(this).locate(entry).nodes.filter((node) => node instanceof Routine);
    if (methods.length > 0) return methods;
    throw new AssayError("unknown-entry", {
      message: `the entry ${entry} names no method of the target or its libraries`,
      hint: "Write it like a sink: Namespace.Type.Method, or a whole type.",
    });
  }
}

const hasCode = (method: Routine): boolean => !method.isAbstract && method.codeKind !== "runtime";

function mainOf(assembly: Assembly): Routine | undefined {
  const { entryPoint, file } = assembly.metadata;
  if (entryPoint === 0) return undefined;
  if (tableOf(entryPoint) !== Table.MethodDef) throw file.damaged("its entry point is none of its methods");
  return assembly.method(rowOf(entryPoint));
}

export const DOTNET_FRONT_END: FrontEnd = {
  language: "dotnet",
  facts: DOTNET_FACT_PACK,
  open(workspace) {
    const target = findTarget(workspace.disk, workspace.target);
    return target && new DotnetProgram(new Deployment(target, workspace.libraryPath), workspace);
  },
};
