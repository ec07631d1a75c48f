/**
 * What a call into the framework does besides calling virtual methods and delegates, by the fact pack. Reflection whose
 * target is known is an edge, and any other is a blind spot that is named after its caller.
 */
import { DOTNET, type Effect } from "../../facts/dotnet.ts";
import type { Workspace } from "../front-end.ts";
import { type Node, Steps } from "../graph.ts";
import { nameOf } from "../sinks.ts";
import type { Assembly, Callee } from "./assembly.ts";
import type { Deployment } from "./deployment.ts";
import { type Flow, Task } from "./flow.ts";
import type { Routine } from "./members.ts";
import type { Outsiders } from "./outsiders.ts";
import { type Shape, shapeOf } from "./signatures.ts";
import type { Demand, Uses } from "./uses.ts";
import type { Value } from "./values.ts";

const TYPE = /^System\.(Type(\[\])?|RuntimeTypeHandle|Reflection\.(TypeInfo|IReflect))$|<System\.Type>$/;
const OBJECT: Shape = { parts: [], text: "object" };
/** These choose so few members that they are edges where the type is known. */
const NARROW: readonly Demand[] = ["expose", "initialise", "create", "construct", "marshal"];

interface Site {
  caller: Routine;
  target: Routine;
  effect: Effect;
  callee: Callee;
  /** With `this` first. */
  given: { type: string; value: Value }[];
}

export function effectOf(method: Routine): Effect | undefined {
  const { parameters, returns } = method.signature;
  const text = `${nameOf(method)}(${parameters.map((each) => each.text)}):${returns.text}`;
  return DOTNET.effects.find(({ methods }) => methods.test(text));
}

export class Effects {
  private readonly known = new Map<Routine, Effect | undefined>();

  constructor(
    private readonly flow: Flow,
    private readonly uses: Uses,
    private readonly outsiders: Outsiders,
    private readonly deployment: Deployment,
    private readonly mode: Workspace["mode"],
  ) {}

  of(method: Routine): Effect | undefined {
    const { container } = method.type;
    if (container.problem || (container.isRead && !this.deployment.replacesFramework(container))) return undefined;
    return this.known.getOrInsertComputed(method, () => effectOf(method));
  }

  /** `values` are the last arguments, as far as they are known. Gives the call's result. */
  apply(caller: Routine, callee: Callee, values: readonly Value[]): Value {
    const { signature, owner, methods } = callee;
    const types = [...(signature.hasThis ? [owner] : []), ...signature.parameters].map(({ text }) => text);
    const given = types.map((type, index) => ({ type, value: values[index - types.length + values.length] }));
    const results = methods.map((target) => {
      const effect = this.of(target);
      return effect && this.perform({ caller, target, effect, callee, given });
    });
    return results.length === 1 ? results[0] : undefined;
  }

  private perform(site: Site): Value {
    const { caller, effect, given, callee } = site;
    const { assemblies, own } = this.deployment;
    const first = given[0]?.value;
    const strings = given.filter(({ type }) => type === "string").map(({ value }) => value?.text);
    const generics = [...callee.owner.parts, ...callee.typeArguments];
    const types = given.filter(({ type }) => TYPE.test(type)).map(({ value }) => value?.types);
    this.act(site, [undefined], effect.also);
    const findsMethods = effect.uses.includes("members") && effect.does !== "hand-over";
    if (findsMethods && types[0]?.some(({ type }) => type?.isOutside && DOTNET.reflective.test(type.name)))
      this.act(site, [undefined], ["serialise"]);
    switch (effect.does) {
      case "same":
        return first;
      case "type-of":
        return first?.instance && { types: [first.instance] };
      case "assembly-of": {
        const holders = first?.types?.map(({ type }) => type?.container);
        return holders?.every((each) => each !== undefined) ? { assemblies: holders } : undefined;
      }
      case "this-assembly":
        return { assemblies: [caller.type.container] };
      case "entry-assembly":
        return own.every(({ metadata }) => metadata.entryPoint !== 0) ? { assemblies: own } : undefined;
      case "load-by-name":
        return this.load(site, strings[0]);
      case "find-type":
        return this.findType(site, strings);
      case "load-foreign":
        this.blind(site, "to load code that may use every public member", (spot) => this.outsiders.admitPlugIn(spot));
        if (effect.uses.length > 0) this.onAllTypes(site, assemblies, effect.uses);
        break;
      case "scan":
        this.onAllTypes(site, first?.assemblies?.flatMap((each) => [each, ...each.twins]) ?? assemblies, effect.uses);
        break;
      case "all-types":
        this.onAllTypes(site, assemblies, effect.uses);
        break;
      case "lookup": {
        const [name] = strings;
        const isPlain = name !== undefined && name !== "" && !name.endsWith("*") && !name.startsWith("[DISPID");
        const demands: Demand[] = isPlain ? [`named:${name.toLowerCase()}`] : [...effect.uses];
        // Elsewhere, a type among the arguments is a delegate's or the caller's own.
        const isOnType = /^System\.(Type|Reflection\.)/.test(callee.owner.text);
        // Creation ignores the name.
        if (site.target.name === "InvokeMember" && isOnType) demands.push("construct");
        this.act(site, [isOnType ? types[0] : undefined], demands);
        break;
      }
      case "act": {
        const isOnType = callee.signature.hasThis && TYPE.test(callee.owner.text);
        const subjects = isOnType ? types.slice(0, 1) : types;
        const isDynamic = subjects.length + generics.length === 0;
        const isOnValue = site.target.name === "Field";
        if (effect.code === "dependency-injection" || !(isDynamic || isOnValue))
          this.act(site, [generics, ...subjects], effect.uses);
        else this.act(site, [undefined], effect.uses);
        break;
      }
      case "native":
        this.outsiders.callNative(caller);
        this.act(site, [generics, ...types], effect.uses);
        break;
      case "pass-on":
        this.act(site, [generics], effect.uses);
        break;
      case "hand-over": {
        const hasObject = types.length === 0 && given.some(({ type }) => type === "object" || type === "object[]");
        this.act(site, [generics, ...types], effect.uses);
        if (hasObject) this.act(site, [[OBJECT]], ["serialise"]);
        break;
      }
      case "navigate":
        this.act(site, [undefined], ["navigate"]);
        break;
      case "everywhere":
        this.act(site, [undefined], effect.uses);
        break;
      case "nothing":
        break;
    }
    return undefined;
  }

  /** Each subject is the shapes that a type may have, or undefined if it may be any. */
  private act(site: Site, subjects: readonly (readonly Shape[] | undefined)[], demands: readonly Demand[]): void {
    const { caller } = site;
    for (const shapes of subjects)
      for (const use of shapes?.length === 0 ? [] : demands) {
        const spread = (from: Node): void => {
          if (!shapes) this.uses.everywhere(from, use);
          for (const shape of shapes ?? []) this.uses.demand(from, shape, caller, use);
        };
        if (use.startsWith("named:") || (shapes && NARROW.includes(use)))
          this.flow.graph.edge(caller, new Task(spread), Steps.link);
        else
          this.blind(
            site,
            shapes ? "on members that are chosen as it runs" : "on types that are chosen as it runs",
            spread,
          );
      }
  }

  private load(site: Site, name: string | undefined): Value {
    if (name === undefined) {
      this.blind(site, "with a computed name", (spot) => {
        for (const each of this.deployment.assemblies) this.bring(spot, each);
      });
      return undefined;
    }
    const assembly = this.deployment.find(name.replace(/,.*/s, "").trim());
    this.loadNamed(site, assembly);
    if (this.mode === "imports") this.blind(site, `to load ${assembly.name}`, (spot) => this.bring(spot, assembly));
    return assembly.isRead ? { assemblies: [assembly] } : undefined;
  }

  /** One that could not be read may be a plug-in, which depends on the program. */
  private loadNamed(site: Site, assembly: Assembly): void {
    this.flow.graph.edge(site.caller, assembly, Steps.reflection);
    if (assembly.problem) this.blind(site, `to load ${assembly.name}`, (spot) => this.bring(spot, assembly));
  }

  /** Reflection loads the assembly. */
  private bring(spot: Node, assembly: Assembly): void {
    const { graph } = this.flow;
    graph.edge(spot, assembly, Steps.link);
    if (assembly.problem) this.outsiders.admitPlugIn(spot);
    if (this.mode === "imports") for (const type of assembly.classes) graph.edge(spot, type, Steps.link);
  }

  private findType(site: Site, strings: readonly (string | undefined)[]): Value {
    const { effect, given } = site;
    const name = strings.at(-1);
    if (name === undefined || given.some(({ type }) => type.startsWith("System.Func"))) {
      this.onAllTypes(site, this.deployment.assemblies, [...effect.uses, "instantiate"]);
      return undefined;
    }
    const types = this.uses.typesNamed(name).map(shapeOf);
    this.act(site, [types], name.includes("[") ? [...effect.uses, "instantiate"] : effect.uses);
    for (const part of [...strings, ...name.split(/[,\]]/)]) {
      const named = this.deployment.assemblies.filter(
        ({ identity }) => identity.toLowerCase() === part?.trim().toLowerCase(),
      );
      for (const each of named) this.loadNamed(site, each);
    }
    // With type arguments, it may be one of the framework's that uses them.
    return effect.uses.includes("expose") && !name.includes("[") ? { types } : undefined;
  }

  private onAllTypes(site: Site, assemblies: readonly Assembly[], demands: readonly Demand[]): void {
    this.blind(site, "to find types that are chosen as it runs", (spot) => {
      for (const assembly of assemblies) {
        this.bring(spot, assembly);
        for (const type of assembly.classes) for (const use of demands) this.uses.apply(spot, type, use);
      }
    });
  }

  private blind({ caller, target, effect }: Site, how: string, spread: (spot: Node) => void): void {
    const message = `${nameOf(caller)} in ${caller.type.container.name} calls ${nameOf(target)} ${how}`;
    this.flow.blind(caller, { code: effect.code, message }, spread);
  }
}
