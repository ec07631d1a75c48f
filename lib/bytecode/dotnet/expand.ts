/**
 * Says what each reached node references. `imports` mode is the same search, in which a type that is loaded also
 * reaches all its methods and the types of all its fields.
 */
import type { Workspace } from "../front-end.ts";
import { type MethodGraph, type Node, Steps } from "../graph.ts";
import { Assembly, type Callee } from "./assembly.ts";
import type { Deployment } from "./deployment.ts";
import { Effects } from "./effects.ts";
import { Flow, Task } from "./flow.ts";
import { Op, readBody } from "./il.ts";
import { Class, Routine } from "./members.ts";
import { rowOf, Table } from "./metadata.ts";
import { Outsiders } from "./outsiders.ts";
import { Uses } from "./uses.ts";
import { followValues, isTypeToken } from "./values.ts";

const CALLS: readonly number[] = [Op.call, Op.callvirt, Op.newobj];

export class Expander {
  readonly flow: Flow;
  readonly outsiders: Outsiders;
  /** The methods that were reached in the framework, or in what is missing. */
  readonly outside: Routine[] = [];
  private readonly uses: Uses;
  private readonly effects: Effects;

  constructor(
    private readonly graph: MethodGraph,
    deployment: Deployment,
    private readonly mode: Workspace["mode"],
  ) {
    this.flow = new Flow(graph);
    this.uses = new Uses(this.flow, deployment.assemblies);
    this.outsiders = new Outsiders(this.flow, this.uses, deployment);
    this.effects = new Effects(this.flow, this.uses, this.outsiders, deployment, mode);
  }

  expand(node: Node): void {
    this.flow.guard(node, () => {
      if (node instanceof Task) node.run(node);
      else if (node instanceof Routine) this.expandMethod(node);
      else if (node instanceof Class) this.expandType(node);
      else if (node instanceof Assembly) this.outsiders.expandAssembly(node);
    });
  }

  private expandType(type: Class): void {
    this.flow.expandType(type);
    this.outsiders.expandType(type);
    if (this.mode !== "imports") return;
    for (const method of type.methods) this.graph.edge(type, method, Steps.implicit);
    for (const field of type.fields) this.flow.mention(type, field, type);
  }

  private expandMethod(method: Routine): void {
    const { flow } = this;
    const { type } = method;
    const { container } = type;
    this.graph.edge(method, type, Steps.link);
    if (type.isOutside) {
      this.outside.push(method);
      return;
    }
    flow.initialise(method, type);
    for (const shape of method.shapes) flow.mention(method, shape, method);
    if (method.isAbstract) return;
    if (method.codeAddress === 0 || method.codeKind !== "il") {
      this.outsiders.expandExtern(method);
      return;
    }

    const body = readBody(container.metadata, method.codeAddress);
    const locals = body.locals === 0 ? [] : container.reader(Table.StandAloneSig, rowOf(body.locals), 0).list();
    for (const shape of [...locals, ...body.caught.map((token) => container.shape(token))])
      flow.mention(method, shape, method);
    let reflects = false;
    for (const { op, form, operand } of body.instructions) {
      if (form.operand !== "t") continue;
      if (op === Op.calli) this.callPointer(method, operand);
      else if (isTypeToken(operand)) {
        const shape = container.shape(operand);
        flow.mention(method, shape, method);
        if (op === Op.ldtoken) this.uses.demand(method, shape, method, "expose");
      } else if (!this.access(method, op, operand)) {
        const callee = container.callee(operand);
        this.call(method, op, callee);
        if (!callee.methods.some((each) => this.effects.of(each))) continue;
        if (CALLS.includes(op)) reflects = true;
        else this.effects.apply(method, callee, []);
      }
    }
    if (reflects) followValues(container, body, (callee, given) => this.effects.apply(method, callee, given));
  }

  /** A managed pointer was taken by live code. The low bits of a signature's first byte say if it is one. */
  private callPointer(method: Routine, token: number): void {
    const { container } = method.type;
    const { parameters, returns } = container.reader(Table.StandAloneSig, rowOf(token), 0).method();
    for (const shape of [...parameters, returns]) this.flow.mention(method, shape, method);
    if (container.metadata.blob(Table.StandAloneSig, rowOf(token), 0).byte() & 0xf) this.outsiders.callNative(method);
  }

  /** False if the token is no field's. */
  private access(method: Routine, op: number, token: number): boolean {
    const field = method.type.container.field(token);
    if (!field) return false;
    const { owner } = field;
    this.flow.mention(method, owner, method);
    if (owner.type && field.mayBeStatic)
      for (const type of [owner.type, ...owner.type.twins]) this.flow.initialise(method, type);
    if (op === Op.ldtoken) this.uses.demand(method, owner, method, "expose");
    return true;
  }

  private call(caller: Routine, op: number, { methods, owner, typeArguments }: Callee): void {
    const { flow, graph } = this;
    flow.mention(caller, owner, caller);
    for (const shape of typeArguments) flow.mention(caller, shape, caller);
    const isReference = op === Op.ldftn || op === Op.ldvirtftn || op === Op.ldtoken;
    const step = isReference ? Steps.reference : Steps.call;
    if (op === Op.ldtoken) this.uses.demand(caller, owner, caller, "expose");
    for (const method of methods) {
      if (typeArguments.length > 0) flow.bind(method, typeArguments, caller);
      if (isReference) flow.referenced.add(method);
      if (op === Op.newobj || (op === Op.ldtoken && method.name === ".ctor")) flow.make(caller, method.type);
      if (op === Op.ldtoken) flow.enter(caller, method, step);
      else if (op === Op.callvirt || op === Op.ldvirtftn || method.isStatic) flow.invoke(caller, method, step);
      else graph.edge(caller, method, step);
      // What is missing may reflect on its type arguments.
      if (method.type.container.problem)
        for (const shape of [...owner.parts, ...typeArguments]) this.uses.demand(caller, shape, caller, "expose");
    }
  }
}
