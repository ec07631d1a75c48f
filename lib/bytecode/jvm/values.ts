/**
 * Value flow: each variable holds a few atoms, and passes them on. It is insensitive to order and to calling context.
 * An atom that goes where it is not followed (to the platform, into an array, or into a variable that is full)
 * escapes, and `ANY` stands for every atom that has escaped. So the worst case is dispatch over all created types.
 */
import type { JavaClass } from "./classes.ts";

const CAPACITY = 12;

/** What reflection with a computed name gave. It is followed for a few calls, however full a variable is. */
export interface Computed {
  /** Live code takes it for this type, perhaps only after a test with `instanceof`. */
  narrow(type: string, isTested: boolean): void;
}

export type Atom =
  | { kind: "any" | "given"; hasEscaped?: boolean }
  | { kind: "instance" | "class"; of: JavaClass; hasEscaped?: boolean }
  /** Its constant parts. Between each two stands something unknown. */
  | { kind: "text"; parts: readonly string[]; isJoined?: boolean; hasEscaped?: boolean }
  | {
      kind: "computed-class" | "computed-instance";
      by: Computed;
      hasEscaped?: boolean;
      /** What it becomes on entering another method or a field. After a few such steps it escapes. */
      onward: Atom | undefined;
    };

export const ANY: Atom = { kind: "any" };

/** Goes with `ANY` in a string that the application computed and gave to a library. */
export const GIVEN: Atom = { kind: "given" };

const NO_ATOMS: readonly Atom[] = [];
const ONLY_ANY: readonly Atom[] = [ANY];

export type Watcher = (atom: Atom) => void;

export class Variable {
  /** Never changed in place, so that variables can share the commonest lists. */
  atoms: readonly Atom[];
  /** How many of the atoms have been passed on. */
  passed: number;
  readonly isConstant: boolean;

  readers: (Variable | Watcher)[] | undefined = undefined;

  /** With an atom, it holds that and never another. One that `isShared` is a parameter, a result or a field. */
  constructor(
    atom?: Atom,
    readonly isShared = false,
  ) {
    this.atoms = atom ? [atom] : NO_ATOMS;
    this.passed = this.atoms.length;
    this.isConstant = atom !== undefined;
  }
}

/** Undefined is a primitive or null. */
export type Value = Variable | undefined;

export const shared = (): Variable => new Variable(undefined, true);

export const UNKNOWN = new Variable(ANY);

export class Flow {
  private readonly pending: Variable[] = [];
  private readonly tasks: (() => void)[] = [];

  constructor(private readonly onEscape: Watcher) {}

  add(variable: Variable, given: Atom): void {
    const { atoms } = variable;
    const atom = variable.isShared && "by" in given ? (given.onward ?? ANY) : given;
    if (atom === ANY) this.release(given);
    let hasAny = false;
    for (let index = 0; index < atoms.length; index++) {
      if (atoms[index] === atom) return;
      if (atoms[index] === ANY) hasAny = true;
    }
    if (hasAny && atom.hasEscaped && atom.kind === "instance") return;
    if (atoms.length >= CAPACITY && atom !== ANY && atom !== GIVEN && !("by" in atom)) {
      this.release(atom);
      if (!hasAny) this.add(variable, ANY);
      return;
    }
    if (atoms.length === variable.passed) this.pending.push(variable);
    variable.atoms = atoms.length > 0 ? [...atoms, atom] : atom === ANY ? ONLY_ANY : [atom];
  }

  /** The reader gets all that the value holds, now and later. */
  pipe(value: Value, reader: Variable | Watcher | undefined): void {
    if (!value || !reader || value === reader) return;
    if (!value.isConstant) {
      if (!value.readers) value.readers = [reader];
      else if (value.readers[value.readers.length - 1] === reader) return;
      else value.readers.push(reader);
    }
    for (let index = 0, count = value.passed; index < count; index++) this.give(reader, value.atoms[index] as Atom);
  }

  escape(value: Value): void {
    if (value !== UNKNOWN) this.pipe(value, this.release);
  }

  readonly release: Watcher = (atom) => {
    if (atom === ANY || atom === GIVEN || atom.hasEscaped) return;
    atom.hasEscaped = true;
    this.later(() => this.onEscape(atom));
  };

  /** Keeps long chains of consequences off the stack. */
  later(task: () => void): void {
    this.tasks.push(task);
  }

  settle(): void {
    for (;;) {
      const variable = this.pending.pop();
      if (variable) this.pass(variable);
      else if (this.tasks.length > 0) for (const task of this.tasks.splice(0)) task();
      else return;
    }
  }

  private pass(variable: Variable): void {
    while (variable.passed < variable.atoms.length) {
      const atom = variable.atoms[variable.passed++] as Atom;
      const { readers } = variable;
      if (!readers) continue;
      for (let index = 0, count = readers.length; index < count; index++)
        this.give(readers[index] as Variable | Watcher, atom);
    }
  }

  private give(reader: Variable | Watcher, atom: Atom): void {
    if (typeof reader === "function") reader(atom);
    else this.add(reader, atom);
  }
}

/** A set that only grows. A listener hears of each member once, whenever it joined. */
export class Pool<Item> {
  private readonly items = new Set<Item>();
  private readonly listeners: ((item: Item) => void)[] = [];

  private purposes: Set<string> | undefined;

  readonly add = (item: Item): void => {
    if (this.items.has(item)) return;
    this.items.add(item);
    for (let index = 0, count = this.listeners.length; index < count; index++) this.listeners[index]?.(item);
  };

  /** Of the listeners that do the same `what`, only the first is kept. */
  once(what: string, listener: (item: Item) => void): void {
    this.purposes ??= new Set();
    if (this.purposes.size < this.purposes.add(what).size) this.each(listener);
  }

  has(item: Item): boolean {
    return this.items.has(item);
  }

  each(listener: (item: Item) => void): void {
    this.listeners.push(listener);
    for (const item of [...this.items]) listener(item);
  }
}
