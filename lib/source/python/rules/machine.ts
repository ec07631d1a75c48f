/** The points-to machine with Python's rules. This file dispatches; each rule is in the module that is named for it. */
import { PYTHON } from "../../../facts/python.ts";
import type { Step } from "../../../graph/solver.ts";
import type { BlindSpot, CallGraph, Site } from "../../calls/graph.ts";
import { Steps } from "../../calls/steps.ts";
import type { Exit } from "../../flow/escape.ts";
import { ANY_TEXT, fixedText, type Spelling } from "../../flow/keys.ts";
import { type Call, Machine } from "../../flow/machine.ts";
import { Cell, ELEMENT, type Frame, type Thing, UNKNOWN, type Value } from "../../flow/values.ts";
import type { Mode } from "../../front-end.ts";
import type { Argument, Module, Node, NodeOf, Routine } from "../../ir.ts";
import type { Finder } from "../layout/finder.ts";
import { textOf } from "../lower/strings.ts";
import type { Sources } from "../sources.ts";
import { Annotations } from "./annotations.ts";
import { Attributes } from "./attributes.ts";
import { Calls } from "./calls.ts";
import { Classes } from "./classes.ts";
import { Containers } from "./containers.ts";
import { ENTRY_POINTS, Imports, SPEC } from "./imports.ts";
import { Instances, SHARED } from "./instances.ts";
import { Libraries } from "./libraries.ts";
import { Loader } from "./loader.ts";
import { Natives } from "./natives.ts";
import {
  type Arguments,
  Bound,
  Callable,
  Class,
  Container,
  isSpecial,
  isText,
  ModuleGroup,
  ModuleObject,
  Native,
  type Place,
  Super,
} from "./objects.ts";
import { Operators } from "./operators.ts";
import { Reflection } from "./reflection.ts";
import { Widening } from "./widening.ts";

const MAX_NAMES = 160;
const PATTERN_COST = 8;

export class PythonMachine extends Machine {
  /** Some text, which unlike `UNKNOWN` is no object. */
  readonly anyText: Cell = this.cells.only({ kind: "joined", parts: [this.cells.unknown] });
  readonly templates = new Map<string, Value>();
  /** The codes of the assumptions that only some programs need. */
  readonly assumed = new Set<string>();
  evaluations = 0;
  readonly finder: Finder;
  readonly calls: Calls = new Calls(this);
  readonly natives: Natives = new Natives(this);
  readonly attributes: Attributes = new Attributes(this);
  readonly classes: Classes = new Classes(this);
  readonly instances: Instances = new Instances(this);
  readonly containers: Containers = new Containers(this);
  readonly operators: Operators = new Operators(this);
  readonly reflection: Reflection = new Reflection(this);
  readonly annotations: Annotations = new Annotations(this);
  readonly imports: Imports = new Imports(this);
  readonly loader: Loader = new Loader(this);
  readonly libraries: Libraries = new Libraries(this);
  /** The subclasses of classes that have escaped, which escape too if anything unknown is asked for its own. */
  private readonly subclasses = this.cells.unbounded();
  private readonly functionsByName = new Map<Module, Map<string, Routine>>();
  private readonly spots = new Map<string, BlindSpot>();
  readonly widening: Widening = new Widening(this.cells);
  private latest: Place | undefined;

  constructor(
    graph: CallGraph,
    mode: Mode,
    readonly sources: Sources,
  ) {
    super(graph, mode);
    this.finder = sources.finder;
  }

  override newCall(site: Site, depth: number, step?: Step, result?: Cell): Call {
    return super.newCall(site, this.widening.sharesCalls ? SHARED : depth, step, result);
  }

  /** Hands what a cell holds to code that is not followed. */
  escape(cell: Cell | undefined, { site }: Pick<Place, "site">): void {
    this.escapes.escape(cell, { site, step: Steps.callback });
  }

  /** Reads an attribute of something unknown. */
  ask(name: string, given: Place | undefined): Cell {
    const place = given ?? (this.latest as Place);
    this.escapes.ask(name, place.site);
    this.annotations.hear(name, place);
    if (name === "exec_module" || name === "load_module") this.imports.want(SPEC);
    if (name === "entry_points") this.imports.want(ENTRY_POINTS);
    if (name === "__subclasses__") this.escape(this.subclasses, place);
    if (name === "parse_args" || name === "parse_known_args") return this.cells.only(this.natives.input);
    // A finder that asks another finder loads only what is being imported anyway.
    if (PYTHON.finderMethods.has(name) && !PYTHON.finderMethods.has(place.site.routine.name.replace(/.*\./, "")))
      return this.cells.only(this.natives.named("importlib.util.find_spec"));
    if (!PYTHON.namespaceAttributes.has(name)) return this.natives.strayLoaders(name) ?? this.cells.unknown;
    return this.cells.only(this.reflection.viewOf(this.loader.loadedFor(place)));
  }

  /** Stores under a name that is not known. A class or a module has too many readers for each to be given the value. */
  storeAnywhere(thing: Thing, value: Cell | undefined, place: Place): void {
    const isShared = thing instanceof Class || thing instanceof ModuleObject;
    if (isShared) this.escape(value, place);
    this.cells.flow(isShared ? this.cells.unknown : value, this.heap.anyField(thing));
  }

  /** Spells out the names of attributes or keys. Many names count as any, and after that no pattern says more. */
  spell(cell: Cell | undefined, listener: (spelling: Spelling) => void): void {
    let [heard, isAny] = [0, false];
    this.keys.spell(cell, (spelling) => {
      const isText = typeof spelling === "string";
      if (!isText && spelling.shape !== undefined && !spelling.prefix && !spelling.suffix) return;
      heard += isText ? 1 : PATTERN_COST;
      if (heard <= MAX_NAMES && (isText || (!isAny && (spelling.prefix || spelling.suffix))))
        return void listener(spelling);
      if (!isAny) listener(ANY_TEXT);
      isAny = true;
    });
  }

  /** Reports a blind spot once for its place, however many copies of the code there are. */
  spot(code: string, site: Site, what: string): BlindSpot {
    return this.spots.getOrInsertComputed(`${code} ${site.routine.module.path}:${site.line}`, () => ({
      code,
      site,
      what,
    }));
  }

  /** What an element or a part of this value may be, where it is text or is not known. */
  opaqueInto(value: Value, result: Cell): void {
    if (isText(value)) this.cells.flow(this.anyText, result);
    else if (value === UNKNOWN || value instanceof Native)
      this.cells.add(result, value === this.natives.input ? value : UNKNOWN);
  }

  /** A cell that is computed from each value of another, once for that cell. */
  derive(known: Map<Cell, Cell>, cell: Cell, visit: (value: Value, result: Cell) => void): Cell {
    const found = known.get(cell);
    if (found) return found;
    const result = new Cell();
    known.set(cell, result);
    this.soon(() => this.cells.each(cell, (value) => visit(value, result)));
    return result;
  }

  argumentsOf(list: readonly Argument[], frame: Frame, place: Place): Arguments {
    const positional: (Cell | undefined)[] = [];
    const given: Arguments = { positional };
    let named: Map<string, Cell | undefined> | undefined;
    for (const { value: node, name, spread } of list) {
      const value = this.evaluate(node, frame);
      if (name !== undefined) given.named = named = (named ?? new Map()).set(name, value);
      else if (spread === "named") given.mappings = this.cells.union(given.mappings, value);
      else if (given.spread || given.loose)
        given.loose = this.cells.union(given.loose, spread ? this.containers.iterate(value, place) : value, new Cell());
      else if (spread) given.spread = value ?? new Cell();
      else positional.push(value);
    }
    return given;
  }

  override evaluate(node: Node, frame: Frame): Cell | undefined {
    const value = this.compute(node, frame);
    const name = nameHeldBy(node);
    if (name !== undefined)
      this.natives.hold(name, value, placeIn(frame, "line" in node ? node.line : frame.routine.line));
    return value;
  }

  private compute(node: Node, frame: Frame): Cell | undefined {
    // Once a blind spot could reach any function, what else it reaches changes no answer.
    if (this.graph.everything) return undefined;
    if (node.op === "get") this.keepOwnVersion(node, frame);
    if (node.op !== "branch") return super.evaluate(node, frame);
    const { test, whenTrue, whenFalse } = node;
    if (test.op === "constant") return this.evaluate(test.value ? whenTrue : whenFalse, frame);
    const module = this.imports.objectOf(frame.routine.module);
    if (isMainTest(test) && !module.isMain && !module.namespaces) {
      const result = new Cell();
      module.whenMain.push(() => this.cells.flow(this.evaluate(whenTrue, frame), result));
      return this.cells.union(result, this.evaluate(whenFalse, frame));
    }
    this.operators.test(this.evaluate(test, frame), placeIn(frame, node.line));
    return this.cells.union(this.evaluate(whenTrue, frame), this.evaluate(whenFalse, frame));
  }

  protected interpret(
    node: NodeOf<"global" | "object" | "get" | "set" | "call" | "import" | "primitive">,
    frame: Frame,
  ): Cell | undefined {
    const place = placeIn(frame, node.line);
    this.latest = place;
    switch (node.op) {
      case "global":
        return this.global(node.name, this.imports.objectOf(frame.routine.module), place);
      case "object":
        return this.literal(node, frame, place);
      case "get": {
        const [object, name] = [this.compute(node.object, frame), textOf(node.key) as string];
        const value = this.attributes.read(object, name, place);
        return node.object.op === "import"
          ? this.cells.union(value, this.imports.submodule(object, name, place, false))
          : value;
      }
      case "set": {
        const value = this.evaluate(node.value, frame);
        this.attributes.write(this.evaluate(node.object, frame), textOf(node.key) as string, value, place);
        return value;
      }
      case "call":
        return this.call(node, frame, place);
      case "import": {
        const { first, last } = this.imports.import(textOf(node.specifier) as string, place, node);
        if (node.form === "star") this.imports.importAll(last, this.imports.objectOf(frame.routine.module), place);
        return node.form === "package" ? first : last;
      }
      default:
        return this.operators.evaluate(node, frame, place);
    }
  }

  protected makeFunction(routine: Routine, frame: Frame): Thing {
    return this.closure(routine, frame);
  }

  protected nativeField(thing: Thing, name: string): Cell | undefined {
    return this.natives.member(thing as Native, name);
  }

  protected nativeNames(): readonly Spelling[] {
    return [ANY_TEXT];
  }

  protected isHook(name: string): boolean {
    return isSpecial(name) || PYTHON.hooks.test(name);
  }

  protected escaped(thing: Thing, exit: Exit): void {
    const { escapes, cells, calls } = this;
    const place = { site: exit.site, depth: 0, step: exit.step === Steps.export ? Steps.callback : exit.step };
    const callUnseen = (at: Place): void =>
      escapes.escape(calls.call(cells.only(thing), calls.unknownArguments(), at), exit);
    if (thing.closure) calls.runUnseen(thing.closure, exit);
    else if (thing instanceof Container) {
      if (thing.facade) escapes.thing(thing.facade.owner, exit);
      else
        for (const cell of [this.containers.valuesOf(thing, place), thing.keys, thing.includes])
          escapes.escape(cell, exit);
    } else if (thing instanceof ModuleGroup) escapes.escape(thing.members, exit);
    else if (thing instanceof Super) escapes.escape(thing.receiver, exit);
    else if (thing instanceof Class) {
      escapes.escape(thing.meta, exit);
      cells.flow(thing.subclasses, this.subclasses);
      if ([...PYTHON.comparingMethods, "__contains__"].some((name) => thing.fields?.get(name)?.isWritten))
        escapes.escape(this.operators.compared, { ...exit, step: Steps.callback });
    } else if (thing instanceof Bound || thing instanceof Callable) callUnseen(place);
    else if (thing instanceof Native && exit.step !== Steps.blind && exit.step !== Steps.export)
      this.natives.whereHeld(thing, place, callUnseen);
  }

  /**
   * A method that keeps `self.name` as a value leaves its own class's `name` undecided, though every instance may
   * override it. That is more cautious than the flow requires, and agrees with call graphs that go by the class.
   */
  private keepOwnVersion({ object, key, line }: NodeOf<"get">, { routine }: Frame): void {
    if (object.op !== "variable" || object.variable !== routine.parameters[0]?.variable || !routine.name.includes("."))
      return;
    const named = this.functionsByName.getOrInsertComputed(
      routine.module,
      ({ functions }) => new Map(functions.map((each) => [each.name, each])),
    );
    const own = named.get(routine.name.replace(/[^.]*$/, () => textOf(key) as string));
    if (!own || this.graph.strengthOf(own) !== undefined) return;
    const site = { routine, line };
    this.graph.minorBlind({ code: "overridden-method", site, what: "keeps a method that a subclass overrides" }, () =>
      this.graph.reach(own, Steps.blind, site),
    );
  }

  private global(name: string, module: ModuleObject, place: Place): Cell | undefined {
    const { cells, attributes, natives } = this;
    const own = module.namespaces ? this.containers.entry(module.namespaces, name, place) : undefined;
    if (name === "__name__" || name === "__package__")
      return cells.union(own, this.imports.attributeOf(module, name), this.heap.field(module, name).cell);
    if (PYTHON.moduleAttributes.has(name)) return cells.union(own, attributes.of(module, name, place));
    return cells.union(
      own,
      PYTHON.builtins.has(name) ? this.heap.field(module, name).cell : attributes.own(module, name),
      attributes.read(module.starred, name, place),
      attributes.own(natives.builtins, name),
    );
  }

  private literal({ kind, members }: NodeOf<"object">, frame: Frame, place: Place): Cell {
    const { containers, heap } = this;
    const container = containers.create(kind);
    let isPlaced = kind === "tuple";
    members.forEach((member, at) => {
      const key = member.key && this.evaluate(member.key, frame);
      const value = this.evaluate(member.value, frame);
      isPlaced &&= !member.spread;
      if (kind === "set") this.operators.hash(value, place);
      if (member.key) containers.put(container, key, value, place);
      else if (kind === "dict") containers.include(container, value, place);
      else
        heap.store(
          container,
          isPlaced ? String(at) : ELEMENT,
          member.spread ? containers.iterate(value, place) : value,
        );
    });
    return this.cells.only(container);
  }

  private call(node: NodeOf<"call">, frame: Frame, place: Place): Cell {
    const { callee } = node;
    const name = callee.op === "get" ? fixedText(this.evaluate(callee.key, frame)) : undefined;
    const target = this.compute(callee.op === "get" ? callee.object : callee, frame);
    const given = this.argumentsOf(node.arguments, frame, place);
    const call = this.newCall(place.site, frame.depth);
    if (name === undefined) this.cells.each(target, (value) => this.calls.invoke(value, call, given));
    else this.attributes.callMethod(target, name, call, given);
    this.expectTarget(call, () => {
      // A coroutine stands for its result, which driving it by hand gives away.
      if (name === "send" || name === "__await__") this.escape(target, place);
      this.calls.unseen(call, given);
    });
    return call.result;
  }
}

const placeIn = ({ routine, depth }: Frame, line: number): Place => ({ site: { routine, line }, depth });

/** The name under which a node takes something as a value. An import takes nothing, unless it renames. */
function nameHeldBy(node: Node): string | undefined {
  if (node.op === "variable") return node.variable.name;
  if (node.op === "global") return node.name;
  if (node.op === "get") return node.object.op === "import" ? undefined : textOf(node.key);
  const name = node.op === "assign" && node.value.op === "get" ? textOf(node.value.key) : undefined;
  return node.op === "assign" && name !== node.variable.name ? name : undefined;
}

function isMainTest(test: Node): boolean {
  if (test.op !== "primitive" || test.name !== "==") return false;
  const { operands } = test;
  return (
    operands.some((each) => each.op === "global" && each.name === "__name__") &&
    operands.some((each) => textOf(each) === "__main__")
  );
}
