/**
 * An assembly, and what its tokens refer to. Assemblies are found by simple name, whatever their version.
 * One of the framework, or one that is missing or damaged, has no metadata, and its types are only names.
 */
import type { Reason } from "../../trace/vocabulary.ts";
import type { Container, Package } from "../front-end.ts";
import { Class, Routine } from "./members.ts";
import { type Metadata, rowOf, Table, tableOf } from "./metadata.ts";
import { type Shape, type Signature, SignatureReader, shapeOf, substitute } from "./signatures.ts";

const MAX_DEPTH = 64;
const FIELD_SIGNATURE = 6;

export interface Origin {
  name: string;
  path?: string | undefined;
  packages?: readonly Package[] | undefined;
  metadata?: Metadata | undefined;
  /** Why it was not read. Without this and without metadata, it is part of the framework. */
  problem?: Reason | undefined;
}

/** What a method token refers to. */
export interface Callee {
  /** Several if the assembly has several builds. None for the methods of an array. */
  methods: readonly Routine[];
  owner: Shape;
  typeArguments: readonly Shape[];
  signature: Signature;
}

const qualified = (space: string, name: string): string => (space === "" ? name : `${space}.${name}`);

export class Assembly implements Container {
  readonly kind = "container";
  readonly name: string;
  readonly path: string | undefined;
  readonly packages: readonly Package[];
  readonly problem: Reason | undefined;
  /** Its simple name. */
  readonly identity: string;
  readonly classes: Class[] = [];
  /** The others of that name. Which one the runtime takes depends on the machine. */
  twins: Assembly[] = [];
  private readonly read: Metadata | undefined;
  private readonly byName = new Map<string, Class>();
  private readonly unknown = new Map<string, Class>();
  private readonly foreign = new Map<string, Routine>();
  private readonly shapes = new Map<number, Shape>();
  private readonly callees = new Map<number, Callee>();
  private readonly groups = new Map<number, Map<number, number[]>>();
  private forwards: Map<string, number> | undefined;
  private depth = 0;

  constructor(
    { name, path, packages = [], metadata, problem }: Origin,
    private readonly find: (identity: string) => Assembly,
  ) {
    [this.name, this.path, this.packages, this.read, this.problem] = [name, path, packages, metadata, problem];
    const isNamed = metadata && metadata.count(Table.Assembly) > 0;
    this.identity = isNamed ? metadata.string(Table.Assembly, 1, 7) : name.replace(/^.*\/|\.(dll|exe)$/gi, "");
    if (metadata) this.readClasses(metadata);
  }

  get isRead(): boolean {
    return this.read !== undefined;
  }

  get metadata(): Metadata {
    if (!this.read) throw new Error(`${this.name} has no metadata`);
    return this.read;
  }

  get references(): Assembly[] {
    return this.read?.rows(Table.AssemblyRef).map((row) => this.referenced(row)) ?? [];
  }

  classNamed(name: string): Class | undefined {
    return this.byName.get(name);
  }

  /** Follows forwarders. A type that is not there is outside. */
  resolve(name: string, hops = 0): Class {
    const builds = [this, ...this.twins];
    const own = builds.map((each) => each.byName.get(name)).find(Boolean);
    if (own) return own;
    const next = builds.map((each) => each.forwarded(name)).find(Boolean);
    if (next && hops < MAX_DEPTH) return next.resolve(name, hops + 1);
    return this.unknown.getOrInsertComputed(name, () => new Class(this, 0, name));
  }

  /** Where it says that the type has moved. */
  forwarded(name: string): Assembly | undefined {
    const { read } = this;
    this.forwards ??= new Map(
      read?.rows(Table.ExportedType).map((row) => {
        const [simple, space] = [read.string(Table.ExportedType, row, 2), read.string(Table.ExportedType, row, 3)];
        return [qualified(space, simple), read.token(Table.ExportedType, row, 4)];
      }),
    );
    const token = this.forwards.get(name.replace(/\+.*/s, "")) ?? 0;
    return tableOf(token) === Table.AssemblyRef ? this.referenced(rowOf(token)) : undefined;
  }

  /** The rows of a table whose first column names their type. */
  owned(table: number, type: number): readonly number[] {
    return this.grouped(table, (row) => this.metadata.cell(table, row, 0)).get(type) ?? [];
  }

  typeParameters(owner: number): string[] {
    const rows = this.grouped(Table.GenericParam, (row) => this.metadata.token(Table.GenericParam, row, 2)).get(owner);
    return rows?.map((row) => this.metadata.string(Table.GenericParam, row, 3)) ?? [];
  }

  /** The types that constrain the parameters of a generic type or method. */
  constraints(owner: number): Shape[] {
    const { metadata } = this;
    const table = Table.GenericParamConstraint;
    const ownerOf = (row: number): number => metadata.token(Table.GenericParam, metadata.cell(table, row, 0), 2);
    return (
      this.grouped(table, ownerOf)
        .get(owner)
        ?.map((row) => this.shape(metadata.token(table, row, 1))) ?? []
    );
  }

  /** The name of the property or event that the method is an accessor of. */
  accessed(method: number): string | undefined {
    const { metadata } = this;
    const table = Table.MethodSemantics;
    const [row] = this.grouped(table, (each) => metadata.cell(table, each, 1)).get(method) ?? [];
    const token = row === undefined ? 0 : metadata.token(table, row, 2);
    return token === 0 ? undefined : metadata.string(tableOf(token), rowOf(token), 1);
  }

  reader(table: number, row: number, column: number): SignatureReader {
    return new SignatureReader(this.metadata.blob(table, row, column), (token) => this.shape(token));
  }

  /** Of a type token. */
  shape(token: number): Shape {
    return this.shapes.get(token) ?? this.nested(this.shapes, token, () => this.readShape(token));
  }

  callee(token: number): Callee {
    return this.callees.get(token) ?? this.nested(this.callees, token, () => this.readCallee(token));
  }

  /** Undefined if the token is no field's. A reference does not say whether its field is static. */
  field(token: number): { owner: Shape; mayBeStatic: boolean } | undefined {
    const { metadata } = this;
    const [table, row] = [tableOf(token), rowOf(token)];
    if (table === Table.Field)
      return { owner: shapeOf(this.ownerOf(4, row)), mayBeStatic: (metadata.cell(table, row, 0) & 0x10) !== 0 };
    if (table !== Table.MemberRef || metadata.blob(table, row, 2).byte() !== FIELD_SIGNATURE) return undefined;
    return { owner: this.shape(metadata.token(table, row, 0)), mayBeStatic: true };
  }

  method(row: number): Routine {
    const { methods } = this.ownerOf(5, row);
    const method = methods[row - (methods[0]?.row ?? 0)];
    if (!method) throw this.metadata.file.damaged(`no type has method ${row}`);
    return method;
  }

  classAt(row: number): Class {
    const type = this.classes[row - 1];
    if (!type) throw this.metadata.file.damaged(`it has no type ${row}`);
    return type;
  }

  /** The last row whose run, which starts in that column, starts no later than `member`. */
  runHolding(table: number, column: number, member: number): number {
    let [low, high] = [1, this.metadata.count(table)];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (this.metadata.cell(table, middle, column) <= member) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  private ownerOf(column: number, member: number): Class {
    return this.classAt(this.runHolding(Table.TypeDef, column, member));
  }

  private referenced(row: number): Assembly {
    return this.find(this.metadata.string(Table.AssemblyRef, row, 6));
  }

  private grouped(table: number, keyOf: (row: number) => number): Map<number, number[]> {
    return this.groups.getOrInsertComputed(table, () => Map.groupBy(this.metadata.rows(table), keyOf));
  }

  private nested<Value>(cache: Map<number, Value>, token: number, make: () => Value): Value {
    try {
      if (++this.depth > MAX_DEPTH) throw this.metadata.file.damaged(`token 0x${token.toString(16)} refers to itself`);
      return cache.getOrInsert(token, make());
    } finally {
      this.depth--;
    }
  }

  private readClasses(metadata: Metadata): void {
    const { TypeDef, NestedClass } = Table;
    if (metadata.count(TypeDef) === 0) throw metadata.file.damaged("it lacks even the type of its module");
    for (const row of metadata.rows(TypeDef)) {
      const name = qualified(metadata.string(TypeDef, row, 2), metadata.string(TypeDef, row, 1));
      this.classes.push(new Class(this, row, name, metadata.cell(TypeDef, row, 0)));
    }
    for (const row of metadata.rows(NestedClass)) {
      const inner = this.classAt(metadata.cell(NestedClass, row, 0));
      inner.outer = this.classAt(metadata.cell(NestedClass, row, 1));
      inner.outer.nested.push(inner);
    }
    const fullName = (type: Class, depth: number): string => {
      if (depth > MAX_DEPTH) throw metadata.file.damaged(`${type.name} is nested in itself`);
      return type.outer ? `${fullName(type.outer, depth + 1)}+${type.name}` : type.name;
    };
    const names = this.classes.map((type) => fullName(type, 0));
    for (const [index, type] of this.classes.entries()) {
      type.name = names[index]!;
      this.byName.set(type.name, type);
    }
  }

  private readShape(token: number): Shape {
    const { metadata } = this;
    const [table, row] = [tableOf(token), rowOf(token)];
    if (table === Table.TypeDef) return shapeOf(this.classAt(row));
    if (table === Table.TypeSpec) return this.reader(table, row, 0).shape();
    if (table === Table.ModuleRef) return shapeOf(this.find(metadata.string(table, row, 0)).resolve("<Module>"));
    if (table !== Table.TypeRef) throw metadata.file.damaged(`token 0x${token.toString(16)} is not a type's`);
    const name = qualified(metadata.string(table, row, 2), metadata.string(table, row, 1));
    const scope = metadata.token(table, row, 0);
    if (tableOf(scope) === Table.AssemblyRef) {
      const asked = this.referenced(rowOf(scope));
      const type = asked.resolve(name);
      return type.container === asked ? shapeOf(type) : { ...shapeOf(type), via: asked };
    }
    const outer = tableOf(scope) === Table.Module ? undefined : this.shape(scope);
    const full = outer && tableOf(scope) === Table.TypeRef ? `${outer.text}+${name}` : name;
    return { ...shapeOf((outer?.type?.container ?? this).resolve(full)), via: outer?.via };
  }

  private readCallee(token: number): Callee {
    const { metadata } = this;
    const [table, row] = [tableOf(token), rowOf(token)];
    if (table === Table.MethodSpec)
      return { ...this.callee(metadata.token(table, row, 0)), typeArguments: this.reader(table, row, 1).list() };
    if (table === Table.MethodDef) {
      const method = this.method(row);
      return { methods: [method], owner: shapeOf(method.type), typeArguments: [], signature: method.signature };
    }
    if (table !== Table.MemberRef) throw metadata.file.damaged(`token 0x${token.toString(16)} is not a method's`);
    const [parent, signature] = [metadata.token(table, row, 0), this.reader(table, row, 2).method()];
    if (tableOf(parent) === Table.MethodDef) return { ...this.callee(parent), signature };
    const [owner, name] = [this.shape(parent), metadata.string(table, row, 1)];
    const types = owner.type ? [owner.type, ...owner.type.twins] : [];
    return {
      methods: types.flatMap((type) => this.lookUp(type, name, signature)),
      owner,
      typeArguments: [],
      signature,
    };
  }

  /** Where no signature fits, as with variable arguments or another version, every method of the name counts. */
  private lookUp(start: Class, name: string, signature: Signature): Routine[] {
    const classes = start.ancestors.filter(({ type }) => type === start || !type.isInterface);
    for (const { type, parts } of classes) {
      const texts = (method: Routine): string[] => [method.signature.text, substitute(method.signature.text, parts)];
      const found = type.named(name).filter((method) => texts(method).includes(signature.text));
      if (found.length > 0) return found;
    }
    let outside = start;
    for (let left = classes.length; left > 0 && outside.base?.type; left--) outside = outside.base.type;
    const make = (): Routine => new Routine(outside, 0, name, 0, signature);
    const key = `${outside.name}.${name}${signature.text}`;
    const inherited = outside.isOutside ? [outside.container.foreign.getOrInsertComputed(key, make)] : [];
    return [...classes.flatMap(({ type }) => type.named(name)), ...inherited];
  }
}
