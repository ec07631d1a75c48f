/**
 * Whether clang's CFI refuses every indirect call of a function. That is tried, not matched by pattern: each computed
 * call in the program is run with the function's address as its target, and must trap first. One call without a check,
 * or one library that may be handed the pointer, and nothing is refused.
 */
import { GATE_FACTS } from "../../facts/gates.ts";
import { RangeKind } from "../layout/code-map.ts";
import type { ReferenceGraph } from "../references/graph.ts";
import type { Image } from "../references/image.ts";
import type { Body } from "./body.ts";
import { OPEN } from "./mode.ts";
import { refusalsBefore } from "./refusals.ts";
import type { Runs } from "./runs.ts";

interface ComputedCall {
  body: Body;
  site: number;
  origin: number;
}

export class TypeChecks {
  private calls: ComputedCall[] | undefined;
  /** Where calls lead whose pointer is known, and so has passed its check. */
  private readonly called = new Set<number>();

  constructor(
    private readonly graph: ReferenceGraph,
    private readonly runs: Runs,
  ) {}

  /** The places of the checks that refuse the address; none unless all do. */
  refusing(image: Image, address: number): number[] {
    if (image.loaded !== this.graph.process.target) return [];
    this.calls ??= this.keepsPointersToItself(image) ? this.computedCalls(image) : [];
    if (this.called.has(address)) return [];
    const places: number[] = [];
    for (const { body, site, origin } of this.calls) {
      const findings = this.runs.of(body, { ...OPEN, forced: { origin, address } });
      const [refusal] = findings?.traps && !findings.reached.has(site) ? refusalsBefore(body, findings, site) : [];
      if (!refusal) return [];
      places.push(refusal.site);
    }
    return places;
  }

  private keepsPointersToItself(image: Image): boolean {
    const { process, solver, images } = this.graph;
    const { data, firstSlot, loaded } = image;
    const isPassedOn = (address: number, slot: number): boolean =>
      solver.strengthOf(firstSlot + slot) !== undefined &&
      GATE_FACTS.takesCallbacks.test(image.importAt(address)?.replace(/^_ITM_.*/, "") ?? "");
    return (
      loaded.linkable.isProgram &&
      images.every((other) => other === image || process.isSystemLibrary(other.name)) &&
      process.objects.every(({ unavailable }) => unavailable.length === 0) &&
      !data.addresses.some(isPassedOn)
    );
  }

  /** None if any cannot have a check. */
  private computedCalls(image: Image): ComputedCall[] {
    const calls = new Map<number, ComputedCall>();
    for (const [range, kind] of image.code.kinds.entries()) {
      const node = image.firstRange + range;
      if (kind === RangeKind.stub || this.graph.solver.strengthOf(node) === undefined) continue;
      const body = this.runs.bodies.of(node);
      const findings = body && this.runs.of(body, OPEN);
      if (!body || !findings) return [];
      for (const target of findings.pointedTo) this.called.add(target);
      for (const [site, { origin }] of findings.computed) {
        if (!origin || !findings.traps) return [];
        calls.set(site, { body, site, origin: origin.id });
      }
    }
    return [...calls.values()];
  }
}
