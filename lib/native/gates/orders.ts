/** What earlier branches showed of how two unknown numbers are ordered, so that `a < b` rules out `b < a`. */
import { type Comparison, type FlagStates, opposite, type Size, States } from "./ir.ts";
import type { Value } from "./values.ts";

/** `states` has those of each order: equal, and then every way to be less or greater, as signed and as unsigned. */
export interface Pair {
  key: string;
  states: FlagStates[];
}

/** By pair, with one bit for each order that is still possible. */
export type Orders = ReadonlyMap<string, number>;

export function pairOf(
  how: Comparison["how"],
  { origin: a }: Value,
  { origin: b }: Value,
  size: Size,
): Pair | undefined {
  if (!a || !b || Math.min(a.size, b.size) < size || (how !== "sub" && how !== "complement")) return undefined;
  const ways = (less: FlagStates): FlagStates[] => (a.id < b.id ? [less, opposite(less)] : [opposite(less), less]);
  const borrows = how === "sub" ? States.carry : opposite(States.carry);
  const apart = ways(States.less).flatMap((signed) => ways(borrows).map((each) => signed & each & ~States.zero));
  const equal = States.zero & ~States.less & ~borrows;
  return { key: `${Math.min(a.id, b.id)} ${Math.max(a.id, b.id)} ${size}`, states: [equal, ...apart] };
}

export function possibleStates(orders: Orders, { key, states }: Pair): FlagStates {
  return states.reduce((all, each, order) => ((orders.get(key) ?? -1) & (1 << order) ? all | each : all), 0);
}

/** Given that the comparison ended in one of `shown`. */
export function narrowOrders(orders: Orders, { key, states }: Pair, shown: FlagStates): Orders {
  const left = states.reduce((all, each, order) => (each & shown ? all | (1 << order) : all), 0);
  return new Map(orders).set(key, left & (orders.get(key) ?? -1));
}

/** What holds of both. Gives `first` itself if that says no more than `second`. */
export function joinOrders(first: Orders, second: Orders): Orders {
  if (first === second || first.entries().every(([key, own]) => ((second.get(key) ?? -1) & ~own) === 0)) return first;
  return new Map([...first].flatMap(([key, own]) => (second.has(key) ? [[key, own | second.get(key)!] as const] : [])));
}
