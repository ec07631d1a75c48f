/**
 * What a package-level name stands for in a file. Files for different builds may each declare it, so there may be
 * several.
 */
import { GO_FACTS } from "../../../facts/go.ts";
import type { Imported, Package, Program } from "../read/program.ts";
import { type Declaration, type GoRoutine, isExported, type TypeDeclaration, type Unit } from "../read/unit.ts";
import { keyOf, type Type, UNKNOWN } from "./types.ts";

export interface PackageScope {
  declarations: Map<string, Declaration[]>;
  /** By the name of the receiver's type, then by key. */
  methods: Map<string, Map<string, GoRoutine[]>>;
  /** One of its files did not parse, so it may declare more. */
  isPartial: boolean;
}

interface FileScope {
  own: PackageScope | undefined;
  imports: Map<string, Imported>;
  dotted: Imported[];
}

const NO_METHODS: ReadonlyMap<string, GoRoutine[]> = new Map();

/** The type, or the type of the value, that the standard library exports by a name. */
export const standardType = (path: string, name: string): Type =>
  GO_FACTS.packages[path]?.generics.includes(name) ? UNKNOWN : { kind: "foreign", from: path, name };

export class Names {
  private readonly packages = new Map<Package, PackageScope>();
  private readonly files = new Map<Unit, FileScope>();

  constructor(readonly program: Program) {}

  scopeOf(owner: Package): PackageScope {
    return this.packages.getOrInsertComputed(owner, () => {
      const units = this.program.unitsOf(owner);
      const isPartial = units.some(({ module }) => module.fault !== undefined);
      const scope: PackageScope = { declarations: new Map(), methods: new Map(), isPartial };
      for (const each of units.flatMap((unit) => unit.declarations))
        scope.declarations.getOrInsert(each.name, []).push(each);
      for (const unit of units) {
        for (const { receiver, name, routine } of unit.methods)
          for (const type of aliased(receiver, scope))
            scope.methods.getOrInsert(type, new Map()).getOrInsert(keyOf(name, unit), []).push(routine);
      }
      return scope;
    });
  }

  /** The package that a file imports under a name. */
  importNamed(name: string, unit: Unit): Imported | undefined {
    return this.fileScope(unit).imports.get(name);
  }

  declared(name: string, unit: Unit): Declaration[] {
    const { own, dotted } = this.fileScope(unit);
    const found = own?.declarations.get(name) ?? [];
    return dotted.length > 0 && isExported(name)
      ? [...found, ...dotted.flatMap((each) => this.exported(each, name))]
      : found;
  }

  exported({ packages }: Imported, name: string): Declaration[] {
    return packages.flatMap((each) => this.scopeOf(each).declarations.get(name) ?? []);
  }

  /** The standard packages whose names a file uses bare. */
  dottedStandard(unit: Unit): string[] {
    return this.fileScope(unit).dotted.flatMap(({ isStandard, path }) => (isStandard ? [path] : []));
  }

  methodsOf({ name, unit, isLocal }: TypeDeclaration): ReadonlyMap<string, GoRoutine[]> {
    return (isLocal ? undefined : this.fileScope(unit).own?.methods.get(name)) ?? NO_METHODS;
  }

  isPartial(unit: Unit): boolean {
    return this.fileScope(unit).own?.isPartial ?? false;
  }

  private fileScope(unit: Unit): FileScope {
    return this.files.getOrInsertComputed(unit, () => {
      const file = this.program.fileOf(unit.module);
      const scope: FileScope = { own: file && this.scopeOf(file.package), imports: new Map(), dotted: [] };
      for (const { path, alias } of file?.header.imports ?? []) {
        const imported = this.program.imported(path, file?.package as Package);
        const names = imported.isStandard
          ? path
              .replace(/\/v\d+$/, "")
              .split("/")
              .slice(-1)
          : imported.packages.map(({ name }) => name);
        if (alias === ".") scope.dotted.push(imported);
        else if (alias !== "_") for (const name of alias ? [alias] : names) scope.imports.set(name, imported);
      }
      return scope;
    });
  }
}

/** A receiver may be named by an alias. */
function aliased(receiver: string, { declarations }: PackageScope): Set<string> {
  const names = new Set([receiver]);
  for (const name of names) {
    for (const each of declarations.get(name) ?? []) {
      if (each.kind !== "type" || !each.isAlias) continue;
      const target = each.type.op === "primitive" && each.type.name === "*" ? each.type.operands[0] : each.type;
      if (target?.op === "global") names.add(target.name);
    }
  }
  return names;
}
