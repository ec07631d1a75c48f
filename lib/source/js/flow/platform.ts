/** The platform's own objects, made as they are asked for. What the program stores in one escapes. */
import { JS_PLATFORM, type ModelName } from "../../../facts/javascript.ts";
import type { Cells } from "../../flow/cells.ts";
import { ANY_TEXT, type Spelling } from "../../flow/keys.ts";
import { type Cell, Thing } from "../../flow/values.ts";
import { Accessor, Container } from "./things.ts";

const FUNCTION_METHODS = new Set(["call", "apply", "bind"]);
const pathTo = (owner: string, name: string): string => (owner === "" ? name : `${owner}.${name}`);

/** Stands for the prototypes of text, numbers, booleans and symbols, which a program may add to. */
export const PRIMITIVES = "Primitive.prototype";

export const isPrimitiveMember = (name: string): boolean =>
  name in String.prototype || name in Number.prototype || name in Symbol.prototype;

export type ContainerKind = "Array" | "Iterator" | "Map" | "Set" | "Promise";

export class Platform {
  private readonly natives = new Map<string, Thing>();
  readonly objects: Cell;
  readonly functions: Cell;
  /** What `process.mainModule` is. */
  anyModule: Cell | undefined;

  constructor(private readonly cells: Cells) {
    this.objects = this.cell("Object.prototype");
    this.functions = this.cell("Function.prototype");
  }

  native(given: string): Thing {
    const path = JS_PLATFORM.aliases.get(given) ?? given;
    let thing = this.natives.get(path);
    if (!thing) {
      thing = new Thing();
      thing.native = path;
      this.natives.set(path, thing);
      if (path !== "Object.prototype") thing.origin = this.cell("Object.prototype");
    }
    return thing;
  }

  cell(path: string): Cell {
    return this.cells.only(this.native(path));
  }

  /** A built-in module. */
  module(specifier: string): Cell {
    const path = `node:${specifier.replace(/^node:/, "")}`;
    return JS_PLATFORM.members.get("")?.has(path) ? this.cell(path) : this.cells.unknown;
  }

  container(kind: ContainerKind): Container {
    const thing = new Container(this.native(`${kind}.prototype`));
    thing.origin = this.cells.only(thing.prototype);
    return thing;
  }

  object(): Thing {
    const thing = new Thing();
    thing.origin = this.objects;
    return thing;
  }

  modelOf({ native }: Thing): ModelName | undefined {
    return native === undefined ? undefined : JS_PLATFORM.models.get(native);
  }

  has({ native = "" }: Thing, name: string): boolean {
    return JS_PLATFORM.members.get(native)?.has(name) ?? false;
  }

  isClosed({ native = "" }: Thing): boolean {
    return JS_PLATFORM.closed.has(native);
  }

  /** Whether it could have a method that neither the program nor the facts give it. */
  mayHaveMore(thing: Thing): boolean {
    return thing instanceof Container || thing.closure !== undefined || thing.origin !== this.objects;
  }

  field(thing: Thing, name: string): Cell | undefined {
    const owner = thing.native as string;
    const path = pathTo(owner, name);
    if (path === "process.mainModule") return this.anyModule;
    if (owner === "Symbol" && JS_PLATFORM.symbols.has(name)) return this.cells.text(`@@${name}`);
    if (owner === PRIMITIVES) return isPrimitiveMember(name) ? this.cells.unknown : undefined;
    if (name !== "*" && this.has(thing, name)) return this.member(path);
    if (this.isClosed(thing)) return name === "constructor" ? this.cell(owner.replace(/\.prototype$/, "")) : undefined;
    if (FUNCTION_METHODS.has(name) && this.modelOf(thing)) return this.cell(`Function.prototype.${name}`);
    if (this.has(this.native("Object.prototype"), name)) return undefined;
    return this.has(thing, "*") && name !== "prototype" && name !== "Console"
      ? this.cell(`${owner}.*`)
      : this.cells.unknown;
  }

  /** Enumerating a prototype finds nothing. Any other built-in may have more members than are known. */
  names(thing: Thing, hidden: boolean): Spelling[] {
    if (thing.native === "") return [ANY_TEXT];
    const known = [...(JS_PLATFORM.members.get(thing.native as string) ?? [])].filter((name) => name !== "*");
    if (!this.isClosed(thing)) return [...known, ANY_TEXT];
    return hidden || thing.native?.startsWith("node:") ? known : [];
  }

  /** Reading an object's internal state is a call, which lays that object open. */
  private member(path: string): Cell {
    const model = JS_PLATFORM.models.get(path);
    if (model !== "internal") return model === "data" ? this.cells.unknown : this.cell(path);
    const accessor = new Accessor();
    this.cells.flow(this.cell(path), accessor.getter);
    return this.cells.only(accessor);
  }
}
