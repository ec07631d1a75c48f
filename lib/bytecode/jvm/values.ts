/**
 * Value flow: each variable holds a few atoms, and passes them on. It is insensitive to order and to calling context.
 * An atom that goes where it is not followed (to the platform, into an array, or into a variable that is full)
 * escapes, and `ANY` stands for every atom that has escaped. So the worst case is dispatch over all created types.
 */
import type { JavaClass } from "./classes.ts";

const CAPACITY = 12;

/** What reflection with a computed name gave. It is followed however full a variable is. */
export interface Computed {
  /** Live code takes it for this type. */
  narrow(type: string): void;
}

export type Atom =
  | { kind: "any" }
  | { kind: "instance" | "class"; of: JavaClass; hasEscaped?: boolean }
  /** Its constant parts. Between each two stands something unknown. */
  | { kind: "text"; parts: readonly string[]; hasEscaped?: boolean }
  | { kind: "computed-class" | "computed-instance"; by: Computed; hasEscaped?: boolean };

export const ANY: Atom = { kind: "any" };

export type Watcher = (atom: Atom) => void;

export class Variable {
  readonly atoms: Atom[];
  /** How many of the atoms have been passed on. */
  passed: number;
  readonly isConstant: boolean;
  readers: (Variable | Watcher)[] | undefined = undefined;

  /** With an atom, it holds that and never another. */
  constructor(atom?: Atom) {
    this.atoms = atom ? [atom] : [];
    this.passed = this.atoms.length;
    this.isConstant = atom !== undefined;
  }
}

/** Undefined is a primitive or null. */
export type Value = Variable | undefined;

export const UNKNOWN = new Variable(ANY);

export class Flow {
  private readonly pending: Variable[] = [];
  private readonly tasks: (() => void)[] = [];

  constructor(private readonly onEscape: Watcher) {}

  add(variable: Variable, atom: Atom): void {
    const { atoms } = variable;
    if (atoms.includes(atom)) return;
    if (atoms.length >= CAPACITY && atom !== ANY && !("by" in atom)) {
      this.release(atom);
      this.add(variable, ANY);
    } else if (atoms.push(atom) === variable.passed + 1) this.pending.push(variable);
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
    if (atom.kind === "any" || atom.hasEscaped) return;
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
      const { readers = [] } = variable;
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

  readonly add = (item: Item): void => {
    if (this.items.has(item)) return;
    this.items.add(item);
    for (const listener of this.listeners.slice()) listener(item);
  };

  each(listener: (item: Item) => void): void {
    this.listeners.push(listener);
    for (const item of [...this.items]) listener(item);
  }
}
