/**
 * The ledger of spent populations: numbered folders, each installed without replacing anything. A run reads all of
 * them and then claims the next number, so of two that overlap only one wins, and no lock is left to go stale.
 * What is spent is commits and trees, whatever manifest, order, name or clone they come under.
 * It cannot see another ledger, or that its newest entries were deleted.
 */
import { join } from "node:path";
import { z } from "zod";
import { AssayError } from "../../error.ts";
import { Digest } from "../../evidence/digest.ts";
import { formatDocument, parseDocument } from "../../evidence/document.ts";
import type { Files } from "../../host/files.ts";
import { ObjectId } from "../provenance.ts";
import { refusal } from "./refusal.ts";

const SPENDING_SCHEMA = "assay.admission-spending/v1";
const SPENDING_FILE = "spending.json";

export const Spending = z.strictObject({
  schema: z.literal(SPENDING_SCHEMA),
  /** Its place in the ledger, from 1. */
  number: z.int().positive(),
  at: z.iso.datetime(),
  manifest: Digest,
  objects: z.array(ObjectId),
});
export type Spending = z.infer<typeof Spending>;

/** The commits and trees of each case, by its id. */
export type Stake = ReadonlyMap<string, readonly string[]>;

export const objectsOf = (stake: Stake): string[] => [...new Set([...stake.values()].flat())].sort();

const entryFolder = (ledger: string, number: number): string => join(ledger, `${number}`.padStart(6, "0"));

export function readLedger(files: Files, ledger: string): Spending[] {
  const entries = files.kind(ledger) ? files.list(ledger).filter((name) => /^\d+$/.test(name)) : [];
  return entries.map((_, at) => {
    const name = join(entryFolder(ledger, at + 1), SPENDING_FILE);
    try {
      return parseDocument(Spending, files.read(name), { name });
    } catch (cause) {
      if (!(cause instanceof AssayError)) throw cause;
      throw refusal("admission-ledger-damaged", `the ledger is damaged: ${cause.message}`);
    }
  });
}

export function requireUnspent(earlier: readonly Spending[], stake: Stake): void {
  for (const { number, at, objects } of earlier) {
    const spent = new Set(objects);
    const ids = [...stake].filter(([, own]) => own.some((object) => spent.has(object))).map(([id]) => id);
    if (ids.length === 0) continue;
    throw refusal(
      "admission-spent",
      `admission ${number}, at ${at}, spent ${ids.length} of these ${stake.size} cases, such as ${ids[0]}`,
    );
  }
}

/** When it returns, the record is on the disk. */
export async function spend(
  files: Files,
  ledger: string,
  stake: Stake,
  manifest: Digest,
  now: Date,
): Promise<Spending> {
  for (;;) {
    const earlier = readLedger(files, ledger);
    requireUnspent(earlier, stake);
    const number = earlier.length + 1;
    const at = now.toISOString();
    const spending: Spending = { schema: SPENDING_SCHEMA, number, at, manifest, objects: objectsOf(stake) };
    try {
      await files.install(entryFolder(ledger, number), (staged) => {
        files.write(join(staged, SPENDING_FILE), formatDocument(Spending, spending));
        files.flush(staged);
      });
      files.flush(ledger);
      return spending;
    } catch (cause) {
      if (!(cause instanceof AssayError && cause.code === "destination-exists")) throw cause;
    }
  }
}
