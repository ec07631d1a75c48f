/**
 * Python's scopes. A name belongs to the block that binds it anywhere, so names are resolved once the whole module
 * is read. A class body and a comprehension run in place, and keep their variables in the routine around them.
 */
import { PYTHON } from "../../../facts/python.ts";
import {
  constant,
  declare,
  type Module,
  type Node,
  type NodeOf,
  primitive,
  type Routine,
  read,
  type Variable,
} from "../../ir.ts";

export interface PythonModule extends Module {
  /** The variables of the top level that are the module's attributes. */
  globals: Map<string, Variable>;
  /** `__all__`, where that is one list of literals that nothing changes. */
  exports?: string[];
  /** What it imports at the top level whatever happens. */
  needs: Set<Node>;
  /**
   * The variables of its top-level loops that no function mentions, which only the loop can have set when they are
   * read.
   */
  counters: Set<string>;
  /** Its short string literals, any of which could name a module. */
  literals: Set<string>;
}

export class Scope {
  readonly variables = new Map<string, Variable>();
  /** What `global` and `nonlocal` say. */
  readonly outer = new Map<string, "global" | "nonlocal">();
  /** The names that a statement directly in it binds, and that nothing deletes. */
  readonly certain = new Set<string>();
  /** For a class: the names that it annotates, in order. */
  readonly annotated: string[] = [];
  /** For a class: `__class__`. */
  self: Variable | undefined;

  constructor(
    readonly kind: "module" | "function" | "class" | "comprehension",
    readonly routine: Routine,
    readonly parent: Scope | undefined,
    /** What the names of functions in it start with. */
    readonly prefix: string,
    /** The innermost class, by which private names are mangled. */
    readonly className: string | undefined = parent?.className,
  ) {}

  bind(name: string): Variable {
    return this.variables.getOrInsertComputed(name, () => declare(this.routine, name));
  }

  mangle(name: string): string {
    const owner = name.startsWith("__") && !name.endsWith("__") && this.className?.replace(/^_+/, "");
    return owner ? `_${owner}${name}` : name;
  }
}

export class Names {
  private readonly reads: { scope: Scope; node: NodeOf<"global"> }[] = [];
  private readonly last: (() => void)[] = [];

  constructor(private readonly top: Scope) {}

  read(scope: Scope, name: string, line: number): Node {
    const node: NodeOf<"global"> = { op: "global", name: scope.mangle(name), line };
    this.reads.push({ scope, node });
    return node;
  }

  assign(scope: Scope, written: string, value: Node, line: number): Node {
    const name = scope.mangle(written);
    const where = scope.outer.get(name);
    if (where !== "nonlocal") return { op: "assign", variable: (where ? this.top : scope).bind(name), value, line };
    const node: NodeOf<"assign"> = { op: "assign", variable: declare(scope.routine, name), value, line };
    this.last.push(() => {
      node.variable = this.enclosing(scope, name) ?? node.variable;
    });
    return node;
  }

  /** What `locals()` gives below the top level. */
  locals(scope: Scope, line: number): Node {
    const node: NodeOf<"object"> = { op: "object", kind: "dict", members: [], line };
    this.last.push(() => {
      for (let each: Scope | undefined = scope; each && each !== this.top; each = each.parent)
        for (const [name, variable] of each.variables)
          node.members.push({ key: constant(name), value: read(variable) });
    });
    return node;
  }

  /** Gives the names of the top level that functions read. */
  resolve(): Set<string> {
    const shared = new Set<string>();
    for (const action of this.last) action();
    for (const { scope, node } of this.reads) {
      const { name, line } = node;
      const own = scope === this.top ? undefined : scope.variables.get(name);
      const isGlobal = scope.outer.get(name) === "global";
      const local = isGlobal ? undefined : (own ?? this.enclosing(scope, name));
      const found = local ? [read(local)] : [];
      // In a class body and at the top level, a name that is not bound yet is looked up further out.
      if (!local || (own && scope.kind === "class")) {
        const global = this.top.variables.get(name);
        const isHidden = global && scope.routine !== this.top.routine && this.top.certain.has(name);
        if (global) found.push(read(global));
        if (global && scope.routine !== this.top.routine) shared.add(name);
        if (found.length === 0) continue;
        if (!global || (PYTHON.builtins.has(name) && !isHidden)) found.push({ ...node });
      }
      Object.assign(node, found.length === 1 ? found[0] : primitive("either", found, line));
    }
    return shared;
  }

  private enclosing(scope: Scope, name: string): Variable | undefined {
    for (let each = scope.parent; each && each !== this.top; each = each.parent) {
      if (each.kind !== "class" && each.outer.get(name) === "global") return undefined;
      const variable = each.kind !== "class" ? each.variables.get(name) : name === "__class__" ? each.self : undefined;
      if (variable) return variable;
    }
    return undefined;
  }
}
