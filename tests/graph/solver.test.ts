import { expect, test } from "bun:test";
import fc from "fast-check";
import { NONE, Solver, Strength } from "../../lib/graph/solver.ts";

const STEPS = Object.entries(Strength).map(([name, strength]) => ({ name, strength, cost: 1 }));
const [EXACT, INDIRECT, , BLIND] = STEPS;
const NODES = 12;

function solve(edges) {
  const solver = new Solver();
  const expanded = [];
  solver.allocate(NODES);
  solver.edge(NONE, 0, { ...EXACT, cost: 0 });
  solver.solve((node) => {
    expanded.push(node);
    for (const [from, to, step] of edges) if (from === node) solver.edge(from, to, step);
  });
  return { solver, expanded };
}

/** Hops from node 0, using no step weaker than `strength`. */
function distances(edges, strength) {
  const found = new Map([[0, 0]]);
  for (const [node, distance] of found) {
    for (const [from, to, step] of edges) {
      if (from === node && step.strength <= strength && !found.has(to)) found.set(to, distance + 1);
    }
  }
  return found;
}

test("each node gets the strongest path there is, as a plain search at each strength finds", () => {
  const node = fc.nat(NODES - 1);
  const graphs = fc.array(fc.tuple(node, node, fc.constantFrom(...STEPS)), { maxLength: 30, size: "max" });
  const property = fc.property(graphs, (edges) => {
    const { solver, expanded } = solve(edges);
    const reached = STEPS.map(({ strength }) => distances(edges, strength));
    expect(expanded.toSorted()).toEqual([...reached.at(-1).keys()].sort());
    for (const node of expanded) {
      const strength = reached.findIndex((found) => found.has(node));
      const [, ...links] = solver.witness(node);
      expect(solver.strengthOf(node)).toBe(strength);
      expect(Math.max(0, ...links.map(({ step }) => step.strength))).toBe(strength);
      for (const [index, link] of links.entries())
        expect(edges).toContainEqual([links[index - 1]?.node ?? 0, link.node, link.step]);
      if (strength === Strength.exact) expect(links).toHaveLength(reached[0].get(node));
    }
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("a long exact path is preferred to a short indirect one", () => {
  const { solver } = solve([
    [0, 3, INDIRECT],
    [0, 1, EXACT],
    [1, 2, EXACT],
    [2, 3, EXACT],
  ]);
  expect(solver.witness(3).map(({ node }) => node)).toEqual([0, 1, 2, 3]);
});

test("a blind spot taints only what it leads to, and one in dead code taints nothing", () => {
  const { solver } = solve([
    [0, 1, BLIND],
    [1, 2, EXACT],
    [3, 4, BLIND],
  ]);
  expect([2, 3, 4].map((node) => solver.strengthOf(node))).toEqual([Strength.blind, undefined, undefined]);
});

test("an edge found late is no stronger than the discovery that led to it", () => {
  const solver = new Solver();
  solver.allocate(2);
  solver.edge(NONE, 0, EXACT);
  let late = NONE;
  solver.solve((node) => {
    if (node === 0) solver.edge(0, 1, BLIND);
    if (node !== 1) return;
    late = solver.allocate(1000) + 999;
    solver.edge(0, late, EXACT);
  });
  expect(solver.strengthOf(late)).toBe(Strength.blind);
  expect(solver.witness(late).map(({ node }) => node)).toEqual([0, late]);
});
