/**
 * What live code does: it loads and initialises classes, creates objects, uses fields and calls methods.
 * A virtual call goes to the classes that flow to its receiver. The platform may call, on an object that has escaped,
 * every method that overrides one of its own.
 */
import { JVM_FACTS, platformType } from "../../facts/jvm.ts";
import { NONE, type Step, Strength } from "../../graph/solver.ts";
import type { Method } from "../front-end.ts";
import { type MethodGraph, type Node, Steps } from "../graph.ts";
import { Access } from "./class-file.ts";
import type { Archive } from "./class-path.ts";
import { type Classes, type JavaClass, JavaMethod, MISSING, type Targets } from "./classes.ts";
import type { Reference } from "./constant-pool.ts";
import { dotted, elementOf, isReference, OBJECT, packageOf, shapeOf, slashed, spelled } from "./descriptors.ts";
import { Op } from "./instructions.ts";
import { ANY, type Atom, Flow, GIVEN, Pool, shared, UNKNOWN, type Value, Variable } from "./values.ts";

/** Stands for every string that can name nothing. */
export const PROSE = new Variable({ kind: "text", parts: [" "] });

const TAKES_ANYTHING =
  /Ljava\/(?:lang\/(?:Object|Class|Iterable|reflect\/Type)|util\/(?:Collection|List|Set|Map));.*\)/;

const isFixed = (method: JavaMethod): boolean => !method.isVirtual;

/** A place in live code. `node` is its method, or the lambda that stands there. */
export interface Site {
  node: Node;
  method: JavaMethod;
  offset: number;
}

/** A node that does something once it is reached. */
export class Action {
  readonly kind = "action";
  constructor(readonly run: (self: Action) => void) {}
}

interface Call {
  from: Node | undefined;
  line: number;
  /** The receiver's place first, if there is one. */
  values: readonly Value[];
  result: Value;
  /** The targets that it has been linked to, if it is virtual. */
  linked?: JavaMethod[];
}

/** A lambda's body, or all the targets of one virtual method among the objects that have escaped. */
interface Junction {
  node: Action;
  inputs: Value[];
  result: Variable;
}

/** Is told of each call that leaves the class path. It gives the result, if it knows the call better. */
export type Model = (site: Site, owner: JavaClass, callee: Reference, values: Value[]) => Value;

export class World {
  readonly flow = new Flow((atom) => this.escaped(atom));
  readonly escapes = new Pool<Atom>();
  /** The classes that live code names as literals. */
  readonly literals = new Pool<JavaClass>();
  readonly loaded = new Pool<JavaClass>();
  /** The classes that the application's own code creates or names as literals. */
  readonly handled = new Pool<JavaClass>();
  readonly outside = new Map<string, Method>();
  model: Model = () => undefined;
  private readonly fields = new Map<JavaClass, Pool<{ name: string; held: Variable; isStatic: boolean }>>();
  private readonly creators = new Map<JavaClass, Node | undefined>();
  private readonly initialisers = new Map<JavaClass, Action>();
  private readonly lambdas = new Map<JavaClass, Junction & { name: string }>();
  private readonly junctions = new Map<Targets, Junction>();
  private readonly held = new Map<JavaClass, Map<string, { owner: JavaClass; value: Value }>>();
  private readonly texts = new Map<string, { value: Variable; type: JavaClass | undefined }>();
  private readonly awaited = new Map<string, (() => void)[]>();
  private readonly spelled = new Map<Archive, Pool<JavaClass>>();
  private readonly users = new Map<Archive, Pool<Archive>>();
  private readonly interfaceCalls = new Pool<{ junction: Junction; declared: Targets }>();
  private readonly entered = new Set<Junction>();

  constructor(
    readonly graph: MethodGraph,
    readonly classes: Classes,
    /** In `imports` mode, a method reference loads its class even if it is never called. */
    readonly isCoarse: boolean,
  ) {}

  /** Only what could be part of a class's or a member's name is worth following. */
  text(site: Site, text: string): Variable {
    if (/\s/.test(text)) return PROSE;
    const { value, type } = this.texts.getOrInsertComputed(text, () => {
      for (const act of this.awaited.get(text) ?? []) this.flow.later(act);
      return { value: new Variable({ kind: "text", parts: [text] }), type: this.classes.find(slashed(text)) };
    });
    if (type) this.spelledIn(site.method.type.container).add(type);
    return value;
  }

  whenSpelled(text: string, act: () => void): void {
    if (this.texts.has(text)) act();
    else this.awaited.getOrInsert(text, []).push(act);
  }

  /** The classes whose names stand in the live code of a container. */
  spelledIn(container: Archive): Pool<JavaClass> {
    return this.spelled.getOrInsertComputed(container, () => new Pool());
  }

  /** The other containers whose live code hands this one objects of any type. */
  usersOf(container: Archive): Pool<Archive> {
    return this.users.getOrInsertComputed(container, () => new Pool());
  }

  noteUse({ method }: Site, owner: JavaClass, descriptor: string): void {
    for (const { container } of owner.copies)
      if (container !== method.type.container && TAKES_ANYTHING.test(descriptor))
        this.usersOf(container).add(method.type.container);
  }

  load(from: Node | undefined, type: JavaClass, step: Step = Steps.import): void {
    for (const copy of type.copies) this.graph.edge(from, copy, step);
  }

  mention(from: Node, name: string): JavaClass {
    const type = this.classes.named(elementOf(name));
    this.load(from, type);
    return type;
  }

  /** JVMS 5.5. Of the interfaces above a class, only those with default methods are initialised with it. */
  initialise(from: Node | undefined, type: JavaClass, step: Step = Steps.link): void {
    if (type.copies.length === 0) return;
    const run = (self: Action): void => {
      this.load(self, type, Steps.link);
      for (const method of type.called("<clinit>")) this.graph.edge(self, method, Steps.implicit);
      if (type.is(Access.interface)) return;
      for (const above of type.ancestors)
        if (!above.is(Access.interface) || above.methods.some((each) => each.isVirtual && !each.is(Access.abstract)))
          this.initialise(self, above);
      if (type.is(Access.enum)) for (const method of type.called("values")) this.open(self, method, Steps.callback);
    };
    const node = this.initialisers.getOrInsertComputed(type, () => new Action(run));
    this.graph.edge(from, node, step);
  }

  create(from: Node | undefined, type: JavaClass, step: Step = Steps.link): Variable {
    if (type.copies.length === 0) return UNKNOWN;
    if (from instanceof JavaMethod && from.type.of.isOwn) this.handled.add(type);
    this.initialise(from, type, step);
    if (!this.creators.has(type)) {
      this.creators.set(type, from);
      const values = [type.value];
      for (const method of type.find("finalize", "()V", true).methods)
        this.call({ from, line: NONE, values, result: undefined }, method, Steps.callback, type.instance);
    }
    return type.outside ? this.released(type) : type.value;
  }

  /** Something unseen creates one with these constructors, and keeps it. */
  construct(from: Node | undefined, type: JavaClass, step: Step, constructors = type.called("<init>")): void {
    for (const method of constructors) this.open(from, method, step, type.instance);
    this.flow.escape(this.create(from, type, step));
  }

  defineLambda(site: Site, type: JavaClass, name: string, arity: number, body: (at: Site, given: Value[]) => Value) {
    const inputs = Array.from({ length: arity + 1 }, () => new Variable());
    const result = new Variable();
    const node = new Action(() => this.flow.pipe(body({ ...site, node }, inputs.slice(1)), result));
    this.lambdas.set(type, { node, inputs, result, name });
    this.creators.set(type, site.node);
    for (const above of type.ancestors)
      if (above.methods.some((each) => each.isVirtual && !each.is(Access.abstract))) this.initialise(site.node, above);
  }

  cast(site: Site, value: Value, name: string, isTested = false): Value {
    const type = this.mention(site.node, name);
    if (!value || value === UNKNOWN || name.startsWith("[") || name === OBJECT) return value;
    const result = new Variable();
    this.flow.pipe(value, (atom) => {
      if (atom.kind === "computed-instance") atom.by.narrow(name, isTested);
      else if (atom === ANY || type.outside || (atom.kind === "instance" && atom.of.mayBe(type)))
        this.flow.add(result, atom);
    });
    return result;
  }

  /** One variable stands for a field in all objects. The platform's fields are `UNKNOWN`. */
  field(site: Site, { owner: name, name: field, descriptor }: Reference, isStatic: boolean): Value {
    const named = this.classes.named(name);
    const { owner, value } = this.fieldOf(named, field, descriptor);
    if (isStatic) this.initialise(site.node, owner);
    if (named !== site.method.type.of) this.load(site.node, named);
    if (isStatic && named.outside === MISSING) this.model(site, named, { owner: name, name: field, descriptor }, []);
    return value;
  }

  /** Those that it declares and live code uses. */
  fieldsOf(type: JavaClass) {
    return this.fields.getOrInsertComputed(type, () => new Pool());
  }

  openField(held: Value): void {
    if (!held || held === UNKNOWN) return;
    this.flow.add(held, ANY);
    this.flow.escape(held);
  }

  inputsOf(method: JavaMethod): Value[] {
    if (method.inputs) return method.inputs;
    const { parameters, result } = method.shape;
    method.inputs = parameters.map((type) => (isReference(type) ? shared() : undefined));
    if (!method.is(Access.static)) method.inputs.unshift(shared());
    if (isReference(result)) method.result = shared();
    return method.inputs;
  }

  /** Something unseen calls this very method, with anything. */
  open(from: Node | undefined, method: JavaMethod, step: Step, receiver: Atom = ANY): void {
    if (method.is(Access.abstract)) return;
    const inputs = this.inputsOf(method);
    const isStatic = method.is(Access.static);
    this.graph.edge(from, method, step);
    if (isStatic) this.initialise(from, method.type.of, step);
    else this.flow.add(inputs[0] as Variable, receiver);
    if (method.isOpen) return;
    method.isOpen = true;
    for (const input of inputs.slice(isStatic ? 0 : 1)) this.flow.pipe(UNKNOWN, input);
    this.flow.escape(method.result);
  }

  /** Something unseen calls this method, or what overrides it in an object that has escaped. */
  openVirtual(from: Node | undefined, method: JavaMethod, step: Step): void {
    if (method.isOpenVirtually) return;
    method.isOpenVirtually = true;
    this.open(from, method, step);
    const { of } = method.type;
    if (!method.isVirtual || method.is(Access.final) || of.is(Access.final)) return;
    const { name, descriptor } = method.member;
    if (of.is(Access.interface) || !method.is(Access.public | Access.protected))
      this.enter(from, this.junction(of, { owner: of.name, name, descriptor }), step);
    else
      of.escaped.each((heir) => {
        if (heir === of) return;
        for (const each of heir.find(name, descriptor, true).methods) if (each !== method) this.open(from, each, step);
      });
  }

  invoke(site: Site, op: number, callee: Reference, values: Value[]): Value {
    const { name, descriptor } = callee;
    const owner = this.classes.named(callee.owner.startsWith("[") ? OBJECT : callee.owner);
    const declared = owner.find(name, descriptor, false);
    const returns = isReference(shapeOf(descriptor).result);
    const isDirect = op === Op.invokestatic || op === Op.invokespecial || declared.methods.some(isFixed);
    const line = this.lineOf(site);
    const call: Call = { from: site.node, line, values, result: undefined, linked: undefined };
    if (declared.outside) {
      declared.beyond ??= this.outsideMethod(declared.outside, callee);
      this.graph.edge(site.node, declared.beyond, Steps.call, line);
      const known = this.model(site, declared.outside, callee, values);
      if (known && declared.methods.length === 0 && !platformType(declared.outside.name)?.methods.has(name))
        return known;
      if (known) call.result = new Variable();
      this.flow.pipe(known, call.result);
    }
    const [receiver] = values;
    if (owner.outside && owner.copies.length === 0 && (isDirect || receiver === UNKNOWN || !receiver)) {
      if (name !== "<init>" || !JVM_FACTS.quietConstructors.includes(owner.name)) this.leave(call);
      return call.result ?? UNKNOWN;
    }
    const isModelled = call.result !== undefined;
    if (returns) call.result ??= new Variable();
    if (owner !== site.method.type.of) this.load(site.node, owner);
    this.noteUse(site, owner, descriptor);
    if (site.method.type.of.isOwn && !owner.isOwn) call.values = this.given(descriptor, values);
    if (isDirect) {
      for (const method of declared.methods) {
        if (op === Op.invokestatic) this.initialise(site.node, method.type.of);
        this.call(call, method, Steps.call);
      }
      if (declared.outside) this.leave(call, !isModelled);
      return call.result;
    }
    const isFinal = declared.methods.some((each) => each.is(Access.final)) || owner.is(Access.final);
    let isAnywhere = false;
    const anywhere = (): void => {
      if (isAnywhere) return;
      isAnywhere = true;
      // The receiver may be the platform's own, such as a proxy.
      if (!isFinal || declared.outside) this.leave({ ...call, values: values.slice(1) }, !isModelled);
      if (owner.copies.length > 0) this.pass(call, this.junction(owner, callee), Steps.link);
    };
    // A boxed primitive is no atom, so the platform's methods always give something.
    if (owner.outside && call.result && !isModelled) this.flow.add(call.result, ANY);
    this.flow.pipe(receiver, (atom) => {
      if (atom.kind === "instance") {
        if (atom.of.mayBe(owner)) this.dispatch(call, atom.of, callee, declared, isFinal ? Steps.call : Steps.dispatch);
      } else if (atom === ANY || declared.outside) {
        this.flow.release(atom);
        anywhere();
      }
    });
    return call.result;
  }

  /** From now on a proxy may stand behind any interface, and pass its calls on with other arguments. */
  allowProxies(from: Node): void {
    this.interfaceCalls.each(({ junction, declared }) => {
      this.enter(junction.node, junction, Steps.link);
      for (const method of declared.methods) this.open(from, method, Steps.callback);
    });
    this.escapes.each((atom) => {
      if (atom.kind !== "class" || !atom.of.is(Access.interface)) return;
      for (const above of atom.of.ancestors) this.initialise(from, above, Steps.reflection);
      for (const method of atom.of.callbacks) this.open(from, method, Steps.callback);
    });
  }

  /** A witness through a blind spot shows no lines, which take time to find. */
  lineOf({ method, offset }: Site): number {
    return this.graph.current === Strength.blind ? NONE : method.file.lineAt(method.member, offset);
  }

  private given(descriptor: string, values: Value[]): Value[] {
    const { parameters } = shapeOf(descriptor);
    return values.map((value, index) => {
      if (parameters[index + parameters.length - values.length] !== "Ljava/lang/String;") return value;
      const marked = new Variable();
      this.flow.pipe(value, marked);
      this.flow.pipe(value, (atom) => atom === ANY && this.flow.add(marked, GIVEN));
      return marked;
    });
  }

  private released(type: JavaClass): Variable {
    this.flow.release(type.instance);
    return UNKNOWN;
  }

  private fieldOf(type: JavaClass, name: string, descriptor: string): { owner: JavaClass; value: Value } {
    const known = this.held.getOrInsertComputed(type, () => new Map());
    return known.getOrInsertComputed(name + descriptor, () => {
      const owner = type.declarerOf(name, descriptor);
      if (owner && owner !== type) return this.fieldOf(owner, name, descriptor);
      if (!isReference(descriptor)) return { owner: type, value: undefined };
      const member = type.fields.find((each) => each.name === name && each.descriptor === descriptor);
      if (!member || type.outside || type.copies.length > 1) return { owner: type, value: UNKNOWN };
      const held = shared();
      if (member.content !== 0 || member.annotations.length > 0) this.openField(held);
      this.fieldsOf(type).add({ name, held, isStatic: (member.access & Access.static) !== 0 });
      return { owner: type, value: held };
    });
  }

  private outsideMethod(owner: JavaClass, { name, descriptor }: Reference): Method {
    return this.outside.getOrInsertComputed(`${owner.name}.${name}${descriptor}`, () => ({
      kind: "method",
      type: { kind: "type", name: dotted(owner.name), container: owner.outside ?? MISSING },
      name,
      parameters: shapeOf(descriptor).parameters.map(spelled),
      address: 0,
    }));
  }

  /** The call goes to code that is not read. */
  private leave({ values, result }: Call, givesAnything = false): void {
    for (const value of values) this.flow.escape(value);
    if (result && givesAnything) this.flow.add(result, ANY);
  }

  private call(call: Call, method: JavaMethod, step: Step, receiver?: Atom): void {
    if (method.is(Access.abstract)) return;
    const inputs = this.inputsOf(method);
    if (receiver && inputs[0]) this.flow.add(inputs[0], receiver);
    if (receiver && this.repeats(call, method)) return;
    this.graph.edge(call.from, method, step, call.line);
    for (let index = receiver ? 1 : 0; index < inputs.length; index++)
      this.flow.pipe(call.values[index], inputs[index]);
    this.flow.pipe(method.result, call.result);
  }

  private repeats(call: Call, method: JavaMethod): boolean {
    if (call.linked?.includes(method)) return true;
    // To link twice is harmless, so only the first few are remembered.
    if (!call.linked) call.linked = [method];
    else if (call.linked.length < 16) call.linked.push(method);
    return false;
  }

  private pass(call: Call, { node, inputs, result }: Junction, step: Step): void {
    this.graph.edge(call.from, node, step, call.line);
    for (let index = 1; index < inputs.length; index++) this.flow.pipe(call.values[index], inputs[index]);
    this.flow.pipe(result, call.result);
  }

  private enter(from: Node | undefined, junction: Junction, step: Step): void {
    this.graph.edge(from, junction.node, step);
    if (this.entered.has(junction)) return;
    this.entered.add(junction);
    for (const input of junction.inputs) this.flow.pipe(UNKNOWN, input);
    this.flow.escape(junction.result);
  }

  private dispatch(call: Call, type: JavaClass, { name, descriptor }: Reference, declared: Targets, step: Step): void {
    const lambda = this.lambdas.get(type);
    const isBody = lambda?.name === name && lambda.inputs.length === call.values.length;
    if (isBody) this.pass(call, lambda, Steps.reference);
    const [first] = declared.methods;
    const { methods, outside } =
      first && !first.is(Access.public | Access.protected)
        ? type.findWithin(name, descriptor, packageOf(first.type.of.name))
        : type.find(name, descriptor, true);
    for (const method of methods) this.call(call, method, step, type.instance);
    if (!outside || (isBody && outside.name !== OBJECT)) return;
    this.flow.release(type.instance);
    this.leave({ ...call, values: call.values.slice(1) }, true);
  }

  private junction(owner: JavaClass, callee: Reference): Junction {
    const declared = owner.find(callee.name, callee.descriptor, false);
    return this.junctions.getOrInsertComputed(declared, () => {
      const { parameters } = shapeOf(callee.descriptor);
      const inputs = [undefined, ...parameters.map((type) => (isReference(type) ? shared() : undefined))];
      const result = new Variable();
      const node = new Action((from) => {
        const call = { from, line: NONE, values: inputs, result };
        owner.escaped.each((type) => this.dispatch(call, type, callee, declared, Steps.dispatch));
        if (owner.is(Access.interface)) this.interfaceCalls.add({ junction, declared });
      });
      const junction: Junction = { node, inputs, result };
      return junction;
    });
  }

  private escaped(atom: Atom): void {
    this.escapes.add(atom);
    if (atom.kind !== "instance") return;
    const type = atom.of;
    const from = this.creators.get(type);
    const lambda = this.lambdas.get(type);
    if (lambda && (type.isCalledBack(lambda.name) || [...type.ancestors].some((each) => each.isOpaque)))
      this.enter(from, lambda, Steps.reference);
    for (const above of type.ancestors) above.escaped.add(type);
    for (const method of type.callbacks) this.open(from, method, Steps.callback, atom);
  }
}
