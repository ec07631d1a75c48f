/**
 * Judges one reference. It is dead if a proof cannot reach its instruction. It is gated if the instruction can be
 * reached, but not once the checks fail, or not unless something is thrown. That covers dominance and polarity: an
 * ignored result, a way round, or a branch that failure itself takes all leave the instruction reached.
 */
import { SourceKind } from "../../facts/gates.ts";
import type { Edge } from "../../graph/detour.ts";
import type { Guard } from "../../trace/trace.ts";
import type { ReferenceGraph } from "../references/graph.ts";
import type { Image } from "../references/image.ts";
import type { ReferenceRecord } from "../references/record.ts";
import { Steps } from "../references/steps.ts";
import type { Body } from "./body.ts";
import type { DeclaredChecks } from "./callees.ts";
import { TypeChecks } from "./cfi.ts";
import { sourceBefore } from "./globals.ts";
import { AT_BEST, failing, type Mode, NOTHING_THROWN, OPEN, PROOF } from "./mode.ts";
import { leadsTo, refusalsBefore } from "./refusals.ts";
import { Runs } from "./runs.ts";

/** The instruction that decides. */
export interface Decision {
  image: Image;
  address: number;
}

export interface Gate extends Decision, Pick<Guard, "effect"> {
  kind: SourceKind | "exception-only" | "cfi-prevented";
  source?: string | undefined;
}

export class Sites {
  private readonly runs: Runs;
  private readonly typeChecks: TypeChecks;

  constructor(
    private readonly graph: ReferenceGraph,
    private readonly record: ReferenceRecord,
    declared: DeclaredChecks,
  ) {
    this.runs = new Runs(graph, record, declared);
    this.typeChecks = new TypeChecks(graph, this.runs);
  }

  /** The branches that never go its way. None unless it is dead. */
  deadBranches(edge: Edge): Decision[] {
    const body = this.bodyOf(edge);
    const findings = body && this.missing(body, PROOF, edge.site);
    return findings
      ? refusalsBefore(body, findings, edge.site).map(({ site }) => ({ image: body.image, address: site }))
      : [];
  }

  gates(edge: Edge): Gate[] {
    const body = this.bodyOf(edge);
    const own = body ? [...this.checks(body, edge.site), ...this.handlers(body, edge.site)] : [];
    return own.length > 0 ? own : this.refusedTypes(edge);
  }

  /** An edge to a landing pad has the function's start as its site, which says nothing of when it is taken. */
  private bodyOf({ from, site, step }: Edge): Body | undefined {
    const body = site < 0 || step === Steps.landingPad ? undefined : this.runs.bodies.of(from);
    return body?.instructions.has(site) ? body : undefined;
  }

  /** The run, if it does not reach the site. */
  private missing(body: Body, mode: Mode, site: number) {
    const findings = this.runs.of(body, mode);
    return findings?.reached.has(site) ? undefined : findings;
  }

  private isReached(body: Body, site: number): boolean {
    return this.runs.of(body, OPEN)?.reached.has(site) ?? false;
  }

  private checks(body: Body, site: number): Gate[] {
    const isStopped = [AT_BEST, failing()].every((mode) => this.missing(body, mode, site));
    if (!isStopped || !this.isReached(body, site)) return [];
    const stops = (kinds: SourceKind[]): boolean => this.missing(body, failing(kinds), site) !== undefined;
    const alone = SourceKind.options.filter((kind) => stops([kind]));
    // A login may well begin by reading a setting, and is still a login.
    const named = alone.filter((kind) => kind !== "config-disabled" || !alone.includes("auth-gate"));
    const needed = (kinds: SourceKind[], kind: SourceKind): SourceKind[] => {
      const others = kinds.filter((each) => each !== kind);
      return stops(others) ? others : kinds;
    };
    const groups =
      named.length > 0 ? named.map((kind) => [kind]) : [SourceKind.options.reduce(needed, SourceKind.options)];
    return groups.flatMap((kinds) => this.failures(body, kinds, site));
  }

  private failures(body: Body, kinds: SourceKind[], site: number): Gate[] {
    const findings = this.missing(body, failing(kinds), site)!;
    const open = this.runs.of(body, OPEN)!;
    // A branch may test a flag that an earlier one set, after the check.
    const earlier = (before: number) =>
      [...findings.refusals.values()].findLast((each) => each.source && each.site < before)?.source;
    return refusalsBefore(body, findings, site).flatMap(({ site: address, to, source: own }) => {
      const source = own ?? earlier(address) ?? sourceBefore(findings, address);
      if (!source || Bun.deepEquals(open.refusals.get(address)?.to, to)) return [];
      const effect = body.instructions.get(address)?.control?.goes === "call" ? "exits" : "branches";
      return { kind: source.kind, source: source.name, effect, image: body.image, address };
    });
  }

  private handlers(body: Body, site: number): Gate[] {
    const findings = body.pads.size > 0 ? this.missing(body, NOTHING_THROWN, site) : undefined;
    if (!findings || !this.isReached(body, site)) return [];
    // The handler may only set a flag, which code that both ways share then tests.
    const pads = [...body.pads].sort((a, b) => a - b);
    const address = pads.find((pad) => leadsTo(body, findings, [pad], site)) ?? pads[0]!;
    return [{ kind: "exception-only", effect: "throws", image: body.image, address }];
  }

  private refusedTypes({ from, to, step }: Edge): Gate[] {
    const image = this.graph.owner(to);
    const start = image?.code.starts[to - image.firstRange];
    if (!image || start === undefined || (step !== Steps.pointer && step !== Steps.addressTaken)) return [];
    // Start-up code hands `main` to the C library.
    if (this.record.arriving(to).some((other) => other.step === Steps.startup)) return [];
    const inner = this.record.waysInto(to).flatMap((way) => (way.node === from ? way.address : []));
    const places = [start, ...inner].map((address) => this.typeChecks.refusing(image, address));
    if (places.some((each) => each.length === 0)) return [];
    return places[0]!.map((address) => ({ kind: "cfi-prevented", effect: "exits", image, address }));
  }
}
