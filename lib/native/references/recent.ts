/**
 * Remembers recent references, since most code repeats those of other code. Within one strength the
 * solver works outwards, so a repeat can never give a better witness. Forgetting one only costs time.
 */
import type { Strength } from "../../graph/solver.ts";

const USES = 16;

export class RecentReferences {
  private readonly keys: Float64Array;
  private strength: Strength | undefined;

  /** `ranges` is the size of the object, in functions. */
  constructor(ranges: number) {
    this.keys = new Float64Array(2 ** Math.min(16, Math.ceil(Math.log2(ranges + 1)) + 2));
  }

  /** Forgets everything once the solver has moved on to a weaker strength. */
  keepFor(strength: Strength): void {
    if (strength !== this.strength) this.keys.fill(Number.NaN);
    this.strength = strength;
  }

  /** Whether this reference was seen before. Afterwards it has been. */
  repeats(use: number, target: number): boolean {
    const key = target * USES + use;
    const index = (Math.imul((target | 0) + use, 0x9e3779b1) >>> 16) & (this.keys.length - 1);
    if (this.keys[index] === key) return true;
    this.keys[index] = key;
    return false;
  }
}
