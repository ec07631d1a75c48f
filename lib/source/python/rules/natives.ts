/**
 * The standard library, which is a declared boundary. What the fact pack gives no model is `platform`: it is handed its
 * arguments, may call them, and may give back anything. Text from outside the program is `input`, which is the same but
 * traceable.
 */
import { PYTHON } from "../../../facts/python.ts";
import { fits, type Pattern } from "../../flow/keys.ts";
import { Cell, UNKNOWN, type Value } from "../../flow/values.ts";
import { BUILT_IN_MODELS, type Model } from "./builtins.ts";
import { LOADING_MODELS } from "./loaders.ts";
import type { PythonMachine } from "./machine.ts";
import { type Arguments, Native, type Place, type PythonCall } from "./objects.ts";
import { WRAPPING_MODELS } from "./wrappers.ts";

const MODELS: Record<string, Model> = { ...BUILT_IN_MODELS, ...WRAPPING_MODELS, ...LOADING_MODELS };

const LOADING = [...PYTHON.models].flatMap(([name, model]) => (model in LOADING_MODELS ? [name] : []));
const LOADER_NAMES = new Set(LOADING.flatMap((name) => name.split(".")));
/** The loading functions of each module. */
const LOADERS = new Map<string, string[]>();
for (const name of LOADING) LOADERS.getOrInsert(name.replace(/\.[^.]*$/, ""), []).push(name.replace(/.*\./, ""));

export class Natives {
  private readonly holders = new Map<Native, { places: Place[]; action?: (place: Place) => void }>();
  private readonly known = new Map<string, Native>();
  /** By name, the loading functions of the modules that have escaped. */
  private readonly strays = new Map<string, Cell>();
  readonly platform = new Native("<platform>", undefined);
  readonly input = new Native("<input>", "input");
  readonly slice = new Native("<slice>", undefined);
  readonly builtins = this.named("builtins");
  readonly object = this.named("builtins.object");
  readonly type = this.named("builtins.type");

  constructor(private readonly m: PythonMachine) {}

  /** By its dotted name. */
  named(written: string): Native {
    const name = PYTHON.aliases.get(written) ?? written;
    const model =
      PYTHON.models.get(name) ??
      (PYTHON.parents.has(name) ? undefined : PYTHON.models.get(name.replace(/[^.]*$/, "*")));
    if (model === "input") return this.input;
    if (!model && !PYTHON.parents.has(name)) return this.platform;
    return this.known.getOrInsertComputed(name, () => new Native(name, model));
  }

  member(owner: Native, name: string): Cell | undefined {
    const { cells, imports } = this.m;
    if (owner === this.input || owner === this.platform) return cells.only(owner);
    if (name === "__dict__" && this.offersLoader(owner)) return cells.only(this.m.reflection.viewOf(owner));
    if (owner === this.builtins && !PYTHON.builtins.has(name)) return undefined;
    if (owner === this.object || owner === this.type) return cells.only(this.methodOfObject(name) ?? this.platform);
    const member = this.named(`${owner.native}.${name}`);
    return cells.only(member.model === "modules" ? imports.registry : member);
  }

  /** A member whose name is computed. Among the built-in functions are those that evaluate and import. */
  anyMember(owner: Value, pattern: Pattern, place: Place, result: Cell): void {
    const { cells, attributes, loader, libraries } = this.m;
    cells.add(result, UNKNOWN);
    if (!(owner instanceof Native) || loader.isTrusted(place)) return;
    for (const [name, model] of PYTHON.models) {
      const last = name.slice(name.lastIndexOf(".") + 1);
      if (!(model in LOADING_MODELS) || name !== `${owner.native}.${last}` || !fits(pattern, last)) continue;
      loader.unlessLimited(libraries.limitAt(place.site, "evaluates"), () => {
        const member = attributes.of(owner, last, place);
        this.hold(last, member, place);
        cells.flow(member, result);
      });
    }
  }

  /** Notes that live code takes what it finds under this name as a value, and does not just call it. */
  hold(name: string, cell: Cell | undefined, place: Place): void {
    if (!LOADER_NAMES.has(name)) return;
    this.m.cells.each(cell, (value) => {
      if (!(value instanceof Native) || !(this.loads(value) || this.offersLoader(value))) return;
      const { places, action } = this.holders.getOrInsert(value, { places: [] });
      if (places.some(({ site }) => site.routine === place.site.routine)) return;
      places.push(place);
      action?.(place);
    });
  }

  /**
   * A function that loads code has escaped, and is called for each place that holds it; a module of them is
   * found again by their names. One that is only imported and
   * called leaves with its module, from which nobody else is taken to fetch it. No module has to import a built-in one.
   */
  whereHeld(native: Native, exit: Place, call: (place: Place) => void): void {
    const action = (place: Place): void => {
      if (this.loads(native)) return void call(place);
      for (const name of LOADERS.get(native.native as string) ?? [])
        this.m.cells.add(this.strayLoaders(name) as Cell, this.named(`${native.native}.${name}`));
    };
    const holders = this.holders.getOrInsert(native, { places: [] });
    holders.action = action;
    const isBuiltIn = native.native?.startsWith("builtins.") && holders.places.length === 0;
    for (const place of isBuiltIn ? [exit] : [...holders.places]) action(place);
  }

  /** What a module offers under a name, apart from a loading function that it has merely imported under its own. */
  withoutImportedLoaders(name: string, member: Cell | undefined): Cell | undefined {
    if (!LOADER_NAMES.has(name)) return member;
    const { cells } = this.m;
    const rest = new Cell();
    cells.each(member, (value) => {
      const isImported = value instanceof Native && this.loads(value) && value.native?.endsWith(`.${name}`);
      cells.add(rest, isImported ? UNKNOWN : value);
    });
    return rest;
  }

  /** What an attribute of something unknown may be, where some loading function has that name. */
  strayLoaders(name: string): Cell | undefined {
    if (!LOADER_NAMES.has(name)) return undefined;
    return this.strays.getOrInsertComputed(name, () => {
      const cell = new Cell();
      this.m.cells.add(cell, UNKNOWN);
      return cell;
    });
  }

  private offersLoader({ native }: Native): boolean {
    return LOADERS.has(native as string);
  }

  /** `__builtins__` is the module in `__main__`, and its namespace elsewhere. */
  builtinsOfModule(): Cell | undefined {
    const { cells, reflection } = this.m;
    return cells.union(cells.only(this.builtins), cells.only(reflection.viewOf(this.builtins)));
  }

  methodOfObject(name: string): Native | undefined {
    return PYTHON.models.has(`builtins.object.${name}`) ? this.named(`builtins.object.${name}`) : undefined;
  }

  isType({ model }: Native): boolean {
    return model === "type";
  }

  /** Whether it gives a subclass no method that could call the subclass's own. */
  isBare({ model }: Native): boolean {
    return model === "type" || model === "bare";
  }

  /** Whether a subscript of it is a type again. */
  isGeneric({ model, native }: Native): boolean {
    return model === "generic" || model === "bare" || model === "type" || PYTHON.generics.has(native as string);
  }

  /** Whether it does more with its arguments than unseen code could. */
  loads({ model }: Native): boolean {
    return model !== undefined && model in LOADING_MODELS;
  }

  call(native: Native, call: PythonCall, given: Arguments): void {
    const { m } = this;
    const model = native.model === undefined ? undefined : MODELS[native.model];
    const argument = (at: number | undefined, name?: string): Cell | undefined =>
      m.calls.argument(given, at, name, call);
    const give = (cell: Cell | undefined): void => m.cells.flow(cell, call.result);
    if (!model) return void m.calls.unseen(call, given, native === this.input ? native : UNKNOWN);
    const run = (): void => model({ m, call, given, argument, give, name: native.native as string });
    const trigger = this.loads(native) && PYTHON.shims.get(m.imports.objectOf(call.site.routine.module).location.name);
    if (trigger) m.imports.whenImported(trigger, run);
    else run();
  }
}
