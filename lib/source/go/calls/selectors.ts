/** The part of reading a body that deals with names: variables, package members, fields and methods. */
import { GO_FACTS } from "../../../facts/go.ts";
import type { Node, NodeOf } from "../../ir.ts";
import { type Declaration, type GoRoutine, type GoVariable, isExported, nameIn } from "../read/unit.ts";
import type { Members, Selection } from "./members.ts";
import { standardType } from "./names.ts";
import { predeclaredType, type Resolver } from "./resolver.ts";
import { BASIC, keyOf, pointee, type Type, UNKNOWN } from "./types.ts";
import type { Body, Operand, Use } from "./uses.ts";

/** What the readers of all bodies share. */
export interface Context {
  members: Members;
  variables: Map<GoVariable, Operand>;
  /** Of a package-level variable. Undefined when it depends on too many others to be worked out now. */
  valueOf(variable: GoVariable): Operand | undefined;
}

/** The call whose callee is being read, with its arguments. */
export interface Call {
  node: NodeOf<"call">;
  passed: readonly Operand[];
}

const BUILTIN =
  /^(append|cap|clear|close|complex|copy|delete|imag|len|make|max|min|new|panic|print|println|real|recover)$/;
const DYNAMIC = new Map(GO_FACTS.dynamic.flatMap((call) => call.names.map((name) => [name, call] as const)));

export abstract class SelectorReader {
  protected readonly body: Body = { uses: [], hasCall: false };
  protected readonly resolver: Resolver;

  constructor(
    protected readonly context: Context,
    protected readonly routine: GoRoutine,
  ) {
    this.resolver = context.members.resolver;
  }

  protected abstract read(node: Node, call?: Call): Operand;

  protected use(use: Use): void {
    this.body.uses.push(use);
  }

  protected escape(type: Type, line: number): void {
    if (type !== BASIC && type !== UNKNOWN && type.kind !== "foreign") this.use({ kind: "escape", type, line });
  }

  protected local(node: NodeOf<"variable">, call: Call | undefined): Operand {
    const variable = node.variable as GoVariable;
    if (variable.type) return { type: this.resolver.resolve(node, this.routine.unit), isType: true };
    const value = this.context.variables.get(variable) ?? { type: UNKNOWN };
    if (variable.isMutable) return { type: value.type };
    if (call && value.routines) this.use({ kind: "call", routines: value.routines, line: call.node.line });
    return value;
  }

  protected global({ name, line }: NodeOf<"global">, call: Call | undefined): Operand {
    const { names } = this.resolver;
    const declarations = names.declared(name, this.routine.unit);
    if (declarations.length > 0) {
      const found = this.declared(declarations, line, call);
      // A build that lacks the declaration has the built-in function instead.
      const isSometimes = ({ unit }: GoRoutine): boolean => names.program.fileOf(unit.module)?.inclusion !== "always";
      return BUILTIN.test(name) && found.routines?.every(isSometimes)
        ? { type: this.resolver.lose(found.type) }
        : found;
    }
    const type = predeclaredType(name);
    if (type) return { type, isType: true };
    if (BUILTIN.test(name)) return { type: UNKNOWN, builtin: name };
    if (/^(nil|true|false|iota)$/.test(name)) return { type: BASIC };
    const dotted = isExported(name) ? names.dottedStandard(this.routine.unit) : [];
    for (const path of dotted) this.dynamic(name, [standardType(path, name)], { type: UNKNOWN }, line, call);
    return { type: UNKNOWN, isGeneric: true };
  }

  protected selector({ object, key, line }: NodeOf<"get" | "set">, call?: Call): Operand {
    const [name, { unit }, { names }] = [nameIn(key), this.routine, this.resolver];
    const imported = object.op === "global" ? names.importNamed(object.name, unit) : undefined;
    if (imported?.isStandard) return this.standard(imported.path, name, line, call);
    if (imported) return this.declared(names.exported(imported, name), line, call);
    const receiver = this.read(object);
    const memberKey = keyOf(name, unit);
    const selection = this.context.members.select(receiver.type, memberKey);
    const { methods, interfaces, opaque } = selection;
    const type = this.context.members.typeOf(selection);
    if (methods.length > 0) this.use({ kind: call ? "call" : "reference", routines: methods, line });
    for (const through of interfaces) this.use({ kind: "ask", key: memberKey, through, line });
    for (const each of opaque) {
      if (each.kind !== "foreign") this.use({ kind: "ask", key: memberKey, line });
      else if (each.name && each.from !== "C")
        this.use({
          kind: "standard",
          path: each.from,
          name: `${each.name}.${name}`,
          isCalled: call !== undefined,
          line,
        });
    }
    if (DYNAMIC.has(name)) this.dynamic(name, [...opaque, ...this.standIns(name, selection)], receiver, line, call);
    if (receiver.isType && type.kind === "function")
      return { type: { ...type, parameters: [receiver.type, ...type.parameters] } };
    return methods.length > 0 && selection.types.length === methods.length && opaque.length === 0
      ? { type, routines: methods }
      : { type };
  }

  private declared(declarations: readonly Declaration[], line: number, call: Call | undefined): Operand {
    if (declarations.length === 0) return { type: UNKNOWN, isGeneric: true };
    if (declarations.every(({ kind }) => kind === "type"))
      return { type: this.resolver.declaredType(declarations), isType: true };
    const routines = declarations.flatMap((each) => (each.kind === "function" ? [each.routine] : []));
    if (routines.length > 0) this.use({ kind: call ? "call" : "reference", routines, line });
    const types = declarations.map((each) => {
      if (each.kind === "function") return this.resolver.signatureOf(each.routine);
      if (each.kind === "type") return this.resolver.lose(this.resolver.declaredType([each]));
      if (!each.variable) return BASIC;
      const value = this.context.valueOf(each.variable);
      if (!value) this.use({ kind: "variable", variable: each.variable, isLost: true, line });
      else if (!each.isConstant) this.use({ kind: "variable", variable: each.variable, line });
      return value?.type ?? UNKNOWN;
    });
    return {
      type: this.resolver.merge(types),
      ...(routines.length === declarations.length && { routines }),
      ...(routines.some(({ constraints }) => constraints) && { isGeneric: true }),
    };
  }

  private standard(path: string, name: string, line: number, call: Call | undefined): Operand {
    const type = standardType(path, name);
    if (path !== "C") this.use({ kind: "standard", path, name, isCalled: call !== undefined, line });
    if (path !== "reflect") this.dynamic(name, [type], { type }, line, call);
    return type === UNKNOWN ? { type, isGeneric: true } : { type };
  }

  /** An interface of the program's own may hold the standard library's value, if their methods can match. */
  private standIns(name: string, { interfaces, types }: Selection): Type[] {
    const isOpaque = (type: Type | undefined): boolean =>
      type?.kind === "unknown" || (type !== undefined && pointee(type).kind === "foreign");
    const mayMatch = (type: Type): boolean => {
      if (type.kind !== "function") return true;
      return (
        isOpaque(type.results[0]) &&
        (!name.startsWith("Execute") || (type.parameters.length > 1 && isOpaque(type.parameters[0])))
      );
    };
    return interfaces.length > 0 && types.some(mayMatch) ? [UNKNOWN] : [];
  }

  /** `owners` are the types whose member `name` may be. */
  private dynamic(
    name: string,
    owners: readonly Type[],
    receiver: Operand,
    line: number,
    call: Call | undefined,
  ): void {
    const found = DYNAMIC.get(name);
    const matches = (type: Type): boolean =>
      type.kind === "foreign"
        ? found?.packages.includes(type.from) === true
        : type.kind === "unknown" && found?.does !== "plugin";
    if (!found || !owners.some(matches)) return;
    const last = call?.node.arguments.at(-1);
    const written = name === "MethodByName" && last?.value.op === "constant" ? String(last.value.value) : undefined;
    const given = call?.passed.at(-1)?.type;
    const subject = found.does === "method" ? receiver.reflects : given?.kind === "tuple" ? given.items.at(-1) : given;
    this.use({ kind: "dynamic", call: found, what: name, subject, name: written, line });
  }
}
