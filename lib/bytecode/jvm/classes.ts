/**
 * The class hierarchy, read as it is needed. A class is a name with all its copies, from every container and every
 * release of a multi-release jar: any may be the one that runs. It is `outside` if the platform has it or nothing does.
 */

import { reasonOf } from "../../damage.ts";
import { platformType, standsInPlatform } from "../../facts/jvm.ts";
import type { Reason } from "../../trace/vocabulary.ts";
import type { Entry } from "../../zip.ts";
import type { Method, Type } from "../front-end.ts";
import { Access, type Annotated, ClassFile, type Member } from "./class-file.ts";
import { Archive } from "./class-path.ts";
import { dotted, OBJECT, packageOf, type Shape, shapeOf, spelled } from "./descriptors.ts";
import { type Atom, Pool, type Value, Variable } from "./values.ts";

export const PLATFORM = new Archive("platform", undefined);
export const MISSING = new Archive("missing", undefined);

export class Copy implements Type {
  readonly kind = "type";
  readonly name: string;
  private content: { file: ClassFile; methods: JavaMethod[] } | Reason | undefined;

  constructor(
    readonly of: JavaClass,
    readonly container: Archive,
    private readonly entry: Entry,
  ) {
    this.name = dotted(of.name);
  }

  get file(): ClassFile | undefined {
    const content = this.read();
    return "file" in content ? content.file : undefined;
  }

  get methods(): readonly JavaMethod[] {
    const content = this.read();
    return "file" in content ? content.methods : [];
  }

  get damage(): Reason | undefined {
    const content = this.read();
    return "file" in content ? undefined : content;
  }

  private read() {
    try {
      if (this.content) return this.content;
      const file = new ClassFile(this.entry.read());
      this.content = { file, methods: file.methods.map((member) => new JavaMethod(this, file, member)) };
    } catch (error) {
      this.content = reasonOf(error, "damaged-class", `${this.entry.name} in ${this.container.name}`);
    }
    return this.content;
  }
}

export class JavaMethod implements Method {
  readonly kind = "method";
  readonly address = 0;
  readonly name: string;
  readonly shape: Shape;
  /** The receiver, if it has one, and the parameters. Made when it is first called. */
  inputs: Value[] | undefined = undefined;
  result: Value = undefined;
  isOpen = false;
  /** So is all that overrides it. */
  isOpenVirtually = false;

  constructor(
    readonly type: Copy,
    readonly file: ClassFile,
    readonly member: Member,
  ) {
    this.name = member.name;
    this.shape = shapeOf(member.descriptor);
  }

  get parameters(): string[] {
    return this.shape.parameters.map(spelled);
  }

  get source(): Method["source"] {
    const { sourceFile, name } = this.file;
    const line = this.file.lineAt(this.member, 0);
    return sourceFile && line ? { file: name.replace(/[^/]*$/, () => sourceFile), line } : undefined;
  }

  holdsLine(line: number): boolean {
    let holds = false;
    this.file.eachLine(this.member, (_, each) => {
      holds ||= each === line;
    });
    return holds;
  }

  is(access: number): boolean {
    return (this.member.access & access) !== 0;
  }

  get isVirtual(): boolean {
    return !this.is(Access.static | Access.private) && this.name[0] !== "<";
  }
}

/** The methods that a call may run, and whether it may run the platform's or missing code. */
export interface Targets {
  methods: JavaMethod[];
  outside: JavaClass | undefined;
  /** The node that stands for the method outside, once live code calls it. */
  beyond?: Method | undefined;
}

export class JavaClass {
  readonly copies: Copy[] = [];
  readonly instance: Atom = { kind: "instance", hasEscaped: false, of: this };
  readonly literal: Atom = { kind: "class", hasEscaped: false, of: this };
  /** It belongs to Spring Boot's launcher. */
  isLauncher = false;
  private selections: Map<string, { descriptor: string; isVirtual: boolean; targets: Targets }[]> | undefined;
  private overridable: ({ has(name: string): boolean } | undefined)[] | undefined;
  private declared: readonly JavaMethod[] | undefined;
  private flags: number | undefined;
  private members: Member[] | undefined;
  private direct: JavaClass[] | undefined;
  private all: Set<JavaClass> | undefined;
  private place: Archive | null | undefined;
  private heirs: Pool<JavaClass> | undefined;
  private created: Variable | undefined;

  constructor(
    readonly name: string,
    private readonly classes: Classes,
    /** For a lambda's class, which no file holds. */
    interfaces?: JavaClass[],
  ) {
    if (!interfaces) return;
    this.direct = [classes.named(OBJECT), ...interfaces];
    this.place = null;
  }

  get outside(): Archive | undefined {
    if (this.place === undefined) {
      const hasCopy = this.copies.length > 0;
      this.place = standsInPlatform(this.name, hasCopy) ? PLATFORM : hasCopy ? null : MISSING;
    }
    return this.place ?? undefined;
  }

  /** Nothing is known of its methods, nor of what it extends. */
  get isOpaque(): boolean {
    return this.outside !== undefined && this.copies.length === 0 && !platformType(this.name);
  }

  /** It inherits from a server's type, or another of whose hierarchy nothing is known. */
  get isHosted(): boolean {
    return [...this.ancestors].some(({ isOpaque, outside }) => isOpaque && outside === PLATFORM);
  }

  get isOwn(): boolean {
    for (const { container } of this.copies) if (container.isOwn) return true;
    return false;
  }

  get value(): Variable {
    this.created ??= new Variable(this.instance);
    return this.created;
  }

  /** Its subtypes, itself too, of which an instance has escaped. */
  get escaped(): Pool<JavaClass> {
    this.heirs ??= new Pool();
    return this.heirs;
  }

  get methods(): readonly JavaMethod[] {
    this.declared ??=
      this.copies.length === 1 ? (this.copies[0] as Copy).methods : this.copies.flatMap(({ methods }) => methods);
    return this.declared;
  }

  get fields(): Member[] {
    this.members ??= this.copies.flatMap(({ file }) => file?.fields ?? []);
    return this.members;
  }

  /** On itself and on its members. */
  get annotations(): string[] {
    return this.annotated().flatMap(({ annotations }) => annotations);
  }

  get mentions(): string[] {
    return this.annotated().flatMap(({ mentions }) => mentions);
  }

  private annotated(): Annotated[] {
    const all = this.copies.flatMap(({ file }) => (file?.isAnnotated ? [file, ...file.fields, ...file.methods] : []));
    return all.filter(({ annotations, mentions }) => annotations.length + mentions.length > 0);
  }

  is(access: number): boolean {
    this.flags ??= this.copies.reduce((all, { file }) => all | (file?.access ?? 0), 0);
    return (this.flags & access) !== 0;
  }

  get supertypes(): JavaClass[] {
    this.direct ??= [
      ...this.copies.flatMap(({ file }) => (file ? [file.parent ?? OBJECT, ...file.interfaces] : [])),
      ...((this.outside && platformType(this.name)?.supertypes) || []),
    ].map((name) => this.classes.named(name));
    return this.direct;
  }

  /** Itself, and all that it extends or implements. */
  get ancestors(): ReadonlySet<JavaClass> {
    if (this.all) return this.all;
    this.all = new Set([this]);
    for (const each of this.all) for (const above of each.supertypes) this.all.add(above);
    return this.all;
  }

  mayBe(type: JavaClass): boolean {
    if (this.ancestors.has(type)) return true;
    if (!type.outside) return false;
    for (const { isOpaque, outside } of this.ancestors)
      if (isOpaque && (type.outside === PLATFORM || (outside === MISSING && type.outside))) return true;
    return false;
  }

  /** Whether the platform may call a method of this name on an instance. */
  isCalledBack(method: string): boolean {
    this.overridable ??= [...this.ancestors]
      .filter(({ outside }) => outside === PLATFORM)
      .map(({ name }) => platformType(name)?.methods);
    return this.overridable.some((names) => names?.has(method) ?? true);
  }

  get callbacks(): JavaMethod[] {
    const found: JavaMethod[] = [];
    for (const { methods } of this.ancestors)
      for (const method of methods)
        if (method.is(Access.public | Access.protected) && this.isCalledBack(method.name) && method.isVirtual)
          found.push(...this.find(method.name, method.member.descriptor, true).methods);
    return found;
  }

  /** JVMS 5.4.3.2: itself, then its interfaces, and only then its superclass. */
  declarerOf(field: string, descriptor: string, seen = new Set<JavaClass>()): JavaClass | undefined {
    if (seen.size === seen.add(this).size) return undefined;
    if (this.fields.some((each) => each.name === field && each.descriptor === descriptor)) return this;
    const [parent, ...interfaces] = this.supertypes;
    for (const above of parent ? [...interfaces, parent] : []) {
      const found = above.declarerOf(field, descriptor, seen);
      if (found) return found;
    }
    return undefined;
  }

  called(name: string): readonly JavaMethod[] {
    return this.methods.filter((method) => method.name === name);
  }

  /** JVMS 5.4.3.3, or with `isVirtual` 5.4.6: up the superclasses, and then the most specific default methods. */
  find(name: string, descriptor: string, isVirtual: boolean): Targets {
    this.selections ??= new Map();
    const known = this.selections.get(name);
    if (known)
      for (const each of known) if (each.isVirtual === isVirtual && each.descriptor === descriptor) return each.targets;
    const targets = this.select(name, descriptor, isVirtual);
    if (known) known.push({ descriptor, isVirtual, targets });
    else this.selections.set(name, [{ descriptor, isVirtual, targets }]);
    return targets;
  }

  private select(name: string, descriptor: string, isVirtual: boolean): Targets {
    const declared = (type: JavaClass): JavaMethod[] => {
      const found: JavaMethod[] = [];
      for (const each of type.methods)
        if (each.name === name && each.member.descriptor === descriptor && (!isVirtual || each.isVirtual))
          found.push(each);
      return found;
    };
    // Most often one class, not far up, has it.
    for (
      let type: JavaClass | undefined = this, left = 16;
      type?.copies.length === 1 && !type.outside && left > 0;
      left--
    ) {
      const methods = declared(type);
      if (methods.length > 0) return { methods, outside: undefined, beyond: undefined };
      type = type.supertypes[0];
    }
    const targets: Targets = { methods: [], outside: undefined, beyond: undefined };
    const chain = new Set<JavaClass>([this]);
    for (const type of chain) {
      const found = declared(type);
      targets.methods.push(...found);
      if (type.outside) targets.outside ??= type;
      else if (type.copies.length === 0) chain.add(this.classes.named(OBJECT));
      else if (found.length === 0 || found.length < type.copies.length)
        for (const { file } of type.copies) if (file) chain.add(this.classes.named(file.parent ?? OBJECT));
    }
    if (targets.outside) {
      const offered = [...this.ancestors].filter((type) => !chain.has(type) && type.is(Access.interface));
      const defaults = offered.flatMap(declared).filter((method) => method.isVirtual);
      const hides = ({ type: { of } }: JavaMethod, other: JavaMethod): boolean =>
        of !== other.type.of && of.copies.length === 1 && of.ancestors.has(other.type.of);
      targets.methods.push(...defaults.filter((method) => !defaults.some((each) => hides(each, method))));
      const declaring = [...this.ancestors].find(
        (type) => type.outside && (type.isOpaque || platformType(type.name)?.methods.has(name)),
      );
      if (!this.outside && (declaring || targets.methods.length > 0)) targets.outside = declaring;
    }

    return targets;
  }

  /** A method without an access modifier is overridden only from its own package, so those of that package count too. */
  findWithin(name: string, descriptor: string, home: string): Targets {
    const targets = this.find(name, descriptor, true);
    if (targets.methods.every(({ type }) => packageOf(type.of.name) === home)) return targets;
    const neighbours = [...this.ancestors].filter((type) => packageOf(type.name) === home);
    const hidden = neighbours.flatMap((type) => type.find(name, descriptor, true).methods);
    return { methods: [...targets.methods, ...hidden], outside: targets.outside };
  }
}

export class Classes {
  /** Those with a copy. */
  readonly present: JavaClass[] = [];
  private readonly byName = new Map<string, JavaClass>();
  private marked: Map<string, JavaClass[]> | undefined;
  private readonly unreadable: JavaClass[] = [];
  private readonly below = new Map<JavaClass, JavaClass[]>();

  constructor(readonly archives: readonly Archive[]) {
    for (const archive of archives)
      for (const { name, entry } of archive.classes) {
        const type = this.named(name);
        if (type.copies.push(new Copy(type, archive, entry)) === 1) this.present.push(type);
      }
  }

  named(name: string): JavaClass {
    return this.byName.get(name) ?? this.byName.getOrInsert(name, new JavaClass(name, this));
  }

  find(name: string): JavaClass | undefined {
    const type = this.byName.get(name);
    return type?.copies.length ? type : undefined;
  }

  /** Reads every class. One that cannot be read may be a subtype of anything. */
  subtypes(type: JavaClass): JavaClass[] {
    if (this.below.size === 0)
      for (const each of this.present) {
        if (each.copies.some(({ damage }) => damage)) this.unreadable.push(each);
        for (const above of each.ancestors) this.below.getOrInsert(above, []).push(each);
      }
    const isServers = type.isOpaque && type.outside === PLATFORM && !type.name.startsWith("java/");
    return [
      ...(this.below.get(type) ?? []),
      ...this.unreadable,
      ...(isServers ? this.present.filter(({ isHosted }) => isHosted) : []),
    ];
  }

  annotatedWith(annotation: string): JavaClass[] {
    if (!this.marked) {
      this.marked = new Map();
      for (const type of this.present)
        for (const name of new Set(type.annotations)) this.marked.getOrInsert(name, []).push(type);
    }
    return this.marked.get(annotation) ?? [];
  }
}
