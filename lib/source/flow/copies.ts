/** Decides what is worth analysing once for each use. All copies together stay in proportion to the code that is loaded. */
import { type Node, partsOf, type Routine, type Variable } from "../ir.ts";

const SMALL = 120;
const MAX_DEPTH = 3;
/** In nodes, for each node that is loaded, and to start with. */
const ALLOWANCE = 3;
const FIRST_ALLOWANCE = 100_000;
/** A function that merely is called often must not use up what the others need. */
const MAX_COPIES = 400;

export class Copies {
  private allowance = FIRST_ALLOWANCE;
  private readonly made = new Map<Routine, number>();
  private turnAllowance = FIRST_ALLOWANCE / 4;
  private readonly sizes = new Map<Node, number>();
  private readonly keyed = new Map<Node, boolean>();

  grant(loaded: Routine): void {
    this.allowance += ALLOWANCE * loaded.size;
    this.turnAllowance = Math.max(0, this.turnAllowance) + loaded.size;
  }

  /** Whether one more copy may be made, which it then counts. */
  allows(routine: Routine, depth: number): boolean {
    const takesNothing = routine.parameters.length === 0 && !routine.receiver;
    if (routine.size > SMALL || depth > MAX_DEPTH || takesNothing || this.allowance < routine.size) return false;
    const made = this.made.get(routine) ?? 0;
    if (made >= MAX_COPIES) return false;
    this.made.set(routine, made + 1);
    this.allowance -= routine.size;
    return true;
  }

  /** Whether something of this size may be followed once more, for one name alone. */
  allowsTurn(size: number): boolean {
    this.turnAllowance -= size;
    return this.turnAllowance >= 0;
  }

  /** Of a body that `isKeyedBy` has been asked about. */
  sizeOf(body: Node): number {
    return this.sizes.get(body) ?? SMALL;
  }

  isKeyedBy(body: Node, variable: Variable): boolean {
    return this.keyed.getOrInsertComputed(body, () => {
      const isIt = (node: Node): boolean => node.op === "variable" && node.variable === variable;
      const nodes = [body];
      let isKeyed = false;
      for (const node of nodes) {
        if (nodes.length > SMALL) return false;
        if (node.op === "get" || node.op === "set") isKeyed ||= isIt(node.key);
        else if (node.op === "call")
          isKeyed ||= node.arguments.length > 1 && node.arguments.some(({ value }) => isIt(value));
        nodes.push(...(node.op === "function" ? [node.routine.body] : partsOf(node).slice(0, SMALL + 1)));
      }
      this.sizes.set(body, nodes.length);
      return isKeyed;
    });
  }
}
