/** A frozen OSV feed: records from JSON files and from OSV's own zip exports, indexed by package and by alias. */
import { z } from "zod";
import { reasonOf } from "../damage.ts";
import { AssayError } from "../error.ts";
import { parseDocument } from "../evidence/document.ts";
import { Budget, readZip } from "../zip.ts";
import { type Ecosystem, ecosystemNamed, normalName } from "./ecosystems.ts";
import { checkExport } from "./export.ts";
import { type Affected, idsOf, OsvRecord } from "./osv.ts";

/** Of all of a feed's archives together. */
const MAX_UNPACKED_GIBIBYTES = 4;

export interface Advisory {
  record: OsvRecord;
  /** The record alone, as JSON. */
  bytes: Uint8Array;
}

/** What one record says of one package. */
export interface Entry {
  record: OsvRecord;
  affected: Affected;
  ecosystem: Ecosystem;
  name: string;
  /** A distribution's, such as `12`. */
  release: string | undefined;
}

/** A file holds one record, or an array of them. */
function advisoriesIn(name: string, bytes: Uint8Array): Advisory[] {
  const value = parseDocument(z.unknown(), bytes, { name });
  if (!Array.isArray(value)) return [{ record: checkExport(OsvRecord, value, { name }), bytes }];
  return value.map((each, at) => ({
    record: checkExport(OsvRecord, each, { name: `record ${at + 1} of ${name}` }),
    bytes: Buffer.from(JSON.stringify(each)),
  }));
}

function unpack(name: string, archive: Uint8Array, budget: Budget): Advisory[] {
  try {
    const members = readZip(archive, budget).filter((entry) => /(^|\/)[^./][^/]*\.json$/i.test(entry.name));
    budget.require(members.reduce((sum, { size }) => sum + size, 0));
    return members.flatMap((member) => advisoriesIn(`${name}:${member.name}`, member.read()));
  } catch (cause) {
    const { code, message } = reasonOf(cause, "bad-archive", name);
    throw new AssayError(code, { message, hint: "Download it again, or unpack it into the feed.", cause });
  }
}

/** `files` are the feed's, by name. Those that are neither JSON nor zip are passed over. */
export function readAdvisories(files: Iterable<readonly [string, Uint8Array]>): Advisory[] {
  const budget = new Budget(MAX_UNPACKED_GIBIBYTES);
  return [...files].flatMap(([name, bytes]) =>
    /\.zip$/i.test(name) ? unpack(name, bytes, budget) : /\.json$/i.test(name) ? advisoriesIn(name, bytes) : [],
  );
}

/** Sets of ids that are joined by some list, each under every one of its ids. */
export function aliasGroups(lists: Iterable<readonly string[]>): Map<string, Set<string>> {
  const groups = new Map<string, Set<string>>();
  for (const ids of lists) {
    const joined = new Set(ids.map((id) => groups.getOrInsertComputed(id, () => new Set([id]))));
    // The smaller sets move into the largest, so that a long chain of aliases is not copied at each link.
    const [largest = new Set<string>(), ...others] = [...joined].sort((a, b) => b.size - a.size);
    for (const other of others) for (const id of other) groups.set(id, largest.add(id));
  }
  return groups;
}

/** The first CVE, or else the first id. */
export function preferredId(ids: Iterable<string>): string {
  const sorted = [...ids].sort();
  return sorted.find((id) => id.startsWith("CVE-")) ?? sorted[0] ?? "";
}

/** `12` for `Debian:12`. */
export const releaseOf = (ecosystem: string): string | undefined => /:v?(\d[\d.]*)/.exec(ecosystem)?.[1];

export class Feed {
  /** Sorted by id, with the latest of any that is there twice. Withdrawn ones are included here, and nowhere else. */
  readonly advisories: Advisory[];
  readonly entries: Entry[];
  private readonly byPackage: Map<string, Entry[]>;
  private readonly aliases: Map<string, Set<string>>;

  constructor(advisories: readonly Advisory[]) {
    const ageOf = ({ record }: Advisory): number => Date.parse(record.modified ?? "") || 0;
    const latest = new Map<string, Advisory>();
    for (const advisory of advisories) {
      const other = latest.get(advisory.record.id);
      if (!other || ageOf(advisory) >= ageOf(other)) latest.set(advisory.record.id, advisory);
    }
    this.advisories = [...latest.keys()].sort().map((id) => latest.get(id) as Advisory);
    const records = this.advisories.map(({ record }) => record).filter(({ withdrawn }) => !withdrawn);
    this.aliases = aliasGroups(records.map(idsOf));
    this.entries = records.flatMap((record) =>
      record.affected.flatMap((affected) => {
        const { ecosystem: full = "", name = "" } = affected.package ?? {};
        const ecosystem = ecosystemNamed(full);
        return ecosystem ? { record, affected, ecosystem, name, release: releaseOf(full) } : [];
      }),
    );
    this.byPackage = Map.groupBy(
      this.entries,
      ({ ecosystem, name }) => `${ecosystem.name} ${normalName(ecosystem, name)}`,
    );
  }

  about(ecosystem: Ecosystem, name: string): Entry[] {
    return this.byPackage.get(`${ecosystem.name} ${normalName(ecosystem, name)}`) ?? [];
  }

  /** One name for a vulnerability, whichever of its ids is given. */
  nameOf(id: string): string {
    return preferredId(this.aliases.get(id) ?? [id]);
  }
}
