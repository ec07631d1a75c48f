/** The export to OpenVEX says `not_affected` for nothing less than a complete proof about that program. */
import { expect, test } from "bun:test";
import { toOpenVex } from "../../lib/reach/openvex.ts";
import { CLAIMS, PROVEN } from "./claims.ts";

const statementOf = (claim) =>
  toOpenVex({ author: "a", timestamp: "2030-01-02T03:04:05Z", claims: [claim] }).statements[0];

test.each(CLAIMS)("%s", (_, claim, status, justification) => {
  const statement = statementOf(claim);
  expect([statement.status, statement.justification]).toEqual([status, justification]);
});

test("a proof names its program by digest, its package and its assumptions", () => {
  expect(statementOf(PROVEN)).toMatchObject({
    products: [{ hashes: { "sha-256": PROVEN.target.digest.slice(7) }, subcomponents: [{ "@id": PROVEN.package }] }],
    impact_statement: expect.stringContaining("entry-points: Execution starts only at main."),
  });
});
