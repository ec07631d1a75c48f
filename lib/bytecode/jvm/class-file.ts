/** A class file's structure (JVMS 4). Code is only located here. Throws `Damage` at whatever does not fit. */

import { Damage } from "../../damage.ts";
import { bufferOf } from "../../reader.ts";
import { ConstantPool } from "./constant-pool.ts";
import { classesIn } from "./descriptors.ts";

export const Access = {
  public: 0x1,
  private: 0x2,
  protected: 0x4,
  static: 0x8,
  final: 0x10,
  bridge: 0x40,
  native: 0x100,
  interface: 0x200,
  abstract: 0x400,
  annotation: 0x2000,
  enum: 0x4000,
} as const;

const MAX_ANNOTATION_DEPTH = 64;
const NOTHING: readonly string[] = [];

export interface Annotated {
  /** The types of those that are visible at run time, on a method's parameters too. */
  annotations: readonly string[];
  /** The classes and strings among their values. */
  mentions: readonly string[];
}

export interface Member extends Annotated {
  access: number;
  name: string;
  descriptor: string;
  /** Where the body of its `Code` or `ConstantValue` attribute starts, or 0. */
  content: number;
  signature: string | undefined;
}

export interface Bootstrap {
  handle: number;
  constants: number[];
}

export const isClassFile = (bytes: Uint8Array): boolean =>
  bytes.length >= 8 && bufferOf(bytes).readUInt32BE(0) === 0xcafebabe && bufferOf(bytes).readUInt16BE(6) >= 45;

export class ClassFile implements Annotated {
  readonly pool: ConstantPool;
  readonly access: number;
  readonly name: string;
  readonly parent: string | undefined;
  readonly interfaces: string[];
  readonly fields: Member[];
  readonly methods: Member[];
  readonly bootstraps: Bootstrap[] = [];
  /** A module's `provides` clauses: the service, then its providers. */
  readonly provides: string[][] = [];
  annotations = NOTHING;
  mentions = NOTHING;
  sourceFile: string | undefined;
  sourceMap: string | undefined;
  /** It, or one of its members, has annotations or a default value. */
  isAnnotated = false;
  private signature = "";
  /** The classes that are nested in it, and those that may extend it if it is sealed. */
  private readonly related: string[] = [];
  /** What its methods declare that they throw. */
  private readonly thrown: string[] = [];
  private at: number;

  constructor(bytes: Uint8Array) {
    if (!isClassFile(bytes)) throw new Damage("it does not start as a class file does");
    const pool = new ConstantPool(bufferOf(bytes));
    this.pool = pool;
    this.at = pool.end;
    this.access = this.next();
    this.name = pool.className(this.next());
    const parent = this.next();
    this.parent = parent === 0 ? undefined : pool.className(parent);
    this.interfaces = this.list(() => pool.className(this.next()));
    this.fields = this.list(() => this.member());
    this.methods = this.list(() => this.member());
    this.attributes(this, (name) => {
      if (name === "SourceFile") this.sourceFile = pool.text(this.next());
      else if (name === "Signature") this.signature = pool.text(this.next());
      else if (name === "PermittedSubclasses") this.list(() => this.related.push(pool.className(this.next())));
      else if (name === "InnerClasses") this.list(() => this.innerClass());
      else if (name === "SourceDebugExtension")
        this.sourceMap = pool.bytes.toString("utf8", this.at, this.at + pool.u4(this.at - 4));
      else if (name === "Module") this.module();
      else if (name === "BootstrapMethods")
        this.list(() => this.bootstraps.push({ handle: this.next(), constants: this.list(() => this.next()) }));
    });
    if (this.at !== bytes.length) throw new Damage(this.at > bytes.length ? "it is cut short" : "it goes on too long");
    for (const { access, content } of this.methods)
      if (content === 0 && !(access & (Access.abstract | Access.native))) throw new Damage("a method has no code");
  }

  /** The source line of an offset in a method's code, or 0. */
  lineAt(member: Member, offset: number): number {
    let start = -1;
    let line = 0;
    this.eachLine(member, (from, number) => {
      if (from > offset || from <= start) return;
      start = from;
      line = number;
    });
    return line;
  }

  /** Damage here costs only the lines. */
  eachLine({ content }: Member, visit: (offset: number, line: number) => void): void {
    const { pool } = this;
    if (content === 0) return;
    try {
      let at = content + 8 + pool.u4(content + 4);
      at += 2 + 8 * pool.u2(at);
      for (let left = pool.u2(at), next = at + 2; left > 0; left--, next += 6 + pool.u4(next + 2)) {
        if (pool.text(pool.u2(next)) !== "LineNumberTable") continue;
        for (let row = next + 8, end = row + 4 * pool.u2(next + 6); row < end; row += 4)
          visit(pool.u2(row), pool.u2(row + 2));
      }
    } catch (error) {
      if (!(error instanceof Damage)) throw error;
    }
  }

  /** The classes in the descriptors of its members. */
  named(): string[] {
    return [...this.fields, ...this.methods].flatMap(({ descriptor }) => classesIn(descriptor));
  }

  /** Descriptors and signatures of its supertypes, nested classes, fields, setters and constructors. */
  propertyTypes(): string[] {
    const members = [...this.fields, ...this.methods.filter(({ name }) => name === "<init>" || name.startsWith("set"))];
    return [
      ...members.filter(({ access }) => !(access & Access.static)).map((each) => each.signature ?? each.descriptor),
      ...this.related.map((name) => `L${name};`),
      this.signature,
    ];
  }

  /** Descriptors and signatures of all its members, and of the classes around it. */
  allTypes(): string[] {
    return [
      ...this.propertyTypes(),
      ...this.thrown.map((name) => `L${name};`),
      ...[...this.fields, ...this.methods].flatMap(({ signature, descriptor }) => [signature ?? "", descriptor]),
      ...Array.from(this.name.matchAll(/\$/g), ({ index }) => `L${this.name.slice(0, index)};`),
    ];
  }

  private innerClass(): void {
    const name = this.pool.className(this.next());
    this.at += 6;
    if (name[this.name.length] === "$" && name.startsWith(this.name)) this.related.push(name);
  }

  private next(): number {
    this.at += 2;
    return this.pool.u2(this.at - 2);
  }

  private list<Item>(read: () => Item): Item[] {
    const items: Item[] = [];
    for (let left = this.next(); left > 0; left--) items.push(read());
    return items;
  }

  private member(): Member {
    const member: Member = {
      access: this.next(),
      name: this.pool.text(this.next()),
      descriptor: this.pool.text(this.next()),
      content: 0,
      signature: undefined,
      annotations: NOTHING,
      mentions: NOTHING,
    };
    this.attributes(member, (name) => {
      if (name === "Code" || name === "ConstantValue") member.content = this.at;
      else if (name === "Signature") member.signature = this.pool.text(this.next());
      else if (name === "Exceptions")
        for (let left = this.next(); left > 0; left--) this.thrown.push(this.pool.className(this.next()));
    });
    return member;
  }

  private attributes(owner: Annotated, read: (name: string) => void): void {
    for (let left = this.next(); left > 0; left--) {
      const name = this.pool.text(this.next());
      const end = this.at + 4 + this.pool.u4(this.at);
      this.at += 4;
      if (name.length > 16) this.isAnnotated ||= name.includes("Annotation");
      if (name === "RuntimeVisibleAnnotations") this.annotate(owner, 1);
      else if (name === "RuntimeVisibleParameterAnnotations") this.annotate(owner, this.pool.u1(this.at++));
      else if (name === "AnnotationDefault") owner.mentions = [...owner.mentions, ...this.value(0)];
      else read(name);
      this.at = end;
    }
  }

  private annotate(owner: Annotated, lists: number): void {
    for (let left = lists; left > 0; left--) {
      const found = this.list(() => this.annotation(0));
      owner.annotations = [...owner.annotations, ...found.map(([type]) => type as string)];
      owner.mentions = [...owner.mentions, ...found.flatMap((each) => each.slice(1))];
    }
  }

  /** Its type, and then what it mentions. */
  private annotation(depth: number): string[] {
    const type = this.pool.text(this.next()).slice(1, -1);
    const values = this.list(() => {
      this.next();
      return this.value(depth);
    });
    return [type, ...values.flat()];
  }

  private value(depth: number): string[] {
    if (depth > MAX_ANNOTATION_DEPTH) throw new Damage("its annotations nest too deeply");
    const tag = String.fromCharCode(this.pool.u1(this.at++));
    if (tag === "@") return this.annotation(depth + 1);
    if (tag === "[") return this.list(() => this.value(depth + 1)).flat();
    const index = this.next();
    if (tag === "e") this.next();
    if (tag === "e" || tag === "c") return classesIn(this.pool.text(index));
    return tag === "s" ? [this.pool.text(index)] : [];
  }

  private module(): void {
    const skip = (bytes: number): void => {
      this.at += bytes;
    };
    skip(6);
    this.list(() => skip(6));
    for (const _ of ["exports", "opens"])
      this.list(() => {
        skip(4);
        this.list(() => skip(2));
      });
    this.list(() => skip(2));
    const name = (): string => this.pool.className(this.next());
    this.list(() => this.provides.push([name(), ...this.list(name)]));
  }
}
