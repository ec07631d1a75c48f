/**
 * A writable variable is no constant. It stands for a check only if a check's answer decides what is written there,
 * and its address goes nowhere else. It then holds its first value, or whatever is written when the checks fail.
 * A pointer to the structure around it is followed only through arguments, so no proof rests on this.
 */
import { ALONE } from "../layout/data-map.ts";
import type { ReferenceGraph } from "../references/graph.ts";
import type { Image } from "../references/image.ts";
import { REFERENCE_WORDS, Use } from "../references/sweep.ts";
import { ceilingIndex } from "../sorted.ts";
import type { Bodies, Body } from "./body.ts";
import { type Callees, MAX_WRAPPING } from "./callees.ts";
import { initialValue } from "./constants.ts";
import type { Findings, Write } from "./findings.ts";
import type { Effect, Size } from "./ir.ts";
import { STRUCTURE_SIZE } from "./lending.ts";
import { type Mode, OPEN } from "./mode.ts";
import { extended, joinBits } from "./numbers.ts";
import { addressOf, atAddress } from "./places.ts";
import type { Activation } from "./run.ts";
import { constant, type Source, UNKNOWN, type Value } from "./values.ts";

/** How far below a variable code may take the address from which it reaches it. Only x86 has no section anchors. */
const REACH = { structure: STRUCTURE_SIZE, anchor: 4096 };
const MAX_USERS = 64;
const WIDEST_STORE = 64;
/** How many calls may lie between a check and the function that stores its answer. */
const MAX_DISTANCE = 2;

/** An instruction that is not understood may be an atomic write. */
const widthOf = (effect: Effect): number => (effect.does === "store" ? effect.size : effect.does === "forget" ? 8 : 0);

/** The functions that may write to each address, directly or from it as a base. */
class Users {
  private readonly direct = new Map<number, Set<number>>();
  private readonly widths = new Map<number, number>();
  private readonly based = new Map<number, Set<number>>();
  private readonly bases: Float64Array;
  private readonly reach: number;

  constructor(image: Image, bodies: Bodies, nodes: Iterable<number>) {
    const { code, data, file, firstRange } = image;
    const lifter = bodies.lifterOf(image);
    for (const node of nodes) {
      const range = node - firstRange;
      const { references } = image.sweeper.sweep(range, true);
      for (let at = 0; at < references.length; at += REFERENCE_WORDS) {
        const [use, site, target] = [references[at]!, references[at + 1]!, references[at + 2]!];
        if (use < Use.read || file.loadAt(target)?.writable === false) continue;
        const isAccess = use === Use.read || use === Use.tableRead;
        const slot = isAccess ? data.slotAt(target) : -1;
        if (slot >= 0 && data.holders[slot] === ALONE) this.add(this.based, data.values[slot]!, node);
        else if (!isAccess) this.add(this.based, target, node);
        else {
          const effects = lifter.lift(site, code.ends[range]!)?.effects ?? [];
          const width = Math.max(0, ...effects.map(widthOf));
          if (width > 0) this.add(this.direct, target, node);
          if (width > (this.widths.get(target) ?? 0)) this.widths.set(target, width);
        }
      }
    }
    this.bases = Float64Array.from(this.based.keys()).sort();
    this.reach = file.architecture.startsWith("x86") ? REACH.structure : REACH.anchor;
  }

  of(address: number, size: number): number[] {
    const { bases } = this;
    const near = bases.subarray(ceilingIndex(bases, address - this.reach), ceilingIndex(bases, address + size));
    const overlapping = [];
    for (let start = address - WIDEST_STORE + 1; start < address + size; start++)
      if (start + (this.widths.get(start) ?? 0) > address) overlapping.push(this.direct.get(start));
    return [
      ...new Set([...overlapping, ...[...near].map((base) => this.based.get(base))].flatMap((set) => [...(set ?? [])])),
    ];
  }

  private add(users: Map<number, Set<number>>, address: number, node: number): void {
    users.getOrInsertComputed(address, () => new Set()).add(node);
  }
}

export class Globals {
  private readonly values = new Map<string, Value | undefined>();
  private readonly nearUsers = new Map<Image, Users>();
  private readonly allUsers = new Map<Image, Users>();

  constructor(
    private readonly graph: ReferenceGraph,
    private readonly bodies: Bodies,
    private readonly callees: Callees,
    private readonly run: (body: Body, mode: Mode, activation?: Activation) => Findings | undefined,
  ) {}

  valueOf(image: Image, address: number, size: Size, mode: Mode): Value | undefined {
    if (mode.globals === "unknown") return undefined;
    if (mode.globals === "unwritten") {
      const initial = initialValue(image.file, address, size);
      return initial !== undefined && this.suspects(image).of(address, size).length > 0 ? constant(initial) : undefined;
    }
    return this.values.getOrInsertComputed(`${image.firstRange} ${address} ${size} ${mode.failing}`, () => {
      const variable = { image, address, size, mode: { ...OPEN, failing: mode.failing } };
      const source = this.sourceOf(variable);
      const number = source && !isShared(variable) ? this.contents(variable) : undefined;
      return number && { number, source };
    });
  }

  private suspects(image: Image): Users {
    return this.nearUsers.getOrInsertComputed(image, () => {
      const near = [...this.callees.nearChecks(image)];
      const nodes = near.flatMap(([node, distance]) =>
        distance <= MAX_DISTANCE && node < image.firstSlot ? node : [],
      );
      return new Users(image, this.bodies, nodes);
    });
  }

  /** The check whose failure changes what is written to it. */
  private sourceOf(variable: Variable): Source | undefined {
    const { image, address, size, mode } = variable;
    for (const node of this.suspects(image).of(address, size).slice(0, MAX_USERS)) {
      const body = this.bodies.of(node);
      const open = body && this.run(body, OPEN);
      const sites = [...(open?.writes ?? [])].flatMap(([site, write]) => (overlaps(write, variable) ? site : []));
      const failed = sites.length > 0 ? this.run(body!, mode) : undefined;
      for (const site of failed ? sites : []) {
        const write = failed!.writes.get(site);
        const isChanged = !Bun.deepEquals(write?.value.number, open!.writes.get(site)!.value.number);
        const source = isChanged ? (write?.value.source ?? sourceBefore(failed!, site)) : undefined;
        if (source) return source;
      }
    }
    return undefined;
  }

  private contents(variable: Variable): Value["number"] | undefined {
    const { image, address, size, mode } = variable;
    const users = this.allUsers.getOrInsertComputed(image, () => {
      const nodes = Array.from(image.code.kinds.keys(), (range) => image.firstRange + range);
      return new Users(
        image,
        this.bodies,
        nodes.filter((node) => this.graph.solver.strengthOf(node) !== undefined),
      );
    });
    const nodes = users.of(address, size);
    const initial = initialValue(image.file, address, size);
    if (initial === undefined || nodes.length > MAX_USERS) return undefined;
    let { number } = constant(initial);
    for (const node of nodes) {
      const body = this.bodies.of(node);
      const writes = this.writesTo(variable, body && this.run(body, mode));
      if (!writes) return undefined;
      for (const write of writes) {
        if (write.address !== address || write.size < size) return undefined;
        number = joinBits(number, extended(write.value.number, size));
      }
    }
    return number;
  }

  /** Those of a run, and of the callees that get the structure around it. Undefined if any is unseen. */
  private writesTo(variable: Variable, findings: Findings | undefined, depth = 0): Write[] | undefined {
    const { image, address, size, mode } = variable;
    const isAround = (base = Infinity): boolean => base <= address && address < base + STRUCTURE_SIZE;
    // An array of bytes is most often text, which ends before the variable.
    const isElement = ({ base, reach = Infinity, size: each }: Findings["indexed"][number]): boolean =>
      isAround(base) && each === size && size > 1 && address <= base + reach;
    if (!findings || findings.given.has(address) || findings.indexed.some(isElement)) return undefined;
    const writes = [...findings.writes.values().filter((each) => overlaps(each, variable))];
    for (const { callee, values } of findings.calls.values()) {
      const handed = values.map((value) => {
        const base = addressOf(image.file, value);
        return isAround(base) ? atAddress(image.file, base!) : UNKNOWN;
      });
      if (callee.code?.image !== image || handed.every((value) => value === UNKNOWN)) continue;
      const { address: entry } = callee.code;
      const body = depth < MAX_WRAPPING ? this.bodies.of(image.firstRange + image.code.rangeAt(entry)) : undefined;
      const inner = this.writesTo(
        variable,
        body && this.run(body, mode, { address: entry, values: handed }),
        depth + 1,
      );
      if (!inner) return undefined;
      writes.push(...inner);
    }
    return writes;
  }
}

interface Variable {
  image: Image;
  address: number;
  size: Size;
  mode: Mode;
}

const overlaps = (write: Write, { address, size }: Variable): boolean =>
  write.address < address + size && address < write.address + write.size;

/** Whether the loader writes it, data points to it, or another object can name it. */
function isShared({ image, address, size }: Variable): boolean {
  const { data, loaded } = image;
  const { symbols } = loaded.linkable;
  if (image.isRelocated(address, size)) return true;
  if (data.values.some((value, slot) => value === address && data.holders[slot] !== ALONE)) return true;
  for (let symbol = 1; symbol < symbols.table.count; symbol++) {
    const start = symbols.table.value(symbol);
    if (address >= start && address < start + (symbols.table.size(symbol) || 1) && symbols.isExport(symbol))
      return true;
  }
  return false;
}

/** The failed check that lies nearest before a site, or else any. */
export function sourceBefore({ sources }: Findings, site: number): Source | undefined {
  const sorted = [...sources].sort(([a], [b]) => a - b);
  return (sorted.findLast(([at]) => at <= site) ?? sorted[0])?.[1];
}
