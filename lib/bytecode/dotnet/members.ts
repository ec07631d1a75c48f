/** Types and methods, read from their assembly when first asked. Those of the framework or of what is missing have row 0. */
import type { Method, Type } from "../front-end.ts";
import type { Assembly } from "./assembly.ts";
import { Table, tokenOf } from "./metadata.ts";
import { type Shape, type Signature, substitute } from "./signatures.ts";

/** No real hierarchy comes near this, and a damaged one may be a loop. */
const MAX_ANCESTORS = 2000;
const MAX_TEXT = 100_000;

/** A base class or an interface, with its type arguments in the terms of the type that has it. */
export interface Ancestor {
  type: Class;
  parts: readonly string[];
}

export class Class implements Type {
  readonly kind = "type";
  outer: Class | undefined;
  readonly nested: Class[] = [];
  private ownMethods: Routine[] | undefined;
  private byName: Map<string, Routine[]> | undefined;
  private lineage: Ancestor[] | undefined;

  constructor(
    readonly container: Assembly,
    readonly row: number,
    public name: string,
    readonly flags = 0,
  ) {}

  get isOutside(): boolean {
    return this.row === 0;
  }

  get isInterface(): boolean {
    return (this.flags & 0x20) !== 0;
  }

  get isAbstract(): boolean {
    return (this.flags & 0x80) !== 0;
  }

  get isSealed(): boolean {
    return (this.flags & 0x100) !== 0;
  }

  /** Its fields are laid out for native code. */
  get hasLayout(): boolean {
    return (this.flags & 0x18) !== 0;
  }

  /** It is a COM type, which native code may call. */
  get isImported(): boolean {
    return (this.flags & 0x1000) !== 0;
  }

  /** Another assembly can name it. */
  get isVisible(): boolean {
    return [1, 2, 4, 7].includes(this.flags & 7) && (this.outer?.isVisible ?? true);
  }

  get isValueType(): boolean {
    return /^System\.(ValueType|Enum)$/.test(this.base?.text ?? "");
  }

  get base(): Shape | undefined {
    const token = this.isOutside ? 0 : this.container.metadata.token(Table.TypeDef, this.row, 3);
    return token === 0 ? undefined : this.container.shape(token);
  }

  /** Its base class and the interfaces that it lists. */
  get parents(): Shape[] {
    const { container, base } = this;
    const rows = this.isOutside ? [] : container.owned(Table.InterfaceImpl, this.row);
    const interfaces = rows.map((row) => container.shape(container.metadata.token(Table.InterfaceImpl, row, 1)));
    return base ? [base, ...interfaces] : interfaces;
  }

  /** Itself, and then all that it derives from or implements, as far as that can be read. */
  get ancestors(): readonly Ancestor[] {
    if (this.lineage) return this.lineage;
    const found = new Map<string, Ancestor>([["", { type: this, parts: [] }]]);
    for (const { type, parts } of found.values())
      for (const parent of type.parents) {
        const key = `${parent.type?.container.name} ${substitute(parent.text, parts)}`;
        if (parent.type === this || found.size > MAX_ANCESTORS || key.length > MAX_TEXT)
          throw this.container.metadata.file.damaged(`${this.name} derives from itself`);
        if (parent.type && !found.has(key))
          found.set(key, { type: parent.type, parts: parent.parts.map(({ text }) => substitute(text, parts)) });
      }
    this.lineage = [...found.values()];
    return this.lineage;
  }

  get methods(): readonly Routine[] {
    if (this.isOutside) return [];
    const { container } = this;
    this.ownMethods ??= container.metadata.run(Table.TypeDef, this.row, 5, Table.MethodDef).map((row) => {
      const { metadata } = container;
      return new Routine(this, row, metadata.string(Table.MethodDef, row, 3), metadata.cell(Table.MethodDef, row, 2));
    });
    return this.ownMethods;
  }

  get fields(): Shape[] {
    const { container } = this;
    const rows = this.isOutside ? [] : container.metadata.run(Table.TypeDef, this.row, 4, Table.Field);
    return rows.map((row) => container.reader(Table.Field, row, 2).field());
  }

  /** The methods that say which they override. */
  get overrides(): { body: Routine; declaration: Routine }[] {
    const { container } = this;
    return (this.isOutside ? [] : container.owned(Table.MethodImpl, this.row)).flatMap((row) => {
      const at = (column: number) => container.callee(container.metadata.token(Table.MethodImpl, row, column)).methods;
      return at(1).flatMap((body) => at(2).map((declaration) => ({ body, declaration })));
    });
  }

  get typeParameters(): string[] {
    return this.isOutside ? [] : this.container.typeParameters(tokenOf(Table.TypeDef, this.row));
  }

  /** The same type in the other builds of its assembly, such as those for other systems. */
  get twins(): Class[] {
    return this.container.twins.flatMap((each) => each.classNamed(this.name) ?? []);
  }

  named(name: string): readonly Routine[] {
    this.byName ??= Map.groupBy(this.methods, (method) => method.name);
    return this.byName.get(name) ?? [];
  }
}

export class Routine implements Method {
  readonly kind = "method";

  constructor(
    readonly type: Class,
    readonly row: number,
    readonly name: string,
    readonly flags: number,
    private known?: Signature,
  ) {}

  get address(): number {
    return this.row === 0 ? 0 : tokenOf(Table.MethodDef, this.row);
  }

  get signature(): Signature {
    this.known ??= this.type.container.reader(Table.MethodDef, this.row, 4).method();
    return this.known;
  }

  get parameters(): string[] {
    const spell = (whole: string, marks: string, index: string): string => {
      const own = (): string[] => (this.row === 0 ? [] : this.type.container.typeParameters(this.address));
      return (marks === "!" ? this.type.typeParameters : own())[Number(index)] ?? whole;
    };
    return this.signature.parameters.map(({ text }) => text.replace(/(!!?)(\d+)/g, spell).replace(/`\d+/g, ""));
  }

  /** The name of its property or event. */
  get accesses(): string | undefined {
    return this.type.container.accessed(this.row);
  }

  /** Its parameters' types and its result's. */
  get shapes(): Shape[] {
    return [...this.signature.parameters, this.signature.returns];
  }

  get isPublic(): boolean {
    return (this.flags & 7) === 6;
  }

  /** Public or protected. */
  get isVisible(): boolean {
    return (this.flags & 7) >= 4;
  }

  get isStatic(): boolean {
    return (this.flags & 0x10) !== 0;
  }

  get isFinal(): boolean {
    return (this.flags & 0x20) !== 0;
  }

  get isVirtual(): boolean {
    return (this.flags & 0x40) !== 0;
  }

  get isNewSlot(): boolean {
    return (this.flags & 0x100) !== 0;
  }

  get isAbstract(): boolean {
    return (this.flags & 0x400) !== 0;
  }

  get isPlatformInvoke(): boolean {
    return (this.flags & 0x2000) !== 0;
  }

  /** Where its code lies, or 0. */
  get codeAddress(): number {
    return this.row === 0 ? 0 : this.type.container.metadata.cell(Table.MethodDef, this.row, 0);
  }

  /** `runtime` is what the runtime supplies, such as a delegate's `Invoke`. */
  get codeKind(): "il" | "native" | "runtime" {
    const kind = this.type.container.metadata.cell(Table.MethodDef, this.row, 1) & 3;
    return kind === 0 ? "il" : kind === 3 ? "runtime" : "native";
  }
}
