/** JavaScript's rules for the points-to machine: what each node of the IR does with functions and objects. */
import { JS_PLATFORM, type ModelName } from "../../../facts/javascript.ts";
import type { CallGraph, Site } from "../../calls/graph.ts";
import { Steps } from "../../calls/steps.ts";
import type { Exit } from "../../flow/escape.ts";
import { fieldName, fixedText, type Spelling } from "../../flow/keys.ts";
import { Machine } from "../../flow/machine.ts";
import { Cell, ELEMENT, type Frame, type Thing, UNKNOWN } from "../../flow/values.ts";
import type { Mode } from "../../front-end.ts";
import type { Member, Node, NodeOf, Routine } from "../../ir.ts";
import type { Installation } from "../installation.ts";
import { Calls } from "./calls.ts";
import { Conversions } from "./conversions.ts";
import { Loader } from "./loader.ts";
import { COLLECTION_MODELS } from "./models/collections.ts";
import { EVENT_MODELS } from "./models/events.ts";
import { LOADING_MODELS, readProperty } from "./models/loading.ts";
import { type Model, Use } from "./models/model.ts";
import { OBJECT_MODELS } from "./models/objects.ts";
import { operate } from "./operators.ts";
import { isPrimitiveMember, Platform, PRIMITIVES } from "./platform.ts";
import { Properties } from "./properties.ts";
import type { Runtime } from "./runtime.ts";
import { allOf, INTERNAL, type Invocation } from "./things.ts";
import { Widening } from "./widening.ts";
import { callHelper, holdsInCommonJs } from "./wrappers.ts";

const MODELS: Record<ModelName, Model> = { ...OBJECT_MODELS, ...COLLECTION_MODELS, ...EVENT_MODELS, ...LOADING_MODELS };
const DANGEROUS: ReadonlySet<ModelName | undefined> = new Set(["create-require", "start"] as const);

/** A literal that holds more constants than this, and nothing else, is as good as data from a file. */
const MAX_DATA = 48;

/** How many constants a literal holds. Not a number if it holds anything else. */
function dataSize(node: Node): number {
  if (
    node.op === "constant" ||
    (node.op === "primitive" && ["-", "regexp"].includes(node.name) && node.operands[0]?.op === "constant")
  )
    return 1;
  if (node.op !== "object") return Number.NaN;
  let size = 1;
  for (const { key, value } of node.members) {
    size += key && key.op !== "constant" ? Number.NaN : dataSize(value);
    if (Number.isNaN(size)) break;
  }
  return size;
}

export class JavaScriptMachine extends Machine implements Runtime {
  readonly platform = new Platform(this.cells);
  readonly properties: Properties = new Properties(this);
  readonly calls: Calls = new Calls(this);
  readonly conversions: Conversions = new Conversions(this);
  readonly widening = new Widening(this.cells);
  readonly loader: Loader;
  readonly models = {
    run: (builtin: Thing, invocation: Invocation): void => {
      const model = MODELS[this.platform.modelOf(builtin) ?? "unseen"];
      this.soon(() => {
        this.conversions.consult(builtin, invocation.receiver, allOf(invocation), invocation.call.site);
        this.cells.flow(model(new Use(this, invocation)) ?? undefined, invocation.call.result);
      });
    },
    isDangerous: (builtin: Thing): boolean => DANGEROUS.has(this.platform.modelOf(builtin)),
  };

  /** Unless `isWhole`, a computed specifier loads nothing and gives something unknown. */
  constructor(
    graph: CallGraph,
    mode: Mode,
    private readonly installation: Installation,
    isWhole = true,
  ) {
    super(graph, mode);
    this.loader = new Loader(this, installation, isWhole);
  }

  /** Thousands of prototypes in one chain overflow the stack. The paths found so far hold, but nothing is proven. */
  override solve(): void {
    try {
      super.solve();
    } catch (error) {
      if (!(error instanceof RangeError && error.message.includes("call stack") && this.here)) throw error;
      const what = "is where the analysis stopped, at a chain of objects that is too long to follow";
      this.graph.everything ??= { code: "analysis-limit", site: this.here, what };
    }
  }

  escape(cell: Cell | undefined, site: Site): void {
    if (cell && !cell.escapes) this.escapes.escape(cell, { site, step: Steps.callback });
  }

  plainThis(): Cell {
    return this.platform.cell("");
  }

  protected override decide(test: Node, { routine }: Frame): boolean | undefined {
    const holds = holdsInCommonJs(test);
    return holds !== undefined && this.installation.isCommonJs(routine.module.path) ? holds : undefined;
  }

  protected override makeFunction(routine: Routine, frame: Frame): Thing {
    const thing = this.closure(routine, frame);
    thing.origin = this.platform.functions;
    return thing;
  }

  protected override nativeField(thing: Thing, name: string): Cell | undefined {
    return this.platform.field(thing, name);
  }

  protected override nativeNames(thing: Thing, hidden: boolean): readonly Spelling[] {
    return this.platform.names(thing, hidden);
  }

  protected override isHook(name: string): boolean {
    return JS_PLATFORM.hooks.has(name) || name.startsWith("@@") || name.startsWith(INTERNAL);
  }

  protected override escaped(thing: Thing, exit: Exit): void {
    this.calls.escaped(thing, exit);
  }

  protected override interpret(
    node: NodeOf<"global" | "object" | "get" | "set" | "call" | "import" | "primitive">,
    frame: Frame,
  ): Cell | undefined {
    const site = { routine: frame.routine, line: node.line };
    switch (node.op) {
      case "global":
        return this.properties.read(this.platform.native(""), node.name, site);
      case "get":
        return readProperty(this, this.evaluate(node.object, frame), this.evaluate(node.key, frame), site);
      case "set": {
        const [object, key] = [this.evaluate(node.object, frame), this.evaluate(node.key, frame)];
        const value = this.evaluate(node.value, frame);
        this.properties.set(object, key, value, site);
        return value;
      }
      case "call":
        return this.call(node, frame, site);
      case "object":
        if (node.members.length > 0 && dataSize(node) > MAX_DATA) return this.cells.unknown;
        return this.cells.only(
          this.fill(node.kind === "array" ? this.platform.container("Array") : this.platform.object(), node, frame),
        );
      case "import":
        return this.loader.import(this.evaluate(node.specifier, frame), node.form, site);
      default:
        if (node.name === "class") return this.makeClass(node.operands, frame, site);
        return operate(
          this,
          node,
          node.operands.map((operand) => this.evaluate(operand, frame)),
          frame,
          site,
        );
    }
  }

  private call(node: NodeOf<"call">, frame: Frame, site: Site): Cell {
    const { callee, isNew } = node;
    const isMethod = callee.op === "get" && !isNew;
    const target = this.evaluate(isMethod ? callee.object : callee, frame);
    const key = isMethod ? this.evaluate(callee.key, frame) : undefined;
    const positional: (Cell | undefined)[] = [];
    let rest: Cell | undefined;
    for (const { value, spread } of node.arguments) {
      const cell = this.evaluate(value, frame);
      if (spread) rest ??= new Cell();
      if (rest) this.cells.flow(spread ? this.conversions.iterate(cell, site) : cell, rest);
      else positional.push(cell);
    }
    const receiver = node.receiver && this.evaluate(node.receiver, frame);
    const mode = isNew ? "new" : callee.op === "primitive" && callee.name === "parent" ? "super" : "call";
    // A helper's own code runs, but is shown none of the program's objects.
    const helped = callHelper(this, callee, { positional, rest }, site);
    const invocation: Invocation = {
      call: this.newCall(site, frame.depth),
      receiver,
      positional: helped ? [] : positional,
      rest: helped ? this.cells.unknown : rest,
      mode,
      nesting: 0,
    };
    if (isMethod) this.calls.method(target, key, invocation);
    else this.calls.invoke(target, invocation);
    if (isMethod) this.expectMethod(target, fixedText(key) ?? ELEMENT, invocation);
    return helped ?? invocation.call.result;
  }

  /**
   * A method that no rule knows of may be one that the platform has gained, or that a script has added to it.
   * The receiver may also be a number, of which its cell says nothing.
   */
  private expectMethod(target: Cell | undefined, name: string, invocation: Invocation): void {
    const { cells, heap, platform, calls } = this;
    if (JS_PLATFORM.formatters.has(name)) {
      cells.add(invocation.call.result, UNKNOWN);
      for (const cell of allOf(invocation)) this.conversions.toPrimitive(cell, invocation.call.site);
    }
    this.expectTarget(invocation.call, () => {
      if (!isPrimitiveMember(name))
        cells.once(heap.find(platform.native(PRIMITIVES), name), () => calls.unseen(invocation));
      cells.each(target, (owner) => {
        if (owner.kind !== "thing" || platform.mayHaveMore(owner))
          calls.unseen({ ...invocation, receiver: cells.only(owner) });
      });
    });
  }

  private fill(thing: Thing, { kind, members, line }: NodeOf<"object">, frame: Frame): Thing {
    const site = { routine: frame.routine, line };
    const self = this.cells.only(thing);
    const add = ({ key, value, spread }: Member): void => {
      const [name, cell] = [key && this.evaluate(key, frame), this.evaluate(value, frame)];
      const fixed = fixedText(name);
      if (value.op === "primitive" && value.name === "setter") this.properties.noteSetter(self, name, site);
      if (kind === "array") this.heap.store(thing, ELEMENT, spread ? this.conversions.iterate(cell, site) : cell);
      else if (spread) this.properties.copy(self, cell, site);
      else if (fixed === undefined || fixed === "__proto__" || fieldName(fixed) === ELEMENT)
        this.properties.define(self, name, cell, site);
      else this.heap.declare(thing, fieldName(fixed), cell, kind === "methods");
    };
    members.forEach(add);
    return thing;
  }

  private makeClass([made, base, methods, statics]: Node[], frame: Frame, site: Site): Cell | undefined {
    const [result, parent] = [made, base].map((part) => this.evaluate(part as Node, frame));
    const fn = result?.values[0] as Thing;
    const prototypes = parent && new Cell();
    const prototype = this.properties.prototypeOf(fn, prototypes);
    if (parent) this.cells.flow(parent, this.heap.parentsOf(fn));
    if (parent) this.properties.get(parent, this.cells.text("prototype"), site, prototypes);
    if (prototype) this.fill(prototype, methods as NodeOf<"object">, frame);
    this.fill(fn, statics as NodeOf<"object">, frame);
    return result;
  }
}
